//! The project's files that the host's compiler may have read, and the names that it recorded for them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::paths::is_within;
use crate::project::job::Outcome;
use crate::project::sweep::sweep;
use crate::project::tree::{Edits, Tree};
use crate::project::{Project, Survey};
use crate::read::outline::Outline;
use crate::read::{Kind, generated};
use crate::{Config, Report};

/// The host's files, each with its kind and its outline.
pub(super) type Outlines = BTreeMap<String, (Kind, Arc<Outcome>)>;

pub(super) fn outlines(project: &Project, survey: &Survey) -> Outlines {
    let jobs = survey.done.iter().filter(|(job, _)| job.kind.is_host());
    let mut outlines: Outlines =
        jobs.map(|(job, outcome)| (job.file.clone(), (job.kind, Arc::clone(outcome)))).collect();
    // A check of some shaders has not read the host, and a pair may name a file that no folder holds.
    let config = &project.config;
    let folders = config.host.iter().filter(|_| project.only.is_some()).map(|folder| &folder.path);
    let paired = config.pairs.iter().filter_map(|pair| Some(&pair.host.as_ref()?.file));
    let paired: Vec<&String> = paired.filter(|file| !outlines.contains_key(*file)).collect();
    for start in folders.chain(paired) {
        for (file, kind) in sweep(config, &survey.tree, start, Kind::of_host, &mut Report::default()) {
            let source = survey.tree.source(&file).ok().filter(|source| !generated::is_generated(source));
            let outline = source.map_or_else(Outline::default, |source| kind.outline(&source));
            outlines.entry(file).or_insert((kind, Arc::new(Outcome { outline, ..Outcome::default() })));
        }
    }
    outlines
}

/// Whether the host has anything at or under a path that some shader may be compared with.
pub(crate) fn may_pair(config: &Config, path: &str) -> bool {
    let tree = Tree::new(config.root.clone(), Edits::new());
    let is_host = |file: &str| config.host.iter().any(|folder| is_within(file, &folder.path));
    let mut copies = config.constants.iter().flat_map(|listed| &listed.copies);
    let has_structs = |(file, kind): (String, Kind)| {
        is_host(&file) && tree.source(&file).is_ok_and(|source| !kind.outline(&source).structs.is_empty())
    };
    copies.any(|copy| is_within(&copy.file, path))
        || sweep(config, &tree, path, Kind::of_host, &mut Report::default()).into_iter().any(has_structs)
}

/// Finds a project's file by the path that a compiler recorded, even if the tree has moved or was built elsewhere.
pub(super) struct RecordedPaths<'a> {
    /// Each file under the parts of its name in lower case, without the leading `..`.
    by_tail: HashMap<Vec<String>, &'a str>,
}

fn parts(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part.to_lowercase()),
        }
    }
    parts
}

impl<'a> RecordedPaths<'a> {
    pub fn new(files: impl IntoIterator<Item = &'a str>) -> Self {
        Self { by_tail: files.into_iter().map(|file| (parts(file), file)).collect() }
    }

    /// The file whose name is the longest end of the path. A path that exists below `root` means itself alone.
    pub fn find(&self, recorded: &str, root: &Path) -> Option<String> {
        let all = parts(recorded);
        let exact =
            Path::new(recorded).strip_prefix(root).ok().and_then(Path::to_str).filter(|below| !below.contains(".."));
        let found = match exact {
            Some(below) if Path::new(recorded).exists() => self.by_tail.get(&parts(below)),
            _ => (0..all.len()).find_map(|start| self.by_tail.get(&all[start..])),
        };
        found.map(|&file| file.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_from_another_machine_finds_its_file() {
        let paths = RecordedPaths::new(["main.cpp", "src/main.cpp", "../common/Sky.h"]);
        let find = |recorded| paths.find(recorded, Path::new("/work/engine"));
        assert_eq!(find("C:\\ci\\Engine\\SRC\\Main.cpp").as_deref(), Some("src/main.cpp"));
        assert_eq!(find("/old/engine/build/../../common/Sky.h").as_deref(), Some("../common/Sky.h"));
        assert_eq!(find("/usr/include/Sky.h"), None);
    }
}
