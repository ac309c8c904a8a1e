//! `assertion`: an `@assert` is false.

use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind};

use crate::{Error, Finding, Location, Report, Rule};

/// Whether a diagnostic is about an `@assert`. Such a diagnostic leaves every declaration of the contract intact.
pub(crate) fn is_about_assertion(diagnostic: &Diagnostic) -> bool {
    let is_in_comment = |place: &shaderpact_contract::Location| {
        place.source.text()[..place.span.end].rsplit(['\n', '\r']).next().is_some_and(|line| line.contains("@assert"))
    };
    diagnostic.kind == DiagnosticKind::Assertion || diagnostic.location.as_ref().is_some_and(is_in_comment)
}

/// Reports the assertions that are neither true nor false, such as one that names a constant that is gone.
pub(crate) fn check_diagnostics(diagnostics: &[Diagnostic], report: &mut Report) {
    let is_unevaluated =
        |diagnostic: &&Diagnostic| matches!(diagnostic.kind, DiagnosticKind::Syntax | DiagnosticKind::Unsupported);
    let unevaluated = diagnostics.iter().filter(is_unevaluated).filter(|diagnostic| is_about_assertion(diagnostic));
    for Error { location, message } in unevaluated.map(Error::from) {
        let finding = Finding::new(Rule::Assertion, location, format!("this assertion cannot be evaluated: {message}"));
        report.add(finding.help("write `// @assert CONDITION, \"reason\"`, with constants that are declared"));
    }
}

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
