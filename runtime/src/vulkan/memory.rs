//! Buffers and images, each with its memory.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::context::{Context, Owned};
use super::image_state::ImageState;
use crate::{Error, Result};

/// A render target of at least this size gets a dedicated allocation. In a shared block it would leave the rest
/// unusable, and its memory could not be given back while anything else is in the block.
const DEDICATED_BYTES: u64 = 2 << 20;

/// Returns the size of the largest device-local heap.
pub(super) fn heap_bytes(context: &Context) -> u64 {
    // SAFETY: the handle came from this instance.
    let memory = unsafe { context.instance.raw.get_physical_device_memory_properties(context.adapter.physical) };
    let local = memory.memory_heaps_as_slice().iter().filter(|it| it.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    local.map(|heap| heap.size).max().expect("Vulkan requires a device-local heap")
}

/// Returns the total size of the blocks that the allocator holds, used or not.
pub(super) fn reserved_bytes(context: &Context) -> u64 {
    context.allocator.lock().expect("the allocator does not panic").capacity()
}

/// Returns how many array layers a render target may have.
pub(super) fn max_layers(context: &Context) -> u32 {
    context.adapter.limits.max_image_array_layers.min(context.adapter.limits.max_framebuffer_layers)
}

struct Memory {
    allocation: Allocation,
    context: Arc<Context>,
}

impl Memory {
    fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
        allocation_scheme: AllocationScheme,
    ) -> Result<Self> {
        if context.allocated.load(Relaxed).saturating_add(requirements.size) > context.budget {
            return Err(Error::OutOfMemory);
        }
        let request = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = context.allocator.lock().expect("the allocator does not panic").allocate(&request)?;
        context.allocated.fetch_add(allocation.size(), Relaxed);
        Ok(Self { allocation, context: context.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.context.allocated.fetch_sub(self.allocation.size(), Relaxed);
        if let Ok(mut allocator) = self.context.allocator.lock() {
            // It fails only for an allocation that is not its own.
            let _ = allocator.free(std::mem::take(&mut self.allocation));
        }
    }
}

pub(super) struct Buffer {
    pub raw: Owned<vk::Buffer>,
    pub size: u64,
    memory: Memory,
}

impl Buffer {
    pub fn new(context: &Arc<Context>, size: u64, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        let usage = usage | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        // An empty buffer can be neither made nor bound.
        let size = size.max(256);
        // SAFETY: the buffer is new, and its memory was allocated to its requirements.
        unsafe {
            let device = &context.device;
            let raw =
                context.own(device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None))?;
            let memory = Memory::new(
                context,
                device.get_buffer_memory_requirements(*raw),
                location,
                true,
                AllocationScheme::GpuAllocatorManaged,
            )?;
            device.bind_buffer_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Self { raw, size, memory })
        }
    }

    /// Returns the mapped memory of a host-visible buffer. Touch only bytes that the device is not using.
    pub fn bytes(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().expect("host-visible memory is mapped")
    }

    pub fn span(&self, offset: u64, range: u64) -> vk::DescriptorBufferInfo {
        vk::DescriptorBufferInfo { buffer: *self.raw, offset, range }
    }

    pub fn whole(&self) -> vk::DescriptorBufferInfo {
        self.span(0, self.size)
    }
}

/// The parameters from which an image is created.
#[derive(Clone, Copy)]
pub(super) struct ImageSpec {
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub size: [u32; 2],
    pub levels: u32,
    /// `None` for an image that is not an array.
    pub layers: Option<u32>,
    /// Whether its six layers are the faces of a cube.
    pub cube: bool,
}

impl ImageSpec {
    pub fn new_2d(format: vk::Format, usage: vk::ImageUsageFlags, size: [u32; 2]) -> Self {
        Self { format, usage, size, levels: 1, layers: None, cube: false }
    }

    /// Returns this with a full chain of mipmap levels.
    pub fn with_mipmaps(self) -> Self {
        Self { levels: self.size[0].max(self.size[1]).ilog2() + 1, ..self }
    }

    fn is_render_target(&self) -> bool {
        use vk::ImageUsageFlags as Usage;
        self.usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT | Usage::STORAGE)
    }

    pub fn extent(&self, level: u32) -> vk::Extent3D {
        let [width, height] = self.size.map(|side| (side >> level).max(1));
        vk::Extent3D { width, height, depth: 1 }
    }

    /// Returns the far corner of one level, for a blit.
    pub fn corner(&self, level: u32) -> vk::Offset3D {
        let extent = self.extent(level);
        vk::Offset3D { x: extent.width as i32, y: extent.height as i32, z: 1 }
    }

    pub fn full_range(&self) -> vk::ImageSubresourceRange {
        let depth = self.usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let aspect = if depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect);
        range.level_count(self.levels).layer_count(self.layers.unwrap_or(1))
    }

    pub fn view_type(&self) -> vk::ImageViewType {
        match self.layers {
            Some(_) if self.cube => vk::ImageViewType::CUBE,
            Some(_) => vk::ImageViewType::TYPE_2D_ARRAY,
            None => vk::ImageViewType::TYPE_2D,
        }
    }

    /// # Safety
    /// The image must match this specification, hold that range, and outlive the view.
    pub unsafe fn view(
        &self,
        context: &Arc<Context>,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
    ) -> Result<Owned<vk::ImageView>> {
        let view = vk::ImageViewCreateInfo::default().image(image).view_type(self.view_type()).format(self.format);
        // SAFETY: the caller's promise.
        context.own(unsafe { context.device.create_image_view(&view.subresource_range(range), None) })
    }

    pub fn level(&self, mip_level: u32) -> vk::ImageSubresourceLayers {
        let vk::ImageSubresourceRange { aspect_mask, layer_count, .. } = self.full_range();
        vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count }
    }
}

pub(super) struct Image {
    pub view: Owned<vk::ImageView>,
    pub raw: Owned<vk::Image>,
    pub spec: ImageSpec,
    /// How the commands recorded so far last used it.
    pub state: Cell<ImageState>,
    _memory: Memory,
}

impl Image {
    pub fn new(context: &Arc<Context>, spec: ImageSpec) -> Result<Self> {
        let limits = &context.adapter.limits;
        let layers = spec.layers.unwrap_or(1);
        let [width, height] = spec.size;
        let side = limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        let max_layers = max_layers(context);
        if width.max(height) > side || layers > max_layers {
            return Err(Error::Unsupported(format!(
                "an image of {width}×{height} with {layers} layer(s) exceeds the device's {side}×{side} with {max_layers}"
            )));
        }
        let info = vk::ImageCreateInfo::default()
            .flags(if spec.cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(spec.extent(0))
            .mip_levels(spec.levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(spec.usage);
        // SAFETY: the size was checked, the formats in use are guaranteed or checked, and the memory fits the image.
        unsafe {
            let device = &context.device;
            let raw = context.own(device.create_image(&info, None))?;
            let requirements = device.get_image_memory_requirements(*raw);
            let dedicated = spec.is_render_target() && requirements.size >= DEDICATED_BYTES;
            let scheme =
                if dedicated { AllocationScheme::DedicatedImage(*raw) } else { AllocationScheme::GpuAllocatorManaged };
            let memory = Memory::new(context, requirements, MemoryLocation::GpuOnly, false, scheme)?;
            device.bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            let view = spec.view(context, *raw, spec.full_range())?;
            Ok(Self { view, raw, spec, state: Cell::new(ImageState::UNDEFINED), _memory: memory })
        }
    }
}
