//! `guard mutate`: breaks the tree in every known way, and sees which breaks the configuration lets through.
//!
//! The broken copy lives in memory, so the user's files are never touched.

mod attempt;
mod batch;
mod gates;
mod host;
mod languages;
mod locked;
mod modules;
mod names;
mod resources;
mod stages;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use rayon::prelude::*;
use serde_json::json;
use shaderpact_contract::Source;

use self::attempt::{Attempts, DEPTHS, Verdict};
use crate::paths::name_of;
use crate::project::tree::Edits;
use crate::project::{Cache, Project, Survey, judge, survey};
use crate::report::counted;
use crate::{Config, Finding, Location, Report, Rule};

/// A family of breaks.
#[derive(Debug, PartialEq, Eq)]
struct Family {
    name: &'static str,
    /// The rule that must notice; any but `stale` will do if there is none.
    rule: Option<Rule>,
    /// What to change if one gets through.
    advice: &'static str,
}

/// One way to break the tree.
struct Break {
    family: &'static Family,
    location: Location,
    description: String,
    edits: Edits,
    /// The configuration, if that is what is broken.
    config: Option<Config>,
}

impl Break {
    fn new(family: &'static Family, location: Location, description: String, edits: Edits) -> Self {
        Self { family, location, description, edits, config: None }
    }

    /// Puts `text` in the place of some bytes of a file.
    fn replace(family: &'static Family, source: &Source, bytes: Range<usize>, text: &str, description: String) -> Self {
        Self::new(
            family,
            Location::within(source, bytes.clone()),
            description,
            edited(source, vec![(bytes, text.to_owned())]),
        )
    }

    /// Adds lines at the end of a file.
    fn append(family: &'static Family, source: &Source, text: &str, description: String) -> Self {
        let end = source.text().len();
        Self::new(
            family,
            Location::file(name_of(source)),
            description,
            edited(source, vec![(end..end, format!("\n{text}\n"))]),
        )
    }

    fn into_mutant(self, verdict: Verdict) -> Option<Mutant> {
        let caught_by = match verdict {
            Verdict::Caught(rule) => Some(rule),
            Verdict::LetThrough => None,
            Verdict::Refused => return None,
        };
        let Self { family, location, description, .. } = self;
        Some(Mutant { kind: family.name, location, description, caught_by, advice: family.advice })
    }

    fn is_caught_by(&self, finding: &Finding) -> bool {
        // Another module's being stale says nothing of this one.
        let is_elsewhere = self.family.rule == Some(Rule::Stale) && finding.location.file != self.location.file;
        // Any edit of a source leaves its module stale, and a rebuild would mend that.
        self.family.rule.map_or(finding.rule != Rule::Stale, |rule| rule == finding.rule) && !is_elsewhere
    }
}

/// A file with some stretches, given in order, replaced.
fn edited(source: &Source, replacements: Vec<(Range<usize>, String)>) -> Edits {
    let mut text = source.text().to_owned();
    replacements.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes, &new));
    Edits::from([(name_of(source).to_owned(), text.into_bytes().into())])
}

/// One break that was tried.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mutant {
    /// The family of breaks that it belongs to.
    pub kind: &'static str,
    /// Where the tree was broken.
    pub location: Location,
    /// What was done there.
    pub description: String,
    /// The rule that noticed, if any did.
    pub caught_by: Option<Rule>,
    /// What to change so that such a break is caught.
    pub advice: &'static str,
}

/// Every break that was tried. It displays as a table, followed by each break that got through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The breaks, by kind. One that the compiler itself refuses is no test of the guard, and is left out.
    pub mutants: Vec<Mutant>,
}

impl Trial {
    /// The breaks that no rule noticed.
    pub fn survivors(&self) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(|mutant| mutant.caught_by.is_none())
    }

    /// Whether some break was tried, and every one was caught.
    pub fn passed(&self) -> bool {
        !self.mutants.is_empty() && self.survivors().next().is_none()
    }

    /// `{"tried", "survived", "breaks": [{"kind", "file", "line", "description", "caught_by"}]}`.
    pub fn json(&self) -> String {
        let entry = |Mutant { kind, location, description, caught_by, .. }: &Mutant| {
            let Location { file, line, .. } = location;
            json!({ "kind": kind, "file": file, "line": line, "description": description, "caught_by": caught_by })
        };
        let breaks: Vec<_> = self.mutants.iter().map(entry).collect();
        format!("{:#}\n", json!({ "tried": breaks.len(), "survived": self.survivors().count(), "breaks": breaks }))
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = || self.mutants.chunk_by(|a, b| a.kind == b.kind);
        for kind in kinds() {
            let mut survivors = kind.iter().filter(|mutant| mutant.caught_by.is_none()).peekable();
            let Some(advice) = survivors.peek().map(|mutant| mutant.advice) else { continue };
            for Mutant { location, description, .. } in survivors {
                writeln!(f, "let through: {}: {description}", location.to_string().replace(char::is_control, " "))?;
            }
            writeln!(f, "       help: {advice}\n")?;
        }
        writeln!(f, "{:<36} {:>5} {:>7}  caught by", "break", "tried", "through")?;
        for kind in kinds() {
            let mut rules: BTreeMap<Rule, usize> = BTreeMap::new();
            kind.iter().filter_map(|mutant| mutant.caught_by).for_each(|rule| *rules.entry(rule).or_default() += 1);
            let through = kind.len() - rules.values().sum::<usize>();
            let rules: Vec<String> = rules.iter().map(|(rule, count)| format!("{rule} {count}")).collect();
            writeln!(
                f,
                "{}",
                format!("{:<36} {:>5} {through:>7}  {}", kind[0].kind, kind.len(), rules.join(", ")).trim_end()
            )?;
        }
        writeln!(f, "{} tried, {} let through", counted(self.mutants.len(), "break"), self.survivors().count())
    }
}

/// Tries every break on a copy of the tree. If the tree does not pass as it is, gives its report.
pub(crate) fn mutate(project: &Project) -> Result<Trial, Box<Report>> {
    let quiet = Project { progress: None, ..project.clone() };
    let trial = project.in_pool(|| {
        let surveys = DEPTHS.map(|depth| survey(&quiet, Edits::new(), depth, &Cache::default()));
        let report = judge(&quiet, &surveys[1]);
        if !report.passed() {
            return Err(Box::new(report));
        }
        let breaks = breaks(&quiet, &surveys[1]);
        let caches = surveys.each_ref().map(Cache::of);
        let attempts = Attempts::new(project, &caches, breaks.len());
        batch::batches(&breaks, &surveys[1]).par_iter().with_max_len(1).for_each(|batch| attempts.run(batch));
        let tried = breaks.into_iter().zip(attempts.verdicts());
        let mut mutants: Vec<Mutant> = tried.filter_map(|(broken, verdict)| broken.into_mutant(verdict?)).collect();
        mutants.extend(host::mutants(&quiet, &surveys[1]));
        mutants.sort_by_key(|mutant| mutant.kind);
        Ok(Trial { mutants })
    });
    trial.unwrap_or_else(|error| Err(Box::new(error.into())))
}

fn breaks(project: &Project, survey: &Survey) -> Vec<Break> {
    let mut breaks = names::breaks(&project.config, survey);
    breaks.extend(gates::breaks(&project.config, survey));
    breaks.extend(host::breaks(&project.config, survey));
    breaks.extend(locked::breaks(project, survey));
    breaks.extend(modules::breaks(project, survey));
    breaks.extend(resources::breaks(&project.config, survey));
    breaks.extend(stages::breaks(&project.config, survey));
    breaks.extend(languages::breaks(&project.config, survey));
    breaks.sort_by(|a, b| (a.family.name, &a.location).cmp(&(b.family.name, &b.location)));
    breaks
}
