//! The report as rustc would print it.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use shaderpact_contract::Source;

use super::{Checked, Report, counted};
use crate::Location;
use crate::paths::relative;

/// The findings, the errors and what is unverified.
pub(super) fn entries(report: &Report, folder: &Path, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    let mut excerpts = Excerpts { folder, lines: HashMap::new() };
    let mut out = String::new();
    let mut print = |group: Group| _ = writeln!(out, "{}\n", renderer.render(&[group]));
    for finding in &report.findings {
        let title = Level::ERROR.primary_title(&finding.message).id(finding.rule.name());
        let mut group = Group::with_title(title).element(excerpts.element(&finding.location, None));
        group = group.elements(finding.related.iter().map(|(location, label)| excerpts.element(location, Some(label))));
        group = group.elements(finding.notes.iter().map(|note| Level::NOTE.message(printable(note))));
        print(group.elements(finding.help.iter().map(|help| Level::HELP.message(printable(help)))));
    }
    for error in &report.errors {
        print(Level::ERROR.primary_title(&error.message).element(excerpts.element(&error.location, None)));
    }
    let mut unverified: BTreeMap<(bool, &str), Vec<String>> = BTreeMap::new();
    for entry in &report.unverified {
        unverified.entry((entry.accepted, &entry.message)).or_default().push(excerpts.path(&entry.file));
    }
    for ((accepted, message), files) in unverified {
        let name = if accepted { "unverified (accepted)" } else { "unverified" };
        let title = Level::NOTE.with_name(name).primary_title(message);
        print(title.elements(files.into_iter().map(Origin::path)));
    }
    out
}

/// Replaces control characters, so that text from a user's file cannot control the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

pub(super) fn summary(report: &Report) -> String {
    let Checked {
        constants,
        assertions,
        sources,
        skipped_sources,
        modules,
        blocks,
        structs,
        descriptors,
        all_blocks,
        host_structs,
        copied_constants,
        bounds,
        gated_reads,
        pipelines,
        host_files,
        locked_uses,
        waived,
    } = report.checked;
    let list = |counts: &[(usize, &str)]| {
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        counts.map(|&(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(", ")
    };
    let contract = list(&[(constants, "constant"), (assertions, "assertion")]);
    let rest = list(&[
        (modules, "module"),
        (structs, "struct"),
        (descriptors, "descriptor"),
        (bounds, "bound"),
        (gated_reads, "gated read"),
        (pipelines, "pipeline"),
        (host_files, "host file"),
        (host_structs, "pair"),
        (copied_constants, "copied constant"),
        (locked_uses, "locked use"),
    ]);
    let parts = [contract, fraction(sources, sources + skipped_sources, "source"), rest];
    let mut checked = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
    if all_blocks > 0 {
        _ = write!(checked, "\ncompared {blocks} of {} with the contract or the host", counted(all_blocks, "block"));
    }
    let mut verdict = match report.passed() {
        true => "passed".to_owned(),
        false => format!("failed: {}", list(&[(report.findings.len(), "finding"), (report.errors.len(), "error")])),
    };
    for (count, word) in [(waived, "waived"), (report.unverified.len(), "unverified")] {
        if count > 0 {
            _ = write!(verdict, ", {count} {word}");
        }
    }
    if checked.is_empty() { verdict + "\n" } else { format!("checked {checked}\n{verdict}\n") }
}

/// A part of a whole, such as `1 of 2 sources`, or nothing if there are none.
fn fraction(part: usize, whole: usize, noun: &str) -> String {
    if whole == 0 { String::new() } else { format!("{part} of {}", counted(whole, noun)) }
}

/// The lines of the files that a report points into.
struct Excerpts<'a> {
    folder: &'a Path,
    lines: HashMap<String, Vec<String>>,
}

impl Excerpts<'_> {
    /// A file as seen from the working directory, so that an editor or a terminal can open it.
    fn path(&self, file: &str) -> String {
        let path = self.folder.join(file);
        let short = relative(Path::new("."), &path);
        if path.is_absolute() && short.starts_with("..") { path.display().to_string() } else { short }
    }

    fn element<'a>(&mut self, location: &Location, label: Option<&'a String>) -> Element<'a> {
        let path = self.path(&location.file);
        let line = location.line.and_then(|number| self.line(&location.file, number));
        let number = location.line.map(|number| number as usize);
        let Some((number, line)) = number.zip(line) else {
            return match label {
                Some(label) => Level::NOTE.message(printable(&format!("{path}: {label}"))).into(),
                None => number.into_iter().fold(Origin::path(path), Origin::line).into(),
            };
        };
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        let annotation = kind.span(marked_bytes(&line, location.columns)).label(label.map(String::as_str));
        Snippet::source(line).path(path).line_start(number).annotation(annotation).into()
    }

    fn line(&mut self, file: &str, number: u32) -> Option<String> {
        let read = || {
            Source::read(self.folder.join(file))
                .map(|source| source.text().replace("\r\n", "\n").split(['\n', '\r']).map(str::to_owned).collect())
        };
        let lines = self.lines.entry(file.to_owned()).or_insert_with(|| read().unwrap_or_default());
        lines.get((number as usize).checked_sub(1)?).cloned()
    }
}

/// The bytes of a line that are in the columns or, without columns, the whole line without the space around it.
fn marked_bytes(line: &str, columns: Option<(u32, u32)>) -> Range<usize> {
    let byte =
        |column: u32| line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(at, _)| at);
    let indent = line.len() - line.trim_start().len();
    columns.map_or(indent..indent + line.trim().len(), |(start, end)| byte(start)..byte(end))
}
