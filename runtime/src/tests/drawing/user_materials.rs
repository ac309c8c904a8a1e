//! Materials with a user's shader, against built-in ones that should look the same.

use glam::{Vec3, vec3};
use image::RgbaImage;

use crate::tests::support::user::{Cloth, idle, probe, quarters, sieve, white};
use crate::tests::support::{Device, Stage, assert_same, differing, keep, masked, shapes, texture};
use crate::{AlphaMode, Camera, Clearcoat, Geometry, Light, Material, Mesh, RenderLayers, ShaderTexture, Transmission};

const SIZE: [u32; 2] = [96, 72];

/// One mesh over a floor, under a sun, a spot light and a point light.
fn showing(geometry: Geometry, centre: Vec3, material: Material) -> Stage {
    let mut stage = Stage::floor();
    stage.light_three_ways();
    let mesh = stage.place(geometry, centre, Vec3::splat(2.0));
    stage.paint(mesh, material);
    stage
}

/// The G-buffer rounds a user's colours, and a few pixels on an edge may fall either way.
#[track_caller]
fn assert_alike(found: &RgbaImage, wanted: &RgbaImage, what: &str) {
    let wrong = differing(found, wanted, 3);
    assert!(wrong <= 4, "{what}: {wrong} pixels differ; see {:?}", [keep("found", found), keep("wanted", wanted)]);
}

/// The linear light of the middle pixel of a sheet at height 1 that fills an unlit picture.
fn light_of(device: &mut Device, material: Material) -> Vec3 {
    let mut stage = Stage::flat();
    stage.scene.set_time(0.5).unwrap();
    let sheet = stage.place(shapes::sheet(), vec3(2.0, 1.0, 4.0), Vec3::splat(40.0));
    stage.paint(sheet, material);
    device.render(&stage.scene).unwrap();
    let picture = device.read_hdr().unwrap();
    Vec3::from_slice(&picture[(picture.width() / 2, picture.height() / 2)].0)
}

#[test]
fn a_shader_that_changes_nothing_looks_and_casts_like_its_material() {
    let mut device = Device::unsmoothed(SIZE);
    let orange = Material { roughness: 0.4, emissive: Vec3::Z * 0.2, ..Material::coloured(vec3(0.9, 0.5, 0.1)) };
    let glass = Transmission { strength: 0.9, thickness: 0.3, ..Transmission::default() };
    let materials = [
        ("opaque", orange.clone()),
        ("metal", Material { metallic: 1.0, ..orange.clone() }),
        ("unlit", Material { unlit: true, ..orange.clone() }),
        ("coated", Material { clearcoat: Clearcoat { strength: 1.0, ..Clearcoat::default() }, ..orange.clone() }),
        ("masked", masked([255, 0, 0, 255])),
        ("blended", Material { alpha: AlphaMode::Blend, ..masked([255, 60, 160, 0]) }),
        ("glass", Material { transmission: glass, ..orange }),
    ];
    for (name, material) in materials {
        let mut draw = |shader| {
            device.draw(&showing(shapes::cube(), Vec3::Y * 1.5, Material { shader, ..material.clone() }).scene)
        };
        assert_alike(&draw(Some(idle(0.5))), &draw(None), name);
    }
}

#[test]
fn a_block_and_textures_colour_and_cut_as_a_material_s_own_do() {
    let mut device = Device::unsmoothed(SIZE);
    let texels = [[200, 40, 40, 255], [40, 200, 40, 0], [40, 40, 200, 255], [128, 128, 128, 255]];
    let own = Material {
        alpha: AlphaMode::Mask(0.5),
        base_colour_texture: Some(texture(texels)),
        ..Material::coloured(vec3(0.5, 1.0, 0.8))
    };
    let print = ShaderTexture { srgb: true, ..quarters(texels) };
    let cloth = Cloth { tint: vec3(0.5, 1.0, 0.8), holes: quarters(texels), print, ..Cloth::default() };
    let mut draw = |material| device.draw(&showing(shapes::sheet(), Vec3::Y * 1.5, material).scene);
    assert_alike(&draw(Material { alpha: own.alpha, ..Material::shaded(cloth) }), &draw(own), "printed");

    let sifted = Material { roughness: 1.0, ..Material::shaded(sieve(0.5, 0.0)) };
    let halved = Material { roughness: 1.0, double_sided: false, ..masked([0, 255, 0, 255]) };
    assert_alike(&draw(sifted), &draw(halved), "discarded");
}

#[test]
fn a_displaced_mesh_and_its_shadows_go_as_far_as_the_reach_and_no_further() {
    let mut device = Device::unsmoothed(SIZE);
    device.set(|settings| settings.shadow_lod = false);
    let place = vec3(0.0, 1.5, 0.0);
    // The mesh is scaled by 2. In the last case it starts far outside every view.
    for (from, push, reach) in
        [(place - Vec3::X, 0.5, 3.0), (place - Vec3::X * 2.0, 1e30, 1.0), (place - Vec3::X * 64.0, 40.0, 32.0)]
    {
        let pushed = Material::shaded(Cloth { push: Vec3::X * push, reach, ..Cloth::default() });
        let found = device.draw(&showing(shapes::cube(), from, pushed).scene);
        assert_alike(
            &found,
            &device.draw(&showing(shapes::cube(), place, Material::default()).scene),
            &format!("{push}"),
        );
    }
}

#[test]
fn a_waving_flag_s_shadow_is_never_stale_and_its_colour_records_nothing() {
    let [mut device, mut reference] = [SIZE; 2].map(Device::new);
    let cloth = Cloth { swing: 0.3, reach: 0.3, ..Cloth::default() };
    let grid = Geometry::new(shapes::terrain(12, |_| 0.0)).unwrap();
    let mut stage = showing(grid, Vec3::Y * 2.0, Material { double_sided: true, ..Material::shaded(cloth.clone()) });
    // The camera does not see the flag, so all that changes is its shadow.
    let flag = *stage.all::<Mesh>().last().unwrap();
    stage.edit(flag, |mesh| mesh.layers = RenderLayers::layer(1));
    stage.edit_each(|light: &mut Light| light.layers = light.layers.clone().with(1));
    stage.edit_camera(|camera: &mut Camera| camera.shadow_layers = RenderLayers::layer(1));
    let mut last = device.draw(&stage.scene);
    for time in [0.7, 1.9, -3.0] {
        stage.scene.set_time(time).unwrap();
        let found = device.draw(&stage.scene);
        assert_same(&found, &reference.draw_afresh(&stage.scene), &format!("at {time} s"));
        assert!(differing(&found, &last, 8) > 20, "the shadow did not move");
        last = found;
    }
    let material = stage.scene.get(flag).unwrap().material;
    stage.edit(material, |material| material.shader = Some(Cloth { tint: Vec3::X, ..cloth }.into()));
    device.draw(&stage.scene);
    assert_eq!(device.stats().families.total().recorded, 0);
}

#[test]
fn emission_keeps_its_strength_through_the_g_buffer() {
    let mut device = Device::unsmoothed([3, 3]);
    for glow in [0.2, 1.0, 1.01, 7.0, 300.0, 16000.0] {
        let tint = vec3(1.0, 0.5, 0.25);
        let found = light_of(&mut device, Material::shaded(Cloth { tint, glow, ..Cloth::default() }));
        assert!((found / (tint * glow)).abs_diff_eq(Vec3::ONE, 0.02), "{found} for {glow}");
    }
}

#[test]
fn a_surface_is_told_where_it_is_and_how_it_is_seen() {
    let mut device = Device::unsmoothed([3, 3]);
    let image = quarters([[255, 0, 255, 255], [0; 4], [0; 4], [0; 4]]);
    let mut shown = |show| {
        light_of(
            &mut device,
            Material { alpha: AlphaMode::Blend, ..Material::shaded(probe(show, 0, 0.0, image.clone())) },
        )
    };
    // The camera is 10 above the origin, and the time is one half. The vertices read a texel without green.
    for (show, wanted) in
        [Vec3::Y, vec3(0.95, 1.0, 0.9), vec3(2.5, 0.5, 4.5), vec3(1.0, 9.0, 1.0)].into_iter().enumerate()
    {
        let found = shown(show as i32);
        assert!(found.abs_diff_eq(wanted, 0.01), "{show}: {found}");
    }
}

#[test]
fn in_a_shadow_view_the_light_takes_the_camera_s_place() {
    let mut device = Device::unsmoothed(SIZE);
    for (side, casts) in [(1.0, false), (-1.0, true)] {
        let from = vec3(5.0 * side, 5.0, 0.0);
        for light in [Light::sun(-from, 2.0), Light::point(from, 100.0)] {
            let mut stage = Stage::floor();
            stage.add(light);
            let sheet = stage.place(shapes::sheet(), Vec3::Y, Vec3::splat(1.5));
            stage.paint(sheet, Material::shaded(probe(7, 0, 0.0, white())));
            let found = device.draw(&stage.scene);
            stage.edit(sheet, |mesh| mesh.cast_shadows = false);
            assert_eq!(differing(&found, &device.draw(&stage.scene), 8) > 10, casts, "from {from}");
        }
    }
}

#[test]
fn what_glsl_leaves_undefined_has_a_result() {
    let mut device = Device::unsmoothed([3, 3]);
    let image = quarters([[255, 0, 0, 255], [255; 4], [255; 4], [255, 0, 255, 255]]);
    let mut shown =
        |show, index, huge| light_of(&mut device, Material::shaded(probe(show, index, huge, image.clone())));
    let cases = [
        // An index is clamped to the last element, a variable starts as zero, and dividing by zero divides by one.
        (shown(4, 1 << 28, 0.0), vec3(3.0, 1.0, 2.0)),
        (shown(4, -1, 0.0), vec3(3.0, 1.0, 2.0)),
        // A fetch out of range is clamped to the first texel of the first level.
        (shown(5, i32::MIN, 0.0), Vec3::X),
        // A vertex whose displacement is NaN stays where it was.
        (shown(6, 0, 1e30), Vec3::Y),
    ];
    for (at, (found, wanted)) in cases.into_iter().enumerate() {
        assert!(found.abs_diff_eq(wanted, 0.03), "case {at}: {found}");
    }
    assert!(shown(5, i32::MAX, 0.0).x > 0.97, "every texel of every level is red");
}
