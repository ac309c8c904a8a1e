//! Copies to the device's own memory.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::commands::{Commands, Use};
use super::memory::{Buffer, Image};
use crate::Result;
use crate::gather::Records;

/// Values are packed and staged this many bytes at a time.
const CHUNK: usize = 4 << 20;
/// Once this much is staged it is sent ahead of the frame, so that a large scene is never held twice.
const MOST_STAGED: u64 = 48 << 20;

/// Call before staging. It may send the commands so far, so nothing staged earlier may be needed afterwards.
pub(super) fn make_room(commands: &mut Commands) -> Result<()> {
    if commands.staged > MOST_STAGED {
        commands.submit(&[], &[])?;
        commands.begin()?;
    }
    Ok(())
}

/// Writes `count` values, from a byte offset on.
pub(super) fn write<T: bytemuck::Pod>(
    commands: &mut Commands,
    buffer: &Buffer,
    offset: u64,
    count: usize,
    value: impl Fn(usize) -> T,
) -> Result<()> {
    let step = CHUNK / size_of::<T>();
    for first in (0..count).step_by(step) {
        make_room(commands)?;
        let from = commands.stage(&(first..count.min(first + step)).map(&value).collect::<Vec<_>>())?;
        let dst_offset = offset + (first * size_of::<T>()) as u64;
        copy(
            commands,
            from.buffer,
            buffer,
            &[vk::BufferCopy { src_offset: from.offset, dst_offset, size: from.range }],
        );
    }
    Ok(())
}

/// Fills an image's first levels with tightly packed texels or blocks, and halves the last of those into the rest.
///
/// It panics if a list is too short for its level, or if blocks are given for only some levels.
pub(super) fn write_image<'a>(
    commands: &mut Commands,
    image: &Image,
    levels: impl IntoIterator<Item = &'a [u8]>,
) -> Result<()> {
    let raw = *image.raw;
    let shape = image.shape;
    let source = Use::COPY_FROM.layout;
    let target = Use::COPY_TO.layout;
    make_room(commands)?;
    commands.prepare([(image, Use::COPY_TO)]);
    let (block_side, block_bytes) = block_of(shape.format);
    let mut given = 0;
    for bytes in levels {
        let vk::Extent3D { width, height, .. } = shape.extent(given);
        let blocks = width.div_ceil(block_side) as usize * height.div_ceil(block_side) as usize;
        assert!(given < shape.levels && bytes.len() >= blocks * block_bytes, "the bytes fill a level of the image");
        let from = commands.stage(bytes)?;
        let region = vk::BufferImageCopy::default().buffer_offset(from.offset).image_subresource(shape.level(given));
        let region = [region.image_extent(shape.extent(given))];
        // SAFETY: recording; the level exists, and the bytes fill it.
        unsafe { commands.device().cmd_copy_buffer_to_image(commands.raw, from.buffer, raw, target, &region) };
        given += 1;
    }
    assert!(block_side == 1 || given == shape.levels, "blocks cannot be blitted");
    for level in 0..shape.levels {
        let range = shape.all().base_mip_level(level).level_count(1);
        commands.image_barriers(&[Use::COPY_TO.then(Use::COPY_FROM, raw, range)]);
        if (given..shape.levels).contains(&(level + 1)) {
            let blit = vk::ImageBlit {
                src_subresource: shape.level(level),
                src_offsets: [Default::default(), shape.corner(level)],
                dst_subresource: shape.level(level + 1),
                dst_offsets: [Default::default(), shape.corner(level + 1)],
            };
            // SAFETY: recording; both levels exist, and every device can blit these formats.
            unsafe {
                commands.device().cmd_blit_image(commands.raw, raw, source, raw, target, &[blit], vk::Filter::LINEAR)
            };
        }
    }
    image.last_use.set(Use::COPY_FROM);
    commands.prepare([(image, Use::SAMPLE)]);
    Ok(())
}

/// The texels across one block of a format that is uploaded, and the bytes of the block.
fn block_of(format: vk::Format) -> (u32, usize) {
    use vk::Format as F;
    match format {
        F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB => (1, 4),
        F::R16G16B16A16_SFLOAT => (1, 8),
        F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK | F::ASTC_4X4_UNORM_BLOCK | F::ASTC_4X4_SRGB_BLOCK => (4, 16),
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

/// Sends the records that changed, each run of neighbours as one region.
pub(super) fn write_stale<T: bytemuck::Pod>(
    commands: &mut Commands,
    buffer: &mut Buffer,
    records: &Records<T>,
) -> Result<()> {
    let stride = size_of::<T>() as u64;
    grow(commands, buffer, records.all.len() as u64 * stride)?;
    for slots in records.stale.chunks(CHUNK / size_of::<T>()) {
        make_room(commands)?;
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
