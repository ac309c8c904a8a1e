//! The courtyard's procedural textures.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{FloatExt, IVec2, Mat2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::builtin::builder::random;
use crate::{Result, Texture};

/// Makes a square texture. `texel` returns colours as they are stored, which is sRGB for a base colour.
fn generate(size: u32, texel: impl Fn(Vec2) -> Vec4 + Sync) -> Result<Texture> {
    let pixel = |index: u32| {
        let uv = (Vec2::new((index % size) as f32, (index / size) as f32) + 0.5) / size as f32;
        texel(uv).to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
    };
    Texture::new([size; 2], (0..size * size).into_par_iter().map(pixel).collect::<Vec<_>>().into_flattened())
}

/// Makes a normal map from a height field, whose unit is the texture's width.
fn normal_map(size: u32, height: impl Fn(Vec2) -> f32 + Sync) -> Result<Texture> {
    let step = 1.0 / size as f32;
    generate(size, |uv| {
        let [here, right, below] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|offset| height(uv + offset * step));
        (Vec3::new(here - right, below - here, step).normalize() * 0.5 + 0.5).extend(1.0)
    })
}

/// Returns a random number from 0 to 1 for a cell of a grid that repeats every `period` cells.
fn cell_random(cell: IVec2, period: i32) -> f32 {
    random((cell.x.rem_euclid(period) + 977 * cell.y.rem_euclid(period) + 31 * period) as u32)
}

/// Tileable value noise, from 0 to 1.
fn noise(uv: Vec2, period: i32) -> f32 {
    let point = uv * period as f32;
    let cell = point.floor().as_ivec2();
    let inside = point - point.floor();
    let ease = inside * inside * (3.0 - 2.0 * inside);
    let row =
        |y| cell_random(cell + IVec2::new(0, y), period).lerp(cell_random(cell + IVec2::new(1, y), period), ease.x);
    row(0).lerp(row(1), ease.y)
}

fn ramp(value: f32, width: f32) -> f32 {
    (value / width).clamp(0.0, 1.0)
}

/// Octagons with small blue squares between them, four each way: the colour and the normals.
pub fn paving() -> Result<[Texture; 2]> {
    // The distance to the nearest joint, and whether the point is on a small square.
    let layout = |uv: Vec2| {
        let from_centre = ((uv * 4.0).fract() - 0.5).abs();
        let diagonal = (from_centre.element_sum() - 0.81) * FRAC_PI_4.cos();
        (if diagonal > 0.0 { diagonal } else { (0.5 - from_centre.max_element()).min(-diagonal) }, diagonal > 0.0)
    };
    let colour = generate(512, |uv| {
        let (joint, small) = layout(uv);
        let clay = Vec3::new(0.80, 0.72, 0.62).lerp(Vec3::new(0.72, 0.60, 0.50), cell_random((uv * 4.0).as_ivec2(), 4));
        let tile = if small {
            Vec3::new(0.13, 0.36, 0.44)
        } else {
            clay * (0.9 + 0.07 * noise(uv, 14) + 0.04 * noise(uv, 90))
        };
        Vec3::new(0.4, 0.36, 0.33).lerp(tile, ramp(joint - 0.004, 0.012)).extend(1.0)
    });
    Ok([colour?, normal_map(512, |uv| 0.0016 * ramp(layout(uv).0, 0.03) + 0.0012 * noise(uv, 24))?])
}

/// Courses of dressed stone, eight high: the colour and the normals.
pub fn masonry() -> Result<[Texture; 2]> {
    // The distance to the nearest joint, and the stone's own number.
    let layout = |uv: Vec2| {
        let point = Vec2::new(uv.x * 4.0 + 0.5 * (uv.y * 8.0).floor(), uv.y * 8.0);
        let inside = (0.5 - (point.fract() - 0.5).abs()) * Vec2::new(2.0, 1.0);
        (inside.min_element(), cell_random(IVec2::new(point.x as i32 % 4, point.y as i32), 8))
    };
    let colour = generate(256, |uv| {
        let (joint, stone) = layout(uv);
        let tone = Vec3::new(0.88, 0.79, 0.68).lerp(Vec3::new(0.81, 0.69, 0.58), stone);
        (tone * (0.93 + 0.07 * noise(uv, 30)) * (0.8 + 0.2 * ramp(joint, 0.05))).extend(1.0)
    });
    Ok([colour?, normal_map(256, |uv| 0.002 * ramp(layout(uv).0, 0.06) + 0.0008 * noise(uv, 40))?])
}

/// The normals of rings that spread from the middle.
pub fn ripples() -> Result<Texture> {
    normal_map(256, |uv| 0.0012 * (uv.distance(Vec2::splat(0.5)) * 90.0 + 5.0 * noise(uv, 7)).sin())
}

/// A spray of pointed leaves, pale so that a material can tint it.
pub fn leaves() -> Result<Texture> {
    let leaves: Vec<_> = (0..9)
        .map(|leaf| {
            let turn = Mat2::from_angle(leaf as f32 * 2.4);
            (turn.transpose(), 0.17 + 0.018 * leaf as f32, 0.78 + 0.22 * random(leaf))
        })
        .collect();
    generate(128, |uv| {
        let cover = |&(turn, reach, tone): &(Mat2, f32, f32)| {
            let point = turn * (uv - 0.5) - Vec2::X * reach;
            (0.075 * (1.0 - (point.x / 0.16).powi(2)) - point.y.abs(), tone)
        };
        let (inside, tone) = leaves.iter().map(cover).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        Vec3::splat(tone).extend(ramp(inside + 0.01, 0.02))
    })
}

/// Sheet metal pierced by a star, with a quarter hole at each corner.
pub fn piercing() -> Result<Texture> {
    generate(128, |uv| {
        let point = uv - 0.5;
        let square = |turn: f32| (Mat2::from_angle(turn) * point).abs().max_element() - 0.27;
        let corner = (point.abs() - 0.5).length() - 0.17;
        Vec3::ONE.extend(ramp(square(0.0).min(square(PI / 4.0)).min(corner) + 0.01, 0.02))
    })
}

/// A red cloth with a gold border and lozenge, cut to a swallow's tail.
pub fn banner() -> Result<Texture> {
    generate(256, |uv| {
        let across = (uv.x - 0.5).abs();
        let edge = (0.5 - across).min((0.86 + 0.28 * across - uv.y) * 2.0);
        let lozenge = across + (uv.y - 0.4).abs() * 1.7;
        let line = |distance: f32, width: f32| ramp(width - distance.abs(), 0.01);
        let gold = line(edge - 0.08, 0.025).max(line(lozenge - 0.26, 0.025)).max(line(lozenge, 0.12));
        Vec3::new(0.66, 0.11, 0.13).lerp(Vec3::new(0.95, 0.75, 0.35), gold).extend(ramp(edge + 0.02, 0.02))
    })
}
