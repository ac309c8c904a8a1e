//! The glTF 2.0 importer. Every index, length and count in a file is checked before it is used.

mod accessor;
mod animation;
mod budget;
mod compression;
mod container;
mod contents;
mod draco;
mod error;
mod extras;
mod images;
mod ktx;
mod material;
mod meshes;
mod pointer;
mod primitive;
mod resources;
mod schema;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use self::error::refuse_unless;
use self::error::{Context, invalid, unreadable};
pub use self::error::{LoadError, LoadErrorKind};
use self::resources::{Request, Resources, WHOLE_FILE};
use crate::error::require;
use crate::model::prefab::label;
use crate::non_exhaustive::NonExhaustive;
use crate::{Model, Result};

/// What a model may read while it is loaded.
///
/// ```no_run
/// use shaderpact_runtime::{LoadOptions, Model};
///
/// // The knight's textures are in assets/textures.
/// let options = LoadOptions { asset_root: Some("assets".into()), ..Default::default() };
/// let knight = Model::load_with("assets/models/knight.gltf", &options)?;
/// # Ok::<(), shaderpact_runtime::LoadError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LoadOptions {
    /// A folder below which the model may read files, besides its own. A symbolic link counts as the file it points to.
    pub asset_root: Option<PathBuf>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Model {
    /// Loads a `.gltf` or `.glb` file, with the files that it names in and below its own folder.
    ///
    /// ```
    /// let error = shaderpact_runtime::Model::load("missing.glb").unwrap_err();
    /// assert!(error.to_string().starts_with("missing.glb: "));
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Like [`load`](Self::load), with options.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let model = read_whole_file(path).and_then(|bytes| import(&bytes, path.parent(), options));
        model.map_err(|error| LoadError::new(Some(path), error))
    }

    /// Loads the bytes of a `.gltf` or `.glb` file. The files that it names are read in and below `folder`. Without a
    /// folder no file is opened, which suits untrusted data.
    ///
    /// ```
    /// use shaderpact_runtime::Model;
    ///
    /// let model = Model::from_bytes(br#"{"asset": {"version": "2.0"}}"#, None)?;
    /// assert_eq!(model.camera_names(), ["framed"]);
    /// # Ok::<(), shaderpact_runtime::LoadError>(())
    /// ```
    pub fn from_bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Self, LoadError> {
        Self::from_bytes_with(bytes, folder, &LoadOptions::default())
    }

    /// Like [`from_bytes`](Self::from_bytes), with options.
    pub fn from_bytes_with(bytes: &[u8], folder: Option<&Path>, options: &LoadOptions) -> Result<Self, LoadError> {
        import(bytes, folder, options).map_err(|error| LoadError::new(None, error))
    }
}

pub(crate) fn read_whole_file(path: &Path) -> Result<Vec<u8>> {
    resources::read_file(path, WHOLE_FILE)
}

fn import(bytes: &[u8], folder: Option<&Path>, options: &LoadOptions) -> Result<Model> {
    let (document, binary) = container::open(bytes)?;
    let resources = Resources::new(folder, options.asset_root.as_deref())?;
    let requests = document.buffers.iter();
    let requests = requests.map(|buffer| Request { uri: buffer.uri.as_deref(), length: buffer.byte_length.0 as u64 });
    let files = resources.read_all(&requests.collect::<Vec<_>>(), |index| format!("buffer {index}"))?;
    let buffers = buffer_contents(&document, &files, binary)?;
    // Buffers that name the same file share its bytes, which count once.
    let sizes: rustc_hash::FxHashMap<_, _> = files.iter().flatten().map(|file| (file.as_ptr(), file.len())).collect();
    let budget = budget::Budget::for_data(bytes.len() + sizes.values().sum::<usize>());
    let unpacked = &compression::unpack(&document, &buffers, &budget)?;
    let source = accessor::Source { document: &document, buffers, unpacked, budget };
    Model::loaded(contents::build_prefab(&source, &resources)?)
}

/// Returns each buffer's bytes, cut to its `byteLength`. A buffer without a URI has none, unless it is a GLB's first.
fn buffer_contents<'a>(
    document: &schema::Document,
    files: &'a [Option<Arc<Vec<u8>>>],
    binary_chunk: Option<&'a [u8]>,
) -> Result<Vec<Option<&'a [u8]>>> {
    let mut buffers = Vec::new();
    for (index, (buffer, file)) in document.buffers.iter().zip(files).enumerate() {
        let data = file.as_ref().map(|file| &file[..]).or(binary_chunk.filter(|_| index == 0));
        let claimed = buffer.byte_length.0;
        let found = data.map_or(claimed, <[u8]>::len);
        let name = || label("buffer", index, &buffer.uri.clone().filter(|uri| !uri.contains(':')));
        require!(found >= claimed, "{} is truncated: its byteLength is {claimed}, and it has {found} bytes", name());
        buffers.push(data.map(|data| &data[..claimed]));
    }
    Ok(buffers)
}

/// Looks up an index from the file in one of its lists. `kind` names the list in the error.
fn item<'a, T>(list: &'a [T], schema::WholeNumber(index): schema::WholeNumber, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| invalid(format!("{kind} index {index} is out of range: there are {}", list.len())))
}

/// Maps a list in parallel. If several elements fail, it returns the first one's error, so the result is deterministic.
fn in_parallel<T: Sync, U: Send>(list: &[T], work: impl Fn(usize, &T) -> Result<U> + Sync) -> Result<Vec<U>> {
    let results: Vec<_> = list.par_iter().enumerate().map(|(index, element)| work(index, element)).collect();
    results.into_iter().collect()
}
