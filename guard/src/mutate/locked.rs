//! Mutations that only the lock shows: things that cannot be proved, and modules that are not rebuilt.

use super::{Family, Mutation};
use crate::paths::is_within;
use crate::project::tree::Edits;
use crate::project::{Analysis, Project};
use crate::read::Kind;
use crate::read::token;
use crate::read::uses::Uses;
use crate::rules::lost_use::contexts::ContextScan;
use crate::{Config, Location, Rule};

const BLESS: &str = "run `guard bless`";

const UNMATCHED: Family =
    Family { name: "a new block that matches nothing", rule: Some(Rule::Unverified), advice: BLESS };
const TEMPLATE: Family =
    Family { name: "a shader of an unknown extension", rule: Some(Rule::Unverified), advice: BLESS };
const EXCLUDED: Family = Family { name: "a shader that is excluded", rule: Some(Rule::Unverified), advice: BLESS };
const EDITED: Family = Family { name: "a source edited and not rebuilt", rule: Some(Rule::Stale), advice: BLESS };
const REBUILT_FIRST: Family =
    Family { name: "a module rebuilt and left behind", rule: Some(Rule::Unverified), advice: BLESS };

const TRADED: Family = Family { name: "a number for a use, and a new use", rule: None, advice: BLESS };

const OWN_BLOCK: &str = "#version 450
layout(binding = 900) buffer GuardMutant { uint guardMutant; };
void main() { guardMutant = 1u; }
";

/// A byte of a module's header that names its generator. A rebuild by another version of the compiler would change it.
const GENERATOR_BYTE: usize = 9;

pub(super) fn mutations(project: &Project, analysis: &Analysis) -> Vec<Mutation> {
    let config = &project.config;
    let mut mutations = Vec::new();
    for folder in config.shaders.iter().filter(|folder| analysis.tree.root.path(&folder.path).is_dir()) {
        let file = analysis.tree.root.name(format!("{}/guard-mutant.comp", folder.path));
        mutations.push(added(&TEMPLATE, format!("{file}.in"), "a new shader is a template"));
        mutations.push(added(&UNMATCHED, file, "a new shader has a block of its own"));
        mutations.extend(excluded(config, analysis, &folder.path));
    }
    for (module, source) in analysis.prebuilt().filter_map(|module| Some((module.file, &module.source?.file))) {
        mutations.extend(edited(&EDITED, analysis, module, source));
        if let Some(mut mutation) = edited(&REBUILT_FIRST, analysis, module, source)
            && let Ok(mut bytes) = analysis.tree.bytes(module)
        {
            bytes.iter_mut().skip(GENERATOR_BYTE).take(1).for_each(|byte| *byte ^= 1);
            mutation.edits.insert(module.to_owned(), bytes.into());
            mutations.push(mutation);
        }
    }
    let shaders = analysis.outcomes.iter().filter(|(job, _)| job.kind.stage().is_some() && job.suffix().is_none());
    mutations.extend(shaders.filter_map(|(job, outcome)| traded(analysis, &job.file, &outcome.uses)));
    mutations
}

/// Replaces a use with a number, and adds another use so that the count stays the same.
fn traded(analysis: &Analysis, file: &str, uses: &Uses) -> Option<Mutation> {
    let source = analysis.tree.source(file).ok()?;
    let uses = uses.0.get(file)?;
    let recorded = ContextScan::new(&source, Some(uses)).record(&analysis.contract);
    uses.iter().find_map(|(name, places)| {
        let value = analysis.contract.constant(name)?.value;
        let bytes = places.first()?.bytes();
        // Beside an equal number, the lock cannot tell which of the two was the name.
        let is_recorded = recorded.get(name)?.values().sum::<usize>() == places.len();
        if !is_recorded || value.as_integer()? < 0 || source.text().get(bytes.clone())? != name {
            return None;
        }
        let end = source.text().len();
        let changes =
            vec![(bytes.clone(), value.to_glsl()), (end..end, format!("\nvoid guardMutant() {{ {name}; }}\n"))];
        let description = format!("`{name}` becomes {value}, and is used elsewhere");
        Some(Mutation::new(&TRADED, Location::within(&source, bytes), description, super::edited(&source, changes)))
    })
}

fn added(family: &'static Family, file: String, description: &str) -> Mutation {
    let edits = Edits::from([(file.clone(), OWN_BLOCK.as_bytes().into())]);
    Mutation::new(family, Location::file(file), description.to_owned(), edits)
}

/// Excludes one shader of the folder. It must be one that the configuration does not name, since those are checked
/// anyway.
fn excluded(config: &Config, analysis: &Analysis, folder: &str) -> Option<Mutation> {
    let stages = config.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
    let modules = config.modules.iter().flat_map(|module| [&module.file, &module.source]);
    let named: Vec<_> = stages.chain(modules).chain(config.variants.listed().map(|variant| &variant.source)).collect();
    let mut shaders =
        analysis.outcomes.iter().filter(|(_, outcome)| outcome.shader.is_some()).map(|(job, _)| &job.file);
    let file = shaders.find(|file| is_within(file, folder) && named.iter().all(|listed| listed.path != **file))?;
    let mut config = config.clone();
    config.exclude.push(glob::Pattern::new(&glob::Pattern::escape(file)).ok()?);
    let mutation =
        Mutation::new(&EXCLUDED, Location::file(file), "it is listed under `exclude`".to_owned(), Edits::new());
    Some(Mutation { config: Some(config), ..mutation })
}

/// Adds a declaration to the source of a module. In GLSL it goes into `main`, since only what that reaches counts.
fn edited(family: &'static Family, analysis: &Analysis, module: &str, file: &str) -> Option<Mutation> {
    let source = analysis.tree.source(file).ok()?;
    let description = format!("{file} gains a declaration");
    let mutation = if Kind::of_shader(file)?.is_preprocessed() {
        let words = token::glsl(&source);
        let body = words.iter().skip_while(|word| !word.is("main")).find(|word| word.is("{"))?.bytes().end;
        Mutation::replace(family, &source, body..body, " int guardMutant = 1; ", description)
    } else {
        Mutation::append(family, &source, ";", description)
    };
    Some(Mutation { location: Location::file(module), ..mutation })
}
