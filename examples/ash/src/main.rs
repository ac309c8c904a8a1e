//! Fills a texture in a compute shader, draws a triangle with it, and checks the picture.
//!
//! All that the shaders decide comes from `pipelines`. Change a binding's type, a vertex input or the image's format
//! in a shader, and this file stops compiling at the line that must follow.

mod gpu;
mod pipelines {
    include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));
}

use ash::prelude::VkResult;
use ash::vk;
use glam::{Vec2, Vec4};

use crate::gpu::{Gpu, Image};
use crate::pipelines::blocks::{Palette, Placement};
use crate::pipelines::{ColourOutputs, ComputePipeline, GraphicsPipeline, Sampler, stripes, triangle, vertex_input};

/// No multiple of the workgroup's size.
const SIDE: u32 = 20;
const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIDE, height: SIDE } };
const NO_CACHE: vk::PipelineCache = vk::PipelineCache::null();

#[derive(Clone, Copy)]
#[repr(C)]
struct Corner {
    tint: [u8; 4],
    position: Vec2,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new()?;
    // SAFETY: the device is idle before anything is destroyed, and the validation layer checks the rest.
    let pixels = unsafe { draw(&gpu) }?;
    gpu.finish()?;

    let pixel = |x: u32, y: u32| pixels[(y * SIDE + x) as usize];
    assert_eq!(pixel(19, 1), [0, 0, 0, 0], "outside the triangle");
    assert_eq!(pixel(1, 19), [255, 0, 0, 255], "a red stripe under a yellow tint");
    assert_eq!(pixel(18, 19), [0, 255, 0, 255], "a cyan stripe, in the last workgroup");
    println!("drew a striped triangle, and the validation layer had no complaint");
    Ok(())
}

unsafe fn draw(gpu: &Gpu) -> VkResult<Vec<[u8; 4]>> {
    use vk::ImageUsageFlags as Usage;
    let device = &gpu.device;
    let commands = gpu.commands;
    // The texture's type, and so its format, is the one that `stripes::Set0` asks for.
    let texture = gpu.image(SIDE, Usage::STORAGE | Usage::SAMPLED)?;
    let picture: Image<pipelines::format::R8G8B8A8_UNORM> =
        gpu.image(SIDE, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
    let palette = gpu.uniform(Palette { even: Vec4::new(1.0, 0.0, 0.0, 1.0), odd: Vec4::new(0.0, 1.0, 1.0, 1.0) })?;
    let corner = |x, y| Corner { position: Vec2::new(x, y), tint: [255, 255, 0, 255] };
    let corners = gpu.buffer(&[corner(0.0, 0.0), corner(0.0, 1.0), corner(1.0, 1.0)])?;

    unsafe {
        let layout = gpu.keep(stripes::Layout::new(device)?, |layout, device| layout.destroy(device));
        let pool = gpu.keep(layout.create_pool(device, 1)?, |&pool, device| device.destroy_descriptor_pool(pool, None));
        let set = layout.create_set(device, *pool, &stripes::Set0 { target: texture.view.storage(), palette })?;
        let compute = stripes::Pipeline { upright: true, width: 2 }.create(device, NO_CACHE, &layout)?;
        gpu.keep(compute.raw, |&pipeline, device| device.destroy_pipeline(pipeline, None));
        layout.bind(device, commands, vk::PipelineBindPoint::COMPUTE, set);
        compute.dispatch(device, commands, [SIDE, SIDE, 1]);
        gpu.barrier();

        let layout = gpu.keep(triangle::Layout::new(device)?, |layout, device| layout.destroy(device));
        let pool = gpu.keep(layout.create_pool(device, 1)?, |&pool, device| device.destroy_descriptor_pool(pool, None));
        let sampler = Sampler::create(device, vk::SamplerCreateInfo::default())?;
        gpu.keep(sampler.raw(), |&sampler, device| device.destroy_sampler(sampler, None));
        let stripes = texture.view.sampled(sampler, vk::ImageLayout::GENERAL);
        let set = layout.create_set(device, *pool, &triangle::Set1 { stripes })?;
        let outputs = triangle::Outputs { colour: picture.view.output() };
        let pipeline = create_triangle(device, &layout, outputs)?;
        gpu.keep(pipeline, |&pipeline, device| device.destroy_pipeline(pipeline, None));

        let attachments = outputs.attachments().map(|attachment| {
            let info = vk::RenderingAttachmentInfo::default().image_view(attachment.view);
            info.image_layout(vk::ImageLayout::GENERAL).load_op(vk::AttachmentLoadOp::CLEAR)
        });
        let rendering = vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&attachments);
        device.cmd_begin_rendering(commands, &rendering);
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        layout.bind(device, commands, vk::PipelineBindPoint::GRAPHICS, set);
        layout.push(device, commands, &Placement { shift: Vec2::NEG_ONE, scale: 2.0 });
        device.cmd_bind_vertex_buffers(commands, triangle::CORNERS_BINDING, &[corners], &[0]);
        device.cmd_draw(commands, 3, 1, 0, 0);
        device.cmd_end_rendering(commands);
    }
    gpu.submit_and_read(picture.raw, SIDE)
}

unsafe fn create_triangle(
    device: &ash::Device,
    layout: &triangle::Layout,
    outputs: triangle::Outputs,
) -> VkResult<vk::Pipeline> {
    let formats = outputs.attachments().map(|attachment| attachment.format);
    let blends = outputs.attachments().map(|attachment| attachment.blend_state());
    let viewports = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let view = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .input_assembly_state(&assembly)
        .viewport_state(&view)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .push_next(&mut rendering);
    unsafe { triangle::Pipeline.create(device, NO_CACHE, layout, &vertex_input!(triangle, Corner), info) }
}
