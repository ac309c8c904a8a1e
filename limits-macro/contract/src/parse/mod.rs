//! Reads the global declarations of a shader or a set of headers. Function bodies are skipped.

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
use self::comments::Declarator;
use self::constants::{ConstDeclaration, PositionedConstant};
use self::qualifiers::{Qualifiers, Storage};
use self::scope::{Scope, Symbol};
use self::structs::StructPackings;
use crate::cursor::Cursor;
use crate::fault::{Cause, Fault};
use crate::layout::Layouts;
use crate::shape::Shape;
use crate::{
    Composite, ConstantKind, Contract, Diagnostic, DiagnosticKind, Options, Preprocessed, Skipped, Span, Token,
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
            struct_packings: Vec::new(),
            constants: Vec::new(),
            remaining_components: Composite::MAX_VALUES,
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
        // Expanding macros for their values and in assertions changes the preprocessor's state, so a copy is used.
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
    /// One for each of `layouts.declared`.
    struct_packings: Vec<StructPackings>,
    constants: Vec<PositionedConstant>,
    /// How many more components the exported composites may have.
    remaining_components: usize,
    contract: Contract,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    /// Records a fault, unless it is probably caused by an earlier one.
    fn report(&mut self, fault: Fault) {
        let may_be_caused_by_missing_text = matches!(fault.kind, DiagnosticKind::Syntax | DiagnosticKind::Limit);
        let is_consequence = fault.cause == Cause::Earlier || self.text.incomplete && may_be_caused_by_missing_text;
        if !is_consequence {
            fault.located(self.text).add_to(&mut self.diagnostics);
        }
    }

    fn record_skipped(&mut self, name: &str, span: Span, reason: impl Into<String>) {
        self.contract.skipped.push(Skipped {
            name: name.to_owned(),
            location: self.text.location(span),
            reason: reason.into(),
        });
    }

    /// Reports the fault of a declaration, and keeps uses of its name from being reported too.
    fn fail(&mut self, name: &str, token: Token, fault: Fault) {
        self.record_skipped(name, token.place(), &fault.message);
        self.scope.declare(name, token, Symbol::Failed);
        self.report(fault);
    }

    fn name(&mut self, what: &str) -> Result<(&'a str, Token), Fault> {
        let (name, _) = self.cursor.name(what)?;
        Ok((name, self.previous()))
    }

    fn previous(&self) -> Token {
        self.cursor.tokens[self.cursor.at - 1]
    }

    /// Reads the `,` or the `;` after a declarator, and says whether another declarator follows.
    fn end_declarator(&mut self) -> Result<bool, Fault> {
        if self.cursor.eat(",") { Ok(true) } else { self.cursor.expect(";").map(|()| false) }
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
                self.scope.declare_if_unknown(type_name, type_token, Symbol::ForwardDeclared);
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

    /// Skips any number of `[…]` or `<…>`, and counts them.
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

    /// Reads what follows a type: a function, or names with their initializers.
    fn declarators(&mut self, first: Span, type_name: &str, qualifiers: &Qualifiers<'_>) -> Result<(), Fault> {
        let after_type = self.cursor;
        let type_rank = self.brackets()?;
        let mut exported = Vec::new();
        let mut declarators = Vec::new();
        let mut has_more = !self.cursor.eat(";");
        // `invariant a, b;` has no type.
        self.cursor.eat(",");
        while has_more {
            let (name, token) = self.name("a name")?;
            if self.cursor.peek() == "(" {
                return self.skip_function();
            }
            // A header that is read twice must not add its descriptors twice.
            if qualifiers.storage == Storage::Uniform && self.scope.symbol(name).is_none() {
                self.descriptor(token, type_name, qualifiers, [after_type, self.cursor]);
            }
            let rank = type_rank + self.brackets()?;
            let initializer = if self.cursor.eat("=") { Some(self.cursor.expression()?) } else { None };
            has_more = self.end_declarator()?;
            if qualifiers.storage != Storage::Const {
                self.scope.declare_if_unknown(name, token, Symbol::Variable);
                continue;
            }
            let initializer = initializer
                .ok_or_else(|| Fault::syntax(format!("the constant `{name}` has no value"), token.place()))?;
            let declaration = ConstDeclaration { name, token, type_name, rank, initializer };
            if let Some(constant) = self.constant(&declaration, qualifiers.constant_id) {
                exported.push(constant);
                declarators.push(Declarator { name: token.site, end: self.previous().site });
            }
        }
        if !exported.is_empty() {
            let docs = comments::of_declarators(self.text, first, &declarators);
            for (constant, doc) in exported.into_iter().zip(docs) {
                *self.doc_of(constant) = doc;
            }
        }
        Ok(())
    }

    fn skip_function(&mut self) -> Result<(), Fault> {
        self.cursor.skip()?;
        self.brackets()?;
        if self.cursor.peek() == "{" { self.cursor.skip() } else { self.cursor.expect(";") }
    }

    /// Skips the declaration at `start`, which has a fault, and marks the names that it may have declared.
    fn recover(&mut self, start: usize) {
        self.cursor.at = start;
        while !self.cursor.is_done() {
            let word = self.cursor.peek();
            let token = self.cursor.rest()[0];
            let ends_function = word == "{" && self.cursor.at > start && self.text.text(&self.previous()) == ")";
            if token.kind == TokenKind::Identifier
                && self.scope.symbol(word).is_none()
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
        self.constants.sort_by_key(|item| (item.position, item.constant.kind == ConstantKind::Define));
        let mut contract = self.contract;
        contract.constants = self.constants.into_iter().map(|item| item.constant).collect();
        contract.structs = self.layouts.structs;
        // Of the macros that went into a value, only those that turned out to be constants are kept.
        let known: HashSet<String> = contract.constants.iter().map(|constant| constant.name.clone()).collect();
        let lists = contract.constants.iter_mut().map(|constant| &mut constant.depends_on);
        let lists = lists.chain(contract.assertions.iter_mut().map(|assertion| &mut assertion.depends_on));
        for names in lists.chain(contract.blocks.iter_mut().map(|block| &mut block.depends_on)) {
            names.retain(|name| known.contains(name));
        }
        (contract, self.diagnostics)
    }
}
