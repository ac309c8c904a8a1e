//! What a preprocessed GLSL shader declares, and where it uses shared constants.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use shaderpact_contract::{Constant, ConstantKind, Preprocessed, Span, Token as Expanded};

use crate::Location;
use crate::paths::name_of;
use crate::read::declarators::{Declarator, Level, declarators};
use crate::read::names::SharedNames;
use crate::read::token::{self, Language, Token, text_before};
use crate::read::uses::{DeclarationKind, SharedNameDeclaration, Use, Uses};

/// The live code of one build of a shader.
pub(crate) struct ShaderScan<'a> {
    pub preprocessed: &'a Preprocessed,
    /// One for each of the preprocessor's tokens.
    pub tokens: Vec<Token<'a>>,
    pub declarators: Vec<Declarator>,
}

/// The shared constants that a shader uses.
#[derive(Default)]
pub(crate) struct ShaderUses {
    pub places: Uses,
    /// The names of the constants, except those that are used only in the definition of another.
    pub names: BTreeSet<String>,
}

/// A name that refers to a shared constant.
struct Reference<'a> {
    constant: &'a Constant,
    /// Where the name is written.
    span: Span,
    /// The use of the macro that produced the name, or `span` again if none did.
    site: Span,
}

fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> ShaderScan<'a> {
    pub fn new(preprocessed: &'a Preprocessed) -> Self {
        let as_token = |token: &Expanded| Token {
            kind: token.kind,
            text: preprocessed.text(token),
            start: token.span.start as usize,
        };
        let tokens: Vec<Token> = preprocessed.tokens.iter().map(as_token).collect();
        Self { preprocessed, declarators: declarators(&tokens), tokens }
    }

    pub fn file(&self, span: Span) -> &'a str {
        name_of(&self.preprocessed.sources[span.file as usize])
    }

    pub fn place(&self, span: Span) -> Location {
        Location::within(&self.preprocessed.sources[span.file as usize], bytes(span))
    }

    /// The place of a token. For one from a macro's body, it is the place where the macro is used.
    pub fn place_of(&self, index: usize) -> Location {
        self.place(self.span_of(index))
    }

    pub fn span_of(&self, index: usize) -> Span {
        let Expanded { span, site, .. } = self.preprocessed.tokens[index];
        if contains(site, span) { span } else { site }
    }

    pub fn name(&self, declarator: &Declarator) -> &'a str {
        self.tokens[declarator.name].text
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
        let extent = first.site.to(last.site);
        let text = &self.preprocessed.sources[extent.file as usize].text()[bytes(extent)];
        token::lex(text, Language::Cpp).into_iter().filter(Token::is_code).collect()
    }

    /// The declarations and macros that have a shared name and are not the contract's own.
    pub fn shared_name_declarations(&self, shared: &SharedNames<'a>) -> Vec<SharedNameDeclaration<'a>> {
        let tokens = &self.preprocessed.tokens;
        let find =
            |name: &str, span: Span| shared.find(name).filter(|(constant, _)| !self.is_declaration_of(span, constant));
        let variables = self.declarators.iter().filter(|d| d.level != Level::Member).filter_map(|declarator| {
            let name = self.name(declarator);
            let (shared, spelling) = find(name, tokens[declarator.name].span)?;
            let value = declarator.initializer(&self.tokens);
            let Expanded { span, site, .. } = tokens[declarator.name];
            // If a macro produced the whole declaration, its initialiser is not written at the call.
            let initializer = if span == site { self.as_written(&tokens[value]) } else { self.tokens[value].to_vec() };
            Some(SharedNameDeclaration {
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
            Some(SharedNameDeclaration {
                shared,
                spelling,
                name: &definition.name,
                location,
                form: DeclarationKind::Constant,
                initializer,
            })
        });
        variables.chain(macros).collect()
    }

    pub fn uses(&self, shared: &SharedNames) -> ShaderUses {
        let definitions = self.shared_definitions(shared);
        let macro_uses = self.preprocessed.macro_uses.iter();
        let macros = macro_uses.filter_map(|used| {
            Some(Reference { constant: self.shared_macro(used.definition, shared)?, span: used.span, site: used.site })
        });
        let mut uses = ShaderUses::default();
        for Reference { constant, span, site } in self.constant_references(shared).into_iter().chain(macros) {
            let around = definitions.range((span.file, span.end, 0)..).next();
            let in_definition = around.is_some_and(|&(file, _, start)| file == span.file && start <= span.start);
            let mut add = |span: Span, expansion: u32| {
                uses.places.add(self.file(span), &constant.name, Use { start: span.start, end: span.end, expansion })
            };
            // A name in the body of a macro is used once for each use of the macro.
            if in_definition || contains(site, span) {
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

    /// The shared constant that the preprocessor's macro number `index` defines, if it defines one.
    fn shared_macro<'c>(&self, index: usize, shared: &SharedNames<'c>) -> Option<&'c Constant> {
        let definition = &self.preprocessed.macros[index];
        shared.exact(&definition.name).filter(|constant| self.is_declaration_of(definition.span, constant))
    }

    /// The file, last byte and first byte of each shared constant's own definition.
    fn shared_definitions(&self, shared: &SharedNames) -> BTreeSet<(u32, u32, u32)> {
        let tokens = &self.preprocessed.tokens;
        let extent = |first: Span, last: Span| (last.file, last.end, first.start);
        let constants = self.declarators.iter().filter_map(|declarator| {
            let name = tokens[declarator.name];
            shared.exact(self.name(declarator)).filter(|constant| self.is_declaration_of(name.span, constant))?;
            Some(extent(name.site, tokens[declarator.initializer(&self.tokens)].last()?.site))
        });
        let macros = self.preprocessed.macros.iter().enumerate().filter_map(|(index, definition)| {
            self.shared_macro(index, shared)?;
            Some(extent(definition.span, definition.body.last().map_or(definition.span, |last| last.span)))
        });
        constants.chain(macros).collect()
    }

    /// The names that refer to a shared `const`. Declarations, members and names that a local one shadows do not.
    fn constant_references<'c>(&self, shared: &SharedNames<'c>) -> Vec<Reference<'c>> {
        let tokens = &self.preprocessed.tokens;
        let mut declared = BTreeSet::new();
        let mut shadowed: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
        for declarator in &self.declarators {
            let Some(constant) = shared.exact(self.name(declarator)) else { continue };
            declared.insert(declarator.name);
            if !self.is_declaration_of(tokens[declarator.name].span, constant) {
                // In GLSL a name's scope starts after its initialiser.
                let start = declarator.initializer(&self.tokens).end.max(declarator.name);
                shadowed.entry(&constant.name).or_default().push(start..declarator.scope_end);
            }
        }
        let reference = |(at, name): (usize, &Token)| {
            let constant = shared.exact(name.text).filter(|constant| constant.kind == ConstantKind::Const)?;
            let is_shadowed = shadowed.get(name.text).into_iter().flatten().any(|scope| scope.contains(&at));
            let is_use = !is_shadowed && !declared.contains(&at) && text_before(&self.tokens, at) != ".";
            is_use.then_some(Reference { constant, span: tokens[at].span, site: tokens[at].site })
        };
        self.tokens.iter().enumerate().filter(|(_, token)| token.is_name()).filter_map(reference).collect()
    }
}
