//! One frame in flight: its command buffer, and all that must live until the device has finished with it.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::context::{Context, Owned};
use super::descriptors::{DescriptorArena, storage};
use super::generated::{Block, ColourAttachment, StorageBuffer, UniformBuffer};
use super::image_state::ImageState;
use super::memory::{Buffer, Image};
use crate::Result;

/// The strictest offset alignment that Vulkan allows a device to ask of a uniform or storage buffer.
pub(super) const BLOCK_ALIGNMENT: u64 = 256;
/// The staging buffer starts at this size, and doubles when it is full.
const MIN_STAGING_BYTES: u64 = 1 << 18;
/// It stops doubling at this size. Only a single larger request gets a larger buffer.
const MAX_STAGING_BYTES: u64 = 16 << 20;

/// Every device supports this many colour attachments.
pub(super) const MAX_COLOURS: usize = 4;

/// What a render pass draws into.
#[derive(Clone, Copy)]
pub(super) struct Attachments {
    pub colours: [ColourAttachment; MAX_COLOURS],
    pub colour_count: usize,
    pub depth_format: vk::Format,
}

/// A view of a depth image, with its load operation.
#[derive(Clone, Copy, Default)]
pub(super) struct DepthAttachment {
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub load: vk::AttachmentLoadOp,
}

/// A command buffer, with its fence, staging memory and descriptor sets.
///
/// The raw calls in the passes are sound under one rule, which their safety comments name as *recording*: the buffer
/// is between `begin` and `submit`, and every handle given to it is owned by the renderer or was retired here.
pub(super) struct Commands {
    pub context: Arc<Context>,
    pub raw: vk::CommandBuffer,
    pub sets: DescriptorArena,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    in_flight: bool,
    /// The attachments of the render pass that is being recorded.
    attachments: Cell<Option<Attachments>>,
    staging: Option<Buffer>,
    staging_used: u64,
    retired: Vec<Box<dyn Send>>,
    /// Bytes staged since `begin`.
    pub staged: u64,
}

impl Commands {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let device = &context.device;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(context.adapter.queue_family);
        // SAFETY: plain creation; the command buffer goes with its pool.
        let (raw, pool, fence) = unsafe {
            let pool = context.own(device.create_command_pool(&pool, None))?;
            let request = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let fence = context.own(device.create_fence(&Default::default(), None))?;
            (device.allocate_command_buffers(&request)?[0], pool, fence)
        };
        Ok(Self {
            context: context.clone(),
            raw,
            sets: DescriptorArena::new(context),
            pool,
            fence,
            in_flight: false,
            attachments: Cell::new(None),
            staging: None,
            staging_used: 0,
            retired: Vec::new(),
            staged: 0,
        })
    }

    pub fn device(&self) -> &ash::Device {
        &self.context.device
    }

    /// Waits for what was submitted, and frees what it kept alive.
    pub fn wait(&mut self) -> Result<()> {
        if self.in_flight {
            // SAFETY: the fence was submitted.
            unsafe {
                self.device().wait_for_fences(&[*self.fence], true, u64::MAX)?;
                self.device().reset_fences(&[*self.fence])?;
            }
            self.in_flight = false;
        }
        self.retired.clear();
        Ok(())
    }

    pub fn begin(&mut self) -> Result<()> {
        self.wait()?;
        // SAFETY: the frame has finished, and its sets were used by no other.
        unsafe { self.sets.reset() }?;
        // A buffer that grew for a large upload is freed once frames use little of it.
        self.staging.take_if(|buffer| buffer.size > MIN_STAGING_BYTES && buffer.size > 16 * self.staged);
        self.staging_used = 0;
        self.staged = 0;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the device has finished with the pool's one buffer.
        unsafe {
            self.device().reset_command_pool(*self.pool, Default::default())?;
            Ok(self.device().begin_command_buffer(self.raw, &once)?)
        }
    }

    /// Whether [`wait`](Self::wait) would return at once, with or without an error.
    pub fn is_finished(&self) -> bool {
        // SAFETY: the fence is live.
        !self.in_flight || unsafe { self.device().get_fence_status(*self.fence) }.unwrap_or(true)
    }

    /// Submits the commands. They wait for `wait` before they write any colour, and signal `signal` at the end. Each
    /// semaphore comes with a timeline value, which a binary semaphore ignores.
    pub fn submit(&mut self, wait: &[(vk::Semaphore, u64)], signal: &[(vk::Semaphore, u64)]) -> Result<()> {
        let submit_infos = |stage, semaphores: &[(vk::Semaphore, u64)]| -> Vec<_> {
            let info = vk::SemaphoreSubmitInfo::default().stage_mask(stage);
            semaphores.iter().map(|&(semaphore, value)| info.semaphore(semaphore).value(value)).collect()
        };
        let wait = submit_infos(Stage::COLOR_ATTACHMENT_OUTPUT, wait);
        let signal = submit_infos(Stage::ALL_COMMANDS, signal);
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.raw)];
        let submit = vk::SubmitInfo2::default().wait_semaphore_infos(&wait).signal_semaphore_infos(&signal);
        // SAFETY: recording; the fence is unsignalled, and nothing else uses the queue meanwhile.
        unsafe {
            self.device().end_command_buffer(self.raw)?;
            self.device().queue_submit2(self.context.queue, &[submit.command_buffer_infos(&buffers)], *self.fence)?;
        }
        self.in_flight = true;
        Ok(())
    }

    /// Drops something once this frame, and so every earlier one, has finished.
    pub fn retire(&mut self, garbage: impl Send + 'static) {
        self.retired.push(Box::new(garbage));
    }

    /// Copies values to where the device can read them in this frame.
    pub fn stage<T: bytemuck::Pod>(&mut self, values: &[T]) -> Result<vk::DescriptorBufferInfo> {
        self.stage_start_of(values, size_of::<T>())
    }

    pub fn stage_uniform<B: Block + bytemuck::Pod>(&mut self, block: &B) -> Result<UniformBuffer<B>> {
        self.stage_start_of_uniform(std::slice::from_ref(block))
    }

    /// Stages the leading part of the block `B`. The rest of it is undefined.
    pub fn stage_start_of_uniform<B: Block, T: bytemuck::Pod>(&mut self, start: &[T]) -> Result<UniformBuffer<B>> {
        let span = self.stage_start_of(start, size_of::<B>())?;
        Ok(UniformBuffer::new(span.buffer, span.offset))
    }

    /// Stages the block `B`, which starts with these values. They may extend into its runtime array.
    pub fn stage_storage<B: Block, T: bytemuck::Pod>(&mut self, start: &[T]) -> Result<StorageBuffer<B>> {
        let span = self.stage_start_of(start, size_of::<B>().max(size_of::<T>()))?;
        storage(&self.context, span)
    }

    /// Copies values to the start of a span of at least `size` bytes. The rest of it is undefined.
    fn stage_start_of<T: bytemuck::Pod>(&mut self, values: &[T], size: usize) -> Result<vk::DescriptorBufferInfo> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let size = size.max(size_of_val(values)) as u64;
        let capacity = self.staging.as_ref().map_or(0, |buffer| buffer.size);
        let staging = match &mut self.staging {
            Some(buffer) if self.staging_used + size <= capacity => buffer,
            full => {
                let capacity = (capacity * 2).clamp(MIN_STAGING_BYTES, MAX_STAGING_BYTES).max(size);
                let larger = Buffer::new(&self.context, capacity, MemoryLocation::CpuToGpu)?;
                self.retired.push(Box::new(full.take()));
                self.staging_used = 0;
                full.insert(larger)
            }
        };
        let offset = self.staging_used;
        staging.bytes()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        let taken = (bytes.len() as u64).next_multiple_of(BLOCK_ALIGNMENT);
        self.staging_used += taken;
        self.staged += taken;
        Ok(staging.span(offset, size))
    }

    /// Makes all earlier writes visible to all later commands, and to reads by the host.
    pub fn full_barrier(&self) {
        let before =
            vk::MemoryBarrier2::default().src_stage_mask(Stage::ALL_COMMANDS).src_access_mask(Access::MEMORY_WRITE);
        let after = before.dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST);
        let barriers = [after.dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ)];
        // SAFETY: recording.
        unsafe {
            self.device().cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&barriers))
        }
    }

    /// Records the barrier that each image needs before its next use. One that was last sampled needs none to be
    /// sampled again.
    pub fn prepare<'a>(&self, images: impl IntoIterator<Item = (&'a Image, ImageState)>) {
        let barriers = images.into_iter().filter_map(|(image, next)| {
            let last = image.state.replace(next);
            (last != next || next != ImageState::SAMPLE)
                .then(|| last.barrier_to(next, *image.raw, image.spec.full_range()))
        });
        self.image_barriers(&barriers.collect::<Vec<_>>());
    }

    pub fn image_barriers(&self, barriers: &[vk::ImageMemoryBarrier2]) {
        if !barriers.is_empty() {
            let dependency = vk::DependencyInfo::default().image_memory_barriers(barriers);
            // SAFETY: recording.
            unsafe { self.device().cmd_pipeline_barrier2(self.raw, &dependency) }
        }
    }

    /// Runs `draw` inside a render pass, on images that are [prepared](Self::prepare) as attachments. Each view comes
    /// with its load operation, and a clear is to zero.
    pub fn render<T>(
        &self,
        area: vk::Rect2D,
        layers: u32,
        colours: &[(ColourAttachment, vk::AttachmentLoadOp)],
        depth: Option<DepthAttachment>,
        draw: impl FnOnce() -> T,
    ) -> T {
        let depth = depth.unwrap_or_default();
        let mut attachments = Attachments {
            colours: [ColourAttachment::UNUSED; MAX_COLOURS],
            colour_count: colours.len(),
            depth_format: depth.format,
        };
        colours.iter().enumerate().for_each(|(location, &(colour, _))| attachments.colours[location] = colour);
        assert!(self.attachments.replace(Some(attachments)).is_none(), "render passes do not nest");
        let attachment = |view, load, usage: ImageState| {
            let view = vk::RenderingAttachmentInfo::default().image_view(view).image_layout(usage.layout);
            view.load_op(load).store_op(vk::AttachmentStoreOp::STORE)
        };
        let colours: Vec<_> =
            colours.iter().map(|&(colour, load)| attachment(colour.view, load, ImageState::COLOUR)).collect();
        let depth = attachment(depth.view, depth.load, ImageState::DEPTH);
        let info = vk::RenderingInfo::default().render_area(area).layer_count(layers);
        // SAFETY: recording; the images are in the layouts named, and the area lies within them.
        unsafe {
            self.device().cmd_begin_rendering(self.raw, &info.color_attachments(&colours).depth_attachment(&depth));
            let result = draw();
            self.device().cmd_end_rendering(self.raw);
            self.attachments.set(None);
            result
        }
    }

    /// Returns the attachments of the render pass that is being recorded. It panics outside one.
    pub fn attachments(&self) -> Attachments {
        self.attachments.get().expect("only a render pass draws")
    }

    pub fn bind_graphics(&self, pipeline: vk::Pipeline) {
        // SAFETY: recording.
        unsafe { self.device().cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::GRAPHICS, pipeline) }
    }

    pub fn set_culling(&self, cull: vk::CullModeFlags, mirrored: bool) {
        let front = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        // SAFETY: recording.
        unsafe {
            self.device().cmd_set_cull_mode(self.raw, cull);
            self.device().cmd_set_front_face(self.raw, front);
        }
    }

    /// Sets as many equal viewports as there are scissors.
    pub fn set_viewports(&self, area: vk::Rect2D, scissors: &[vk::Rect2D]) {
        let vk::Offset2D { x, y } = area.offset;
        let vk::Extent2D { width, height } = area.extent;
        let [x, y, width, height] = [x as f32, y as f32, width as f32, height as f32];
        let viewports = vec![vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }; scissors.len()];
        // SAFETY: recording; the profile has `multiViewport`.
        unsafe {
            self.device().cmd_set_viewport(self.raw, 0, &viewports);
            self.device().cmd_set_scissor(self.raw, 0, scissors);
        }
    }
}
