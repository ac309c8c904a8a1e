//! Output: colour, progress and closed pipes.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use shaderpact_guard::{Format, Guard, Report};

pub struct Terminal {
    /// Whether standard output takes colour.
    pub color: bool,
    color_errors: bool,
}

impl Terminal {
    pub fn new(choice: ColorChoice) -> Self {
        let is_allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
        let decide =
            |is_terminal| choice == ColorChoice::Always || choice == ColorChoice::Auto && is_allowed && is_terminal;
        Self { color: decide(io::stdout().is_terminal()), color_errors: decide(io::stderr().is_terminal()) }
    }

    /// Writes to standard output. Returns `status`, or a failure if the text could not be written.
    pub fn print(&self, text: &str, status: u8) -> u8 {
        match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.warn(&format!("error: cannot write to standard output: {error}\n"));
                if status == 0 { 2 } else { status }
            }
            _ => status,
        }
    }

    /// Writes to standard error. If that fails, there is nowhere left to say so.
    pub fn warn(&self, text: &str) {
        _ = io::stderr().write_all(text.as_bytes());
    }

    /// Prints a report that is the command's output, and gives its exit status.
    pub fn report(&self, report: &Report, format: Format, folder: &Path) -> u8 {
        self.print(&report.render(format, folder, self.color), report.exit_status())
    }

    /// Prints a report that says why a command failed, and gives its exit status.
    pub fn complain(&self, report: &Report, folder: &Path) -> u8 {
        self.warn(&report.render(Format::Human, folder, self.color_errors));
        report.exit_status()
    }
}

/// A progress bar on standard error, if that is a terminal. It appears after a short delay, and is cleared when
/// dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn of(guard: Guard, label: &str) -> (Guard, Self) {
        let style = ProgressStyle::with_template(&format!("{label} [{{bar:40}}] {{pos}}/{{len}}, {{eta}} left"));
        let bar = ProgressBar::no_length()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
        let shown = bar.clone();
        let report = move |done: usize, total: usize| {
            if shown.elapsed() > Duration::from_millis(400) {
                shown.update(|state| {
                    state.set_len(total as u64);
                    state.set_pos(done as u64);
                });
            }
        };
        (guard.progress(report), Self(bar))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
