//! The global names of a shader.

use std::collections::HashMap;

use crate::cursor::Cursor;
use crate::eval::{self, Data};
use crate::fault::Fault;
use crate::shape::Shape;
use crate::{Preprocessed, Span, Token, Value};

pub(super) enum Meaning {
    Scalar(Value),
    /// A constant vector, matrix or array, and the scalar constants that it is made from.
    Composite(Data, Vec<String>),
    /// A `const` with no value on the host, and why.
    Unfixed(String),
    Variable,
    /// An index into `Layouts::declared`.
    Struct(usize),
    /// A struct with no layout, and why.
    Shapeless(String),
    /// A `buffer_reference` block that has been announced and not yet declared.
    Announced,
    Reference,
    Block,
    /// Its declaration has a fault, which has been reported.
    Failed,
}

#[derive(Default)]
pub(super) struct Scope {
    names: HashMap<String, (Token, Meaning)>,
}

/// A result, and the names of the constants and macros that went into it.
pub(super) type Derived<T> = (T, Vec<String>);

impl Scope {
    pub fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.names.get(name).map(|(_, meaning)| meaning)
    }

    pub fn is_const(&self, name: &str) -> bool {
        matches!(self.meaning(name), Some(Meaning::Scalar(_) | Meaning::Composite(..) | Meaning::Unfixed(_)))
    }

    /// Whether a name may be declared here. It is false if this very declaration has been read before.
    pub fn is_new(&self, text: &Preprocessed, token: &Token) -> Result<bool, Fault> {
        let name = text.text(token);
        match self.names.get(name) {
            None | Some((_, Meaning::Announced | Meaning::Variable)) => Ok(true),
            Some((first, _)) if (first.span, first.site) == (token.span, token.site) => Ok(false),
            Some((first, _)) => Err(Fault::syntax(
                format!("`{name}` is already declared at {}", text.location(first.place())),
                token.place(),
            )),
        }
    }

    pub fn declare(&mut self, name: &str, token: Token, meaning: Meaning) {
        self.names.insert(name.to_owned(), (token, meaning));
    }

    pub fn declare_if_unknown(&mut self, name: &str, token: Token, meaning: Meaning) {
        self.names.entry(name.to_owned()).or_insert((token, meaning));
    }

    pub fn evaluate(&self, expression: Cursor<'_>, list_of: Option<(Shape, usize)>) -> Result<Derived<Data>, Fault> {
        let mut names = expression.text.macros_behind(expression.tokens);
        let data = eval::evaluate(expression, list_of, &mut |name, span| self.value(name, span, &mut names))?;
        names.sort_unstable();
        names.dedup();
        Ok((data, names))
    }

    /// Evaluates a length, an offset or a binding, which `what` names.
    pub fn count(&self, expression: Cursor<'_>, least: u32, what: impl Fn() -> String) -> Result<Derived<u32>, Fault> {
        let (data, names) = self.evaluate(expression, None).map_err(|fault| match fault.kind {
            crate::DiagnosticKind::Unsupported => {
                Fault { message: format!("{} is not fixed: {}", what(), fault.message), ..fault }
            }
            _ => fault,
        })?;
        let count = data.scalar().ok().and_then(Value::as_integer).and_then(|number| i32::try_from(number).ok());
        match count.filter(|&count| count >= least as i32) {
            Some(count) => Ok((count as u32, names)),
            None => {
                let found = data.scalar().map_or_else(|why| why, |value| format!("it is {value}"));
                Err(Fault::syntax(
                    format!("{} must be an integer from {least} to 2^31 - 1, but {found}", what()),
                    expression.whole(),
                ))
            }
        }
    }

    fn value(&self, name: &str, span: Span, names: &mut Vec<String>) -> Result<Data, Fault> {
        match self.meaning(name) {
            Some(Meaning::Scalar(value)) => {
                names.push(name.to_owned());
                Ok(Data::Scalar(*value))
            }
            Some(Meaning::Composite(data, sources)) => {
                names.extend_from_slice(sources);
                Ok(data.clone())
            }
            Some(Meaning::Unfixed(why)) => Err(Fault::unsupported(why, span)),
            Some(Meaning::Failed) => Err(Fault::earlier(name, span)),
            Some(_) => Err(Fault::unsupported(format!("`{name}` is not a constant"), span)),
            None if name.starts_with("gl_") => {
                Err(Fault::unsupported(format!("`{name}` is known only to the compiler"), span))
            }
            None => Err(Fault::unknown(name, span)),
        }
    }
}
