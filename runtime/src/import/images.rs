//! Decoding PNG, JPEG, WebP and KTX2 images, side by side.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::budget::Budget;
use super::resources::{Request, Resources, WHOLE_FILE};
use super::schema::WholeNumber;
use super::{Context, in_parallel, invalid, item, ktx};
use crate::error::require;
use crate::model::blueprint::label;
use crate::{Result, Texture};

/// The widest texture that desktop GPUs hold.
const MOST_PIXELS_ACROSS: u32 = 16_384;

/// Images that name the same bytes become one texture. The budget is what is left for more pixels.
pub fn decode(
    source: &Source,
    resources: &Resources,
    wanted: &[WholeNumber],
) -> Result<(FxHashMap<WholeNumber, Texture>, Budget)> {
    let images =
        wanted.iter().map(|&index| item(&source.document.images, index, "image")).collect::<Result<Vec<_>>>()?;
    let name = |at: usize| {
        let file = images[at].uri.clone().filter(|uri| uri.len() < 256 && !uri.starts_with("data:"));
        label("image", wanted[at].0, &file.or_else(|| images[at].name.clone()))
    };
    let requests: Vec<_> =
        images.iter().map(|image| Request { uri: image.uri.as_deref(), length: WHOLE_FILE }).collect();
    let files = resources.read_all(&requests, name)?;

    let mut distinct = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut number_of = Vec::new();
    for (at, (image, file)) in images.iter().zip(&files).enumerate() {
        let bytes = match (file, image.buffer_view) {
            (Some(file), _) => Ok(&file[..]),
            (None, Some(view)) => source.view(view).map(|(bytes, _)| bytes),
            (None, None) => Err(invalid("it has neither a uri nor a bufferView")),
        };
        let bytes = bytes.within(|| name(at))?;
        number_of.push(*numbers.entry(bytes.as_ptr_range()).or_insert_with(|| {
            distinct.push((at, bytes));
            distinct.len() - 1
        }));
    }

    // Every header is read before any pixel, so that too much is refused at once.
    let budget = Budget::for_images(distinct.iter().map(|(_, bytes)| bytes.len()).sum());
    in_parallel(&distinct, |_, &(at, bytes)| reserve(bytes, &budget).within(|| name(at)))?;
    let textures: Vec<_> =
        distinct.par_iter().with_max_len(1).map(|&(at, bytes)| pixels(bytes).within(|| name(at))).collect();
    let textures = wanted.iter().zip(number_of).map(|(&index, number)| Ok((index, textures[number].clone()?)));
    Ok((textures.collect::<Result<_>>()?, budget))
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(invalid)?;
    let known = matches!(reader.format(), Some(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP));
    require!(known, "it is not a PNG, JPEG, WebP or KTX2 image");
    let mut limits = image::Limits::default();
    // The largest image at sixteen bits a channel.
    limits.max_alloc = Some(u64::from(MOST_PIXELS_ACROSS).pow(2) * 9);
    reader.limits(limits);
    Ok(reader)
}

fn reserve(bytes: &[u8], budget: &Budget) -> Result<()> {
    let (width, height) = if ktx::is_ktx2(bytes) {
        ktx::dimensions(bytes)?
    } else {
        reader(bytes)?.into_dimensions().map_err(invalid)?
    };
    let fits = width.max(height) <= MOST_PIXELS_ACROSS;
    super::refuse_unless!(
        fits,
        TooLarge,
        "{width}×{height} pixels are more than the limit of {MOST_PIXELS_ACROSS} each way"
    );
    budget.spend(width as usize * height as usize, 4)
}

fn pixels(bytes: &[u8]) -> Result<Texture> {
    if ktx::is_ktx2(bytes) {
        return ktx::texture(bytes);
    }
    let image = reader(bytes)?.decode().map_err(invalid)?.into_rgba8();
    Texture::new([image.width(), image.height()], image.into_raw())
}
