//! Just enough Vulkan to run one compute shader under the validation layer.

#![allow(unsafe_code, reason = "it calls Vulkan")]

use std::ffi::c_void;
use std::sync::Mutex;

use ash::vk;

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data for the length of the call.
    let message = unsafe { (*data).message_as_c_str() };
    MESSAGES.lock().unwrap().push(message.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}

/// An index into `Device::buffers`.
#[derive(Clone, Copy)]
pub struct Buffer(usize);

pub struct Device {
    _entry: ash::Entry,
    instance: ash::Instance,
    debug: (ash::ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT),
    device: ash::Device,
    family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    buffers: Vec<(vk::Buffer, vk::DeviceMemory, *mut u8, usize)>,
}

impl Device {
    pub fn new() -> Self {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ash::ext::debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut checks);
        let messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record));
        let core = vk::PhysicalDeviceFeatures::default().shader_float64(true).shader_int64(true).shader_int16(true);
        let v11 = vk::PhysicalDeviceVulkan11Features::default().storage_buffer16_bit_access(true);
        let v12 = vk::PhysicalDeviceVulkan12Features::default()
            .storage_buffer8_bit_access(true)
            .shader_int8(true)
            .shader_float16(true)
            .scalar_block_layout(true)
            .buffer_device_address(true);
        // SAFETY: every structure outlives its call, and every handle comes from the call before.
        unsafe {
            let entry = ash::Entry::load().expect("this test needs the Vulkan loader");
            let instance = entry.create_instance(&info, None).expect("this test needs the validation layer");
            let debug = ash::ext::debug_utils::Instance::new(&entry, &instance);
            let messenger = debug.create_debug_utils_messenger(&messenger, None).unwrap();
            let opened = instance.enumerate_physical_devices().unwrap().into_iter().find_map(|physical| {
                let families = instance.get_physical_device_queue_family_properties(physical);
                let family =
                    families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32;
                let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
                let mut v11 = v11;
                let mut v12 = v12;
                let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core);
                let device =
                    instance.create_device(physical, &info.push_next(&mut v11).push_next(&mut v12), None).ok()?;
                Some((device, family, instance.get_physical_device_memory_properties(physical)))
            });
            let (device, family, memory) =
                opened.expect("this test needs a Vulkan 1.2 device with 8, 16 and 64-bit types");
            // A buffer of no bytes is invalid, so the layer must object: that proves that it is listening.
            MESSAGES.lock().unwrap().clear();
            if let Ok(empty) =
                device.create_buffer(&vk::BufferCreateInfo::default().usage(vk::BufferUsageFlags::STORAGE_BUFFER), None)
            {
                device.destroy_buffer(empty, None);
            }
            assert_ne!(MESSAGES.lock().unwrap().drain(..).count(), 0, "the validation layer is silent");
            Self { _entry: entry, instance, debug: (debug, messenger), device, family, memory, buffers: Vec::new() }
        }
    }

    pub fn buffer(&mut self, bytes: &[u8]) -> Buffer {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        // SAFETY: the memory is at least as large as the buffer, and stays mapped until `finish`.
        unsafe {
            let buffer = self
                .device
                .create_buffer(&vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage), None)
                .unwrap();
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let fits = |&index: &u32| {
                (needs.memory_type_bits >> index) & 1 == 1
                    && self.memory.memory_types[index as usize].property_flags.contains(visible)
            };
            let index = (0..self.memory.memory_type_count).find(fits).unwrap();
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            let memory = self.device.allocate_memory(&info.push_next(&mut flags), None).unwrap();
            self.device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let mapped =
                self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()).unwrap().cast::<u8>();
            mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.buffers.push((buffer, memory, mapped, bytes.len()));
        }
        Buffer(self.buffers.len() - 1)
    }

    pub fn address(&self, buffer: Buffer) -> u64 {
        // SAFETY: the buffer is alive, bound, and made for this use.
        unsafe {
            self.device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(self.buffers[buffer.0].0))
        }
    }

    pub fn read(&self, buffer: Buffer) -> Vec<u8> {
        let (_, _, mapped, length) = self.buffers[buffer.0];
        // SAFETY: that many bytes are mapped, and the device is idle between calls.
        unsafe { std::slice::from_raw_parts(mapped, length) }.to_vec()
    }

    /// Runs one invocation with the buffers in set 0, and waits for it.
    pub fn dispatch(&self, code: &[u32], bindings: &[(u32, Buffer, vk::DescriptorType)], push: &[u8]) {
        let device = &self.device;
        let stage = vk::ShaderStageFlags::COMPUTE;
        let point = vk::PipelineBindPoint::COMPUTE;
        let slot = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stage);
        let slots: Vec<_> =
            bindings.iter().map(|&(binding, _, ty)| slot.binding(binding).descriptor_type(ty)).collect();
        let sizes: Vec<_> =
            bindings.iter().map(|&(_, _, ty)| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let ranges = [vk::PushConstantRange { stage_flags: stage, offset: 0, size: push.len() as u32 }];
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        // SAFETY: each object is made before its use, and destroyed after the queue has gone idle.
        unsafe {
            let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None).unwrap();
            let set_layouts = [device
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots), None)
                .unwrap()];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
            let layout = device.create_pipeline_layout(&info, None).unwrap();
            let entry = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
            let info = vk::ComputePipelineCreateInfo::default().stage(entry).layout(layout);
            let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
            let pool = device
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)
                .unwrap();
            let sets = device
                .allocate_descriptor_sets(
                    &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts),
                )
                .unwrap();
            for &(binding, buffer, ty) in bindings {
                let whole =
                    [vk::DescriptorBufferInfo { buffer: self.buffers[buffer.0].0, offset: 0, range: vk::WHOLE_SIZE }];
                let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(binding).descriptor_type(ty);
                device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
            }
            let commands = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(self.family), None)
                .unwrap();
            let info = vk::CommandBufferAllocateInfo::default().command_pool(commands).command_buffer_count(1);
            let list = device.allocate_command_buffers(&info).unwrap()[0];
            device.begin_command_buffer(list, &vk::CommandBufferBeginInfo::default()).unwrap();
            device.cmd_bind_pipeline(list, point, pipeline);
            device.cmd_bind_descriptor_sets(list, point, layout, 0, &sets, &[]);
            device.cmd_push_constants(list, layout, stage, 0, push);
            device.cmd_dispatch(list, 1, 1, 1);
            let from = vk::PipelineStageFlags::COMPUTE_SHADER;
            let to = vk::PipelineStageFlags::HOST;
            device.cmd_pipeline_barrier(list, from, to, vk::DependencyFlags::empty(), &[to_host], &[], &[]);
            device.end_command_buffer(list).unwrap();
            let queue = device.get_device_queue(self.family, 0);
            device
                .queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[list])], vk::Fence::null())
                .unwrap();
            device.queue_wait_idle(queue).unwrap();
            device.destroy_command_pool(commands, None);
            device.destroy_descriptor_pool(pool, None);
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_set_layout(set_layouts[0], None);
            device.destroy_shader_module(module, None);
        }
    }

    /// Frees everything, and gives what the validation layer said.
    pub fn finish(self) -> Vec<String> {
        // SAFETY: the device is idle, and children go before their parents.
        unsafe {
            for &(buffer, memory, ..) in &self.buffers {
                self.device.destroy_buffer(buffer, None);
                self.device.free_memory(memory, None);
            }
            self.device.destroy_device(None);
            self.debug.0.destroy_debug_utils_messenger(self.debug.1, None);
            self.instance.destroy_instance(None);
        }
        std::mem::take(&mut MESSAGES.lock().unwrap())
    }
}
