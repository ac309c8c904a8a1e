//! The cases of `tests/drift/cases.toml`: edits that compile and draw the wrong picture, and edits that are harmless.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;

use crate::support::Sandbox;

#[derive(Deserialize)]
struct Suite {
    case: Vec<Case>,
}

/// A source, and the flags to compile it with.
type Builds = Vec<Vec<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    rule: String,
    file: String,
    lock: bool,
    bless_after: bool,
    /// Whether glslc takes the edited tree. If so, the guard must have no error either.
    compiles: Option<bool>,
    compile_beside: Builds,
    compile_before: Builds,
    edit: Vec<(String, String, String)>,
    write: BTreeMap<String, String>,
    compile_after: Builds,
    rebuild: Builds,
    windows: Vec<String>,
}

fn compile(tree: &Sandbox, builds: &Builds, keep_sources: bool) {
    for build in builds {
        tree.glslc(&build[0], &build[1..].iter().map(String::as_str).collect::<Vec<_>>());
    }
    builds.iter().filter(|_| !keep_sources).for_each(|build| _ = tree.remove(&build[0]));
}

/// How the guard fell short on a case, if it did.
fn fault(case: &Case) -> Option<String> {
    let tree = Sandbox::drift();
    compile(&tree, &case.compile_beside, true);
    if case.lock {
        tree.bless();
    }
    compile(&tree, &case.compile_before, false);
    case.edit.iter().for_each(|(name, old, new)| _ = tree.edit(name, old, new));
    case.write.iter().for_each(|(name, text)| _ = tree.write(name, text));
    compile(&tree, &case.compile_after, false);
    compile(&tree, &case.rebuild, true);
    case.windows
        .iter()
        .for_each(|name| _ = tree.write(name, format!("\u{feff}{}", tree.read(name).replace('\n', "\r\n"))));
    if case.bless_after {
        tree.guard().bless(&[], false);
    }
    let report = tree.guard().check();
    let is_right = match &*case.rule {
        "clean" => report.passed(),
        rule => report.findings.iter().any(|finding| finding.rule.name() == rule && finding.location.file == case.file),
    };
    let is_right = is_right && (report.errors.is_empty() || case.compiles == Some(false));
    (!is_right).then(|| format!("{}: wanted {} {}, got\n{}", case.name, case.rule, case.file, tree.render(&report)))
}

#[test]
fn every_drift_is_caught_and_every_harmless_edit_passes() {
    let Suite { case: cases } = toml::from_str(include_str!("../drift/cases.toml")).unwrap();
    let faults: Vec<String> = cases.par_iter().filter_map(fault).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}
