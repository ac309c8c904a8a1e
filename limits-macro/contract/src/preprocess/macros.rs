//! The table of macros.

use std::collections::HashMap;
use std::sync::Arc;

use super::expand::State;
use super::{Macro, Preprocessed, Span, Token, predefined};
use crate::TokenKind;
use crate::cursor::Cursor;
use crate::fault::Fault;

/// A macro, ready to expand.
#[derive(Debug)]
pub(super) struct Definition {
    pub id: usize,
    /// The index in `Preprocessed::macros`. A predefined macro has none.
    pub macro_index: Option<usize>,
    pub parameters: Option<Vec<String>>,
    /// Each token, with the index of the parameter that it names.
    pub body: Vec<(Token, Option<usize>)>,
}

impl Preprocessed {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.active.contains_key(name) || predefined::is_extension(name) || matches!(name, "__LINE__" | "__FILE__")
    }

    /// The indices of the macros that are still defined at the end of the text.
    pub(crate) fn final_macros(&self) -> Vec<usize> {
        let mut indices: Vec<usize> = self.active.values().filter_map(|definition| definition.macro_index).collect();
        indices.sort_unstable();
        indices
    }

    /// Splits what follows the name of a function-like macro into its parameters and its body.
    pub(super) fn parameters(&self, tokens: &[Token], name: Span) -> Result<(Vec<String>, Vec<Token>), Fault> {
        let mut cursor = Cursor::new(self, tokens, name);
        let mut parameters = Vec::new();
        cursor.expect("(")?;
        while !cursor.eat(")") {
            if !parameters.is_empty() {
                cursor.expect(",")?;
            }
            parameters.push(cursor.name("a parameter")?.0.to_owned());
        }
        Ok((parameters, cursor.rest().to_vec()))
    }

    /// Defines a macro that no file spells. `head` is its name, with any parameters.
    pub(super) fn predefine(&mut self, head: &str, body: &str) -> Option<()> {
        let head = self.make_all(head, Span::default());
        let body = self.make_all(body, Span::default());
        let (name, rest) = head.split_first().filter(|(name, _)| name.kind == TokenKind::Identifier)?;
        let parameters = match rest {
            [] => None,
            _ => Some(self.parameters(rest, name.span).ok().filter(|(_, extra)| extra.is_empty())?.0),
        };
        self.activate(self.text(name).to_owned(), None, parameters, &body);
        Some(())
    }

    /// Defines a macro that a file spells.
    pub(super) fn define(&mut self, new: Macro) -> Result<(), Fault> {
        if let Some(old) = self.active.get(&new.name) {
            let texts = old.body.iter().map(|(token, _)| self.text(token));
            if old.parameters != new.parameters || !texts.eq(new.body.iter().map(|token| self.text(token))) {
                let first = match old.macro_index {
                    Some(index) => format!("at {}", self.location(self.macros[index].span)),
                    None => "by the options or the compiler".to_owned(),
                };
                return Err(Fault::syntax(format!("`{}` is already defined otherwise {first}", new.name), new.span));
            }
            if old.macro_index.is_some() {
                self.macros.push(new);
                return Ok(());
            }
        }
        self.activate(new.name.clone(), Some(self.macros.len()), new.parameters.clone(), &new.body);
        self.macros.push(new);
        Ok(())
    }

    fn activate(&mut self, name: String, macro_index: Option<usize>, parameters: Option<Vec<String>>, body: &[Token]) {
        let indices: HashMap<&str, usize> = parameters.iter().flatten().map(String::as_str).zip(0..).collect();
        let body = body.iter().map(|token| (*token, indices.get(self.text(token)).copied())).collect();
        self.active.insert(name, Arc::new(Definition { id: self.states.len(), macro_index, parameters, body }));
        self.states.push(State::Ready);
    }
}
