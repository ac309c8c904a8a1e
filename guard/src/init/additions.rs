//! `guard pair`: appends to a configuration the pairs that it lacks, and changes nothing else in it.

use super::guess::Guesses;
use crate::project::{Depth, Project};
use crate::{Config, Error, Finding, OutputFile, Report};

/// The `[[pair]]` and `[[constant]]` entries that a `guard.toml` lacks.
///
/// ```
/// use shaderpact_guard::{Config, Guard};
///
/// # let folder = tempfile::tempdir()?;
/// # let write = |name, text| std::fs::write(folder.path().join(name), text);
/// write("guard.toml", "shaders = ['.']\nhost = ['.']")?;
/// write("sky.frag", "#version 450\nlayout(binding = 0) uniform Sky { vec3 tint; float haze; };\nvoid main() {}")?;
/// write("sky.rs", "#[repr(C)] struct SkyUniforms { tint: [f32; 3], haze: f32 }")?;
///
/// let additions = Guard::new(Config::load(folder.path().join("guard.toml"))?).find_pairs()?;
/// assert!(additions.text.contains("host = \"sky.rs#SkyUniforms\""));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Additions {
    /// The entries, as they would be appended.
    pub text: String,
    /// The pairs, new and old, that disagree.
    pub disagreements: Vec<Finding>,
    /// The files that could not be read or compiled, and so were not paired.
    pub errors: Vec<Error>,
    config: Config,
    summary: String,
}

impl Additions {
    pub(crate) fn new(project: &Project) -> Result<Self, Error> {
        let analysis = project.analyze_uncached(Depth::Modules)?;
        let guesses = project.in_pool(|| Guesses::new(project, &analysis))?;
        let mut errors: Vec<Error> =
            analysis.outcomes.iter().flat_map(|(_, outcome)| outcome.report.errors.clone()).collect();
        let text = guesses.tables();
        let summary = guesses.summary();
        errors.extend(guesses.errors);
        Ok(Self { text, disagreements: guesses.findings, errors, config: project.config.clone(), summary })
    }

    /// Appends the entries to the configuration's file, using the line ends that the file has.
    pub fn write(&self) -> Result<(), Error> {
        let name = &self.config.name;
        let path = self.config.root.path(name);
        if self.text.is_empty() {
            return Ok(());
        }
        let old = std::fs::read_to_string(&path).map_err(|error| Error::unreadable(name, &error))?;
        let added = format!("{}{}", if old.ends_with('\n') { "" } else { "\n" }, self.text);
        let new = format!("{old}{}", if old.contains("\r\n") { added.replace('\n', "\r\n") } else { added });
        // The result does not parse if the file has an inline `pair = […]`, for one.
        Config::parse(&path, new.trim_start_matches('\u{feff}')).map_err(|error| {
            Error::in_file(name, format!("cannot add to it: {}; see the entries with `--dry-run`", error.message))
        })?;
        OutputFile::replace(&path)
            .and_then(|file| file.write(new.as_bytes()))
            .map_err(|error| Error::unwritable(name, &error))
    }

    /// What was found, for a person to read.
    pub fn render(&self, color: bool) -> String {
        let report = Report { findings: self.disagreements.clone(), errors: self.errors.clone(), ..Report::default() };
        let next = if self.text.is_empty() {
            "there is nothing to add"
        } else {
            "review the new entries, then run `guard check`"
        };
        format!("{}{}{next}\n", report.entries(self.config.folder(), color), self.summary)
    }
}
