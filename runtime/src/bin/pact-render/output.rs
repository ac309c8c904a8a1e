//! The picture and the statistics. An existing file is replaced only when the whole run has succeeded.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use shaderpact_guard::OutputFile;
use shaderpact_runtime::image::codecs::png::{CompressionType, FilterType, PngEncoder};
use shaderpact_runtime::image::{ExtendedColorType, ImageEncoder, RgbaImage};
use shaderpact_runtime::{FrameStats, Renderer};

use crate::arguments::Arguments;
use crate::failure::Failure;

pub struct Outputs {
    picture: Option<OutputFile>,
    stats: Option<OutputFile>,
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
        let target =
            |path: &PathBuf| OutputFile::replace(path).map_err(|error| Failure::refused(cannot_write(path, error)));
        let [picture, stats] = [&arguments.out, &arguments.stats].map(|path| path.as_ref().map(target).transpose());
        let (picture, stats) = (picture?, stats?);
        let mut taken: Vec<_> = arguments.scene.iter().filter_map(|scene| fs::canonicalize(scene).ok()).collect();
        for path in picture.iter().chain(&stats).filter(|file| !file.is_stream()).map(OutputFile::path) {
            if taken.iter().any(|other| other == path) {
                return Err(Failure::refused(cannot_write(path, "it is also the scene or the other output")));
            }
            taken.push(path.to_owned());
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

        let files: Vec<_> = self.picture.iter().zip(png?).chain(self.stats.iter().zip([json])).collect();
        OutputFile::write_together(files.iter().map(|(file, bytes)| (*file, &bytes[..])))
            .map_err(|(index, error)| Failure::failed(cannot_write(files[index].0.path(), error)))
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
