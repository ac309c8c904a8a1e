//! How textures, vertex colours and factors combine.

use glam::{Affine2, Vec2, Vec3, Vec4, vec3};
use image::Rgba;

use crate::tests::support::{Device, Stage, linear, masked, shapes, texture};
use crate::{Environment, Geometry, GeometryData, Light, Material, Sampler, TextureRef, Topology, Wrap};

const QUARTERS: [[u8; 4]; 4] = [[200, 0, 0, 255], [0, 150, 0, 255], [0, 0, 100, 255], [50, 50, 50, 255]];

/// A sheet that fills the picture, with the image's top left at the picture's.
fn filled(data: GeometryData, material: Material) -> Stage {
    let mut stage = Stage::flat();
    let sheet = stage.place(Geometry::new(data).unwrap(), Vec3::ZERO, Vec3::splat(32.0));
    stage.paint(sheet, material);
    stage
}

fn unlit(texture: TextureRef) -> Material {
    Material { unlit: true, base_colour_texture: Some(texture), ..Material::default() }
}

#[track_caller]
fn assert_quarters(device: &mut Device, stage: &Stage, wanted: [Vec3; 4]) {
    let picture = device.draw(&stage.scene);
    let found = [(8, 8), (24, 8), (8, 24), (24, 24)].map(|at| linear(&picture[at]));
    let close = found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff_eq(wanted, 0.01));
    assert!(close, "{found:?}, not {wanted:?}");
}

fn decoded(order: [usize; 4]) -> [Vec3; 4] {
    order.map(|quarter| linear(&Rgba(QUARTERS[quarter])))
}

#[test]
fn a_texture_follows_its_set_of_coordinates_its_transform_and_its_wrapping() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut data = shapes::sheet_data();
    data.uvs[1] = data.uvs[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
    let beyond = Affine2::from_translation(Vec2::X);
    let cases = [
        (0, Affine2::IDENTITY, Wrap::Repeat, [0, 1, 2, 3]),
        (1, Affine2::IDENTITY, Wrap::Repeat, [0, 2, 1, 3]),
        (0, Affine2::from_angle(std::f32::consts::FRAC_PI_2), Wrap::Repeat, [1, 3, 0, 2]),
        (0, beyond, Wrap::Repeat, [0, 1, 2, 3]),
        (0, beyond, Wrap::Mirror, [1, 0, 3, 2]),
        (0, beyond, Wrap::Clamp, [1, 1, 3, 3]),
    ];
    for (uv_set, transform, wrap, order) in cases {
        let mut used = TextureRef { uv_set, transform, ..texture(QUARTERS) };
        used.sampler.wrap[0] = wrap;
        assert_quarters(&mut device, &filled(data.clone(), unlit(used)), decoded(order));
    }
}

#[test]
fn a_texture_leaves_and_rejoins_the_coordinates_of_the_base_colour_texture() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut data = shapes::sheet_data();
    data.uvs[1] = data.uvs[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
    let image = texture(QUARTERS);
    let base_colour_texture = Some(image.clone());
    let mut stage = filled(data, Material { emissive: Vec3::ONE, base_colour_texture, ..Material::default() });
    let turned = Affine2::from_angle(std::f32::consts::FRAC_PI_2);
    let same = (0, Affine2::IDENTITY, [0, 1, 2, 3]);
    for (uv_set, transform, order) in [same, (1, Affine2::IDENTITY, [0, 2, 1, 3]), same, (0, turned, [1, 3, 0, 2])] {
        let emissive = TextureRef { uv_set, transform, ..image.clone() };
        stage.edit_each(|material: &mut Material| material.emissive_texture = Some(emissive.clone()));
        assert_quarters(&mut device, &stage, decoded(order));
    }
}

#[test]
fn a_texture_that_is_finer_than_the_pixels_shows_its_mean_light() {
    let [white, black] = [[255; 4], [0, 0, 0, 255]];
    let transform = Affine2::from_scale(Vec2::splat(301.7));
    let fine = TextureRef { transform, sampler: Sampler::default(), ..texture([white, black, black, white]) };
    let stage = filled(shapes::sheet_data(), unlit(fine));
    assert_quarters(&mut Device::unsmoothed([32, 32]), &stage, [Vec3::splat(0.5); 4]);
}

#[test]
fn factors_and_vertex_colours_multiply_their_textures() {
    let mut device = Device::unsmoothed([32, 32]);
    let factor = vec3(0.5, 1.0, 0.25);
    let tinted = GeometryData { colours: vec![Vec4::new(1.0, 0.5, 1.0, 1.0); 4], ..shapes::sheet_data() };
    let base = Material { base_colour: factor.extend(1.0), ..unlit(texture(QUARTERS)) };
    let wanted = decoded([0, 1, 2, 3]).map(|texel| texel * factor);
    assert_quarters(&mut device, &filled(tinted, base), wanted.map(|colour| colour * vec3(1.0, 0.5, 1.0)));

    let glowing = Material { emissive: factor, emissive_texture: Some(texture(QUARTERS)), ..Material::default() };
    assert_quarters(&mut device, &filled(shapes::sheet_data(), glowing), wanted);

    let occlusion_texture = Some(texture([0, 51, 102, 255].map(|red| [red, 0, 0, 0])));
    let occluded = Material { occlusion_texture, occlusion_strength: 0.5, ..Material::default() };
    let mut stage = filled(shapes::sheet_data(), occluded);
    stage.scene.set_environment(Environment::uniform(Vec3::splat(0.5))).unwrap();
    assert_quarters(&mut device, &stage, [0.25, 0.3, 0.35, 0.5].map(Vec3::splat));
}

#[test]
fn roughness_is_read_from_green_and_metalness_from_blue() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut shown = |material| {
        let mut stage = filled(shapes::sheet_data(), material);
        stage.add(Light::sun(vec3(0.6, -1.0, 0.0), 1.0));
        linear(&device.draw(&stage.scene)[(16, 16)])
    };
    let metallic_roughness_texture = Some(texture([[0, 102, 204, 0]; 4]));
    let textured = shown(Material { metallic: 1.0, roughness: 1.0, metallic_roughness_texture, ..Material::default() });
    let [right, swapped] = [(0.8, 0.4), (0.4, 0.8)]
        .map(|(metallic, roughness)| shown(Material { metallic, roughness, ..Material::default() }));
    assert!(textured.abs_diff_eq(right, 0.005) && !textured.abs_diff_eq(swapped, 0.02));
}

#[test]
fn a_cut_out_has_holes_just_below_its_cutoff() {
    let stage = filled(shapes::sheet_data(), Material { unlit: true, ..masked([0, 127, 128, 255]) });
    assert_quarters(&mut Device::unsmoothed([32, 32]), &stage, [Vec3::ZERO, Vec3::ZERO, Vec3::ONE, Vec3::ONE]);
}

#[test]
fn lines_and_points_are_one_pixel_wide_and_cast_nothing() {
    let mut device = Device::unsmoothed([32, 32]);
    for (topology, pixels) in [(Topology::Points, 2..=2), (Topology::Lines, 19..=21)] {
        let positions = [-10.5, 9.5].map(|x| vec3(x, 0.0, 0.5) / 32.0).into();
        let mut stage = filled(GeometryData { topology, positions, ..GeometryData::default() }, Material::default());
        stage.add(Light::sun(Vec3::NEG_Y, 1.0));
        let white = device.draw(&stage.scene).pixels().filter(|pixel| pixel[0] == 255).count();
        assert!(pixels.contains(&white), "{white} pixels of {topology:?}");
        assert_eq!(device.stats().families.cascade.drawn_draws, 0);
    }
}

#[test]
fn at_any_size_every_texel_counts_towards_a_distant_texture() {
    let mut device = Device::unsmoothed([32, 32]);
    for [width, height] in [[3, 1], [5, 7], [24, 6], [125, 2]] {
        // One column alone is white.
        for white in [width - 1, width / 2] {
            let texels = (0..width * height).flat_map(|at| if at % width == white { [255; 4] } else { [0, 0, 0, 255] });
            let image = crate::Texture::new([width, height], texels.collect()).unwrap();
            let distant = TextureRef { transform: Affine2::from_scale(Vec2::splat(301.7)), ..image.into() };
            let found = linear(&device.draw(&filled(shapes::sheet_data(), unlit(distant)).scene)[(9, 9)]).x;
            // A device may round a mip level either way. Near 1/125, one step of 8-bit sRGB is 0.0006.
            let allowed = (0.04 / width as f32).max(0.0006);
            assert!((found - 1.0 / width as f32).abs() < allowed, "{found} for column {white} of {width}×{height}");
        }
    }
}

#[test]
fn lines_and_points_show_their_emission_without_normals_and_no_normal_texture_without_tangents() {
    let mut device = Device::unsmoothed([32, 32]);
    for topology in [Topology::Points, Topology::Lines] {
        let positions = [-10.5, 9.5].map(|x| vec3(x, 0.0, 0.5) / 32.0).into();
        let bare = GeometryData { topology, positions, ..GeometryData::default() };
        let mut brightest = |data, material| {
            let mut stage = filled(data, material);
            stage.add(Light::sun(Vec3::NEG_Y, 1.0));
            device.draw(&stage.scene).pixels().map(linear).fold(Vec3::ZERO, Vec3::max)
        };
        let glowing = Material { emissive: Vec3::Y * 0.5, ..Material::coloured(Vec3::X * 0.25) };
        assert!(brightest(bare.clone(), glowing.clone()).abs_diff_eq(vec3(0.25, 0.5, 0.0), 0.01));
        assert!(brightest(bare.clone(), Material { unlit: true, ..glowing }).abs_diff_eq(Vec3::X * 0.25, 0.01));

        let lit = GeometryData { normals: vec![Vec3::Y; 2], uvs: [vec![Vec2::ZERO, Vec2::ONE], Vec::new()], ..bare };
        let bumpy = Material { normal_texture: Some(texture([[250, 128, 150, 255]; 4])), ..Material::default() };
        let plain = brightest(lit.clone(), Material::default());
        assert!(plain.x > 0.25 && brightest(lit.clone(), bumpy.clone()) == plain);
        assert!(brightest(GeometryData { tangents: vec![Vec4::X + Vec4::W; 2], ..lit }, bumpy).x < plain.x / 2.0);
    }
}
