//! The picture and the statistics. An existing file is replaced only when the whole run has succeeded.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use shaderpact_runtime::image::codecs::png::{CompressionType, FilterType, PngEncoder};
use shaderpact_runtime::image::{ExtendedColorType, ImageEncoder, RgbaImage};
use shaderpact_runtime::{FrameStats, Renderer};
use tempfile::NamedTempFile;

use crate::arguments::Arguments;
use crate::failure::Failure;

pub struct Outputs {
    picture: Option<Target>,
    stats: Option<Target>,
    frames: Vec<FrameStats>,
}

#[derive(Serialize)]
struct Statistics<'a> {
    device: &'a str,
    frames: &'a [FrameStats],
}

impl Outputs {
    /// Finds out now, and not after a long run, that a file cannot be written.
    pub fn new(arguments: &Arguments) -> Result<Self, Failure> {
        let target = |path: &PathBuf| Target::new(path).map_err(|error| Failure::refused(cannot_write(path, error)));
        let [picture, stats] = [&arguments.out, &arguments.stats].map(|path| path.as_ref().map(target).transpose());
        let (picture, stats) = (picture?, stats?);
        let mut taken: Vec<_> = arguments.scene.iter().filter_map(|scene| fs::canonicalize(scene).ok()).collect();
        for Target { path, .. } in picture.iter().chain(&stats).filter(|target| !target.stream) {
            if taken.contains(path) {
                return Err(Failure::refused(cannot_write(path, "it is also the scene or the other output")));
            }
            taken.push(path.clone());
        }
        Ok(Self { picture, stats, frames: Vec::new() })
    }

    pub fn record(&mut self, finished: Vec<FrameStats>) {
        if self.stats.is_some() {
            self.frames.extend(finished);
        }
    }

    /// Closes the renderer first, for what validation says then fails the run too.
    pub fn save(mut self, mut renderer: Renderer) -> Result<(), Failure> {
        renderer.finish()?;
        self.record(renderer.take_stats());
        let pixels = self.picture.as_ref().map(|_| renderer.read_pixels()).transpose()?;
        let device = renderer.device_name().to_owned();
        let (closed, png) = std::thread::scope(|scope| {
            let png = scope.spawn(|| pixels.map(encode).transpose());
            (renderer.close(), crate::joined(png))
        });
        closed?;
        let json =
            serde_json::to_vec(&Statistics { device: &device, frames: &self.frames }).map_err(Failure::failed)?;

        let failed = |target: &Target, error| Failure::failed(cannot_write(&target.path, error));
        let mut drafts = Vec::new();
        for (target, bytes) in self.picture.iter().zip(png?).chain(self.stats.iter().zip([json])) {
            drafts.push((target, target.write(&bytes).map_err(|error| failed(target, error))?));
        }
        for (target, draft) in drafts {
            draft.map(|draft| draft.persist(&target.path)).transpose().map_err(|error| failed(target, error.error))?;
        }
        Ok(())
    }
}

fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot write {}: {cause}", path.display())
}

fn encode(picture: RgbaImage) -> Result<Vec<u8>, Failure> {
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Paeth);
    encoder
        .write_image(&picture, picture.width(), picture.height(), ExtendedColorType::Rgba8)
        .map_err(Failure::failed)?;
    Ok(png)
}

struct Target {
    /// With links followed, so that a link stays one.
    path: PathBuf,
    /// A pipe or a device, which is written to and never replaced.
    stream: bool,
}

impl Target {
    fn new(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let path = match &existing {
            Some(file) if file.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(file) if !file.is_file() => return Ok(Self { path: path.to_owned(), stream: true }),
            Some(file) if file.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            Some(_) => fs::canonicalize(path)?,
            None => {
                let path = std::path::absolute(path)?;
                let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
                fs::canonicalize(folder)?.join(name)
            }
        };
        let target = Self { path, stream: false };
        target.draft().map(|_| target)
    }

    /// A new file beside the target, with the permissions of the old one or else the usual ones.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        let draft =
            tempfile::Builder::new().prefix(".pact-render").make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(old) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    /// Returns the draft that is still to be moved into place.
    fn write(&self, bytes: &[u8]) -> io::Result<Option<NamedTempFile>> {
        if self.stream {
            return fs::write(&self.path, bytes).map(|()| None);
        }
        let mut draft = self.draft()?;
        draft.write_all(bytes).map(|()| Some(draft))
    }
}
