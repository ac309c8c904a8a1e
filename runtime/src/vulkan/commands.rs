//! One frame in flight: its command buffer, and all that must live until the device has finished with it.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::context::{Context, Owned};
use super::descriptors::{DescriptorArena, storage};
use super::generated::{Block, ColourAttachment, StorageBuffer, UniformBuffer};
use super::memory::{Buffer, Image};
use crate::Result;

/// The strictest offset alignment that Vulkan allows a device to ask of a uniform or storage buffer.
pub(super) const BLOCK_ALIGNMENT: u64 = 256;
/// The host buffer starts at the first size, doubles up to the second, and is given back once that is idle.
const HOST_BUFFER: [u64; 2] = [1 << 18, 16 << 20];

/// Every device takes this many colour attachments.
pub(super) const MAX_COLOURS: usize = 4;

/// What a render pass draws into.
#[derive(Clone, Copy)]
pub(super) struct Attachments {
    pub colours: [ColourAttachment; MAX_COLOURS],
    pub colour_count: usize,
    pub depth_format: vk::Format,
}

/// A view of a depth image, with what is done to the area of a render pass first.
#[derive(Clone, Copy, Default)]
pub(super) struct DepthAttachment {
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub load: vk::AttachmentLoadOp,
}

/// One way of using an image.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Use {
    stage: Stage,
    access: Access,
    pub layout: Layout,
}

impl Use {
    const SHADERS: Stage = Stage::from_raw(Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw());
    const TESTS: Stage = Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw());

    /// Its contents are of no interest.
    pub const NONE: Self = Self::new(Stage::ALL_TRANSFER, [], Layout::UNDEFINED);
    /// The same for a swapchain image. The stage chains with the wait for it.
    pub const ACQUIRED: Self = Self::new(Stage::COLOR_ATTACHMENT_OUTPUT, [], Layout::UNDEFINED);
    pub const COPY_FROM: Self = Self::new(Stage::ALL_TRANSFER, [Access::TRANSFER_READ], Layout::TRANSFER_SRC_OPTIMAL);
    pub const COPY_TO: Self = Self::new(Stage::ALL_TRANSFER, [Access::TRANSFER_WRITE], Layout::TRANSFER_DST_OPTIMAL);
    pub const PRESENT: Self = Self::new(Stage::ALL_COMMANDS, [], Layout::PRESENT_SRC_KHR);
    pub const SAMPLE: Self = Self::new(Self::SHADERS, [Access::SHADER_READ], Layout::SHADER_READ_ONLY_OPTIMAL);
    pub const STORAGE: Self =
        Self::new(Stage::COMPUTE_SHADER, [Access::SHADER_READ, Access::SHADER_WRITE], Layout::GENERAL);
    pub const COLOUR: Self = Self::new(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        [Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE],
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH: Self = Self::new(
        Self::TESTS,
        [Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE],
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );

    /// Whatever the host does with an image in this layout.
    pub const fn any(layout: Layout) -> Self {
        Self::new(Stage::ALL_COMMANDS, [Access::MEMORY_READ, Access::MEMORY_WRITE], layout)
    }

    const fn new<const N: usize>(stage: Stage, accesses: [Access; N], layout: Layout) -> Self {
        let mut access = 0;
        let mut index = 0;
        while index < N {
            access |= accesses[index].as_raw();
            index += 1;
        }
        Self { stage, access: Access::from_raw(access), layout }
    }

    pub fn then(
        self,
        next: Self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
    ) -> vk::ImageMemoryBarrier2<'static> {
        let from = vk::ImageMemoryBarrier2::default().src_stage_mask(self.stage).src_access_mask(self.access);
        let to = from.dst_stage_mask(next.stage).dst_access_mask(next.access);
        to.old_layout(self.layout).new_layout(next.layout).image(image).subresource_range(range)
    }
}

/// The raw calls in the passes are sound under one rule, which their safety comments name as *recording*: the buffer
/// is between `begin` and `submit`, and every handle given to it is owned by the renderer or was retired here.
pub(super) struct Commands {
    pub context: Arc<Context>,
    pub raw: vk::CommandBuffer,
    pub sets: DescriptorArena,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    in_flight: bool,
    /// Of the render pass that is being recorded.
    attachments: Cell<Option<Attachments>>,
    host: Option<Buffer>,
    host_used: u64,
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
        let retired = Vec::new();
        let sets = DescriptorArena::new(context);
        let context = context.clone();
        Ok(Self {
            context,
            raw,
            sets,
            pool,
            fence,
            in_flight: false,
            attachments: Cell::new(None),
            host: None,
            host_used: 0,
            retired,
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
        self.host.take_if(|host| host.size > HOST_BUFFER[0] && host.size > 16 * self.staged);
        (self.host_used, self.staged) = (0, 0);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the device has finished with the pool's one buffer.
        unsafe {
            self.device().reset_command_pool(*self.pool, Default::default())?;
            Ok(self.device().begin_command_buffer(self.raw, &once)?)
        }
    }

    /// Whether [`wait`](Self::wait) would return at once, be it with an error.
    pub fn is_finished(&self) -> bool {
        // SAFETY: the fence is live.
        !self.in_flight || unsafe { self.device().get_fence_status(*self.fence) }.unwrap_or(true)
    }

    /// The semaphores are waited for before any colour is written, and signalled at the end. Each comes with its
    /// value, which a binary one ignores.
    pub fn submit(&mut self, wait: &[(vk::Semaphore, u64)], signal: &[(vk::Semaphore, u64)]) -> Result<()> {
        let at = |stage, semaphores: &[(vk::Semaphore, u64)]| -> Vec<_> {
            let info = vk::SemaphoreSubmitInfo::default().stage_mask(stage);
            semaphores.iter().map(|&(semaphore, value)| info.semaphore(semaphore).value(value)).collect()
        };
        let wait = at(Stage::COLOR_ATTACHMENT_OUTPUT, wait);
        let signal = at(Stage::ALL_COMMANDS, signal);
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

    /// Stages the leading part of the block `B`. The rest of it holds anything.
    pub fn stage_start_of_uniform<B: Block, T: bytemuck::Pod>(&mut self, start: &[T]) -> Result<UniformBuffer<B>> {
        let span = self.stage_start_of(start, size_of::<B>())?;
        Ok(UniformBuffer::new(span.buffer, span.offset))
    }

    /// Stages the block `B`, which starts with these values. If it has a runtime array, they may reach into that.
    pub fn stage_storage<B: Block, T: bytemuck::Pod>(&mut self, start: &[T]) -> Result<StorageBuffer<B>> {
        let span = self.stage_start_of(start, size_of::<B>().max(size_of::<T>()))?;
        storage(&self.context, span)
    }

    /// Copies values to the start of a span of at least `size` bytes. The rest of it holds anything.
    fn stage_start_of<T: bytemuck::Pod>(&mut self, values: &[T], size: usize) -> Result<vk::DescriptorBufferInfo> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let size = size.max(size_of_val(values)) as u64;
        let capacity = self.host.as_ref().map_or(0, |host| host.size);
        let host = match &mut self.host {
            Some(host) if self.host_used + size <= capacity => host,
            full => {
                let capacity = (capacity * 2).clamp(HOST_BUFFER[0], HOST_BUFFER[1]).max(size);
                let larger = Buffer::new(&self.context, capacity, MemoryLocation::CpuToGpu)?;
                self.retired.push(Box::new(full.take()));
                self.host_used = 0;
                full.insert(larger)
            }
        };
        let offset = self.host_used;
        host.bytes()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        let taken = (bytes.len() as u64).next_multiple_of(BLOCK_ALIGNMENT);
        (self.host_used, self.staged) = (offset + taken, self.staged + taken);
        Ok(host.span(offset, size))
    }

    /// Orders everything before against everything after, the host's reading included.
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

    /// Makes each image ready for its next use.
    pub fn prepare<'a>(&self, images: impl IntoIterator<Item = (&'a Image, Use)>) {
        let barriers = images.into_iter().filter_map(|(image, next)| {
            let last = image.last_use.replace(next);
            (last != next || next != Use::SAMPLE).then(|| last.then(next, *image.raw, image.shape.all()))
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
    /// with what is done to its `area` first; a clear is to zero.
    pub fn render<T>(
        &self,
        (area, layers): (vk::Rect2D, u32),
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
        let attachment = |view, load, usage: Use| {
            let view = vk::RenderingAttachmentInfo::default().image_view(view).image_layout(usage.layout);
            view.load_op(load).store_op(vk::AttachmentStoreOp::STORE)
        };
        let colours: Vec<_> =
            colours.iter().map(|&(colour, load)| attachment(colour.view, load, Use::COLOUR)).collect();
        let depth = attachment(depth.view, depth.load, Use::DEPTH);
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

    /// Those of the render pass that is being recorded.
    pub fn attachments(&self) -> Attachments {
        self.attachments.get().expect("only a render pass draws")
    }

    pub fn bind_graphics(&self, pipeline: vk::Pipeline) {
        // SAFETY: recording.
        unsafe { self.device().cmd_bind_pipeline(self.raw, vk::PipelineBindPoint::GRAPHICS, pipeline) }
    }

    pub fn set_faces(&self, cull: vk::CullModeFlags, mirrored: bool) {
        let front = if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        // SAFETY: recording.
        unsafe {
            self.device().cmd_set_cull_mode(self.raw, cull);
            self.device().cmd_set_front_face(self.raw, front);
        }
    }

    /// Sets as many equal viewports as there are scissors.
    pub fn set_view(&self, area: vk::Rect2D, scissors: &[vk::Rect2D]) {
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
