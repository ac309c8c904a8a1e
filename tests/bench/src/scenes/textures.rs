//! The levels' own textures, each a function of the texture coordinates that repeats.

use std::f32::consts::TAU;
use std::io::Cursor;

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::Glb;
use crate::method::Result;

const SIZE: u32 = 1024;

/// A function from texture coordinates to an sRGB colour, with a height or an alpha in `w`.
pub type Pattern = fn(Vec2) -> Vec4;

/// Gives a material a base colour texture, and a normal texture from the pattern's heights.
pub fn apply(glb: &mut Glb, material: usize, pattern: Pattern) -> Result<()> {
    let colour = texture(glb, |uv| pattern(uv).with_w(1.0))?;
    let normal = texture(glb, |uv| {
        let rise = |axis: Vec2| pattern(uv + axis / SIZE as f32).w - pattern(uv).w;
        (vec3(-rise(Vec2::X), rise(Vec2::Y), 0.15).normalize() * 0.5 + 0.5).extend(1.0)
    })?;
    let material = &mut glb.document["materials"][material];
    material["pbrMetallicRoughness"]["baseColorTexture"] = colour;
    material["normalTexture"] = normal;
    Ok(())
}

/// Makes a material two-sided, with holes where the pattern's alpha is low.
pub fn apply_cut_out(glb: &mut Glb, material: usize, pattern: Pattern) -> Result<()> {
    let colour = texture(glb, pattern)?;
    let material = &mut glb.document["materials"][material];
    material["pbrMetallicRoughness"]["baseColorTexture"] = colour;
    material["alphaMode"] = "MASK".into();
    material["doubleSided"] = true.into();
    Ok(())
}

fn texture(glb: &mut Glb, texel: impl Fn(Vec2) -> Vec4) -> Result<Value> {
    let pixel = |x, y| Rgba(texel(vec2(x as f32, y as f32) / SIZE as f32).to_array().map(|part| (part * 255.0) as u8));
    let mut png = Cursor::new(Vec::new());
    RgbaImage::from_fn(SIZE, SIZE, pixel).write_to(&mut png, ImageFormat::Png)?;
    let view = glb.view(png.get_ref());
    let image = glb.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
    Ok(json!({ "index": glb.add("textures", json!({ "source": image })) }))
}

/// Returns tiling noise between about -1 and 1.
fn noise(uv: Vec2) -> f32 {
    let waves = [vec2(3.0, 5.0), vec2(-11.0, 7.0), vec2(19.0, 29.0), vec2(-53.0, 37.0), vec2(83.0, 101.0)];
    waves.iter().fold(0.0, |sum, wave| sum + 0.3 * (TAU * wave.dot(uv) + 3.0 * sum).sin())
}

pub fn brick(uv: Vec2) -> Vec4 {
    let course = uv.y * 16.0;
    let within = vec2(uv.x * 8.0 + course.floor() / 2.0, course).fract_gl() - 0.5;
    let face = ((0.5 - within.abs()) * vec2(24.0, 12.0) - 0.5).min_element().clamp(0.0, 1.0);
    Vec3::splat(0.9).lerp(vec3(0.85, 0.55, 0.45) + 0.08 * noise(uv), face).extend(0.4 * face + 0.05 * noise(uv))
}

pub fn soil(uv: Vec2) -> Vec4 {
    vec3(0.45, 0.4, 0.25).lerp(vec3(0.35, 0.52, 0.22), 0.6 + 0.4 * noise(uv)).extend(0.15 * noise(uv))
}

pub fn leaves(uv: Vec2) -> Vec4 {
    let cell = uv * 5.0;
    let within = Vec2::from_angle(cell.floor().dot(vec2(1.3, 2.9))).rotate(cell.fract_gl() - 0.5);
    let is_leaf = (within * vec2(1.0, 1.45)).length() < 0.5 && (cell.floor() - 2.0).length() < 2.5;
    (vec3(0.25, 0.5, 0.18) + 0.08 * noise(uv)).extend(is_leaf.into())
}

pub fn blades(uv: Vec2) -> Vec4 {
    let across = uv.x * 7.0 + 0.4 * (uv.x - 0.5) * (uv.y - 1.0) * 7.0;
    let is_blade = (across.rem_euclid(1.0) - 0.5).abs() < 0.45 * uv.y - 0.06 * (across.floor() * 2.3).sin().abs();
    vec3(0.55, 0.68, 0.3).lerp(vec3(0.25, 0.42, 0.15), uv.y).extend(is_blade.into())
}
