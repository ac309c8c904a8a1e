//! Breaks that only the lock shows: things that cannot be proved, and modules that are left behind.

use super::{Break, Family};
use crate::paths::is_within;
use crate::project::tree::Edits;
use crate::project::{Project, Survey};
use crate::read::Kind;
use crate::read::token;
use crate::read::uses::Uses;
use crate::rules::lost_use::contexts::Scan;
use crate::{Config, Location, Rule};

const BLESS: &str = "run `guard bless`";

const UNMATCHED: Family =
    Family { name: "a new block that matches nothing", rule: Some(Rule::Unverified), advice: BLESS };
const TEMPLATE: Family =
    Family { name: "a shader of an unknown extension", rule: Some(Rule::Unverified), advice: BLESS };
const EXCLUDED: Family = Family { name: "a shader that is excluded", rule: Some(Rule::Unverified), advice: BLESS };
const EDITED: Family = Family { name: "a source edited and not rebuilt", rule: Some(Rule::Stale), advice: BLESS };
const LEFT_BEHIND: Family =
    Family { name: "a module rebuilt and left behind", rule: Some(Rule::Unverified), advice: BLESS };

const TRADED: Family = Family { name: "a number for a use, and a new use", rule: None, advice: BLESS };

const OWN_BLOCK: &str = "#version 450
layout(binding = 900) buffer GuardMutant { uint guardMutant; };
void main() { guardMutant = 1u; }
";

/// A byte of a module's header that names its generator, and that a rebuild by another version would change.
const GENERATOR_BYTE: usize = 9;

pub(super) fn breaks(project: &Project, survey: &Survey) -> Vec<Break> {
    let config = &project.config;
    let mut breaks = Vec::new();
    for folder in config.shaders.iter().filter(|folder| survey.tree.root.path(&folder.path).is_dir()) {
        let file = survey.tree.root.name(format!("{}/guard-mutant.comp", folder.path));
        breaks.push(added(&TEMPLATE, format!("{file}.in"), "a new shader is a template"));
        breaks.push(added(&UNMATCHED, file, "a new shader has a block of its own"));
        breaks.extend(excluded(config, survey, &folder.path));
    }
    for (module, source) in survey.prebuilt().filter_map(|module| Some((module.file, &module.source?.file))) {
        breaks.extend(edited(&EDITED, survey, module, source));
        if let (Some(mut broken), Ok(mut bytes)) =
            (edited(&LEFT_BEHIND, survey, module, source), survey.tree.bytes(module))
        {
            bytes.iter_mut().skip(GENERATOR_BYTE).take(1).for_each(|byte| *byte ^= 1);
            broken.edits.insert(module.to_owned(), bytes.into());
            breaks.push(broken);
        }
    }
    let shaders = survey.done.iter().filter(|(job, _)| job.kind.stage().is_some() && job.suffix().is_none());
    breaks.extend(shaders.filter_map(|(job, outcome)| traded(survey, &job.file, &outcome.uses)));
    breaks
}

/// Puts a number in the place of a use, and adds another use so that the count stays.
fn traded(survey: &Survey, file: &str, uses: &Uses) -> Option<Break> {
    let source = survey.tree.source(file).ok()?;
    let uses = uses.0.get(file)?;
    let recorded = Scan::new(&source, Some(uses)).record(&survey.contract);
    uses.iter().find_map(|(name, places)| {
        let value = survey.contract.constant(name)?.value;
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
        Some(Break::new(&TRADED, Location::within(&source, bytes), description, super::edited(&source, changes)))
    })
}

fn added(family: &'static Family, file: String, description: &str) -> Break {
    let edits = Edits::from([(file.clone(), OWN_BLOCK.as_bytes().into())]);
    Break::new(family, Location::file(file), description.to_owned(), edits)
}

/// Excludes a shader of the folder that the configuration does not name, since one that it names is checked anyway.
fn excluded(config: &Config, survey: &Survey, folder: &str) -> Option<Break> {
    let stages = config.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
    let modules = config.modules.iter().flat_map(|module| [&module.file, &module.source]);
    let named: Vec<_> = stages.chain(modules).chain(config.variants.listed().map(|variant| &variant.source)).collect();
    let mut shaders = survey.done.iter().filter(|(_, outcome)| outcome.shader.is_some()).map(|(job, _)| &job.file);
    let file = shaders.find(|file| is_within(file, folder) && named.iter().all(|listed| listed.path != **file))?;
    let mut config = config.clone();
    config.exclude.push(glob::Pattern::new(&glob::Pattern::escape(file)).ok()?);
    let broken = Break::new(&EXCLUDED, Location::file(file), "it is listed under `exclude`".to_owned(), Edits::new());
    Some(Break { config: Some(config), ..broken })
}

/// Gives the source of a module one more declaration, in `main` if only what that reaches counts.
fn edited(family: &'static Family, survey: &Survey, module: &str, file: &str) -> Option<Break> {
    let source = survey.tree.source(file).ok()?;
    let description = format!("{file} gains a declaration");
    let broken = if Kind::of_shader(file)?.is_preprocessed() {
        let words = token::glsl(&source);
        let body = words.iter().skip_while(|word| !word.is("main")).find(|word| word.is("{"))?.bytes().end;
        Break::replace(family, &source, body..body, " int guardMutant = 1; ", description)
    } else {
        Break::append(family, &source, ";", description)
    };
    Some(Break { location: Location::file(module), ..broken })
}
