//! Macro expansion.

use std::sync::Arc;

use super::macros::Definition;
use super::{Macro, MacroUse, Preprocessed, Span, Token, predefined};
use crate::fault::Fault;
use crate::{TokenKind, lexer};

/// How deep macro calls may nest inside one another's arguments.
const MAX_DEPTH: usize = 128;

/// Whether a macro may be expanded at this point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Ready,
    /// Its replacement is being scanned.
    Expanding,
    /// Its value is known, so it is left for the evaluator to look up. A chain of macros then costs linear time.
    Evaluated,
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

    /// Expands an object-like macro that is still defined. The tokens point into its `#define`.
    pub(crate) fn replacement(&mut self, define: &Macro) -> Result<Vec<Token>, Fault> {
        let id = self.active[&define.name].id;
        let mut output = Vec::new();
        self.states[id] = State::Expanding;
        let result = self.expand(&define.body, &mut output);
        self.states[id] = State::Ready;
        result.map(|()| output)
    }

    /// Leaves a macro unexpanded from now on, except in arguments, where its text may be pasted.
    pub(crate) fn mark_evaluated(&mut self, name: &str) {
        self.states[self.active[name].id] = State::Evaluated;
    }

    /// Counts tokens against the limit on what macros and repeated includes may produce.
    pub(super) fn charge_budget(&mut self, tokens: usize, span: Span) -> Result<(), Fault> {
        let message =
            "macros or repeated includes run away here: they make over a million tokens more than the files hold";
        self.budget = self.budget.checked_sub(tokens).ok_or_else(|| Fault::limit(message, span))?;
        Ok(())
    }

    /// `depth` counts the macro arguments around `input`. Inside one, `outer_position` is that of the outermost call.
    fn scan(
        &mut self,
        input: &[Token],
        output: &mut Vec<Token>,
        depth: usize,
        outer_position: Option<usize>,
    ) -> Result<(), Fault> {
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
            token.painted = state == State::Expanding;
            let is_evaluated = state == State::Evaluated && depth == 0;
            if token.painted || is_evaluated || definition.parameters.is_some() && !self.opens_call(&mut scan) {
                output.push(token);
            } else {
                let position = outer_position.unwrap_or(output.len());
                result = self.replace(token, &definition, &mut scan, depth, position);
            }
        }
        // After a fault, the macros that were being expanded must become ready again.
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
        Token { site: token.site, ..self.synthesize(TokenKind::Number, &number.to_string(), token.span) }
    }

    /// Takes the next token if it is `(`.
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
        if let Some(definition) = definition.macro_index {
            let parent = origin.replace(self.macro_uses.len() as u32);
            self.macro_uses.push(MacroUse { definition, span: name.span, site: name.site, position, parent });
        }
        let first_use = self.macro_uses.len();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut replacement: Vec<Token> = Vec::with_capacity(definition.body.len());
        let body_has = |this: &Self, index: usize, text| {
            definition.body.get(index).is_some_and(|(token, _)| this.text(token) == text)
        };
        // Where the left operand of a `##` starts in `replacement`. If that is at the end, the operand is empty.
        let mut left_start = 0;
        for (index, &(token, parameter)) in definition.body.iter().enumerate() {
            if body_has(self, index, "##") || body_has(self, index, "#") && !arguments.is_empty() {
                continue;
            }
            let start = replacement.len();
            let follows_paste = body_has(self, index.wrapping_sub(1), "##");
            let span = if definition.macro_index.is_some() { token.span } else { name.span };
            match parameter {
                None => replacement.push(Token { span, origin, ..token }),
                Some(parameter) if body_has(self, index.wrapping_sub(1), "#") => {
                    replacement.push(self.stringify(&arguments[parameter], span)?)
                }
                Some(parameter) if follows_paste || body_has(self, index + 1, "##") => {
                    replacement.extend(&arguments[parameter])
                }
                Some(parameter) => {
                    if expanded[parameter].is_none() {
                        self.scan(
                            &arguments[parameter],
                            expanded[parameter].insert(Vec::new()),
                            depth + 1,
                            Some(position),
                        )?;
                    }
                    replacement.extend(expanded[parameter].iter().flatten());
                }
            }
            self.charge_budget(1.max(replacement.len() - start), site)?;
            if !follows_paste {
                left_start = start;
            } else if left_start < start && start < replacement.len() {
                let right = replacement.remove(start);
                replacement[start - 1] = Token { origin, ..self.paste(replacement[start - 1], right, site)? };
            }
        }
        for used in &mut self.macro_uses[first_use..] {
            used.site = site;
        }
        scan.pending
            .push(Item::End(definition.id, std::mem::replace(&mut self.states[definition.id], State::Expanding)));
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
            self.charge_budget(1, name.site)?;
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
        self.charge_budget(argument.iter().map(|token| self.text(token).len()).sum(), span)?;
        let words: Vec<&str> = argument.iter().map(|token| self.text(token)).collect();
        Ok(self.synthesize(TokenKind::String, &format!("{:?}", words.join(" ")), span))
    }

    fn paste(&mut self, left: Token, right: Token, site: Span) -> Result<Token, Fault> {
        let text = [self.text(&left), self.text(&right)].concat();
        self.charge_budget(text.len() / 8, site)?;
        match lexer::lex(&text)[..] {
            [lexeme] if lexeme.is_code() => Ok(self.synthesize(lexeme.kind, &text, left.span)),
            _ => Err(Fault::syntax(format!("`##` makes `{text}`, which is not one token"), site)),
        }
    }
}
