//! Finds the declarations in GLSL or C++, with their scopes.
//!
//! In both languages a name follows a name only in a declaration or after a few keywords, so no grammar of types or
//! expressions is needed, and an extension that adds types changes nothing.

use std::ops::Range;

use super::token::{Token, find_end, text_at};
use super::uses::Form;

/// What a declaration is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Global,
    /// A function's body or parameters.
    Local,
    /// A struct, a block, a class or a namespace.
    Member,
}

/// One declared name. Positions are indices of words.
#[derive(Clone, Debug)]
pub(crate) struct Declarator {
    pub name: usize,
    pub form: Form,
    pub level: Level,
    /// The first word of its statement.
    pub statement: usize,
    /// Just past the last word that can see it.
    pub scope_end: usize,
}

impl Declarator {
    /// What follows `=`, or stands in brackets in its place, or is all that a function returns.
    pub fn initializer(&self, words: &[Token]) -> Range<usize> {
        let until = |start: usize, stops: &[&str]| start..find_end(words, start, stops);
        let mut after = self.name + 1;
        // An attribute, as in `N [[maybe_unused]] = 8`.
        if text_at(words, after) == "[" && text_at(words, after + 1) == "[" {
            after = find_end(words, after + 1, &[";"]) + 1;
        }
        match (text_at(words, after), text_at(words, after + 1)) {
            ("=", _) => until(after + 1, &[",", ";"]),
            ("(", ")") => {
                let body = find_end(words, after, &["{", ";"]);
                let returns = text_at(words, body) == "{" && text_at(words, body + 1) == "return";
                if returns { until(body + 2, &[";"]) } else { 0..0 }
            }
            ("(" | "{", _) if !opens_type(words, self.statement..self.name) => Some(until(after + 1, &[";"]))
                .filter(|inside| matches!(text_at(words, inside.end + 1), ";" | ","))
                .unwrap_or(0..0),
            _ => 0..0,
        }
    }
}

/// A bracket that is open.
struct Group {
    opener: u8,
    level: Level,
    is_enum: bool,
    statement: usize,
    /// The form of the declaration in progress, which a comma continues.
    declaring: Option<Form>,
    is_fixed: bool,
    /// Declared in it, and so out of scope when it closes.
    owned: Vec<usize>,
    /// Declared in the parentheses of a function or a loop, and so in scope to the end of the statement.
    pending: Vec<usize>,
}

impl Group {
    fn new(opener: u8, level: Level, statement: usize) -> Self {
        let owned = Vec::new();
        let pending = Vec::new();
        Self { opener, level, is_enum: false, statement, declaring: None, is_fixed: false, owned, pending }
    }
}

/// Words after which a name is part of an expression.
const BEFORE_EXPRESSION: [&str; 15] = [
    "return",
    "else",
    "case",
    "do",
    "throw",
    "new",
    "delete",
    "sizeof",
    "goto",
    "co_return",
    "co_yield",
    "and",
    "or",
    "not",
    "xor",
];

fn opens_type(words: &[Token], head: Range<usize>) -> bool {
    // The keyword is near the brace; a bound keeps a statement of a million braces linear.
    words[head]
        .iter()
        .rev()
        .take(16)
        .any(|word| matches!(word.text, "struct" | "class" | "union" | "enum" | "namespace"))
}

/// Every declarator in `words`, which holds code only.
pub(crate) fn declarators(words: &[Token]) -> Vec<Declarator> {
    let mut found: Vec<Declarator> = Vec::new();
    let mut outer = Vec::new();
    let mut group = Group::new(b'{', Level::Global, 0);
    // Whether the bracket just closed ends a type: the `]` of `int[2]`, or the `}` of a struct.
    let mut after_type = false;
    for (at, word) in words.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &words[before]);
        let follows_name = before.is_some_and(|before| before.is_name() && !BEFORE_EXPRESSION.contains(&before.text));
        // `Count<int> N`, `auto& N`, `Scene::N`. Only after `const` is it sure that these are no operators.
        let follows_cpp_type = group.is_fixed
            && before.is_some_and(|before| matches!(before.text, ">" | "&" | ")" | "::"))
            && (text_at(words, at + 1) == "=" || text_at(words, at + 1) == "{" && group.declaring.is_none());
        let follows_type = std::mem::take(&mut after_type) || follows_name || follows_cpp_type;
        let mut end_scope = |declared: Vec<usize>| declared.into_iter().for_each(|index| found[index].scope_end = at);
        match word.text {
            "constexpr" if before.is_some_and(|before| before.is("if")) => {}
            "const" | "constexpr" | "consteval" | "constinit" => group.is_fixed = true,
            "(" | "[" | "{" => {
                let opener = word.text.as_bytes()[0];
                let follows_qualifier = matches!(before.map(|word| word.text), Some("const" | "noexcept" | "override"));
                let is_members =
                    opener == b'{' && (follows_name && !follows_qualifier || opens_type(words, group.statement..at));
                let mut inner = Group::new(opener, if is_members { Level::Member } else { Level::Local }, at + 1);
                inner.is_enum =
                    is_members && words[group.statement..at].iter().rev().take(16).any(|word| word.is("enum"));
                outer.push(std::mem::replace(&mut group, inner));
            }
            ")" | "]" | "}" => {
                let Some(parent) = outer.pop() else { continue };
                let mut closed = std::mem::replace(&mut group, parent);
                closed.owned.append(&mut closed.pending);
                after_type =
                    closed.level == Level::Member || closed.opener == b'[' && text_at(words, closed.statement) != "[";
                if closed.opener == b'(' {
                    group.pending.append(&mut closed.owned);
                }
                end_scope(closed.owned);
                let ends_statement = closed.opener == b'{' && !matches!(text_at(words, at + 1), "," | ";" | "else");
                if ends_statement && (closed.level == Level::Local || text_at(words, at + 2) != ";") {
                    end_scope(std::mem::take(&mut group.pending));
                    (group.statement, group.declaring, group.is_fixed) = (at + 1, None, false);
                }
            }
            ";" => {
                end_scope(std::mem::take(&mut group.pending));
                (group.statement, group.declaring, group.is_fixed) = (at + 1, None, false);
            }
            // Each parameter has its own qualifiers.
            "," if group.opener == b'(' && words.get(at + 2).is_some_and(Token::is_name) => {
                (group.declaring, group.is_fixed) = (None, false);
            }
            _ if word.is_name() && matches!(text_at(words, at + 1), "=" | "," | ";" | "[" | "(" | ")" | "{" | "}") => {
                let follows_comma = before.is_some_and(|before| before.is(","));
                let is_function = text_at(words, at + 1) == "(" && text_at(words, at + 2) == ")";
                let form = if group.is_enum && (follows_comma || at == group.statement) {
                    Form::Enumerator
                } else if follows_type {
                    if group.is_fixed || is_function { Form::Fixed } else { Form::Variable }
                } else if let Some(form) = group.declaring.filter(|_| follows_comma) {
                    form
                } else {
                    continue;
                };
                group.declaring = Some(form).filter(|_| !is_function);
                group.owned.push(found.len());
                found.push(Declarator {
                    name: at,
                    form,
                    level: group.level,
                    statement: group.statement,
                    scope_end: words.len(),
                });
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::token::{Language, lex};

    /// Each declarator as `name=initializer`, with `!` before a fixed one.
    fn declared(text: &str) -> Vec<String> {
        let words = lex(text, Language::Cpp);
        let describe = |declarator: Declarator| {
            let value: String = words[declarator.initializer(&words)].iter().map(|word| word.text).collect();
            format!(
                "{}{}={value}",
                if declarator.form == Form::Variable { "" } else { "!" },
                words[declarator.name].text
            )
        };
        declarators(&words).into_iter().map(describe).collect()
    }

    #[test]
    fn every_form_of_declaration_is_found() {
        assert_eq!(declared("const int a = f(x, y), b = 2; int[2] c;"), ["!a=f(x,y)", "!b=2", "c="]);
        assert_eq!(declared("constexpr std::size_t a{8}, b(9);"), ["!a=8", "!b=9"]);
        assert_eq!(declared("enum : int { a = 1, b };"), ["!a=1", "!b="]);
        assert_eq!(declared("int a() const { return 8; } int b;"), ["!a=8", "b="]);
        assert_eq!(
            declared("void f(const int a, int b) { for (int i = 0, j = 1;;) {} }"),
            ["f=", "!a=", "b=", "i=0", "j=1"]
        );
        assert_eq!(declared("uniform B { int m; } b;"), ["B=", "m=", "b="]);
    }

    #[test]
    fn an_expression_declares_nothing() {
        let text = "{ a = b; f(a, b); if (a) b = c; else d = e; x[0] = y, z = 1; switch (a) { case b: return c; } }";
        assert_eq!(declared(text), [""; 0]);
    }

    #[test]
    fn a_scope_ends_with_its_block_or_its_loop() {
        let words = lex("void f(int a) { for (int b;;) one; two; { int c; } three; } four;", Language::Cpp);
        let after_scope: Vec<_> = declarators(&words).iter().map(|d| text_at(&words, d.scope_end + 1)).collect();
        assert_eq!(after_scope, ["", "four", "two", "three"]);
    }
}
