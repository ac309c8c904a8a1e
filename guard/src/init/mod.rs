//! `guard init`: drafts a configuration and a contract from the shaders that a project already has.

mod copies;
mod header;
mod inventory;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use shaderpact_contract::Stage;

use self::inventory::Inventory;
use crate::config::{Listed, Pipeline};
use crate::paths::{Root, split};
use crate::project::Project;
use crate::read::Kind;
use crate::report::counted;
use crate::{Config, Error, Finding, Location, OutputFile, Report, Rule};

const CONFIG: &str = "guard.toml";

/// A first `guard.toml` for a project and, if its shaders repeat declarations, a header that has each once.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let write = |name, text: String| std::fs::write(folder.path().join(name), text);
/// let shader = |members| format!("#version 450\nlayout(binding = 0) uniform Sky {{ {members} }};\nvoid main() {{}}");
/// write("a.frag", shader("vec4 tint; float haze;"))?;
/// write("b.frag", shader("vec4 tint; float haze;"))?;
/// write("c.frag", shader("float haze; vec4 tint;"))?;
///
/// let draft = shaderpact_guard::Draft::new(folder.path(), folder.path())?;
/// assert_eq!(draft.disagreements[0].location.file, "c.frag");
/// assert!(draft.files["contract.glsl"].contains("uniform Sky {"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// The text of each new file, by its path from the project's folder.
    pub files: BTreeMap<String, String>,
    /// The copies of a block or of a limit that differ from the others.
    pub disagreements: Vec<Finding>,
    /// Why some sources do not compile. The draft excludes them.
    pub excluded: Vec<Error>,
    project: PathBuf,
    summary: String,
}

impl Draft {
    /// Reads the shaders under `shaders`, for a `guard.toml` that is to lie in `project`. Nothing is written yet.
    pub fn new(project: &Path, shaders: &Path) -> Result<Self, Error> {
        let root = Root::new(project);
        let folder = root.name_from_cwd(shaders);
        let inventory = Inventory::take(root, &folder)?;
        let choice = copies::choose(&inventory);
        let (mut files, mut contract) = (BTreeMap::new(), choice.headers.clone());
        if !choice.blocks.is_empty() || !choice.constants.is_empty() {
            let names =
                ["contract", "shared_contract"].map(|stem| inventory.config.root.name(format!("{folder}/{stem}.glsl")));
            let name = names.iter().find(|name| !project.join(name).exists()).unwrap_or(&names[0]);
            files.insert(name.clone(), header::write(&choice));
            contract.push(name.clone());
        }
        let mut pipelines = pipelines(&inventory);
        drop_doubtful(&inventory, &mut pipelines);
        files.insert(CONFIG.to_owned(), configuration(&inventory, &contract, &pipelines));
        let counts = [
            (inventory.shaders.len(), "shader"),
            (choice.headers.len(), "shared header"),
            (choice.blocks.len(), "repeated block"),
            (choice.constants.len(), "repeated limit"),
            (pipelines.len(), "pipeline"),
        ];
        let mut summary = format!("found {}\n", counts.map(|(count, noun)| counted(count, noun)).join(", "));
        if !choice.ambiguous.is_empty() {
            _ = writeln!(
                summary,
                "left out of the contract, since the name stands for different things: {}",
                Vec::from_iter(choice.ambiguous).join(", ")
            );
        }
        Ok(Self {
            files,
            disagreements: choice.disagreements,
            excluded: inventory.broken,
            project: project.to_owned(),
            summary,
        })
    }

    /// Writes the files, unless one of them exists.
    pub fn write(&self) -> Result<(), Error> {
        if let Some(name) = self.files.keys().find(|name| self.project.join(name).symlink_metadata().is_ok()) {
            let message = format!("{name} exists already; move it away, or see the draft with `--dry-run`");
            return Err(Error::in_file(name, message));
        }
        let create = |name| OutputFile::create(&self.project.join(name)).map_err(|e| Error::unwritable(name, &e));
        let names: Vec<&String> = self.files.keys().collect();
        let files = names.iter().copied().map(create).collect::<Result<Vec<_>, _>>()?;
        OutputFile::write_together(files.iter().zip(self.files.values().map(String::as_bytes)))
            .map_err(|(index, error)| Error::unwritable(names[index], &error))
    }

    /// What was found, for a person to read.
    pub fn render(&self, color: bool) -> String {
        let report =
            Report { findings: self.disagreements.clone(), errors: self.excluded.clone(), ..Report::default() };
        let mut text = report.entries(&self.project, color) + &self.summary;
        let excluded: BTreeSet<_> = self.excluded.iter().map(|error| &error.location.file).collect();
        if !excluded.is_empty() {
            _ = writeln!(text, "excluded what does not compile, for faults in {}", counted(excluded.len(), "file"));
        }
        _ = writeln!(text, "copies that already disagree: {}", self.disagreements.len());
        let files: Vec<&str> = self.files.keys().map(String::as_str).collect();
        text + &format!("drafted {}; review, then run `guard check` and `guard bless`\n", files.join(" and "))
    }
}

/// The stages that share a folder and a name, where those make a whole pipeline.
fn pipelines(inventory: &Inventory) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<(&str, &str), BTreeMap<Stage, Vec<&str>>> = BTreeMap::new();
    for shader in &inventory.shaders {
        if let (Some(Kind::Stage(stage)), (folder, file)) = (Kind::of_shader(&shader.file), split(&shader.file)) {
            let stem = file.trim_end_matches(".glsl").rsplit_once('.').map_or(file, |(stem, _)| stem);
            groups.entry((folder, stem)).or_default().entry(stage).or_default().push(&shader.file);
        }
    }
    let pipeline = |mut stages: BTreeMap<Stage, Vec<&str>>| {
        stages.retain(|&stage, _| stage <= Stage::Fragment);
        let has = |stage| stages.contains_key(&stage);
        let is_whole = has(Stage::Fragment)
            && has(Stage::Vertex) != has(Stage::Mesh)
            && has(Stage::TessellationControl) == has(Stage::TessellationEvaluation);
        (is_whole && stages.values().all(|files| files.len() == 1))
            .then(|| stages.values().map(|files| files[0].to_owned()).collect())
    };
    groups.into_values().filter_map(pipeline).collect()
}

/// Drops a pipeline whose stages do not meet, if its folder has an unclaimed stage that may go between.
fn drop_doubtful(inventory: &Inventory, pipelines: &mut Vec<Vec<String>>) {
    let claimed: BTreeSet<&String> = pipelines.iter().flatten().collect();
    let goes_between = |file: &&String| match Kind::of_shader(file) {
        Some(Kind::Stage(stage)) => Stage::Vertex < stage && stage < Stage::Fragment,
        _ => false,
    };
    let strays =
        inventory.shaders.iter().map(|shader| &shader.file).filter(goes_between).filter(|file| !claimed.contains(file));
    let folders: BTreeSet<&str> = strays.map(|file| split(file).0).collect();
    let stages_meet = |stages: &[String]| {
        let stages = stages.iter().map(|path| Listed { path: path.clone(), location: Location::default() }).collect();
        let pipelines = vec![Pipeline { stages, location: Location::default() }];
        let report =
            Project::new(Config { pipelines, shaders: Vec::new(), host: Vec::new(), ..inventory.config.clone() })
                .check();
        report.findings.iter().all(|finding| finding.rule != Rule::Interface)
    };
    pipelines.retain(|stages| !folders.contains(split(&stages[0]).0) || stages_meet(stages));
}

fn configuration(inventory: &Inventory, contract: &[String], pipelines: &[Vec<String>]) -> String {
    let list = |items: &[String]| {
        let quoted: Vec<String> = items.iter().map(|item| toml::Value::from(&**item).to_string()).collect();
        if quoted.concat().len() < 90 {
            format!("[{}]", quoted.join(", "))
        } else {
            format!("[\n    {},\n]", quoted.join(",\n    "))
        }
    };
    let paths = |listed: &[Listed]| Vec::from_iter(listed.iter().map(|listed| listed.path.clone()));
    let config = &inventory.config;
    let mut text = String::new();
    for (key, comment, items) in [
        ("contract", "The headers that declare what the host and the shaders must agree on.", contract.to_vec()),
        ("shaders", "Every shader and module under these is checked.", paths(&config.shaders)),
        ("host", "Rust and C++ that must not keep its own copy of a shared constant.", paths(&config.host)),
        ("include", "Where #include searches.", paths(&config.include)),
        (
            "exclude",
            "These did not compile. Give them their `defines` or a [[variant]], and take them off.",
            inventory.exclusions(),
        ),
    ] {
        if !items.is_empty() || matches!(key, "contract" | "host") {
            _ = writeln!(text, "# {comment}\n{key} = {}", list(&items));
        }
    }
    pipelines.iter().for_each(|stages| _ = writeln!(text, "\n[[pipeline]]\nstages = {}", list(stages)));
    text
}
