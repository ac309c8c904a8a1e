//! Overrides, for which naga has no counterpart in SPIR-V.
//!
//! Each becomes a constant, for lengths and workgroup sizes, and a private variable that starts with its value, for
//! function bodies. The variable keeps naga from folding away a branch that a pipeline could take.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::MAX_DEPTH;
use super::declaration::Declaration;
use super::directives::number;
use super::resolve::{DeclarationId, Resolver, Target};
use super::token::{Token, attributes, text_at};
use crate::{Contract, Diagnostic, DiagnosticKind, Location};

/// An `override` of a linked text.
pub struct Override {
    /// The place of its name.
    pub location: Location,
    /// The private variable through which functions read it.
    pub variable: String,
    /// Its `@id`, or else the lowest that is free. It has none if a length, a size or another value depends on it.
    pub id: Option<u32>,
    /// What a WebGPU pipeline calls it: its `@id` in decimal, or else its name in the linked text.
    pub key: String,
    /// Whether it has a default. One that has none is given 1, or `true`.
    pub has_default: bool,
    /// Its `@id`.
    pub(super) declared_id: Option<u32>,
}

pub(super) type Overrides = BTreeMap<DeclarationId, Override>;

pub(super) fn collect(resolver: &Resolver, names: &HashMap<DeclarationId, String>) -> Result<Overrides, Diagnostic> {
    let mut evaluator = IdEvaluator { resolver, constants: HashMap::new() };
    let mut overrides = Overrides::new();
    for &id in resolver.reachable.keys() {
        let declaration = resolver.declaration(id);
        let Some(name) = declaration.name().filter(|_| declaration.keyword() == "override") else { continue };
        let declared_id = evaluator.id_of(id)?;
        let found = Override {
            location: name.place.clone(),
            variable: format!("{}_as_overridden", names[&id]),
            id: None,
            key: declared_id.map_or_else(|| names[&id].clone(), |number| number.to_string()),
            has_default: declaration.initializer().is_some(),
            declared_id,
        };
        overrides.insert(id, found);
    }

    let outside_bodies = resolver.reachable.values().flatten().filter(|(reference, _)| !reference.is_in_body);
    let used_outside_bodies: HashSet<DeclarationId> = outside_bodies
        .filter_map(|(_, target)| if let Target::Declaration(id) = target { Some(*id) } else { None })
        .collect();
    let taken: HashSet<u32> = overrides.values().filter_map(|found| found.declared_id).collect();
    let mut free = (0..).filter(|number| !taken.contains(number));
    for (id, found) in &mut overrides {
        found.id = found.declared_id.or_else(|| free.next()).filter(|_| !used_outside_bodies.contains(id));
    }
    Ok(overrides)
}

/// Evaluates the integer expressions that an `@id` may be. naga never sees them, since the overrides are replaced.
struct IdEvaluator<'a> {
    resolver: &'a Resolver<'a>,
    /// The value of each constant that has been evaluated.
    constants: HashMap<DeclarationId, i64>,
}

impl IdEvaluator<'_> {
    /// The `@id` of a declaration, if it has one.
    fn id_of(&mut self, owner: DeclarationId) -> Result<Option<u32>, Diagnostic> {
        let tokens = &self.resolver.declaration(owner).tokens;
        let Some(attribute) = attributes(tokens, 0).find(|range| tokens[range.start + 1].is("id")) else {
            return Ok(None);
        };
        // The argument is taken with its brackets.
        match self.evaluate(owner, attribute.start + 2..attribute.end, 0).map(u32::try_from) {
            Some(Ok(id)) => Ok(Some(id)),
            _ => {
                let message = "an `@id` must be an integer from 0, made of literals, scalar constants and operators";
                let place = tokens[attribute.start].through(&tokens[attribute.end - 1]);
                Err(Diagnostic::new(DiagnosticKind::Unsupported, message, place))
            }
        }
    }

    /// Evaluates some tokens of a declaration. Integers have the same operators in GLSL, so they are read as that.
    fn evaluate(&mut self, owner: DeclarationId, range: Range<usize>, depth: usize) -> Option<i64> {
        let resolver = self.resolver;
        let tokens = &resolver.declaration(owner).tokens;
        let mut references =
            resolver.reachable[&owner].iter().filter(|(it, _)| range.contains(&it.tokens.start)).peekable();
        let mut glsl = String::new();
        let mut at = range.start;
        while at < range.end {
            let token = &tokens[at];
            let reference = references.next_if(|(reference, _)| reference.tokens.start == at);
            at = reference.map_or(at + 1, |(reference, _)| reference.tokens.end);
            let value = match reference {
                Some((_, Target::Value(value))) => Some(number(value)?),
                Some(&(_, Target::Declaration(id))) => Some(self.constant(id, depth + 1)?),
                None => number(token.text()),
            };
            match value {
                Some(value) => glsl += &format!("({value}l)"),
                // A conversion changes no valid id, and GLSL allows no comma before a closing bracket.
                None if token.is("u32") || token.is("i32") || token.is(",") && text_at(tokens, at) == ")" => {}
                None => glsl += token.text(),
            }
        }
        Contract::default().evaluate(&glsl).ok()?.as_integer()?.try_into().ok()
    }

    fn constant(&mut self, id: DeclarationId, depth: usize) -> Option<i64> {
        if let Some(&known) = self.constants.get(&id) {
            return Some(known);
        }
        let declaration = self.resolver.declaration(id);
        let initializer =
            declaration.initializer().filter(|_| declaration.keyword() == "const" && depth < MAX_DEPTH)?;
        let semicolon = declaration.tokens.len() - 1;
        let value = self.evaluate(id, semicolon - initializer.len()..semicolon, depth)?;
        self.constants.insert(id, value);
        Some(value)
    }
}

impl Override {
    /// The constant and the variable that replace its declaration.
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
