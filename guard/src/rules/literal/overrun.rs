//! Loops that run past the end of an array, because a limit has changed and a number has stayed behind.

use std::collections::HashMap;

use shaderpact_contract::{Contract, Value};

use super::{FACTORS, Site, limits, sites};
use crate::read::spirv::Module;
use crate::read::spirv::flow::{Program, Ranges};
use crate::rules::subject::Subject;
use crate::{Finding, Location, Report, Rule};

/// An indexing by a loop's counter, whose bound lies past the end of the array.
pub(super) struct Overrun {
    pub site: Site,
    pub array: String,
    pub length: u32,
    pub largest: i64,
    pub bound: Option<Location>,
}

/// Reports those of which only the array or only the bound follows the limits.
pub(super) fn check(contract: &Contract, subject: &Subject<'_>, overruns: &[Overrun], report: &mut Report) {
    let Some(source) = subject.source.filter(|_| !overruns.is_empty()) else { return };
    let lengths = overruns.iter().map(|overrun| overrun.length).collect();
    for (limit, value) in limits(contract, subject, &lengths) {
        let changed = Value::Int(limit.value.scalar(), value * FACTORS[0]).to_glsl();
        let Some(module) = source(&[(&limit.name, changed)]).ok().and_then(|words| Module::from_words(words).ok())
        else {
            continue;
        };
        let Ok(program) = Program::new(&module) else { continue };
        let indexings: HashMap<_, _> = sites(subject, &module, &program).into_iter().collect();
        let mut ranges = Ranges::new(&program);
        for Overrun { site, array, length, largest, bound } in overruns {
            let Some(indexing) = indexings.get(site) else { continue };
            let bound_follows = ranges.largest(indexing).is_some_and(|now| now.value != *largest);
            let (follows, stays) = match (indexing.length != *length, bound_follows) {
                (true, false) => ("the array's length", "the bound"),
                (false, true) => ("the bound", "the array's length"),
                _ => continue,
            };
            let array = if array.is_empty() { "an array".into() } else { format!("`{array}`") };
            let message = format!(
                "this loop reaches index {largest} of {array}, which has {length} elements: {follows} follows `{}`, and {stays} does not",
                limit.name
            );
            let location = bound.clone().or_else(|| site.0.clone()).unwrap_or_else(|| Location::file(subject.file));
            report.add(
                Finding::new(Rule::Literal, location, message).help(format!("compute {stays} from `{}`", limit.name)),
            );
        }
    }
}
