//! wgpu holds each layout to its shaders, and panics if they differ.

use glam::{UVec3, Vec2};
use wgpu::{BufferUsages, Features, TextureUsages};

use crate::gpu::Gpu;
use crate::*;

const NO_OTHER_USAGE: BufferUsages = BufferUsages::empty();

fn gpu() -> Gpu {
    let required_limits = wgpu::Limits { max_immediate_size: 16, ..Default::default() };
    Gpu::new(&wgpu::DeviceDescriptor { required_features: Features::IMMEDIATES, required_limits, ..Default::default() })
        .unwrap()
}

/// A device with every feature, which validates and draws nothing.
fn validator() -> Gpu {
    // Its adapter has no formats of its own, so it is held to those that WebGPU guarantees.
    let left_out = Features::all_experimental_mask() | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let required_features = Features::all() - left_out;
    let required_limits = wgpu::Limits { max_binding_array_elements_per_shader_stage: 3, ..Default::default() };
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    Gpu { device, queue }
}

/// Gives the first words that some commands write to a texture.
fn results(
    gpu: &Gpu,
    run: impl FnOnce(&mut wgpu::ComputePass<'_>, StorageImage<view::D2, format::R32Uint>),
) -> Vec<u32> {
    let size = wgpu::Extent3d { width: 8, ..Default::default() };
    let image = ImageView::new(&gpu.device, size, TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC);
    let mut commands = gpu.device.create_command_encoder(&Default::default());
    run(&mut commands.begin_compute_pass(&Default::default()), image.storage());
    let rows = gpu.submit_and_read(commands, image.raw().texture()).unwrap();
    rows[0][..8].iter().copied().map(u32::from_ne_bytes).collect()
}

#[test]
fn blocks_with_padding_overrides_and_offsets_reach_the_shader() {
    let gpu = gpu();
    let device = &gpu.device;
    let third = |z| UVec3::new(0, 0, z);
    let contents = &[[0; 64], [55; 64]].concat::<u32>();
    let two = wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(contents),
        usage: BufferUsages::UNIFORM,
    };
    let items = [third(0).into(), third(0).into()];
    let inputs = padding::Set0 {
        three: Buffer::new(device, NO_OTHER_USAGE, &bytemuck::cast(third(11))),
        roomy: Buffer::new(device, NO_OTHER_USAGE, &Default::default()),
        list: Buffer::with_elements(device, NO_OTHER_USAGE, &blocks::List { count: 33, ..Default::default() }, &items),
        moving: Buffer::from_raw(wgpu::util::DeviceExt::create_buffer_init(device, &two), 0),
    };
    inputs.roomy.write(&gpu.queue, &blocks::Roomy { inner: blocks::ListElement { value: 22 } });
    inputs.list.write_elements(&gpu.queue, 1, &[third(44).into()]);
    let layout = padding::Layout::new(device);
    let compute = padding::Pipeline { side: 3, factor: 77 }.create(device, None, &layout);
    let found = results(&gpu, |pass, results| {
        layout.bind_at(pass, &layout.create_set(device, &inputs), [256]);
        layout.bind(pass, &layout.create_set(device, &padding::Set2 { results }));
        pass.set_pipeline(&compute.raw);
        layout.push(pass, &padding::Push { value: third(66) });
        compute.dispatch(pass, [8, 1, 1]);
    });
    assert_eq!(found, [11, 22, 33, 44, 55, 66, 77, 3]);
}

#[test]
fn a_glsl_shader_gets_its_block_its_immediates_and_its_constant() {
    let gpu = gpu();
    let device = &gpu.device;
    let given = Buffer::new(device, NO_OTHER_USAGE, &blocks::Given { given: UVec3::splat(100) });
    let layout = spirv::Layout::new(device);
    let compute = spirv::Pipeline { added: 3 }.create(device, None, &layout);
    let found = results(&gpu, |pass, results| {
        layout.bind(pass, &layout.create_set(device, &spirv::Set0 { given, results }));
        pass.set_pipeline(&compute.raw);
        layout.push(pass, &spirv::Push { pushed: UVec3::splat(20) });
        compute.dispatch(pass, [1; 3]);
    });
    assert_eq!(found[0], 123);
}

#[test]
fn every_type_of_texture_has_the_layout_that_wgpu_wants() {
    let Gpu { device, .. } = &validator();
    let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
    textures::Pipeline.create(device, None, &textures::Layout::new(device));
    assert_eq!(pollster::block_on(errors.pop()).map(|error| error.to_string()), None);
}

#[test]
fn a_shared_binding_is_large_enough_for_each_shader_whatever_they_call_it() {
    let Gpu { device, .. } = &validator();
    let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let layout = shared_far::Layout::new(device);
    layout.create_set(device, &shared_far::Set0 { eye: Buffer::new(device, NO_OTHER_USAGE, &Default::default()) });
    shared_far::Pipeline.create(device, None, &layout);
    shared_near::Pipeline.create(device, None, &layout);
    assert_eq!(pollster::block_on(errors.pop()).map(|error| error.to_string()), None);
}

#[test]
fn an_external_texture_fills_its_binding() {
    let Gpu { device, .. } = &validator();
    let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let plane: ImageView<view::D2, format::Rgba8Unorm> =
        ImageView::new(device, Default::default(), TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::ExternalTextureDescriptor {
        label: None,
        width: 1,
        height: 1,
        format: wgpu::ExternalTextureFormat::Rgba,
        yuv_conversion_matrix: [0.0; 16],
        gamut_conversion_matrix: [0.0; 9],
        src_transfer_function: Default::default(),
        dst_transfer_function: Default::default(),
        sample_transform: [0.0; 6],
        load_transform: [0.0; 6],
    };
    let resources = video::Set0 {
        frame: device.create_external_texture(&descriptor, &[plane.raw()]),
        overlay: plane.texture(),
        clamped: Sampler::new(device, Default::default()),
        colour: Buffer::new(device, NO_OTHER_USAGE, &Default::default()),
    };
    let layout = video::Layout::new(device);
    layout.create_set(device, &resources);
    video::Pipeline.create(device, None, &layout);
    assert_eq!(pollster::block_on(errors.pop()).map(|error| error.to_string()), None);
}

#[test]
fn two_vertex_buffers_and_a_skipped_attachment_make_a_pipeline() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Vertex {
        tint: [u8; 4],
        normal: u32,
        uv: [u16; 2],
        position: Vec2,
    }

    let input = vertex_input!(mesh, vertices: Vertex, instances: mesh::structs::Instances);
    let [Some(vertices), Some(instances)] = &input.buffers()[..] else { panic!("there are two buffers") };
    let placed = vertices.attributes.iter().map(|it| (it.shader_location, it.offset, it.format));
    use wgpu::VertexFormat::{Float16x2, Float32x2, Unorm8x4Bgra, Unorm10_10_10_2};
    let expected = [(0, 12, Float32x2), (4, 0, Unorm8x4Bgra), (5, 4, Unorm10_10_10_2), (6, 8, Float16x2)];
    assert_eq!(placed.collect::<Vec<_>>(), expected);
    assert_eq!((vertices.array_stride, instances.step_mode), (20, wgpu::VertexStepMode::Instance));

    let Gpu { device, .. } = &validator();
    let colour = Output::of::<format::Bgra8UnormSrgb>().blend(wgpu::BlendState::ALPHA_BLENDING);
    let outputs = mesh::Outputs { colour, id: Output::of::<format::R32Uint>() };
    mesh::Pipeline.create(device, &mesh::Layout::new(device), &input, &outputs, RenderState::default());
    let generated = vertex_input!(mesh, vertices: mesh::structs::Vertices, instances: mesh::structs::Instances);
    mesh::Pipeline.create(device, &mesh::Layout::new(device), &generated, &outputs, RenderState::default());
    assert_eq!(Vec::from_iter(outputs.targets().iter().map(Option::is_some)), [true, false, true]);
}

/// The values are those of IEEE 754's binary16.
#[test]
fn the_bits_of_a_half_become_its_value() {
    assert_eq!([0x3c00, 0xc000, 0x7bff, 0x0001].map(support::half_value), [1.0, -2.0, 65504.0, 2f64.powi(-24)]);
}

#[test]
fn the_list_of_modules_has_each_by_its_file() {
    let names = [
        "mesh.wgsl",
        "padding.wgsl",
        "shared_far.wgsl",
        "shared_near.wgsl",
        "spirv.comp",
        "textures.wgsl",
        "video.wgsl",
    ]
    .map(|name| format!("shaders/{name}"));
    assert_eq!(Vec::from_iter(MODULES.iter().map(|module| module.name)), names);
}
