//! `vacuous`: a path, gate, pipeline or waiver matches nothing, or nothing was checked.
//!
//! The `ungated` rule reports the gates that match nothing, since it sees the modules.

use crate::config::{DeclarationRef, Listed};
use crate::waiver::Waiver;
use crate::{Config, Finding, Location, Report, Rule};

fn add(report: &mut Report, location: &Location, message: String, help: &str) {
    report.add(Finding { waivable: false, ..Finding::new(Rule::Vacuous, location.clone(), message).help(help) });
}

/// Reports a path under which no `wanted` was found.
pub(crate) fn unmatched(listed: &Listed, wanted: &str, exists: bool, report: &mut Report) {
    let Listed { path, location } = listed;
    let message = if exists { format!("`{path}` holds no {wanted}") } else { format!("`{path}` does not exist") };
    add(report, location, message, "correct the path, or remove it; paths are relative to the configuration");
}

/// Reports a name that is not one of the shaders that were checked.
pub(crate) fn no_such_shader(listed: &Listed, report: &mut Report) {
    let message = format!("`{}` is not a shader, a variant or a module that is checked", listed.path);
    add(report, &listed.location, message, "correct the name; a variant is written `file#name`");
}

/// Reports a `file#name` that names nothing. `what` is the noun for what it should have named.
pub(crate) fn no_such_declaration(named: &DeclarationRef, what: &str, report: &mut Report) {
    let message = format!("{} declares no {what} `{}`", named.file, named.name);
    add(report, &named.location, message, "if it was renamed or moved, correct this entry; if it is gone, remove it");
}

/// Reports a name in the configuration that no pipeline has. `what` is the noun, with its article, for what it should
/// be.
pub(crate) fn no_such_part(name: &Listed, what: &str, report: &mut Report) {
    let message = format!("`{}` is not {what}", name.path);
    add(report, &name.location, message, "if it was renamed, correct this entry; if it is gone, remove it");
}

pub(crate) fn empty_pipeline(location: &Location, report: &mut Report) {
    add(report, location, "this pipeline has no stages".to_owned(), "list its stages, or remove it");
}

pub(crate) fn unused_waiver(waiver: &Waiver, report: &mut Report) {
    let message = format!("this waiver of `{}` sets aside no finding", waiver.rule);
    add(report, &waiver.location, message, "remove it, or move it to the line of the finding or the one above");
}

/// Reports a check that could not have failed.
pub(crate) fn nothing_checked(config: &Config, why: &str, report: &mut Report) {
    let help = "name the shared headers under `contract`, and the folders of their users under `shaders` and `host`";
    add(report, &Location::file(&config.name), format!("nothing was checked: {why}"), help);
}
