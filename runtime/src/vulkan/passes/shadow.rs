//! Clears and redraws the stale rectangles of one shadow family, in one render pass over all its layers.

use ash::vk;
use glam::UVec2;

use super::{Recorder, Style, area, own_culling};
use crate::Result;
use crate::gather::{Class, Shading};
use crate::plan::{Family, Rect, ShadowPlan, VIEWPORT_COUNT};
use crate::vulkan::memory::Image;
use crate::vulkan::pipelines::Graphics;
use crate::vulkan::streams::Attribute::{Colour, Job, Mesh, Position, Uvs};

/// The family must have something to draw.
pub(in crate::vulkan) fn record(recorder: &Recorder, plan: &ShadowPlan, family: Family, map: &Image) -> Result<()> {
    let (commands, groups) = (recorder.commands, &plan.families[family as usize].groups);
    let scissor = |job: usize| {
        let Rect { min, max } = plan.jobs.rects[job];
        area(min, max - min)
    };
    let clear = |job| vk::ClearRect {
        rect: scissor(job),
        base_array_layer: plan.jobs.records[job].layer as u32,
        layer_count: 1,
    };
    let clears: Vec<_> = groups.iter().flat_map(|group| group.jobs.clone()).map(clear).collect();
    let whole = area(UVec2::ZERO, map.shape.size.into());

    commands.render(whole, &[], (map, vk::AttachmentLoadOp::LOAD), || {
        let farthest = [vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH)];
        // SAFETY: recording, in a render pass that holds every rectangle and layer of the plan.
        unsafe { commands.device().cmd_clear_attachments(commands.raw, &farthest, &clears) };
        groups.iter().try_for_each(|group| {
            let mut scissors: Vec<_> = group.jobs.clone().map(scissor).collect();
            scissors.resize(VIEWPORT_COUNT, whole);
            commands.set_view(whole, &scissors);
            recorder.draw(&group.draws, |class| style(class, family, map.shape.format))
        })
    })
}

fn style(class: &Class, family: Family, depth_format: vk::Format) -> Style {
    let textured = class.key.state.shading >= Shading::Cutout;
    let pipeline = Graphics {
        vertex: if textured { "shadow.vert#cutout" } else { "shadow.vert" },
        fragment: textured.then_some("shadow.frag"),
        attributes: if textured { &[Mesh, Job, Position, Uvs, Colour] } else { &[Mesh, Job, Position] },
        topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        outputs: &[],
        depth_format,
        depth_write: true,
        depth_clamp: family.is_orthographic(),
        viewports: VIEWPORT_COUNT as u32,
        constants: Default::default(),
    };
    // A self map holds a solid's second surface, so that no lit side is ever compared with itself.
    let second_surface = family == Family::SelfShadow && !textured && class.key.geometry().draw_indices().solid;
    let cull = if second_surface { vk::CullModeFlags::FRONT } else { own_culling(class.key.state) };
    Style { pipeline, cull, textured }
}
