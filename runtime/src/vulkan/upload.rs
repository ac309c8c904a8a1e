//! Copies to the device's own memory.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::commands::Commands;
use super::memory::Buffer;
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
