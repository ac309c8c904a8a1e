//! The declarations and the names in the live code of a C or C++ file.

use std::ops::Range;

use shaderpact_contract::TokenKind;

use crate::read::declarators::declarators;
use crate::read::token::{Token, text_at, text_before};
use crate::read::token_scan::{Declared, TokenScan};
use crate::read::uses::DeclarationKind;

pub(crate) fn read<'a>(scan: &mut TokenScan<'a>, tokens: &[Token<'a>], wanted: &dyn Fn(&str) -> bool) {
    let live = LiveCode::new(tokens);
    for line in &live.defines {
        (1..line.len()).for_each(|at| scan.mention(line, at));
    }
    (0..live.code.len()).for_each(|at| scan.mention(&live.code, at));
    scan.declared.extend(live.declared(wanted));
}

/// A file without its comments and its dead branches.
#[derive(Default)]
pub(super) struct LiveCode<'a> {
    /// Every token outside the directives.
    pub code: Vec<Token<'a>>,
    /// What follows each `#define`.
    pub defines: Vec<Vec<Token<'a>>>,
    /// What follows each `#include`.
    pub includes: Vec<Vec<Token<'a>>>,
    /// The bytes of each branch that is taken only if `__cplusplus` is defined.
    pub only_cpp: Vec<Range<usize>>,
    /// The bytes of each branch that is taken only if it is not.
    pub without_cpp: Vec<Range<usize>>,
}

impl<'a> LiveCode<'a> {
    pub fn new(tokens: &[Token<'a>]) -> Self {
        let mut live = Self::default();
        let mut branches = Branches::default();
        for line in tokens.split(|token| token.kind == TokenKind::Newline) {
            let line: Vec<Token> = line.iter().copied().filter(Token::is_code).collect();
            match (text_at(&line, 0), text_at(&line, 1)) {
                ("#", "define") if branches.is_live() && line.len() > 2 => live.defines.push(line[2..].to_vec()),
                ("#", "include") if branches.is_live() => live.includes.push(line[2..].to_vec()),
                ("#", directive) => {
                    let ended = branches.apply(directive, line.get(2..).unwrap_or_default(), line[0].start);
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
        let as_declared = |line: &Vec<Token<'a>>| Declared {
            name: line[0],
            form: DeclarationKind::Constant,
            initializer: line[1..].to_vec(),
        };
        let mut declared: Vec<Declared> = macros.map(as_declared).collect();
        let mut last_enumerator = None;
        for declarator in declarators(code) {
            let name = code[declarator.name];
            let is_enumerator = declarator.form == DeclarationKind::Enumerator;
            let previous = last_enumerator.filter(|_| text_before(code, declarator.name) == ",");
            if wanted(name.text) {
                let mut initializer = code[declarator.initializer(code)].to_vec();
                if initializer.is_empty() && is_enumerator {
                    let implicit = |kind, text| Token { kind, text, start: name.bytes().end };
                    initializer = match previous {
                        Some(previous) => {
                            vec![previous, implicit(TokenKind::Punctuation, "+"), implicit(TokenKind::Number, "1")]
                        }
                        None => vec![implicit(TokenKind::Number, "0")],
                    };
                }
                declared.push(Declared { name, form: declarator.form, initializer });
            }
            last_enumerator = if is_enumerator { Some(name) } else { last_enumerator };
        }
        declared
    }
}

/// The current branch of an `#if`.
#[derive(Clone, Copy, Default)]
struct Branch {
    is_dead: bool,
    /// Whether this branch or an earlier one is certainly taken, so that all later ones are dead.
    is_decided: bool,
    /// It is `Some(true)` if only C++ takes this branch, and `Some(false)` if C++ never does.
    needs_cpp: Option<bool>,
    /// The same for the branches that follow.
    later_need_cpp: Option<bool>,
    /// The offset of its directive.
    start: usize,
}

/// The `#if`s that are open. The build's macros are unknown, so only a literal condition makes a branch dead.
#[derive(Default)]
struct Branches {
    open: Vec<Branch>,
    /// How many of them are in a dead branch.
    dead: usize,
}

impl Branches {
    fn is_live(&self) -> bool {
        self.dead == 0
    }

    /// Applies the directive at offset `start`, and returns the branch that it ends.
    fn apply(&mut self, directive: &str, condition: &[Token], start: usize) -> Option<Branch> {
        let ended = match directive {
            "if" | "ifdef" | "ifndef" => None,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => Some(self.open.pop().unwrap_or_default()),
            _ => return None,
        };
        let before = ended.unwrap_or_default();
        self.dead -= usize::from(before.is_dead);
        if directive != "endif" {
            let text: String =
                condition.iter().map(|token| token.text).filter(|text| !matches!(*text, "(" | ")")).collect();
            let is_dead = before.is_decided || matches!(&*text, "0" | "false");
            let tests_cpp =
                text.contains("__cplusplus").then(|| !directive.ends_with("ndef") && !text.starts_with('!'));
            self.dead += usize::from(is_dead);
            self.open.push(Branch {
                is_dead,
                is_decided: before.is_decided || matches!(&*text, "1" | "true"),
                needs_cpp: tests_cpp.or(before.later_need_cpp),
                later_need_cpp: before.later_need_cpp.or(tests_cpp.map(|needed| !needed)),
                start,
            });
        }
        ended
    }
}
