//! Basis Universal images in KTX2 files, which transcode to the block formats of any GPU.

use std::borrow::Cow;
use std::sync::OnceLock;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};

use crate::error::require;
use crate::{Error, Result};

/// A format that holds 4×4 texels in 16 bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlockFormat {
    Bc7,
    Astc,
}

pub(super) struct BasisImage {
    file: Vec<u8>,
    pub size: [u32; 2],
    /// Each mipmap level as BC7, which most GPUs use. Transcoding them also proves that the file is intact.
    bc7: Vec<Vec<u8>>,
    rgba: OnceLock<Vec<u8>>,
}

impl BasisImage {
    pub fn new(file: Vec<u8>) -> Result<Self> {
        let unreadable = "it is damaged, or a KTX2 file that holds neither ETC1S nor UASTC";
        let transcoder = Transcoder::new(&file).map_err(|_| Error::Invalid(unreadable.into()))?;
        require!(matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr), "{unreadable}");
        let size = transcoder.base_dimensions().into();
        let count = transcoder.level_count().clamp(1, full_level_count(size));
        let bc7 = levels(&transcoder, TargetFormat::Bc7Rgba, count)
            .map_err(|cause| Error::Invalid(format!("its KTX2 data is damaged ({cause:?})")))?;
        Ok(Self { file, size, bc7, rgba: OnceLock::new() })
    }

    pub fn rgba(&self) -> &[u8] {
        self.rgba.get_or_init(|| self.transcode(TargetFormat::Rgba32, 1).swap_remove(0))
    }

    /// Returns every mipmap level, or `None` if the file lacks some. Missing levels can be made only from plain pixels.
    pub fn blocks(&self, format: BlockFormat) -> Option<Cow<'_, [Vec<u8>]>> {
        let count = full_level_count(self.size);
        (self.bc7.len() == count as usize).then(|| match format {
            BlockFormat::Bc7 => Cow::Borrowed(&self.bc7[..]),
            BlockFormat::Astc => Cow::Owned(self.transcode(TargetFormat::Astc4x4Rgba, count)),
        })
    }

    fn transcode(&self, target: TargetFormat, count: u32) -> Vec<Vec<u8>> {
        let transcoded = Transcoder::new(&self.file).and_then(|transcoder| levels(&transcoder, target, count));
        transcoded.expect("the same blocks were decoded when the image was made")
    }
}

fn full_level_count([width, height]: [u32; 2]) -> u32 {
    width.max(height).ilog2() + 1
}

fn levels(transcoder: &Transcoder, target: TargetFormat, count: u32) -> Result<Vec<Vec<u8>>, basisu::Error> {
    (0..count).map(|level| transcoder.transcode(level, target, DecodeFlags::NONE)).collect()
}
