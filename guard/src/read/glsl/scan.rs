//! What a preprocessed GLSL shader declares, and where it uses shared constants.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use shaderpact_contract::{Constant, ConstantKind, Preprocessed, Span, Token as Expanded};

use crate::Location;
use crate::paths::name_of;
use crate::read::declarators::{Declarator, Level, declarators};
use crate::read::names::SharedNames;
use crate::read::token::{self, Language, Token, text_at};
use crate::read::uses::{Form, Namesake, Use, Uses};

/// The live code of one build of a shader.
pub(crate) struct ShaderScan<'a> {
    pub preprocessed: &'a Preprocessed,
    /// One for each of the preprocessor's tokens.
    pub words: Vec<Token<'a>>,
    pub declarators: Vec<Declarator>,
}

/// The shared constants that a shader uses.
#[derive(Default)]
pub(crate) struct ShaderUses {
    pub places: Uses,
    /// Without those that only stand in the definition of another.
    pub names: BTreeSet<String>,
}

fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> ShaderScan<'a> {
    pub fn new(preprocessed: &'a Preprocessed) -> Self {
        let word = |token: &Expanded| Token {
            kind: token.kind,
            text: preprocessed.text(token),
            start: token.span.start as usize,
        };
        let words: Vec<Token> = preprocessed.tokens.iter().map(word).collect();
        Self { preprocessed, declarators: declarators(&words), words }
    }

    pub fn file(&self, span: Span) -> &'a str {
        name_of(&self.preprocessed.sources[span.file as usize])
    }

    pub fn place(&self, span: Span) -> Location {
        Location::within(&self.preprocessed.sources[span.file as usize], bytes(span))
    }

    /// The place of a word or, if a macro's body gave it, of the macro's use.
    pub fn place_of(&self, word: usize) -> Location {
        self.place(self.span_of(word))
    }

    pub fn span_of(&self, word: usize) -> Span {
        let Expanded { span, site, .. } = self.preprocessed.tokens[word];
        if holds(site, span) { span } else { site }
    }

    pub fn name(&self, declarator: &Declarator) -> &'a str {
        self.words[declarator.name].text
    }

    /// Where each block, struct, global variable and function is first declared.
    pub fn declarations(&self) -> HashMap<&'a str, shaderpact_contract::Location> {
        let globals = self.declarators.iter().rev().filter(|declarator| declarator.level == Level::Global);
        globals.map(|global| (self.name(global), self.preprocessed.location(self.span_of(global.name)))).collect()
    }

    fn is_declaration_of(&self, span: Span, constant: &Constant) -> bool {
        self.file(span) == name_of(&constant.location.source) && span.start as usize == constant.location.span.start
    }

    /// The tokens from the first of these to the last, as they stand in the file.
    fn as_written(&self, tokens: &[Expanded]) -> Vec<Token<'a>> {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Vec::new() };
        let stretch = first.site.to(last.site);
        let text = &self.preprocessed.sources[stretch.file as usize].text()[bytes(stretch)];
        token::lex(text, Language::Cpp).into_iter().filter(Token::is_code).collect()
    }

    /// The declarations and macros that bear a shared name and are not the contract's own.
    pub fn namesakes(&self, shared: &SharedNames<'a>) -> Vec<Namesake<'a>> {
        let tokens = &self.preprocessed.tokens;
        let find =
            |name: &str, span: Span| shared.find(name).filter(|(constant, _)| !self.is_declaration_of(span, constant));
        let variables = self.declarators.iter().filter(|d| d.level != Level::Member).filter_map(|declarator| {
            let name = self.name(declarator);
            let (shared, spelling) = find(name, tokens[declarator.name].span)?;
            let value = declarator.initializer(&self.words);
            let Expanded { span, site, .. } = tokens[declarator.name];
            // A macro that makes the whole declaration has no text of the initialiser at its call.
            let initializer = if span == site { self.as_written(&tokens[value]) } else { self.words[value].to_vec() };
            Some(Namesake {
                shared,
                spelling,
                name,
                location: self.place_of(declarator.name),
                form: declarator.form,
                initializer,
            })
        });
        let macros = self.preprocessed.macros.iter().filter_map(|definition| {
            let (shared, spelling) = find(&definition.name, definition.span)?;
            let location = self.place(definition.span);
            let initializer = self.as_written(&definition.body);
            Some(Namesake { shared, spelling, name: &definition.name, location, form: Form::Fixed, initializer })
        });
        variables.chain(macros).collect()
    }

    pub fn uses(&self, shared: &SharedNames) -> ShaderUses {
        let tokens = &self.preprocessed.tokens;
        let mut declared = BTreeSet::new();
        let mut shadows: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
        // The shared constants' own initialisers, by their last byte.
        let mut definitions = BTreeSet::new();
        let mut define = |first: Span, last: Span| definitions.insert((last.file, last.end, first.start));
        for declarator in &self.declarators {
            let Some(constant) = shared.exact(self.name(declarator)) else { continue };
            declared.insert(declarator.name);
            let initializer = declarator.initializer(&self.words);
            if !self.is_declaration_of(tokens[declarator.name].span, constant) {
                shadows
                    .entry(&constant.name)
                    .or_default()
                    .push(initializer.end.max(declarator.name)..declarator.scope_end);
            } else if let Some(last) = tokens[initializer].last() {
                define(tokens[declarator.name].site, last.site);
            }
        }
        let shared_macro = |index: usize| {
            let definition = &self.preprocessed.macros[index];
            shared.exact(&definition.name).filter(|constant| self.is_declaration_of(definition.span, constant))
        };
        for (_, definition) in
            self.preprocessed.macros.iter().enumerate().filter(|(index, _)| shared_macro(*index).is_some())
        {
            define(definition.span, definition.body.last().map_or(definition.span, |last| last.span));
        }

        let constants = self.words.iter().enumerate().filter(|(_, word)| word.is_name()).filter_map(|(at, word)| {
            let constant = shared.exact(word.text).filter(|constant| constant.kind == ConstantKind::Const)?;
            let is_shadowed =
                shadows.get(word.text).is_some_and(|scopes| scopes.iter().any(|scope| scope.contains(&at)));
            let is_use = !is_shadowed && !declared.contains(&at) && text_at(&self.words, at.wrapping_sub(1)) != ".";
            is_use.then_some((constant, tokens[at].span, tokens[at].site))
        });
        let macros = self
            .preprocessed
            .macro_uses
            .iter()
            .filter_map(|used| Some((shared_macro(used.definition)?, used.span, used.site)));
        let mut uses = ShaderUses::default();
        for (constant, span, site) in constants.chain(macros) {
            let around = definitions.range((span.file, span.end, 0)..).next();
            let in_definition = around.is_some_and(|&(file, _, start)| file == span.file && start <= span.start);
            let mut add =
                |span: Span, tag: u32| uses.places.add(self.file(span), &constant.name, Use(span.start, span.end, tag));
            // A name in the body of a macro is used once for each use of the macro.
            if in_definition || holds(site, span) {
                add(span, 0);
            } else if site.file == span.file {
                add(span, site.start);
            } else {
                add(span, 0);
                add(site, span.start);
            }
            if !in_definition {
                uses.names.insert(constant.name.clone());
            }
        }
        uses
    }
}
