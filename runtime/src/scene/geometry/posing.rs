//! Morphing and skinning on the CPU.

use glam::{Mat4, Vec3};

use super::{Geometry, Handedness};

impl Geometry {
    /// Returns its positions after morphing, skinning and a transform.
    pub(crate) fn posed_positions(&self, joints: &[Mat4], morph_weights: &[f32], transform: &Mat4) -> Vec<Vec3> {
        let data = self.data();
        let mut vertices = data.positions.clone();
        for (target, &weight) in data.morph_targets.iter().zip(morph_weights).filter(|(_, weight)| **weight != 0.0) {
            for (entry, offset) in target.positions.iter().enumerate() {
                vertices[target.vertex_of(entry)] += offset * weight;
            }
        }
        for (index, vertex) in vertices.iter_mut().enumerate() {
            if !joints.is_empty() {
                let influences = data
                    .influences
                    .iter()
                    .flat_map(|set| set.joints[index].into_iter().zip(set.weights[index].to_array()));
                let weighted =
                    |(joint, weight)| Some(joints.get(usize::from(joint))?.transform_point3(*vertex) * weight);
                *vertex = influences.filter_map(weighted).sum();
            }
            *vertex = transform.transform_point3(*vertex);
        }
        vertices
    }

    /// Returns 1 if its front faces are counter-clockwise in this pose, -1 if they are clockwise, and `None` if mixed.
    pub(crate) fn winding(&self, joints: &[Mat4], transform: &Mat4) -> Option<f32> {
        let own = if glam::Mat3A::from_mat4(*transform).determinant() < 0.0 { -1.0 } else { 1.0 };
        match self.handedness(joints) {
            Handedness::Kept => Some(own),
            Handedness::Mirrored => Some(-own),
            Handedness::Mixed => None,
        }
    }
}
