//! Breaks that only the lock shows: things that cannot be proved, and modules that are left behind.

use super::{Break, Family};
use crate::project::tree::Edits;
use crate::project::{Project, Survey};
use crate::{Location, Rule};

const BLESS: &str = "run `guard bless`";

const UNMATCHED: Family =
    Family { name: "a new block that matches nothing", rule: Some(Rule::Unverified), advice: BLESS };

const OWN_BLOCK: &str = "#version 450
layout(binding = 900) buffer GuardMutant { uint guardMutant; };
void main() { guardMutant = 1u; }
";

pub(super) fn breaks(project: &Project, survey: &Survey) -> Vec<Break> {
    let folders = project.config.shaders.iter().filter(|folder| survey.tree.root.path(&folder.path).is_dir());
    let mut breaks = Vec::new();
    for folder in folders {
        let file = survey.tree.root.name(format!("{}/guard-mutant.comp", folder.path));
        breaks.push(added(&UNMATCHED, file, "a new shader has a block of its own"));
    }
    breaks
}

fn added(family: &'static Family, file: String, description: &str) -> Break {
    let edits = Edits::from([(file.clone(), OWN_BLOCK.as_bytes().into())]);
    Break::new(family, Location::file(file), description.to_owned(), edits)
}
