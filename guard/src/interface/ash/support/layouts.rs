#[doc(hidden)]
pub const fn any_of(stages: &[vk::ShaderStageFlags]) -> vk::ShaderStageFlags {
    match stages {
        [] => vk::ShaderStageFlags::empty(),
        [first, rest @ ..] => vk::ShaderStageFlags::from_raw(first.as_raw() | any_of(rest).as_raw()),
    }
}

/// One binding of a set's layout.
#[derive(Clone, Copy)]
pub struct Binding {
    /// The field that fills it.
    pub name: &'static str,
    /// Its number.
    pub number: u32,
    /// The type of its descriptors.
    pub ty: vk::DescriptorType,
    /// How many descriptors it has.
    pub count: u32,
    /// The stages that may use it.
    pub stages: vk::ShaderStageFlags,
    /// Whether it is an array without a length. The device needs `descriptorBindingPartiallyBound` for that.
    pub is_partially_bound: bool,
}

impl Binding {
    /// As `vkCreateDescriptorSetLayout` takes it.
    pub fn raw(&self) -> vk::DescriptorSetLayoutBinding<'static> {
        let raw = vk::DescriptorSetLayoutBinding::default().binding(self.number).descriptor_type(self.ty);
        raw.descriptor_count(self.count).stage_flags(self.stages)
    }

    fn start_write<'a>(&self, set: vk::DescriptorSet, count: usize) -> vk::WriteDescriptorSet<'a> {
        ::core::assert!(count <= self.count as usize, "`{}` holds at most {} descriptors", self.name, self.count);
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(self.number);
        write.descriptor_type(self.ty).descriptor_count(count as u32)
    }

    pub(super) fn write<'a, R: Resource>(&self, set: vk::DescriptorSet, all: &'a [R]) -> vk::WriteDescriptorSet<'a> {
        // SAFETY: a resource is transparent over its raw form.
        let raw = unsafe { ::core::slice::from_raw_parts(all.as_ptr().cast::<R::Raw>(), all.len()) };
        RawResource::attach(raw, self.start_write(set, all.len()))
    }

    pub(super) fn write_structures<'a>(
        &self,
        set: vk::DescriptorSet,
        all: &'a mut vk::WriteDescriptorSetAccelerationStructureKHR<'_>,
    ) -> vk::WriteDescriptorSet<'a> {
        self.start_write(set, all.acceleration_structure_count as usize).push_next(all)
    }
}

/// The description of a set's layout.
#[derive(Clone, Copy)]
pub struct SetLayout {
    /// The set's number.
    pub number: u32,
    /// Its bindings, in the order of their numbers.
    pub bindings: &'static [Binding],
    /// What one set takes from a pool.
    pub pool_sizes: &'static [vk::DescriptorPoolSize],
}

impl SetLayout {
    /// The layout of a set number that the shaders skip.
    pub const EMPTY: Self = Self { number: 0, bindings: &[], pool_sizes: &[] };

    /// Creates the layout. `samplers` is `&()` unless some are immutable.
    ///
    /// # Safety
    ///
    /// As for `vkCreateDescriptorSetLayout`.
    pub unsafe fn create(
        &self,
        device: &Device,
        flags: vk::DescriptorSetLayoutCreateFlags,
        samplers: &impl ImmutableSamplers,
    ) -> VkResult<vk::DescriptorSetLayout> {
        let samplers: Vec<_> = self.bindings.iter().map(|binding| samplers.at(self.number, binding.number)).collect();
        let mut bindings = Vec::new();
        let mut binding_flags = Vec::new();
        for (binding, immutable) in self.bindings.iter().zip(&samplers) {
            bindings.push(if immutable.is_empty() { binding.raw() } else { binding.raw().immutable_samplers(immutable) });
            binding_flags.push(match binding.is_partially_bound {
                true => vk::DescriptorBindingFlags::PARTIALLY_BOUND,
                false => vk::DescriptorBindingFlags::empty(),
            });
        }
        let mut flags_info = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&binding_flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().flags(flags).bindings(&bindings);
        if self.bindings.iter().any(|binding| binding.is_partially_bound) {
            info = info.push_next(&mut flags_info);
        }
        unsafe { device.create_descriptor_set_layout(&info, None) }
    }
}

/// Creates a pool with room for `count` sets of each of some layouts.
///
/// # Safety
///
/// As for `vkCreateDescriptorPool`.
pub unsafe fn create_pool(device: &Device, sets: &[SetLayout], count: u32) -> VkResult<vk::DescriptorPool> {
    let scaled = |size: &vk::DescriptorPoolSize| size.descriptor_count(size.descriptor_count.saturating_mul(count));
    let sizes: Vec<_> = sets.iter().flat_map(|set| set.pool_sizes).map(scaled).collect();
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(count.saturating_mul(sets.len().max(1) as u32));
    unsafe { device.create_descriptor_pool(&info.pool_sizes(&sizes), None) }
}

/// The resources of one descriptor set.
pub trait DescriptorSet {
    /// An offset for each dynamic buffer, in the order of the bindings.
    type Offsets: AsRef<[u32]>;

    /// The set's layout.
    const LAYOUT: SetLayout;

    /// Calls `take` with a write for each binding. The write of an empty runtime array has no descriptors, and must not
    /// be passed to Vulkan.
    ///
    /// # Panics
    ///
    /// If a runtime array is longer than its `count` in `guard.toml`.
    fn with_writes(&self, set: vk::DescriptorSet, take: impl FnOnce(&[vk::WriteDescriptorSet<'_>]));
}

/// A descriptor set that has been filled with an `S`.
pub struct Set<S>(vk::DescriptorSet, ::core::marker::PhantomData<fn() -> S>);

impl<S> Clone for Set<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Set<S> {}

impl<S: DescriptorSet> Set<S> {
    /// Fills a set of the layout of `S`.
    ///
    /// # Safety
    ///
    /// As for `vkUpdateDescriptorSets`.
    pub unsafe fn write(device: &Device, raw: vk::DescriptorSet, resources: &S) -> Self {
        resources.with_writes(raw, |writes| {
            for run in writes.split(|write| write.descriptor_count == 0) {
                unsafe { device.update_descriptor_sets(run, &[]) };
            }
        });
        Self(raw, ::core::marker::PhantomData)
    }

    /// The handle.
    pub const fn raw(self) -> vk::DescriptorSet {
        self.0
    }
}

/// The samplers that are part of a layout.
pub trait ImmutableSamplers {
    /// The samplers of one binding. Most bindings have none.
    fn at(&self, set: u32, binding: u32) -> Vec<vk::Sampler>;
}

impl ImmutableSamplers for () {
    fn at(&self, _: u32, _: u32) -> Vec<vk::Sampler> {
        Vec::new()
    }
}

/// The description of a pipeline layout.
pub trait PipelineLayout {
    /// Its immutable samplers, or `()`.
    type Samplers: ImmutableSamplers;
    /// A tuple of a [`Set`] of each of its sets. One with dynamic buffers is paired with its offsets.
    type Sets: Copy;

    /// The layouts of its sets, by number.
    const SETS: &'static [SetLayout];
    /// Its push-constant ranges, which have exactly the bytes that each stage declares.
    const PUSH_RANGES: &'static [vk::PushConstantRange];

    /// Calls `take` with the number, the handle and the dynamic offsets of each set.
    fn for_each_set(sets: &Self::Sets, take: impl FnMut(u32, vk::DescriptorSet, &[u32]));
}

/// A layout that has the set `S`.
#[diagnostic::on_unimplemented(message = "the layout `{Self}` has no set `{S}`")]
pub trait HasSet<S: DescriptorSet>: PipelineLayout {}

/// A layout whose shaders take the push constants `B`, which is `()` if they take none.
#[diagnostic::on_unimplemented(message = "no shader of the layout `{Self}` takes `{B}` as its push constants")]
pub trait HasPush<B: ::bytemuck::Pod>: PipelineLayout {
    /// The calls of `vkCmdPushConstants` that send it. Their offsets are also offsets in `B`.
    const WRITES: &'static [vk::PushConstantRange];
}

/// A pipeline layout on a device, with the layouts of its sets.
pub struct Layout<L> {
    raw: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSetLayout>,
    description: ::core::marker::PhantomData<fn() -> L>,
}

impl<L: PipelineLayout> Layout<L> {
    /// Creates the layouts of its sets, and the pipeline layout.
    ///
    /// # Safety
    ///
    /// The device must allow as many sets, descriptors and push constants.
    pub unsafe fn new(device: &Device) -> VkResult<Self>
    where
        L: PipelineLayout<Samplers = ()>,
    {
        unsafe { Self::with_samplers(device, &()) }
    }

    /// Like [`new`](Self::new), for a layout that has immutable samplers.
    ///
    /// # Safety
    ///
    /// As for [`new`](Self::new).
    pub unsafe fn with_samplers(device: &Device, samplers: &L::Samplers) -> VkResult<Self> {
        let mut layout = Self::from_raw(vk::PipelineLayout::null(), Vec::new());
        let mut create = || unsafe {
            for set in L::SETS {
                layout.sets.push(set.create(device, Default::default(), samplers)?);
            }
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layout.sets);
            device.create_pipeline_layout(&info.push_constant_ranges(L::PUSH_RANGES), None)
        };
        match create() {
            Ok(raw) => Ok(Self { raw, ..layout }),
            Err(error) => {
                unsafe { layout.destroy(device) };
                Err(error)
            }
        }
    }

    /// Takes over handles that the caller made from `L::SETS` and `L::PUSH_RANGES`, perhaps with flags or more sets.
    pub fn from_raw(raw: vk::PipelineLayout, sets: Vec<vk::DescriptorSetLayout>) -> Self {
        Self { raw, sets, description: ::core::marker::PhantomData }
    }

    /// The handle.
    pub fn raw(&self) -> vk::PipelineLayout {
        self.raw
    }

    /// The layouts of its sets, by number.
    pub fn set_layouts(&self) -> &[vk::DescriptorSetLayout] {
        &self.sets
    }

    /// Creates a pool with room for `count` of each of its sets.
    ///
    /// # Safety
    ///
    /// As for `vkCreateDescriptorPool`.
    pub unsafe fn create_pool(&self, device: &Device, count: u32) -> VkResult<vk::DescriptorPool> {
        unsafe { create_pool(device, L::SETS, count) }
    }

    /// Allocates one of its sets, and fills it.
    ///
    /// # Safety
    ///
    /// As for `vkAllocateDescriptorSets` and `vkUpdateDescriptorSets`.
    pub unsafe fn create_set<S>(&self, device: &Device, pool: vk::DescriptorPool, resources: &S) -> VkResult<Set<S>>
    where
        S: DescriptorSet,
        L: HasSet<S>,
    {
        let layout = [self.sets[S::LAYOUT.number as usize]];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layout);
        unsafe { Ok(Set::write(device, device.allocate_descriptor_sets(&info)?[0], resources)) }
    }

    /// Binds every set, so that none can be forgotten.
    ///
    /// # Safety
    ///
    /// As for `vkCmdBindDescriptorSets`.
    pub unsafe fn bind_all(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        sets: L::Sets,
    ) {
        L::for_each_set(&sets, |number, set, offsets| unsafe {
            device.cmd_bind_descriptor_sets(commands, point, self.raw, number, &[set], offsets);
        });
    }

    /// Binds a set that has no dynamic buffer.
    ///
    /// # Safety
    ///
    /// As for `vkCmdBindDescriptorSets`.
    pub unsafe fn bind<S>(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        set: Set<S>,
    ) where
        S: DescriptorSet<Offsets = [u32; 0]>,
        L: HasSet<S>,
    {
        unsafe { self.bind_at(device, commands, point, set, []) }
    }

    /// Binds a set, with an offset for each of its dynamic buffers.
    ///
    /// # Safety
    ///
    /// As for `vkCmdBindDescriptorSets`.
    pub unsafe fn bind_at<S>(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        set: Set<S>,
        offsets: S::Offsets,
    ) where
        S: DescriptorSet,
        L: HasSet<S>,
    {
        unsafe {
            device.cmd_bind_descriptor_sets(commands, point, self.raw, S::LAYOUT.number, &[set.0], offsets.as_ref())
        }
    }

    /// Sends the bytes of a block that the shaders declare, to the stages that see them.
    ///
    /// # Safety
    ///
    /// The command buffer must be recording.
    pub unsafe fn push<B>(&self, device: &Device, commands: vk::CommandBuffer, block: &B)
    where
        B: ::bytemuck::Pod,
        L: HasPush<B>,
    {
        for write in L::WRITES {
            let bytes = &::bytemuck::bytes_of(block)[write.offset as usize..][..write.size as usize];
            unsafe { device.cmd_push_constants(commands, self.raw, write.stage_flags, write.offset, bytes) };
        }
    }

    /// Destroys it and the layouts of its sets.
    ///
    /// # Safety
    ///
    /// Nothing may use it afterwards.
    pub unsafe fn destroy(&self, device: &Device) {
        unsafe {
            device.destroy_pipeline_layout(self.raw, None);
            self.sets.iter().for_each(|&set| device.destroy_descriptor_set_layout(set, None));
        }
    }
}
