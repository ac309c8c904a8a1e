//! `assertion`: an `@assert` is false.

use shaderpact_contract::Contract;

use crate::{Finding, Location, Report, Rule};

/// Reports the false assertions of the contract, or of what a shader declares beside it.
pub(crate) fn check(declared: &Contract, report: &mut Report) {
    for assertion in declared.assertions.iter().filter(|assertion| !assertion.holds) {
        let named: Vec<_> = assertion.depends_on.iter().filter_map(|name| declared.constant(name)).collect();
        let values: Vec<String> =
            named.iter().map(|constant| format!("{} is {}", constant.name, constant.value)).collect();
        let mut message = format!("`{}` is false", assertion.location.text().trim());
        if !values.is_empty() {
            message += &format!(" ({})", values.join(", "));
        }
        if !assertion.reason.is_empty() {
            message += &format!(": {}", assertion.reason);
        }
        let finding = Finding::new(Rule::Assertion, Location::from(&assertion.location), message)
            .help("choose a value that satisfies it, or change the code that depends on it and then the assertion");
        report.add(named.iter().fold(finding, |finding, constant| {
            finding.related(Location::from(&constant.location), format!("this is {}", constant.value))
        }));
    }
}
