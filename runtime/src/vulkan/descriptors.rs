//! Creates the generated layouts and descriptor sets on the device, when they are first needed.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::commands::Commands;
use super::context::{Context, Owned};
use super::generated::{
    Block, DescriptorSet, HasPush, HasSet, Layout, PipelineLayout, Set, StorageBuffer, create_pool,
};
use crate::{Error, Result};

/// A pipeline layout without immutable samplers, as all of the renderer's are.
pub(super) trait PlainLayout: PipelineLayout<Samplers = ()> + 'static {}

impl<L: PipelineLayout<Samplers = ()> + 'static> PlainLayout for L {}

/// A pipeline layout that is destroyed on drop.
pub(super) struct OwnedLayout<L: PlainLayout> {
    layout: Layout<L>,
    context: Arc<Context>,
}

impl<L: PlainLayout> OwnedLayout<L> {
    pub fn raw(&self) -> vk::PipelineLayout {
        self.layout.raw()
    }

    /// Binds all its descriptor sets, and pushes its constants. `push` is `&()` if it has none.
    pub fn bind_all<B>(&self, commands: &Commands, point: vk::PipelineBindPoint, sets: L::Sets, push: &B)
    where
        B: bytemuck::Pod,
        L: HasPush<B>,
    {
        // SAFETY: recording; the types say that each set has the layout of its number, and that it is full.
        unsafe {
            self.layout.bind_all(commands.device(), commands.raw, point, sets);
            self.layout.push(commands.device(), commands.raw, push);
        }
    }

    /// Binds one set for drawing, in place of the one that [`bind_all`](Self::bind_all) bound.
    pub fn bind_set<S>(&self, commands: &Commands, set: Set<S>)
    where
        S: DescriptorSet<Offsets = [u32; 0]>,
        L: HasSet<S>,
    {
        // SAFETY: as above.
        unsafe { self.layout.bind(commands.device(), commands.raw, vk::PipelineBindPoint::GRAPHICS, set) }
    }
}

impl<L: PlainLayout> Drop for OwnedLayout<L> {
    fn drop(&mut self) {
        // SAFETY: it is dropped with the pipelines, which happens only when no frame is being recorded or pending.
        unsafe { self.layout.destroy(&self.context.device) }
    }
}

pub(super) struct Layouts {
    created: RefCell<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    context: Arc<Context>,
}

impl Layouts {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { created: RefCell::default(), context: context.clone() }
    }

    pub fn get<L: PlainLayout>(&self) -> Result<Arc<OwnedLayout<L>>> {
        let layout = match self.created.borrow_mut().entry(TypeId::of::<L>()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                // SAFETY: the guard has checked the layout against the device profile, and this device meets the
                // profile.
                let layout = unsafe { Layout::<L>::new(&self.context.device) }?;
                entry.insert(Arc::new(OwnedLayout { layout, context: self.context.clone() })).clone()
            }
        };
        Ok(layout.downcast().expect("each is kept under its own type"))
    }
}

/// Describes a span of a buffer that holds the storage block `B`. Fails if the device cannot bind so large a span.
pub(super) fn storage<B: Block>(context: &Context, span: vk::DescriptorBufferInfo) -> Result<StorageBuffer<B>> {
    let vk::DescriptorBufferInfo { buffer, offset, range } = span;
    let limit = u64::from(context.adapter.limits.max_storage_buffer_range);
    if range > limit {
        let message = format!("the scene needs a storage block of {range} bytes, and the device allows {limit}");
        return Err(Error::Unsupported(message));
    }
    Ok(StorageBuffer::with_range(buffer, offset, range))
}

/// Allocates and writes descriptor sets, and frees them all at once.
pub(super) struct DescriptorArena {
    context: Arc<Context>,
    /// The pools of each type of set.
    by_type: RefCell<FxHashMap<TypeId, SetPools>>,
}

struct SetPools {
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// Layouts with the same description are compatible, so its sets suit the pipelines' own layouts.
    layout: Owned<vk::DescriptorSetLayout>,
    /// How many sets are allocated.
    used: usize,
}

impl DescriptorArena {
    const SETS_PER_POOL: usize = 64;

    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), by_type: RefCell::default() }
    }

    pub fn create<S: DescriptorSet + 'static>(&self, resources: &S) -> Result<Set<S>> {
        let context = &self.context;
        let device = &self.context.device;
        let mut by_type = self.by_type.borrow_mut();
        let SetPools { pools, layout, used } = match by_type.entry(TypeId::of::<S>()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                // SAFETY: plain creation, within the profile's limits.
                let layout = context.own(unsafe { S::LAYOUT.create(device, Default::default(), &()) })?;
                entry.insert(SetPools { pools: Vec::new(), layout, used: 0 })
            }
        };
        if *used == pools.len() * Self::SETS_PER_POOL {
            // SAFETY: plain creation.
            pools.push(context.own(unsafe { create_pool(device, &[S::LAYOUT], Self::SETS_PER_POOL as u32) })?);
        }
        let request = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pools[*used / Self::SETS_PER_POOL]);
        *used += 1;
        // SAFETY: the pool has room for one more set of this layout, and no frame uses a new set.
        unsafe {
            let raw = device.allocate_descriptor_sets(&request.set_layouts(&[**layout]))?[0];
            Ok(Set::write(device, raw, resources))
        }
    }

    /// # Safety
    /// No pending frame may use any of its sets, and none of them may be used again.
    pub unsafe fn reset(&mut self) -> Result<()> {
        for SetPools { pools, used, .. } in self.by_type.get_mut().values_mut() {
            for pool in &pools[..std::mem::take(used).div_ceil(Self::SETS_PER_POOL)] {
                // SAFETY: the caller's promise.
                unsafe { self.context.device.reset_descriptor_pool(**pool, Default::default()) }?;
            }
        }
        Ok(())
    }
}
