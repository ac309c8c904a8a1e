//! `guard init`: drafts a configuration, and a contract if one is of use, from the files that a project already has.

mod additions;
mod copies;
mod flags;
mod folders;
mod guess;
mod header;
mod inventory;
mod missing;
mod pipelines;
mod slang_hlsl;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

pub use self::additions::Additions;
use self::guess::Guesses;
use self::inventory::Inventory;
use crate::config::Listed;
use crate::paths::Root;
use crate::project::{Analysis, Cache, Depth, Project, Role, analyze};
use crate::report::counted;
use crate::rules::device_limit;
use crate::{Config, Error, Finding, OutputFile, Report, Rule};

const CONFIG: &str = "guard.toml";

/// A first `guard.toml` for a project and, if its shaders repeat declarations, a header that declares each once.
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
    /// The host structs, blocks and constants that differ from what they were paired with.
    pub disagreements: Vec<Finding>,
    /// Why some sources do not compile. The draft excludes them.
    pub excluded: Vec<Error>,
    /// The host's files that could not be read.
    unreadable: Vec<Error>,
    /// How many builds have the errors in `excluded`. One error in a header may stop many.
    failed_builds: usize,
    project: PathBuf,
    summary: String,
}

impl Draft {
    /// Reads the shaders under `shaders`, for a `guard.toml` in the folder `project`. Nothing is written yet.
    pub fn new(project: &Path, shaders: &Path) -> Result<Self, Error> {
        Self::from_config(Config { root: Root::new(project), ..Config::default() }, shaders)
    }

    /// Like [`Draft::new`] in the folder of `given`, whose macros, include folders and build logs the draft takes over.
    pub fn from_config(given: Config, shaders: &Path) -> Result<Self, Error> {
        let start = given.root.name_from_cwd(shaders);
        let folder = given.folder().to_owned();
        Project::default().in_pool(|| Self::of_inventory(&folder, &Inventory::take(given, &start)?))?
    }

    fn of_inventory(folder: &Path, inventory: &Inventory) -> Result<Self, Error> {
        // A host with structs of its own needs no header to generate them from.
        let choice = copies::choose(inventory, !Guesses::finds_host_structs(&inventory.project, &inventory.analysis));
        let mut files = BTreeMap::new();
        let mut contract = choice.headers.clone();
        contract.extend(slang_hlsl::headers(inventory, &choice.headers));
        let headers = contract.len();
        if !choice.blocks.is_empty() || !choice.constants.is_empty() {
            let Config { root, shaders, .. } = inventory.config();
            let names =
                ["contract", "shared_contract"].map(|stem| root.name(format!("{}/{stem}.glsl", shaders[0].path)));
            let name = names.iter().find(|name| !folder.join(name).exists()).unwrap_or(&names[0]);
            files.insert(name.clone(), header::write(&choice));
            contract.push(name.clone());
        }

        // The contract decides what counts as a copy, so the tree is analysed again with it.
        let analyze_with = |contract: &[String]| -> Result<(Project, Option<Analysis>), Error> {
            let config =
                Config::parse(&folder.join(CONFIG), &(top_level_keys(inventory, contract, &[]) + &inventory.variants))?;
            let project = Project { config, ..inventory.project.clone() };
            let edits = files.iter().map(|(name, text)| (name.clone(), text.as_bytes().into())).collect();
            let is_unchanged = contract.is_empty() && !inventory.excludes_working_builds();
            let new_analysis = (!is_unchanged).then(|| analyze(&project, edits, Depth::Modules, &Cache::default()));
            Ok((project, new_analysis))
        };
        let (mut project, mut new_analysis) = analyze_with(&contract)?;
        let mut declined = String::new();
        if files.is_empty() && new_analysis.as_ref().is_some_and(is_fixed_format) {
            declined = format!(
                "took no contract: many shaders spell out numbers that would be `literal` findings under {}\n",
                std::mem::take(&mut contract).join(", ")
            );
            (project, new_analysis) = analyze_with(&contract)?;
        }
        let guesses = Guesses::new(&project, new_analysis.as_ref().unwrap_or(&inventory.analysis));
        let pipelines = pipelines::find(inventory);
        let mut text =
            top_level_keys(inventory, &contract, &guesses.binaries) + &device_table(inventory) + &inventory.variants;
        pipelines.iter().for_each(|stages| _ = writeln!(text, "\n[[pipeline]]\nstages = {}", toml_list(stages)));
        if !guesses.tables().is_empty() {
            text += "\n# What follows is guessed. Mark a wrong entry `rejected = true`; `guard pair` adds new ones.";
        }
        files.insert(CONFIG.to_owned(), text + &guesses.tables());

        let modules = inventory.analysis.outcomes.iter().filter(|(_, outcome)| outcome.shader.is_some()).count();
        let counts = [
            (modules, "shader"),
            (headers, "shared header"),
            (choice.blocks.len(), "repeated block"),
            (choice.constants.len(), "repeated limit"),
            (pipelines.len(), "pipeline"),
        ];
        let mut summary = format!("found {}\n", counts.map(|(count, noun)| counted(count, noun)).join(", "));
        summary += &unprepared_shaders(&inventory.analysis);
        summary += &declined;
        summary += &guesses.summary();
        let mut disagreements = guesses.findings;
        let reported: BTreeSet<_> = disagreements.iter().map(|finding| finding.location.clone()).collect();
        disagreements.extend(choice.disagreements.into_iter().filter(|finding| !reported.contains(&finding.location)));
        disagreements.sort();
        let excluded = inventory.broken.clone();
        Ok(Self {
            files,
            disagreements,
            excluded,
            unreadable: guesses.errors,
            failed_builds: inventory.failed_jobs().count(),
            project: folder.to_owned(),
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
        let report = Report {
            findings: self.disagreements.clone(),
            errors: [&self.excluded[..], &self.unreadable].concat(),
            ..Report::default()
        };
        let mut text = report.entries(&self.project, color) + &self.summary;
        let excluded: BTreeSet<_> = self.excluded.iter().map(|error| &error.location.file).collect();
        if !excluded.is_empty() {
            _ = writeln!(
                text,
                "excluded {} that did not compile, for faults in {}",
                counted(self.failed_builds, "shader"),
                counted(excluded.len(), "file")
            );
        }
        _ = writeln!(text, "copies that already disagree: {}", self.disagreements.len());
        let files: Vec<&str> = self.files.keys().map(String::as_str).collect();
        text + &format!("drafted {}; review, then run `guard check` and `guard bless`\n", files.join(" and "))
    }
}

/// A line about the GLSL files that have a `main` and are no shaders as they stand, if there are any.
fn unprepared_shaders(analysis: &Analysis) -> String {
    let unincluded = analysis.outcomes.iter().filter(|(job, _)| job.role == Role::Header && job.kind.is_preprocessed());
    let files: Vec<&str> = unincluded.map(|(job, _)| &*job.file).filter(|file| analysis.has_main(file)).collect();
    let Some(first) = files.first() else { return String::new() };
    format!(
        "skipped {} with a `main` and no `#version` at the top, such as {first}; add a `[[command]]` that compiles them\n",
        counted(files.len(), "file")
    )
}

/// Whether so many files spell out the contract's numbers that these must define a fixed format, and are not limits.
fn is_fixed_format(analysis: &Analysis) -> bool {
    const MAX_FILES_WITH_LITERALS: usize = 8;
    let findings = analysis.outcomes.iter().flat_map(|(_, outcome)| &outcome.report.findings);
    let files: BTreeSet<_> =
        findings.filter(|found| found.rule == Rule::Literal).map(|found| &found.location.file).collect();
    files.len() > MAX_FILES_WITH_LITERALS
}

fn toml_list(items: &[String]) -> String {
    let quoted: Vec<String> = items.iter().map(|item| toml::Value::from(&**item).to_string()).collect();
    if quoted.concat().len() < 90 {
        format!("[{}]", quoted.join(", "))
    } else {
        format!("[\n    {},\n]", quoted.join(",\n    "))
    }
}

/// The keys at the top of the configuration.
fn top_level_keys(inventory: &Inventory, contract: &[String], binaries: &[String]) -> String {
    let paths = |listed: &[Listed]| Vec::from_iter(listed.iter().map(|listed| listed.path.clone()));
    let config = inventory.config();
    let outputs: BTreeSet<String> =
        binaries.iter().map(|file| file.split_once('/').map_or(".", |(top, _)| top).to_owned()).collect();
    let foreign = inventory.foreign.iter().map(|folder| glob::Pattern::escape(folder));
    let mut text = String::new();
    for (key, comment, items) in [
        ("contract", "The headers that declare what the host and the shaders must agree on.", contract.to_vec()),
        ("shaders", "Every shader and module under these is checked.", inventory.useful_folders()),
        (
            "host",
            "The Rust, C and C++ whose structs and constants are compared with the shaders'.",
            paths(&config.host),
        ),
        ("debug-info", "Where the host's objects, libraries and programs are built.", Vec::from_iter(outputs)),
        ("include", "Where #include searches.", paths(&config.include)),
        ("build-log", "Each source is compiled as the command lines in these compile it.", paths(&config.build_logs)),
        (
            "exclude",
            "Other people's code, and what did not compile. Give a shader `defines`, a [[variant]] or a `build-log`, and take it off.",
            foreign.chain(inventory.exclusions()).collect(),
        ),
    ] {
        if !items.is_empty() || key == "host" {
            _ = writeln!(text, "# {comment}\n{key} = {}", toml_list(&items));
        }
    }
    if !config.defines.is_empty() {
        let value = |text: &str| {
            text.parse().ok().filter(|n: &i64| n.to_string() == text).map_or(text.into(), toml::Value::Integer)
        };
        let table: toml::Table = config.defines.iter().map(|(name, text)| (name.clone(), value(text))).collect();
        _ = writeln!(text, "# Macros for the contract and every shader.\ndefines = {}", toml::Value::from(table));
    }
    text
}

/// The `[device]` table, if the shaders need more than Vulkan guarantees.
fn device_table(inventory: &Inventory) -> String {
    let shaders: Vec<_> =
        inventory.analysis.outcomes.iter().filter_map(|(_, outcome)| outcome.shader.as_ref()).collect();
    let needed = device_limit::needed_keys(inventory.config().device(), &shaders);
    let lines: String = needed.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("\n# The shaders need these, which is more than Vulkan guarantees.\n[device]\n{lines}")
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
