//! The lines that start with `#`.

use super::reader::{FilePass, GuardCandidate, Reader};
use super::{Macro, Span, Tested, Token};
use crate::cursor::Cursor;
use crate::fault::Fault;
use crate::{TokenKind, eval};

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Live,
    /// No branch has been taken yet.
    Waiting,
    /// A branch has been taken, or the whole conditional is dead.
    Done,
}

/// An open `#if`.
pub(super) struct Conditional {
    pub span: Span,
    branch: Branch,
    in_else: bool,
    /// The macro whose absence it tests. This is cleared when the first branch ends.
    ifndef_name: Option<String>,
    /// The value of `FilePass::lines` at the `#if`.
    line: usize,
    /// The index of the macro that its first line defines as 1, which may be an include guard.
    guard: Option<usize>,
}

impl Conditional {
    pub fn is_live(&self) -> bool {
        self.branch == Branch::Live
    }
}

impl Reader<'_> {
    pub fn directive(&mut self, tokens: &[Token], pass: &mut FilePass) -> Result<(), Fault> {
        let [hash, keyword, rest @ ..] = tokens else { return Ok(()) };
        let whole = hash.span.to(rest.last().unwrap_or(keyword).span);
        let word = self.out.text(keyword).to_owned();
        pass.lines += usize::from(!matches!(&*word, "version" | "extension" | "pragma"));
        match &*word {
            "if" | "ifdef" | "ifndef" => return self.open_conditional(&word, rest, whole, pass),
            "elif" | "else" | "endif" => return self.next_branch(&word, rest, whole, pass),
            "define" => return self.define(rest, whole, pass),
            _ if !pass.is_live() => {}
            "undef" => {
                let name = Cursor::new(&self.out, rest, whole).name("a macro's name")?.0.to_owned();
                self.out.active.remove(&name);
                self.undef_count += 1;
            }
            "include" => {
                let span = rest.first().unwrap_or(keyword).span.to(whole);
                let operand = self.out.spelling(span).to_owned();
                let within = |open, close| operand.strip_prefix(open)?.strip_suffix(close);
                let Some(name) = within('"', '"').or(within('<', '>')) else {
                    return Err(Fault::syntax("expected a file's name in quotes or angle brackets", span));
                };
                self.include(name, operand.starts_with('"'), whole)?;
            }
            "version" => self.version(rest),
            "pragma" => {
                self.files[pass.file as usize].pragma_once |= matches!(rest, [word] if self.out.text(word) == "once");
                if let [name, _, stage, _] = rest
                    && self.out.text(name) == "shader_stage"
                {
                    let stage = self.out.text(stage).to_owned();
                    self.out.stage_pragma.get_or_insert(stage);
                }
            }
            "extension" | "line" => {}
            "error" => return Err(Fault::syntax(self.out.spelling(whole), whole)),
            _ => return Err(Fault::syntax(format!("`#{word}` is not a directive of GLSL"), whole)),
        }
        Ok(())
    }

    fn version(&mut self, operands: &[Token]) {
        let Some(number) = operands.first().map(|number| self.out.text(number).to_owned()) else { return };
        self.out.predefine("__VERSION__", &number);
        match operands.get(1).map(|profile| self.out.text(profile)) {
            Some("es") => {
                self.out.active.remove("GL_core_profile");
                self.out.predefine("GL_ES", "1");
            }
            Some("compatibility") => _ = self.out.predefine("GL_compatibility_profile", "1"),
            _ => {}
        }
    }

    fn define(&mut self, tokens: &[Token], directive: Span, pass: &mut FilePass) -> Result<(), Fault> {
        let is_live = pass.is_live();
        let lines = pass.lines;
        let tests_this_name =
            |open: &&mut Conditional| open.ifndef_name.as_deref() == tokens.first().map(|token| self.out.text(token));
        let enclosing_ifndef =
            pass.conditionals.last_mut().filter(|open| open.ifndef_name.is_some()).filter(tests_this_name);
        if !is_live && enclosing_ifndef.is_none() {
            return Ok(());
        }
        let (name, span) = Cursor::new(&self.out, tokens, directive).name("a macro's name")?;
        let name = name.to_owned();
        let (parameters, mut body) = match &tokens[1..] {
            rest @ [open, ..] if open.span.start == span.end && self.out.text(open) == "(" => {
                self.out.parameters(rest, directive).map(|(parameters, body)| (Some(parameters), body))?
            }
            rest => (None, rest.to_vec()),
        };
        let body_span = body.first().map_or(span, |first| first.span.to(directive));
        if !is_live {
            // A default that the options have replaced is still the header's constant, with their value.
            let given =
                self.out.active.get(&name).filter(|given| given.macro_index.is_none() && given.parameters.is_none());
            let Some(given) = given.filter(|_| parameters.is_none() && !body.is_empty()) else { return Ok(()) };
            body = given.body.iter().map(|&(token, _)| Token { span: body_span, site: body_span, ..token }).collect();
        }
        if let Some(value) = self.options.override_of(&name).filter(|_| parameters.is_none()) {
            body = self.out.make_all(&value.to_glsl(), body_span);
            self.out.active.remove(&name);
        }
        let is_default = enclosing_ifndef.is_some();
        let mut is_include_guard = false;
        if let Some(open) = enclosing_ifndef.filter(|open| is_live && parameters.is_none() && open.line + 1 == lines) {
            is_include_guard = body.is_empty() && open.line == 1;
            open.guard = (self.out.spelling(body_span) == "1").then_some(self.out.macros.len());
        }
        let position = self.code.len();
        self.out.define(Macro { name, span, parameters, body, is_include_guard, is_default, position, directive })
    }

    fn open_conditional(&mut self, word: &str, rest: &[Token], span: Span, pass: &mut FilePass) -> Result<(), Fault> {
        let mut open = Conditional {
            span,
            branch: Branch::Done,
            in_else: false,
            ifndef_name: None,
            line: pass.lines,
            guard: None,
        };
        let mut result = Ok(());
        if pass.is_live() {
            let texts: Vec<&str> = rest.iter().take(6).map(|token| self.out.text(token)).collect();
            if let ("ifndef", [name]) | ("if", ["!", "defined", name] | ["!", "defined", "(", name, ")"]) =
                (word, &texts[..])
            {
                open.ifndef_name = Some((*name).to_owned());
            }
            let holds = match word {
                "if" => self.condition(rest, span),
                _ => self.test_defined(rest, span).map(|defined| defined == (word == "ifdef")),
            };
            result = holds.map(|holds| open.branch = if holds { Branch::Live } else { Branch::Waiting });
        }
        pass.conditionals.push(open);
        result
    }

    fn next_branch(&mut self, word: &str, rest: &[Token], span: Span, pass: &mut FilePass) -> Result<(), Fault> {
        let Some(open) = pass.conditionals.last_mut() else {
            return Err(Fault::syntax(format!("`#{word}` without `#if`"), span));
        };
        open.ifndef_name = None;
        // An include guard with the value 1 looks like a default. It is taken for a guard if the conditional holds
        // more than its `#define`, and either it is named like a guard or the conditional spans the file.
        if let Some(index) = open.guard.take().filter(|_| word == "endif" && pass.lines > open.line + 2)
            && let Some(guard) = self.out.macros.get_mut(index)
        {
            let last_word = guard.name.trim_end_matches('_').rsplit('_').next();
            guard.is_include_guard =
                matches!(last_word, Some("H" | "HPP" | "GLSL" | "GLSLH" | "INC" | "INCLUDED" | "GUARD"));
            pass.guard = (open.line == 1).then_some(GuardCandidate { macro_index: index, end_line: pass.lines });
        }
        if word == "endif" {
            pass.conditionals.pop();
            return Ok(());
        }
        if std::mem::replace(&mut open.in_else, word == "else") {
            return Err(Fault::syntax(format!("`#{word}` after `#else`"), span));
        }
        if std::mem::replace(&mut open.branch, Branch::Done) == Branch::Waiting {
            open.branch = if open.in_else || self.condition(rest, span)? { Branch::Live } else { Branch::Waiting };
        }
        Ok(())
    }

    /// Whether the first of `tokens` names a macro.
    fn test_defined(&mut self, tokens: &[Token], directive: Span) -> Result<bool, Fault> {
        let (name, span) = Cursor::new(&self.out, tokens, directive).name("a macro's name")?;
        let defined = self.out.is_defined(name);
        let name = name.to_owned();
        self.out.tested.push(Tested { name, span, by_value: false, defined });
        Ok(defined)
    }

    fn condition(&mut self, mut rest: &[Token], span: Span) -> Result<bool, Fault> {
        let mut input = Vec::with_capacity(rest.len());
        while let [token, after @ ..] = rest {
            rest = after;
            let name = self.out.text(token);
            if name == "defined" {
                let mut cursor = Cursor::new(&self.out, after, span);
                let bracketed = cursor.eat("(");
                cursor.name("a macro's name")?;
                if bracketed {
                    cursor.expect(")")?;
                }
                rest = &after[cursor.at..];
                let defined = self.test_defined(&after[usize::from(bracketed)..], span)?;
                input.push(self.out.synthesize(TokenKind::Number, if defined { "1" } else { "0" }, token.span));
                continue;
            }
            if self.out.is_defined(name) {
                self.out.tested.push(Tested { name: name.to_owned(), span: token.span, by_value: true, defined: true });
            }
            input.push(*token);
        }
        let mut expanded = Vec::new();
        let first_use = self.out.macro_uses.len();
        let result = self.out.expand(&input, &mut expanded);
        for used in &mut self.out.macro_uses[first_use..] {
            used.position = self.code.len();
        }
        result?;
        for token in expanded.iter_mut().filter(|token| token.kind == TokenKind::Identifier) {
            let name = self.out.text(token).to_owned();
            self.out.tested.push(Tested { name, span: token.place(), by_value: true, defined: false });
            *token = self.out.synthesize(TokenKind::Number, "0", token.place());
        }
        eval::condition(Cursor::new(&self.out, &expanded, span))
    }
}
