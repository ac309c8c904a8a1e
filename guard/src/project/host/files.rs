//! The project's files that the host's compiler may have read, and the names that it recorded for them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::paths::is_within;
use crate::project::job::Outcome;
use crate::project::tree::{Edits, Tree};
use crate::project::walk::find_files;
use crate::project::{Analysis, Project};
use crate::read::outline::Outline;
use crate::read::{Kind, generated};
use crate::{Config, Report};

/// The host's files, each with its kind and with an outcome that holds its outline.
pub(super) type Outlines = BTreeMap<String, (Kind, Arc<Outcome>)>;

pub(super) fn outlines(project: &Project, analysis: &Analysis) -> Outlines {
    let jobs = analysis.outcomes.iter().filter(|(job, _)| job.kind.is_host());
    let mut outlines: Outlines =
        jobs.map(|(job, outcome)| (job.file.clone(), (job.kind, Arc::clone(outcome)))).collect();
    // A check of some shaders has not read the host, and a pair may name a file that no folder holds.
    let config = &project.config;
    let folders = config.host.iter().filter(|_| project.only.is_some()).map(|folder| &folder.path);
    let paired = config.pairs.iter().filter_map(|pair| Some(&pair.host.as_ref()?.file));
    let paired: Vec<&String> = paired.filter(|file| !outlines.contains_key(*file)).collect();
    for start in folders.chain(paired) {
        for (file, kind) in find_files(config, &analysis.tree, start, Kind::of_host, &mut Report::default()) {
            let source = analysis.tree.source(&file).ok().filter(|source| !generated::is_generated(source));
            let outline = source.map_or_else(Outline::default, |source| kind.outline(&source));
            outlines.entry(file).or_insert((kind, Arc::new(Outcome { outline, ..Outcome::default() })));
        }
    }
    outlines
}

/// Whether a path holds any host struct or listed constant that a shader may be compared with.
pub(crate) fn may_pair(config: &Config, path: &str) -> bool {
    let tree = Tree::new(config.root.clone(), Edits::new());
    let is_host = |file: &str| config.host.iter().any(|folder| is_within(file, &folder.path));
    let mut copies = config.constants.iter().flat_map(|listed| &listed.copies);
    let has_structs = |(file, kind): (String, Kind)| {
        is_host(&file) && tree.source(&file).is_ok_and(|source| !kind.outline(&source).structs.is_empty())
    };
    copies.any(|copy| is_within(&copy.file, path))
        || find_files(config, &tree, path, Kind::of_host, &mut Report::default()).into_iter().any(has_structs)
}

/// Finds a project's file by the path that a compiler recorded, even if the tree has moved or was built elsewhere.
pub(super) struct RecordedPaths<'a> {
    /// Each file, under the components of its name in lower case and without any leading `..`.
    by_suffix: HashMap<Vec<String>, &'a str>,
    /// Some files from all over the project, by which a copy of it is recognised.
    samples: Vec<&'a str>,
}

fn components(path: &str) -> Vec<String> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." => _ = components.pop(),
            _ => components.push(component.to_lowercase()),
        }
    }
    components
}

impl<'a> RecordedPaths<'a> {
    pub fn new(files: &BTreeSet<&'a str>) -> Self {
        const MAX_SAMPLES: usize = 16;
        let inside = files.iter().copied().filter(|file| is_within(file, "."));
        Self {
            by_suffix: files.iter().map(|&file| (components(file), file)).collect(),
            samples: inside.step_by(files.len() / MAX_SAMPLES + 1).collect(),
        }
    }

    /// The file whose name is the longest suffix of the path. A path that exists below `root` means only itself.
    pub fn find(&self, recorded: &str, root: &Path) -> Option<String> {
        let path = Path::new(recorded);
        let below_root = path.strip_prefix(root).ok().and_then(Path::to_str).filter(|below| !below.contains(".."));
        if let Some(below_root) = below_root.filter(|_| path.exists()) {
            return self.by_suffix.get(&components(below_root)).map(|&file| file.to_owned());
        }
        let all = components(recorded);
        let mut matching = (0..all.len()).filter_map(|start| self.by_suffix.get(&all[start..]));
        matching.find(|file| !self.is_foreign(path, file)).map(|&file| file.to_owned())
    }

    /// Whether a path ends like one of the project's files by chance, as `/usr/include/bits/types.h` does like
    /// `types.h`. That is so if it exists, and the folder that would be the project's lacks half of the project's other
    /// files.
    fn is_foreign(&self, path: &Path, file: &str) -> bool {
        if !path.is_absolute() || !is_within(file, ".") || !path.ends_with(file) || !path.exists() {
            return false;
        }
        let Some(folder) = path.ancestors().nth(file.split('/').count()) else { return false };
        let others = self.samples.iter().filter(|&&other| other != file);
        let (present, absent): (Vec<&str>, Vec<&str>) = others.partition(|other| folder.join(other).exists());
        absent.len() > present.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_from_another_machine_finds_its_file() {
        let paths = RecordedPaths::new(&["main.cpp", "src/main.cpp", "../common/Sky.h"].into());
        let find = |recorded| paths.find(recorded, Path::new("/home/engine"));
        assert_eq!(find("C:\\ci\\Engine\\SRC\\Main.cpp").as_deref(), Some("src/main.cpp"));
        assert_eq!(find("/old/engine/build/../../common/Sky.h").as_deref(), Some("../common/Sky.h"));
        assert_eq!(find("/usr/include/Sky.h"), None);
    }

    #[test]
    fn a_librarys_header_is_not_the_projects_namesake_but_that_of_a_copy_of_the_project_is() {
        let disk = tempfile::tempdir().unwrap();
        for file in ["library/types.h", "copy/types.h", "copy/main.cpp"].map(|name| disk.path().join(name)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let paths = RecordedPaths::new(&["main.cpp", "types.h"].into());
        let find = |name: &str| paths.find(disk.path().join(name).to_str().unwrap(), &disk.path().join("engine"));
        assert_eq!(find("library/types.h"), None);
        assert_eq!(find("copy/types.h").as_deref(), Some("types.h"));
    }
}
