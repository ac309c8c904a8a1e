//! Decides which headers and modules of Slang and HLSL can serve as the contract as they are.

use std::collections::BTreeSet;

use shaderpact_contract::{Location, Member, Type};

use super::inventory::{Inventory, listed};
use crate::paths::name_of;
use crate::project::tree::{Edits, Reader};
use crate::project::{Cache, Depth, Project, analyze, load_contract};
use crate::read::Kind;
use crate::{Config, Rule};

/// The headers that declare a shader's block or struct, or a constant that the host has too, and that no other shader
/// contradicts. `taken` is the contract so far.
pub(super) fn headers(inventory: &Inventory, taken: &[String]) -> Vec<String> {
    let with = |headers: &[String]| Config {
        contract: taken.iter().chain(headers).map(|file| listed(file)).collect(),
        host: Vec::new(),
        ..inventory.config().clone()
    };
    let mut chosen: Vec<String> = Vec::new();
    let mut read = BTreeSet::new();
    for header in candidates(inventory) {
        chosen.push(header);
        let (contract, diagnostics) = load_contract(&with(&chosen), &Reader::new(&inventory.analysis.tree));
        // A header that another one has already included adds nothing.
        if diagnostics.is_empty() && contract.files.iter().any(|file| !read.contains(file)) {
            read.extend(contract.files);
        } else {
            chosen.pop();
        }
    }

    // A name such as `UBO` may stand for other things in other shaders, which only a check under the contract shows.
    while !chosen.is_empty() {
        let project = Project { config: with(&chosen), ..inventory.project.clone() };
        let analysis = analyze(&project, Edits::new(), Depth::Modules, &Cache::default());
        let findings = analysis.outcomes.iter().flat_map(|(_, outcome)| &outcome.report.findings);
        let conflicts = findings.filter(|found| matches!(found.rule, Rule::Layout | Rule::Binding | Rule::Redeclared));
        let blamed: BTreeSet<&str> = conflicts.flat_map(|found| &found.related).map(|(at, _)| &*at.file).collect();
        let before = chosen.len();
        chosen.retain(|header| {
            let alone = Config { contract: vec![listed(header)], ..inventory.config().clone() };
            let files = load_contract(&alone, &Reader::new(&analysis.tree)).0.files;
            files.iter().all(|file| !blamed.contains(&*file.to_string_lossy()))
        });
        if chosen.len() == before {
            break;
        }
    }
    chosen
}

fn candidates(inventory: &Inventory) -> BTreeSet<String> {
    let outcomes = &inventory.analysis.outcomes;
    let is_external = |file: &str| Kind::of_shader(file).and_then(Kind::language).is_some();
    let shaders = || outcomes.iter().filter(|(job, outcome)| job.kind.language().is_some() && outcome.shader.is_some());
    let mut declaring = BTreeSet::new();
    for variable in shaders().flat_map(|(_, outcome)| &outcome.shader).flat_map(|shader| &shader.blocks) {
        add_files(&variable.block.location, &variable.block.members, &mut declaring);
    }
    let included: BTreeSet<&String> = shaders().flat_map(|(_, outcome)| outcome.inputs.keys()).collect();
    let has_constant = |file: &str| {
        let source = inventory.analysis.tree.source(file);
        source.is_ok_and(|source| {
            !Kind::Slang.constants_in_tokens(&source, &|name| inventory.on_host.contains(name)).is_empty()
        })
    };
    let headers =
        outcomes.iter().filter(|(job, outcome)| outcome.is_header && is_external(&job.file)).map(|(job, _)| &job.file);
    headers
        .filter(|file| included.contains(file) && (declaring.contains(&***file) || has_constant(file)))
        .cloned()
        .collect()
}

/// Adds the files that declare a block or a struct, and the structs in it.
fn add_files<'a>(place: &'a Location, members: &'a [Member], files: &mut BTreeSet<&'a str>) {
    files.insert(name_of(&place.source));
    for member in members {
        if let Type::Struct(inner) = member.ty.innermost() {
            add_files(&inner.location, &inner.members, files);
        }
    }
}
