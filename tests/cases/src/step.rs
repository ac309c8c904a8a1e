//! The steps of a case.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use libtest_mimic::Failed;
use serde::Deserialize;
use serde_json::Value;

use crate::own_folder;
use crate::probe::Probe;

/// Ends a command that hangs. It is far above what any step needs, and so measures no speed.
const MAX_SECONDS: &str = "600";

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Step {
    /// Runs a line with `sh`, where `$MODELS` is the folder of models.
    /// It must exit with `exit`, print all of `says`, and print none of `never`.
    Run {
        run: String,
        exit: Option<Statuses>,
        #[serde(default)]
        says: Vec<String>,
        #[serde(default)]
        never: Vec<String>,
    },
    /// Replaces `old`, which must occur exactly once in the file.
    Edit { edit: String, old: String, new: String },
    /// `guard check` must report a finding of that rule in that file, and no error unless `errors` allows some.
    Finding {
        finding: String,
        file: String,
        #[serde(default)]
        errors: bool,
    },
    /// Checks a relation between pictures.
    Probe(Probe),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Statuses {
    One(i32),
    Any(Vec<i32>),
}

impl Step {
    pub fn run(&self, folder: &Path, tools: &Path) -> Result<(), Failed> {
        match self {
            Self::Run { run, exit, says, never } => {
                let output = shell(run, folder, tools)?;
                let status = output.status.code().unwrap_or(-1);
                let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
                let is_right = match exit {
                    None => status == 0,
                    Some(Statuses::One(wanted)) => status == *wanted,
                    Some(Statuses::Any(wanted)) => wanted.contains(&status),
                };
                let missing: Vec<_> = says.iter().filter(|words| !text.contains(*words)).collect();
                let unwanted: Vec<_> = never.iter().filter(|words| text.contains(*words)).collect();
                let fault = format!("`{run}` exits with {status}, lacks {missing:?} and says {unwanted:?}:\n{text}");
                require(is_right && missing.is_empty() && unwanted.is_empty(), fault)
            }
            Self::Edit { edit, old, new } => {
                let text = fs::read_to_string(folder.join(edit))?;
                require(text.matches(old).count() == 1, format!("{old:?} is not exactly once in {edit}"))?;
                Ok(fs::write(folder.join(edit), text.replace(old, new))?)
            }
            Self::Finding { finding, file, errors } => {
                let output = shell("guard check --format json", folder, tools)?;
                let report: Value = serde_json::from_slice(&output.stdout)?;
                let entries = |key: &str| report[key].as_array().into_iter().flatten();
                let is_found = entries("findings").any(|found| found["rule"] == **finding && found["file"] == **file);
                let is_right = is_found && !output.status.success() && (*errors || entries("errors").count() == 0);
                require(is_right, format!("wanted `{finding}` in {file}, and got {report:#}"))
            }
            Self::Probe(probe) => probe.check(folder),
        }
    }
}

pub fn require(holds: bool, fault: String) -> Result<(), Failed> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn shell(line: &str, folder: &Path, tools: &Path) -> Result<Output, Failed> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([tools.to_owned()].into_iter().chain(env::split_paths(&inherited)))?;
    let mut command = Command::new("timeout");
    command.args([MAX_SECONDS, "sh", "-ec", line]).current_dir(folder);
    Ok(command.env("PATH", path).env("MODELS", own_folder("models")).env("NO_COLOR", "1").output()?)
}
