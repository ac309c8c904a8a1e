//! Overrides, for which naga has no counterpart in SPIR-V.
//!
//! Each becomes a constant, for lengths and workgroup sizes, and a private variable that starts with its value, for
//! function bodies. So naga folds no branch that a pipeline could take.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::declaration::Declaration;
use super::directives::number;
use super::resolve::{Id, Resolver, Target};
use super::token::{Token, text_at};
use crate::Location;

/// An `override` of a linked text.
pub struct Override {
    /// The place of its name.
    pub location: Location,
    /// The private variable through which functions read it.
    pub variable: String,
    /// Its `@id`, or else the lowest that is free. It has none if a length, a size or another value is fixed by it.
    pub id: Option<u32>,
    /// What a WebGPU pipeline calls it: its `@id` in decimal, or else its name in the linked text.
    pub key: String,
    /// Whether it has a default. One that has none is given 1, or `true`.
    pub has_default: bool,
}

pub(super) type Overrides = BTreeMap<Id, Override>;

pub(super) fn collect(resolver: &Resolver, names: &HashMap<Id, String>) -> Overrides {
    let all: Vec<Id> = Vec::from_iter(resolver.reached.keys().copied().filter(|&id| {
        let own = resolver.declaration(id);
        own.keyword() == "override" && own.name.is_some()
    }));
    let outside_bodies = resolver.reached.values().flatten().filter(|(reference, _)| !reference.is_in_body);
    let fixed: HashSet<Id> = outside_bodies
        .filter_map(|(_, target)| if let Target::Declaration(id) = target { Some(*id) } else { None })
        .collect();
    let written = |id: Id| u32::try_from(number(text_at(resolver.declaration(id).attribute("id")?, 3))?).ok();
    let taken: HashSet<u32> = all.iter().copied().filter_map(written).collect();
    let mut free = (0..).filter(|number| !taken.contains(number));
    let describe = |id: Id| {
        let own = resolver.declaration(id);
        let found = Override {
            location: own.name()?.place.clone(),
            variable: format!("{}_as_overridden", names[&id]),
            id: written(id).or_else(|| free.next()).filter(|_| !fixed.contains(&id)),
            key: written(id).map_or_else(|| names[&id].clone(), |number| number.to_string()),
            has_default: own.initializer().is_some(),
        };
        Some((id, found))
    };
    all.into_iter().filter_map(describe).collect()
}

impl Override {
    /// What takes the place of its declaration.
    pub(super) fn tokens(&self, declaration: &Declaration) -> Vec<Token> {
        let [keyword, rest @ .., end] = &declaration.tokens[declaration.keyword..] else { return Vec::new() };
        let mut tokens = vec![keyword.replaced(keyword, "const")];
        tokens.extend_from_slice(rest);
        let default = if self.has_default { String::new() } else { format!(" = {}(1)", text_at(rest, 2)) };
        let name = declaration.name().map_or("", Token::text);
        tokens.push(end.replaced(end, &format!("{default}{} var<private> {} = {name};", end.text(), self.variable)));
        tokens
    }
}
