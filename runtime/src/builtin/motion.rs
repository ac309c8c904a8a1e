//! One room with either a caster or the light moving, for measuring what shadow reuse saves and what it costs.

use glam::{Mat4, Quat, Vec3};

use super::builder::{ROOT, SceneBuilder, at};
use crate::{Camera, Environment, Geometry, Light, Model, Result, shapes};

const LAMP: Vec3 = Vec3::new(0.0, 4.5, 0.0);
/// The number of rings. They hang in a sphere around the lamp, so that all six faces of its cube have as much to draw.
const RINGS: u32 = 1200;

#[derive(PartialEq)]
pub enum Moving {
    Caster,
    Light,
}

pub fn room(moving: Moving) -> Result<Model> {
    let mut builder = SceneBuilder::new(6.0)?;
    let plaster = builder.dielectric([0.62, 0.6, 0.57], 0.9);
    for (from, to) in [
        ([-7.0, -0.2, -5.0], [7.0, 0.0, 16.0]),
        ([-7.0, 9.0, -5.0], [7.0, 9.2, 16.0]),
        ([-7.0, 0.0, -5.2], [7.0, 9.0, -5.0]),
        ([-7.2, 0.0, -5.0], [-7.0, 9.0, 16.0]),
        ([7.0, 0.0, -5.0], [7.2, 9.0, 16.0]),
    ] {
        builder.block(ROOT, plaster, from, to);
    }

    let ring = Geometry::new(shapes::torus(0.085, 0.02, 24))?;
    let paints = [[0.75, 0.5, 0.15], [0.1, 0.35, 0.45], [0.7, 0.7, 0.7]].map(|colour| builder.dielectric(colour, 0.4));
    for index in 0..RINGS {
        // A golden spiral from the top, which leaves a hole at the bottom for the mover's shadow.
        let height = 1.0 - 1.88 * (index as f32 + 0.5) / RINGS as f32;
        let outwards = Quat::from_rotation_y(index as f32 * 2.399_963) * Quat::from_rotation_x(height.acos());
        let place = Mat4::from_rotation_translation(outwards, LAMP + outwards * Vec3::Y * 2.3);
        builder.mesh(ROOT, &ring, paints[index as usize % paints.len()], place);
    }

    let circle =
        |centre: Vec3, radius: f32| move |angle: f32| centre + Vec3::new(angle.cos(), 0.0, angle.sin()) * radius;
    let red = builder.dielectric([0.8, 0.08, 0.04], 0.35);
    let path = circle(Vec3::Y * 1.1, 0.9);
    let mover = builder.shape(ROOT, shapes::sphere(0.24, 24), red, Mat4::from_translation(path(0.0)))?.node;
    builder.name(mover, "mover");
    let lamp = Light { colour: Vec3::new(1.0, 0.88, 0.72), range: Some(30.0), ..Light::point(LAMP, 70.0) };
    let lamp = builder.light(ROOT, "lamp", lamp);
    let glow = builder.emissive([9.0, 7.0, 4.5]);
    builder.shape(lamp, shapes::sphere(0.14, 24), glow, at(0.0, 0.0, 0.0))?.cast_shadows = false;
    match moving {
        Moving::Caster => builder.animate_translation(mover, path),
        Moving::Light => builder.animate_translation(lamp, circle(LAMP, 0.7)),
    }
    builder.camera(ROOT, "main", Camera::looking_at(Vec3::new(2.5, 4.6, 13.5), Vec3::Y * 3.7));
    builder.finish(Environment::uniform(Vec3::new(0.1, 0.12, 0.17)))
}
