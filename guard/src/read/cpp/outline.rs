//! Finds the definitions of structs in C and C++ by their tokens.

use shaderpact_contract::Source;

use super::scan::LiveCode;
use crate::Location;
use crate::read::outline::Outline;
use crate::read::token::{self, Language, Token, text_at};

pub(crate) fn outline(source: &Source) -> Outline {
    let live = LiveCode::new(&token::lex(source.text(), Language::Cpp));
    let structs = definitions(&live.code).into_iter();
    let included = live.includes.iter().filter_map(|line| {
        let text: String = line.iter().map(|token| token.text).collect();
        Some(text.trim_matches(['"', '<', '>']).rsplit(['/', '\\']).next()?.to_owned())
    });
    Outline {
        structs: structs.map(|name| (name.text.to_owned(), Location::within(source, name.bytes()))).collect(),
        includes: included.collect(),
    }
}

/// The name of each struct, class and union with a body: its tag, and what a `typedef` calls it. One without a tag has
/// the name of its variable.
fn definitions<'a>(code: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut names = Vec::new();
    // For each open brace, whether the name that follows its end counts.
    let mut braces: Vec<bool> = Vec::new();
    let mut body = None;
    for (at, token) in code.iter().enumerate() {
        let before = text_at(code, at.wrapping_sub(1));
        match token.text {
            "struct" | "class" | "union" if before != "enum" => {
                if let Some((tag, open)) = head(code, at + 1) {
                    names.extend(tag);
                    body = Some((open, tag.is_none() || before == "typedef"));
                }
            }
            "{" => braces.push(body.take_if(|(open, _)| *open == at).is_some_and(|(_, is_named_after)| is_named_after)),
            "}" if braces.pop() == Some(true) => names.extend(code.get(at + 1).filter(|name| name.is_name())),
            _ => {}
        }
    }
    names.sort_by_key(|name| (name.text, name.start));
    names.dedup_by_key(|name| name.text);
    names
}

/// The tag and the opening brace of a definition whose head starts at `from`.
fn head<'a>(code: &[Token<'a>], from: usize) -> Option<(Option<Token<'a>>, usize)> {
    /// Far more than attributes and base classes take.
    const MAX_TOKENS: usize = 256;
    let mut tag = None;
    let mut depth = 0;
    let mut in_bases = false;
    for (at, token) in code.iter().enumerate().skip(from).take(MAX_TOKENS) {
        match token.text {
            "(" | "[" | "<" => depth += 1,
            ")" | "]" | ">" if depth == 0 => return None,
            ")" | "]" | ">" => depth -= 1,
            // In `struct Sun make() {`, the brace opens a function.
            "{" if depth == 0 => return (text_at(code, at - 1) != ")" || tag.is_none()).then_some((tag, at)),
            ";" => return None,
            _ if depth > 0 || in_bases => {}
            ":" => in_bases = true,
            "=" | "*" | "&" | "," => return None,
            "final" => {}
            _ if token.is_name() && text_at(code, at + 1) != "(" => tag = Some(*token),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_found_and_other_mentions_are_not() {
        let text = "struct Forward; enum class Mode { A }; template <class T> struct alignas(16) A : B<T> { \
            struct { int x; } b; }; typedef struct c { int x; } C; class API D final {}; struct Sun make() { return {}; } \
            void f(struct Sun* sun) { struct Sun own = {0}; }\n#if 0\nstruct Dead {};\n#endif\n#include \"gfx/a.h\"";
        let Outline { structs, includes } = outline(&Source::new("a.cpp", text));
        assert_eq!(structs.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["A", "C", "D", "b", "c"]);
        assert_eq!(includes, ["a.h"]);
    }
}
