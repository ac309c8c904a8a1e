//! What is picked at a pixel, against what the device draws there.

use glam::{Affine2, Mat4, Vec2, Vec3, vec2, vec3, vec4};

use crate::tests::support::user::{Cloth, sieve};
use crate::tests::support::{Device, Stage, masked, shapes};
use crate::{
    AlphaMode, Environment, Geometry, GeometryData, Handle, Material, Mesh, Projection, Ray, Sampler, Topology,
    Viewport, Wrap,
};

const SIZE: [u32; 2] = [96, 64];

/// Paints each mesh a flat red of its own, and returns the meshes by that byte.
fn paint_with_ids(stage: &mut Stage) -> Vec<(u8, Handle<Mesh>)> {
    stage.scene.set_environment(Environment { background: Some(Vec3::ZERO), ..Environment::default() }).unwrap();
    let meshes = stage.all();
    let code = |(index, mesh): (usize, Handle<Mesh>)| {
        let byte = 40 + 12 * index as u8;
        let old = stage.scene.get(stage.scene.get(mesh).unwrap().material).unwrap().clone();
        let red = crate::tests::support::linear(&image::Rgba([byte; 4])).x;
        stage.paint(mesh, Material { unlit: true, base_colour: vec4(red, 0.0, 0.0, old.base_colour.w), ..old });
        (byte, mesh)
    };
    meshes.into_iter().enumerate().map(code).collect()
}

/// Returns the meshes that were seen. A few pixels on edges may differ, since the device snaps vertices to a grid.
#[track_caller]
fn assert_picks_what_is_drawn(device: &mut Device, stage: &mut Stage) -> Vec<Handle<Mesh>> {
    let codes = paint_with_ids(stage);
    device.set(|settings| settings.keep_meshes = true);
    let picture = device.draw(&stage.scene);
    let kept = device.read_meshes().unwrap();
    let mut seen = Vec::new();
    let mut wrong = Vec::new();
    for (x, y, pixel) in picture.enumerate_pixels() {
        let drawn = codes.iter().find(|(byte, _)| byte.abs_diff(pixel[0]) <= 2).map(|&(_, mesh)| mesh);
        assert_eq!(kept.get(x, y), drawn, "at {x}, {y}");
        if stage.scene.pick(SIZE, vec2(x as f32, y as f32) + 0.5).map(|hit| hit.mesh) != drawn {
            wrong.push([x, y]);
        }
        seen.extend(drawn.filter(|mesh| !seen.contains(mesh)));
    }
    assert!(wrong.len() <= 6, "{wrong:?}; see {:?}", crate::tests::support::keep("drawn", &picture));
    seen
}

#[test]
fn skinned_morphed_mirrored_and_one_sided_meshes_are_picked_where_they_are_drawn() {
    let mut device = Device::unsmoothed(SIZE);
    let mut stage = Stage::floor();
    let (bent, _) = stage.character(vec3(-1.0, 0.0, 1.0), 1.4);
    let (carried, _) = stage.character(vec3(0.0, 0.0, 2.0), -0.7);
    stage.edit(carried, |mesh| mesh.morph_weights = vec![0.5, 0.8]);
    let mirrored = stage.place(shapes::sheet(), vec3(-3.0, 1.0, -2.0), vec3(-2.0, 1.0, 2.0));
    let turned_away = stage.place(shapes::sheet(), vec3(3.0, 2.0, -2.0), vec3(2.0, -1.0, 2.0));
    let hidden = stage.block(Vec3::Y * 3.0, Vec3::ONE);
    stage.edit(hidden, |mesh| mesh.visible = false);
    let seen = assert_picks_what_is_drawn(&mut device, &mut stage);
    assert!([bent, carried, mirrored].iter().all(|mesh| seen.contains(mesh)) && !seen.contains(&turned_away));

    stage.edit_camera(|camera| camera.projection = Projection::Orthographic { half_height: 4.0, near: 7.5, far: 11.0 });
    assert!(assert_picks_what_is_drawn(&mut device, &mut stage).len() >= 3);
    stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 1.2, near: 7.5, far: Some(11.0) });
    assert!(assert_picks_what_is_drawn(&mut device, &mut stage).len() >= 3);
}

#[test]
fn a_ray_passes_through_the_holes_of_a_cut_out_however_it_is_mapped() {
    let mut device = Device::unsmoothed(SIZE);
    let mut stage = Stage::floor();
    for (wrap, x) in [(Wrap::Repeat, -3.0), (Wrap::Mirror, 0.0), (Wrap::Clamp, 3.0)] {
        let mut material = masked([255, 0, 40, 200]);
        let texture = material.base_colour_texture.as_mut().unwrap();
        texture.transform = Affine2::from_scale_angle_translation(Vec2::splat(2.3), 0.4, vec2(-0.7, -0.6));
        texture.sampler.wrap = [wrap; 2];
        if wrap == Wrap::Mirror {
            texture.sampler = Sampler { mipmaps: None, wrap: [wrap; 2], ..Sampler::default() };
        }
        let sheet = stage.place(shapes::sheet(), vec3(x, 1.0, 0.0), Vec3::splat(2.8));
        stage.paint(sheet, material);
    }
    let data = shapes::sheet_data();
    let colours = data.positions.iter().map(|position| Vec3::ONE.extend(position.x + 0.5)).collect();
    let fading =
        stage.place(Geometry::new(GeometryData { colours, ..data }).unwrap(), vec3(0.0, 1.0, 3.0), Vec3::splat(2.5));
    stage.paint(fading, Material { alpha: AlphaMode::Mask(0.3), ..Material::default() });
    assert_eq!(assert_picks_what_is_drawn(&mut device, &mut stage).len(), 5);
}

#[test]
fn each_pixel_is_picked_through_the_camera_that_drew_it_last_on_that_cameras_layers() {
    let mut device = Device::unsmoothed(SIZE);
    let mut stage = Stage::floor();
    let [_, buried, unseen] = [(0, 0.5), (1, -3.0), (2, 3.0)].map(|(layer, height)| {
        let block = stage.block(vec3(layer as f32 - 1.0, height, height), Vec3::splat(2.0));
        stage.edit(block, |mesh| mesh.layers = [layer].into());
        block
    });
    stage.second_camera(|camera| {
        camera.overlay = true;
        camera.layers = [1].into();
    });
    stage.second_camera(|camera| {
        camera.active = false;
        camera.layers = [2].into();
    });
    stage.second_camera(|camera| {
        camera.viewport = Viewport { min: [0.63, 0.11], max: [0.97, 0.58] };
        camera.transform = crate::Camera::looking_at(vec3(-9.0, 2.0, 0.0), Vec3::ZERO).transform;
    });
    let seen = assert_picks_what_is_drawn(&mut device, &mut stage);
    assert!(seen.len() == 3 && seen.contains(&buried) && !seen.contains(&unseen));
}

#[test]
fn a_hit_says_where_and_on_which_triangle_and_a_filter_passes_meshes_over() {
    let mut stage = Stage::flat();
    let positions = vec![Vec3::NEG_X, Vec3::NEG_Z, Vec3::NEG_X + Vec3::NEG_Z, Vec3::ZERO, Vec3::Z * 4.0, Vec3::X * 4.0];
    let geometry = Geometry::new(GeometryData { positions, ..GeometryData::default() }).unwrap();
    let [low, high] = [1.0, 3.0].map(|height| stage.place(geometry.clone(), Vec3::Y * height, Vec3::ONE));
    stage.paint(
        high,
        Material { alpha: AlphaMode::Blend, base_colour: vec4(1.0, 1.0, 1.0, 0.1), ..Material::default() },
    );
    let ray = Ray::new(vec3(2.0, 9.0, 1.0), Vec3::NEG_Y * 7.0);
    let hit = stage.scene.cast_ray(&ray, |_, _| true).unwrap();
    assert_eq!((hit.mesh, hit.primitive), (high, 1));
    for (found, wanted) in
        [(hit.position, vec3(2.0, 3.0, 1.0)), (hit.normal, Vec3::Y), (hit.weights, vec3(0.25, 0.25, 0.5))]
    {
        assert!(found.abs_diff_eq(wanted, 1e-5), "{hit:?}");
    }
    assert_eq!(stage.scene.cast_ray(&ray, |mesh, _| mesh != high).map(|hit| hit.mesh), Some(low));
    for ray in [Ray::new(ray.origin, Vec3::Y), Ray::new(ray.origin, Vec3::ZERO), Ray::new(Vec3::NAN, Vec3::NEG_Y)] {
        assert_eq!(stage.scene.cast_ray(&ray, |_, _| true), None);
    }
}

#[test]
fn lines_and_points_are_a_pixel_wide_and_no_ray_slips_between_two_triangles() {
    let mut stage = Stage::flat();
    let mut add = |topology, positions| {
        let geometry = Geometry::new(GeometryData { topology, positions, ..GeometryData::default() }).unwrap();
        stage.place(geometry, Vec3::ZERO, Vec3::ONE)
    };
    let line = add(Topology::Lines, vec![vec3(-8.0, 0.0, 0.5), vec3(8.0, 0.0, 0.5)]);
    let point = add(Topology::Points, vec![vec3(4.5, 0.0, -9.5)]);
    let picked = |stage: &Stage, x, y| stage.scene.pick([32, 32], vec2(x, y)).map(|hit| hit.mesh);
    assert_eq!([15.9, 16.1, 16.9, 17.1].map(|y| picked(&stage, 12.0, y)), [None, Some(line), Some(line), None]);
    assert_eq!([20.5, 21.5].map(|x| picked(&stage, x, 6.5)), [Some(point), None]);
    assert_eq!([picked(&stage, 30.0, 16.5), picked(&stage, -1.0, 16.5), picked(&stage, f32::NAN, 16.5)], [None; 3]);

    let ground = stage.place(Geometry::new(shapes::terrain(8, |_| 0.0)).unwrap(), Vec3::Y, Vec3::splat(16.0));
    stage.edit(ground, |mesh| mesh.transform *= Mat4::from_rotation_y(std::f32::consts::FRAC_PI_2));
    assert!((1..32).all(|x| (1..32).all(|y| picked(&stage, x as f32, y as f32) == Some(ground))));
}

#[test]
fn the_renderer_names_meshes_as_shaders_moved_and_cut_them_and_as_they_were_in_that_frame() {
    let mut device = Device::new([32, 32]);
    let mut stage = Stage::flat();
    let [pushed, cut, pane] = [(-8.0, 0.0, 8.0), (8.0, 0.0, 8.0), (0.0, 5.0, 32.0)]
        .map(|(z, height, width)| stage.place(shapes::sheet(), vec3(0.0, height, z), Vec3::splat(width)));
    stage.paint(pushed, Material::shaded(Cloth { push: Vec3::X, reach: 1.0, ..Cloth::default() }));
    stage.paint(cut, Material { roughness: 1.0, ..Material::shaded(sieve(0.5, 0.0)) });
    stage.paint(pane, Material { alpha: AlphaMode::Blend, base_colour: glam::Vec4::splat(0.5), ..Material::default() });
    device.render(&stage.scene).unwrap();
    assert!(device.read_meshes().is_err_and(|error| error.to_string().contains("keep_meshes")));

    device.set(|settings| {
        settings.keep_meshes = true;
        settings.transparent = true;
        settings.supersampling = 2;
    });
    device.render(&stage.scene).unwrap();
    let readback = device.request_meshes().unwrap();
    stage.remove(pushed);
    stage.block(Vec3::ZERO, Vec3::ONE);
    device.render(&stage.scene).unwrap();
    let meshes = readback.wait().unwrap();
    let found = [(16, 8), (24, 8), (14, 24), (18, 24), (32, 0)].map(|(x, y)| meshes.get(x, y));
    assert_eq!((meshes.size(), found), ([32, 32], [None, Some(pushed), None, Some(cut), None]));
}
