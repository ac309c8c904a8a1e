//! A set of a geometry's triangles that is simplified on its own: a small mesh, or one piece of a large one.

use glam::Vec3;
use meshopt::VertexDataAdapter;
use rustc_hash::FxHashMap;

use super::GeometryData;
use crate::Aabb;

/// Vertices that are closer than about this fraction of the radius count as having the same position.
const WELD_DISTANCE: f32 = 1.0 / (1 << 19) as f32;

/// Triangles with their own numbering of the vertices, since meshoptimizer's time grows with the highest index.
pub(super) struct LocalMesh {
    /// The geometry's index of each vertex.
    pub vertices: Vec<u32>,
    pub positions: Vec<Vec3>,
    /// Indices into `vertices` and `positions`.
    pub indices: Vec<u32>,
    pub bounds: Aabb,
}

/// One level of detail of a piece, before it has a place in the geometry's index list.
#[derive(Clone)]
pub(super) struct SimplifiedMesh {
    /// The geometry's own indices, in vertex-cache order.
    pub indices: Vec<u32>,
    /// How far its surface may be from the original.
    pub error: f32,
}

impl LocalMesh {
    pub fn new(data: &GeometryData, indices: impl Iterator<Item = u32>) -> Self {
        let mut vertices = Vec::new();
        let mut local_indices = FxHashMap::default();
        let renumber = |vertex: u32| {
            *local_indices.entry(vertex).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let indices = indices.map(renumber).collect();
        let positions: Vec<Vec3> = vertices.iter().map(|&vertex| data.positions[vertex as usize]).collect();
        Self { bounds: Aabb::around(positions.iter().copied()), vertices, positions, indices }
    }

    /// Orders some triangles of local indices for the vertex cache, and gives them the geometry's indices again.
    pub fn level(&self, indices: &[u32], error: f32) -> SimplifiedMesh {
        let mut indices = meshopt::optimize_vertex_cache(indices, self.vertices.len());
        indices.iter_mut().for_each(|index| *index = self.vertices[*index as usize]);
        SimplifiedMesh { indices, error }
    }

    /// Returns the positions rounded to a fine grid. The two sides of a seam often differ only by rounding, and would
    /// leave a crack if they were simplified separately.
    pub fn snapped_positions(&self) -> Vec<Vec3> {
        let step = (self.bounds.radius() * WELD_DISTANCE).max(f32::MIN_POSITIVE);
        // Adding zero turns -0 into 0, since meshoptimizer compares bits.
        self.positions.iter().map(|position| (position / step).round() * step + 0.0).collect()
    }
}

/// Wraps positions for meshoptimizer.
pub(super) fn adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).expect("whole vertices")
}
