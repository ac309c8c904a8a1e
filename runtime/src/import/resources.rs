//! Reads what URIs name: `data:` URIs, and files in the folders that the caller allows. It never uses the network.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::{Context, in_parallel, invalid, refuse_unless, unreadable};
use crate::error::require;
use crate::{LoadErrorKind, Result};

/// The largest length that a GLB header can hold.
const MAX_FILE_BYTES: u64 = u32::MAX as u64;
/// The length to ask for when all of a file is wanted.
pub const WHOLE_FILE: u64 = u64::MAX;
const LFS_POINTER_START: &[u8] = b"version https://git-lfs";

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads up to `length` bytes. Refuses what could block or never end, such as a pipe or a device.
pub fn read_file(path: &Path, length: u64) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(unreadable)?;
    require!(metadata.is_file(), "not a regular file");
    let length = length.min(metadata.len());
    refuse_unless!(length <= MAX_FILE_BYTES, TooLarge, "{length} bytes are more than the limit of 4 GiB");
    let mut bytes = Vec::with_capacity(length as usize);
    File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes)).map_err(unreadable)?;
    refuse_lfs_pointer(&bytes)?;
    Ok(bytes)
}

pub fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    require!(!bytes.starts_with(LFS_POINTER_START), "it is a Git LFS pointer, not the file itself; run `git lfs pull`");
    Ok(())
}

/// The data that a buffer or an image needs.
pub struct Request<'a> {
    pub uri: Option<&'a str>,
    /// How many bytes of a file it uses.
    pub length: u64,
}

enum Location {
    Embedded(Arc<Vec<u8>>),
    /// A canonical path, with every symbolic link resolved.
    File(PathBuf),
}

pub struct Resources<'a> {
    /// The base of relative URIs. Without one, no file is read.
    folder: Option<&'a Path>,
    /// The folders below which files may be read, with their links resolved.
    allowed: Vec<PathBuf>,
}

impl<'a> Resources<'a> {
    pub fn new(folder: Option<&'a Path>, asset_root: Option<&Path>) -> Result<Self> {
        let resolve = |path: &Path| fs::canonicalize(Path::new(".").join(path)).map_err(unreadable);
        let asset_root = asset_root.map(|root| resolve(root).within(|| format!("the asset root {root:?}")));
        // A folder that does not exist holds no file, which matters only if one is asked for.
        let own = folder.and_then(|folder| resolve(folder).ok());
        Ok(Self { folder, allowed: own.into_iter().chain(asset_root.transpose()?).collect() })
    }

    /// Returns the bytes of each request that has a URI. `name` names a request, by its index, in an error.
    ///
    /// A file is read once, however often and however it is named, and no further than its longest request.
    pub fn read_all(
        &self,
        requests: &[Request],
        name: impl Fn(usize) -> String + Sync,
    ) -> Result<Vec<Option<Arc<Vec<u8>>>>> {
        let locations = in_parallel(requests, |index, request| {
            request.uri.map(|uri| self.locate(uri)).transpose().within(|| name(index))
        })?;
        let mut lengths = BTreeMap::<&Path, u64>::new();
        for (location, request) in locations.iter().zip(requests) {
            if let Some(Location::File(path)) = location {
                let longest = lengths.entry(path).or_default();
                *longest = request.length.max(*longest);
            }
        }
        let files: BTreeMap<_, _> =
            lengths.into_par_iter().map(|(path, length)| (path, read_file(path, length).map(Arc::new))).collect();
        let bytes = |(index, location): (usize, &Option<Location>)| match location {
            None => Ok(None),
            Some(Location::Embedded(bytes)) => Ok(Some(bytes.clone())),
            Some(Location::File(path)) => {
                files[path.as_path()].clone().map(Some).within(|| format!("{}: cannot read {path:?}", name(index)))
            }
        };
        locations.iter().enumerate().map(bytes).collect()
    }

    fn locate(&self, uri: &str) -> Result<Location> {
        let scheme = uri.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| is_scheme(scheme));
        if scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("data")) {
            return Ok(Location::Embedded(Arc::new(decode_data(uri)?)));
        }
        let name = percent_decode_str(uri).decode_utf8().map_err(invalid).within(|| format!("{uri:?}"))?;
        let name = name.replace('\\', "/");
        let local = scheme.is_none() && !name.starts_with("//");
        refuse_unless!(
            local,
            Forbidden,
            "{uri:?} is not read: a URI must be a path or a data: URI, and no network address is fetched"
        );
        let folder = self.folder.ok_or_else(|| {
            LoadErrorKind::Forbidden.because(format!("{uri:?} is another file, and no folder was given"))
        })?;
        let path = folder.join(name);
        let real = fs::canonicalize(&path).map_err(unreadable).within(|| format!("cannot read {path:?}"))?;
        refuse_unless!(
            self.allowed.iter().any(|allowed| real.starts_with(allowed)),
            Forbidden,
            "{uri:?} leads to {real:?}, outside the model's folder. If you trust the model, name a folder that holds \
             that file with --asset-root (in Rust, LoadOptions::asset_root)"
        );
        Ok(Location::File(real))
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
