//! The report for programs: JSON, SARIF 2.1.0, and the workflow commands of GitHub Actions.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Report, Unverified};
use crate::paths::relative;
use crate::{Finding, Location, Rule};

pub(super) fn json(report: &Report) -> String {
    let entry_at = |location: &Location, message: &str| {
        let column = location.columns.map(|(start, _)| start);
        json!({ "file": location.file, "line": location.line, "column": column, "message": message })
    };
    let finding = |finding: &Finding| {
        let mut entry = entry_at(&finding.location, &finding.message);
        entry["rule"] = finding.rule.name().into();
        entry["severity"] = "error".into();
        entry["related"] = finding.related.iter().map(|(location, label)| entry_at(location, label)).collect();
        entry["notes"] = json!(finding.notes);
        entry["help"] = json!(finding.help);
        entry
    };
    let findings: Value = report.findings.iter().map(finding).collect();
    let errors: Value = report.errors.iter().map(|error| entry_at(&error.location, &error.message)).collect();
    let unverified_entry =
        |entry: &Unverified| json!({ "file": entry.file, "message": entry.message, "accepted": entry.accepted });
    let unverified: Value = report.unverified.iter().map(unverified_entry).collect();
    format!(
        "{:#}\n",
        json!({ "findings": findings, "errors": errors, "unverified": unverified, "checked": report.checked })
    )
}

/// A file as seen from the root of the repository, as code scanning and annotations want it.
fn in_repository(folder: &Path, file: &str) -> String {
    let root = std::env::var_os("GITHUB_WORKSPACE").map_or_else(|| PathBuf::from("."), PathBuf::from);
    relative(&root, &folder.join(file))
}

/// The message with its notes and its fix.
fn full_text(finding: &Finding) -> String {
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let related = finding.related.iter().map(|(location, label)| format!("{location}: {label}"));
    let lines = [finding.message.clone()].into_iter().chain(related).chain(finding.notes.clone()).chain(help);
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn sarif(report: &Report, folder: &Path) -> String {
    // In SARIF's plain text, brackets make links and braces make placeholders.
    let text = |text: &str| {
        let unlinked = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
        json!({ "text": unlinked.replace('{', "{{").replace('}', "}}") })
    };
    let place = |location: &Location| {
        let mut physical = json!({ "artifactLocation": { "uri": uri(&in_repository(folder, &location.file)) } });
        // Code scanning shows no result without a region.
        physical["region"] = json!({ "startLine": location.line.unwrap_or(1).max(1) });
        if let Some((start, end)) = location.columns {
            physical["region"]["startColumn"] = start.into();
            physical["region"]["endColumn"] = end.into();
        }
        json!({ "physicalLocation": physical })
    };
    let result = |finding: &Finding| {
        let related = finding.related.iter().enumerate().map(|(id, (location, label))| {
            json!({ "id": id, "physicalLocation": place(location)["physicalLocation"], "message": text(label) })
        });
        json!({
            "ruleId": finding.rule.name(),
            "ruleIndex": finding.rule as usize,
            "level": "error",
            "message": text(&full_text(finding)),
            "locations": [place(&finding.location)],
            "relatedLocations": related.collect::<Value>(),
        })
    };
    let notice = |level: &str, at: &Location, message: &str| {
        let message = text(message);
        json!({ "level": level, "message": message, "locations": [place(at)] })
    };
    let errors = report.errors.iter().map(|error| notice("error", &error.location, &error.message));
    let unverified = report.unverified.iter().map(|entry| notice("note", &Location::file(&entry.file), &entry.message));
    let rules = Rule::ALL.map(|rule| json!({ "id": rule.name(), "shortDescription": { "text": rule.summary() } }));
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "shaderpact-guard", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": report.findings.iter().map(result).collect::<Value>(),
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": errors.chain(unverified).collect::<Value>(),
            }],
            "properties": { "checked": report.checked },
        }],
    });
    format!("{log:#}\n")
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

pub(super) fn github(report: &Report, folder: &Path) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut out = String::new();
    let mut annotate = |level: &str, title: &str, location: &Location, message: &str| {
        let file = property(&in_repository(folder, &location.file));
        let line = location.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let columns = location.columns.map(|(start, end)| format!(",col={start},endColumn={end}")).unwrap_or_default();
        _ = writeln!(out, "::{level} file={file}{line}{columns},title={}::{}", property(title), data(message));
    };
    for finding in &report.findings {
        annotate("error", &format!("guard: {}", finding.rule), &finding.location, &full_text(finding));
    }
    for error in &report.errors {
        annotate("error", "guard: cannot check", &error.location, &error.message);
    }
    for entry in &report.unverified {
        annotate("notice", "guard: unverified", &Location::file(&entry.file), &entry.message);
    }
    out
}
