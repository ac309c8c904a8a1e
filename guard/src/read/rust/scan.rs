//! The declarations and the names in the live code of a Rust or WGSL file.
//!
//! They are read from tokens and not from a syntax tree, since the inputs of macros declare and use names too.
//! Users' locks hold the counts that this gives, so no change here may lower one.

use crate::read::token::{Token, find_end, text_at};
use crate::read::token_scan::TokenScan;
use crate::read::uses::Form;

pub(crate) fn read<'a>(scan: &mut TokenScan<'a>, words: &[Token<'a>], wanted: &dyn Fn(&str) -> bool) {
    let code: Vec<Token> = words.iter().copied().filter(Token::is_code).collect();
    let text = |at: usize| text_at(&code, at);
    let reads = |at: usize, texts: &[&str]| texts.iter().enumerate().all(|(step, &next)| text(at + step) == next);
    let item_end = |at: usize| match find_end(&code, at, &["{", ";"]) {
        open if text(open) == "{" => find_end(&code, open + 1, &[]),
        end => end,
    };
    // Where the dead item, the test, the import and the enum that are in progress end.
    let mut dead = 0;
    let mut test = 0;
    let mut import = 0;
    let mut variants = 0;
    for (at, word) in code.iter().enumerate() {
        let before = text(at.wrapping_sub(1));
        match word.text {
            _ if at < dead => continue,
            "#" if reads(at + 1, &["[", "cfg", "(", "any", "(", ")"])
                || reads(at + 1, &["[", "cfg", "(", "false", ")"]) =>
            {
                dead = item_end(at);
            }
            "#" if at >= test && reads(at + 1, &["[", "cfg", "(", "test", ")"]) => test = item_end(at),
            "use" if at >= import && text(at + 1) != "<" => import = find_end(&code, at, &[";"]),
            "enum" if at >= variants => variants = item_end(at),
            "as" if at < import => _ = scan.renamed.insert(text(at + 1), before),
            // Tests come and go, and an import is no use yet.
            _ if at >= test && at >= import => scan.mention(&code, at),
            _ => {}
        }
        if !word.is_name() || !wanted(word.text) {
            continue;
        }
        let is_generic = before == "const" && matches!(text(at.wrapping_sub(2)), "<" | ",");
        let assigned = || match find_end(&code, at, if is_generic { &["=", ",", ">"] } else { &["=", ";"] }) {
            equals if text(equals) == "=" => equals + 1..find_end(&code, equals, &[";", ","]),
            _ => 0..0,
        };
        let (form, initializer) = match before {
            "let" | "mut" if at < test => continue,
            "const" | "static" | "let" | "override" | "ref" => (Form::Fixed, assigned()),
            "mut" if matches!(text(at.wrapping_sub(2)), "let" | "static") => (Form::Variable, assigned()),
            "as" if at < import => (Form::Fixed, at - 2..at - 1),
            "{" | "," | "]" if at < variants && text(at + 1) == "=" => (Form::Enumerator, assigned()),
            "fn" if reads(at + 1, &["(", ")"]) => match find_end(&code, at, &["{", ";"]) {
                open if text(open) == "{" => (Form::Fixed, open + 1..item_end(at)),
                _ => continue,
            },
            _ => continue,
        };
        scan.declared.push((*word, form, code[initializer].to_vec()));
    }
}
