//! Updates the shadow families: draws their static caches, copies from those into their maps, and then draws the maps.

use ash::vk::{self, AttachmentLoadOp as Load};
use glam::UVec2;

use super::MeshShaders::{BuiltIn, Linked};
use super::{DrawState, Recorder, area, cull_mode};
use crate::Result;
use crate::gather::{Class, Shading};
use crate::plan::{Family, FamilyPlan, InitialContents, JobGroup, ShadowPlan, VIEWPORT_COUNT};
use crate::vulkan::commands::DepthAttachment;
use crate::vulkan::generated::layouts;
use crate::vulkan::image_state::ImageState;
use crate::vulkan::pipelines::{State, shaders};
use crate::vulkan::shadow_maps::{ShadowMap, ShadowMaps};
use crate::vulkan::timer::{Part, Timer};

/// Each step takes all families behind one barrier, so that the pipeline does not drain between them.
pub(in crate::vulkan) fn record(
    recorder: &Recorder,
    timer: &mut Timer,
    plan: &ShadowPlan,
    all: &ShadowMaps,
) -> Result<()> {
    let commands = recorder.commands;
    record_draws(recorder, timer, plan, &all.static_cache, |work| &work.static_groups)?;

    let restored = Family::ALL.into_iter().filter(|&family| !plan.families[family as usize].restores.is_empty());
    let images = |family: Family| (&all.maps[family as usize], &all.static_cache[family as usize]);
    commands.prepare(restored.clone().map(images).flat_map(|(map, cache)| map.states_to_copy(cache)));
    for family in restored {
        let (map, cache) = images(family);
        map.copy(commands, cache, plan.families[family as usize].restores.iter().copied());
        timer.stamp(commands, Part::Shadow(family));
    }

    record_draws(recorder, timer, plan, &all.maps, |work| &work.groups)?;
    commands.prepare(all.maps.iter().map(|map| (&map.image, ImageState::SAMPLE)));
    Ok(())
}

/// Draws into one image of each family.
fn record_draws(
    recorder: &Recorder,
    timer: &mut Timer,
    plan: &ShadowPlan,
    images: &[ShadowMap],
    groups: impl Fn(&FamilyPlan) -> &[JobGroup],
) -> Result<()> {
    let groups = |family: Family| groups(&plan.families[family as usize]);
    let drawn = Family::ALL.into_iter().zip(images).filter(|&(family, _)| !groups(family).is_empty());
    recorder.commands.prepare(drawn.clone().map(|(_, map)| (&map.image, ImageState::DEPTH)));
    for (family, map) in drawn {
        record_groups(recorder, plan, family, groups(family), map)?;
        timer.stamp(recorder.commands, Part::Shadow(family));
    }
    Ok(())
}

/// Records one render pass for each large layer that is drawn whole, and one layered pass for all other groups. The
/// image must be prepared as an attachment.
fn record_groups(
    recorder: &Recorder,
    plan: &ShadowPlan,
    family: Family,
    groups: &[JobGroup],
    map: &ShadowMap,
) -> Result<()> {
    let commands = recorder.commands;
    let jobs = &plan.jobs;
    let image = &map.image;
    let all = area(UVec2::ZERO, image.spec.size.into());
    let scissor = |job: usize| area(jobs.rects[job].min, jobs.rects[job].max - jobs.rects[job].min);
    let draw = |group: &JobGroup| {
        let scissors: [_; VIEWPORT_COUNT] =
            std::array::from_fn(|at| scissor((group.jobs.start + at).min(group.jobs.end - 1)));
        commands.set_viewports(all, &scissors);
        recorder.draw(
            |material| (recorder.frame_set, material),
            recorder.with_states(&group.draws, |class| draw_state(class, family)),
        )
    };
    let depth = |view, load| Some(DepthAttachment { view, format: image.spec.format, load });
    let (separate, layered): (Vec<_>, Vec<_>) =
        groups.iter().partition(|group| group.start == InitialContents::OwnPass);

    for group in &separate {
        let layer = *map.layers[jobs.layers[group.jobs.start] as usize];
        commands.render(scissor(group.jobs.start), 1, &[], depth(layer, Load::CLEAR), || draw(group))?;
    }
    if layered.is_empty() {
        return Ok(());
    }

    let clear = |job| vk::ClearRect { rect: scissor(job), base_array_layer: jobs.layers[job], layer_count: 1 };
    let cleared = layered.iter().filter(|group| group.start == InitialContents::Cleared);
    let clears: Vec<_> = cleared.flat_map(|group| group.jobs.clone()).map(clear).collect();
    // The layered pass loads and stores the layers of the separate ones too.
    if !separate.is_empty() {
        commands.prepare([(image, ImageState::DEPTH)]);
    }
    commands.render(all, image.spec.full_range().layer_count, &[], depth(*image.view, Load::LOAD), || {
        let farthest = [vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH)];
        if !clears.is_empty() {
            // SAFETY: recording, in a render pass that holds every rectangle and layer of the plan.
            unsafe { commands.device().cmd_clear_attachments(commands.raw, &farthest, &clears) };
        }
        layered.into_iter().try_for_each(draw)
    })
}

fn draw_state(class: &Class, family: Family) -> DrawState<layouts::Shadow> {
    let textured = class.key.state.shading >= Shading::Cutout;
    let glass = class.key.state.shading.transmits();
    let shaders = match class.key.shader.filter(|_| !class.key.state.keeps_shape()) {
        None if glass => BuiltIn(shaders!(shadow_glass)),
        None if textured => BuiltIn(shaders!(shadow_cutout)),
        None => BuiltIn(shaders!(shadow)),
        Some((user, _)) if glass => Linked(shaders!(user_shadow_glass { layers: true }), user),
        Some((user, _)) if textured => Linked(shaders!(user_shadow_cutout { layers: false }), user),
        Some((user, _)) => Linked(shaders!(user_shadow), user),
    };
    let state = State { depth_clamp: family.is_orthographic(), viewports: VIEWPORT_COUNT as u32, ..State::OPAQUE };
    // A self-shadow map holds the back faces of a closed mesh, so that no lit side is ever compared with itself.
    let back_faces = family == Family::SelfShadow && !textured && class.key.geometry().draw_indices().solid;
    let cull = if back_faces { vk::CullModeFlags::FRONT } else { cull_mode(class.key.state) };
    DrawState { shaders, state, cull, textured }
}
