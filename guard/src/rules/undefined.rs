//! `undefined`: a constant's value is undefined in GLSL, or `#if` tests a `const`, which it reads as 0.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{ConstantKind, Contract, Diagnostic, DiagnosticKind};

use crate::read::declarators::Level;
use crate::read::glsl::scan::ShaderScan;
use crate::read::names::SharedNames;
use crate::read::uses::Form;
use crate::{Error, Finding, Location, Report, Rule};

/// Reports what the contract's evaluator refused at the top level of a file.
pub(crate) fn check_diagnostics(diagnostics: &[Diagnostic], report: &mut Report) {
    for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.kind == DiagnosticKind::Undefined) {
        let Error { location, message } = diagnostic.into();
        report.add(
            Finding::new(Rule::Undefined, location, message)
                .note("each compiler may give another result, without a warning"),
        );
    }
}

/// Reports the constants inside functions, and the conditionals. `declared` is what the shader declares.
pub(crate) fn check_shader(scan: &ShaderScan, declared: &Contract, shared: &SharedNames, report: &mut Report) {
    let locals = || scan.declarators.iter().filter(|declarator| declarator.level == Level::Local);
    let local_names: HashSet<&str> = locals().map(|declarator| scan.name(declarator)).collect();
    for declarator in locals().filter(|declarator| declarator.form == Form::Fixed) {
        let initializer = declarator.initializer(&scan.words);
        let words = &scan.words[initializer.clone()];
        // A local may hide the global of its name, whose value the evaluator would take.
        if words.iter().all(|word| !local_names.contains(word.text)) && !words.is_empty() {
            let value = declared.evaluate_tokens(scan.preprocessed, &scan.preprocessed.tokens[initializer]);
            check_diagnostics(value.err().as_slice(), report);
        }
    }

    let fixed = scan.declarators.iter().filter(|declarator| declarator.form == Form::Fixed);
    let consts: HashMap<&str, usize> = fixed.map(|declarator| (scan.name(declarator), declarator.name)).collect();
    for tested in scan.preprocessed.tested.iter().filter(|tested| !tested.defined) {
        let (name, location) = (&tested.name, scan.place(tested.span));
        let (declaration, is_macro) = match (shared.exact(name), consts.get(&**name)) {
            (Some(constant), _) => (Location::from(&constant.location), constant.kind == ConstantKind::Define),
            (None, Some(&word)) if tested.by_value => (scan.place_of(word), false),
            _ => continue,
        };
        let is_reported =
            report.findings.iter().any(|found| found.rule == Rule::Undefined && found.location == location);
        let (message, help) = match (is_macro, tested.by_value) {
            _ if is_reported => continue,
            (true, false) => continue,
            (true, true) => (
                format!("`#if` reads `{name}` as 0, since its header is not included here"),
                "include the header first",
            ),
            (false, true) => (format!("`#if` reads `{name}` as 0, since it is a `const` and not a macro"), USE_IF),
            (false, false) => {
                (format!("`{name}` is never defined for the preprocessor, since it is a `const`"), USE_IF)
            }
        };
        report.add(Finding::new(Rule::Undefined, location, message).related(declaration, "declared here").help(help));
    }
}

const USE_IF: &str = "use a plain `if`, which the compiler folds, or make the constant a `#define`";
