//! WESL's conditional translation: `@if`, `@elif` and `@else`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::directives::{Defines, number};
use super::token::{self, Token, attributes, skip_attributes, skip_group, text_at};
use super::{Item, MAX_DEPTH};
use crate::{Diagnostic, Location};

/// Text that a condition has left out.
pub(super) struct Branch {
    /// The names in its condition, and in those of the branches before it.
    pub flags: Vec<String>,
    pub place: Location,
}

impl Branch {
    /// Whether the branch lies within the item's declaration, or declares the same name.
    pub fn affects(&self, item: &Item) -> bool {
        let tokens = &item.declaration.tokens;
        let whole = tokens[0].through(&tokens[tokens.len() - 1]);
        whole.file() == self.place.file() && whole.span.contains(&self.place.span.start)
            || self.declares(item.location.text())
    }

    /// Whether it seems to declare or import `name`.
    pub fn declares(&self, name: &str) -> bool {
        let text = self.place.text();
        if !text.contains(name) {
            return false;
        }
        let words: Vec<&str> = token::lex(text).map(|(_, bytes)| &text[bytes]).collect();
        let is_import = words.contains(&"import");
        words.windows(3).filter(|around| around[1] == name).any(|around| {
            is_import || around[2] == ":" || matches!(around[0], "let" | "var" | "const" | "fn" | "struct" | "alias")
        })
    }
}

/// Why a file does not link or compile.
#[derive(Debug)]
pub struct Fault {
    /// What is wrong, and where.
    pub diagnostic: Diagnostic,
    /// The flags that might remove the fault if they had other values.
    pub flags: BTreeSet<String>,
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, flags: BTreeSet::new() }
    }
}

impl Fault {
    /// Makes a fault of a diagnostic. If that points at a name whose declaration was left out, it names the flags why.
    pub(super) fn explained(mut diagnostic: Diagnostic, left_out: &[Branch]) -> Self {
        let name = diagnostic.location.as_ref().map_or("", Location::text);
        let name = name.rsplit("::").next().unwrap_or(name);
        let declaring = left_out.iter().filter(|branch| branch.declares(name));
        let flags: BTreeSet<String> = declaring.flat_map(|branch| branch.flags.clone()).collect();
        if !flags.is_empty() {
            let list = Vec::from_iter(flags.iter().map(|flag| format!("`{flag}`"))).join(", ");
            diagnostic.message += &format!("; a condition on {list} has left out a declaration of `{name}`");
        }
        Self { diagnostic, flags }
    }
}

/// Gives the tokens that the conditions keep, and adds the other branches to `left_out`.
pub(super) fn translate(
    tokens: &[Token],
    defines: &Defines,
    left_out: &mut Vec<Branch>,
) -> Result<Vec<Token>, Diagnostic> {
    let mut kept = Vec::with_capacity(tokens.len());
    let mut groups = vec![Group::default()];
    // Where the last node that a condition kept starts. If it is a block, its braces are dropped: it opens no scope.
    let mut flattened = None;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if token.is("@") && at + 1 < tokens.len() {
            let node = skip_attributes(tokens, at);
            let is_condition = |range: &Range<usize>| matches!(tokens[range.start + 1].text(), "if" | "elif" | "else");
            let Some(condition) = attributes(tokens, at).find(is_condition) else {
                kept.extend_from_slice(&tokens[at..node]);
                at = node;
                continue;
            };
            let group = groups.last_mut().expect("the outermost group is never closed");
            let end = if group.is_list { item_end(tokens, node) } else { statement_end(tokens, node) };
            if group.chain.takes(&tokens[condition.clone()], at..end, defines)? {
                kept.extend(tokens[at..condition.start].iter().chain(&tokens[condition.end..node]).cloned());
                flattened = Some(node);
                at = node;
            } else {
                left_out.push(Branch { flags: group.chain.flags.clone(), place: token.through(&tokens[end - 1]) });
                at = end;
            }
            continue;
        }
        let is_dropped = match token.text() {
            "(" | "{" => {
                let is_list = token.is("(") || text_at(tokens, at.wrapping_sub(2)) == "struct";
                let is_flattened = !is_list && flattened == Some(at);
                groups.push(Group { is_list, is_flattened, chain: Chain::default() });
                is_flattened
            }
            ")" | "}" if groups.len() > 1 => groups.pop().is_some_and(|group| group.is_flattened),
            _ => false,
        };
        kept.extend((!is_dropped).then(|| token.clone()));
        at += 1;
    }
    Ok(kept)
}

/// An open bracket.
#[derive(Default)]
struct Group {
    /// Whether commas separate what it holds, as with members and parameters.
    is_list: bool,
    /// Whether it is a conditional block, whose braces are dropped.
    is_flattened: bool,
    chain: Chain,
}

/// An `@if` and the branches after it.
#[derive(Default)]
struct Chain {
    flags: Vec<String>,
    is_taken: bool,
    /// Where a further branch would start.
    next: Option<usize>,
}

impl Chain {
    /// Whether the `node` that has this attribute is kept.
    fn takes(&mut self, attribute: &[Token], node: Range<usize>, defines: &Defines) -> Result<bool, Diagnostic> {
        let keyword = &attribute[1];
        if keyword.is("if") {
            *self = Self::default();
        } else if self.next != Some(node.start) {
            return Err(keyword.fault(format!("this `@{}` follows no `@if`", keyword.text())));
        }
        self.next = (!keyword.is("else")).then_some(node.end);
        let names = attribute[2..].iter().filter(|token| token.is_name());
        self.flags.extend(names.map(|name| name.text().to_owned()));
        let mut condition = Condition { tokens: &attribute[2..], at: 0, defines };
        let holds = if keyword.is("else") { Some(true) } else { condition.operand(0) };
        let holds = holds.ok_or_else(|| keyword.fault("expected a condition of flags, `!`, `&&` and `||`"))?;
        let takes = holds && !self.is_taken;
        self.is_taken |= takes;
        Ok(takes)
    }
}

struct Condition<'a> {
    tokens: &'a [Token],
    at: usize,
    defines: &'a Defines,
}

impl Condition<'_> {
    fn eat(&mut self, texts: &[&str]) -> bool {
        let is_next = texts.iter().enumerate().all(|(ahead, text)| text_at(self.tokens, self.at + ahead) == *text);
        self.at += if is_next { texts.len() } else { 0 };
        is_next
    }

    fn operand(&mut self, depth: usize) -> Option<bool> {
        let token = self.tokens.get(self.at).filter(|_| depth < MAX_DEPTH)?;
        self.at += 1;
        match token.text() {
            "!" => self.operand(depth + 1).map(|holds| !holds),
            "(" => {
                let mut any = self.conjunction(depth)?;
                while self.eat(&["|", "|"]) {
                    any |= self.conjunction(depth)?;
                }
                self.eat(&[","]);
                self.eat(&[")"]).then_some(any)
            }
            "true" => Some(true),
            flag => token.is_name().then(|| self.defines.get(flag).is_some_and(|value| number(value) != Some(0))),
        }
    }

    fn conjunction(&mut self, depth: usize) -> Option<bool> {
        let mut all = self.operand(depth + 1)?;
        while self.eat(&["&", "&"]) {
            all &= self.operand(depth + 1)?;
        }
        Some(all)
    }
}

/// The index just past the member or the parameter at `at`, with its comma.
pub(super) fn item_end(tokens: &[Token], mut at: usize) -> usize {
    let mut templates = 0usize;
    loop {
        match text_at(tokens, at) {
            "" | ")" | "}" => return at,
            "," if templates == 0 => return at + 1,
            "<" => templates += 1,
            ">" => templates = templates.saturating_sub(1),
            _ => {}
        }
        at = skip_group(tokens, at);
    }
}

/// The index just past the statement, the clause or the declaration whose keyword is at `at`.
pub(super) fn statement_end(tokens: &[Token], mut at: usize) -> usize {
    const WITH_BODY: [&str; 11] =
        ["{", "fn", "struct", "if", "for", "while", "loop", "switch", "case", "default", "continuing"];
    let has_body = WITH_BODY.contains(&text_at(tokens, at));
    loop {
        let text = text_at(tokens, at);
        if matches!(text, "" | "}") {
            return at;
        }
        at = skip_group(tokens, at);
        if text == ";" || has_body && text == "{" && text_at(tokens, at) != "else" {
            return at;
        }
    }
}
