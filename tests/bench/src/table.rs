//! Markdown tables of figures.

use std::fmt;

use crate::session::Run;

pub struct Table {
    title: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<String>,
}

impl Table {
    pub fn new(title: &'static str, columns: impl IntoIterator<Item = &'static str>) -> Self {
        Self { title, columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    /// Makes a table with one row for each run, and one column for each `(heading, figure)`.
    pub fn of_runs(title: &'static str, runs: &[Run], figures: &[(&'static str, &str)]) -> Self {
        let mut table = Self::new(title, figures.iter().map(|&(heading, _)| heading));
        for run in runs {
            let label = format!("{}, {}, {}", run.scene, run.mode, run.renderer);
            table.row(&label, figures.iter().map(|(_, figure)| number(run.figure(figure))));
        }
        table
    }

    pub fn row(&mut self, label: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push(format!("| {label} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | ")));
    }
}

/// A table without rows prints nothing.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n### {}\n\n| Scene | {} |", self.title, self.columns.join(" | "))?;
        writeln!(f, "|---|{}\n{}", "--:|".repeat(self.columns.len()), self.rows.join("\n"))
    }
}

/// Formats a figure with about three significant digits, or as a dash if it was not measured.
pub fn number(value: f64) -> String {
    if value.is_nan() {
        return "–".into();
    }
    let decimals = if value.fract() == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) };
    format!("{value:.0$}", decimals as usize)
}

pub fn at_least(ratio: f64, target: f64) -> String {
    against_target(ratio, "≥", target, ratio >= target)
}

pub fn at_most(ratio: f64, target: f64) -> String {
    against_target(ratio, "≤", target, ratio <= target)
}

fn against_target(ratio: f64, relation: &str, target: f64, met: bool) -> String {
    match (ratio.is_nan(), met) {
        (true, _) => number(ratio),
        (_, true) => format!("{}× ({relation}{target})", number(ratio)),
        (_, false) => format!("**{}× (misses {relation}{target})**", number(ratio)),
    }
}
