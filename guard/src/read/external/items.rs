//! Splits HLSL or Slang into its declarations, without reading types or expressions.

use std::ops::Range;

use crate::read::token::{Token, find_end, text_at};

/// What may stand between the attributes of a declaration.
const MODIFIERS: &str = "public internal private export extern static const uniform inline precise in out inout \
    globallycoherent row_major column_major nointerpolation noperspective linear centroid sample groupshared";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ItemKind {
    Struct,
    /// A `cbuffer` or a `tbuffer`.
    Buffer,
    Enum,
    Interface,
    Function,
    /// A variable, a member or a parameter.
    Variable,
    Other,
}

/// A declaration. All numbers are indices of tokens.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub kind: ItemKind,
    /// The whole declaration, from its first attribute.
    pub range: Range<usize>,
    /// The first token after its attributes and modifiers. For a variable or a function, that names its type.
    pub ty: usize,
    pub name: usize,
    /// What stands between its braces, or else the empty range at its end.
    pub body: Range<usize>,
    /// The names of the namespaces around it.
    pub scopes: Vec<usize>,
}

impl Item {
    /// Whether it has this attribute or modifier.
    pub fn has_modifier(&self, tokens: &[Token], modifier: &str) -> bool {
        tokens[self.range.start..self.ty].iter().any(|own| own.text.eq_ignore_ascii_case(modifier))
    }

    /// What follows its name, up to its body.
    pub fn suffix<'w, 'a>(&self, tokens: &'w [Token<'a>]) -> &'w [Token<'a>] {
        &tokens[self.name + 1..self.body.start.max(self.name + 1)]
    }

    /// The semantic, such as `SV_Target` in `float4 colour : SV_Target`, of a variable or a function.
    pub fn semantic<'a>(&self, tokens: &[Token<'a>]) -> Option<&'a str> {
        let suffix = self.suffix(tokens);
        let colon = find_end(suffix, 0, &[":", "="]);
        Some(text_at(suffix, colon + 1)).filter(|_| text_at(suffix, colon) == ":" && text_at(suffix, colon + 2) != "(")
    }

    pub fn members(&self, tokens: &[Token]) -> Vec<Self> {
        let mut members = split(tokens, self.body.clone(), ";");
        members.retain(|member| member.kind == ItemKind::Variable && !member.has_modifier(tokens, "static"));
        members
    }

    pub fn parameters(&self, tokens: &[Token]) -> Vec<Self> {
        let open = find_end(tokens, self.name, &["("]);
        split(tokens, open + 1..find_end(tokens, open + 1, &[]).min(tokens.len()), ",")
    }
}

/// The declarations at the top level and in namespaces.
pub(super) fn items(tokens: &[Token]) -> Vec<Item> {
    split(tokens, 0..tokens.len(), ";")
}

fn split(tokens: &[Token], range: Range<usize>, separator: &str) -> Vec<Item> {
    let tokens = &tokens[..range.end];
    let mut found = Vec::new();
    let mut scopes = Vec::new();
    // For each open namespace, the length of `scopes` before it. `namespace a.b {` adds two names.
    let mut outer_lengths = Vec::new();
    let mut at = range.start;
    while at < tokens.len() {
        if tokens[at].is("}") {
            scopes.truncate(outer_lengths.pop().unwrap_or(0));
            at += 1;
            continue;
        }
        let ty = after_modifiers(tokens, at);
        if let Some(open) = namespace_brace(tokens, ty) {
            outer_lengths.push(scopes.len());
            scopes.extend((ty + 1..open).filter(|&name| tokens[name].is_name()));
            at = open + 1;
            continue;
        }
        let stop = end_of_name(tokens, ty);
        let mut end = find_end(tokens, stop, &[separator, "{", "="]);
        let body = if text_at(tokens, end) == "{" {
            let start = end + 1;
            end = find_end(tokens, start, &[]);
            start.min(end)..end
        } else {
            end = find_end(tokens, end, &[separator]);
            end..end
        };
        let next = (end + 1).min(tokens.len()).max(at + 1);
        let kind = match text_at(tokens, ty) {
            "struct" | "class" => ItemKind::Struct,
            "cbuffer" | "tbuffer" => ItemKind::Buffer,
            "enum" => ItemKind::Enum,
            "interface" => ItemKind::Interface,
            "import" | "__include" | "module" | "implementing" | "using" | "typedef" | "typealias" | "extension"
            | "template" | "property" => ItemKind::Other,
            _ if text_at(tokens, stop) == "(" => ItemKind::Function,
            _ => ItemKind::Variable,
        };
        if let Some(name) = last_name(tokens, ty..stop).filter(|_| end <= tokens.len()) {
            found.push(Item { kind, range: at..next, ty, name, body, scopes: scopes.clone() });
        }
        at = next;
    }
    found
}

/// The index of the `{` of the namespace that starts at `at`, if one does. Its name may be `a`, `a.b` or `a::b`.
fn namespace_brace(tokens: &[Token], at: usize) -> Option<usize> {
    if text_at(tokens, at) != "namespace" {
        return None;
    }
    let is_in_path = |token: &&Token| token.is_name() || matches!(token.text, "." | ":");
    let open = at + 1 + tokens[at + 1..].iter().take_while(is_in_path).count();
    (text_at(tokens, open) == "{").then_some(open)
}

fn after_modifiers(tokens: &[Token], mut at: usize) -> usize {
    loop {
        at = match text_at(tokens, at) {
            "[" => find_end(tokens, at + 1, &[]) + 1,
            "layout" if text_at(tokens, at + 1) == "(" => find_end(tokens, at + 2, &[]) + 1,
            text if MODIFIERS.split(' ').any(|modifier| modifier == text) => at + 1,
            _ => return at.min(tokens.len()),
        };
    }
}

/// How a token changes the depth of angle brackets.
fn angle_depth_change(token: &Token) -> i32 {
    match token.text {
        "<" => 1,
        ">" => -1,
        ">>" => -2,
        _ => 0,
    }
}

/// The index just past a type and a name.
fn end_of_name(tokens: &[Token], start: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        depth += angle_depth_change(token);
        let is_path = [at.wrapping_sub(1), at + 1].iter().any(|&beside| text_at(tokens, beside) == ":");
        match token.text {
            ";" | "{" | "}" => return at,
            ":" if depth <= 0 && !is_path => return at,
            "(" | ")" | "[" | "]" | "=" | "," if depth <= 0 => return at,
            _ => {}
        }
    }
    tokens.len()
}

/// The last name that is outside angle brackets.
fn last_name(tokens: &[Token], range: Range<usize>) -> Option<usize> {
    let mut depth = 0;
    range.rev().find(|&at| {
        depth += angle_depth_change(&tokens[at]);
        depth == 0 && tokens[at].is_name()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shaderpact_contract::Source;

    use super::*;
    use crate::read::token;

    #[test]
    fn every_form_of_declaration_gives_its_name() {
        let text = "import a.b; [[vk::binding(0)]] public ConstantBuffer<ns::T<4>> c : register(b0);
            namespace n { struct S : I { float m; }; } cbuffer B : register(b1) { float4 t; }
            static const float2 K[2] = { 1, 2 }; [shader(\"pixel\")] float4 f<T : I>(V v) : SV_Target { return 0; }";
        let source = Source::new("a.slang", text);
        let tokens = token::glsl(&source);
        let found: Vec<_> =
            items(&tokens).iter().map(|item| format!("{:?} {}", item.kind, tokens[item.name].text)).collect();
        assert_eq!(found, ["Other b", "Variable c", "Struct S", "Buffer B", "Variable K", "Function f"]);
    }

    #[test]
    fn the_declarations_in_a_namespace_with_a_qualified_name_are_found() {
        let source = Source::new("a.slang", "namespace a.b { int x; namespace c::d { int y; } int z; } int w;");
        let tokens = token::glsl(&source);
        let path = |item: &Item| item.scopes.iter().chain([&item.name]).map(|&at| tokens[at].text).collect::<String>();
        assert_eq!(items(&tokens).iter().map(path).collect::<Vec<_>>(), ["abx", "abcdy", "abz", "w"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn in_any_sequence_of_tokens_each_part_of_an_item_lies_within_it(
            pieces in prop::collection::vec(
                prop::sample::select("a a struct namespace const layout = , ; : ( ) [ ] { } < >".split(' ').collect::<Vec<_>>()),
                0..40,
            ),
        ) {
            let source = Source::new("a.slang", pieces.join(" "));
            let tokens = token::glsl(&source);
            for item in items(&tokens) {
                let parameters = if item.kind == ItemKind::Function { item.parameters(&tokens) } else { Vec::new() };
                for part in item.members(&tokens).iter().chain(&parameters).chain([&item]) {
                    prop_assert!(item.range.contains(&part.name) && part.body.end <= item.range.end);
                    prop_assert!(part.semantic(&tokens).is_none() || !part.suffix(&tokens).is_empty());
                }
            }
        }
    }
}
