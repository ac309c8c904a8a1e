//! The default scene: dancers in a courtyard at sunset.

mod architecture;
mod backdrop;
mod figures;
mod props;
mod textures;

use glam::{Vec2, Vec3};

use super::builder::{ROOT, SceneBuilder, at};
use crate::{Camera, Environment, Light, Model, Projection, Result};

pub fn courtyard() -> Result<Model> {
    let mut builder = SceneBuilder::new(16.0)?;
    let marble = builder.dielectric([0.74, 0.66, 0.57], 0.55);
    let gold = builder.metal([1.0, 0.66, 0.24], 0.42);
    let brass = builder.metal([0.6, 0.38, 0.16], 0.4);
    architecture::build(&mut builder, marble, brass)?;
    let [pool, tree, lantern, brazier] =
        [(-0.5, -2.1), (3.7, -3.7), (4.7, 2.6), (-3.6, 2.5)].map(|(x, z)| builder.node(ROOT, at(x, 0.0, z)));
    props::pool(&mut builder, pool, marble, gold)?;
    props::tree(&mut builder, tree, marble)?;
    props::lantern(&mut builder, lantern, brass)?;
    props::brazier(&mut builder, brazier, brass)?;

    let dancer = figures::Dancer::new()?;
    let skin = builder.dielectric([0.55, 0.32, 0.2], 0.6);
    for (x, z, robe, phase) in [
        (-0.3, 4.3, [0.62, 0.035, 0.03], 0.3),
        (3.1, 0.3, [0.85, 0.82, 0.76], 2.9),
        (-0.55, 1.5, [0.03, 0.25, 0.42], 0.9),
    ] {
        let place = builder.node(ROOT, at(x, 0.0, z));
        let robe = builder.dielectric(robe, 0.7);
        dancer.add(&mut builder, place, [robe, skin, gold], phase);
    }

    let sun = Light { colour: Vec3::new(1.0, 0.62, 0.3), ..Light::sun(Vec3::new(1.0, -0.33, -0.2), 12.0) };
    backdrop::build(&mut builder, -sun.direction.normalize())?;
    builder.light(ROOT, "sun", sun);
    let from = Vec3::new(4.5, 4.6, 10.5);
    let to = Vec3::new(0.2, 1.5, 0.4);
    let spot =
        Light { colour: Vec3::new(0.8, 0.86, 1.0), range: Some(19.0), ..Light::spot(from, to - from, 0.3, 210.0) };
    builder.light(ROOT, "spot", spot);

    let projection = Projection::Perspective { fov_y: 0.62, near: 0.1, far: None };
    let camera = Camera::looking_at(Vec3::new(5.6, 2.8, 10.4), Vec3::new(-0.2, 1.35, -0.6));
    builder.camera(ROOT, "main", Camera { projection, first_cascade: 10.0, shadow_distance: 32.0, ..camera });
    builder.finish(Environment {
        sky: Vec3::new(0.02, 0.07, 0.24),
        horizon: Vec3::new(0.36, 0.26, 0.3),
        ground: Vec3::new(0.17, 0.1, 0.08),
        background: None,
        occlusion_radius: 0.45,
        soft_boxes: 0.0,
        ..Environment::default()
    })
}

fn outline(points: &[[f32; 2]]) -> Vec<Vec2> {
    points.iter().map(|&point| point.into()).collect()
}
