//! The examples of render layers.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec2, Vec3};

use super::builder::{ROOT, SceneBuilder, at};
use crate::{Camera, Environment, Geometry, Light, Model, Projection, RenderLayers, Result, shapes};

/// Outdoors is layer 0 and indoors is layer 1. The walls, the moon and the camera are on both.
pub fn house(lamp_layers: RenderLayers) -> Result<Model> {
    let mut builder = SceneBuilder::new(1.0)?;
    let both = RenderLayers::from([0, 1]);
    let grass = builder.dielectric([0.2, 0.34, 0.14], 1.0);
    let stone = builder.dielectric([0.45, 0.44, 0.42], 0.9);
    let needles = builder.dielectric([0.06, 0.2, 0.1], 0.9);
    let wood = builder.dielectric([0.42, 0.24, 0.11], 0.6);
    let ground = builder.shape(ROOT, shapes::plane(Vec2::splat(200.0)), grass, Mat4::IDENTITY)?.node;
    builder.name(ground, "ground");
    for step in 0..4 {
        let z = 3.0 + 0.9 * step as f32;
        builder.block(ROOT, stone, [-2.3, 0.0, z], [-1.1, 0.04, z + 0.65]);
    }
    let tiers = [[0.0, 3.4], [0.7, 2.0], [0.35, 2.0], [1.05, 0.6], [0.14, 0.6], [0.14, 0.0]].map(Vec2::from);
    let fir = Geometry::new(shapes::lathe(&tiers, 20))?;
    for (x, z) in [(-6.0, 0.8), (-5.6, -3.2), (6.2, -3.4), (1.0, -5.5)] {
        builder.mesh(ROOT, &fir, needles, at(x, 0.0, z));
    }

    // It has no roof, so that the rooms can be seen.
    builder.layers = both.clone();
    let plaster = builder.dielectric([0.74, 0.7, 0.62], 0.9);
    for (from, to) in [
        ([-4.0, 0.0, -2.6], [4.0, 2.2, -2.4]),
        ([-4.0, 0.0, -2.4], [-3.8, 2.2, 2.4]),
        ([3.8, 0.0, -2.4], [4.0, 2.2, 2.4]),
        ([-4.0, 0.0, 2.4], [4.0, 2.2, 2.6]),
        ([0.3, 0.0, -2.4], [0.45, 2.2, 0.4]),
    ] {
        builder.block(ROOT, plaster, from, to);
    }
    builder.block(ROOT, wood, [-2.15, 0.0, 2.6], [-1.25, 1.85, 2.65]);

    builder.layers = RenderLayers::layer(1);
    let floor = builder.block(ROOT, wood, [-3.8, 0.0, -2.4], [3.8, 0.06, 2.4]);
    builder.name(floor, "floor");
    let linen = builder.dielectric([0.8; 3], 0.9);
    let blue = builder.dielectric([0.1, 0.22, 0.5], 0.9);
    let red = builder.dielectric([0.55, 0.1, 0.07], 0.9);
    builder.block(ROOT, blue, [1.5, 0.06, -2.4], [3.0, 0.55, -0.3]);
    builder.block(ROOT, linen, [1.65, 0.55, -2.3], [2.85, 0.68, -1.8]);
    builder.block(ROOT, red, [-3.2, 0.06, -2.4], [-0.8, 0.5, -1.6]);
    builder.block(ROOT, red, [-3.2, 0.5, -2.4], [-0.8, 1.0, -2.15]);
    builder.shape(ROOT, shapes::cylinder(0.55, 0.5, 32), linen, at(-2.0, 0.31, -0.5))?;
    let bulb = Geometry::new(shapes::sphere(0.11, 20))?;
    let glow = builder.emissive([8.0, 5.5, 2.5]);
    for (x, z) in [(-2.0, 0.2), (2.3, 0.6)] {
        let lamp =
            Light { colour: Vec3::new(1.0, 0.72, 0.4), range: Some(12.0), ..Light::point(Vec3::new(x, 2.0, z), 16.0) };
        let lamp = builder.light(ROOT, "lamp", Light { cast_shadows: false, layers: lamp_layers.clone(), ..lamp });
        builder.mesh(lamp, &bulb, glow, Mat4::IDENTITY).cast_shadows = false;
    }

    let moon = Light {
        colour: Vec3::new(0.5, 0.65, 1.0),
        layers: both.clone(),
        ..Light::sun(Vec3::new(0.7, -1.0, -0.45), 0.3)
    };
    builder.light(ROOT, "moon", moon);
    let camera = Camera::looking_at(Vec3::new(4.2, 10.0, 8.4), Vec3::new(0.0, 0.3, 0.3));
    builder.camera(ROOT, "main", Camera { layers: both, first_cascade: 14.0, shadow_distance: 45.0, ..camera });
    builder.finish(Environment::default().scaled(0.1))
}

/// The player walks to and fro under a slatted roof, whose shadows cross the thing in their hands.
pub fn first_person() -> Result<Model> {
    let mut builder = SceneBuilder::new(12.0)?;
    let both = RenderLayers::from([0, 1]);
    let sand = builder.dielectric([0.52, 0.44, 0.33], 0.95);
    let plaster = builder.dielectric([0.75, 0.72, 0.66], 0.9);
    let wood = builder.dielectric([0.36, 0.2, 0.1], 0.7);
    let teal = builder.dielectric([0.07, 0.33, 0.36], 0.5);
    let ground = builder.shape(ROOT, shapes::plane(Vec2::splat(400.0)), sand, Mat4::IDENTITY)?.node;
    builder.name(ground, "ground");
    for z in (0..6).map(|bay| 4.0 - 3.6 * bay as f32) {
        for x in [-2.4, 2.4] {
            builder.block(ROOT, plaster, [x - 0.22, 0.0, z - 0.22], [x + 0.22, 3.0, z + 0.22]);
            builder.block(ROOT, wood, [x - 0.12, 3.0, z - 1.8], [x + 0.12, 3.2, z + 1.8]);
        }
        for slat in (0..4).map(|slat| z - 1.6 + 0.9 * slat as f32) {
            builder.block(ROOT, wood, [-3.0, 3.2, slat], [3.0, 3.26, slat + 0.42]);
        }
    }
    for (x, z, size) in [(-1.3, -6.5, 0.9), (1.2, -10.0, 1.1), (-5.0, -9.0, 1.6), (5.5, -13.0, 2.0)] {
        builder.block(ROOT, teal, [x - size / 2.0, 0.0, z - size / 2.0], [x + size / 2.0, size, z + size / 2.0]);
    }
    let sun = Light { colour: Vec3::new(1.0, 0.93, 0.82), ..Light::sun(Vec3::new(0.55, -1.0, -0.3), 3.4) };
    builder.light(ROOT, "sun", Light { layers: both.clone(), ..sun });
    let lamp =
        Light { colour: Vec3::new(1.0, 0.45, 0.15), range: Some(7.0), ..Light::point(Vec3::new(1.75, 2.3, -3.2), 5.0) };
    let lamp = builder.light(ROOT, "lamp", Light { layers: both, ..lamp });
    let glow = builder.emissive([8.0, 3.5, 1.0]);
    builder.shape(lamp, shapes::sphere(0.1, 20), glow, Mat4::IDENTITY)?.cast_shadows = false;

    builder.block(lamp, wood, [0.0, 0.1, -0.02], [0.45, 0.14, 0.02]);

    let head = builder.node(ROOT, at(0.0, 1.65, 1.0));
    builder.animate_translation(head, |angle| {
        Vec3::new(0.0, 1.65 + 0.015 * (16.0 * angle).sin(), 1.0 - 3.0 * angle.sin())
    });
    builder.animate_rotation(head, |angle| {
        Quat::from_rotation_y(0.12 * (2.0 * angle).sin()) * Quat::from_rotation_x(-0.08)
    });
    let lens = |fov_y, near| Projection::Perspective { fov_y, near, far: None };
    builder.camera(
        head,
        "main",
        Camera { projection: lens(1.1, 0.1), first_cascade: 5.0, shadow_distance: 50.0, ..Camera::default() },
    );

    builder.layers = RenderLayers::layer(1);
    let hand = builder.node(head, at(0.2, -0.17, -0.55) * Mat4::from_rotation_y(0.14));
    let shell = builder.dielectric([0.85, 0.3, 0.05], 0.45);
    let steel = builder.metal([0.75, 0.76, 0.8], 0.35);
    let body = [[0.0, 0.14], [0.032, 0.14], [0.05, 0.09], [0.058, 0.0], [0.054, -0.1], [0.04, -0.15], [0.0, -0.17]];
    let forwards = Mat4::from_rotation_x(-FRAC_PI_2);
    let body = builder.shape(hand, shapes::lathe(&body.map(Vec2::from), 32), shell, forwards)?.node;
    builder.name(body, "view-model");
    builder.shape(body, shapes::cylinder(0.016, 0.2, 20), steel, at(0.0, 0.22, 0.0))?;
    for (along, radius) in [(0.03, 0.056), (0.18, 0.04), (0.23, 0.033), (0.28, 0.026)] {
        builder.shape(body, shapes::torus(radius, 0.007, 32), steel, at(0.0, along, 0.0))?;
    }
    builder.block(hand, wood, [-0.02, -0.25, 0.05], [0.02, -0.03, 0.11]);
    let layers = RenderLayers::layer(1);
    let shadow_layers = RenderLayers::layer(0);
    let on_top =
        Camera { projection: lens(0.9, 0.01), order: 1, overlay: true, layers, shadow_layers, ..Camera::default() };
    builder.camera(head, "view-model", Camera { first_cascade: 1.0, shadow_distance: 4.0, ..on_top });
    builder.finish(Environment::default())
}

pub fn mismatch() -> Result<Model> {
    let mut builder = SceneBuilder::new(1.0)?;
    let grey = builder.dielectric([0.6; 3], 0.9);
    let orange = builder.dielectric([0.8, 0.35, 0.1], 0.6);
    builder.layers = RenderLayers::layer(1);
    let ground = builder.shape(ROOT, shapes::plane(Vec2::splat(100.0)), grey, Mat4::IDENTITY)?.node;
    builder.name(ground, "ground");
    for (name, layer, x) in [("matched", 1, -2.0), ("mismatched", 2, 0.8)] {
        builder.layers = RenderLayers::layer(layer);
        let block = builder.block(ROOT, orange, [x, 0.0, -0.5], [x + 1.0, 1.4, 0.5]);
        builder.name(block, name);
    }
    builder.light(
        ROOT,
        "sun",
        Light { layers: RenderLayers::layer(1), ..Light::sun(Vec3::new(0.8, -1.0, -0.55), 3.0) },
    );
    let camera = Camera::looking_at(Vec3::new(0.0, 3.6, 5.6), Vec3::new(0.0, 0.4, -0.2));
    builder.camera(ROOT, "main", Camera { layers: [1, 2].into(), first_cascade: 7.0, shadow_distance: 30.0, ..camera });
    builder.finish(Environment::default().scaled(0.5))
}
