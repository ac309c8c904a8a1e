//! Saves the picture, its depths and the statistics. An existing file is replaced only if the whole run succeeds.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use serde::Serialize;
use shaderpact_guard::OutputFile;
use shaderpact_runtime::image::codecs::png::{CompressionType, FilterType, PngEncoder};
use shaderpact_runtime::image::{DynamicImage, ImageFormat, Rgb, Rgb32FImage};
use shaderpact_runtime::{FrameStats, Renderer};

use crate::arguments::{Arguments, is_exr};
use crate::failure::Failure;

pub struct Outputs {
    picture: Option<OutputFile>,
    /// Whether the picture is an OpenEXR file.
    linear: bool,
    depth: Option<OutputFile>,
    stats: Option<OutputFile>,
    frames: Vec<FrameStats>,
}

#[derive(Serialize)]
struct Statistics<'a> {
    device: &'a str,
    frames: &'a [FrameStats],
}

impl Outputs {
    /// Opens the outputs at the start, so that an unwritable path is reported before a long run and not after it.
    pub fn new(arguments: &Arguments) -> Result<Self, Failure> {
        let target =
            |path: &PathBuf| OutputFile::replace(path).map_err(|error| Failure::refused(cannot_write(path, error)));
        let [picture, depth, stats] =
            [&arguments.out, &arguments.depth, &arguments.stats].map(|path| path.as_ref().map(target).transpose());
        let [picture, depth, stats] = [picture?, depth?, stats?];
        let mut taken: Vec<_> = arguments
            .scene
            .iter()
            .chain(&arguments.environment)
            .filter_map(|input| fs::canonicalize(input).ok())
            .collect();
        for path in picture.iter().chain(&depth).chain(&stats).filter(|file| !file.is_stream()).map(OutputFile::path) {
            if taken.iter().any(|other| other == path) {
                return Err(Failure::refused(cannot_write(
                    path,
                    "it is also the scene, the panorama or another output",
                )));
            }
            taken.push(path.to_owned());
        }
        let linear = arguments.out.as_deref().is_some_and(is_exr);
        Ok(Self { picture, linear, depth, stats, frames: Vec::new() })
    }

    pub fn record(&mut self, finished: Vec<FrameStats>) {
        if self.stats.is_some() {
            self.frames.extend(finished);
        }
    }

    /// Takes the statistics of the frames in flight. Later frames are not counted.
    pub fn finish(&mut self, renderer: &mut Renderer) -> Result<(), Failure> {
        renderer.finish()?;
        self.record(renderer.take_stats());
        Ok(())
    }

    /// Whether any image is to be saved.
    pub fn has_images(&self) -> bool {
        self.picture.is_some() || self.depth.is_some()
    }

    /// Saves the outputs. The renderer is closed first, so that validation errors at teardown also fail the run.
    pub fn save(self, mut renderer: Renderer) -> Result<(), Failure> {
        let mut images: Vec<DynamicImage> = Vec::new();
        if self.picture.is_some() {
            images.push(if self.linear { renderer.read_hdr()?.into() } else { renderer.read_pixels()?.into() });
        }
        if self.depth.is_some() {
            let depths = renderer.read_depth()?;
            let grey = Rgb32FImage::from_fn(depths.width(), depths.height(), |x, y| Rgb([depths[(x, y)][0]; 3]));
            images.push(grey.into());
        }
        let device = renderer.device_name().to_owned();
        let (closed, encoded) = std::thread::scope(|scope| {
            let encoded = scope.spawn(|| images.into_iter().map(encode).collect::<Result<Vec<_>, _>>());
            (renderer.close(), crate::join(encoded))
        });
        closed?;
        let json =
            serde_json::to_vec(&Statistics { device: &device, frames: &self.frames }).map_err(Failure::failed)?;

        let images = self.picture.iter().chain(&self.depth).zip(encoded?);
        let files: Vec<_> = images.chain(self.stats.iter().zip([json])).collect();
        OutputFile::write_together(files.iter().map(|(file, bytes)| (*file, &bytes[..])))
            .map_err(|(index, error)| Failure::failed(cannot_write(files[index].0.path(), error)))
    }
}

fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot write {}: {cause}", path.display())
}

/// Encodes an 8-bit image as PNG, and a float image as OpenEXR.
fn encode(image: DynamicImage) -> Result<Vec<u8>, Failure> {
    let mut file = Cursor::new(Vec::new());
    let written = match image {
        DynamicImage::ImageRgba8(_) => {
            image.write_with_encoder(PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Paeth))
        }
        _ => image.write_to(&mut file, ImageFormat::OpenExr),
    };
    written.map_err(Failure::failed)?;
    Ok(file.into_inner())
}
