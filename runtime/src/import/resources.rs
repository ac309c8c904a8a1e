//! The bytes that URIs name: local files and `data:` URIs, and never a network address.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::{Context, invalid};
use crate::Result;
use crate::error::require;

/// What binary glTF's own lengths can say.
const MOST_FILE_BYTES: u64 = u32::MAX as u64;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Refuses what could block or never end, such as a pipe or a device.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(invalid)?;
    require!(metadata.is_file(), "not a regular file");
    require!(metadata.len() <= MOST_FILE_BYTES, "{} bytes are more than the limit of 4 GiB", metadata.len());
    fs::read(path).map_err(invalid)
}

type Loaded = Result<Arc<Vec<u8>>>;

pub struct Resources<'a> {
    /// Where relative URIs start. Without one, no file is read.
    folder: Option<&'a Path>,
    /// Each file is read once, however often and however it is named.
    files: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Loaded>>>>,
}

impl<'a> Resources<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, files: Mutex::default() }
    }

    pub fn read(&self, uri: &str) -> Loaded {
        let scheme = uri.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| is_scheme(scheme));
        if scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("data")) {
            return decode_data(uri).map(Arc::new);
        }
        let name = percent_decode_str(uri).decode_utf8().map_err(invalid).within(|| format!("{uri:?}"))?;
        let name = name.replace('\\', "/");
        let local = scheme.is_none() && !name.starts_with("//");
        require!(local, "{uri:?} is not read: a URI must be a path or a data: URI, and no network address is fetched");
        let folder = self.folder.ok_or_else(|| invalid(format!("{uri:?} is another file, and no folder was given")))?;
        let path = folder.join(name);
        let read = fs::canonicalize(&path).map_err(invalid).and_then(|real| {
            let mut files = self.files.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let file = files.entry(real).or_default().clone();
            drop(files);
            file.get_or_init(|| read_file(&path).map(Arc::new)).clone()
        });
        read.within(|| format!("cannot read {path:?}"))
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (header, data) = uri.split_once(',').ok_or_else(|| invalid("its data: URI has no comma"))?;
    let data = std::borrow::Cow::from(percent_decode_str(data));
    if header.to_ascii_lowercase().ends_with(";base64") {
        BASE64.decode(data).map_err(invalid).within(|| "its data: URI is not valid base64")
    } else {
        Ok(data.into_owned())
    }
}
