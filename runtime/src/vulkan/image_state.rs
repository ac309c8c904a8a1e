//! The ways in which an image is used, and the barriers between them.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

/// The pipeline stages, accesses and layout of one use of an image.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ImageState {
    stage: Stage,
    access: Access,
    pub layout: Layout,
}

impl ImageState {
    const SHADERS: Stage = Stage::from_raw(Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw());
    const DEPTH_TESTS: Stage =
        Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw());

    /// A new image, whose contents are undefined.
    pub const UNDEFINED: Self = Self::new(Stage::ALL_TRANSFER, [], Layout::UNDEFINED);
    /// A swapchain image that was just acquired. The stage is that of the wait on its semaphore.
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
        Self::DEPTH_TESTS,
        [Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE],
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );

    /// Any use that the host application may make of an image in this layout.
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

    pub fn barrier_to(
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
