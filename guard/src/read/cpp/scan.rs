//! The declarations and the names in the live code of a C or C++ file.

use shaderpact_contract::TokenKind;

use crate::read::declarators::declarators;
use crate::read::token::{Token, text_at};
use crate::read::token_scan::TokenScan;
use crate::read::uses::Form;

pub(crate) fn read<'a>(scan: &mut TokenScan<'a>, words: &[Token<'a>], wanted: &dyn Fn(&str) -> bool) {
    let (mut code, mut branches) = (Vec::new(), Branches::default());
    for line in words.split(|word| word.kind == TokenKind::Newline) {
        let line: Vec<Token> = line.iter().copied().filter(Token::is_code).collect();
        match (text_at(&line, 0), text_at(&line, 1)) {
            ("#", "define") if branches.is_live() && line.len() > 2 => {
                if wanted(line[2].text) {
                    scan.declared.push((line[2], Form::Fixed, line[3..].to_vec()));
                }
                (3..line.len()).for_each(|at| scan.mention(&line, at));
            }
            ("#", directive) => branches.follow(directive, line.get(2..).unwrap_or_default()),
            _ if branches.is_live() => code.extend(line),
            _ => {}
        }
    }
    (0..code.len()).for_each(|at| scan.mention(&code, at));
    for declarator in declarators(&code).into_iter().filter(|declarator| wanted(code[declarator.name].text)) {
        scan.declared.push((code[declarator.name], declarator.form, code[declarator.initializer(&code)].to_vec()));
    }
}

/// The open conditionals of a C++ file. The build's macros are unknown, so only a condition that is a literal decides.
#[derive(Default)]
struct Branches {
    /// For each, whether its present branch is dead, and whether an earlier one is surely taken.
    open: Vec<(bool, bool)>,
    dead: usize,
}

impl Branches {
    fn is_live(&self) -> bool {
        self.dead == 0
    }

    fn follow(&mut self, directive: &str, condition: &[Token]) {
        let taken = match directive {
            "if" | "ifdef" | "ifndef" => false,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                let (was_dead, taken) = self.open.pop().unwrap_or_default();
                self.dead -= usize::from(was_dead);
                taken
            }
            _ => return,
        };
        if directive != "endif" {
            let literal: String =
                condition.iter().map(|word| word.text).filter(|text| !matches!(*text, "(" | ")")).collect();
            let is_dead = taken || matches!(&*literal, "0" | "false");
            self.dead += usize::from(is_dead);
            self.open.push((is_dead, taken || matches!(&*literal, "1" | "true")));
        }
    }
}
