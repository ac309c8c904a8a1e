//! Dancers in robes: each is one skeleton, with a skinned mesh for each of its materials.

use glam::{Mat4, Quat, Vec3, Vec4};

use super::outline;
use crate::builtin::builder::{SceneBuilder, at};
use crate::model::prefab::Skeleton;
use crate::shapes::{self, merged};
use crate::{Geometry, GeometryData, Influences, Result};

const HEM: u16 = 0;
const WAIST: u16 = 1;
const CHEST: u16 = 2;
const HEAD: u16 = 3;
/// The shoulders' joints. Each one's elbow is the next joint.
const SHOULDERS: [u16; 2] = [4, 6];
/// Each joint's parent and its place at rest, with the arms stretched along X.
const JOINTS: [(Option<u16>, [f32; 3]); 8] = [
    (None, [0.0, 0.0, 0.0]),
    (Some(HEM), [0.0, 0.9, 0.0]),
    (Some(WAIST), [0.0, 1.2, 0.0]),
    (Some(CHEST), [0.0, 1.46, 0.0]),
    (Some(CHEST), [0.13, 1.34, 0.0]),
    (Some(SHOULDERS[0]), [0.42, 1.34, 0.0]),
    (Some(CHEST), [-0.13, 1.34, 0.0]),
    (Some(SHOULDERS[1]), [-0.42, 1.34, 0.0]),
];

/// The shapes that all dancers share.
pub struct Dancer {
    robe: Geometry,
    skin: Geometry,
    trim: Geometry,
}

impl Dancer {
    pub fn new() -> Result<Self> {
        let bodice =
            [[0.0, 1.44], [0.06, 1.43], [0.13, 1.39], [0.16, 1.32], [0.155, 1.22], [0.125, 1.08], [0.115, 1.0]];
        let skirt =
            (1..=10).map(|row| row as f32 / 10.0).map(|down| [0.115 + 0.5 * down.powf(1.15), 1.0 - 0.86 * down]);
        let dress: Vec<_> = bodice.into_iter().chain(skirt).chain([[0.0, 0.3]]).collect();
        let mut dress = shapes::lathe(&outline(&dress), 72);
        for (point, normal) in dress.positions.iter_mut().zip(&mut dress.normals) {
            let outwards = point.with_y(0.0);
            let depth = (1.0 - point.y).max(0.0);
            let (sin, cos) = (9.0 * point.x.atan2(point.z)).sin_cos();
            *point += outwards * 0.11 * depth * sin + Vec3::Y * 0.05 * depth * outwards.length() * sin;
            *normal = (*normal - Vec3::Y.cross(outwards).normalize_or_zero() * 0.9 * depth * cos).normalize();
        }
        let sleeve = (0..=8)
            .map(|row| row as f32 / 8.0)
            .map(|along| [0.05 + 0.035 * (1.0 - along).powi(2), 0.66 - 0.58 * along]);
        let sleeve = outline(&[[0.0, 0.64]].into_iter().chain(sleeve).chain([[0.0, 0.06]]).collect::<Vec<_>>());
        let arms =
            [-1.0, 1.0].map(|side| at(0.0, 1.34, 0.0) * Mat4::from_rotation_z(side * std::f32::consts::FRAC_PI_2));
        let sleeves = arms.map(|arm| (shapes::lathe(&sleeve, 16), arm));
        let hands = arms.map(|arm| (shapes::sphere(0.045, 12), arm * at(0.0, 0.69, 0.0)));
        let legs = [-0.07, 0.07].map(|x| (shapes::cylinder(0.04, 0.4, 12), at(x, 0.2, 0.0)));
        let hat = [[0.0, 1.94], [0.045, 1.82], [0.11, 1.69], [0.2, 1.635], [0.24, 1.625], [0.0, 1.62]];
        let trim =
            [(shapes::lathe(&outline(&hat), 28), Mat4::IDENTITY), (shapes::torus(0.115, 0.028, 24), at(0.0, 1.0, 0.0))];
        Ok(Self {
            robe: skinned(merged(sleeves.into_iter().chain([(dress, Mat4::IDENTITY)])))?,
            skin: skinned(merged(
                hands.into_iter().chain(legs).chain([(shapes::sphere(0.11, 24), at(0.0, 1.55, 0.0))]),
            ))?,
            trim: skinned(merged(trim))?,
        })
    }

    /// Adds a dancer who turns on the spot, `phase` ahead in the dance. The materials are for the robe, skin and trim.
    pub fn add(&self, builder: &mut SceneBuilder, parent: usize, materials: [usize; 3], phase: f32) {
        let mut joints: Vec<(usize, Mat4)> = Vec::new();
        for (above, place) in JOINTS {
            let (node, bind) = above.map_or((parent, Mat4::IDENTITY), |above| joints[usize::from(above)]);
            let rest = Mat4::from_translation(place.into());
            joints.push((builder.node(node, bind * rest), rest.inverse()));
        }
        let node = |joint: u16| joints[usize::from(joint)].0;
        let beat = move |angle: f32| 4.0 * angle + phase;
        builder.animate_rotation(node(HEM), |angle| {
            Quat::from_rotation_y(2.0 * angle + phase * 0.25) * Quat::from_rotation_z(0.07 * beat(angle).cos())
        });
        for (joint, sway) in [(WAIST, -0.15), (CHEST, -0.13), (HEAD, -0.1)] {
            builder.animate_rotation(node(joint), |angle| Quat::from_rotation_z(sway * beat(angle).cos()));
        }
        for (shoulder, side) in SHOULDERS.into_iter().zip([1.0, -1.0]) {
            builder
                .animate_rotation(node(shoulder), |angle| Quat::from_rotation_z(side * 0.1 + 0.55 * beat(angle).cos()));
            builder.animate_rotation(node(shoulder + 1), |angle| {
                Quat::from_rotation_z(side * 0.45 + 0.35 * (beat(angle) - 0.6).cos())
            });
        }
        let skeleton = Some(builder.prefab.skeletons.len());
        builder.prefab.skeletons.push(Skeleton { joints });
        for (geometry, material) in [&self.robe, &self.skin, &self.trim].into_iter().zip(materials) {
            builder.mesh(parent, geometry, material, Mat4::IDENTITY).skeleton = skeleton;
        }
    }
}

/// Skins a shape, weighting each vertex to the two joints that it lies between.
fn skinned(mut shape: GeometryData) -> Result<Geometry> {
    let influence = |point: &Vec3| {
        let reach = point.x.abs();
        let shoulder = SHOULDERS[usize::from(point.x < 0.0)];
        let (from, to, share) = match point.y {
            1.445.. => (HEAD, HEAD, 0.0),
            1.2.. if reach > 0.3 => (shoulder, shoulder + 1, (reach - 0.34) / 0.16),
            1.2.. => (CHEST, shoulder, (reach - 0.1) / 0.14),
            0.95.. => (WAIST, CHEST, (point.y - 0.95) / 0.25),
            _ => (HEM, WAIST, (point.y - 0.3) / 0.65),
        };
        let share = f32::clamp(share, 0.0, 1.0);
        ([from, to, 0, 0], Vec4::new(1.0 - share, share, 0.0, 0.0))
    };
    let (joints, weights) = shape.positions.iter().map(influence).unzip();
    shape.influences = vec![Influences { joints, weights }];
    Geometry::new(shape)
}
