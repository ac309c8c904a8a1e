//! Geometry, which is validated and prepared for drawing once, and is immutable afterwards.

mod camera_levels;
mod data;
mod deviation;
mod indices;
mod occluder;
mod piece;
mod pose_bounds;
mod posing;
mod shadow_levels;
mod tangents;
mod update;

use std::fmt;
use std::sync::Arc;

pub(crate) use camera_levels::CameraPiece;
pub use data::{GeometryData, Influences, MorphTarget, Topology};
use glam::{Mat4, Vec4};
pub(crate) use indices::DrawIndices;
pub(crate) use occluder::Occluder;
pub(crate) use pose_bounds::Handedness;
use pose_bounds::PoseBounds;
pub use update::Vertices;

use super::table::next_serial;
use crate::{Aabb, Result};

/// An immutable shape. A clone is cheap and is the same geometry; [`with_vertices`](Self::with_vertices) makes a
/// changed one.
///
/// So a geometry's identity is also its revision, and no shadow can outlive an edit of it.
///
/// ```
/// use shaderpact_runtime::glam::Vec3;
/// use shaderpact_runtime::{Geometry, GeometryData};
///
/// let triangle = Geometry::new(GeometryData { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], ..Default::default() })?;
/// assert_eq!(triangle.data().indices, [0, 1, 2]);
/// # Ok::<(), shaderpact_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Geometry(Arc<Prepared>);

struct Prepared {
    serial: u64,
    data: GeometryData,
    indices: DrawIndices,
    bounds: PoseBounds,
    all_tangents: bool,
}

impl Geometry {
    /// Checks the data, orders its triangles for the vertex cache, and makes simpler versions of it.
    pub fn new(mut data: GeometryData) -> Result<Self> {
        data.check_and_complete()?;
        let indices = DrawIndices::new(&data);
        Ok(Self::from_parts(data, indices))
    }

    fn from_parts(data: GeometryData, indices: DrawIndices) -> Self {
        let bounds = PoseBounds::new(&data);
        let has_direction = |tangent: &Vec4| tangent.truncate().try_normalize().is_some();
        let all_tangents = !data.tangents.is_empty() && data.tangents.iter().all(has_direction);
        Self(Arc::new(Prepared { serial: next_serial(), data, indices, bounds, all_tangents }))
    }

    /// The data that it was made from, with indices filled in and each vertex's joint weights scaled to sum to one.
    pub fn data(&self) -> &GeometryData {
        &self.0.data
    }

    pub(crate) fn draw_indices(&self) -> &DrawIndices {
        &self.0.indices
    }

    /// Returns one more than the index of the highest joint that has any weight.
    pub(crate) fn joint_count(&self) -> usize {
        self.0.bounds.joint_count()
    }

    /// Whether it lies in one of its own axis planes in every pose, so that no triangle can be behind another.
    pub(crate) fn is_flat(&self) -> bool {
        !self.data().deforms() && self.posed_bounds(&[], &[]).half_size().min_element() == 0.0
    }

    /// Whether every vertex has a tangent that is not zero.
    pub(crate) fn has_all_tangents(&self) -> bool {
        self.0.all_tangents
    }

    pub(crate) fn handedness(&self, joints: &[Mat4]) -> Handedness {
        self.0.bounds.handedness(joints)
    }

    pub(crate) fn posed_bounds(&self, joints: &[Mat4], morph_weights: &[f32]) -> Aabb {
        self.0.bounds.posed(joints, morph_weights)
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Geometry {}

impl std::hash::Hash for Geometry {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.serial.hash(state);
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Geometry({}, {} vertices)", self.0.serial, self.0.data.positions.len())
    }
}
