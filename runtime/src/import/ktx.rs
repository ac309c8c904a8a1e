//! KTX2 files. glTF allows only Basis Universal data in them, but engines also write plain pixels.

use std::borrow::Cow;
use std::io::Read;

use ktx2::{Format, Reader, SupercompressionScheme};

use super::{Context, invalid};
use crate::error::require;
use crate::{Result, Texture};

pub fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xabKTX 20\xbb\r\n\x1a\n")
}

fn reader(bytes: &[u8]) -> Result<Reader<&[u8]>> {
    Reader::new(bytes).map_err(invalid).within(|| "its KTX2 header is damaged")
}

pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    reader(bytes).map(|reader| (reader.header().pixel_width, reader.header().pixel_height))
}

/// Decodes the image. The caller must have checked its [`dimensions`] against the budget.
pub fn texture(bytes: &[u8]) -> Result<Texture> {
    let reader = reader(bytes)?;
    let header = reader.header();
    let flat = header.layer_count <= 1 && header.face_count == 1 && header.pixel_depth == 0;
    require!(header.pixel_height > 0, "it is a one-dimensional KTX2 image, and a texture has two dimensions");
    require!(flat, "it is a KTX2 array, cube map or volume, and a texture is one flat image");
    let size = [header.pixel_width, header.pixel_height];
    let channels = match header.format {
        None => {
            // The transcoder allocates whatever a level claims to inflate to. A block has 4×4 texels in 16 bytes.
            let most: u64 = size.iter().map(|side| u64::from(side.next_multiple_of(4))).product();
            require!(
                reader.levels().all(|level| level.uncompressed_byte_length <= most),
                "its KTX2 levels are damaged"
            );
            return Texture::from_basis(bytes.to_vec());
        }
        Some(Format::R8G8B8_UNORM | Format::R8G8B8_SRGB) => 3,
        Some(Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB) => 4,
        Some(other) => return Err(invalid(format!("its KTX2 format is {other:?}, not ETC1S, UASTC or 8-bit RGB(A)"))),
    };

    let stored = reader.levels().next().map_or(&[][..], |level| level.data);
    let pixels = match header.supercompression_scheme {
        None => Cow::Borrowed(stored),
        Some(SupercompressionScheme::Zstandard) => {
            let mut pixels = vec![0; size[0] as usize * size[1] as usize * channels];
            let inflated = ruzstd::StreamingDecoder::new(stored).map_err(invalid);
            inflated.and_then(|mut it| it.read_exact(&mut pixels).map_err(invalid)).within(|| "its Zstandard data")?;
            Cow::Owned(pixels)
        }
        Some(other) => return Err(invalid(format!("its KTX2 supercompression is {other:?}, not Zstandard"))),
    };
    let rgba = |pixel: &[u8]| [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)];
    Texture::new(size, pixels.chunks_exact(channels).flat_map(rgba).collect())
}
