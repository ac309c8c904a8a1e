//! A host with a device of its own, under the validation layer.

use std::sync::Arc;

use ash::vk::{self, Format, ImageUsageFlags as Usage};
use glam::{Vec3, vec3, vec4};
use image::RgbaImage;

use super::{HostDevice, HostFrame, HostImage, Requirements};
use crate::tests::support::{Device, SMALL_MAPS, Stage, assert_same, differing, shapes};
use crate::vulkan::commands::Commands;
use crate::vulkan::context::{Context, Owned};
use crate::vulkan::image_state::ImageState;
use crate::vulkan::instance::Instance;
use crate::vulkan::memory::{Image, ImageSpec};
use crate::vulkan::outputs::{Content, Download};
use crate::vulkan::{select, targets};
use crate::{AlphaMode, Error, Material, Options, Renderer, Result, Scene, Settings};

const SIZE: [u32; 2] = [32, 32];

/// When dropped, it destroys its device, and then fails on any message from the validation layer, such as a leak.
struct Host {
    handles: HostDevice,
    instance: Arc<Instance>,
}

impl Host {
    fn new() -> Self {
        let instance = Arc::new(Instance::new(true, &[]).unwrap());
        let physical = select::choose(&instance, None, None).unwrap().physical;
        // SAFETY: the instance is live, and the device is made as the requirements say.
        let handles = unsafe {
            let Requirements { mut features, extensions, queue_families } =
                Requirements::of(&instance.raw, physical).unwrap();
            features.v12.timeline_semaphore = vk::TRUE;
            let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(queue_families[0]);
            let queues = [queue.queue_priorities(&[1.0])];
            let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
            let device = features.with_chain(|chain| {
                let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
                instance.raw.create_device(physical, &info.push_next(chain), None)
            });
            HostDevice::new(&instance.raw, physical, &device.unwrap(), &features, queue_families[0])
        };
        Self { handles, instance }
    }

    /// Returns a context for the host's own images and commands.
    fn context(&self) -> Arc<Context> {
        let adapter = select::choose(&self.instance, None, None).unwrap();
        // SAFETY: the device was made with that queue, and outlives the context.
        Arc::new(unsafe { Context::borrowing(self.instance.clone(), adapter, &self.handles.device, 0, None) }.unwrap())
    }

    fn renderer(&self, settings: Settings) -> Renderer {
        let mut renderer = renderer_on(&self.handles, options()).unwrap();
        renderer.set_settings(settings);
        renderer
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // SAFETY: a test declares its host first, so all else is gone.
            unsafe { self.handles.device.destroy_device(None) };
            self.instance.messages.check().unwrap();
        }
    }
}

fn options() -> Options {
    Options { size: SIZE, shadow_sizes: SMALL_MAPS, ..Options::default() }
}

fn renderer_on(handles: &HostDevice, options: Options) -> Result<Renderer> {
    // SAFETY: the host outlives the renderer, on one thread.
    unsafe { Renderer::with_device(options, handles) }
}

fn render_into(renderer: &mut Renderer, scene: &Scene, frame: &HostFrame) -> Result<()> {
    // SAFETY: each test keeps its images and semaphores until the renderer has finished.
    unsafe { renderer.render_into(scene, frame) }
}

fn host_image(context: &Arc<Context>, format: Format) -> (Image, HostImage) {
    let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let image = Image::new(context, ImageSpec::new_2d(format, usage, SIZE)).unwrap();
    let target = HostImage::new(*image.raw, format, SIZE, ImageState::COPY_FROM.layout);
    (image, target)
}

fn bytes_of(context: &Arc<Context>, image: &Image, content: Content) -> Vec<u8> {
    let mut commands = Commands::new(context).unwrap();
    commands.begin().unwrap();
    image.state.set(ImageState::COPY_FROM);
    Download::submit(commands, image, content, SIZE).unwrap().wait().unwrap().to_vec()
}

fn picture_in(context: &Arc<Context>, image: &Image) -> RgbaImage {
    RgbaImage::from_raw(SIZE[0], SIZE[1], bytes_of(context, image, Content::Display)).unwrap()
}

fn timeline(context: &Arc<Context>) -> Owned<vk::Semaphore> {
    let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
    // SAFETY: plain creation.
    context.own(unsafe { context.device.create_semaphore(&info, None) }).unwrap()
}

fn value_of(context: &Context, semaphore: vk::Semaphore) -> u64 {
    // SAFETY: a live timeline semaphore.
    unsafe { context.device.get_semaphore_counter_value(semaphore) }.unwrap()
}

#[test]
fn the_hosts_images_get_what_a_renderer_on_its_own_device_reads_back() {
    let host = Host::new();
    let settings = Settings { keep_depth: true, supersampling: 2, ..Settings::default() };
    let context = host.context();
    let stage = Stage::courtyard();
    let mut own = Device::new(SIZE);
    own.set_settings(settings);
    let wanted = own.draw(&stage.scene);

    let [unorm, srgb, hdr, depth] =
        [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB, Format::R16G16B16A16_SFLOAT, Format::R32_SFLOAT]
            .map(|format| host_image(&context, format));
    let mut renderer = host.renderer(settings);
    let frame = HostFrame::new(unorm.1).and(srgb.1).and(hdr.1).and(depth.1);
    (0..3).for_each(|_| render_into(&mut renderer, &stage.scene, &frame).unwrap());

    assert_same(&picture_in(&context, &unorm.0), &wanted, "in the host's image");
    assert_eq!(differing(&picture_in(&context, &srgb.0), &wanted, 1), 0);
    let halves: Vec<half::f16> = bytemuck::pod_collect_to_vec(&bytes_of(&context, &hdr.0, Content::Hdr));
    assert!(halves.into_iter().map(f32::from).eq(own.read_hdr().unwrap().into_raw()));
    let depths: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes_of(&context, &depth.0, Content::Depth));
    assert_eq!(depths, own.read_depth().unwrap().into_raw());
    renderer.finish().unwrap();
    assert_eq!(renderer.take_stats()[2].families.total().recorded, 0);
}

#[test]
fn a_transparent_frame_is_laid_over_what_the_host_drew_before() {
    let host = Host::new();
    let context = host.context();
    let mut stage = Stage::flat();
    let pane = stage.place(shapes::sheet(), vec3(8.0, 0.0, 0.0), Vec3::splat(16.0));
    let base_colour = vec4(1.0, 0.0, 0.0, 0.5);
    stage.paint(pane, Material { unlit: true, alpha: AlphaMode::Blend, base_colour, ..Material::default() });
    let (image, target) = host_image(&context, Format::R8G8B8A8_SRGB);
    let mut commands = Commands::new(&context).unwrap();
    commands.begin().unwrap();
    targets::clear(&commands, &image, 1.0);
    commands.submit(&[], &[]).unwrap();

    let mut renderer = host.renderer(Settings { transparent: true, ..Settings::default() });
    render_into(&mut renderer, &stage.scene, &HostFrame::new(target.blended_from(ImageState::COPY_TO.layout))).unwrap();
    let picture = picture_in(&context, &image);
    assert_eq!(picture[(4, 16)].0, [255; 4]);
    // Half of white's light is 188 in sRGB.
    assert!(matches!(picture[(24, 16)].0, [255, 187..=188, 187..=188, 255]), "{:?}", picture[(24, 16)]);
    commands.wait().unwrap();
}

#[test]
fn a_frame_waits_for_the_hosts_semaphore_and_neither_it_nor_a_readback_holds_up_the_caller() {
    let host = Host::new();
    let context = host.context();
    let stage = Stage::floor();
    let (image, target) = host_image(&context, Format::R8G8B8A8_UNORM);
    let gate = timeline(&context);
    let done = timeline(&context);
    let mut renderer = host.renderer(Settings::default());
    render_into(&mut renderer, &stage.scene, &HostFrame::new(target).wait_for(*gate, 5).signal(*done, 7)).unwrap();
    let readback = renderer.request_pixels().unwrap();
    // These are asserted only after the semaphore is signalled, since a panic before that would hang.
    let was_ready = readback.is_ready();
    let value_before = value_of(&context, *done);

    // SAFETY: a live timeline semaphore, below that value.
    unsafe { context.device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(*gate).value(5)) }.unwrap();
    renderer.finish().unwrap();
    assert!(!was_ready);
    assert_eq!([value_before, value_of(&context, *done)], [0, 7]);
    assert_same(&picture_in(&context, &image), &readback.wait().unwrap(), "in the host's image");
}

#[test]
fn a_frame_that_is_not_submitted_signals_nothing_and_leaves_no_stale_shadow() {
    let host = Host::new();
    let context = host.context();
    let mut stage = Stage::courtyard();
    let (image, target) = host_image(&context, Format::R8G8B8A8_UNORM);
    let done = timeline(&context);
    let mut renderer = renderer_on(&host.handles, Options { memory_budget: Some(40 << 20), ..options() }).unwrap();
    render_into(&mut renderer, &stage.scene, &HostFrame::new(target)).unwrap();
    let first = picture_in(&context, &image);

    let with = |change: fn(&mut HostImage)| {
        let mut target = target;
        change(&mut target);
        HostFrame::new(target).signal(*done, 1)
    };
    stage.block(Vec3::Y * 2.0, Vec3::ONE);
    for (frame, cause) in [
        (with(|image| image.size[0] = 31), "31×32"),
        (with(|image| image.format = Format::D32_SFLOAT), "D32_SFLOAT"),
        (with(|image| image.format = Format::R32_SFLOAT), "keep_depth"),
        (with(|image| image.final_layout = vk::ImageLayout::UNDEFINED), "UNDEFINED"),
        (with(|image| image.blend = true), "nothing to blend"),
    ] {
        let error = render_into(&mut renderer, &stage.scene, &frame).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut too_large = stage.scene.clone();
    let texture = crate::Texture::new([4096; 2], vec![0; 64 << 20]).unwrap();
    too_large.edit(stage.white, |white| white.emissive_texture = Some(texture.into())).unwrap();
    assert_eq!(render_into(&mut renderer, &too_large, &with(|_| ())), Err(Error::OutOfMemory));
    assert_same(&picture_in(&context, &image), &first, "after the failures");
    assert_eq!(value_of(&context, *done), 0);

    render_into(&mut renderer, &stage.scene, &with(|_| ())).unwrap();
    assert_same(&picture_in(&context, &image), &Device::new(SIZE).draw(&stage.scene), "once it fits");
}

#[test]
fn a_device_that_lacks_a_feature_or_the_queue_is_refused_by_name() {
    let host = Host::new();
    let refusal = |change: fn(&mut HostDevice, &mut Options)| {
        let mut handles = host.handles.clone();
        let mut options = options();
        change(&mut handles, &mut options);
        renderer_on(&handles, options).err().expect("it is refused").to_string()
    };
    assert!(refusal(|host, _| host.features.core.dual_src_blend = vk::FALSE).ends_with("without dualSrcBlend"));
    assert!(refusal(|host, _| host.features.v13 = Default::default()).ends_with("dynamicRendering, synchronization2"));
    assert!(refusal(|host, _| host.queue_family = 99).contains("no queue"));
    assert!(refusal(|_, options| options.validate = true).contains("validate"));
    assert!(Requirements::limits().contains(&("max_per_stage_descriptor_samplers", 32)));
    assert!(Requirements::feature_names().contains(&"dualSrcBlend"));
}
