//! Loops that run past the end of an array, because a limit has changed and a number has not.

use std::collections::HashMap;

use shaderpact_contract::Contract;

use super::limits::{Limit, limits};
use super::{FACTORS, Recompiler, Site, array_title, sites};
use crate::read::spirv::flow::Ranges;
use crate::{Finding, Location, Report, Rule};

/// An array access by a loop's counter, whose bound lies past the end of the array.
pub(super) struct Overrun {
    pub site: Site,
    pub array: String,
    pub length: u32,
    pub largest: i64,
    pub bound: Option<Location>,
}

/// Reports each overrun in which either the array or the bound follows a limit, and the other does not.
pub(super) fn check(contract: &Contract, recompiler: &Recompiler<'_>, overruns: &[Overrun], report: &mut Report) {
    if overruns.is_empty() {
        return;
    }
    let lengths = overruns.iter().map(|overrun| overrun.length).collect();
    for limit in limits(contract, recompiler.source, &lengths) {
        let name = &limit.constant.name;
        let Some((module, program)) = recompiler.compile(&[Limit { value: limit.value * FACTORS[0], ..limit }]) else {
            let message =
                format!("a loop runs past the end of an array, and it compiles at no other value of `{name}`");
            report.add_unverified(recompiler.context.file, message);
            continue;
        };
        let array_accesses: HashMap<_, _> = sites(recompiler.context, &module, &program).into_iter().collect();
        let mut ranges = Ranges::new(&program);
        for Overrun { site, array, length, largest, bound } in overruns {
            let Some(access) = array_accesses.get(site) else { continue };
            let length_follows = access.length != *length;
            let bound_follows = ranges.largest(access).is_some_and(|now| now.value != *largest);
            let (follows, stays) = match (length_follows, bound_follows) {
                (true, false) => ("the array's length", "the bound"),
                (false, true) => ("the bound", "the array's length"),
                _ => continue,
            };
            let message = format!(
                "this loop reaches index {largest} of {}, which has {length} elements: {follows} follows `{name}`, and \
                 {stays} does not",
                array_title(array)
            );
            let finding = Finding::new(Rule::Literal, recompiler.location_of(bound.clone(), site), message);
            report.add(finding.help(format!("compute {stays} from `{name}`")));
        }
    }
}
