//! Fields that are extreme in one way each.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Mat4, Quat, Vec2, Vec3, vec2};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};
use serde_json::json;

use super::shapes::{self, Shape};
use super::{Field, Glb, Motion};
use crate::method::Result;

const JOINTS: usize = 24;
const CHARACTER_HEIGHT: f32 = 1.8;
/// Characters share this many animations.
const GAITS: usize = 8;
const LARGE_TEXTURE: u32 = 2048;

/// The large field with this many casters, of which one in a hundred can move.
pub fn casters(count: usize, motion: Motion) -> Glb {
    Field { casters: count, movers: count / 100, ..Field::LARGE }.build(motion)
}

/// The large field with this many lights, including the sun. More lamps have shorter ranges, so that the same number
/// reach each point.
pub fn lights(count: usize) -> Glb {
    let lamp_columns = count.isqrt();
    let lamp_scale = Field::LARGE.lamp_columns as f32 / lamp_columns as f32;
    Field { lamps: count - 1, lamp_columns, lamp_scale, ..Field::LARGE }.build(Motion::Camera)
}

/// Swaying spindles of 3,000 triangles, each with a skeleton of its own.
pub fn characters(count: usize) -> Glb {
    let mut glb = Glb::new();
    let bone = CHARACTER_HEIGHT / (JOINTS - 1) as f32;
    let outline = shapes::arc(vec2(0.0, 0.5), 0.5, PI, 48).into_iter();
    let stretch = vec2(0.5, CHARACTER_HEIGHT);
    let body = shapes::lathe(
        32,
        &[outline.map(|[point, normal]| [point * stretch, (normal / stretch).normalize()]).collect()],
    );
    let mut joints = Vec::new();
    let mut weights = Vec::new();
    for [_, height, _] in &body.positions {
        let below = ((height / bone) as u16).min(JOINTS as u16 - 2);
        let fraction = (height / bone - f32::from(below)).clamp(0.0, 1.0);
        joints.extend([below, below + 1, 0, 0]);
        weights.push([1.0 - fraction, fraction, 0.0, 0.0]);
    }
    let mut primitive = glb.primitive(&body);
    primitive["attributes"]["JOINTS_0"] = glb.shorts(&joints, 4).into();
    primitive["attributes"]["WEIGHTS_0"] = glb.floats(&weights).into();
    let orange = glb.material([0.8, 0.4, 0.15], 0.5);
    let mesh = glb.mesh(primitive, orange);
    let inverse_bind = |joint: usize| Mat4::from_translation(Vec3::NEG_Y * bone * joint as f32).to_cols_array();
    let inverse_binds = glb.floats(&std::array::from_fn::<_, JOINTS, _>(inverse_bind));
    let gaits: [_; GAITS] = std::array::from_fn(|gait| {
        glb.looping(120, |angle| Quat::from_rotation_z(0.05 * (5.0 * angle + gait as f32).sin()).to_array())
    });

    Field { casters: count, ..Field::SMALL }.build_with(glb, Motion::Static, |glb, index, position, rng| {
        // The joints are added from the head down, since a parent needs the index of its child.
        let mut chain: Vec<usize> = Vec::new();
        for joint in (0..JOINTS).rev() {
            let node = chain.first().map_or(json!({}), |child| json!({ "children": [child] }));
            chain.insert(0, glb.node(node, if joint == 0 { Vec3::ZERO } else { Vec3::Y * bone }, Quat::IDENTITY));
            glb.animate(chain[0], "rotation", gaits[index % GAITS]);
        }
        let skin = glb.add("skins", json!({ "joints": chain, "inverseBindMatrices": inverse_binds }));
        let body = glb.node(json!({ "mesh": mesh, "skin": skin }), Vec3::ZERO, Quat::IDENTITY);
        glb.node(json!({ "children": [chain[0], body] }), position, Quat::from_rotation_y(TAU * rng.f32()))
    })
}

/// One ribbed ring, which turns under the lights.
pub fn one_mesh(triangles: usize) -> Glb {
    let mut glb = Glb::new();
    let side = (triangles / 2).isqrt() as u32;
    let rib = |[point, normal]: [Vec2; 2]| {
        let (height, slope) = (40.0 * normal.to_angle()).sin_cos();
        [point + 0.03 * height * normal, (normal - 0.8 * slope * normal.perp()).normalize()]
    };
    let ring = shapes::lathe(side, &[shapes::arc(vec2(7.0, 1.6), 1.5, TAU, side).into_iter().map(rib).collect()]);
    let primitive = glb.primitive(&ring);
    let blue = glb.material([0.2, 0.4, 0.7], 0.4);
    let mesh = glb.mesh(primitive, blue);
    Field { casters: 1, ..Field::SMALL }
        .build_with(glb, Motion::All, |glb, _, position, _| glb.node(json!({ "mesh": mesh }), position, Quat::IDENTITY))
}

/// Boxes that each have a material and a texture of their own.
pub fn textured(count: usize, texture_size: u32) -> Result<Glb> {
    let mut glb = Glb::new();
    let mut rng = Rng::with_seed(2);
    let block @ Shape { positions, .. } = &shapes::block(0.4, 0.0, 0.8);
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let primitive = glb.textured_primitive(block, &corners.repeat(positions.len() / corners.len()));
    let mut meshes = Vec::new();
    for _ in 0..count {
        let view = glb.view(&noisy_png(texture_size, &mut rng)?);
        let image = glb.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let texture = glb.add("textures", json!({ "source": image }));
        let material = glb.material([1.0; 3], rng.f32());
        glb.document["materials"][material]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": texture });
        meshes.push(glb.mesh(primitive.clone(), material));
    }
    let field = Field { casters: count, ..if count < 500 { Field::SMALL } else { Field::LARGE } };
    Ok(field.build_with(glb, Motion::Camera, |glb, index, position, _| {
        glb.node(json!({ "mesh": meshes[index] }), position, Quat::IDENTITY)
    }))
}

/// A file of at least this many megabytes, nearly all of them in large PNG images.
pub fn texture_megabytes(megabytes: usize) -> Result<Glb> {
    let each = noisy_png(LARGE_TEXTURE, &mut Rng::with_seed(3))?.len();
    textured((megabytes * 1_000_000).div_ceil(each), LARGE_TEXTURE)
}

/// A chequer in one colour, with enough noise to compress as badly as a photograph.
fn noisy_png(size: u32, rng: &mut Rng) -> Result<Vec<u8>> {
    let colour = [(); 3].map(|()| rng.u8(40..220));
    let image = RgbImage::from_fn(size, size, |x, y| {
        let dark = (x * 4 / size + y * 4 / size) % 2;
        Rgb(colour.map(|channel| (channel >> dark) + rng.u8(..16)))
    });
    let mut png = Vec::new();
    image.write_with_encoder(PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Sub))?;
    Ok(png)
}
