/// The resources of one bind group.
pub trait DescriptorSet {
    /// An offset for each dynamic buffer, in the order of the bindings.
    type Offsets: AsRef<[u32]>;

    /// The group's number.
    const NUMBER: u32;
    /// Its layout.
    const LAYOUT: wgpu::BindGroupLayoutDescriptor<'static>;

    /// The resources of each entry of the layout, in its order.
    fn resources(&self) -> Vec<Bound<'_>>;
}

/// A pass, or a render bundle.
pub trait Pass {
    /// Calls `set_bind_group`.
    fn bind(&mut self, number: u32, group: &wgpu::BindGroup, offsets: &[u32]);
    /// Calls `set_immediates`.
    fn push(&mut self, offset: u32, bytes: &[u8]);
}

macro_rules! shaderpact_passes {
    ($($name:ident),*) => {$(
        impl Pass for wgpu::$name<'_> {
            fn bind(&mut self, number: u32, group: &wgpu::BindGroup, offsets: &[u32]) {
                self.set_bind_group(number, group, offsets);
            }

            fn push(&mut self, offset: u32, bytes: &[u8]) {
                self.set_immediates(offset, bytes);
            }
        }
    )*};
}

shaderpact_passes!(ComputePass, RenderPass, RenderBundleEncoder);

/// A bind group that has been filled with an `S`.
#[derive(Clone)]
pub struct Set<S>(wgpu::BindGroup, ::core::marker::PhantomData<fn() -> S>);

impl<S: DescriptorSet> Set<S> {
    /// Creates a bind group of a layout that was made from `S::LAYOUT`.
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resources: &S) -> Self {
        let resources = resources.resources();
        let mut entries = Vec::new();
        for (entry, bound) in S::LAYOUT.entries.iter().zip(&resources) {
            entries.push(wgpu::BindGroupEntry { binding: entry.binding, resource: bound.resource(entry.count.is_some()) });
        }
        let descriptor = wgpu::BindGroupDescriptor { label: S::LAYOUT.label, layout, entries: &entries };
        Self(device.create_bind_group(&descriptor), ::core::marker::PhantomData)
    }

    /// The handle.
    pub fn raw(&self) -> &wgpu::BindGroup {
        &self.0
    }
}

/// The description of a pipeline layout.
pub trait PipelineLayout {
    /// Its label.
    const NAME: &'static str;
    /// The layouts of its bind groups, by number. A group that the shaders skip has none.
    const SETS: &'static [Option<wgpu::BindGroupLayoutDescriptor<'static>>];
    /// What the device's `max_immediate_size` must allow.
    const IMMEDIATE_SIZE: u32;
}

/// A layout that has the bind group `S`.
#[diagnostic::on_unimplemented(message = "the layout `{Self}` has no bind group `{S}`")]
pub trait HasSet<S: DescriptorSet>: PipelineLayout {}

/// A layout whose shaders take the immediates `B`.
#[diagnostic::on_unimplemented(message = "no shader of the layout `{Self}` takes `{B}` as its immediates")]
pub trait HasPush<B: ::bytemuck::Pod>: PipelineLayout {
    /// The bytes of `B` that the shaders declare.
    const BYTES: ::core::ops::Range<u32>;
}

/// A pipeline layout on a device, with the layouts of its bind groups.
#[derive(Clone)]
pub struct Layout<L> {
    raw: wgpu::PipelineLayout,
    sets: Vec<Option<wgpu::BindGroupLayout>>,
    description: ::core::marker::PhantomData<fn() -> L>,
}

impl<L: PipelineLayout> Layout<L> {
    /// Creates the layouts of its bind groups, and the pipeline layout.
    pub fn new(device: &wgpu::Device) -> Self {
        let sets: Vec<_> = L::SETS.iter().map(|set| Some(device.create_bind_group_layout(set.as_ref()?))).collect();
        let raw = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(L::NAME),
            bind_group_layouts: &sets.iter().map(Option::as_ref).collect::<Vec<_>>(),
            immediate_size: L::IMMEDIATE_SIZE,
        });
        Self { raw, sets, description: ::core::marker::PhantomData }
    }

    /// The handle.
    pub fn raw(&self) -> &wgpu::PipelineLayout {
        &self.raw
    }

    /// The layout of one of its bind groups.
    pub fn set_layout<S: DescriptorSet>(&self) -> &wgpu::BindGroupLayout
    where
        L: HasSet<S>,
    {
        self.sets[S::NUMBER as usize].as_ref().expect("a layout has each of its groups")
    }

    /// Creates one of its bind groups.
    pub fn create_set<S: DescriptorSet>(&self, device: &wgpu::Device, resources: &S) -> Set<S>
    where
        L: HasSet<S>,
    {
        Set::new(device, self.set_layout::<S>(), resources)
    }

    /// Binds a group that has no dynamic buffer.
    pub fn bind<S: DescriptorSet<Offsets = [u32; 0]>>(&self, pass: &mut impl Pass, set: &Set<S>)
    where
        L: HasSet<S>,
    {
        self.bind_at(pass, set, []);
    }

    /// Binds a group, with an offset for each of its dynamic buffers.
    pub fn bind_at<S: DescriptorSet>(&self, pass: &mut impl Pass, set: &Set<S>, offsets: S::Offsets)
    where
        L: HasSet<S>,
    {
        pass.bind(S::NUMBER, set.raw(), offsets.as_ref());
    }

    /// Sends the bytes of a block that the shaders declare. The pipeline must have been set.
    pub fn push<B: ::bytemuck::Pod>(&self, pass: &mut impl Pass, block: &B)
    where
        L: HasPush<B>,
    {
        pass.push(L::BYTES.start, &::bytemuck::bytes_of(block)[L::BYTES.start as usize..L::BYTES.end as usize]);
    }
}
