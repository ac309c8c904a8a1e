//! Finds the declarations in GLSL or C++, with their scopes.
//!
//! In both languages a name follows another name only in a declaration or after a few keywords. So no grammar of types
//! or expressions is needed, and an extension that adds types changes nothing.

use std::ops::Range;

use super::token::{Token, find_end, text_at};
use super::uses::DeclarationKind;

/// What a declaration is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Global,
    /// A function's body or parameters.
    Local,
    /// A struct, a block, a class or a namespace.
    Member,
}

/// One declared name. Positions are indices of tokens.
#[derive(Clone, Debug)]
pub(crate) struct Declarator {
    pub name: usize,
    pub form: DeclarationKind,
    pub level: Level,
    /// The first token of its statement.
    pub statement: usize,
    /// Just past the last token in its scope.
    pub scope_end: usize,
}

impl Declarator {
    /// The tokens of its value: what follows `=`, what stands in `N{8}` or `N(8)`, or the expression of a function that
    /// only returns.
    pub fn initializer(&self, tokens: &[Token]) -> Range<usize> {
        let until = |start: usize, stops: &[&str]| start..find_end(tokens, start, stops);
        let mut after = self.name + 1;
        // Skip an attribute, as in `N [[maybe_unused]] = 8`.
        if text_at(tokens, after) == "[" && text_at(tokens, after + 1) == "[" {
            after = find_end(tokens, after + 1, &[";"]) + 1;
        }
        match (text_at(tokens, after), text_at(tokens, after + 1)) {
            ("=", _) => until(after + 1, &[",", ";"]),
            ("(", ")") => {
                let body = find_end(tokens, after, &["{", ";"]);
                let returns = text_at(tokens, body) == "{" && text_at(tokens, body + 1) == "return";
                if returns { until(body + 2, &[";"]) } else { 0..0 }
            }
            ("(" | "{", _) if !opens_type(tokens, self.statement..self.name) => {
                let inside = until(after + 1, &[";"]);
                if matches!(text_at(tokens, inside.end + 1), ";" | ",") { inside } else { 0..0 }
            }
            _ => 0..0,
        }
    }
}

/// The state inside a bracket that has not been closed yet.
struct Bracket {
    opener: u8,
    level: Level,
    is_enum: bool,
    statement: usize,
    /// The form of the declaration in progress, which a comma continues.
    declaring: Option<DeclarationKind>,
    /// Whether that declaration has `const` or a keyword like it.
    is_const: bool,
    /// The declarators that go out of scope when the bracket closes.
    scoped_to_bracket: Vec<usize>,
    /// The declarators from the parentheses of a function or a loop, which stay in scope to the end of the statement.
    scoped_to_statement: Vec<usize>,
}

impl Bracket {
    fn new(opener: u8, level: Level, statement: usize) -> Self {
        Self {
            opener,
            level,
            is_enum: false,
            statement,
            declaring: None,
            is_const: false,
            scoped_to_bracket: Vec::new(),
            scoped_to_statement: Vec::new(),
        }
    }

    fn start_statement(&mut self, at: usize) {
        self.statement = at;
        self.end_declaration();
    }

    fn end_declaration(&mut self) {
        self.declaring = None;
        self.is_const = false;
    }
}

/// Keywords after which a name is part of an expression.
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

/// Whether the tokens in `head` begin the definition of a type or a namespace.
fn opens_type(tokens: &[Token], head: Range<usize>) -> bool {
    ends_near_keyword(&tokens[head], &["struct", "class", "union", "enum", "namespace"])
}

/// Searches only the last few tokens, so that a statement of a million braces still takes linear time.
fn ends_near_keyword(head: &[Token], keywords: &[&str]) -> bool {
    head.iter().rev().take(16).any(|token| keywords.contains(&token.text))
}

/// Every declarator in `tokens`, which holds code only.
pub(crate) fn declarators(tokens: &[Token]) -> Vec<Declarator> {
    let mut found: Vec<Declarator> = Vec::new();
    let mut outer = Vec::new();
    let mut bracket = Bracket::new(b'{', Level::Global, 0);
    // Whether the bracket just closed ends a type: the `]` of `int[2]`, or the `}` of a struct.
    let mut after_type = false;
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let follows_name = before.is_some_and(|before| before.is_name() && !BEFORE_EXPRESSION.contains(&before.text));
        // A type may also end in punctuation: `Count<int> N`, `auto& N`, `Scene::N`. That is certain only after
        // `const`, since otherwise these could be operators.
        let follows_cpp_type = bracket.is_const
            && before.is_some_and(|before| matches!(before.text, ">" | "&" | ")" | "::"))
            && (text_at(tokens, at + 1) == "=" || text_at(tokens, at + 1) == "{" && bracket.declaring.is_none());
        let follows_type = std::mem::take(&mut after_type) || follows_name || follows_cpp_type;
        let mut end_scope = |declared: Vec<usize>| declared.into_iter().for_each(|index| found[index].scope_end = at);
        match token.text {
            "constexpr" if before.is_some_and(|before| before.is("if")) => {}
            "const" | "constexpr" | "consteval" | "constinit" => bracket.is_const = true,
            "(" | "[" | "{" => {
                let opener = token.text.as_bytes()[0];
                let follows_qualifier =
                    matches!(before.map(|token| token.text), Some("const" | "noexcept" | "override"));
                let holds_members =
                    opener == b'{' && (follows_name && !follows_qualifier || opens_type(tokens, bracket.statement..at));
                let mut inner = Bracket::new(opener, if holds_members { Level::Member } else { Level::Local }, at + 1);
                inner.is_enum = holds_members && ends_near_keyword(&tokens[bracket.statement..at], &["enum"]);
                outer.push(std::mem::replace(&mut bracket, inner));
            }
            ")" | "]" | "}" => {
                let Some(parent) = outer.pop() else { continue };
                let mut closed = std::mem::replace(&mut bracket, parent);
                closed.scoped_to_bracket.append(&mut closed.scoped_to_statement);
                after_type =
                    closed.level == Level::Member || closed.opener == b'[' && text_at(tokens, closed.statement) != "[";
                if closed.opener == b'(' {
                    bracket.scoped_to_statement.append(&mut closed.scoped_to_bracket);
                }
                end_scope(closed.scoped_to_bracket);
                let ends_statement = closed.opener == b'{' && !matches!(text_at(tokens, at + 1), "," | ";" | "else");
                if ends_statement && (closed.level == Level::Local || text_at(tokens, at + 2) != ";") {
                    end_scope(std::mem::take(&mut bracket.scoped_to_statement));
                    bracket.start_statement(at + 1);
                }
            }
            ";" => {
                end_scope(std::mem::take(&mut bracket.scoped_to_statement));
                bracket.start_statement(at + 1);
            }
            // Each parameter has its own qualifiers.
            "," if bracket.opener == b'(' && tokens.get(at + 2).is_some_and(Token::is_name) => {
                bracket.end_declaration();
            }
            _ if token.is_name()
                && matches!(text_at(tokens, at + 1), "=" | "," | ";" | "[" | "(" | ")" | "{" | "}") =>
            {
                let follows_comma = before.is_some_and(|before| before.is(","));
                let is_function = text_at(tokens, at + 1) == "(" && text_at(tokens, at + 2) == ")";
                let form = if bracket.is_enum && (follows_comma || at == bracket.statement) {
                    DeclarationKind::Enumerator
                } else if follows_type {
                    if bracket.is_const || is_function { DeclarationKind::Constant } else { DeclarationKind::Variable }
                } else if let Some(form) = bracket.declaring.filter(|_| follows_comma) {
                    form
                } else {
                    continue;
                };
                bracket.declaring = Some(form).filter(|_| !is_function);
                bracket.scoped_to_bracket.push(found.len());
                found.push(Declarator {
                    name: at,
                    form,
                    level: bracket.level,
                    statement: bracket.statement,
                    scope_end: tokens.len(),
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

    /// Each declarator as `name=initializer`, with `!` before a constant.
    fn declared(text: &str) -> Vec<String> {
        let tokens = lex(text, Language::Cpp);
        let describe = |declarator: Declarator| {
            let value: String = tokens[declarator.initializer(&tokens)].iter().map(|token| token.text).collect();
            format!(
                "{}{}={value}",
                if declarator.form == DeclarationKind::Variable { "" } else { "!" },
                tokens[declarator.name].text
            )
        };
        declarators(&tokens).into_iter().map(describe).collect()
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
        let tokens = lex("void f(int a) { for (int b;;) one; two; { int c; } three; } four;", Language::Cpp);
        let after_scope: Vec<_> = declarators(&tokens).iter().map(|d| text_at(&tokens, d.scope_end + 1)).collect();
        assert_eq!(after_scope, ["", "four", "two", "three"]);
    }
}
