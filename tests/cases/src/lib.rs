//! Small trees, each with the commands that a user would run and what they must give.
//!
//! A suite is a TOML file of `[[case]]` tables. A case starts in an empty folder, or in a copy of one of `trees/`,
//! writes its `files` there, and runs its `steps`. The verdicts are model-labelled.

mod probe;
mod step;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

use self::step::Step;

#[derive(Deserialize)]
struct Suite {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    tree: Option<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    steps: Vec<Step>,
}

impl Case {
    fn run(&self, tools: &Path) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        if let Some(tree) = &self.tree {
            copy_tree(tree, folder.path());
        }
        for (name, text) in &self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().ok_or("a file needs a name")?)?;
            fs::write(path, text)?;
        }
        self.steps.iter().try_for_each(|step| step.run(folder.path(), tools))
    }
}

fn own_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// Copies one of `trees/` into a folder.
pub fn copy_tree(name: &str, into: &Path) {
    let tree = own_folder("trees").join(name);
    for entry in walkdir::WalkDir::new(&tree).into_iter().map(Result::unwrap) {
        let copy = into.join(entry.path().strip_prefix(&tree).unwrap());
        match entry.file_type().is_dir() {
            true => fs::create_dir_all(copy).unwrap(),
            false => _ = fs::copy(entry.path(), copy).unwrap(),
        }
    }
}

/// The `main` of a test program. It makes a test of each case in a folder of suites, with `program` on the `PATH`.
pub fn run(suites: &str, program: &'static str) -> ExitCode {
    let tools = Path::new(program).parent().unwrap();
    let mut trials = Vec::new();
    for entry in walkdir::WalkDir::new(own_folder(suites)).min_depth(1).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let suite: Suite = toml::from_str(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let stem = path.file_stem().unwrap().display();
        let trial = |case: Case| Trial::test(format!("{stem}: {}", case.name), move || case.run(tools));
        trials.extend(suite.case.into_iter().map(trial));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
