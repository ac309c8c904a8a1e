//! Three groups of samples on one chequered floor, each with a camera: metals, layered surfaces and glass.

use glam::{Affine2, Mat4, Vec2, Vec3, vec3};

use super::builder::{ROOT, SceneBuilder, at};
use crate::{
    Camera, Clearcoat, Environment, Geometry, Light, Material, Model, Projection, Result, Sheen, Texture, TextureRef,
    Transmission, shapes,
};

/// The distance between two groups of samples.
const GROUP_SPACING: f32 = 30.0;

pub fn samples() -> Result<Model> {
    let mut builder = SceneBuilder::new(1.0)?;
    let floor = builder.material(Material { base_colour_texture: Some(chequers()?), ..Material::default() });
    builder.shape(ROOT, shapes::plane(Vec2::splat(200.0)), floor, Mat4::IDENTITY)?;
    builder.light(ROOT, "sun", Light { colour: vec3(1.0, 0.96, 0.9), ..Light::sun(vec3(0.72, -1.0, -0.5), 2.2) });

    let ball = Geometry::new(shapes::sphere(0.5, 64))?;
    let ring = Geometry::new(shapes::torus(0.34, 0.16, 64))?;
    let groups = [("metals", metals()), ("layers", layers()), ("glass", glass())];
    for (index, (name, rows)) in groups.into_iter().enumerate() {
        let group = builder.node(ROOT, at(index as f32 * GROUP_SPACING, 0.0, 0.0));
        for (column, [behind, before]) in rows.into_iter().enumerate() {
            let across = 1.25 * (column as f32 - 1.5);
            let [behind, before] = [behind, before].map(|material| builder.material(material));
            builder.mesh(
                group,
                &ring,
                behind,
                at(across + 0.3, 0.5, -1.3) * Mat4::from_rotation_y(0.4) * Mat4::from_rotation_x(1.57),
            );
            builder.mesh(group, &ball, before, at(across, 0.5, 0.2));
        }
        let projection = Projection::Perspective { fov_y: 0.33, near: 0.5, far: None };
        let camera = Camera::looking_at(vec3(0.0, 3.0, 6.6), vec3(0.0, 0.45, -0.3));
        builder.camera(group, name, Camera { projection, first_cascade: 11.0, shadow_distance: 20.0, ..camera });
    }
    builder.finish(Environment::studio())
}

fn chequers() -> Result<TextureRef> {
    const SIZE: u32 = 256;
    let shade = |at: u32| {
        if (at % SIZE < SIZE / 2) == (at / SIZE < SIZE / 2) { [150, 150, 152, 255] } else { [104, 106, 112, 255] }
    };
    let texture = Texture::new([SIZE; 2], (0..SIZE * SIZE).flat_map(shade).collect())?;
    Ok(TextureRef { transform: Affine2::from_scale(Vec2::splat(200.0)), ..texture.into() })
}

fn surface(colour: Vec3, metallic: f32, roughness: f32) -> Material {
    Material { metallic, roughness, ..Material::coloured(colour) }
}

/// Silver behind gold, from polished to rough.
fn metals() -> [[Material; 2]; 4] {
    [0.05, 0.22, 0.42, 0.7]
        .map(|roughness| [vec3(0.95, 0.94, 0.9), vec3(1.0, 0.77, 0.34)].map(|colour| surface(colour, 1.0, roughness)))
}

/// Metallic paint without and with a clearcoat, and cloth without and with a sheen.
fn layers() -> [[Material; 2]; 4] {
    let paint = surface(vec3(0.55, 0.02, 0.02), 0.8, 0.5);
    let cloth = surface(vec3(0.02, 0.03, 0.16), 0.0, 1.0);
    let coated = Material { clearcoat: Clearcoat { strength: 1.0, ..Clearcoat::default() }, ..paint.clone() };
    let velvet =
        Material { sheen: Sheen { colour: vec3(0.3, 0.4, 0.9), roughness: 0.4, ..Sheen::default() }, ..cloth.clone() };
    [paint, coated, cloth, velvet].map(|material| [material.clone(), material])
}

/// A thin bubble, and solid glass that is clear, frosted and green, each in front of a painted ring.
fn glass() -> [[Material; 2]; 4] {
    let glass = |roughness, thickness, attenuation_colour| Material {
        transmission: Transmission {
            strength: 1.0,
            thickness,
            attenuation_colour,
            attenuation_distance: Some(0.5),
            ..Transmission::default()
        },
        double_sided: true,
        ..surface(Vec3::ONE, 0.0, roughness)
    };
    let paint = surface(vec3(0.85, 0.25, 0.03), 0.0, 0.4);
    [
        glass(0.0, 0.0, Vec3::ONE),
        glass(0.0, 0.45, Vec3::ONE),
        glass(0.3, 0.45, Vec3::ONE),
        glass(0.05, 0.45, vec3(0.25, 0.8, 0.45)),
    ]
    .map(|glass| [paint.clone(), glass])
}
