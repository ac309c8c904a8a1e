//! The evening sky and the hills, painted on unlit vertices.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3};

use crate::builtin::builder::{ROOT, SceneBuilder, random};
use crate::shapes::{self, grid};
use crate::{Material, Result};

pub fn build(builder: &mut SceneBuilder, towards_sun: Vec3) -> Result<()> {
    let paint = builder.material(Material { unlit: true, double_sided: true, ..Material::default() });
    let mut dome = shapes::sphere(300.0, 128);
    dome.colours = dome.normals.iter().map(|&direction| sky(direction, towards_sun).extend(1.0)).collect();
    builder.shape(ROOT, dome, paint, Mat4::IDENTITY)?.cast_shadows = false;

    // Each ring of hills is farther, higher in the picture and deeper in haze than the one before.
    for (ring, (radius, rise, haze)) in
        [(50.0, -0.04, 0.02), (80.0, -0.02, 0.1), (120.0, 0.0, 0.28), (180.0, 0.022, 0.55)].into_iter().enumerate()
    {
        let mut ridge = grid([480, 2], |uv| {
            let angle = TAU * uv.x.fract();
            let swell =
                |waves: u32| (waves as f32 * angle + TAU * random(waves + 100 * ring as u32)).sin() / waves as f32;
            let crest = rise + 0.11 * [11, 17, 29, 47, 83].map(swell).iter().sum::<f32>();
            (Vec3::new(angle.sin(), crest - 0.3 * uv.y.powi(3), angle.cos()) * radius, Vec3::Y)
        });
        let colour = |(point, uv): (&Vec3, &glam::Vec2)| {
            let mist = sky(point.with_y(0.0).normalize(), towards_sun) * Vec3::new(0.75, 0.55, 1.1);
            Vec3::new(0.03, 0.035, 0.11).lerp(mist, haze + 0.14 * uv.y).extend(1.0)
        };
        ridge.colours = ridge.positions.iter().zip(&ridge.uvs[0]).map(colour).collect();
        builder.shape(ROOT, ridge, paint, Mat4::IDENTITY)?.cast_shadows = false;
    }
    Ok(())
}

/// Gold at the horizon, through rose, to blue; the gold climbs higher towards the sun.
fn sky(direction: Vec3, towards_sun: Vec3) -> Vec3 {
    let glow = (0.5 + 0.5 * direction.dot(towards_sun)).powi(2);
    let height = direction.y.max(0.0) / (0.07 + 0.09 * glow);
    let low = Vec3::new(0.95, 0.42, 0.24).lerp(Vec3::new(1.0, 0.68, 0.28), glow);
    let middle = Vec3::new(0.62, 0.25, 0.32).lerp(low, (-1.2 * height * height).exp());
    Vec3::new(0.035, 0.075, 0.27).lerp(middle, (-0.45 * height * height).exp())
}
