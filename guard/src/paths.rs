//! Names for files. A file's name is its path from the folder of `guard.toml`, with forward slashes and no `.`.
//! Reports and the lock show these names, which are the same on every machine.

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use shaderpact_contract::{Disk, Files, Source};

/// A file's length and modification time. They are used in place of a hash for files that are too large to hash.
pub(crate) type Stamp = Option<(u64, SystemTime)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The folder that names start from, as the user gave it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Root(PathBuf);

impl Root {
    pub fn new(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    pub fn folder(&self) -> &Path {
        if self.0.as_os_str().is_empty() { Path::new(".") } else { &self.0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        if name == "." { self.folder().to_owned() } else { self.0.join(name) }
    }

    /// The name of a path that is absolute or starts from the root.
    pub fn name(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        if path.is_absolute() { self.name_from_cwd(path) } else { with_slashes(&normalize(&self.0, path)) }
    }

    /// The name of a path that is absolute or starts from the working directory.
    pub fn name_from_cwd(&self, path: &Path) -> String {
        relative(self.folder(), path)
    }

    /// The name of the file that a missing one was meant to be, if only its case or its backslashes are wrong.
    pub fn respell(&self, name: &str) -> Option<String> {
        // In double quotes, TOML reads the `\f` of `shaders\forward.vert` as a form feed.
        let escapes = [('\x08', "/b"), ('\x1b', "/e"), ('\x0c', "/f"), ('\n', "/n"), ('\r', "/r"), ('\t', "/t")];
        let typed = escapes.into_iter().fold(name.to_owned(), |name, (control, typed)| name.replace(control, typed));
        Disk.respell(self.folder(), &typed).or_else(|| (typed != name && self.path(&typed).exists()).then_some(typed))
    }
}

/// The relative path from `folder` to `path`. Each is absolute or starts from the working directory.
pub(crate) fn relative(folder: &Path, path: &Path) -> String {
    let absolute =
        |path: &Path| normalize(Path::new(""), &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let folder = absolute(folder);
    let path = absolute(path);
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    with_slashes(&up.chain(path.components().skip(shared)).collect::<PathBuf>())
}

/// Drops `.`, and each `..` with the folder before it, unless that folder is a link and so leads elsewhere.
fn normalize(base: &Path, path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() && !base.join(&normal).is_symlink() => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

fn with_slashes(path: &Path) -> String {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if text.is_empty() { ".".to_owned() } else { text }
}

/// The name of a source, which must have been read under that name.
pub(crate) fn name_of(source: &Source) -> &str {
    source.path().to_str().unwrap_or_default()
}

/// Whether `name` is `folder` or lies in it.
pub(crate) fn is_within(name: &str, folder: &str) -> bool {
    let name = Path::new(name);
    // A file on another drive has an absolute name.
    let rest = if folder == "." { Some(name).filter(|name| !name.has_root()) } else { name.strip_prefix(folder).ok() };
    rest.is_some_and(|rest| !rest.starts_with(".."))
}

/// Whether one file lies in the folder of the other, or below it.
pub(crate) fn are_close(a: &str, b: &str) -> bool {
    is_within(a, split(b).0) || is_within(b, split(a).0)
}

/// The folder and the last part of a name.
pub(crate) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or((".", name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_has_one_name() {
        let root = Root::new(Path::new("project"));
        assert_eq!(root.name("./shaders/effects/../limits.glsl"), "shaders/limits.glsl");
        assert_eq!(root.name("shaders/"), "shaders");
        assert_eq!(root.name("shaders/../../common/a.glsl"), "../common/a.glsl");
        assert_eq!(root.name("./"), ".");
        assert_eq!(root.name_from_cwd(Path::new("project/shaders/a.frag")), "shaders/a.frag");
        assert_eq!(root.name(std::path::absolute("other/a.frag").unwrap()), "../other/a.frag");
    }

    #[test]
    fn a_folder_holds_whole_components_only() {
        assert!(is_within("shaders/a.frag", "shaders") && is_within("a.frag", "."));
        assert!(!is_within("shaders2/a.frag", "shaders") && !is_within("../a.frag", "."));
        assert!(is_within("../a.frag", "..") && !is_within("../../a.frag", "..") && !is_within("/a.frag", "."));
    }
}
