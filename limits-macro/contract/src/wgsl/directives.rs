//! The directives that start with `#`, as naga_oil and vello have them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::MAX_DEPTH;
use super::conditions::Branch;
use super::imports::{self, Import};
use super::search::Search;
use super::token::{self, Token, skip_group, text_at};
use crate::{Diagnostic, DiagnosticKind, Source, TokenKind};

const DIRECTIVES: [&str; 10] =
    ["if", "ifdef", "ifndef", "else", "endif", "define", "define_import_path", "enable", "import", "include"];

pub(super) type Defines = HashMap<String, String>;

/// A file after its directives, with the text of the files that it includes.
#[derive(Default)]
pub(super) struct Preprocessed {
    pub tokens: Vec<Token>,
    pub imports: Vec<Import>,
    pub sources: Vec<Arc<Source>>,
    pub left_out: Vec<Branch>,
}

/// Applies the directives of a file. A `#define` changes `defines` for the files that are read later.
pub(super) fn preprocess(
    source: &Arc<Source>,
    search: &Search,
    defines: &mut Defines,
) -> Result<Preprocessed, Diagnostic> {
    let mut preprocessor = Preprocessor { search, defines, included: HashSet::new(), text: Preprocessed::default() };
    preprocessor.file(source, 0)?;
    Ok(preprocessor.text)
}

/// The name that a file's `#define_import_path` gives it.
pub(super) fn import_path(source: &Source) -> Option<String> {
    let text = Some(source.text()).filter(|text| text.contains("define_import_path"))?;
    let tokens = token::lex(text).filter(|(kind, _)| *kind != TokenKind::Comment).map(|(_, bytes)| &text[bytes]);
    let after = tokens.skip_while(|&word| word != "define_import_path").skip(1);
    Some(after.take_while(|word| !word.trim().is_empty()).collect())
}

struct Preprocessor<'a> {
    search: &'a Search<'a>,
    defines: &'a mut Defines,
    included: HashSet<PathBuf>,
    text: Preprocessed,
}

/// An `#if` that is still open.
struct Conditional {
    /// The directive that starts the current branch.
    start: Token,
    flags: Vec<String>,
    is_live: bool,
    /// Whether no later branch can be live, because one has been taken or the whole conditional is dead.
    has_taken_branch: bool,
    is_in_dead_code: bool,
}

impl Preprocessor<'_> {
    fn file(&mut self, source: &Arc<Source>, depth: usize) -> Result<(), Diagnostic> {
        if !self.included.insert(source.path().to_owned()) {
            return Ok(());
        }
        self.text.sources.push(Arc::clone(source));
        let tokens = token::tokens(source);
        let mut open: Vec<Conditional> = Vec::new();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let is_live = open.last().is_none_or(|conditional| conditional.is_live);
            if token.is("#") && DIRECTIVES.contains(&text_at(&tokens, at + 1)) {
                let end = line_end(&tokens, at, is_live);
                let line = tokens[at + 1..end].iter().filter(|token| token.kind != TokenKind::Newline);
                let line: Vec<Token> = line.cloned().collect();
                match line[0].text() {
                    "if" | "ifdef" | "ifndef" | "else" | "endif" => self.conditional(&line, &mut open)?,
                    _ if is_live => self.directive(&line, depth)?,
                    _ => {}
                }
                at = end;
            } else if token.is("#") && is_live {
                at += self.substitute(&tokens[at..])?;
            } else {
                self.text.tokens.extend((is_live && token.kind != TokenKind::Newline).then(|| token.clone()));
                at += 1;
            }
        }
        open.pop().map_or(Ok(()), |conditional| Err(conditional.start.fault("this has no `#endif`")))
    }

    fn conditional(&mut self, line: &[Token], open: &mut Vec<Conditional>) -> Result<(), Diagnostic> {
        let start = line[0].clone();
        let (mut next, condition) = if start.is("else") || start.is("endif") {
            let last = open.pop().ok_or_else(|| start.fault("no `#if` or `#ifdef` is open here"))?;
            if !last.is_live && !last.is_in_dead_code {
                self.text.left_out.push(Branch { flags: last.flags.clone(), place: last.start.through(&start) });
            }
            if start.is("endif") {
                return Ok(());
            }
            (Conditional { start, ..last }, &line[1..])
        } else {
            let is_in_dead_code = open.last().is_some_and(|outer| !outer.is_live);
            (
                Conditional {
                    start,
                    flags: Vec::new(),
                    is_live: false,
                    has_taken_branch: is_in_dead_code,
                    is_in_dead_code,
                },
                line,
            )
        };
        next.flags.extend(condition.get(1).map(|name| name.text().to_owned()));
        next.is_live = !next.has_taken_branch && (condition.is_empty() || self.holds(condition)?);
        next.has_taken_branch |= next.is_live;
        open.push(next);
        Ok(())
    }

    /// Evaluates `ifdef NAME`, `ifndef NAME`, `if NAME` or `if NAME >= 3`.
    fn holds(&self, condition: &[Token]) -> Result<bool, Diagnostic> {
        let expected = || condition[0].fault("expected `#ifdef NAME`, `#ifndef NAME` or `#if NAME == VALUE`");
        let [keyword, name, comparison @ ..] = condition else { return Err(expected()) };
        match keyword.text() {
            "ifdef" if comparison.is_empty() => return Ok(self.defines.contains_key(name.text())),
            "ifndef" if comparison.is_empty() => return Ok(!self.defines.contains_key(name.text())),
            "if" if name.is_name() => {}
            _ => return Err(expected()),
        }
        let value = self.value(name)?;
        let left = number(value).ok_or_else(|| name.fault(format!("`{value}` is no integer and no boolean")))?;
        let comparison: String = comparison.iter().map(Token::text).collect();
        let operand = comparison.trim_start_matches(['=', '!', '<', '>']);
        match (&comparison[..comparison.len() - operand.len()], number(operand)) {
            ("", _) if operand.is_empty() => Ok(left != 0),
            ("==", Some(right)) => Ok(left == right),
            ("!=", Some(right)) => Ok(left != right),
            ("<", Some(right)) => Ok(left < right),
            ("<=", Some(right)) => Ok(left <= right),
            (">", Some(right)) => Ok(left > right),
            (">=", Some(right)) => Ok(left >= right),
            _ => Err(expected()),
        }
    }

    fn value(&self, name: &Token) -> Result<&str, Diagnostic> {
        self.defines.get(name.text()).map(String::as_str).ok_or_else(|| undefined(name))
    }

    /// Replaces the `#{NAME}` or `#NAME` that starts `rest`, and gives the number of tokens that it took.
    fn substitute(&mut self, rest: &[Token]) -> Result<usize, Diagnostic> {
        let (name, mut length) = match rest {
            [_, open, name, close, ..] if open.is("{") && close.is("}") => (name, 4),
            [_, name, ..] if name.is_name() => (name, 2),
            _ => return Err(rest[0].fault("expected a directive or `#{NAME}`")),
        };
        let mut value = self.value(name)?.to_owned();
        if let Some(suffix) = rest.get(length).filter(|next| next.is_name() && rest[length - 1].touches(next)) {
            value += suffix.text();
            length += 1;
        }
        self.text.tokens.push(rest[0].replaced(&rest[length - 1], &value));
        Ok(length)
    }

    fn directive(&mut self, line: &[Token], depth: usize) -> Result<(), Diagnostic> {
        match (line[0].text(), &line[1..]) {
            ("define_import_path", _) => {}
            ("define", [name, value @ ..]) => {
                let value = value.first().zip(value.last()).map(|(first, last)| first.through(last));
                self.defines
                    .insert(name.text().to_owned(), value.as_ref().map_or("true", |place| place.text()).to_owned());
            }
            ("enable", [.., last]) => {
                self.text.tokens.extend_from_slice(line);
                self.text.tokens.extend((!last.is(";")).then(|| last.replaced(last, ";")));
            }
            ("include", [name]) if name.kind == TokenKind::String => {
                let found = self.search.quoted(name, name.text())?;
                self.include(&found.ok_or_else(|| not_found(name, name.text()))?, name, depth)?;
            }
            ("import", list) => {
                for import in imports::parse(&line[0], list)? {
                    match self.search.textual(&import)? {
                        Some(source) => self.include(&source, &import.token, depth)?,
                        None => self.text.imports.push(import),
                    }
                }
            }
            (name, _) => return Err(line[0].fault(format!("this `#{name}` is malformed"))),
        }
        Ok(())
    }

    fn include(&mut self, source: &Arc<Source>, name: &Token, depth: usize) -> Result<(), Diagnostic> {
        if depth == MAX_DEPTH {
            let message = format!("imports are nested more than {MAX_DEPTH} deep");
            return Err(Diagnostic::new(DiagnosticKind::Limit, message, name.place.clone()));
        }
        self.file(source, depth + 1)
    }
}

/// Where the directive at `start` ends. The braces of a live `#import` may hold line ends.
fn line_end(tokens: &[Token], start: usize, is_live: bool) -> usize {
    let spans_lines = is_live && tokens[start + 1].is("import");
    let mut at = start;
    while tokens.get(at).is_some_and(|token| token.kind != TokenKind::Newline) {
        at = if spans_lines { skip_group(tokens, at) } else { at + 1 };
    }
    at
}

/// The value of a define or of an operand, with `true` as 1.
pub(super) fn number(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'i']);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
        None => text.parse::<bool>().map(i64::from).or_else(|_| digits.parse()).ok(),
    }
}

pub(super) fn undefined(name: &Token) -> Diagnostic {
    name.fault(format!("`{}` is not defined; give it a value under `defines`", name.text()))
}

pub(super) fn not_found(token: &Token, module: &str) -> Diagnostic {
    let message = format!("cannot find the module `{module}`; if it lies elsewhere, list its folder under `include`");
    Diagnostic::new(DiagnosticKind::Io, message, token.place.clone())
}
