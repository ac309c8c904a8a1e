//! The files that a check reads, and a record of which it read.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Disk, Files, Source};

use crate::paths::Root;
use crate::read::Kind;
use crate::read::external::Memo;
use crate::read::spirv::Module;

/// A hash of a file's content.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_hex()[..32].to_owned())
    }

    /// The digest of what was read. A file that is absent has none, and one that is unreadable has its error's text.
    fn of_reading<T>(reading: &io::Result<T>, digest: impl FnOnce(&T) -> Self) -> Option<Self> {
        match reading {
            Ok(content) => Some(digest(content)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => Some(Self(error.to_string())),
        }
    }
}

/// Each file that was asked for, with its digest. A file that was absent counts too, since its arrival can
/// change what an `#include` finds.
pub(crate) type Inputs = BTreeMap<String, Option<Digest>>;

/// The name that each path resolved to, for the paths that are absolute or contain `..`. That name changes when a
/// folder on the way becomes a link or stops being one, although no file's content changes.
pub(crate) type Resolutions = BTreeMap<String, String>;

/// Contents that replace files on the disk, or that add new files.
pub(crate) type Edits = BTreeMap<String, Arc<[u8]>>;

type Text = (Arc<Source>, Digest);

/// The file system as one check sees it.
pub(crate) struct Tree {
    pub root: Root,
    pub edits: Edits,
    /// The modules that external compilers have produced from these files.
    pub memo: Memo,
    /// The text of each header. Only headers are kept, since they are few and many shaders read each.
    headers: Mutex<HashMap<String, Text>>,
    #[cfg(feature = "wgsl")]
    pub(super) wgsl_catalog: std::sync::OnceLock<Arc<shaderpact_contract::wgsl::Catalog>>,
}

impl Tree {
    pub fn new(root: Root, edits: Edits) -> Arc<Self> {
        Self::with_memo(root, edits, Memo::default())
    }

    pub fn with_memo(root: Root, edits: Edits, memo: Memo) -> Arc<Self> {
        Arc::new(Self {
            root,
            edits,
            memo,
            headers: Mutex::default(),
            #[cfg(feature = "wgsl")]
            wgsl_catalog: Default::default(),
        })
    }

    pub fn source(&self, name: &str) -> io::Result<Arc<Source>> {
        Ok(self.text(name)?.0)
    }

    fn text(&self, name: &str) -> io::Result<Text> {
        let headers = || self.headers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = headers().get(name) {
            return Ok(text.clone());
        }
        let source = match self.edits.get(name) {
            Some(bytes) => Source::new(name, bytes),
            None => Source::new(name, Source::read(self.regular_file(name)?.0)?.text()),
        };
        let digest = Digest::of(source.text().as_bytes());
        let text = (Arc::new(source), digest);
        if Kind::of_shader(name).is_none_or(|kind| kind.may_be_header() || kind.has_imports()) {
            return Ok(headers().entry(name.to_owned()).or_insert(text).clone());
        }
        Ok(text)
    }

    pub fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.edits.get(name) {
            return Ok(bytes.to_vec());
        }
        let (path, size) = self.regular_file(name)?;
        if size > Module::MAX_BYTES as u64 {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 64 MiB"));
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        File::open(path)?.take(Module::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The path and the size of a regular file. Anything else is refused, since opening a pipe would block.
    fn regular_file(&self, name: &str) -> io::Result<(PathBuf, u64)> {
        let path = self.root.path(name);
        let metadata = fs::metadata(&path)?;
        if metadata.is_file() { Ok((path, metadata.len())) } else { Err(io::Error::other("it is not a regular file")) }
    }

    pub fn exists(&self, name: &str) -> bool {
        self.edits.contains_key(name) || self.root.path(name).exists()
    }

    /// Whether every path leads where it did when `resolutions` was recorded.
    pub fn resolves_as(&self, resolutions: &Resolutions) -> bool {
        resolutions.iter().all(|(path, name)| self.root.name(path) == *name)
    }

    /// Whether every file is as it was when `inputs` was recorded.
    pub fn is_unchanged(&self, inputs: &Inputs) -> bool {
        inputs.iter().all(|(name, digest)| match Kind::of_shader(name) {
            Some(kind) if kind.is_prebuilt() => {
                *digest == Digest::of_reading(&self.bytes(name), |bytes| Digest::of(bytes))
            }
            _ => *digest == Digest::of_reading(&self.text(name), |(_, digest)| digest.clone()),
        })
    }
}

/// Reads files for one job, and records which. It reads each once, so what was hashed is what was checked even while
/// an editor saves.
pub(crate) struct Reader {
    tree: Arc<Tree>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    inputs: Inputs,
    resolutions: Resolutions,
    sources: BTreeMap<String, Arc<Source>>,
}

impl Reader {
    pub fn new(tree: &Arc<Tree>) -> Arc<Self> {
        Arc::new(Self { tree: Arc::clone(tree), seen: Mutex::default() })
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn source(&self, name: &str) -> io::Result<Arc<Source>> {
        let Seen { inputs, sources, .. } = &mut *self.seen();
        if let Some(source) = sources.get(name) {
            return Ok(Arc::clone(source));
        }
        let text = self.tree.text(name);
        inputs.insert(name.to_owned(), Digest::of_reading(&text, |(_, digest)| digest.clone()));
        Ok(Arc::clone(sources.entry(name.to_owned()).or_insert(text?.0)))
    }

    pub fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        let bytes = self.tree.bytes(name);
        self.seen().inputs.insert(name.to_owned(), Digest::of_reading(&bytes, |bytes| Digest::of(bytes)));
        bytes
    }

    pub fn inputs(&self) -> Inputs {
        self.seen().inputs.clone()
    }

    pub fn resolutions(&self) -> Resolutions {
        self.seen().resolutions.clone()
    }

    pub fn sources(&self) -> Vec<Arc<Source>> {
        self.seen().sources.values().cloned().collect()
    }

    fn resolve(&self, path: &Path) -> String {
        let name = self.tree.root.name(path);
        if path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
            self.seen().resolutions.insert(path.to_string_lossy().into_owned(), name.clone());
        }
        name
    }
}

impl Files for Reader {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.source(&self.resolve(path))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.resolve(path).into()
    }

    fn respell(&self, folder: &Path, name: &str) -> Option<String> {
        Disk.respell(&self.tree.root.folder().join(folder), name)
    }
}
