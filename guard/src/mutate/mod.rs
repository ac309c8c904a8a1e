//! `guard mutate`: mutates the tree in every known way, and sees which mutations the configuration lets through.
//!
//! The mutated copy is in memory, so the user's files are never touched. Its output calls a mutation a "break".

mod batch;
mod gates;
mod host;
mod languages;
mod locked;
mod modules;
mod names;
mod resources;
mod runner;
mod stages;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use rayon::prelude::*;
use serde_json::json;
use shaderpact_contract::Source;

use self::runner::{DEPTHS, Runner, Verdict};
use crate::paths::name_of;
use crate::project::tree::Edits;
use crate::project::{Analysis, Cache, Project, analyze, make_report};
use crate::report::counted;
use crate::{Config, Finding, Location, Report, Rule};

/// A kind of mutation.
#[derive(Debug, PartialEq, Eq)]
struct Family {
    name: &'static str,
    /// The rule that must catch it. If this is `None`, any rule but `stale` will do.
    rule: Option<Rule>,
    /// What the user should change if one survives.
    advice: &'static str,
}

/// One change to the tree that the guard should catch.
struct Mutation {
    family: &'static Family,
    location: Location,
    description: String,
    edits: Edits,
    /// The changed configuration, if that is what is mutated.
    config: Option<Config>,
}

impl Mutation {
    fn new(family: &'static Family, location: Location, description: String, edits: Edits) -> Self {
        Self { family, location, description, edits, config: None }
    }

    /// Replaces some bytes of a file with `text`.
    fn replace(family: &'static Family, source: &Source, bytes: Range<usize>, text: &str, description: String) -> Self {
        let location = Location::within(source, bytes.clone());
        Self::new(family, location, description, edited(source, vec![(bytes, text.to_owned())]))
    }

    /// Adds lines at the end of a file.
    fn append(family: &'static Family, source: &Source, text: &str, description: String) -> Self {
        let end = source.text().len();
        let edits = edited(source, vec![(end..end, format!("\n{text}\n"))]);
        Self::new(family, Location::file(name_of(source)), description, edits)
    }

    fn into_mutant(self, verdict: Verdict) -> Option<Mutant> {
        let caught_by = match verdict {
            Verdict::Caught(rule) => Some(rule),
            Verdict::Survived => None,
            Verdict::DoesNotCompile => return None,
        };
        let Self { family, location, description, .. } = self;
        Some(Mutant { kind: family.name, location, description, caught_by, advice: family.advice })
    }

    fn is_caught_by(&self, finding: &Finding) -> bool {
        // That another module is stale says nothing about this one.
        let is_elsewhere = self.family.rule == Some(Rule::Stale) && finding.location.file != self.location.file;
        // Any edit of a source makes its module stale, which a rebuild would hide.
        self.family.rule.map_or(finding.rule != Rule::Stale, |rule| rule == finding.rule) && !is_elsewhere
    }
}

/// A file with some byte ranges replaced. The ranges must be in ascending order.
fn edited(source: &Source, replacements: Vec<(Range<usize>, String)>) -> Edits {
    let mut text = source.text().to_owned();
    replacements.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes, &new));
    Edits::from([(name_of(source).to_owned(), text.into_bytes().into())])
}

/// One mutation that was tried.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mutant {
    /// The kind of mutation.
    pub kind: &'static str,
    /// Where the tree was broken.
    pub location: Location,
    /// What was done there.
    pub description: String,
    /// The rule that noticed, if any did.
    pub caught_by: Option<Rule>,
    /// What to change so that such a mutation is caught.
    pub advice: &'static str,
}

/// Every mutation that was tried. It displays as each survivor, followed by a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The mutants, by kind. One that the compiler itself rejects is no test of the guard, and is left out.
    pub mutants: Vec<Mutant>,
}

impl Trial {
    /// The mutants that no rule noticed.
    pub fn survivors(&self) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(|mutant| mutant.caught_by.is_none())
    }

    /// Whether some mutation was tried, and every one was caught.
    pub fn passed(&self) -> bool {
        !self.mutants.is_empty() && self.survivors().next().is_none()
    }

    /// `{"tried", "survived", "breaks": [{"kind", "file", "line", "description", "caught_by"}]}`.
    pub fn json(&self) -> String {
        let entry = |Mutant { kind, location, description, caught_by, .. }: &Mutant| {
            let Location { file, line, .. } = location;
            json!({ "kind": kind, "file": file, "line": line, "description": description, "caught_by": caught_by })
        };
        let mutations: Vec<_> = self.mutants.iter().map(entry).collect();
        format!(
            "{:#}\n",
            json!({ "tried": mutations.len(), "survived": self.survivors().count(), "breaks": mutations })
        )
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
            let row = format!("{:<36} {:>5} {through:>7}  {}", kind[0].kind, kind.len(), rules.join(", "));
            writeln!(f, "{}", row.trim_end())?;
        }
        writeln!(f, "{} tried, {} let through", counted(self.mutants.len(), "break"), self.survivors().count())
    }
}

/// Tries every mutation on a copy of the tree. If the tree does not pass as it is, returns its report.
pub(crate) fn mutate(project: &Project) -> Result<Trial, Box<Report>> {
    let quiet = Project { progress: None, ..project.clone() };
    let trial = project.in_pool(|| {
        let analyses = DEPTHS.map(|depth| analyze(&quiet, Edits::new(), depth, &Cache::default()));
        let report = make_report(&quiet, &analyses[1]);
        if !report.passed() {
            return Err(Box::new(report));
        }
        let mutations = mutations(&quiet, &analyses[1]);
        let caches = analyses.each_ref().map(Cache::of);
        let runner = Runner::new(project, &caches, mutations.len());
        batch::batches(&mutations, &analyses[1]).par_iter().with_max_len(1).for_each(|batch| runner.run(batch));
        let tried = mutations.into_iter().zip(runner.verdicts());
        let mut mutants: Vec<Mutant> = tried.filter_map(|(mutation, verdict)| mutation.into_mutant(verdict?)).collect();
        mutants.extend(host::mutants(&quiet, &analyses[1]));
        mutants.sort_by_key(|mutant| mutant.kind);
        Ok(Trial { mutants })
    });
    trial.unwrap_or_else(|error| Err(Box::new(error.into())))
}

fn mutations(project: &Project, analysis: &Analysis) -> Vec<Mutation> {
    let mut mutations = names::mutations(&project.config, analysis);
    mutations.extend(gates::mutations(&project.config, analysis));
    mutations.extend(host::mutations(&project.config, analysis));
    mutations.extend(locked::mutations(project, analysis));
    mutations.extend(modules::mutations(project, analysis));
    mutations.extend(resources::mutations(&project.config, analysis));
    mutations.extend(stages::mutations(&project.config, analysis));
    mutations.extend(languages::mutations(&project.config, analysis));
    mutations.sort_by(|a, b| (a.family.name, &a.location).cmp(&(b.family.name, &b.location)));
    mutations
}
