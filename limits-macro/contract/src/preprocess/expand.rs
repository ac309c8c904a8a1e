//! Macro expansion.

use std::sync::Arc;

use super::macros::Definition;
use super::{Macro, MacroUse, Preprocessed, Span, Token, predefined};
use crate::fault::Fault;
use crate::{TokenKind, lexer};

/// How deep macro calls may nest inside one another's arguments.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Ready,
    /// Its replacement is being scanned.
    Busy,
    /// Its value is known and stands for it in any expression, so a chain of macros costs linear time.
    Settled,
}

enum Item {
    Token(Token),
    /// The replacement of a macro ends here, and the macro returns to this state.
    End(usize, State),
}

/// The tokens still to be scanned: the replacements under way, last token first, and then the input.
struct Scan<'a> {
    pending: Vec<Item>,
    input: std::slice::Iter<'a, Token>,
}

impl Scan<'_> {
    fn next(&mut self, states: &mut [State]) -> Option<Token> {
        while let Some(item) = self.pending.pop() {
            match item {
                Item::Token(token) => return Some(token),
                Item::End(id, state) => states[id] = state,
            }
        }
        self.input.next().copied()
    }
}

impl Preprocessed {
    /// Appends the expansion of `input` to `output`.
    pub(crate) fn expand(&mut self, input: &[Token], output: &mut Vec<Token>) -> Result<(), Fault> {
        self.scan(input, output, 0, None)
    }

    /// What an object-like macro that is still defined expands to, placed inside its `#define`.
    pub(crate) fn replacement(&mut self, define: &Macro) -> Result<Vec<Token>, Fault> {
        let id = self.active[&define.name].id;
        let mut output = Vec::new();
        self.states[id] = State::Busy;
        let result = self.expand(&define.body, &mut output);
        self.states[id] = State::Ready;
        result.map(|()| output)
    }

    /// Leaves a macro unexpanded from now on, except in arguments, where its text may be pasted.
    pub(crate) fn settle(&mut self, name: &str) {
        self.states[self.active[name].id] = State::Settled;
    }

    pub(super) fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Fault> {
        let message =
            "macros or repeated includes run away here: they make over a million tokens more than the files hold";
        self.budget = self.budget.checked_sub(tokens).ok_or_else(|| Fault::limit(message, span))?;
        Ok(())
    }

    fn scan(&mut self, input: &[Token], output: &mut Vec<Token>, depth: usize, at: Option<usize>) -> Result<(), Fault> {
        let mut scan = Scan { pending: Vec::new(), input: input.iter() };
        let mut result = Ok(());
        while result.is_ok()
            && let Some(mut token) = scan.next(&mut self.states)
        {
            if token.kind != TokenKind::Identifier || token.painted {
                output.push(token);
                continue;
            }
            let Some(definition) = self.active.get(self.text(&token)).cloned() else {
                output.push(self.built_in(token));
                continue;
            };
            let state = self.states[definition.id];
            token.painted = state == State::Busy;
            let settled = state == State::Settled && depth == 0;
            if token.painted || settled || definition.parameters.is_some() && !self.opens_call(&mut scan) {
                output.push(token);
            } else {
                let position = at.unwrap_or(output.len());
                result = self.replace(token, &definition, &mut scan, depth, position);
            }
        }
        // After a fault, no macro may stay busy.
        while !scan.pending.is_empty() {
            scan.next(&mut self.states);
        }
        result
    }

    fn built_in(&mut self, token: Token) -> Token {
        let number = match self.text(&token) {
            "__LINE__" => self.location(token.site).line(),
            "__FILE__" => 0,
            name if predefined::is_extension(name) => 1,
            _ => return token,
        };
        Token { site: token.site, ..self.make(TokenKind::Number, &number.to_string(), token.span) }
    }

    fn opens_call(&mut self, scan: &mut Scan<'_>) -> bool {
        let Some(next) = scan.next(&mut self.states) else { return false };
        let opens = self.text(&next) == "(";
        if !opens {
            scan.pending.push(Item::Token(next));
        }
        opens
    }

    fn replace(
        &mut self,
        name: Token,
        definition: &Arc<Definition>,
        scan: &mut Scan<'_>,
        depth: usize,
        position: usize,
    ) -> Result<(), Fault> {
        let (arguments, site) = match &definition.parameters {
            Some(parameters) => self.arguments(name, parameters.len(), scan)?,
            None => (Vec::new(), name.site),
        };
        if depth > MAX_DEPTH {
            return Err(Fault::limit(format!("macro calls nest more than {MAX_DEPTH} deep"), site));
        }
        let mut origin = name.origin;
        if let Some(definition) = definition.listed {
            let parent = origin.replace(self.macro_uses.len() as u32);
            self.macro_uses.push(MacroUse { definition, span: name.span, site: name.site, position, parent });
        }
        let first_use = self.macro_uses.len();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut replacement: Vec<Token> = Vec::with_capacity(definition.body.len());
        let is =
            |this: &Self, index: usize, text| definition.body.get(index).is_some_and(|(t, _)| this.text(t) == text);
        // Where the operand to the left of a `##` starts. It is empty if that is the end of the replacement.
        let mut left = 0;
        for (index, &(token, parameter)) in definition.body.iter().enumerate() {
            if is(self, index, "##") || is(self, index, "#") && !arguments.is_empty() {
                continue;
            }
            let start = replacement.len();
            let pastes = is(self, index.wrapping_sub(1), "##");
            let span = if definition.listed.is_some() { token.span } else { name.span };
            match parameter {
                None => replacement.push(Token { span, origin, ..token }),
                Some(p) if is(self, index.wrapping_sub(1), "#") => {
                    replacement.push(self.stringify(&arguments[p], span)?)
                }
                Some(p) if pastes || is(self, index + 1, "##") => replacement.extend(&arguments[p]),
                Some(p) => {
                    if expanded[p].is_none() {
                        self.scan(&arguments[p], expanded[p].insert(Vec::new()), depth + 1, Some(position))?;
                    }
                    replacement.extend(expanded[p].iter().flatten());
                }
            }
            self.spend(1.max(replacement.len() - start), site)?;
            if !pastes {
                left = start;
            } else if left < start && start < replacement.len() {
                let right = replacement.remove(start);
                replacement[start - 1] = Token { origin, ..self.paste(replacement[start - 1], right, site)? };
            }
        }
        for used in &mut self.macro_uses[first_use..] {
            used.site = site;
        }
        scan.pending.push(Item::End(definition.id, std::mem::replace(&mut self.states[definition.id], State::Busy)));
        scan.pending.extend(replacement.iter().rev().map(|&token| Item::Token(Token { site, ..token })));
        Ok(())
    }

    /// Reads the arguments of a call whose `(` has been taken, and gives the span of the whole call.
    fn arguments(&mut self, name: Token, count: usize, scan: &mut Scan<'_>) -> Result<(Vec<Vec<Token>>, Span), Fault> {
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0_usize;
        let site = loop {
            let Some(token) = scan.next(&mut self.states) else {
                return Err(Fault::syntax(format!("this call of `{}` is never closed", self.text(&name)), name.site));
            };
            self.spend(1, name.site)?;
            match (self.text(&token), depth) {
                (")", 0) => break name.site.to(token.site),
                (",", 0) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                ("(" | "{", _) => depth += 1,
                (")" | "}", 1..) => depth -= 1,
                _ => {}
            }
            current.push(token);
        };
        if count > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != count {
            let message = format!("`{}` takes {count} arguments, not {}", self.text(&name), arguments.len());
            return Err(Fault::syntax(message, site));
        }
        Ok((arguments, site))
    }

    fn stringify(&mut self, argument: &[Token], span: Span) -> Result<Token, Fault> {
        self.spend(argument.iter().map(|token| self.text(token).len()).sum(), span)?;
        let words: Vec<&str> = argument.iter().map(|token| self.text(token)).collect();
        Ok(self.make(TokenKind::String, &format!("{:?}", words.join(" ")), span))
    }

    fn paste(&mut self, left: Token, right: Token, site: Span) -> Result<Token, Fault> {
        let text = [self.text(&left), self.text(&right)].concat();
        self.spend(text.len() / 8, site)?;
        match lexer::lex(&text)[..] {
            [lexeme] if lexeme.is_code() => Ok(self.make(lexeme.kind, &text, left.span)),
            _ => Err(Fault::syntax(format!("`##` makes `{text}`, which is not one token"), site)),
        }
    }
}
