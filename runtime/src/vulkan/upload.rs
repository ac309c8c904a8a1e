//! Copies to the device's own memory.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::commands::Commands;
use super::image_state::ImageState;
use super::memory::{Buffer, Image};
use crate::Result;
use crate::gather::Records;

/// Values are packed and staged this many bytes at a time.
const CHUNK_BYTES: usize = 4 << 20;
/// Once this much is staged it is submitted ahead of the frame, so that a large scene is never in memory twice.
const MAX_STAGED_BYTES: u64 = 48 << 20;

/// Submits the commands so far if much is staged. Call it before staging, and use nothing afterwards that was staged
/// earlier.
pub(super) fn flush_if_full(commands: &mut Commands) -> Result<()> {
    if commands.staged > MAX_STAGED_BYTES {
        commands.submit(&[], &[])?;
        commands.begin()?;
    }
    Ok(())
}

/// Writes `count` values to a buffer, starting at a byte offset. `value` gives each from its index.
pub(super) fn write<T: bytemuck::Pod>(
    commands: &mut Commands,
    buffer: &Buffer,
    offset: u64,
    count: usize,
    value: impl Fn(usize) -> T,
) -> Result<()> {
    let step = CHUNK_BYTES / size_of::<T>();
    for first in (0..count).step_by(step) {
        flush_if_full(commands)?;
        let from = commands.stage(&(first..count.min(first + step)).map(&value).collect::<Vec<_>>())?;
        let dst_offset = offset + (first * size_of::<T>()) as u64;
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset, size: from.range };
        copy(commands, from.buffer, buffer, &[region]);
    }
    Ok(())
}

/// Fills an image's first levels with tightly packed texels or blocks, and generates the other mipmaps from the last
/// of those.
///
/// It panics if a list is too short for its level, or if blocks are given for only some levels.
pub(super) fn write_image<'a>(
    commands: &mut Commands,
    image: &Image,
    levels: impl IntoIterator<Item = &'a [u8]>,
) -> Result<()> {
    let raw = *image.raw;
    let spec = image.spec;
    let source = ImageState::COPY_FROM.layout;
    let target = ImageState::COPY_TO.layout;
    flush_if_full(commands)?;
    commands.prepare([(image, ImageState::COPY_TO)]);
    let TexelBlock { side: block_side, bytes: block_bytes } = texel_block(spec.format);
    let mut given = 0;
    for bytes in levels {
        let vk::Extent3D { width, height, .. } = spec.extent(given);
        let blocks = width.div_ceil(block_side) as usize * height.div_ceil(block_side) as usize;
        assert!(given < spec.levels && bytes.len() >= blocks * block_bytes, "the bytes fill a level of the image");
        let from = commands.stage(bytes)?;
        let region = vk::BufferImageCopy::default().buffer_offset(from.offset).image_subresource(spec.level(given));
        let region = [region.image_extent(spec.extent(given))];
        // SAFETY: recording; the level exists, and the bytes fill it.
        unsafe { commands.device().cmd_copy_buffer_to_image(commands.raw, from.buffer, raw, target, &region) };
        given += 1;
    }
    assert!(block_side == 1 || given == spec.levels, "blocks cannot be blitted");
    for level in 0..spec.levels {
        let range = spec.full_range().base_mip_level(level).level_count(1);
        commands.image_barriers(&[ImageState::COPY_TO.barrier_to(ImageState::COPY_FROM, raw, range)]);
        if (given..spec.levels).contains(&(level + 1)) {
            let blit = vk::ImageBlit {
                src_subresource: spec.level(level),
                src_offsets: [Default::default(), spec.corner(level)],
                dst_subresource: spec.level(level + 1),
                dst_offsets: [Default::default(), spec.corner(level + 1)],
            };
            // SAFETY: recording; both levels exist, and every device can blit these formats.
            unsafe {
                commands.device().cmd_blit_image(commands.raw, raw, source, raw, target, &[blit], vk::Filter::LINEAR)
            };
        }
    }
    image.state.set(ImageState::COPY_FROM);
    commands.prepare([(image, ImageState::SAMPLE)]);
    Ok(())
}

/// The unit in which a format stores texels.
struct TexelBlock {
    /// Its width and height in texels.
    side: u32,
    bytes: usize,
}

fn texel_block(format: vk::Format) -> TexelBlock {
    use vk::Format as F;
    match format {
        F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB => TexelBlock { side: 1, bytes: 4 },
        F::R16G16B16A16_SFLOAT => TexelBlock { side: 1, bytes: 8 },
        F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK | F::ASTC_4X4_UNORM_BLOCK | F::ASTC_4X4_SRGB_BLOCK => {
            TexelBlock { side: 4, bytes: 16 }
        }
        other => panic!("no image of the format {other:?} is uploaded"),
    }
}

fn copy(commands: &Commands, from: vk::Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
    assert!(regions.iter().all(|region| region.dst_offset + region.size <= to.size), "a copy overruns its buffer");
    // SAFETY: recording; the regions lie within both buffers.
    unsafe { commands.device().cmd_copy_buffer(commands.raw, from, *to.raw, regions) }
}

/// Replaces a buffer that is smaller than `size` with a larger one of the same contents.
pub(super) fn grow(commands: &mut Commands, buffer: &mut Buffer, size: u64) -> Result<()> {
    if buffer.size < size {
        let larger = Buffer::new(&commands.context, size.max(buffer.size + buffer.size / 2), MemoryLocation::GpuOnly)?;
        copy(commands, *buffer.raw, &larger, &[vk::BufferCopy::default().size(buffer.size)]);
        commands.full_barrier();
        commands.retire(std::mem::replace(buffer, larger));
    }
    Ok(())
}

/// Uploads the records that changed. Each run of consecutive slots is copied as one region.
pub(super) fn write_stale<T: bytemuck::Pod>(
    commands: &mut Commands,
    buffer: &mut Buffer,
    records: &Records<T>,
) -> Result<()> {
    let stride = size_of::<T>() as u64;
    grow(commands, buffer, records.all.len() as u64 * stride)?;
    for slots in records.stale.chunks(CHUNK_BYTES / size_of::<T>()) {
        flush_if_full(commands)?;
        let from = commands.stage(&slots.iter().map(|&slot| records.all[slot as usize]).collect::<Vec<_>>())?;
        let mut end = from.offset;
        let regions = slots.chunk_by(|a, b| a + 1 == *b).map(|run| {
            let size = run.len() as u64 * stride;
            end += size;
            vk::BufferCopy { src_offset: end - size, dst_offset: u64::from(run[0]) * stride, size }
        });
        copy(commands, from.buffer, buffer, &regions.collect::<Vec<_>>());
    }
    Ok(())
}
