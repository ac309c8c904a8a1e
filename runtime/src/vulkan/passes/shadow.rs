//! Brings one shadow family up to date: its static_cache, what is restored from them, and then its map.

use ash::vk::{self, AttachmentLoadOp as Load};
use glam::UVec2;

use super::MeshShaders::{Linked, Own};
use super::{Recorder, Style, area, own_culling};
use crate::Result;
use crate::gather::{Class, Shading};
use crate::plan::{Family, Group, ShadowPlan, Start, VIEWPORT_COUNT};
use crate::vulkan::commands::{DepthAttachment, Use};
use crate::vulkan::generated::layouts;
use crate::vulkan::pipelines::{State, shaders};
use crate::vulkan::shadow_maps::{ShadowMap, ShadowMaps};

pub(in crate::vulkan) fn record(
    recorder: &Recorder,
    plan: &ShadowPlan,
    family: Family,
    all: &ShadowMaps,
) -> Result<()> {
    let [map, static_cache] = [&all.maps, &all.static_cache].map(|maps| &maps[family as usize]);
    let work = &plan.families[family as usize];
    record_groups(recorder, plan, family, &work.static_groups, static_cache)?;
    map.copy(recorder.commands, static_cache, work.restores.iter().copied());
    record_groups(recorder, plan, family, &work.groups, map)
}

/// A render pass for each large layer that is drawn whole, and one over all layers for the rest.
fn record_groups(
    recorder: &Recorder,
    plan: &ShadowPlan,
    family: Family,
    groups: &[Group],
    map: &ShadowMap,
) -> Result<()> {
    let commands = recorder.commands;
    let jobs = &plan.jobs;
    let image = &map.image;
    let all = area(UVec2::ZERO, image.shape.size.into());
    let scissor = |job: usize| area(jobs.rects[job].min, jobs.rects[job].max - jobs.rects[job].min);
    let draw = |group: &Group| {
        let scissors: [_; VIEWPORT_COUNT] =
            std::array::from_fn(|at| scissor((group.jobs.start + at).min(group.jobs.end - 1)));
        commands.set_view(all, &scissors);
        recorder.draw(
            |material| (recorder.frame_set, material),
            recorder.styled(&group.draws, |class| style(class, family)),
        )
    };
    let depth = |view, load| Some(DepthAttachment { view, format: image.shape.format, load });
    let (alone, layered): (Vec<_>, Vec<_>) = groups.iter().partition(|group| group.start == Start::OwnPass);

    if !alone.is_empty() {
        commands.prepare([(image, Use::DEPTH)]);
    }
    for group in alone {
        let layer = *map.layers[jobs.layers[group.jobs.start] as usize];
        commands.render((scissor(group.jobs.start), 1), &[], depth(layer, Load::CLEAR), || draw(group))?;
    }
    if layered.is_empty() {
        return Ok(());
    }

    let clear = |job| vk::ClearRect { rect: scissor(job), base_array_layer: jobs.layers[job], layer_count: 1 };
    let cleared = layered.iter().filter(|group| group.start == Start::Cleared);
    let clears: Vec<_> = cleared.flat_map(|group| group.jobs.clone()).map(clear).collect();
    commands.prepare([(image, Use::DEPTH)]);
    commands.render((all, image.shape.all().layer_count), &[], depth(*image.view, Load::LOAD), || {
        let farthest = [vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH)];
        if !clears.is_empty() {
            // SAFETY: recording, in a render pass that holds every rectangle and layer of the plan.
            unsafe { commands.device().cmd_clear_attachments(commands.raw, &farthest, &clears) };
        }
        layered.into_iter().try_for_each(draw)
    })
}

fn style(class: &Class, family: Family) -> Style<layouts::Shadow> {
    let textured = class.key.state.shading >= Shading::Cutout;
    let glass = class.key.state.shading.transmits();
    let shaders = match class.key.shader.filter(|_| !class.key.state.keeps_shape()) {
        None if glass => Own(shaders!(shadow_glass)),
        None if textured => Own(shaders!(shadow_cutout)),
        None => Own(shaders!(shadow)),
        Some((user, _)) if glass => Linked(shaders!(user_shadow_glass { layers: true }), user),
        Some((user, _)) if textured => Linked(shaders!(user_shadow_cutout { layers: false }), user),
        Some((user, _)) => Linked(shaders!(user_shadow), user),
    };
    let state = State { depth_clamp: family.is_orthographic(), viewports: VIEWPORT_COUNT as u32, ..State::OPAQUE };
    // A self map holds a solid's second surface, so that no lit side is ever compared with itself.
    let second_surface = family == Family::SelfShadow && !textured && class.key.geometry().draw_indices().solid;
    let cull = if second_surface { vk::CullModeFlags::FRONT } else { own_culling(class.key.state) };
    Style { shaders, state, cull, textured }
}
