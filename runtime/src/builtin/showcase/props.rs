//! What stands in the courtyard: the pool and its armillary, the tree, the lantern and the brazier.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine2, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{outline, textures};
use crate::builtin::builder::{SceneBuilder, at, random};
use crate::shapes::{self, merged};
use crate::{AlphaMode, Emitter, Geometry, Light, Material, Result, TextureRef};

pub fn pool(builder: &mut SceneBuilder, place: usize, marble: usize, gold: usize) -> Result<()> {
    let rim = [
        [1.5, 0.05],
        [1.5, 0.4],
        [1.53, 0.44],
        [1.76, 0.44],
        [1.8, 0.4],
        [1.8, 0.35],
        [1.73, 0.31],
        [1.73, 0.1],
        [1.95, 0.1],
        [1.95, 0.0],
    ];
    builder.shape(place, shapes::lathe(&outline(&rim), 72), marble, Mat4::IDENTITY)?;
    let glaze = builder.dielectric([0.05, 0.42, 0.45], 0.4);
    builder.shape(place, shapes::cylinder(1.52, 0.1, 48), glaze, at(0.0, 0.05, 0.0))?;
    let water = Material { base_colour: Vec4::new(0.02, 0.2, 0.26, 0.48), roughness: 0.1, ..Material::default() };
    let water = builder.material(Material {
        alpha: AlphaMode::Blend,
        normal_texture: Some(textures::ripples()?.into()),
        ..water
    });
    let mut surface = shapes::lathe(&outline(&[[0.0, 0.0], [1.52, 0.0]]), 48);
    surface.uvs[0] = surface.positions.iter().map(|point| Vec2::new(point.x, point.z) / 3.04 + 0.5).collect();
    builder.shape(place, surface, water, at(0.0, 0.34, 0.0))?;

    let top =
        [[0.0, 1.15], [0.3, 1.15], [0.3, 1.08], [0.17, 1.0], [0.12, 0.88], [0.16, 0.72], [0.24, 0.58], [0.22, 0.48]];
    let pedestal = [&top[..], &[[0.36, 0.44], [0.4, 0.38], [0.4, 0.1]]].concat();
    builder.shape(place, shapes::lathe(&outline(&pedestal), 32), marble, Mat4::IDENTITY)?;
    let mut holder = builder.node(place, at(0.0, 2.1, 0.0));
    let steel = builder.metal([0.92, 0.94, 0.97], 0.12);
    builder.shape(holder, shapes::sphere(0.3, 48), steel, Mat4::IDENTITY)?;
    for (index, radius) in [0.92, 0.8, 0.68, 0.56].into_iter().enumerate() {
        let ring =
            builder.shape(holder, shapes::torus(radius, 0.036, 64), gold, Mat4::from_rotation_x(FRAC_PI_2))?.node;
        let axis = if index % 2 == 0 { Vec3::Z } else { Vec3::X };
        let rest = if index == 0 { Quat::from_rotation_x(FRAC_PI_2) } else { Quat::IDENTITY };
        builder
            .animate_rotation(ring, |angle| rest * Quat::from_axis_angle(axis, angle + [-0.3, 1.1, 0.9, 1.0][index]));
        holder = ring;
    }
    Ok(())
}

pub fn tree(builder: &mut SceneBuilder, place: usize, marble: usize) -> Result<()> {
    let bark = builder.dielectric([0.11, 0.065, 0.045], 0.9);
    let soil = builder.dielectric([0.05, 0.06, 0.025], 1.0);
    let kerb = [[0.75, 0.1], [0.75, 0.3], [0.92, 0.3], [0.92, 0.0]];
    builder.shape(place, shapes::lathe(&outline(&kerb), 40), marble, Mat4::IDENTITY)?;
    builder.shape(place, shapes::cylinder(0.76, 0.2, 24), soil, at(0.0, 0.1, 0.0))?;

    // Each pending limb has a seed, the transform of its base and a length. The short ones bear the leaves.
    let mut pending = vec![(1, Mat4::IDENTITY, 1.7_f32)];
    let mut limbs = Vec::new();
    let mut sprays = Vec::new();
    while let Some((number, base, length)) = pending.pop() {
        let girth = 0.075 * length * length.min(1.2);
        limbs.push((shapes::lathe(&outline(&[[0.0, length + girth], [girth * 0.68, length], [girth, 0.0]]), 10), base));
        let tip = base * at(0.0, length, 0.0);
        let roll = |salt: u32| random(number * 131 + salt);
        if length > 0.7 {
            pending.extend((0..3).map(|fork| {
                let around = Mat4::from_rotation_y(TAU * (fork as f32 + 0.5 * roll(fork)) / 3.0);
                (number * 3 + fork, tip * around * Mat4::from_rotation_x(0.45 + 0.3 * roll(fork + 3)), length * 0.68)
            }));
        }
        for spray in (0..if length < 1.0 { 22 } else { 0 }).map(|spray| 6 + spray * 5) {
            let offset = (Vec3::new(roll(spray), roll(spray + 1), roll(spray + 2)) - 0.5) * Vec3::new(1.0, 0.7, 1.0);
            let turn = Quat::from_rotation_y(TAU * roll(spray + 3)) * Quat::from_rotation_x(-1.5 * roll(spray + 4));
            sprays.push(Mat4::from_rotation_translation(turn, tip.w_axis.truncate() + offset));
        }
    }
    builder.shape(place, merged(limbs), bark, Mat4::IDENTITY)?;
    let leaves = Material { alpha: AlphaMode::Mask(0.5), double_sided: true, ..Material::default() };
    let leaves = Material { base_colour_texture: Some(textures::leaves()?.into()), ..leaves };
    for (tint, colour) in
        [[0.8, 0.13, 0.04], [0.9, 0.3, 0.05], [0.62, 0.06, 0.05]].map(Vec3::from).into_iter().enumerate()
    {
        // The glow stands in for the light that comes through a leaf.
        let material =
            builder.material(Material { base_colour: colour.extend(1.0), emissive: colour * 0.07, ..leaves.clone() });
        let cards = sprays.iter().skip(tint).step_by(3).map(|&spray| (shapes::quad(Vec2::splat(0.5)), spray));
        builder.shape(place, merged(cards), material, Mat4::IDENTITY)?;
    }
    Ok(())
}

/// A pierced ball on the floor, which throws its stars all around.
pub fn lantern(builder: &mut SceneBuilder, place: usize, brass: usize) -> Result<()> {
    let stars = TextureRef { transform: Affine2::from_scale(Vec2::new(12.0, 6.0)), ..textures::piercing()?.into() };
    let sheet = Material { metallic: 1.0, roughness: 0.5, ..Material::coloured(Vec3::new(0.35, 0.2, 0.08)) };
    let sheet = builder.material(Material {
        base_colour_texture: Some(stars),
        alpha: AlphaMode::Mask(0.5),
        double_sided: true,
        ..sheet
    });
    let ball = builder.shape(place, shapes::sphere(0.3, 48), sheet, at(0.0, 0.95, 0.0))?.node;
    builder.animate_rotation(ball, |angle| Quat::from_rotation_y(angle / 4.0));
    let stand = [[0.0, 0.66], [0.06, 0.66], [0.025, 0.58], [0.02, 0.2], [0.05, 0.08], [0.18, 0.03], [0.18, 0.0]];
    builder.shape(place, shapes::lathe(&outline(&stand), 24), brass, Mat4::IDENTITY)?;
    builder.shape(
        ball,
        shapes::lathe(&outline(&[[0.0, 0.45], [0.025, 0.34], [0.08, 0.29]]), 16),
        brass,
        Mat4::IDENTITY,
    )?;
    let flame = Light { colour: Vec3::new(1.0, 0.6, 0.25), range: Some(7.0), ..Light::point(Vec3::Y * 0.98, 13.0) };
    let flame = builder.light(place, "lantern", flame);
    let glow = builder.emissive([9.0, 5.0, 1.5]);
    builder.shape(flame, shapes::sphere(0.08, 16), glow, Mat4::IDENTITY)?.cast_shadows = false;
    Ok(())
}

pub fn brazier(builder: &mut SceneBuilder, place: usize, brass: usize) -> Result<()> {
    let bowl = [[0.0, 0.9], [0.36, 0.96], [0.42, 1.0], [0.4, 0.92], [0.3, 0.8], [0.14, 0.73], [0.0, 0.72]];
    builder.shape(place, shapes::lathe(&outline(&bowl), 32), brass, Mat4::IDENTITY)?;
    let leg = Geometry::new(shapes::cylinder(0.022, 0.86, 10))?;
    for turn in [0.0, 1.0, 2.0].map(|third| Mat4::from_rotation_y(third * TAU / 3.0)) {
        builder.mesh(place, &leg, brass, turn * at(0.27, 0.41, 0.0) * Mat4::from_rotation_z(0.22));
    }
    let fire = Light { colour: Vec3::new(1.0, 0.45, 0.14), range: Some(9.0), ..Light::point(Vec3::Y * 1.4, 12.0) };
    builder.light(place, "fire", fire);
    let flames = Emitter {
        position: Vec3::Y * 0.98,
        radius: 0.17,
        velocity: Vec3::Y * 0.3,
        spread: 0.12,
        acceleration: Vec3::Y * 1.3,
        lifetime: 0.9,
        count: 420,
        size: 0.075,
        colours: [Vec4::new(0.5, 0.36, 0.05, 0.22), Vec4::new(0.3, 0.03, 0.0, 0.15)],
        ..Emitter::default()
    };
    let colours = [Vec4::new(3.0, 2.2, 0.4, 0.8), Vec4::new(2.0, 0.5, 0.05, 0.8)];
    let drift =
        Emitter { velocity: Vec3::Y * 0.9, spread: 0.35, acceleration: Vec3::new(0.16, 0.0, 0.0), ..flames.clone() };
    let sparks = Emitter { lifetime: 3.0, count: 140, size: 0.018, colours, seed: 1, ..drift };
    builder.prefab.emitters.extend([(place, flames), (place, sparks)]);
    Ok(())
}
