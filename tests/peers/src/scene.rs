//! Loads the file, and gives its camera, lights and animations the settings of the comparison.

use std::path::Path;

use bevy::animation::AnimationTargetId;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap, ShadowFilteringMethod};
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::TextureFormat;

use crate::method::{self, Job, Result};

/// Returns the image that the camera draws into.
pub fn spawn(app: &mut App, file: &Path, job: &Job) -> Result<Handle<Image>> {
    let shadows = match job.mode.as_str() {
        "shadows" => true,
        "no-shadows" => false,
        mode => return Err(format!("Bevy has no mode `{mode}`").into()),
    };
    let server = app.world().resource::<AssetServer>().clone();
    let handle: Handle<Gltf> = server.load(file.file_name().unwrap_or_default().to_string_lossy().into_owned());
    while !server.is_loaded_with_dependencies(&handle) {
        if server.load_state(&handle).is_failed() {
            return Err(format!("cannot load {}", file.display()).into());
        }
        crate::step(app)?;
    }
    let world = app.world_mut();
    let gltf = world.resource::<Assets<Gltf>>().get(&handle).ok_or("the file was unloaded")?;
    let scene = gltf.default_scene.clone().ok_or("the file has no default scene")?;
    let clips = gltf.animations.clone();
    world.resource_mut::<WorldInstanceSpawner>().spawn(scene.clone());
    bevy::world_serialization::world_instance_spawner_system(world);
    // Dropping the last handle would unload the file.
    std::mem::forget((handle, scene));

    set_up_lights(world, shadows);
    play(world, clips);
    set_up_camera(world, job.size)
}

fn set_up_camera(world: &mut World, [width, height]: [u32; 2]) -> Result<Handle<Image>> {
    let image = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
    let target = world.resource_mut::<Assets<Image>>().add(image);
    let camera = world.query_filtered::<Entity, With<Camera3d>>().single(world)?;
    world.entity_mut(camera).insert((
        RenderTarget::Image(target.clone().into()),
        Exposure { ev100: method::EV100 },
        // Bevy culls by the depths of a prepass.
        DepthPrepass,
        OcclusionCulling,
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
        ShadowFilteringMethod::Hardware2x2,
    ));
    world.insert_resource(ClearColor(
        LinearRgba::rgb(method::BACKGROUND, method::BACKGROUND, method::BACKGROUND).into(),
    ));
    Ok(target)
}

fn set_up_lights(world: &mut World, shadows: bool) {
    world.insert_resource(GlobalAmbientLight { brightness: method::AMBIENT, ..default() });
    world.insert_resource(DirectionalLightShadowMap { size: method::CASCADE_AND_SPOT_MAP_SIZE as usize });
    world.insert_resource(PointLightShadowMap { size: method::POINT_MAP_SIZE as usize });
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 4,
        first_cascade_far_bound: method::FIRST_CASCADE,
        maximum_distance: method::SHADOW_DISTANCE,
        ..default()
    };
    for sun in entities_with::<DirectionalLight>(world) {
        world.entity_mut(sun).insert(cascades.build());
    }
    for mut light in world.query::<&mut DirectionalLight>().iter_mut(world) {
        light.shadow_maps_enabled = shadows;
    }
    // Bevy's loader copies a light's range into the radius of its emitter, and reads glTF's linear colour as sRGB.
    let linear = |colour: Color| LinearRgba::from_f32_array(colour.to_srgba().to_f32_array()).into();
    for mut light in world.query::<&mut PointLight>().iter_mut(world) {
        light.shadow_maps_enabled = shadows;
        light.radius = 0.0;
        light.color = linear(light.color);
    }
    for mut light in world.query::<&mut SpotLight>().iter_mut(world) {
        light.shadow_maps_enabled = shadows;
        light.radius = 0.0;
        light.color = linear(light.color);
    }
}

fn play(world: &mut World, clips: Vec<Handle<AnimationClip>>) {
    // The loader marks every descendant of an animated root; spare Bevy those with no curve.
    let mut targets = world.query::<(Entity, &AnimationTargetId)>();
    let assets = world.resource::<Assets<AnimationClip>>();
    let moves = |id| clips.iter().filter_map(|clip| assets.get(clip)).any(|clip| clip.curves_for_target(id).is_some());
    let still: Vec<_> = targets.iter(world).filter(|&(_, &id)| !moves(id)).map(|(entity, _)| entity).collect();
    for entity in still {
        world.entity_mut(entity).remove::<AnimationTargetId>();
    }

    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    for root in entities_with::<AnimationPlayer>(world) {
        let mut player = AnimationPlayer::default();
        for &node in &nodes {
            player.play(node).repeat();
        }
        world.entity_mut(root).insert((player, AnimationGraphHandle(graph.clone())));
    }
}

fn entities_with<C: Component>(world: &mut World) -> Vec<Entity> {
    world.query_filtered::<Entity, With<C>>().iter(world).collect()
}
