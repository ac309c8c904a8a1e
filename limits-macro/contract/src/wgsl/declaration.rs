//! Splits a module into its declarations, and finds the names in each that refer to something outside it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::conditions::statement_end;
use super::token::{Token, attributes, skip_attributes, skip_group, text_at};

/// The attributes that make a function an entry point.
pub(super) const STAGES: [&str; 9] =
    ["vertex", "fragment", "compute", "task", "mesh", "ray_generation", "any_hit", "closest_hit", "miss"];

/// A declaration, a directive or an import at the top level. naga checks its syntax.
pub(super) struct Declaration {
    pub tokens: Vec<Token>,
    /// The index of the first token after the attributes.
    pub keyword: usize,
    /// The index of the declared name.
    pub name: Option<usize>,
}

/// A name or a path that does not refer to a local or a parameter.
pub(super) struct Reference {
    pub tokens: Range<usize>,
    pub is_in_body: bool,
}

pub(super) fn split(tokens: &[Token]) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        // naga_oil marks a function that others may replace.
        start += usize::from(tokens[start].is("virtual") && text_at(tokens, start + 1) == "fn");
        let keyword = skip_attributes(tokens, start);
        let end = statement_end(tokens, keyword).max(start + 1);
        if !tokens[start].is(";") {
            let declaration = &tokens[start..end];
            let keyword = keyword - start;
            let declares =
                matches!(text_at(declaration, keyword), "fn" | "struct" | "alias" | "const" | "override" | "var");
            let name = declares.then(|| declared_name(declaration, keyword)).flatten();
            declarations.push(Declaration { tokens: declaration.to_vec(), keyword, name });
        }
        start = end;
    }
    declarations
}

/// The index of the name after a keyword, which in `var<uniform> name` is not the next.
fn declared_name(tokens: &[Token], keyword: usize) -> Option<usize> {
    let mut at = keyword + 1;
    if text_at(tokens, at) == "<" {
        at += tokens[at..].iter().position(|token| token.is(">"))? + 1;
    }
    tokens.get(at)?.is_name().then_some(at)
}

impl Declaration {
    pub fn keyword(&self) -> &str {
        text_at(&self.tokens, self.keyword)
    }

    pub fn name(&self) -> Option<&Token> {
        Some(&self.tokens[self.name?])
    }

    /// The tokens of the attribute of that name, from its `@`.
    pub fn attribute(&self, name: &str) -> Option<&[Token]> {
        attributes(&self.tokens, 0).map(|range| &self.tokens[range]).find(|attribute| attribute[1].is(name))
    }

    pub fn is_entry_point(&self) -> bool {
        STAGES.iter().any(|stage| self.attribute(stage).is_some())
    }

    /// Whether it is a variable that the host binds or pushes.
    pub fn is_resource(&self) -> bool {
        let is_pushed = matches!(text_at(&self.tokens, self.keyword + 2), "immediate" | "push_constant");
        self.keyword() == "var" && (is_pushed || self.attribute("binding").is_some())
    }

    /// The tokens between `=` and `;`.
    pub fn initializer(&self) -> Option<&[Token]> {
        let equals = self.tokens.iter().position(|token| token.is("="))?;
        self.tokens.get(equals + 1..self.tokens.len() - 1).filter(|value| !value.is_empty())
    }

    /// Its references, and the names of all its parameters and locals.
    pub fn references(&self) -> (Vec<Reference>, HashSet<&str>) {
        let tokens = &self.tokens[..];
        let is_function = self.keyword() == "fn";
        let mut references = Vec::new();
        let mut scopes = Scopes::default();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let start = at;
            let is_in_body = !scopes.open.is_empty();
            at += 1;
            match token.text() {
                _ if start == self.keyword => at = self.name.unwrap_or(start) + 1,
                "@" if matches!(text_at(tokens, at), "builtin" | "interpolate" | "diagnostic")
                    && text_at(tokens, at + 1) == "(" =>
                {
                    at = skip_group(tokens, at + 1);
                }
                "@" | "." => at += 1,
                "{" if is_function => scopes.enter(false),
                "for" => scopes.enter(true),
                "}" => scopes.leave(),
                ";" => scopes.declare_pending(),
                "let" | "var" | "const" if is_in_body => {
                    if let Some(name) = declared_name(tokens, start) {
                        scopes.pending.push(tokens[name].text());
                        at = name + 1;
                    }
                }
                _ if !token.is_name() => {}
                name if !is_in_body && text_at(tokens, at) == ":" => scopes.pending.extend(is_function.then_some(name)),
                name => {
                    while text_at(tokens, at) == "::" && tokens.get(at + 1).is_some_and(Token::is_name) {
                        at += 2;
                    }
                    if at > start + 1 || !scopes.has(name) {
                        references.push(Reference { tokens: start..at, is_in_body });
                    }
                }
            }
        }
        (references, scopes.visible.into_keys().collect())
    }
}

#[derive(Default)]
struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// For each name that was ever declared, the number of open scopes that declare it.
    visible: HashMap<&'a str, usize>,
    /// The names that are not in scope yet. A local is only after its declaration, and a parameter only in the body.
    pending: Vec<&'a str>,
}

struct Scope<'a> {
    names: Vec<&'a str>,
    /// Whether it is the head of a `for`, which ends with the loop's body.
    is_loop_head: bool,
}

impl Scopes<'_> {
    fn has(&self, name: &str) -> bool {
        self.visible.get(name).is_some_and(|&count| count > 0)
    }

    fn enter(&mut self, is_loop_head: bool) {
        self.open.push(Scope { names: Vec::new(), is_loop_head });
        self.declare_pending();
    }

    fn declare_pending(&mut self) {
        let Some(Scope { names, .. }) = self.open.last_mut() else { return };
        self.pending.iter().for_each(|&name| *self.visible.entry(name).or_default() += 1);
        names.append(&mut self.pending);
    }

    fn leave(&mut self) {
        let closed = [self.open.pop(), self.open.pop_if(|scope| scope.is_loop_head)];
        for name in closed.into_iter().flatten().flat_map(|scope| scope.names) {
            self.visible.entry(name).and_modify(|count| *count -= 1);
        }
    }
}
