//! The logical device, and ownership of the objects that are created from it.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes};

use super::instance::Instance;
use super::select::{Adapter, Features};
use crate::{Error, Result};

pub(super) struct Context {
    pub device: ash::Device,
    owns_device: bool,
    pub queue: vk::Queue,
    pub adapter: Adapter,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    /// The bytes allocated for buffers and images.
    pub allocated: AtomicU64,
    /// The most bytes that may be allocated.
    pub budget: u64,
    pub instance: Arc<Instance>,
}

impl Context {
    pub fn new(instance: Arc<Instance>, adapter: Adapter, presents: bool, budget: Option<u64>) -> Result<Arc<Self>> {
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let mut extensions = adapter.extensions();
        extensions.extend(presents.then_some(ash::khr::swapchain::NAME));
        let extensions: Vec<_> = extensions.into_iter().map(CStr::as_ptr).collect();
        let device = Features::required(&adapter).with_chain(|features| {
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            // SAFETY: the adapter was checked for these features and this queue.
            unsafe { instance.raw.create_device(adapter.physical, &info.push_next(features), None) }
        })?;
        // SAFETY: the device was just made with that queue, and the context is about to own it.
        let mut context = unsafe { Self::borrowing(instance, adapter, &device, 0, budget) }?;
        context.owns_device = true;
        Ok(Arc::new(context))
    }

    /// Creates a context on a device that it will not destroy.
    ///
    /// # Safety
    /// The device must have that queue in the adapter's family, and outlive the context.
    pub unsafe fn borrowing(
        instance: Arc<Instance>,
        adapter: Adapter,
        device: &ash::Device,
        queue_index: u32,
        budget: Option<u64>,
    ) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(8 << 20, 4 << 20).with_max_device_memblock_size(16 << 20),
        })?;
        Ok(Self {
            device: device.clone(),
            owns_device: false,
            // SAFETY: the device was made with this queue.
            queue: unsafe { device.get_device_queue(adapter.queue_family, queue_index) },
            adapter,
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            allocated: AtomicU64::new(0),
            budget: budget.unwrap_or(u64::MAX),
            instance,
        })
    }

    /// Takes ownership of a handle that was just created from this device.
    pub fn own<H: Destroy>(self: &Arc<Self>, made: ash::prelude::VkResult<H>) -> Result<Owned<H>> {
        Ok(Owned { handle: made?, context: self.clone() })
    }

    /// Waits for the queue. Afterwards any object may be destroyed, even if this failed because the device was lost.
    pub fn wait_idle(&self) -> Result<()> {
        // SAFETY: no other thread uses the queue during a call of the renderer. The host's other queues are left alone.
        Ok(unsafe { self.device.queue_wait_idle(self.queue) }?)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds this context, so all of them have been destroyed.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            if self.owns_device {
                self.device.destroy_device(None);
            }
        }
    }
}

/// A handle that is destroyed on drop. Its owner must ensure that the device has stopped using it by then. Pass a
/// handle that a frame may still use to [`Commands::retire`](super::commands::Commands::retire).
pub(super) struct Owned<H: Destroy> {
    handle: H,
    context: Arc<Context>,
}

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle is this device's, has one owner, and is idle as the type's docs require.
        unsafe { self.handle.destroy(&self.context) }
    }
}

pub(super) trait Destroy: Copy {
    /// # Safety
    /// The handle must be live, made from this context's device, and not in use.
    unsafe fn destroy(self, context: &Context);
}

macro_rules! destroy {
    ($($handle:ident $call:ident),*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, context: &Context) {
                // SAFETY: the caller's promise.
                unsafe { context.device.$call(self, None) }
            }
        }
    )*};
}

destroy!(
    Buffer destroy_buffer, Image destroy_image, ImageView destroy_image_view, Sampler destroy_sampler,
    CommandPool destroy_command_pool, QueryPool destroy_query_pool, Fence destroy_fence, Semaphore destroy_semaphore,
    DescriptorPool destroy_descriptor_pool, DescriptorSetLayout destroy_descriptor_set_layout,
    PipelineLayout destroy_pipeline_layout, Pipeline destroy_pipeline
);

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfMemory,
            other => Self::Vulkan(format!("{other:?}")),
        }
    }
}

impl From<AllocationError> for Error {
    fn from(error: AllocationError) -> Self {
        if matches!(error, AllocationError::OutOfMemory) { Self::OutOfMemory } else { Self::Vulkan(error.to_string()) }
    }
}
