//! `literal`: a number stands in for a limit.
//!
//! A bound is a candidate if the largest index that it allows is the last of its array. The shader is then compiled
//! again with the limits changed: if the array grows and the bound does not keep up, it was a number.

mod limits;
mod overrun;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::{Contract, Value};
use spirv::Op;

use self::limits::{Limit, limits};
use self::overrun::Overrun;
use super::context::{ModuleContext, ModuleSource};
use crate::read::spirv::Module;
use crate::read::spirv::flow::{ArrayAccess, Program, Ranges, TooComplex, UpperBound};
use crate::{Finding, Location, Report, Rule};

/// Limits that change together get different factors, so that a bound by the wrong one does not keep up by chance.
const FACTORS: [i128; 12] = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];

/// Identifies an array access across the builds of one source.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    line: Option<Location>,
    /// How many accesses come before it on that line.
    ordinal: usize,
}

/// An array access whose largest index is the last of its array.
struct Candidate {
    site: Site,
    array: String,
    length: u32,
}

/// A candidate in a build in which its array has another length.
struct Resized<'a> {
    candidate: &'a Candidate,
    /// The value that the first of the changed limits has in that build.
    limit_value: i128,
    length: u32,
    largest: Option<UpperBound>,
    bound: Option<Location>,
}

impl Resized<'_> {
    /// Whether the largest index is the last of an array of this length.
    fn ends_at(&self, length: u32) -> bool {
        self.largest.is_some_and(|largest| largest.value + 1 == i64::from(length))
    }

    fn falls_short(&self) -> bool {
        self.largest.is_some_and(|largest| largest.value + 1 < i64::from(self.length))
    }

    /// Whether the largest index is known, and was computed without rounding.
    fn is_exact(&self) -> bool {
        self.largest.is_some_and(|largest| !largest.rounded)
    }
}

pub(super) fn check<'p>(
    contract: &Contract,
    context: &ModuleContext<'_>,
    module: &Module,
    program: impl Fn() -> Result<&'p Program, TooComplex>,
    report: &mut Report,
) {
    let Some(source) = &context.source else { return };
    let mut arrays = module.declarations.globals().filter(|instruction| instruction.is(Op::TypeArray));
    let has_sized_array = arrays.any(|array| module.declarations.default_value(array.word(2)).is_some());
    if !has_sized_array || contract.constants.is_empty() {
        return;
    }
    let program = match program() {
        Ok(program) => program,
        Err(error) => return report.add_unverified(context.file, format!("its bounds were not checked: {error}")),
    };
    let mut ranges = Ranges::new(program);
    let mut candidates = Vec::new();
    let mut overruns = Vec::new();
    for (site, access) in sites(context, module, program) {
        let Some(largest) = ranges.largest(access) else { continue };
        let length = access.length;
        // A length of 1 is a common way to write an unsized array.
        let has_real_length = length > 1 && !access.is_specialized;
        if largest.value + 1 == i64::from(length) {
            candidates.push(Candidate { site, array: access.array_name(module), length });
        } else if largest.is_counted && largest.value >= i64::from(length) && has_real_length {
            let bound = context.locate(module, largest.bound);
            overruns.push(Overrun { site, array: access.array_name(module), length, largest: largest.value, bound });
        }
    }
    let recompiler = Recompiler { context, source };
    overrun::check(contract, &recompiler, &overruns, report);
    if ranges.gave_up {
        let message = "one of its indices takes too many steps to compute for its bound to be found";
        report.add_unverified(context.file, message);
    }
    if !candidates.is_empty() {
        report.checked.bounds += candidates.len();
        let lengths = candidates.iter().map(|candidate| candidate.length).collect();
        recompiler.bisect(&limits(contract, source, &lengths), candidates.iter().collect(), report);
    }
}

fn sites<'p>(context: &ModuleContext<'_>, module: &Module, program: &'p Program) -> Vec<(Site, &'p ArrayAccess)> {
    let mut counts = HashMap::new();
    let with_site = |access: &'p ArrayAccess| {
        let ordinal = *counts.entry(access.place).and_modify(|count| *count += 1).or_insert(0);
        (Site { line: context.locate(module, access.place), ordinal }, access)
    };
    program.array_accesses.iter().map(with_site).collect()
}

/// What a message calls an array.
fn array_title(name: &str) -> String {
    if name.is_empty() { "an array".into() } else { format!("`{name}`") }
}

/// Compiles one source with other values of its limits.
struct Recompiler<'a> {
    context: &'a ModuleContext<'a>,
    source: &'a ModuleSource<'a>,
}

impl Recompiler<'_> {
    /// Changes all the limits at once, which clears a correct shader with one build. If some candidates remain
    /// suspect, it tries each half of the limits.
    fn bisect(&self, limits: &[Limit], mut suspects: Vec<&Candidate>, report: &mut Report) {
        match *limits {
            [] => return,
            [limit] => return self.check_limit(limit, &suspects, report),
            _ => {}
        }
        let with_factors = limits.iter().zip(FACTORS.iter().cycle());
        let scaled: Vec<_> =
            with_factors.map(|(&limit, factor)| Limit { value: limit.value * factor, ..limit }).collect();
        if let Some(resized) = self.resize(&scaled, &suspects) {
            let lagging = resized.iter().filter(|resized| !resized.ends_at(resized.length));
            suspects = lagging.map(|resized| resized.candidate).collect();
        }
        if !suspects.is_empty() {
            let (first, second) = limits.split_at(limits.len() / 2);
            self.bisect(first, suspects.clone(), report);
            self.bisect(second, suspects, report);
        }
    }

    /// Reports the suspects whose arrays follow one limit while their bounds do not.
    fn check_limit(&self, limit: Limit, suspects: &[&Candidate], report: &mut Report) {
        // A multiple keeps every division exact. The neighbours are for a shader that compiles only near today's
        // value. The far multiple is for a constant that reaches an ID indirectly, and clashes at the nearer values.
        let [near_multiple, .., far_multiple] = FACTORS.map(|factor| limit.value * factor);
        let values = [near_multiple, limit.value + 1, limit.value - 1, far_multiple];
        let resize = |value| Some((value, self.resize(&[Limit { value, ..limit }], suspects)?));
        let Some((tried, mut resized)) = values.into_iter().filter(|&value| value > 0).find_map(resize) else {
            let name = &limit.constant.name;
            let message = format!("its bounds were not checked against `{name}`: it compiles at no other value");
            return report.add_unverified(self.context.file, message);
        };
        // Rounding alone can keep a sound bound where it was after a small change, or leave it short after any.
        let is_multiple = tried == near_multiple || tried == far_multiple;
        resized.retain(|resized| is_multiple || resized.is_exact());
        let (mut literals, mut moved): (Vec<_>, Vec<_>) =
            resized.into_iter().partition(|resized| resized.ends_at(resized.candidate.length));
        // A bound that moved too little may have met another bound, far from today's value. A small step tells which.
        moved.retain(|resized| is_multiple && resized.is_exact() && resized.falls_short());
        if !moved.is_empty() {
            let moved: Vec<_> = moved.iter().map(|resized| resized.candidate).collect();
            let stepped = self.resize(&[Limit { value: limit.value + 1, ..limit }], &moved).unwrap_or_default();
            literals.extend(stepped.into_iter().filter(Resized::falls_short));
        }
        self.report_literals(limit, literals, report);
    }

    /// Adds one finding for each bound, however many accesses it serves.
    fn report_literals(&self, limit: Limit, literals: Vec<Resized>, report: &mut Report) {
        let name = &limit.constant.name;
        let mut findings: BTreeMap<(Location, String), (Finding, BTreeSet<Location>)> = BTreeMap::new();
        for Resized { candidate, limit_value, length, largest, bound } in literals {
            let Some(largest) = largest.map(|largest| largest.value) else { continue };
            let message = format!(
                "a number stands in for `{name}`: this bound stops at index {}, the last of {} only while \
                 `{name}` is {}",
                candidate.length - 1,
                array_title(&candidate.array),
                limit.value
            );
            let note = format!(
                "with `{name}` at {limit_value}, the array has {length} elements and the largest index is {largest}"
            );
            let location = self.location_of(bound, &candidate.site);
            let access = candidate.site.line.clone().filter(|line| *line != location);
            let finding = Finding::new(Rule::Literal, location.clone(), message.clone())
                .note(note)
                .help(format!("compute the bound and the index from `{name}`"));
            let (_, accesses) = findings.entry((location, message)).or_insert((finding, BTreeSet::new()));
            accesses.extend(access);
        }
        for (finding, accesses) in findings.into_values() {
            report.add(accesses.into_iter().fold(finding, |finding, access| finding.related(access, "the index")));
        }
    }

    /// Where a finding goes: to the bound if its line is known, or else to the access, or else to the file.
    fn location_of(&self, bound: Option<Location>, site: &Site) -> Location {
        bound.or_else(|| site.line.clone()).unwrap_or_else(|| Location::file(self.context.file))
    }

    /// The module with the limits at the given values, if it compiles and can be analysed.
    fn compile(&self, changed: &[Limit]) -> Option<(Module, Program)> {
        let literal = |limit: &Limit| Value::Int(limit.constant.value.scalar(), limit.value).to_glsl();
        let overrides: Vec<_> = changed.iter().map(|limit| (&*limit.constant.name, literal(limit))).collect();
        let module = Module::from_words((self.source.recompile)(&overrides).ok()?).ok()?;
        let program = Program::new(&module).ok()?;
        Some((module, program))
    }

    /// The suspects whose arrays have another length with the limits at the given values, if that compiles.
    fn resize<'c>(&self, changed: &[Limit], suspects: &[&'c Candidate]) -> Option<Vec<Resized<'c>>> {
        let (module, program) = self.compile(changed)?;
        let sites: HashMap<Site, &ArrayAccess> = sites(self.context, &module, &program).into_iter().collect();
        let mut ranges = Ranges::new(&program);
        let resized = |&candidate: &&'c Candidate| {
            let access = sites.get(&candidate.site).filter(|access| access.length != candidate.length)?;
            let largest = ranges.largest(access);
            let bound = largest.and_then(|largest| self.context.locate(&module, largest.bound));
            Some(Resized { candidate, limit_value: changed[0].value, length: access.length, largest, bound })
        };
        Some(suspects.iter().filter_map(resized).collect())
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
