//! Finds the declarations and the names in the live code of a Rust or WGSL file.
//!
//! They are read from tokens and not from a syntax tree, since the inputs of macros declare and use names too. Users'
//! lock files hold the counts of uses that this gives, so no change here may lower a count.

use crate::read::token::{Token, find_end, text_at};
use crate::read::token_scan::{Declared, TokenScan};
use crate::read::uses::DeclarationKind;

pub(crate) fn read<'a>(scan: &mut TokenScan<'a>, tokens: &[Token<'a>], wanted: &dyn Fn(&str) -> bool) {
    let code: Vec<Token> = tokens.iter().copied().filter(Token::is_code).collect();
    let text = |at: usize| text_at(&code, at);
    let matches_at = |at: usize, texts: &[&str]| texts.iter().enumerate().all(|(step, &next)| text(at + step) == next);
    let item_end = |at: usize| match find_end(&code, at, &["{", ";"]) {
        open if text(open) == "{" => find_end(&code, open + 1, &[]),
        end => end,
    };
    // The index at which the current disabled item, test, import and enum end.
    let mut disabled_end = 0;
    let mut test_end = 0;
    let mut import_end = 0;
    let mut enum_end = 0;
    for (at, token) in code.iter().enumerate() {
        let before = text(at.wrapping_sub(1));
        match token.text {
            _ if at < disabled_end => continue,
            "#" if matches_at(at + 1, &["[", "cfg", "(", "any", "(", ")"])
                || matches_at(at + 1, &["[", "cfg", "(", "false", ")"]) =>
            {
                disabled_end = item_end(at);
            }
            "#" if at >= test_end && matches_at(at + 1, &["[", "cfg", "(", "test", ")"]) => test_end = item_end(at),
            "use" if at >= import_end && text(at + 1) != "<" => import_end = find_end(&code, at, &[";"]),
            "enum" if at >= enum_end => enum_end = item_end(at),
            "as" if at < import_end => _ = scan.renamed.insert(text(at + 1), before),
            // Uses in tests are not counted, and an import is not a use.
            _ if at >= test_end && at >= import_end => scan.mention(&code, at),
            _ => {}
        }
        if !token.is_name() || !wanted(token.text) {
            continue;
        }
        let is_generic = before == "const" && matches!(text(at.wrapping_sub(2)), "<" | ",");
        let assigned = || match find_end(&code, at, if is_generic { &["=", ",", ">"] } else { &["=", ";"] }) {
            equals if text(equals) == "=" => equals + 1..find_end(&code, equals, &[";", ","]),
            _ => 0..0,
        };
        let (form, initializer) = match before {
            "let" | "mut" if at < test_end => continue,
            "const" | "static" | "let" | "override" | "ref" => (DeclarationKind::Constant, assigned()),
            "mut" if matches!(text(at.wrapping_sub(2)), "let" | "static") => (DeclarationKind::Variable, assigned()),
            "as" if at < import_end => (DeclarationKind::Constant, at - 2..at - 1),
            "{" | "," | "]" if at < enum_end && text(at + 1) == "=" => (DeclarationKind::Enumerator, assigned()),
            "fn" if matches_at(at + 1, &["(", ")"]) => match find_end(&code, at, &["{", ";"]) {
                open if text(open) == "{" => (DeclarationKind::Constant, open + 1..item_end(at)),
                _ => continue,
            },
            _ => continue,
        };
        scan.declared.push(Declared { name: *token, form, initializer: code[initializer].to_vec() });
    }
}
