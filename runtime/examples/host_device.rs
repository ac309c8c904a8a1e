//! An engine that has its own Vulkan device lends it to the renderer, gets a frame in its own image, and draws a
//! crosshair over that. The frame never passes through the CPU until the example looks at the result.
//!
//! `cargo run --example host_device -- overlay.png`. It runs under the validation layer, and fails if that complains.
#![allow(unsafe_code, reason = "it calls Vulkan")]

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};

use shaderpact_runtime::host::ash::{self, ext, vk};
use shaderpact_runtime::host::{HostDevice, HostFrame, HostImage, Requirements};
use shaderpact_runtime::image::RgbaImage;
use shaderpact_runtime::{Builtin, Options, Renderer};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: [u32; 2] = [320, 180];
const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const COLOUR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

static COMPLAINED: AtomicBool = AtomicBool::new(false);

fn main() -> Result<()> {
    // SAFETY: each object is made from the one before, and destroyed before it once the queue is idle.
    let picture = unsafe {
        let entry = ash::Entry::load()?;
        let instance = create_instance(&entry)?;
        let debug = ext::debug_utils::Instance::new(&entry, &instance);
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(complain));
        let messenger = debug.create_debug_utils_messenger(&listener, None)?;
        let host = create_device(&instance)?;
        let picture = draw(&host)?;
        host.device.destroy_device(None);
        debug.destroy_debug_utils_messenger(messenger, None);
        instance.destroy_instance(None);
        picture
    };
    assert!(!COMPLAINED.load(Ordering::Relaxed), "the validation layer complained");
    assert_eq!(picture[(SIZE[0] / 2, SIZE[1] / 2)].0, [0, 255, 0, 255], "the crosshair is on top");
    assert_ne!(picture[(10, 10)], picture[(10, SIZE[1] - 10)], "the scene is around it");
    if let Some(path) = std::env::args().find(|argument| argument.ends_with(".png")) {
        picture.save(path)?;
    }
    Ok(())
}

/// Takes the first device that the renderer can use, and makes it with what the renderer needs.
unsafe fn create_device(instance: &ash::Instance) -> Result<HostDevice> {
    // SAFETY: the instance is live, and was made for the renderer's version of Vulkan.
    unsafe {
        let usable = |physical| Some((physical, Requirements::of(instance, physical).ok()?));
        let (physical, needs) =
            instance.enumerate_physical_devices()?.into_iter().find_map(usable).ok_or("no device will do")?;
        let mut features = needs.features;
        let family = needs.queue_families[0];
        // An engine switches its own features on here.
        features.v12.timeline_semaphore = vk::TRUE;

        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let extensions: Vec<_> = needs.extensions.iter().map(|name| name.as_ptr()).collect();
        let device = features.with_chain(|chain| {
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            instance.create_device(physical, &info.push_next(chain), None)
        })?;
        Ok(HostDevice::new(instance, physical, &device, &features, family))
    }
}

unsafe fn draw(host: &HostDevice) -> Result<RgbaImage> {
    let model = Builtin::RenderLayers.model()?;
    let device = &host.device;
    // SAFETY: one thread uses the queue, and nothing is destroyed before the queue is idle and the renderer is gone.
    unsafe {
        let canvas = Canvas::new(host)?;
        let mut renderer = Renderer::with_device(Options { size: SIZE, ..Default::default() }, host)?;
        let target = HostImage::new(canvas.image, FORMAT, SIZE, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        renderer.render_into(model.scene(), &HostFrame::new(target))?;

        // What is submitted to the same queue afterwards finds the frame in the image, without a semaphore.
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(host.queue_family);
        let pool = device.create_command_pool(&pool, None)?;
        let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&one)?;
        device.begin_command_buffer(commands[0], &Default::default())?;
        canvas.record_crosshair(device, commands[0]);
        canvas.record_screenshot(device, commands[0]);
        device.end_command_buffer(commands[0])?;
        let queue = device.get_device_queue(host.queue_family, host.queue_index);
        device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
        device.queue_wait_idle(queue)?;

        drop(renderer);
        device.destroy_command_pool(pool, None);
        canvas.into_screenshot(device)
    }
}

/// The engine's image, and a buffer for a screenshot of it.
struct Canvas {
    image: vk::Image,
    view: vk::ImageView,
    buffer: vk::Buffer,
    image_memory: vk::DeviceMemory,
    buffer_memory: vk::DeviceMemory,
}

impl Canvas {
    const EXTENT: vk::Extent2D = vk::Extent2D { width: SIZE[0], height: SIZE[1] };
    const BYTES: usize = (SIZE[0] * SIZE[1] * 4) as usize;

    fn whole() -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default().aspect_mask(COLOUR).level_count(1).layer_count(1)
    }

    unsafe fn new(host: &HostDevice) -> Result<Self> {
        use vk::MemoryPropertyFlags as Memory;
        let device = &host.device;
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(Self::EXTENT.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let buffer = vk::BufferCreateInfo::default().size(Self::BYTES as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
        // SAFETY: plain creation, with memory that meets each object's requirements.
        unsafe {
            let kinds = host.instance.get_physical_device_memory_properties(host.physical_device);
            let allocate = |needs: vk::MemoryRequirements, flags| -> Result<_> {
                let fits = |&kind: &u32| {
                    needs.memory_type_bits >> kind & 1 == 1
                        && kinds.memory_types[kind as usize].property_flags.contains(flags)
                };
                let kind = (0..kinds.memory_type_count).find(fits).ok_or("no memory type fits")?;
                let request = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
                Ok(device.allocate_memory(&request, None)?)
            };
            let image = device.create_image(&image, None)?;
            let image_memory = allocate(device.get_image_memory_requirements(image), Memory::DEVICE_LOCAL)?;
            device.bind_image_memory(image, image_memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
            let view = device.create_image_view(&view.format(FORMAT).subresource_range(Self::whole()), None)?;
            let buffer = device.create_buffer(&buffer, None)?;
            let visible = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
            let buffer_memory = allocate(device.get_buffer_memory_requirements(buffer), visible)?;
            device.bind_buffer_memory(buffer, buffer_memory, 0)?;
            Ok(Self { image, view, buffer, image_memory, buffer_memory })
        }
    }

    unsafe fn record_crosshair(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        let attachment = [vk::RenderingAttachmentInfo::default()
            .image_view(self.view)
            .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)];
        let pass = vk::RenderingInfo::default().render_area(Self::EXTENT.into()).layer_count(1);
        let green = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 1.0, 0.0, 1.0] } };
        let green = vk::ClearAttachment::default().aspect_mask(COLOUR).clear_value(green);
        let bars = [[24, 2], [2, 24]].map(|[width, height]| {
            let offset = vk::Offset2D { x: (SIZE[0] - width) as i32 / 2, y: (SIZE[1] - height) as i32 / 2 };
            vk::ClearRect::default().rect(vk::Rect2D { offset, extent: vk::Extent2D { width, height } }).layer_count(1)
        });
        // SAFETY: the buffer is recording, and the renderer leaves the image in that layout.
        unsafe {
            device.cmd_begin_rendering(commands, &pass.color_attachments(&attachment));
            device.cmd_clear_attachments(commands, &[green], &bars);
            device.cmd_end_rendering(commands);
        }
    }

    /// An engine would present the image here.
    unsafe fn record_screenshot(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        let drawn = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(Stage::COPY)
            .dst_access_mask(Access::TRANSFER_READ)
            .old_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            .new_layout(layout)
            .image(self.image)
            .subresource_range(Self::whole())];
        let copied = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::COPY)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::HOST)
            .dst_access_mask(Access::HOST_READ)];
        let level = vk::ImageSubresourceLayers::default().aspect_mask(COLOUR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(level).image_extent(Self::EXTENT.into());
        // SAFETY: the buffer is recording, and `self.buffer` holds the whole image.
        unsafe {
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&drawn));
            device.cmd_copy_image_to_buffer(commands, self.image, layout, self.buffer, &[region]);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&copied));
        }
    }

    unsafe fn into_screenshot(self, device: &ash::Device) -> Result<RgbaImage> {
        // SAFETY: the queue is idle, and the memory holds the buffer's bytes.
        unsafe {
            let mapped = device.map_memory(self.buffer_memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let bytes = std::slice::from_raw_parts(mapped.cast::<u8>(), Self::BYTES).to_vec();
            device.destroy_image_view(self.view, None);
            device.destroy_image(self.image, None);
            device.destroy_buffer(self.buffer, None);
            device.free_memory(self.image_memory, None);
            device.free_memory(self.buffer_memory, None);
            Ok(RgbaImage::from_raw(SIZE[0], SIZE[1], bytes).ok_or("the buffer is too short")?)
        }
    }
}

unsafe fn create_instance(entry: &ash::Entry) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let extensions = [ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
    let synchronization = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&synchronization);
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_layer_names(&layers)
        .enabled_extension_names(&extensions)
        .push_next(&mut checks);
    // SAFETY: every pointer in `info` is to a local or a static name.
    Ok(unsafe { entry.create_instance(&info, None) }?)
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut std::ffi::c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data.
    eprintln!("{:?}", unsafe { (*data).message_as_c_str() });
    COMPLAINED.store(true, Ordering::Relaxed);
    vk::FALSE
}
