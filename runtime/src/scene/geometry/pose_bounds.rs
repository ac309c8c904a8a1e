//! Bounds that hold a geometry in any pose, at a cost that does not depend on its vertices.

use glam::{Mat4, Vec3};

use super::{GeometryData, MorphTarget};
use crate::Aabb;

/// What a skin's joints do to the winding of a geometry's triangles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handedness {
    Kept,
    Mirrored,
    /// Some joints mirror and some do not, so no one winding tells front from back.
    Mixed,
}

pub(super) struct PoseBounds {
    rest: Aabb,
    /// For each joint, the bounds of the rest positions of the vertices that it influences.
    joints: Vec<Aabb>,
    /// For each morph target, the bounds of its offsets.
    offsets: Vec<Aabb>,
}

impl PoseBounds {
    pub fn new(data: &GeometryData) -> Self {
        let mut joints = Vec::new();
        for set in &data.influences {
            for ((indices, weights), &position) in set.joints.iter().zip(&set.weights).zip(&data.positions) {
                for (&joint, _) in indices.iter().zip(weights.to_array()).filter(|&(_, weight)| weight > 0.0) {
                    let joint = usize::from(joint);
                    joints.resize(joints.len().max(joint + 1), Aabb::EMPTY);
                    joints[joint] = Aabb::around([position]).union(&joints[joint]);
                }
            }
        }
        let offsets = |target: &MorphTarget| {
            let unmoved = (target.positions.len() < data.positions.len()).then_some(Vec3::ZERO);
            Aabb::around(target.positions.iter().copied().chain(unmoved))
        };
        let offsets = data.morph_targets.iter().map(offsets).collect();
        Self { rest: Aabb::around(data.positions.iter().copied()), joints, offsets }
    }

    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// A joint is ignored if it influences no vertex, or is scaled to zero.
    pub fn handedness(&self, joints: &[Mat4]) -> Handedness {
        let used = self.joints.iter().zip(joints).filter(|(rest, _)| !rest.is_empty());
        let mut determinants = used.map(|(_, joint)| glam::Mat3A::from_mat4(*joint).determinant());
        if !determinants.clone().any(|determinant| determinant < 0.0) {
            Handedness::Kept
        } else if determinants.any(|determinant| determinant > 0.0) {
            Handedness::Mixed
        } else {
            Handedness::Mirrored
        }
    }

    pub fn posed(&self, joints: &[Mat4], morph_weights: &[f32]) -> Aabb {
        let mut low = Vec3::ZERO;
        let mut high = Vec3::ZERO;
        for (offsets, &weight) in self.offsets.iter().zip(morph_weights) {
            let a = offsets.min * weight;
            let b = offsets.max * weight;
            low += a.min(b);
            high += a.max(b);
        }
        let morphed = |rest: &Aabb| Aabb { min: rest.min + low, max: rest.max + high };
        if joints.is_empty() {
            return morphed(&self.rest);
        }
        let used = self.joints.iter().zip(joints).filter(|(rest, _)| !rest.is_empty());
        used.fold(Aabb::EMPTY, |all, (rest, joint)| all.union(&morphed(rest).transformed(joint)))
    }
}
