/// One build of a shader.
pub struct Module {
    /// What `guard.toml` calls it.
    pub name: &'static str,
    /// Its SPIR-V.
    pub words: &'static [u32],
}

/// One stage of a pipeline.
#[derive(Clone, Copy)]
pub struct Stage {
    /// The stage.
    pub stage: vk::ShaderStageFlags,
    /// Its module.
    pub module: &'static Module,
    /// Its entry point.
    pub entry_point: &'static ::core::ffi::CStr,
    /// Where its constants lie in [`Pipeline::specialization_data`].
    pub map_entries: &'static [vk::SpecializationMapEntry],
}

/// Creates the modules of some stages, calls `take` with their create infos, and destroys the modules.
///
/// `words` gives the code of a module. It is `|module| module.words`, unless shaders have been reloaded.
///
/// # Safety
///
/// The code must be valid SPIR-V that the device can run.
pub unsafe fn with_stages<'w, T>(
    device: &Device,
    stages: &[Stage],
    specialization_data: &[u8],
    words: impl Fn(&'static Module) -> &'w [u32],
    take: impl FnOnce(&[vk::PipelineShaderStageCreateInfo<'_>]) -> VkResult<T>,
) -> VkResult<T> {
    struct Modules<'d>(&'d Device, Vec<vk::ShaderModule>);

    impl Drop for Modules<'_> {
        fn drop(&mut self) {
            // SAFETY: a pipeline does not need its modules once it exists.
            self.1.iter().for_each(|&module| unsafe { self.0.destroy_shader_module(module, None) });
        }
    }

    let constants =
        |stage: &Stage| vk::SpecializationInfo::default().map_entries(stage.map_entries).data(specialization_data);
    let constants: Vec<_> = stages.iter().map(constants).collect();
    let mut modules = Modules(device, Vec::new());
    let mut infos = Vec::new();
    for (stage, constants) in stages.iter().zip(&constants) {
        let code = vk::ShaderModuleCreateInfo::default().code(words(stage.module));
        let module = unsafe { device.create_shader_module(&code, None) }?;
        modules.1.push(module);
        let info = vk::PipelineShaderStageCreateInfo::default().stage(stage.stage).module(module);
        infos.push(info.name(stage.entry_point).specialization_info(constants));
    }
    take(&infos)
}

/// The description of a pipeline, with a value for each of its specialization constants.
pub trait Pipeline: Copy {
    /// Its layout.
    type Layout: PipelineLayout;
    /// An array of bytes.
    type Data: AsRef<[u8]>;

    /// Its name, which no other pipeline has.
    const NAME: &'static str;
    /// Where it and its sets are bound.
    const BIND_POINT: vk::PipelineBindPoint;
    /// Its stages, in the order in which they run. Ray-tracing stages are in the order of `guard.toml`.
    const STAGES: &'static [Stage];

    /// The values of its constants. A `bool` takes four bytes.
    ///
    /// # Panics
    ///
    /// If one makes an array of descriptors longer than it is in the layout.
    fn specialization_data(&self) -> Self::Data;

    /// Calls `take` with the create infos of its stages, for a pipeline that the caller creates.
    ///
    /// # Safety
    ///
    /// The device must have the features that the shaders need.
    unsafe fn with_stages<T>(
        &self,
        device: &Device,
        take: impl FnOnce(&[vk::PipelineShaderStageCreateInfo<'_>]) -> VkResult<T>,
    ) -> VkResult<T> {
        unsafe { with_stages(device, Self::STAGES, self.specialization_data().as_ref(), |module| module.words, take) }
    }
}

fn only(created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> VkResult<vk::Pipeline> {
    created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
}

/// A compute pipeline.
pub trait ComputePipeline: Workgroups {
    /// Creates the pipeline.
    ///
    /// # Safety
    ///
    /// As for `vkCreateComputePipelines`.
    unsafe fn create(
        self,
        device: &Device,
        cache: vk::PipelineCache,
        layout: &Layout<Self::Layout>,
    ) -> VkResult<Compute<Self>> {
        let raw = unsafe {
            self.with_stages(device, |stages| {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout.raw());
                only(device.create_compute_pipelines(cache, &[info], None))
            })
        };
        Ok(Compute { raw: raw?, description: self })
    }
}

/// A compute pipeline on a device.
#[derive(Clone, Copy)]
pub struct Compute<P> {
    /// The handle, which the caller destroys.
    pub raw: vk::Pipeline,
    /// What it was created from.
    pub description: P,
}

impl<P: ComputePipeline> Compute<P> {
    /// Binds it, and runs at least one invocation for each element of an extent, such as each pixel.
    ///
    /// # Safety
    ///
    /// As for `vkCmdDispatch`.
    pub unsafe fn dispatch(&self, device: &Device, commands: vk::CommandBuffer, extent: [u32; 3]) {
        let [x, y, z] = self.description.groups_for(extent);
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, self.raw);
            device.cmd_dispatch(commands, x, y, z);
        }
    }
}

/// A graphics pipeline.
pub trait GraphicsPipeline: Pipeline {
    /// An array with an element for each vertex buffer.
    type Bindings: AsRef<[vk::VertexInputBindingDescription]> + Copy;
    /// An array with an element for each location of a vertex input.
    type Attributes: AsRef<[vk::VertexInputAttributeDescription]> + Copy;

    /// Creates the pipeline from an `info` that lacks only the stages, the layout and the vertex input.
    ///
    /// # Safety
    ///
    /// As for `vkCreateGraphicsPipelines`.
    unsafe fn create(
        self,
        device: &Device,
        cache: vk::PipelineCache,
        layout: &Layout<Self::Layout>,
        input: &VertexInput<Self>,
        info: vk::GraphicsPipelineCreateInfo<'_>,
    ) -> VkResult<vk::Pipeline> {
        let input = input.state();
        unsafe {
            self.with_stages(device, |stages| {
                let info = info.stages(stages).layout(layout.raw()).vertex_input_state(&input);
                only(device.create_graphics_pipelines(cache, &[info], None))
            })
        }
    }
}

/// How the pipeline `P` reads its vertex buffers. It is made by `vertex_input!`.
#[derive(Clone, Copy)]
pub struct VertexInput<P: GraphicsPipeline> {
    pub(super) bindings: P::Bindings,
    pub(super) attributes: P::Attributes,
}

impl<P: GraphicsPipeline> VertexInput<P> {
    /// A description for each buffer.
    pub fn bindings(&self) -> &[vk::VertexInputBindingDescription] {
        self.bindings.as_ref()
    }

    /// A description for each location.
    pub fn attributes(&self) -> &[vk::VertexInputAttributeDescription] {
        self.attributes.as_ref()
    }

    /// The bindings and the attributes, as `vkCreateGraphicsPipelines` takes them.
    pub fn state(&self) -> vk::PipelineVertexInputStateCreateInfo<'_> {
        let state = vk::PipelineVertexInputStateCreateInfo::default().vertex_binding_descriptions(self.bindings());
        state.vertex_attribute_descriptions(self.attributes())
    }
}

/// Where a colour output of `COMPONENTS` numbers of the kind `N` goes.
#[derive(Clone, Copy)]
pub struct Output<N, const COMPONENTS: u32>(vk::Format, vk::ImageView, ::core::marker::PhantomData<fn() -> N>);

impl<N, const COMPONENTS: u32> Output<N, COMPONENTS> {
    /// An attachment of a format, for creating a pipeline. To draw, take one from [`ImageView::output`].
    pub const fn of<F: FilledBy<COMPONENTS, Numbers = N>>() -> Self {
        Self::from_raw(F::RAW, vk::ImageView::null())
    }

    /// Takes an unchecked format, for one that is not known until the program runs, such as a swapchain's.
    pub const fn from_raw(format: vk::Format, view: vk::ImageView) -> Self {
        Self(format, view, ::core::marker::PhantomData)
    }

    pub(super) const fn attachment(&self, has_second_source: bool) -> ColourAttachment {
        let written = vk::ColorComponentFlags::from_raw((1 << COMPONENTS) - 1);
        ColourAttachment { format: self.0, view: self.1, written, has_second_source }
    }
}

/// One colour attachment of a pipeline or of a render pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColourAttachment {
    /// Its format.
    pub format: vk::Format,
    /// Its view, which is null if only the format was given.
    pub view: vk::ImageView,
    /// The components that the shader writes: the `color_write_mask`.
    pub written: vk::ColorComponentFlags,
    /// Whether the shader also writes a second source for blending.
    pub has_second_source: bool,
}

impl ColourAttachment {
    /// The attachment at a location that the shader skips.
    pub const UNUSED: Self =
        Self { format: vk::Format::UNDEFINED, view: vk::ImageView::null(), written: vk::ColorComponentFlags::empty(), has_second_source: false };

    /// Writes what the shader gives, without blending.
    pub fn blend_state(&self) -> vk::PipelineColorBlendAttachmentState {
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(self.written)
    }
}

/// Where each colour output of a pipeline goes.
pub trait ColourOutputs: Copy {
    /// The pipeline.
    type Pipeline: GraphicsPipeline;
    /// An array with an element for each location.
    type Attachments: AsRef<[ColourAttachment]>;

    /// The attachments, in the order of their locations.
    fn attachments(&self) -> Self::Attachments;
}
