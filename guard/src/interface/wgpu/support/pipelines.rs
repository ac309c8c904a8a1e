/// One build of a shader.
pub struct Module {
    /// What `guard.toml` calls it.
    pub name: &'static str,
    /// Gives its linked text if it is WGSL, and else its SPIR-V.
    pub source: fn() -> wgpu::ShaderSource<'static>,
}

impl Module {
    /// Compiles it.
    pub fn create(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.name), source: (self.source)() })
    }
}

/// One stage of a pipeline.
#[derive(Clone, Copy)]
pub struct Stage {
    /// The stage.
    pub stage: wgpu::ShaderStages,
    /// Its module.
    pub module: &'static Module,
    /// Its entry point.
    pub entry_point: &'static str,
    /// The key of each constant of its module, with an index into [`Pipeline::values`].
    pub constants: &'static [(&'static str, usize)],
}

/// One stage on a device.
#[derive(Clone)]
pub struct CompiledStage {
    /// Its module.
    pub module: wgpu::ShaderModule,
    /// Its entry point.
    pub entry_point: &'static str,
    /// The value of each of its constants.
    pub constants: Vec<(&'static str, f64)>,
}

impl CompiledStage {
    /// The options that give it its constants.
    pub fn options(&self) -> wgpu::PipelineCompilationOptions<'_> {
        wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() }
    }
}

/// The description of a pipeline, with a value for each of its overrides or specialization constants.
pub trait Pipeline: Copy {
    /// Its layout.
    type Layout: PipelineLayout;

    /// Its name, which no other pipeline has.
    const NAME: &'static str;
    /// Its stages, in the order in which they run.
    const STAGES: &'static [Stage];

    /// The values of its constants.
    fn values(&self) -> Vec<f64>;

    /// Compiles its stages, for a pipeline that the caller creates.
    fn stages(&self, device: &wgpu::Device) -> Vec<CompiledStage> {
        let values = self.values();
        let mut compiled: Vec<CompiledStage> = Vec::new();
        for stage in Self::STAGES {
            let first = Self::STAGES.iter().position(|other| ::core::ptr::eq(other.module, stage.module));
            let earlier = first.and_then(|first| compiled.get(first));
            let module = earlier.map_or_else(|| stage.module.create(device), |earlier| earlier.module.clone());
            let constants = stage.constants.iter().map(|&(key, index)| (key, values[index])).collect();
            compiled.push(CompiledStage { module, entry_point: stage.entry_point, constants });
        }
        compiled
    }
}

/// The number that the bits of a finite half stand for.
#[doc(hidden)]
pub fn half_value(bits: u16) -> f64 {
    // A float with these bits has the same fraction, and an exponent that is lower by the difference of the biases.
    let scaled = f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13);
    f64::from(scaled) * 2f64.powi(127 - 15)
}

/// A compute pipeline.
pub trait ComputePipeline: Workgroups {
    /// Creates the pipeline.
    fn create(
        self,
        device: &wgpu::Device,
        cache: Option<&wgpu::PipelineCache>,
        layout: &Layout<Self::Layout>,
    ) -> Compute<Self> {
        let stages = self.stages(device);
        let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(Self::NAME),
            layout: Some(layout.raw()),
            module: &stages[0].module,
            entry_point: Some(stages[0].entry_point),
            compilation_options: stages[0].options(),
            cache,
        });
        Compute { raw, description: self }
    }
}

/// A compute pipeline on a device.
#[derive(Clone)]
pub struct Compute<P> {
    /// The handle.
    pub raw: wgpu::ComputePipeline,
    /// What it was created from.
    pub description: P,
}

impl<P: ComputePipeline> Compute<P> {
    /// Sets it, and runs at least one invocation for each element of an extent, such as each pixel.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, extent: [u32; 3]) {
        let [x, y, z] = self.description.groups_for(extent);
        pass.set_pipeline(&self.raw);
        pass.dispatch_workgroups(x, y, z);
    }
}

/// The parts of `wgpu::RenderPipelineDescriptor` that the shaders do not decide.
#[derive(Clone, Debug, Default)]
pub struct RenderState<'a> {
    /// How primitives are assembled and rasterized.
    pub primitive: wgpu::PrimitiveState,
    /// The depth and stencil tests.
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    /// The number of samples, and their mask.
    pub multisample: wgpu::MultisampleState,
    /// The views to draw to, for multiview.
    pub multiview_mask: Option<::core::num::NonZeroU32>,
    /// The cache to create it with.
    pub cache: Option<&'a wgpu::PipelineCache>,
}

/// A pipeline that draws vertices.
pub trait GraphicsPipeline: Pipeline {
    /// An array with an element for each vertex buffer.
    type Buffers: AsRef<[VertexBuffer]> + Copy;
    /// An array with an element for each location of a vertex input.
    type Attributes: AsRef<[wgpu::VertexAttribute]> + Copy;

    /// Creates the pipeline.
    fn create(
        self,
        device: &wgpu::Device,
        layout: &Layout<Self::Layout>,
        input: &VertexInput<Self>,
        outputs: &impl ColourOutputs<Pipeline = Self>,
        state: RenderState<'_>,
    ) -> wgpu::RenderPipeline {
        let stages = self.stages(device);
        let targets = outputs.targets();
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(Self::NAME),
            layout: Some(layout.raw()),
            vertex: wgpu::VertexState {
                module: &stages[0].module,
                entry_point: Some(stages[0].entry_point),
                compilation_options: stages[0].options(),
                buffers: &input.buffers(),
            },
            fragment: stages.get(1).map(|stage| wgpu::FragmentState {
                module: &stage.module,
                entry_point: Some(stage.entry_point),
                compilation_options: stage.options(),
                targets: &targets,
            }),
            primitive: state.primitive,
            depth_stencil: state.depth_stencil,
            multisample: state.multisample,
            multiview_mask: state.multiview_mask,
            cache: state.cache,
        })
    }
}

/// One vertex buffer of a [`VertexInput`].
#[derive(Clone, Copy, Debug)]
pub struct VertexBuffer {
    pub(super) slot: usize,
    pub(super) stride: u64,
    pub(super) step_mode: wgpu::VertexStepMode,
    pub(super) attribute_count: usize,
}

/// How the pipeline `P` reads its vertex buffers. It is made by `vertex_input!`.
#[derive(Clone, Copy)]
pub struct VertexInput<P: GraphicsPipeline> {
    pub(super) buffers: P::Buffers,
    pub(super) attributes: P::Attributes,
}

impl<P: GraphicsPipeline> VertexInput<P> {
    /// The layout of each buffer by its slot, as `wgpu::VertexState` takes them.
    pub fn buffers(&self) -> Vec<Option<wgpu::VertexBufferLayout<'_>>> {
        let mut layouts = Vec::new();
        let mut rest = self.attributes.as_ref();
        for &VertexBuffer { slot, stride, step_mode, attribute_count } in self.buffers.as_ref() {
            let (attributes, later) = rest.split_at(attribute_count);
            rest = later;
            layouts.resize(slot, None);
            layouts.push(Some(wgpu::VertexBufferLayout { array_stride: stride, step_mode, attributes }));
        }
        layouts
    }
}

/// One colour attachment of a pipeline or of a render pass.
#[derive(Clone, Debug)]
pub struct ColourAttachment {
    /// Its format and its blending.
    pub target: wgpu::ColorTargetState,
    /// Its view, unless only the format was given.
    pub view: Option<wgpu::TextureView>,
}

/// Where a colour output of `COMPONENTS` numbers of the kind `N` goes.
#[derive(Clone)]
pub struct Output<N, const COMPONENTS: u32>(pub(super) ColourAttachment, ::core::marker::PhantomData<fn() -> N>);

impl<N, const COMPONENTS: u32> Output<N, COMPONENTS> {
    /// An attachment of a format, for creating a pipeline. To draw, take one from [`ImageView::output`].
    pub fn of<F: FilledBy<COMPONENTS, Numbers = N>>() -> Self {
        Self::from_raw(F::RAW, None)
    }

    /// Takes an unchecked format, for one that is not known until the program runs, such as a surface's.
    pub fn from_raw(format: wgpu::TextureFormat, view: Option<wgpu::TextureView>) -> Self {
        Self(ColourAttachment { target: format.into(), view }, ::core::marker::PhantomData)
    }

    /// Blends with what the attachment holds.
    pub fn blend(mut self, blend: wgpu::BlendState) -> Self {
        self.0.target.blend = Some(blend);
        self
    }

    /// Writes only some components.
    pub fn write_mask(mut self, mask: wgpu::ColorWrites) -> Self {
        self.0.target.write_mask = mask;
        self
    }
}

/// Where each colour output of a pipeline goes.
pub trait ColourOutputs {
    /// The pipeline.
    type Pipeline: Pipeline;

    /// The attachments by location. A location that the shader skips has none.
    fn by_location(&self) -> Vec<Option<&ColourAttachment>>;

    /// The targets, as `wgpu::FragmentState` takes them.
    fn targets(&self) -> Vec<Option<wgpu::ColorTargetState>> {
        self.by_location().into_iter().map(|attachment| Some(attachment?.target.clone())).collect()
    }

    /// The attachments, as `wgpu::RenderPassDescriptor` takes them. An output without a view has none.
    fn attachments<'a>(&'a self, ops: wgpu::Operations<wgpu::Color>) -> Vec<Option<wgpu::RenderPassColorAttachment<'a>>> {
        let views = self.by_location().into_iter().map(|attachment| attachment?.view.as_ref());
        let attachment = |view| wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        views.map(|view| view.map(attachment)).collect()
    }
}
