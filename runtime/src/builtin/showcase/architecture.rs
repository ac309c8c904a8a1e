//! The floor, and the arcades with their banners.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine2, Mat4, Vec2, Vec3};

use super::{outline, textures};
use crate::builtin::builder::{ROOT, SceneBuilder, at};
use crate::model::clip::Property;
use crate::shapes::{self, grid, merged};
use crate::{AlphaMode, Geometry, GeometryData, Material, MorphTarget, Result, Texture, TextureRef};

/// Where the two arcades meet.
const CORNER: Vec3 = Vec3::new(-6.0, 0.0, -6.0);
const BAY: f32 = 2.6;
const BAYS: u32 = 7;
const ARCH_RADIUS: f32 = 1.02;
/// The height of the columns, where the arches spring.
const SPRING: f32 = 2.5;
/// The height of the wall that they carry.
const TOP: f32 = 4.0;
/// Half the thickness of that wall.
const DEPTH: f32 = 0.26;

fn tiled_material([colour, normals]: [Texture; 2], repeats: f32, roughness: f32) -> Material {
    let tiled =
        |texture: Texture| Some(TextureRef { transform: Affine2::from_scale(Vec2::splat(repeats)), ..texture.into() });
    Material { base_colour_texture: tiled(colour), normal_texture: tiled(normals), roughness, ..Material::default() }
}

pub fn build(builder: &mut SceneBuilder, marble: usize, brass: usize) -> Result<()> {
    let paving = builder.material(tiled_material(textures::paving()?, 10.0, 0.5));
    builder.shape(ROOT, shapes::plane(Vec2::splat(24.0)), paving, at(CORNER.x + 11.6, 0.0, CORNER.z + 11.6))?;

    let masonry = builder.material(tiled_material(textures::masonry()?, 1.0, 0.9));
    let roof = builder.dielectric([0.42, 0.15, 0.08], 0.7);
    let cloth = Material { alpha: AlphaMode::Mask(0.5), double_sided: true, roughness: 0.9, ..Material::default() };
    let cloth = builder.material(Material { base_colour_texture: Some(textures::banner()?.into()), ..cloth });
    let arch = Geometry::new(arch())?;
    let column = Geometry::new(column())?;
    let banner = Geometry::new(banner())?;
    let baluster = [[0.05, 0.72], [0.035, 0.6], [0.045, 0.45], [0.075, 0.3], [0.07, 0.22], [0.04, 0.12]];
    let baluster = Geometry::new(shapes::lathe(&outline(&baluster), 10))?;
    // Each arcade runs along its own X, and the second is the first mirrored across the corner.
    let mirrored = Mat4::from_rotation_y(FRAC_PI_2) * Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    for (side, turn) in [Mat4::IDENTITY, mirrored].into_iter().enumerate() {
        let arcade = builder.node(ROOT, Mat4::from_translation(CORNER) * turn);
        let start = if side == 0 { -0.4 } else { 0.4 };
        let end = BAY * BAYS as f32;
        builder.block(arcade, marble, [start, TOP, -0.4], [end, TOP + 0.14, 0.4]);
        builder.block(arcade, roof, [start * 1.25, TOP + 0.14, -0.5], [end, TOP + 0.24, 0.5]);
        builder.block(arcade, marble, [start, 0.0, -0.4], [end, 0.12, 0.4]);
        builder.block(arcade, marble, [0.0, 0.72, -0.1], [end, 0.8, 0.1]);
        for bay in 0..BAYS {
            let x = BAY * bay as f32;
            builder.mesh(arcade, &arch, masonry, at(x + BAY / 2.0, 0.0, 0.0));
            builder.mesh(arcade, &column, marble, at(x + BAY * side as f32, 0.0, 0.0));
            for post in 1..8 {
                builder.mesh(arcade, &baluster, marble, at(x + BAY * post as f32 / 8.0, 0.0, 0.0));
            }
            if bay % 2 == 1 - side as u32 {
                let pole = builder.node(arcade, at(x + BAY, TOP - 0.15, DEPTH + 0.2));
                builder.block(pole, brass, [-0.4, -0.015, -0.015], [0.4, 0.015, 0.015]);
                let node = builder.mesh(pole, &banner, cloth, Mat4::IDENTITY).node;
                builder.prefab.nodes[node].weights = vec![0.0; 2];
                builder.animate(node, Property::Weights, |angle| Vec2::from_angle(5.0 * angle + bay as f32).to_array());
            }
        }
    }
    builder.block(ROOT, masonry, [CORNER.x - DEPTH, SPRING, CORNER.z - DEPTH], [CORNER.x, TOP, CORNER.z]);
    Ok(())
}

/// One bay of wall over a round opening.
fn arch() -> GeometryData {
    // From the left foot of the opening, over it, to the right foot; `u` runs from 0 to 1.
    let rim = |u: f32| {
        let outwards = Vec2::from_angle(PI * (1.0 - ((u * 26.0 - 1.0) / 24.0).clamp(0.0, 1.0)));
        let x = if u == 0.0 || u == 1.0 { (u - 0.5) * BAY } else { outwards.x * ARCH_RADIUS };
        (Vec2::new(x, SPRING + outwards.y * ARCH_RADIUS), outwards)
    };
    let face =
        || grid([26, 1], |uv| (if uv.y == 0.0 { rim(uv.x).0.with_y(TOP) } else { rim(uv.x).0 }.extend(DEPTH), Vec3::Z));
    let soffit = grid([26, 1], |uv| (rim(uv.x).0.extend(DEPTH * (1.0 - 2.0 * uv.y)), -rim(uv.x).1.extend(0.0)));
    let mut arch = merged([(face(), Mat4::IDENTITY), (face(), Mat4::from_rotation_y(PI)), (soffit, Mat4::IDENTITY)]);
    let coordinates = |(point, normal): (&Vec3, &Vec3)| match normal.z.abs() > 0.5 {
        true => Vec2::new(point.x, TOP - point.y) / BAY,
        false => Vec2::new(point.z + 0.3, point.x.atan2(point.y - SPRING) * ARCH_RADIUS) / BAY,
    };
    arch.uvs[0] = arch.positions.iter().zip(&arch.normals).map(coordinates).collect();
    arch
}

fn column() -> GeometryData {
    let capital = [[0.27, 2.38], [0.25, 2.3], [0.18, 2.2], [0.16, 2.12], [0.19, 2.1], [0.19, 2.06], [0.15, 2.04]];
    let shaft = [[0.175, 1.2], [0.18, 0.48], [0.22, 0.45], [0.22, 0.4], [0.26, 0.36], [0.26, 0.3]];
    let slab = |height: f32| shapes::cuboid(Vec3::new(0.62, height, 0.62));
    let turned = shapes::lathe(&outline(&[&capital[..], &shaft].concat()), 24);
    merged([(turned, Mat4::IDENTITY), (slab(0.12), at(0.0, SPRING - 0.06, 0.0)), (slab(0.18), at(0.0, 0.21, 0.0))])
}

/// Its two morph targets are one wave, a quarter period apart. Weights that go round a circle make the wave travel.
fn banner() -> GeometryData {
    let mut cloth = grid([6, 16], |uv| (Vec3::new((uv.x - 0.5) * 0.62, -1.55 * uv.y, 0.0), Vec3::Z));
    let wave = |shift: f32| {
        let offset = |point: Vec3| Vec3::Z * 0.085 * point.y * (4.5 * point.y + 3.0 * point.x + shift).sin();
        let slope = |point: Vec3, along: Vec3| (offset(point - along * 0.01) - offset(point + along * 0.01)).z / 0.02;
        let tilt = |&point: &Vec3| Vec3::new(slope(point, Vec3::X), slope(point, Vec3::Y), 0.0);
        let positions = cloth.positions.iter().map(|&point| offset(point)).collect();
        MorphTarget { positions, normals: cloth.positions.iter().map(tilt).collect(), ..MorphTarget::default() }
    };
    cloth.morph_targets = vec![wave(0.0), wave(FRAC_PI_2)];
    cloth
}
