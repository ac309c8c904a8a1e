//! `literal`: a number stands in for a limit.
//!
//! A bound is a candidate if the largest index that it allows is the last of its array. The shader is then compiled
//! again with the limits changed: if the array grows and the bound does not keep up, it was a number.

mod overrun;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::{Constant, Contract, Member, Type, Value};
use spirv::Op;

use self::overrun::Overrun;
use super::subject::{Recompile, Subject};
use crate::read::spirv::Module;
use crate::read::spirv::flow::{Indexing, Largest, Program, Ranges, TooComplex};
use crate::{Finding, Location, Report, Rule};

/// Limits that change together get different factors, so that a bound by the wrong one does not keep up by chance.
const FACTORS: [i128; 12] = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];

/// Names an indexing across builds: the lines of the indexing, and how many came before it on that line.
type Site = (Option<Location>, usize);

/// An indexing whose largest index is the last of its array.
struct Candidate {
    site: Site,
    array: String,
    length: u32,
}

/// What became of a candidate whose array changed its length.
struct Outcome<'a> {
    candidate: &'a Candidate,
    /// The value that the first of the changed limits had.
    value: i128,
    length: u32,
    largest: Option<Largest>,
    bound: Option<Location>,
}

impl Outcome<'_> {
    /// Whether the largest index is the last of so many.
    fn ends_at(&self, length: u32) -> bool {
        self.largest.is_some_and(|largest| largest.value + 1 == i64::from(length))
    }

    fn falls_short(&self) -> bool {
        self.largest.is_some_and(|largest| largest.value + 1 < i64::from(self.length))
    }
}

pub(super) fn check<'p>(
    contract: &Contract,
    subject: &Subject<'_>,
    module: &Module,
    program: impl Fn() -> Result<&'p Program, TooComplex>,
    report: &mut Report,
) {
    let Some(source) = subject.source else { return };
    let arrays = module.declarations.head().filter(|instruction| instruction.is(Op::TypeArray));
    let lengths: BTreeSet<u32> = arrays.filter_map(|array| module.declarations.default_value(array.word(2))).collect();
    if lengths.is_empty() || contract.constants.is_empty() {
        return;
    }
    let program = match program() {
        Ok(program) => program,
        Err(error) => return report.add_unverified(subject.file, format!("its bounds were not checked: {error}")),
    };
    let mut ranges = Ranges::new(program);
    let mut candidates = Vec::new();
    // An array of one element is left out of these, since it is a common way to write an open one.
    let mut overruns = Vec::new();
    for (site, indexing) in sites(subject, module, program) {
        let Some(largest) = ranges.largest(indexing) else { continue };
        let length = indexing.length;
        if largest.value + 1 == i64::from(length) {
            candidates.push(Candidate { site, array: indexing.array_name(module), length });
        } else if largest.is_counted && largest.value >= i64::from(length) && length > 1 && !indexing.is_specialized {
            let bound = subject.locate(module, largest.bound);
            overruns.push(Overrun { site, array: indexing.array_name(module), length, largest: largest.value, bound });
        }
    }
    overrun::check(contract, subject, &overruns, report);
    if ranges.gave_up {
        report.add_unverified(
            subject.file,
            "one of its indices takes too many steps to compute for its bound to be found",
        );
    }
    if !candidates.is_empty() {
        report.checked.bounds += candidates.len();
        let limits = limits(contract, subject, &candidates.iter().map(|candidate| candidate.length).collect());
        Trial { subject, source }.search(&limits, candidates.iter().collect(), report);
    }
}

fn sites<'p>(subject: &Subject<'_>, module: &Module, program: &'p Program) -> Vec<(Site, &'p Indexing)> {
    let mut counts = HashMap::new();
    let site = |indexing: &'p Indexing| {
        let count = counts.entry(indexing.place).and_modify(|count| *count += 1).or_insert(0);
        ((subject.locate(module, indexing.place), *count), indexing)
    };
    program.indexings.iter().map(site).collect()
}

/// The constants that may decide one of the `lengths` and derive from no other. Only such a one can change alone.
fn limits<'a>(contract: &'a Contract, subject: &Subject<'_>, lengths: &BTreeSet<u32>) -> Vec<(&'a Constant, i128)> {
    let members =
        contract.blocks.iter().flat_map(|b| &b.members).chain(contract.structs.iter().flat_map(|s| &s.members));
    let mut names: Vec<&str> = Vec::new();
    for Member { ty, .. } in members {
        let mut ty = ty;
        while let Type::Array(array) = ty {
            if array.length.is_some_and(|length| lengths.contains(&length)) {
                names.extend(array.depends_on.iter().map(String::as_str));
            }
            ty = &array.element;
        }
    }
    let positive = |constant: &'a Constant| Some((constant, constant.value.as_integer().filter(|&value| value > 0)?));
    for (constant, value) in contract.constants.iter().filter_map(positive) {
        if u32::try_from(value).is_ok_and(|value| lengths.contains(&value)) || subject.uses(&constant.name) {
            names.push(&constant.name);
        }
    }
    let names = contract.dependencies(names);
    let is_root = |constant: &&Constant| constant.depends_on.is_empty() && names.contains(constant.name.as_str());
    contract.constants.iter().filter(is_root).filter_map(positive).collect()
}

struct Trial<'a> {
    subject: &'a Subject<'a>,
    source: Recompile<'a>,
}

impl Trial<'_> {
    /// Changes all the limits at once, which settles a correct shader with one build, and halves them if it does not.
    fn search(&self, limits: &[(&Constant, i128)], mut suspects: Vec<&Candidate>, report: &mut Report) {
        match limits {
            [] => return,
            &[(limit, value)] => return self.judge(limit, value, &suspects, report),
            _ => {}
        }
        let scaled = limits.iter().zip(FACTORS.iter().cycle()).map(|(&(limit, value), factor)| (limit, value * factor));
        if let Some(outcomes) = self.rebuild(&scaled.collect::<Vec<_>>(), &suspects) {
            suspects = outcomes.iter().filter(|o| !o.ends_at(o.length)).map(|outcome| outcome.candidate).collect();
        }
        if !suspects.is_empty() {
            let (first, second) = limits.split_at(limits.len() / 2);
            self.search(first, suspects.clone(), report);
            self.search(second, suspects, report);
        }
    }

    fn judge(&self, limit: &Constant, value: i128, suspects: &[&Candidate], report: &mut Report) {
        // A multiple keeps every division exact. The others are for a shader that compiles only near today's value.
        let multiple = value * FACTORS[0];
        let mut tries = [multiple, value + 1, value - 1].into_iter().filter(|&tried| tried > 0);
        let built = tries.find_map(|tried| Some((tried, self.rebuild(&[(limit, tried)], suspects)?)));
        let Some((tried, outcomes)) = built else {
            let message =
                format!("its bounds were not checked against `{}`: it compiles at no other value", limit.name);
            return report.add_unverified(self.subject.file, message);
        };
        // Rounding alone can keep a sound bound where it was after a small change, or leave it short after any.
        let is_exact = |outcome: &Outcome<'_>| outcome.largest.is_some_and(|largest| !largest.rounded);
        let outcomes = outcomes.into_iter().filter(|outcome| tried == multiple || is_exact(outcome));
        let (mut numbers, mut moved): (Vec<_>, Vec<_>) = outcomes.partition(|o| o.ends_at(o.candidate.length));
        // One that moved too little may have run into another bound, far from today's value. A small step tells.
        moved.retain(|outcome| tried == multiple && is_exact(outcome) && outcome.falls_short());
        if !moved.is_empty() {
            let moved: Vec<_> = moved.iter().map(|outcome| outcome.candidate).collect();
            let nudged = self.rebuild(&[(limit, value + 1)], &moved).unwrap_or_default();
            numbers.extend(nudged.into_iter().filter(Outcome::falls_short));
        }
        // One bound may serve many indexings.
        let mut findings: BTreeMap<(Location, String), (Finding, BTreeSet<Location>)> = BTreeMap::new();
        for Outcome { candidate, value: tried, length, largest, bound } in numbers {
            let Some(largest) = largest else { continue };
            let name = &limit.name;
            let indexed = &candidate.site.0;
            let array = if candidate.array.is_empty() { "an array".into() } else { format!("`{}`", candidate.array) };
            let message = format!(
                "a number stands in for `{name}`: this bound stops at index {}, the last of {array} only while \
                 `{name}` is {value}",
                candidate.length - 1
            );
            let location = bound.or_else(|| indexed.clone()).unwrap_or_else(|| Location::file(self.subject.file));
            let finding = Finding::new(Rule::Literal, location.clone(), message.clone())
                .note(format!(
                    "with `{name}` at {tried}, the array has {length} elements and the largest index is {}",
                    largest.value
                ))
                .help(format!("compute the bound and the index from `{name}`"));
            let elsewhere = indexed.clone().filter(|at| *at != location);
            findings.entry((location, message)).or_insert((finding, BTreeSet::new())).1.extend(elsewhere);
        }
        for (finding, indexings) in findings.into_values() {
            report.add(indexings.into_iter().fold(finding, |finding, at| finding.related(at, "the index")));
        }
    }

    /// Builds with other values of some limits, if that compiles, and follows the suspects whose arrays changed.
    fn rebuild<'c>(&self, changes: &[(&Constant, i128)], suspects: &[&'c Candidate]) -> Option<Vec<Outcome<'c>>> {
        let spelled = changes.iter().map(|(limit, to)| (&*limit.name, Value::Int(limit.value.scalar(), *to).to_glsl()));
        let module = Module::from_words((self.source)(&spelled.collect::<Vec<_>>()).ok()?).ok()?;
        let program = Program::new(&module).ok()?;
        let sites: HashMap<Site, &Indexing> = sites(self.subject, &module, &program).into_iter().collect();
        let mut ranges = Ranges::new(&program);
        let follow = |&candidate: &&'c Candidate| {
            let indexing = sites.get(&candidate.site).filter(|indexing| indexing.length != candidate.length)?;
            let largest = ranges.largest(indexing);
            let bound = largest.and_then(|largest| self.subject.locate(&module, largest.bound));
            Some(Outcome { candidate, value: changes[0].1, length: indexing.length, largest, bound })
        };
        Some(suspects.iter().filter_map(follow).collect())
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
