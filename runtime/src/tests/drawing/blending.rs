//! Light stays linear until the last pass: blending, exact colours, bloom and supersampling.

use glam::{Mat4, Vec3, Vec4, vec3};
use image::Rgba;

use crate::tests::support::{Device, Stage, assert_same, differing, linear, shapes};
use crate::{AlphaMode, Emitter, Environment, Geometry, GeometryData, Light, Material, Mesh};

fn glowing(emissive: Vec3, alpha: f32) -> Material {
    let mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    Material { base_colour: Vec4::W * alpha, emissive, alpha: mode, ..Material::default() }
}

/// A sheet for each material, from the bottom up. Each fills the picture.
fn stacked(materials: impl IntoIterator<Item = Material>) -> Stage {
    let mut stage = Stage::flat();
    for (height, material) in materials.into_iter().enumerate() {
        let sheet = stage.place(shapes::sheet(), Vec3::Y * height as f32, Vec3::splat(32.0));
        stage.paint(sheet, material);
    }
    stage
}

#[test]
fn blended_light_is_summed_before_it_is_tone_mapped() {
    let mut device = Device::unsmoothed([4, 4]);
    let orange = vec3(1.0, 0.5, 0.1);
    let veil = Material { unlit: true, ..glowing(Vec3::ZERO, 0.75) };
    for strength in [0.5, 1.0, 3.0] {
        let wanted = device.draw(&stacked([glowing(orange * strength, 1.0)]).scene);
        let faint = stacked([glowing(orange * strength * 10.0, 0.1)]);
        let dimmed = stacked([glowing(orange * strength * 2.0, 1.0), glowing(Vec3::ZERO, 0.5)]);
        let veiled = stacked([glowing(orange * strength * 4.0, 1.0), veil.clone()]);
        for stage in [faint, dimmed, veiled] {
            assert_eq!(differing(&device.draw(&stage.scene), &wanted, 1), 0, "at {strength}");
        }
    }
}

#[test]
fn bright_particles_roll_off_as_a_bright_surface_does() {
    let mut device = Device::unsmoothed([5, 5]);
    let mut stage = Stage::flat();
    let colours = [Vec4::new(0.05, 0.02, 0.005, 0.0); 2];
    stage.add(Emitter {
        velocity: Vec3::ZERO,
        radius: 0.0,
        spread: 0.0,
        size: 9.0,
        count: 100,
        colours,
        ..Emitter::default()
    });
    let sum = linear(&device.draw(&stage.scene)[(2, 2)]);
    // Clipping would make it yellow.
    assert!(sum.x > 0.9 && sum.y < 0.7 * sum.x && sum.z < sum.y, "{sum}");
}

#[test]
fn unlit_colours_and_flat_backgrounds_come_out_exactly_alone_and_blended() {
    let mut device = Device::unsmoothed([4, 4]);
    for shown in [[255, 255, 255, 255], [255, 0, 0, 255], [250, 240, 30, 255], [3, 100, 230, 255]].map(Rgba) {
        let unlit = |alpha: f32| Material {
            base_colour: linear(&shown).extend(alpha),
            unlit: true,
            ..glowing(Vec3::ONE, alpha)
        };
        let mut stages = [stacked([]), stacked([unlit(1.0)]), stacked([unlit(0.3), unlit(0.6)])];
        for stage in &mut stages {
            stage.edit_camera(|camera| camera.exposure = 7.0);
            stage
                .scene
                .set_environment(Environment { background: Some(linear(&shown)), ..Environment::default() })
                .unwrap();
            assert_eq!(device.draw(&stage.scene)[(2, 2)], shown);
        }
    }
}

#[test]
fn a_blended_mesh_of_alpha_one_equals_the_opaque_one_whatever_its_shape() {
    let mut device = Device::unsmoothed([48, 48]);
    let mut stage = Stage::seen_from(vec3(0.0, 0.5, 3.0), Vec3::ZERO);
    stage.add(Light { cast_shadows: false, ..Light::sun(vec3(1.0, -1.0, -0.5), 2.0) });
    let ring = stage.place(Geometry::new(crate::shapes::torus(0.8, 0.3, 16)).unwrap(), Vec3::ZERO, Vec3::ONE);
    stage.place(shapes::ball(6), Vec3::Y * 0.2, Vec3::splat(0.55));
    for turn in [0.0, 3.0] {
        stage.edit(ring, |ring: &mut Mesh| ring.transform = Mat4::from_rotation_y(turn));
        let [opaque, blended] = [AlphaMode::Opaque, AlphaMode::Blend].map(|alpha| {
            stage.edit(stage.white, |white| {
                white.alpha = alpha;
                white.double_sided = true;
            });
            device.draw(&stage.scene)
        });
        assert_eq!(differing(&opaque, &blended, 2), 0);
    }
}

#[test]
fn the_far_side_of_a_translucent_double_sided_mesh_is_drawn_first_for_each_of_its_instances() {
    let mut device = Device::unsmoothed([8, 8]);
    let mut stage = Stage::flat();
    stage
        .scene
        .set(
            stage.white,
            Material {
                base_colour: Vec4::ONE.with_w(0.5),
                unlit: true,
                double_sided: true,
                ..glowing(Vec3::ZERO, 0.5)
            },
        )
        .unwrap();
    let mut cube = crate::shapes::cuboid(Vec3::ONE);
    cube.colours = cube.positions.iter().map(|it| if it.y > 0.0 { Vec4::X } else { Vec4::Y }.with_w(1.0)).collect();
    let reversed = GeometryData { indices: cube.indices.rchunks(3).flatten().copied().collect(), ..cube.clone() };
    for data in [cube, reversed] {
        let geometry = Geometry::new(data).unwrap();
        let cubes = [0.0, 3.0].map(|height| stage.place(geometry.clone(), Vec3::Y * height, vec3(20.0, 1.0, 20.0)));
        // From the camera, the faces are red, green, red and green. Each hides half of what is behind it.
        let found = linear(&device.draw(&stage.scene)[(4, 4)]);
        assert!(found.abs_diff_eq(vec3(0.625, 0.3125, 0.0), 0.01), "{found}");
        cubes.into_iter().for_each(|cube| _ = stage.remove(cube));
    }
}

#[test]
fn bloom_spreads_only_light_that_is_brighter_than_white() {
    let mut device = Device::unsmoothed([65, 65]);
    let [white, bright] = [1.0, 20.0].map(|strength| {
        let mut stage = Stage::flat();
        let spot = stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(3.0));
        stage.paint(spot, glowing(Vec3::X * strength, 1.0));
        [false, true].map(|bloom| {
            device.set(|settings| settings.bloom = bloom);
            device.draw(&stage.scene)
        })
    });
    assert_same(&white[0], &white[1], "around white");
    assert_eq!(bright[0][(38, 32)].0, [0, 0, 0, 255]);
    let glow = [38, 42, 50, 62].map(|x| bright[1][(x, 32)]);
    assert!(glow[0][0] > 40 && glow.is_sorted_by(|a, b| a[0] > b[0]) && glow.iter().all(|it| it[1] == 0), "{glow:?}");
    assert!(bright[1][(38, 32)][0].abs_diff(bright[1][(26, 32)][0]) < 8, "the glow is off centre");
}

#[test]
fn supersampling_gives_a_pixel_the_share_of_it_that_is_covered() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = stacked([Material { unlit: true, ..Material::default() }]);
    // Its left edge leaves a quarter of the pixels in column 10 covered.
    stage.shift(stage.all()[0], Vec3::X * 10.73);
    for (supersampling, wanted) in [(1, 0.0), (4, 0.25), (3, 1.0 / 3.0), (9, 0.25), (0, 0.0)] {
        device.set(|settings| settings.supersampling = supersampling);
        let picture = device.draw(&stage.scene);
        let found = [9, 10, 31].map(|x| linear(&picture[(x, 31)]).x);
        assert!(
            picture.dimensions() == (32, 32) && Vec3::from(found).abs_diff_eq(vec3(0.0, wanted, 1.0), 0.01),
            "{found:?}"
        );
    }
}
