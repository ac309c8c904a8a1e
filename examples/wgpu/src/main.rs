//! Fills a texture in a compute shader, draws a triangle with it, and checks the picture.
//!
//! All that the shaders decide comes from `pipelines`. Change a binding's type, a vertex input or the texture's format
//! in a shader, and this file stops compiling at the line that must follow.

mod gpu;
mod pipelines {
    include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));
}

use glam::{Vec2, Vec4};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

use crate::gpu::Gpu;
use crate::pipelines::blocks::{Palette, Placement};
use crate::pipelines::{Buffer, ColourOutputs, ComputePipeline, GraphicsPipeline, ImageView, Sampler};
use crate::pipelines::{format, stripes, triangle, vertex_input, view};

/// No multiple of the workgroup's size.
const SIDE: u32 = 20;
const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Corner {
    tint: [u8; 4],
    position: Vec2,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new(&wgpu::DeviceDescriptor::default())?;
    let device = &gpu.device;
    let mut commands = device.create_command_encoder(&Default::default());

    // The texture's type, and so its format, is the one that `stripes::Set0` asks for.
    let texture = ImageView::new(device, SIZE, TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING);
    let palette = Palette { even: Vec4::new(1.0, 0.0, 0.0, 1.0), odd: Vec4::new(0.0, 1.0, 1.0, 1.0) };
    let palette = Buffer::new(device, BufferUsages::empty(), &palette);
    let layout = stripes::Layout::new(device);
    let set = layout.create_set(device, &stripes::Set0 { canvas: texture.storage(), palette });
    let compute = stripes::Pipeline { upright: true, width: 2 }.create(device, None, &layout);
    let mut pass = commands.begin_compute_pass(&Default::default());
    layout.bind(&mut pass, &set);
    compute.dispatch(&mut pass, [SIDE, SIDE, 1]);
    drop(pass);

    let corner = |x, y| Corner { position: Vec2::new(x, y), tint: [255, 255, 0, 255] };
    let corners = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&[corner(0.0, 0.0), corner(0.0, 1.0), corner(1.0, 1.0)]),
        usage: BufferUsages::VERTEX,
    });
    let picture: ImageView<view::D2, format::Rgba8Unorm> =
        ImageView::new(device, SIZE, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    let resources = triangle::Set0 {
        placement: Buffer::new(device, BufferUsages::empty(), &Placement { shift: Vec2::NEG_ONE, scale: 2.0 }),
        stripes: texture.texture(),
        nearest: Sampler::new(device, Default::default()),
    };
    let layout = triangle::Layout::new(device);
    let outputs = triangle::Outputs { colour: picture.output() };
    let input = vertex_input!(triangle, Corner);
    let pipeline = triangle::Pipeline.create(device, &layout, &input, &outputs, Default::default());
    let color_attachments = &outputs.attachments(Default::default());
    let mut pass = commands.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(&pipeline);
    layout.bind(&mut pass, &layout.create_set(device, &resources));
    pass.set_vertex_buffer(triangle::CORNERS_BINDING, corners.slice(..));
    pass.draw(0..3, 0..1);
    drop(pass);

    let rows = gpu.submit_and_read(commands, picture.raw().texture())?;
    assert_eq!(rows[1][19], [0, 0, 0, 0], "outside the triangle");
    assert_eq!(rows[19][1], [255, 0, 0, 255], "a red stripe under a yellow tint");
    assert_eq!(rows[19][18], [0, 255, 0, 255], "a cyan stripe, in the last workgroup");
    println!("drew a striped triangle, and neither wgpu nor the validation layer had a complaint");
    Ok(())
}
