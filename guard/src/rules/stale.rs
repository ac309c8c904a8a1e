//! `stale`: a constant that a prebuilt module's source uses has changed, and the module has not.

use std::collections::BTreeMap;

use shaderpact_contract::Contract;

use crate::{Finding, Location, Report, Rule};

/// The findings for a module that is, byte for byte, the one in the lock, which says what it was built with.
pub(crate) fn check(module: &str, built_with: &BTreeMap<String, String>, contract: &Contract, report: &mut Report) {
    for (name, then) in built_with {
        let Some(constant) = contract.constant(name).filter(|constant| constant.value.to_glsl() != *then) else {
            continue;
        };
        let message = format!(
            "this module was built when `{name}` was {then}, and the contract now says {}",
            constant.value.to_glsl()
        );
        report.add(
            Finding::new(Rule::Stale, Location::file(module), message)
                .related(Location::from(&constant.location), "changed since")
                .help(format!("rebuild the module; if the rebuild is byte-identical, run `guard bless {module}`")),
        );
    }
}
