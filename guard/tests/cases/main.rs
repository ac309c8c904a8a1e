//! Small trees, each with the commands that a user would run and what they must give.
//!
//! A case writes its `files` into an empty folder and runs its `steps` there with `sh`. A step must exit with `exit`,
//! which is 0 unless given, print all of `says`, and print none of `never`. `CASE=words` picks cases by name.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Suite {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    run: String,
    exit: Option<Statuses>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Statuses {
    One(i32),
    Any(Vec<i32>),
}

impl Step {
    fn fault(&self, folder: &Path) -> Option<String> {
        let tools = Path::new(env!("CARGO_BIN_EXE_guard")).parent().unwrap().to_owned();
        let path = env::join_paths([tools].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
        let output =
            Command::new("sh").args(["-ec", &self.run]).current_dir(folder).env("PATH", path).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let status = output.status.code().unwrap_or(-1);
        let is_right = match &self.exit {
            None => status == 0,
            Some(Statuses::One(wanted)) => status == *wanted,
            Some(Statuses::Any(wanted)) => wanted.contains(&status),
        };
        let missing: Vec<_> = self.says.iter().filter(|words| !text.contains(*words)).collect();
        let unwanted: Vec<_> = self.never.iter().filter(|words| text.contains(*words)).collect();
        (!is_right || !missing.is_empty() || !unwanted.is_empty())
            .then(|| format!("`{}` exits with {status}, lacks {missing:?} and says {unwanted:?}:\n{text}", self.run))
    }
}

impl Case {
    fn fault(&self) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in &self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        self.steps.iter().find_map(|step| step.fault(folder.path())).map(|fault| format!("{}: {fault}", self.name))
    }
}

fn run(suite: &str) {
    let Suite { case: cases } = toml::from_str(suite).unwrap();
    let chosen = env::var("CASE").unwrap_or_default();
    let faults: Vec<String> =
        cases.par_iter().filter(|case| case.name.contains(&chosen)).filter_map(Case::fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn hand_written_structs_and_constants_are_held_to_their_shaders() {
    run(include_str!("host.toml"));
}

#[test]
fn pairs_are_guessed_written_kept_and_rejected() {
    run(include_str!("pairs.toml"));
}

#[test]
fn debug_information_counts_only_while_it_is_current() {
    run(include_str!("builds.toml"));
}
