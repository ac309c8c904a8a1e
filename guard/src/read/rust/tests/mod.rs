mod configuration;
mod constants;
mod crates;
mod faults;
mod names;
mod rustc;
mod structs;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use shaderpact_contract::{Files, HostStruct, Source, UnknownLayout};

use super::RustReader;
use super::cfg::Target;

const PACKAGE: &str = "[package]\nname = \"app\"\nedition = \"2021\"\n";

/// A project in memory, which notes what is read.
struct Project {
    files: BTreeMap<PathBuf, String>,
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Project {
    /// A package, unless the files hold their own `Cargo.toml`.
    fn new(files: &[(&str, &str)]) -> Self {
        let files = [("Cargo.toml", PACKAGE)].iter().chain(files).map(|&(name, text)| (name.into(), text.to_owned()));
        Self { files: files.collect(), read: Mutex::default() }
    }

    fn library(text: &str) -> Self {
        Self::new(&[("src/lib.rs", text)])
    }

    fn reader(&self) -> RustReader<'_> {
        RustReader::for_target(self, Target::default())
    }

    fn structs(&self, file: &str, name: &str) -> Vec<HostStruct> {
        self.reader().structs(file, &|other| other == name).unwrap()
    }

    /// The one struct `S` of a file, described.
    fn layout_in(&self, file: &str) -> String {
        let structs = self.structs(file, "S");
        assert_eq!(structs.len(), 1, "{structs:?}");
        describe(&structs[0])
    }

    fn layout(&self) -> String {
        self.layout_in("src/lib.rs")
    }
}

impl Files for Project {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        let name = self.identity(path);
        self.read.lock().unwrap().insert(name.clone());
        let text = self.files.get(&name).ok_or(io::ErrorKind::NotFound)?;
        Ok(Arc::new(Source::new(name, text)))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let mut name = PathBuf::new();
        for part in path.strip_prefix("/project").unwrap_or(path).components() {
            match part {
                Component::ParentDir if name.file_name().is_some() => _ = name.pop(),
                Component::CurDir => {}
                _ => name.push(part),
            }
        }
        name
    }
}

/// Such as `a: float at 0, b: vec4 at 16; 32 bytes`.
fn describe(found: &HostStruct) -> String {
    let members =
        found.body.members.iter().map(|member| format!("{}: {} at {}", member.name, member.ty, member.offset));
    match &found.unknown {
        Some(UnknownLayout::Unresolved(why)) => format!("unresolved: {why}"),
        Some(UnknownLayout::Unspecified(why)) => format!("unspecified: {why}"),
        None => format!("{}; {} bytes", members.collect::<Vec<_>>().join(", "), found.body.size),
    }
}

fn layout(text: &str) -> String {
    Project::library(text).layout()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}
