//! Edits after which other engines have shown stale shadows, under each kind of light.

use glam::{Affine2, Mat4, Vec2, Vec3, vec3};
use image::RgbaImage;

use crate::contract::as_usize::{MAX_POINT_SHADOW_CASTERS, MAX_SPOT_SHADOW_CASTERS};
use crate::tests::support::{Device, Edit, Stage, assert_same, each_light, masked, shapes};
use crate::{AlphaMode, DebugView, Geometry, Handle, Light, LightKind, Material, Mesh, Scene, Settings};

/// A camera that sees only the floor around the origin, and a light straight above that.
struct Rig<'a> {
    stage: Stage,
    light: Light,
    device: &'a mut Device,
    history: Vec<DrawnFrame>,
}

struct DrawnFrame {
    scene: Scene,
    settings: Settings,
    picture: RgbaImage,
}

impl Rig<'_> {
    /// Adds a sheet between the light and the origin. The origin is under the first quarter of the sheet's texture.
    fn sheet(&mut self) -> Handle<Mesh> {
        self.stage.place(shapes::sheet(), vec3(1.0, 3.0, 1.0), Vec3::splat(4.0))
    }

    /// Draws a frame, and says whether the origin is in shadow.
    fn shadowed(&mut self) -> bool {
        let picture = self.device.draw(&self.stage.scene);
        let visibility = picture[(12, 12)][0];
        assert!(!(8..248).contains(&visibility), "the origin is at an edge under {:?}", self.light.kind);
        self.history.push(DrawnFrame { scene: self.stage.scene.clone(), settings: self.device.settings(), picture });
        visibility < 8
    }

    #[track_caller]
    fn expect(&mut self, shadowed: bool, edit: impl FnOnce(&mut Stage)) {
        edit(&mut self.stage);
        // The second frame reuses what the first recorded.
        assert_eq!([self.shadowed(), self.shadowed()], [shadowed; 2], "under {:?}", self.light.kind);
    }
}

/// Runs a script, and then compares each of its pictures with a new renderer's.
fn under_each_light(script: impl Fn(&mut Rig)) {
    let mut device = Device::unsmoothed([24, 24]);
    device.set(|settings| settings.debug_view = Some(DebugView::ShadowVisibility));
    for light in each_light(Vec3::Y * 8.0) {
        let mut stage = Stage::seen_from(vec3(0.0, 1.5, 1.0), Vec3::ZERO);
        stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(14.0));
        stage.add(light.clone());
        let mut rig = Rig { stage, light, device: &mut device, history: Vec::new() };
        script(&mut rig);
        for DrawnFrame { scene, settings, picture } in rig.history.into_iter().step_by(2) {
            device.set_settings(settings);
            assert_same(&picture, &device.draw_afresh(&scene), "against a new renderer");
        }
    }
}

#[test]
fn a_mesh_that_is_hidden_removed_or_told_not_to_cast_loses_its_shadow() {
    under_each_light(|rig| {
        let sheet = rig.sheet();
        for (visible, casts) in [(true, true), (false, true), (true, true), (true, false), (true, true)] {
            rig.expect(visible && casts, |it| {
                it.edit(sheet, |mesh| {
                    mesh.visible = visible;
                    mesh.cast_shadows = casts;
                })
            });
        }
        rig.expect(false, |stage| drop(stage.remove(sheet)));
    });
}

#[test]
fn an_edit_of_a_pose_or_a_morph_weight_moves_the_shadow() {
    under_each_light(|rig| {
        let (mesh, skin) = rig.stage.character(vec3(1.6, 1.5, 0.0), 0.0);
        rig.stage.edit(mesh, |mesh| mesh.transform *= Mat4::from_scale(vec3(2.0, 1.0, 2.0)));
        for (bend, shadowed) in [(0.0, false), (1.57, true), (-1.57, false), (0.0, false)] {
            rig.expect(shadowed, |stage| stage.edit(skin, |skin| *skin = shapes::bent(bend)));
        }
        for skin in [Some(skin), None] {
            for (weights, shadowed) in
                [(vec![2.0], true), (vec![0.0], false), (vec![0.0, -0.27], true), (vec![], false)]
            {
                rig.expect(shadowed, |stage| {
                    stage.edit(mesh, |mesh| {
                        mesh.skin = skin;
                        mesh.morph_weights = weights;
                    })
                });
            }
        }
    });
}

#[test]
fn a_cut_out_s_texture_cutoff_alpha_and_mapping_all_reach_its_shadow() {
    under_each_light(|rig| {
        let sheet = rig.sheet();
        let leaf = rig.stage.paint(sheet, masked([150, 0, 0, 0]));
        let edits: [(bool, Edit<Material>); 9] = [
            (true, |_| {}),
            (false, |leaf| leaf.alpha = AlphaMode::Mask(0.7)),
            (true, |leaf| leaf.base_colour_texture = masked([255, 0, 255, 0]).base_colour_texture),
            (false, |leaf| leaf.base_colour.w = 0.6),
            (true, |leaf| leaf.alpha = AlphaMode::Blend),
            (false, |leaf| leaf.base_colour_texture.as_mut().unwrap().transform.translation.x = 0.5),
            (true, |leaf| leaf.base_colour_texture.as_mut().unwrap().transform = Affine2::from_translation(Vec2::ONE)),
            (false, |leaf| leaf.base_colour_texture.as_mut().unwrap().sampler.wrap[0] = crate::Wrap::Clamp),
            (true, |leaf| leaf.alpha = AlphaMode::Opaque),
        ];
        for (shadowed, edit) in edits {
            rig.expect(shadowed, |stage| stage.edit(leaf, edit));
        }
    });
}

#[test]
fn a_scale_that_turns_negative_keeps_the_side_that_faces_the_light() {
    under_each_light(|rig| {
        let sheet = rig.stage.place(shapes::sheet(), Vec3::Y * 3.0, Vec3::splat(2.0));
        rig.expect(true, |_| {});
        rig.expect(true, |stage| stage.edit(sheet, |mesh| mesh.transform.x_axis *= -1.0));
        // Its bounds stay as they were, and its one side now faces down.
        rig.expect(false, |stage| stage.edit(sheet, |mesh| mesh.transform.y_axis *= -1.0));
        rig.expect(true, |stage| stage.edit(stage.white, |white| white.double_sided = true));
    });
}

#[test]
fn a_mesh_that_is_posed_far_outside_its_rest_bounds_casts_there() {
    under_each_light(|rig| {
        let (mesh, skin) = rig.stage.character(vec3(-90.0, 2.0, 0.0), 0.0);
        rig.stage.edit(mesh, |mesh| mesh.morph_weights = vec![1.0, 0.0]);
        rig.expect(false, |_| {});
        rig.expect(true, |stage| stage.edit(skin, |skin| skin.joints.fill(Mat4::from_translation(Vec3::X * 90.0))));
        rig.expect(false, |stage| stage.edit(skin, |skin| skin.joints.fill(Mat4::IDENTITY)));
        rig.expect(true, |stage| stage.edit(mesh, |mesh| mesh.morph_weights[1] = 30.0));
    });
}

#[test]
fn new_vertices_in_the_old_ones_place_and_bounds_change_the_shadow() {
    under_each_light(|rig| {
        let sheet = rig.sheet();
        for (indices, shadowed) in [([0, 2, 1], true), ([1, 2, 3], false), ([0, 2, 1], true), ([1, 2, 3], false)] {
            let half = Geometry::new(crate::GeometryData { indices: indices.into(), ..shapes::sheet_data() }).unwrap();
            rig.expect(shadowed, |stage| stage.edit(sheet, |mesh| mesh.geometry = half));
        }
    });
}

#[test]
fn one_light_too_many_leaves_the_others_their_shadows() {
    under_each_light(|rig| {
        let slots = match rig.light.kind {
            LightKind::Directional => 1,
            LightKind::Spot { .. } => MAX_SPOT_SHADOW_CASTERS,
            LightKind::Point => MAX_POINT_SHADOW_CASTERS,
        };
        rig.sheet();
        let last = rig.stage.all::<Light>()[0];
        rig.expect(true, |_| {});
        // Brighter lights that shine past the sheet push the one that is shadowed into the last slot, and then out.
        let from_side = vec3(-8.0, 2.0, 0.0);
        let rival = Light { position: from_side, direction: -from_side, intensity: 1e3, ..rig.light.clone() };
        rig.expect(true, |stage| (1..slots).for_each(|_| _ = stage.add(rival.clone())));
        let extra = rig.stage.add(Light { intensity: 0.1, ..rival });
        rig.expect(true, |_| {});
        assert_eq!(rig.device.stats().unshadowed_lights, [extra]);
        rig.expect(false, |stage| stage.edit(extra, |light| light.intensity = 1e3));
        assert_eq!(rig.device.stats().unshadowed_lights, [last]);
        rig.expect(true, |stage| drop(stage.remove(extra)));
    });
}

#[test]
fn a_caster_outside_the_camera_s_view_casts_into_it() {
    under_each_light(|rig| {
        let height = if rig.light.kind == LightKind::Directional { 5e3 } else { 7.5 };
        let block = rig.stage.block(Vec3::Y * height, vec3(1.5, 0.1, 1.5));
        rig.expect(true, |_| {});
        rig.expect(false, |stage| stage.shift(block, Vec3::X * 3.0));
        rig.expect(true, |stage| stage.shift(block, Vec3::X * -3.0));
    });
}

#[test]
fn an_edit_while_nothing_keeps_the_maps_current_shows_afterwards() {
    type Switch = fn(&mut Rig, Handle<Light>, bool);
    under_each_light(|rig| {
        let sheet = rig.sheet();
        let light = rig.stage.all::<Light>()[0];
        // A second light keeps the family valid while the camera is away from the first.
        rig.stage.add(Light { position: vec3(500.0, 8.0, 0.0), intensity: 0.1, ..rig.light.clone() });
        let switches: [Switch; 4] = [
            |rig, _, on| rig.device.set(|settings| settings.shadows = on),
            |rig, light, on| rig.stage.edit(light, |light| light.enabled = on),
            |rig, _, on| rig.stage.edit_camera(|camera| camera.active = on),
            |rig, _, on| rig.stage.edit_camera(|camera| camera.transform.w_axis.x = if on { 0.0 } else { 500.0 }),
        ];
        rig.expect(true, |_| {});
        for (switch, visible) in switches.into_iter().zip([false, true, false, true]) {
            switch(rig, light, false);
            rig.device.draw(&rig.stage.scene);
            rig.stage.edit(sheet, |mesh| mesh.visible = visible);
            rig.device.draw(&rig.stage.scene);
            switch(rig, light, true);
            rig.expect(visible, |_| {});
        }
    });
}
