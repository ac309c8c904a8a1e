//! Poses, mirroring and normal maps, checked in the debug view of normals.

use glam::{Mat4, Quat, Vec3, Vec4, vec3};
use image::Rgba;

use crate::contract::as_usize::{MAX_JOINTS, MAX_MORPH_TARGETS};
use crate::tests::support::{Device, Dice, Stage, Tracer, keep, shapes, texture};
use crate::{DebugView, Geometry, GeometryData, Influences, Material, Mesh, MorphTarget, Projection, Skin, Viewport};

const SIZE: [u32; 2] = [48, 48];

fn device() -> Device {
    let mut device = Device::unsmoothed(SIZE);
    device.set(|settings| settings.debug_view = Some(DebugView::Normals));
    device
}

fn normal(pixel: &Rgba<u8>) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| f32::from(pixel[axis]) / 127.5 - 1.0))
}

/// The outline and the normals must be those of the pose that the CPU finds.
#[track_caller]
fn assert_posed(device: &mut Device, stage: &Stage) {
    let picture = device.draw(&stage.scene);
    let tracer = Tracer::new(&stage.scene, SIZE);
    let mut compared = 0;
    let mut outside = 0;
    for (x, y, pixel) in picture.enumerate_pixels() {
        if let Some(hit) = tracer.surface(x, y) {
            let found = normal(pixel);
            let wanted = hit.normal.as_vec3();
            assert!(found.distance(wanted) < 0.03, "({x}, {y}): {found}, not {wanted}: {:?}", keep("found", &picture));
            compared += 1;
        } else if pixel.0[..3] != [0; 3] && tracer.look(glam::uvec2(x, y).as_dvec2() + 0.5).is_none() {
            outside += 1;
        }
    }
    assert!(compared > 100 && outside <= 2, "{compared} pixels were compared, and {outside} are outside the outline");
}

#[test]
fn skinning_and_morphing_give_the_pose_that_the_cpu_finds() {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(1.0, 2.0, 4.5), Vec3::Y);
    let (mesh, skin) = stage.character(Vec3::ZERO, 0.0);
    for (bend, weights, skinned) in
        [(0.0, [0.0; 2], true), (0.7, [0.0; 2], true), (-0.5, [0.5, 0.1], true), (0.7, [0.8, -0.2], false)]
    {
        stage.edit(skin, |skin| *skin = shapes::bent(bend));
        stage.edit(mesh, |mesh| {
            mesh.skin = skinned.then_some(skin);
            mesh.morph_weights = weights.into();
        });
        assert_posed(&mut device, &stage);
    }
}

#[test]
fn every_joint_and_morph_target_up_to_the_limits_takes_part() {
    let mut device = device();
    let mut stage = Stage::seen_from(Vec3::Y * 3.0, Vec3::ZERO);
    let mut dice = Dice(4);
    let mut data = shapes::terrain(5, |_| 0.0);
    let vertices = 0..data.positions.len();
    // Each vertex has eight influences, and together the vertices use every joint.
    let set = |set: usize| Influences {
        joints: vertices.clone().map(|at| [0, 1, 2, 3].map(|n| ((at * 8 + set * 4 + n) % MAX_JOINTS) as u16)).collect(),
        weights: vec![Vec4::new(1.0, 2.0, 3.0, 2.0); vertices.len()],
    };
    data.influences = vec![set(0), set(1)];
    let target = |_| {
        // Half of the targets are sparse.
        let sparse = dice.one_in(2);
        let moved: Vec<u32> = (0..vertices.end as u32).filter(|&at| !sparse || at == 7 || dice.one_in(3)).collect();
        let positions = moved.iter().map(|_| dice.within(Vec3::Y * 0.02)).collect();
        MorphTarget { vertices: if sparse { moved } else { Vec::new() }, positions, ..MorphTarget::default() }
    };
    data.morph_targets = (0..2 * MAX_MORPH_TARGETS).map(target).collect();
    let joints = (0..MAX_JOINTS).map(|_| Mat4::from_translation(dice.within(Vec3::Y * 0.3))).collect();
    let mesh = stage.place(Geometry::new(data).unwrap(), Vec3::ZERO, Vec3::ONE);
    let skin = stage.add(Skin { joints });
    let weights =
        (0..MAX_MORPH_TARGETS).flat_map(|_| [0.0, dice.between(0.5, 1.0) * dice.pick(&[-1.0, 1.0])]).collect();
    stage.edit(mesh, |mesh| {
        mesh.skin = Some(skin);
        mesh.morph_weights = weights;
    });
    assert_posed(&mut device, &stage);
}

#[test]
fn a_mirrored_stretched_or_sheared_mesh_keeps_its_outside_out() {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(1.0, 2.0, 6.0), Vec3::Y * 0.5);
    let (_, skin) = stage.character(Vec3::NEG_Y * 0.5, 0.5);
    stage.place(shapes::ball(6), Vec3::X * 1.4, Vec3::splat(0.6));
    stage.block(Vec3::X * -1.4, Vec3::ONE);
    for scale in [vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.2, -0.8), vec3(-1.0, -1.0, -1.0)] {
        let change = Mat4::from_scale_rotation_translation(scale, Quat::from_rotation_y(0.4), Vec3::ZERO);
        stage.edit_each(|mesh: &mut Mesh| mesh.transform *= change);
        assert_posed(&mut device, &stage);
    }
    let mirror = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    stage.edit(skin, |skin| skin.joints.iter_mut().for_each(|joint| *joint = mirror * *joint));
    assert_posed(&mut device, &stage);
}

#[test]
fn a_mirrored_joint_turns_neither_its_own_triangles_nor_the_others_inside_out() {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(0.5, 1.0, 5.0), Vec3::ZERO);
    // Two balls in one geometry, each on a joint of its own.
    let ball = crate::shapes::sphere(0.9, 12);
    let count = ball.positions.len();
    let data = GeometryData {
        positions: ball.positions.repeat(2),
        normals: ball.normals.repeat(2),
        indices: [0, count as u32]
            .iter()
            .flat_map(|first| ball.indices.iter().map(move |index| first + index))
            .collect(),
        influences: vec![Influences {
            joints: [vec![[0; 4]; count], vec![[1; 4]; count]].concat(),
            weights: vec![Vec4::X; 2 * count],
        }],
        ..GeometryData::default()
    };
    let mesh = stage.place(Geometry::new(data).unwrap(), Vec3::ZERO, Vec3::ONE);
    let skin = stage.add(shapes::bent(0.0));
    stage.edit(mesh, |mesh| mesh.skin = Some(skin));
    let place = |x: f32, mirror: f32| Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(vec3(mirror, 1.0, 1.0));
    let [unmirrored, mirrored @ ..] = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[left, right]| {
        stage.edit(skin, |skin| skin.joints = vec![place(-1.0, left), place(1.0, right)]);
        device.draw(&stage.scene)
    });
    assert!(normal(&unmirrored[(12, 24)]).z > 0.8 && normal(&unmirrored[(36, 24)]).z > 0.8);
    assert!(mirrored.iter().all(|picture| crate::tests::support::differing(picture, &unmirrored, 8) <= 2));
}

#[test]
fn a_back_face_is_drawn_only_if_double_sided_and_then_faces_the_eye() {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(0.0, -2.0, 1.0), Vec3::ZERO);
    stage.place(shapes::sheet(), Vec3::ZERO, Vec3::ONE);
    assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel.0[..3] == [0; 3]));
    stage.edit(stage.white, |white| white.double_sided = true);
    assert_posed(&mut device, &stage);
}

#[test]
fn a_sheet_without_normals_has_its_plane_s_in_any_viewport_projection_and_scale() {
    let mut device = device();
    let bare = Geometry::new(GeometryData { normals: Vec::new(), ..shapes::sheet_data() }).unwrap();
    let tilt = Quat::from_scaled_axis(vec3(0.4, 0.2, -0.5));
    for scale in [1e-4, 1.0, 1e5] {
        let near = 0.1 * scale;
        for projection in [
            Projection::Perspective { fov_y: 1.5, near, far: None },
            Projection::Perspective { fov_y: 0.01, near, far: Some(100.0 * scale) },
            Projection::Orthographic { half_height: scale, near, far: 100.0 * scale },
        ] {
            let mut stage = Stage::seen_from(vec3(1.0, 4.0, 2.0) * scale, Vec3::ZERO);
            stage.edit_camera(|camera| {
                camera.projection = projection;
                camera.viewport = Viewport { min: [0.5, 0.25], max: [1.0, 1.0] };
            });
            let transform = Mat4::from_quat(tilt) * Mat4::from_scale(Vec3::splat(40.0 * scale));
            stage.add(Mesh::new(bare.clone(), stage.white, transform));
            let picture = device.draw(&stage.scene);
            for found in [(25, 13), (36, 30), (46, 46)].map(|at| normal(&picture[at])) {
                assert!(found.distance(tilt * Vec3::Y) < 0.02, "{found} with {projection:?}");
            }
        }
    }
}

#[test]
fn a_normal_map_tilts_the_same_way_with_and_without_tangents_however_it_is_placed() {
    // Red is to the right in the image, and green is up, which on the sheet is −Z.
    let texel = [189, 209, 204, 255];
    let tilted = vec3(0.48, 0.6, -0.64);
    let mut device = device();
    // Tangents of length zero count as none.
    for (length, u) in [(Some(1.0), 1.0), (None, 1.0), (Some(1.0), -1.0), (None, -1.0), (Some(0.0), 1.0)] {
        let mut data = shapes::sheet_data();
        data.uvs[0].iter_mut().for_each(|uv| uv.x *= u);
        let tangents = length.map_or(Vec::new(), |length| vec![Vec4::new(u * length, 0.0, 0.0, u); 4]);
        let geometry = Geometry::new(GeometryData { tangents, ..data }).unwrap();
        for (side, mirror) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            let mut stage = Stage::seen_from(vec3(0.3, 2.0 * side, 0.5), Vec3::ZERO);
            let sheet = stage.place(geometry.clone(), Vec3::ZERO, Vec3::ONE);
            let placed = Mat4::from_rotation_y(0.7) * Mat4::from_scale(vec3(1.0, 1.0, mirror));
            stage.edit(sheet, |mesh| mesh.transform = placed);
            let normal_texture = Some(texture([texel; 4]));
            stage.paint(sheet, Material { normal_texture, double_sided: true, ..Material::default() });
            let found = normal(&device.draw(&stage.scene)[(24, 24)]);
            let wanted = placed.transform_vector3(tilted * vec3(u, 1.0, 1.0)) * side;
            let case = format!("tangents of length {length:?}, u {u}, side {side}, mirror {mirror}");
            assert!(found.distance(wanted) < 0.03, "{found}, not {wanted}: {case}");
        }
    }
}
