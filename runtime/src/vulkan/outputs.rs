//! The images that a frame outputs, and their download to the CPU.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::commands::Commands;
use super::image_state::ImageState;
use super::memory::{Buffer, Image};
use crate::Result;

/// One of the images that a frame gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Four bytes of sRGB, with straight alpha.
    Display,
    /// Four 16-bit floats of linear light, with premultiplied alpha.
    Hdr,
    /// One 32-bit float.
    Depth,
    /// One 32-bit integer: one more than a mesh's slot, or 0.
    Meshes,
}

impl Content {
    fn texel_bytes(self) -> usize {
        match self {
            Self::Display | Self::Depth | Self::Meshes => 4,
            Self::Hdr => 8,
        }
    }
}

/// A submitted copy of an image to host memory. It has its own fence.
pub(crate) struct Download {
    pub size: [u32; 2],
    length: usize,
    buffer: Buffer,
    commands: Commands,
}

impl Download {
    /// Records a copy of the top left `size` texels of the image, and submits the commands.
    pub(super) fn submit(mut commands: Commands, image: &Image, content: Content, size: [u32; 2]) -> Result<Self> {
        let [width, height] = size;
        let length = width as usize * height as usize * content.texel_bytes();
        let buffer = Buffer::new(&commands.context, length as u64, MemoryLocation::GpuToCpu)?;
        commands.prepare([(image, ImageState::COPY_FROM)]);
        let region = vk::BufferImageCopy::default().image_subresource(image.spec.level(0));
        let region = [region.image_extent(vk::Extent3D { width, height, depth: 1 })];
        let layout = ImageState::COPY_FROM.layout;
        // SAFETY: recording; the buffer holds the whole region, and is not dropped before the fence is waited for.
        unsafe { commands.device().cmd_copy_image_to_buffer(commands.raw, *image.raw, layout, *buffer.raw, &region) };
        commands.full_barrier();
        commands.submit(&[], &[])?;
        Ok(Self { size, length, buffer, commands })
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_ready(&self) -> bool {
        self.commands.is_finished()
    }

    /// Waits for the copy, and returns the tightly packed texels.
    pub fn wait(&mut self) -> Result<&[u8]> {
        self.commands.wait()?;
        self.commands.context.instance.messages.check()?;
        Ok(&self.buffer.bytes()[..self.length])
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        // A lost device is idle too, so the buffer can be freed either way.
        let _ = self.commands.wait();
    }
}
