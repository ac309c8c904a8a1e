//! Decodes PNG, JPEG, WebP and KTX2 images in parallel.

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
use crate::model::prefab::label;
use crate::{Result, Texture};

/// The widest texture that desktop GPUs hold.
const MAX_IMAGE_SIDE: u32 = 16_384;

/// Decodes the wanted images. Those that name the same bytes become one texture. Also returns the remaining budget, for
/// textures that are derived from these.
pub fn decode(
    source: &Source,
    resources: &Resources,
    wanted: &[WholeNumber],
) -> Result<(FxHashMap<WholeNumber, Texture>, Budget)> {
    let images =
        wanted.iter().map(|&index| item(&source.document.images, index, "image")).collect::<Result<Vec<_>>>()?;
    let name = |position: usize| {
        let file = images[position].uri.clone().filter(|uri| uri.len() < 256 && !uri.starts_with("data:"));
        label("image", wanted[position].0, &file.or_else(|| images[position].name.clone()))
    };
    let requests: Vec<_> =
        images.iter().map(|image| Request { uri: image.uri.as_deref(), length: WHOLE_FILE }).collect();
    let files = resources.read_all(&requests, name)?;

    let mut distinct = Vec::new();
    let mut distinct_index = FxHashMap::default();
    let mut texture_indices = Vec::new();
    for (position, (image, file)) in images.iter().zip(&files).enumerate() {
        let bytes = match (file, image.buffer_view) {
            (Some(file), _) => Ok(&file[..]),
            (None, Some(view)) => source.view(view).map(|(bytes, _)| bytes),
            (None, None) => Err(invalid("it has neither a uri nor a bufferView")),
        };
        let bytes = bytes.within(|| name(position))?;
        texture_indices.push(*distinct_index.entry(bytes.as_ptr_range()).or_insert_with(|| {
            distinct.push((position, bytes));
            distinct.len() - 1
        }));
    }

    // All headers are read before any pixels, so that a file over the budget is refused quickly.
    let budget = Budget::for_images(distinct.iter().map(|(_, bytes)| bytes.len()).sum());
    in_parallel(&distinct, |_, &(position, bytes)| charge_budget(bytes, &budget).within(|| name(position)))?;
    let textures: Vec<_> = distinct
        .par_iter()
        .with_max_len(1)
        .map(|&(position, bytes)| decode_image(bytes).within(|| name(position)))
        .collect();
    let textures = wanted.iter().zip(texture_indices).map(|(&index, number)| Ok((index, textures[number].clone()?)));
    Ok((textures.collect::<Result<_>>()?, budget))
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(invalid)?;
    let known = matches!(reader.format(), Some(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP));
    require!(known, "it is not a PNG, JPEG, WebP or KTX2 image");
    let mut limits = image::Limits::default();
    // This allows the largest image at sixteen bits a channel, with some room for the decoder.
    limits.max_alloc = Some(u64::from(MAX_IMAGE_SIDE).pow(2) * 9);
    reader.limits(limits);
    Ok(reader)
}

fn charge_budget(bytes: &[u8], budget: &Budget) -> Result<()> {
    let (width, height) = if ktx::is_ktx2(bytes) {
        ktx::dimensions(bytes)?
    } else {
        reader(bytes)?.into_dimensions().map_err(invalid)?
    };
    super::refuse_unless!(
        width.max(height) <= MAX_IMAGE_SIDE,
        TooLarge,
        "{width}×{height} pixels are more than the limit of {MAX_IMAGE_SIDE} each way"
    );
    budget.spend(width as usize * height as usize, 4)
}

fn decode_image(bytes: &[u8]) -> Result<Texture> {
    if ktx::is_ktx2(bytes) {
        return ktx::texture(bytes);
    }
    let image = reader(bytes)?.decode().map_err(invalid)?.into_rgba8();
    Texture::new([image.width(), image.height()], image.into_raw())
}
