//! Reads the global declarations of a shader or a set of headers. Function bodies are passed over.

mod assertions;
mod blocks;
pub(crate) mod comments;
mod constants;
mod descriptors;
mod members;
mod qualifiers;
mod scope;
mod structs;

use std::collections::HashSet;

use self::blocks::Defaults;
use self::qualifiers::{Qualifiers, Storage};
use self::scope::{Meaning, Scope};
use crate::cursor::Cursor;
use crate::fault::{Cause, Fault};
use crate::layout::Layouts;
use crate::shape::Shape;
use crate::{
    Composite, Constant, Contract, Diagnostic, DiagnosticKind, Options, Packing, Preprocessed, Skipped, Span, Token,
    TokenKind,
};

impl Contract {
    /// Like [`load`](Self::load), for a whole shader. The diagnostics start with the preprocessor's.
    pub fn parse(text: &Preprocessed, options: &Options) -> (Self, Vec<Diagnostic>) {
        let mut parser = Parser {
            text,
            options,
            cursor: Cursor::new(text, &text.tokens, Span::default()),
            scope: Scope::default(),
            layouts: Layouts::default(),
            defaults: Defaults::default(),
            requested_packings: Vec::new(),
            constants: Vec::new(),
            composite_room: Composite::MAX_VALUES,
            contract: Self {
                files: text.sources.iter().map(|source| source.path().to_owned()).collect(),
                ..Self::default()
            },
            diagnostics: text.diagnostics.clone(),
        };
        while !parser.cursor.is_done() {
            let start = parser.cursor.at;
            if let Err(fault) = parser.declaration() {
                parser.report(fault);
                parser.recover(start);
            }
        }
        parser.refuse_tested_consts();
        parser.lay_out_remaining_structs();
        // Macros are expanded once more for their values and in assertions, which leaves its traces in the text.
        let mut scratch = text.clone();
        parser.defines(&mut scratch);
        parser.assertions(&mut scratch);
        parser.finish()
    }
}

struct Parser<'a> {
    text: &'a Preprocessed,
    options: &'a Options,
    cursor: Cursor<'a>,
    scope: Scope,
    layouts: Layouts,
    defaults: Defaults,
    /// For each declared struct, the packings that its `@layout` asks for, and the default for a storage block there.
    requested_packings: Vec<(Vec<Packing>, Packing)>,
    /// Each with the number of tokens before its end.
    constants: Vec<(usize, Constant)>,
    /// How many more components the exported composites may have.
    composite_room: usize,
    contract: Contract,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn report(&mut self, fault: Fault) {
        let may_follow = matches!(fault.kind, DiagnosticKind::Syntax | DiagnosticKind::Limit);
        let follows = fault.cause == Cause::Earlier || self.text.incomplete && may_follow;
        if !follows {
            fault.located(self.text).add_to(&mut self.diagnostics);
        }
    }

    fn leave_out(&mut self, name: &str, span: Span, reason: impl Into<String>) {
        self.contract.skipped.push(Skipped {
            name: name.to_owned(),
            location: self.text.location(span),
            reason: reason.into(),
        });
    }

    /// Reports the fault of a declaration, and keeps uses of its name from being reported too.
    fn fail(&mut self, name: &str, token: Token, fault: Fault) {
        self.leave_out(name, token.place(), &fault.message);
        self.scope.declare(name, token, Meaning::Failed);
        self.report(fault);
    }

    fn name(&mut self, what: &str) -> Result<(&'a str, Token), Fault> {
        let (name, _) = self.cursor.name(what)?;
        Ok((name, self.previous()))
    }

    fn previous(&self) -> Token {
        self.cursor.tokens[self.cursor.at - 1]
    }

    fn declaration(&mut self) -> Result<(), Fault> {
        let start = self.cursor.at;
        let first = self.cursor.rest()[0].site;
        let qualifiers = Qualifiers::read(&mut self.cursor)?;
        let is_qualified = self.cursor.at > start;
        if self.cursor.eat(";") {
            return self.defaults.update(&qualifiers);
        }
        let (type_name, type_token) = self.name("a declaration")?;
        match (type_name, self.cursor.peek(), qualifiers.storage) {
            ("struct", ..) => {
                self.struct_declaration(first)?;
                self.declarators(first, type_name, &qualifiers)
            }
            (_, "{", Storage::Uniform | Storage::Buffer) => {
                self.block(first, type_name, type_token, &qualifiers)?;
                self.declarators(first, type_name, &qualifiers)
            }
            (_, "{", Storage::Other) if is_qualified => {
                self.cursor.skip()?;
                self.declarators(first, type_name, &qualifiers)
            }
            (_, ";", Storage::Buffer) if qualifiers.buffer_reference => {
                self.scope.declare_if_unknown(type_name, type_token, Meaning::Announced);
                Ok(())
            }
            ("spirv_type", "(", _) => {
                self.cursor.skip()?;
                self.declarators(first, type_name, &qualifiers)
            }
            (_, "(" | "layout" | "uniform" | "buffer", _) => Err(Fault::unknown(type_name, type_token.place())),
            (_, next, _) if next == "const" || Shape::from_name(next).is_some() => {
                Err(Fault::syntax(format!("`{type_name}` is not a qualifier of GLSL"), type_token.place()))
            }
            _ => self.declarators(first, type_name, &qualifiers),
        }
    }

    /// Passes any number of `[…]` or `<…>`, and counts them.
    fn brackets(&mut self) -> Result<usize, Fault> {
        let mut count = 0;
        loop {
            if self.cursor.eat("<") {
                while !matches!(self.cursor.peek(), "" | ";") && !self.cursor.eat(">") {
                    self.cursor.skip()?;
                }
            } else if self.cursor.peek() == "[" {
                self.cursor.skip()?;
            } else {
                return Ok(count);
            }
            count += 1;
        }
    }

    /// Reads what follows a type: a function, or names with their initialisers.
    fn declarators(&mut self, first: Span, type_name: &str, qualifiers: &Qualifiers<'_>) -> Result<(), Fault> {
        let after_type = self.cursor;
        let shared_rank = self.brackets()?;
        let mut exported = Vec::new();
        let mut ends = Vec::new();
        let mut more = !self.cursor.eat(";");
        // `invariant a, b;` has no type.
        self.cursor.eat(",");
        while more {
            let start = self.cursor.at;
            let (name, token) = self.name("a name")?;
            if self.cursor.peek() == "(" {
                return self.function();
            }
            // A header that is reached twice declares nothing anew.
            if qualifiers.storage == Storage::Uniform && self.scope.meaning(name).is_none() {
                self.descriptor(token, type_name, qualifiers, [after_type, self.cursor]);
            }
            let rank = shared_rank + self.brackets()?;
            let initializer = if self.cursor.eat("=") { Some(self.cursor.expression()?) } else { None };
            more = self.cursor.eat(",");
            if !more {
                self.cursor.expect(";")?;
            }
            if qualifiers.storage != Storage::Const {
                self.scope.declare_if_unknown(name, token, Meaning::Variable);
                continue;
            }
            let initializer = initializer
                .ok_or_else(|| Fault::syntax(format!("the constant `{name}` has no value"), token.place()))?;
            exported.extend(self.constant(name, token, (type_name, rank), initializer, qualifiers.constant_id));
            ends.resize(exported.len(), (self.cursor.tokens[start].site, self.previous().site));
        }
        if !ends.is_empty() {
            let docs = comments::of_declarators(self.text, first, &ends);
            for (constant, doc) in exported.into_iter().zip(docs) {
                *self.doc_of(constant) = doc;
            }
        }
        Ok(())
    }

    fn function(&mut self) -> Result<(), Fault> {
        self.cursor.skip()?;
        self.brackets()?;
        if self.cursor.peek() == "{" { self.cursor.skip() } else { self.cursor.expect(";") }
    }

    /// Passes the declaration at `start`, which has a fault, and marks the names that it may have declared.
    fn recover(&mut self, start: usize) {
        self.cursor.at = start;
        while !self.cursor.is_done() {
            let word = self.cursor.peek();
            let token = self.cursor.rest()[0];
            let ends_function = word == "{" && self.cursor.at > start && self.text.text(&self.previous()) == ")";
            if token.kind == TokenKind::Identifier
                && self.scope.meaning(word).is_none()
                && matches!(self.cursor.look(1), "=" | "{" | "[")
                && Shape::from_name(word).is_none()
            {
                self.fail(word, token, Fault::earlier(word, token.place()));
            }
            if self.cursor.skip().is_err() || word == ";" || ends_function {
                break;
            }
        }
    }

    fn refuse_tested_consts(&mut self) {
        for tested in self.text.tested.iter().filter(|tested| tested.by_value && !tested.defined) {
            if self.scope.is_const(&tested.name) {
                let message = format!(
                    "`#if` reads `{}` as 0, because it is a `const` and not a macro; use `if`, or `#define` it",
                    tested.name
                );
                self.report(Fault::new(DiagnosticKind::Undefined, message, tested.span));
            }
        }
    }

    fn finish(mut self) -> (Contract, Vec<Diagnostic>) {
        // Of the macros that went into a value, only those that turned out to be constants are kept.
        self.constants.sort_by_key(|(position, constant)| (*position, constant.kind == crate::ConstantKind::Define));
        let known: HashSet<String> = self.constants.iter().map(|(_, constant)| constant.name.clone()).collect();
        let mut contract = self.contract;
        contract.constants = self.constants.into_iter().map(|(_, constant)| constant).collect();
        contract.structs = self.layouts.structs;
        let lists = contract.constants.iter_mut().map(|constant| &mut constant.depends_on);
        let lists = lists.chain(contract.assertions.iter_mut().map(|assertion| &mut assertion.depends_on));
        for names in lists.chain(contract.blocks.iter_mut().map(|block| &mut block.depends_on)) {
            names.retain(|name| known.contains(name));
        }
        (contract, self.diagnostics)
    }
}
