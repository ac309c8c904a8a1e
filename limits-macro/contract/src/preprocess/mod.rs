//! The GLSL preprocessor, with glslang's rules, keeping the place of every token.

mod directives;
mod expand;
mod macros;
mod predefined;
mod reader;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use self::macros::Definition;
use crate::{Diagnostic, Location, Options, Source, TokenKind, lexer};

/// Preprocesses one shader with all that it includes.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#define N 4\nfloat taps[N];";
/// let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// let words: Vec<_> = shader.tokens.iter().map(|token| shader.text(token)).collect();
/// assert_eq!(words, ["float", "taps", "[", "4", "]", ";"]);
/// ```
pub fn preprocess(path: impl AsRef<Path>, options: &Options) -> Preprocessed {
    reader::read(&[path.as_ref()], options, false)
}

/// Preprocesses headers as one text, in which each file counts once.
pub(crate) fn preprocess_headers(paths: &[&Path], options: &Options) -> Preprocessed {
    reader::read(paths, options, true)
}

/// A range of bytes in one of [`Preprocessed::sources`].
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "float taps[4];";
/// # let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// let span = shader.tokens[1].span.to(shader.tokens[4].span);
/// assert_eq!(shader.location(span).text(), "taps[4]");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The index of the file.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// The offset just past the last byte.
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of a later one in the same file.
    pub fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: self.end.max(last.end), ..self } } else { self }
    }
}

/// A token. [`Preprocessed::text`] gives its text.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#define N 4\nN";
/// # let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// let Token { span, site, .. } = shader.tokens[0];
/// assert_eq!([shader.location(span).text(), shader.location(site).text()], ["4", "N"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What kind of token it is.
    pub kind: TokenKind,
    /// Where it is spelled, which for the body of a macro is inside the `#define`.
    pub span: Span,
    /// The whole of the outermost macro use that produced it. Outside macros, it is `span`.
    pub site: Span,
    /// The index of its text in `Preprocessed::synthesized`, if that is not the text of `span`.
    synthesized: Option<u32>,
    /// The innermost of `Preprocessed::macro_uses` whose body holds it.
    origin: Option<u32>,
    /// Whether it named a macro while that macro was being expanded. Such a token is never expanded.
    painted: bool,
}

impl Token {
    fn new(kind: TokenKind, span: Span) -> Self {
        Self { kind, span, site: span, synthesized: None, origin: None, painted: false }
    }

    /// A name that is spelled at `span`.
    pub(crate) fn at(span: Span) -> Self {
        Self::new(TokenKind::Identifier, span)
    }

    /// The span that a message points at. In a macro's argument it is the token itself, and in its body the macro's use.
    pub(crate) fn place(&self) -> Span {
        let Self { span, site, .. } = *self;
        if span.file == site.file && site.start <= span.start && span.end <= site.end { span } else { site }
    }
}

/// A `#define` that no conditional has skipped.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#define BIT(n) (1u << (n))";
/// # let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// assert_eq!(shader.macros[0].parameters, Some(vec!["n".to_owned()]));
/// ```
#[derive(Clone, Debug)]
pub struct Macro {
    /// Its name.
    pub name: String,
    /// The name's place.
    pub span: Span,
    /// The parameters, if it is function-like.
    pub parameters: Option<Vec<String>>,
    /// The replacement, unexpanded.
    pub body: Vec<Token>,
    /// Whether it is the file's include guard.
    pub is_include_guard: bool,
    /// Whether it stands under an `#ifndef` of its own name, so that an includer may define it first.
    pub is_default: bool,
    /// How many of [`Preprocessed::tokens`] come before it.
    pub position: usize,
    /// From the `#` to the last token.
    pub(crate) directive: Span,
}

/// One expansion of a macro, in code, in `#if`, or inside another expansion.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#define N 4\nfloat taps[N];";
/// # let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// let MacroUse { definition, span, .. } = shader.macro_uses[0];
/// assert_eq!((shader.macros[definition].name.as_str(), shader.location(span).line()), ("N", 2));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MacroUse {
    /// The index in [`Preprocessed::macros`].
    pub definition: usize,
    /// Where the name is spelled.
    pub span: Span,
    /// The outermost macro use that led here. If this is the outermost, it is `span`.
    pub site: Span,
    /// How many of [`Preprocessed::tokens`] come before it.
    pub position: usize,
    /// The use whose body spells the name.
    parent: Option<u32>,
}

/// A name that an `#if`, `#elif`, `#ifdef` or `#ifndef` tested.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#if TAPS > 4\n#endif";
/// # let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// let Tested { name, by_value, defined, .. } = &shader.tested[0];
/// assert_eq!((name.as_str(), *by_value, *defined), ("TAPS", true, false));
/// ```
#[derive(Clone, Debug)]
pub struct Tested {
    /// The name.
    pub name: String,
    /// Its place in the directive, or that of the macro that gave it.
    pub span: Span,
    /// False if the test only asks whether it is defined.
    pub by_value: bool,
    /// Whether it was a macro. If not, its value was read as 0.
    pub defined: bool,
}

/// An `#include` whose file was found.
///
/// ```
/// # use shaderpact_contract::*;
/// let options = Options::in_memory(&[("a.frag", "#include \"b.glsl\""), ("b.glsl", "")]);
/// let shader = preprocess("a.frag", &options);
/// assert!(shader.sources[shader.includes[0].file as usize].path().ends_with("b.glsl"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Include {
    /// From the `#` to the end of the file's name.
    pub span: Span,
    /// 1 in the shader itself, 2 in a file that it includes, and so on.
    pub depth: usize,
    /// The index in [`Preprocessed::sources`].
    pub file: u32,
}

/// A shader after preprocessing. Comments and dead branches are gone.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#if 0\ndead\n#endif\nlive // Gone too.";
/// let shader = preprocess("a.glsl", &Options::in_memory(&[("a.glsl", text)]));
/// assert_eq!((shader.tokens.len(), shader.text(&shader.tokens[0])), (1, "live"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Preprocessed {
    /// The code, with includes and macros expanded.
    pub tokens: Vec<Token>,
    /// Each file that was read, once; the shader itself is first.
    pub sources: Vec<Arc<Source>>,
    /// Every live `#define`, even if it is undefined later. [`Options::defines`] are not among them.
    pub macros: Vec<Macro>,
    /// Every expansion of one of `macros`.
    pub macro_uses: Vec<MacroUse>,
    /// Every name that a conditional tests.
    pub tested: Vec<Tested>,
    /// Every `#include` in the order met, even one that a guard or `#pragma once` leaves empty.
    pub includes: Vec<Include>,
    /// The stage that the first live `#pragma shader_stage(…)` names.
    pub stage_pragma: Option<String>,
    /// What went wrong.
    pub diagnostics: Vec<Diagnostic>,
    /// The live comments that hold an `@assert`.
    pub(crate) assert_comments: Vec<Span>,
    /// Whether an error has left some text out. Unknown names are then not reported.
    pub(crate) incomplete: bool,
    /// Texts that no file spells: pasted tokens, continued lines, and the options' defines.
    synthesized: Vec<Box<str>>,
    /// The macros that are defined at this point.
    active: HashMap<String, Arc<Definition>>,
    /// The state of each macro, by `Definition::id`.
    states: Vec<expand::State>,
    /// How many more tokens may be made by macros and repeated includes.
    budget: usize,
}

impl Preprocessed {
    /// The text of a token.
    pub fn text(&self, token: &Token) -> &str {
        match token.synthesized {
            Some(index) => &self.synthesized[index as usize],
            None => self.spelling(token.span),
        }
    }

    /// A span with its file.
    pub fn location(&self, span: Span) -> Location {
        Location { source: self.sources[span.file as usize].clone(), span: span.start as usize..span.end as usize }
    }

    pub(crate) fn spelling(&self, span: Span) -> &str {
        &self.sources[span.file as usize].text()[span.start as usize..span.end as usize]
    }

    /// Lexes an expression that is in no file.
    pub(crate) fn of_expression(text: &str) -> Self {
        let mut expression = Self { sources: vec![Arc::new(Source::new("<expression>", text))], ..Self::default() };
        expression.tokens =
            expression.tokens_of(Span { file: 0, start: 0, end: expression.sources[0].text().len() as u32 });
        expression
    }

    /// Lexes a range of a file as code, such as the inside of a comment.
    pub(crate) fn tokens_of(&mut self, span: Span) -> Vec<Token> {
        let lexemes = lexer::lex(self.spelling(span));
        let code = lexemes.iter().filter(|lexeme| lexeme.is_code());
        code.map(|lexeme| {
            self.token(lexeme.kind, Span { start: span.start + lexeme.start, end: span.start + lexeme.end, ..span })
        })
        .collect()
    }

    /// The names of the macros whose expansion gave any of `tokens`.
    pub(crate) fn macros_behind(&self, tokens: &[Token]) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let mut names = Vec::new();
        for token in tokens {
            let mut origin = token.origin;
            while let Some(index) = origin.filter(|&index| seen.insert(index)) {
                let used = &self.macro_uses[index as usize];
                names.push(self.macros[used.definition].name.clone());
                origin = used.parent;
            }
        }
        names
    }

    fn token(&mut self, kind: TokenKind, span: Span) -> Token {
        match lexer::splice_lines(self.spelling(span)) {
            std::borrow::Cow::Borrowed(_) => Token::new(kind, span),
            std::borrow::Cow::Owned(text) => self.synthesize(kind, &text, span),
        }
    }

    fn synthesize(&mut self, kind: TokenKind, text: &str, span: Span) -> Token {
        self.synthesized.push(text.into());
        Token { synthesized: Some(self.synthesized.len() as u32 - 1), ..Token::new(kind, span) }
    }

    /// The tokens of a text that no file spells, all placed at `span`.
    pub fn make_all(&mut self, text: &str, span: Span) -> Vec<Token> {
        lexer::lex(text)
            .iter()
            .filter(|lexeme| lexeme.is_code())
            .map(|lexeme| self.synthesize(lexeme.kind, &text[lexeme.range()], span))
            .collect()
    }
}
