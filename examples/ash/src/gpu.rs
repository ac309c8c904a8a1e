//! What any Vulkan program has, whatever its shaders: a device under the validation layer, memory and a command buffer.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ash::ext::debug_utils;
use ash::prelude::VkResult;
use ash::{Device, vk};

use crate::pipelines::view::D2;
use crate::pipelines::{Block, Format, ImageView, UniformBuffer};

static COMPLAINTS: AtomicUsize = AtomicUsize::new(0);

type Cleanup = Box<dyn FnOnce(&Device)>;

pub struct Gpu {
    pub device: Device,
    /// It is recording.
    pub commands: vk::CommandBuffer,
    memory_types: vk::PhysicalDeviceMemoryProperties,
    family: u32,
    cleanups: RefCell<Vec<Cleanup>>,
    messenger: vk::DebugUtilsMessengerEXT,
    instance: ash::Instance,
    entry: ash::Entry,
}

/// A square image in the general layout.
pub struct Image<F> {
    pub raw: vk::Image,
    pub view: ImageView<D2, F>,
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    eprintln!("{}", unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy());
    COMPLAINTS.fetch_add(1, Ordering::Relaxed);
    vk::FALSE
}

impl Gpu {
    pub fn new() -> Result<Self, Box<dyn std::error::Error>> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
            let extensions = [debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()];
            let hazards = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
            let mut hazards = vk::ValidationFeaturesEXT::default().enabled_validation_features(&hazards);
            let info = vk::InstanceCreateInfo::default().application_info(&application).push_next(&mut hazards);
            let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
            let instance = entry.create_instance(&info, None)?;
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(complain));
            let messenger = debug_utils::Instance::new(&entry, &instance).create_debug_utils_messenger(&info, None)?;

            let physical = *instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family = families.iter().position(|it| it.queue_flags.contains(both)).ok_or("no queue draws")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let mut features = vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .synchronization2(true)
                .maintenance4(true);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;

            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &Default::default())?;
            let memory_types = instance.get_physical_device_memory_properties(physical);
            let gpu = Self {
                device,
                commands,
                memory_types,
                family,
                cleanups: RefCell::default(),
                messenger,
                instance,
                entry,
            };
            gpu.keep(pool, |&pool, device| device.destroy_command_pool(pool, None));
            Ok(gpu)
        }
    }

    /// Has `finish` destroy something.
    pub fn keep<T: 'static>(&self, object: T, destroy: fn(&T, &Device)) -> Rc<T> {
        let object = Rc::new(object);
        let kept = Rc::clone(&object);
        self.cleanups.borrow_mut().push(Box::new(move |device| destroy(&kept, device)));
        object
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> VkResult<vk::DeviceMemory> {
        let types = self.memory_types.memory_types;
        let fits =
            |&at: &u32| needs.memory_type_bits >> at & 1 == 1 && types[at as usize].property_flags.contains(flags);
        let index =
            (0..self.memory_types.memory_type_count).find(fits).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        unsafe { Ok(*self.keep(self.device.allocate_memory(&info, None)?, |&it, device| device.free_memory(it, None))) }
    }

    fn mapped<T: Copy>(&self, items: &[T]) -> VkResult<(vk::Buffer, *mut T)> {
        use vk::{BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};
        let usage = Usage::UNIFORM_BUFFER | Usage::VERTEX_BUFFER | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size_of_val(items) as u64).usage(usage);
        unsafe {
            let buffer =
                *self.keep(self.device.create_buffer(&info, None)?, |&it, device| device.destroy_buffer(it, None));
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let start = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<T>();
            start.copy_from_nonoverlapping(items.as_ptr(), items.len());
            Ok((buffer, start))
        }
    }

    pub fn buffer<T: Copy>(&self, items: &[T]) -> VkResult<vk::Buffer> {
        Ok(self.mapped(items)?.0)
    }

    /// The buffer's type says which block it holds, so it fits only that block's bindings.
    pub fn uniform<B: Block>(&self, block: B) -> VkResult<UniformBuffer<B>> {
        Ok(UniformBuffer::new(self.buffer(&[block])?, 0))
    }

    pub fn image<F: Format>(&self, side: u32, usage: vk::ImageUsageFlags) -> VkResult<Image<F>> {
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(F::RAW).usage(usage);
        let info = info.extent(extent(side)).mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
        let all =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        unsafe {
            let raw = *self.keep(self.device.create_image(&info, None)?, |&it, device| device.destroy_image(it, None));
            let memory = self.allocate(self.device.get_image_memory_requirements(raw), Default::default())?;
            self.device.bind_image_memory(raw, memory, 0)?;
            let view = ImageView::create(&self.device, raw, all)?;
            self.keep(view.raw(), |&view, device| device.destroy_image_view(view, None));
            let barrier = vk::ImageMemoryBarrier2::default().image(raw).subresource_range(all);
            let barrier =
                barrier.new_layout(vk::ImageLayout::GENERAL).dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
            let barriers = [barrier.dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
            self.device
                .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers));
            Ok(Image { raw, view })
        }
    }

    /// Lets later commands, and the host, read what earlier ones wrote.
    pub fn barrier(&self) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
        let barrier =
            vk::MemoryBarrier2::default().src_stage_mask(Stage::ALL_COMMANDS).src_access_mask(Access::MEMORY_WRITE);
        let barriers = [barrier.dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST).dst_access_mask(Access::MEMORY_READ)];
        unsafe {
            self.device.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barriers))
        }
    }

    /// Runs all that was recorded, and gives the pixels of an image with four bytes to each.
    pub fn submit_and_read(&self, image: vk::Image, side: u32) -> VkResult<Vec<[u8; 4]>> {
        let count = (side * side) as usize;
        let (buffer, pixels) = self.mapped(&vec![[0; 4]; count])?;
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(extent(side));
        unsafe {
            self.barrier();
            self.device.cmd_copy_image_to_buffer(self.commands, image, vk::ImageLayout::GENERAL, buffer, &[region]);
            self.barrier();
            self.device.end_command_buffer(self.commands)?;
            let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&self.commands));
            self.device.queue_submit(self.device.get_device_queue(self.family, 0), &[submit], vk::Fence::null())?;
            self.device.device_wait_idle()?;
            Ok(std::slice::from_raw_parts(pixels, count).to_vec())
        }
    }

    /// Destroys everything, and fails if the validation layer has complained.
    pub fn finish(self) -> Result<(), String> {
        self.cleanups.take().into_iter().rev().for_each(|destroy| destroy(&self.device));
        unsafe {
            self.device.destroy_device(None);
            debug_utils::Instance::new(&self.entry, &self.instance).destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
        match COMPLAINTS.load(Ordering::Relaxed) {
            0 => Ok(()),
            count => Err(format!("the validation layer complained {count} time(s)")),
        }
    }
}

fn extent(side: u32) -> vk::Extent3D {
    vk::Extent3D { width: side, height: side, depth: 1 }
}
