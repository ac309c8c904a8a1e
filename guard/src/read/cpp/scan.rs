//! The declarations and the names in the live code of a C or C++ file.

use std::ops::Range;

use shaderpact_contract::TokenKind;

use crate::read::declarators::declarators;
use crate::read::token::{Token, text_at};
use crate::read::token_scan::{Declared, TokenScan};
use crate::read::uses::Form;

pub(crate) fn read<'a>(scan: &mut TokenScan<'a>, words: &[Token<'a>], wanted: &dyn Fn(&str) -> bool) {
    let live = LiveCode::new(words);
    for line in &live.defines {
        (1..line.len()).for_each(|at| scan.mention(line, at));
    }
    (0..live.code.len()).for_each(|at| scan.mention(&live.code, at));
    scan.declared.extend(live.declared(wanted));
}

/// A file without its comments and its dead branches.
#[derive(Default)]
pub(super) struct LiveCode<'a> {
    /// All but the directives.
    pub code: Vec<Token<'a>>,
    /// What follows each `#define`.
    pub defines: Vec<Vec<Token<'a>>>,
    /// What follows each `#include`.
    pub includes: Vec<Vec<Token<'a>>>,
    /// The bytes of the branches that are taken only if `__cplusplus` is defined, and only if it is not.
    pub only_cpp: Vec<Range<usize>>,
    pub without_cpp: Vec<Range<usize>>,
}

impl<'a> LiveCode<'a> {
    pub fn new(words: &[Token<'a>]) -> Self {
        let mut live = Self::default();
        let mut branches = Branches::default();
        for line in words.split(|word| word.kind == TokenKind::Newline) {
            let line: Vec<Token> = line.iter().copied().filter(Token::is_code).collect();
            match (text_at(&line, 0), text_at(&line, 1)) {
                ("#", "define") if branches.is_live() && line.len() > 2 => live.defines.push(line[2..].to_vec()),
                ("#", "include") if branches.is_live() => live.includes.push(line[2..].to_vec()),
                ("#", directive) => {
                    let ended = branches.follow(directive, line.get(2..).unwrap_or_default(), line[0].start);
                    if let Some(Branch { needs_cpp: Some(needs_cpp), start, .. }) = ended {
                        if needs_cpp { &mut live.only_cpp } else { &mut live.without_cpp }.push(start..line[0].start);
                    }
                }
                _ if branches.is_live() => live.code.extend(line),
                _ => {}
            }
        }
        live
    }

    /// The macros and declarations whose name is `wanted`. An enumerator always gets an initialiser.
    pub fn declared(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<Declared<'a>> {
        let code = &self.code;
        let macros = self.defines.iter().filter(|line| wanted(line[0].text));
        let mut declared: Vec<Declared> = macros.map(|line| (line[0], Form::Fixed, line[1..].to_vec())).collect();
        let mut last_enumerator = None;
        for declarator in declarators(code) {
            let name = code[declarator.name];
            let is_enumerator = declarator.form == Form::Enumerator;
            let previous = last_enumerator.filter(|_| text_at(code, declarator.name.wrapping_sub(1)) == ",");
            if wanted(name.text) {
                let mut initializer = code[declarator.initializer(code)].to_vec();
                if initializer.is_empty() && is_enumerator {
                    let made_up = |kind, text| Token { kind, text, start: name.bytes().end };
                    initializer = match previous {
                        Some(previous) => {
                            vec![previous, made_up(TokenKind::Punctuation, "+"), made_up(TokenKind::Number, "1")]
                        }
                        None => vec![made_up(TokenKind::Number, "0")],
                    };
                }
                declared.push((name, declarator.form, initializer));
            }
            last_enumerator = if is_enumerator { Some(name) } else { last_enumerator };
        }
        declared
    }
}

/// The present branch of a conditional.
#[derive(Clone, Copy, Default)]
struct Branch {
    is_dead: bool,
    /// Whether it or an earlier one is surely taken.
    is_settled: bool,
    /// Whether it is taken only with `__cplusplus` or only without, if it tests that.
    needs_cpp: Option<bool>,
    /// The offset of its directive.
    start: usize,
}

/// The open conditionals of a C++ file. The build's macros are unknown, so only a condition that is a literal decides.
#[derive(Default)]
struct Branches {
    open: Vec<Branch>,
    dead: usize,
}

impl Branches {
    fn is_live(&self) -> bool {
        self.dead == 0
    }

    /// Follows the directive at `start`, and gives the branch that it ends.
    fn follow(&mut self, directive: &str, condition: &[Token], start: usize) -> Option<Branch> {
        let ended = match directive {
            "if" | "ifdef" | "ifndef" => None,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => Some(self.open.pop().unwrap_or_default()),
            _ => return None,
        };
        let before = ended.unwrap_or_default();
        self.dead -= usize::from(before.is_dead);
        if directive != "endif" {
            let text: String =
                condition.iter().map(|word| word.text).filter(|text| !matches!(*text, "(" | ")")).collect();
            let is_dead = before.is_settled || matches!(&*text, "0" | "false");
            let needs_cpp = match text.contains("__cplusplus") {
                true => Some(!directive.ends_with("ndef") && !text.starts_with('!')),
                false => before.needs_cpp.map(|needed| !needed),
            };
            self.dead += usize::from(is_dead);
            self.open.push(Branch {
                is_dead,
                is_settled: before.is_settled || matches!(&*text, "1" | "true"),
                needs_cpp,
                start,
            });
        }
        ended
    }
}
