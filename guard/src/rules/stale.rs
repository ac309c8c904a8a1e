//! `stale`: a prebuilt module is not what its source gives now.

mod interface;

use std::collections::BTreeMap;

use shaderpact_contract::Contract;

pub(crate) use self::interface::{Mismatch, mismatches, partners};
use crate::{Finding, Location, Report, Rule};

/// The finding for a module that differs from what its source compiles to.
pub(crate) fn differs(module: &str, source: &str, mismatch: Mismatch) -> Finding {
    let message = format!("this module was not built from {source} as it is now: {}", mismatch.message);
    let help = "rebuild the module; if its build has other macros or flags, list that build's `build-log`, \
        or give its source a `[[variant]]` and name that in a `[[module]]`";
    Finding {
        notes: Vec::from_iter(mismatch.table),
        ..Finding::new(Rule::Stale, Location::file(module), message).help(help)
    }
}

/// The finding for a module that is unchanged since the lock was written, while the code of its source has changed.
pub(crate) fn source_changed(module: &str, source: &str) -> Finding {
    not_rebuilt(module, format!("the code of {source} has changed since the lock was written, and this module has not"))
}

/// The findings for a module that is unchanged since the lock was written, one for each constant that has changed.
pub(crate) fn constants_changed(
    module: &str,
    built_with: &BTreeMap<String, String>,
    contract: &Contract,
) -> Vec<Finding> {
    let changed = |(name, then): (&String, &String)| {
        let constant = contract.constant(name).filter(|constant| constant.value.to_glsl() != *then)?;
        let now = constant.value.to_glsl();
        let message = format!("this module was built when `{name}` was {then}, and the contract now says {now}");
        Some(not_rebuilt(module, message).related(Location::from(&constant.location), "changed since"))
    };
    built_with.iter().filter_map(changed).collect()
}

fn not_rebuilt(module: &str, message: String) -> Finding {
    let help = format!("rebuild the module; if the rebuild is byte-identical, run `guard bless {module}`");
    Finding::new(Rule::Stale, Location::file(module), message).help(help)
}

/// Reports a module that may have been built before the last edit of its source, or after it.
pub(crate) fn order_unknown(module: &str, report: &mut Report) {
    let message = "nothing proves that this module was built from its present source; rebuild it if in doubt";
    report.add_unverified(module, message);
}
