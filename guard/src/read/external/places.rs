//! Maps the names in a compiled module to their declarations in the source.

use std::collections::HashMap;

use shaderpact_contract::{Location, Stage};

use super::build::ParsedSource;
use super::entries::EntryPoint;
use super::items::{Item, ItemKind};

/// The places of structs, blocks, resources, inputs and outputs, under each name that `slangc` or DXC gives them.
pub(super) fn places(text: &ParsedSource, entries: &[EntryPoint]) -> HashMap<String, Location> {
    let tokens = &text.scan.tokens;
    let name = |item: &Item| tokens[item.name].text;
    let mut places = HashMap::new();
    let mut add = |key: String, item: &Item| _ = places.entry(key).or_insert_with(|| text.place(item.name));

    // A block is named after its type, so a type comes before a variable of the same name.
    let (variables, others): (Vec<&Item>, Vec<&Item>) =
        text.items.iter().partition(|item| item.kind == ItemKind::Variable);
    for item in others.into_iter().filter(|item| item.kind != ItemKind::Other).chain(variables.iter().copied()) {
        add(text.path(item, "."), item);
    }
    for variable in variables {
        // Slang gives each resource in a parameter block a variable of its own.
        for member in text.members_of_type(variable) {
            add(format!("{}.{}", name(variable), name(&member)), &member);
        }
        if text.is_plain_data(variable)
            && !["static", "groupshared", "vk"].iter().any(|modifier| variable.has_modifier(tokens, modifier))
        {
            add("GlobalParams".to_owned(), variable);
            add("$Globals".to_owned(), variable);
        }
    }

    // Inputs of different stages may have the same name. No rule reports a vertex shader's, so those are added last.
    let (vertex, later): (Vec<&EntryPoint>, Vec<&EntryPoint>) =
        entries.iter().partition(|entry| entry.stage == Some(Stage::Vertex));
    for entry in later.into_iter().chain(vertex) {
        let is_entry = |item: &&Item| item.kind == ItemKind::Function && name(item) == entry.name;
        let Some(function) = text.items.iter().find(is_entry) else { continue };
        let parameters = function.parameters(tokens);
        if let Some(first) = parameters.iter().find(|parameter| parameter.has_modifier(tokens, "uniform")) {
            add("EntryPointParams".to_owned(), first);
        }
        let direction = |parameter: &Item| if parameter.has_modifier(tokens, "out") { "out" } else { "in" };
        let passed = parameters.iter().map(|parameter| (name(parameter).to_owned(), direction(parameter), parameter));
        for (outer, direction, item) in passed.chain([(format!("entryPointParam_{}", entry.name), "out", function)]) {
            let members = text.members_of_type(item);
            let parts = members.iter().map(|member| (format!("{outer}.{}", name(member)), member));
            for (path, part) in parts.chain([(outer.clone(), item)]) {
                add(path, part);
                part.semantic(tokens).into_iter().for_each(|semantic| add(format!("{direction}.var.{semantic}"), part));
            }
        }
    }
    places
}
