//! Finds the definitions of structs in C and C++ by their tokens.

use std::collections::BTreeMap;

use shaderpact_contract::Source;

use super::scan::LiveCode;
use crate::Location;
use crate::read::outline::Outline;
use crate::read::token::{self, Language, Token, find_end, text_at, text_before};

/// How many tokens are read before and after a body. Attributes and base classes take far fewer.
const MAX_TOKENS: usize = 256;

pub(crate) fn outline(source: &Source) -> Outline {
    let live = LiveCode::new(&token::lex(source.text(), Language::Cpp));
    let definitions = definitions(&live.code);
    let structs = definitions.names.into_iter();
    let included = live.includes.iter().filter_map(|line| {
        let text: String = line.iter().map(|token| token.text).collect();
        Some(text.trim_matches(['"', '<', '>']).rsplit(['/', '\\']).next()?.to_owned())
    });
    Outline {
        structs: structs.map(|name| (name.text.to_owned(), Location::within(source, name.bytes()))).collect(),
        tags: definitions.tags,
        includes: included.collect(),
    }
}

struct Definitions<'a> {
    names: Vec<Token<'a>>,
    /// See [`Outline::tags`].
    tags: BTreeMap<String, String>,
}

/// The names of each struct, class and union that has a body: its tag, and what a `typedef` calls it. One without a tag
/// takes the name of its variable.
fn definitions<'a>(code: &[Token<'a>]) -> Definitions<'a> {
    let mut names = Vec::new();
    let mut tags = BTreeMap::new();
    // For each open brace, the head of its struct if the names after its closing brace are names of that struct.
    let mut braces: Vec<Option<Head>> = Vec::new();
    // The head of the next brace for which that is so.
    let mut next_head: Option<Head> = None;
    for (at, token) in code.iter().enumerate() {
        match token.text {
            "struct" | "class" | "union" if text_before(code, at) != "enum" => {
                if let Some(head) = head(code, at + 1) {
                    names.extend(head.tag);
                    let before = code[..at].iter().rfind(|token| !is_qualifier(token));
                    let is_typedef = before.is_some_and(|token| token.is("typedef"));
                    next_head = Some(head).filter(|head| head.tag.is_none() || is_typedef);
                }
            }
            "{" => braces.push(next_head.take_if(|head| head.open_brace == at)),
            "}" => {
                let Some(Head { tag, .. }) = braces.pop().flatten() else { continue };
                for name in names_after_body(&code[at + 1..]) {
                    let position = code.partition_point(|token| token.start <= name.start);
                    let is_array = text_at(code, position) == "[";
                    let other_tag = tag.filter(|tag| tag.text != name.text && !is_array);
                    tags.extend(other_tag.map(|tag| (name.text.to_owned(), tag.text.to_owned())));
                    names.push(name);
                }
            }
            _ => {}
        }
    }
    names.sort_by_key(|name| (name.text, name.start));
    names.dedup_by_key(|name| name.text);
    Definitions { names, tags }
}

/// The names that are declared after a struct's closing brace, without pointers and attributes.
fn names_after_body<'a>(rest: &[Token<'a>]) -> Vec<Token<'a>> {
    let rest: Vec<Token> = rest.iter().take(MAX_TOKENS).filter(|token| !is_qualifier(token)).copied().collect();
    let mut names = Vec::new();
    let mut at = 0;
    while let Some(token) = rest.get(at).filter(|token| !matches!(token.text, ";" | "=" | "{" | "}")) {
        if matches!(token.text, "(" | "[") {
            at = find_end(&rest, at + 1, &[]);
        } else if token.is_name() && text_at(&rest, at + 1) != "(" && text_before(&rest, at) != "*" {
            names.push(*token);
        }
        at += 1;
    }
    names
}

fn is_qualifier(token: &Token) -> bool {
    matches!(token.text, "const" | "volatile")
}

/// What stands between `struct` and the body.
struct Head<'a> {
    tag: Option<Token<'a>>,
    open_brace: usize,
}

/// Reads the head that starts at `from`, unless it belongs to no definition.
fn head<'a>(code: &[Token<'a>], from: usize) -> Option<Head<'a>> {
    let mut tag = None;
    let mut depth = 0;
    let mut in_bases = false;
    for (at, token) in code.iter().enumerate().skip(from).take(MAX_TOKENS) {
        match token.text {
            "(" | "[" | "<" => depth += 1,
            ")" | "]" | ">" if depth == 0 => return None,
            ")" | "]" | ">" => depth -= 1,
            // In `struct Sun make() {`, the brace opens a function.
            "{" if depth == 0 => {
                return (text_at(code, at - 1) != ")" || tag.is_none()).then_some(Head { tag, open_brace: at });
            }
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
        let Outline { structs, tags, includes } = outline(&Source::new("a.cpp", text));
        assert_eq!(structs.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["A", "C", "D", "b", "c"]);
        assert_eq!(tags, BTreeMap::from([("C".to_owned(), "c".to_owned())]));
        assert_eq!(includes, ["a.h"]);
    }

    #[test]
    fn a_typedef_is_found_behind_attributes_and_other_declarators() {
        let text = "typedef struct { int x; } __attribute__((aligned(16))) A; typedef struct { int x; } *P, B; \
            typedef struct { int x; } ALIGN(16) C;";
        let Outline { structs, .. } = outline(&Source::new("a.c", text));
        assert_eq!(structs.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["A", "B", "C"]);
    }

    #[test]
    fn qualifiers_neither_hide_a_typedef_nor_are_names() {
        let text = "typedef const volatile struct a { int x; } A; typedef struct b { int x; } const B, *const P;";
        let Outline { structs, tags, .. } = outline(&Source::new("a.c", text));
        assert_eq!(structs.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["A", "B", "a", "b"]);
        assert_eq!(tags.into_values().collect::<Vec<_>>(), ["a", "b"]);
    }
}
