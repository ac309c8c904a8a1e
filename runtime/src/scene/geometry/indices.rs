//! The index lists that are drawn: one in vertex-cache order, and simpler ones for shadow views.

use std::ops::Range;

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::deviation::Surface;
use super::{GeometryData, Topology};

/// A large mesh is prepared in pieces of this many triangles, side by side.
const PIECE_TRIANGLES: usize = 1 << 15;
/// No shape is simplified by more than this share of its radius.
const COARSEST: f32 = 0.25;

/// One list within [`DrawIndices::all`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Level {
    pub range: Range<u32>,
    /// How far its surface may be from the real one.
    pub error: f32,
}

pub(crate) struct DrawIndices {
    pub all: Vec<u32>,
    /// The first has every vertex's own attributes. The rest are good for positions alone, and ever coarser.
    pub levels: Vec<Level>,
    /// Whether a skinned shape encloses a volume, and so has a second surface behind each first one.
    pub solid: bool,
}

impl DrawIndices {
    pub const MOST_LEVELS: usize = 10;

    pub fn new(data: &GeometryData) -> Self {
        let mut indices = Self { all: Vec::new(), levels: Vec::new(), solid: false };
        if data.topology != Topology::Triangles {
            indices.push([&data.indices[..]], 0.0);
            return indices;
        }
        let whole = data.indices.len() <= PIECE_TRIANGLES * 3;
        let pieces = data.indices.par_chunks(PIECE_TRIANGLES * 3);
        let pieces: Vec<_> = pieces.map(|piece| piece_levels(data, piece, whole)).collect();
        for level in 0..pieces.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = pieces.iter().map(|levels| &levels[level.min(levels.len() - 1)]);
            let error = parts.clone().map(|(_, error)| *error).fold(0.0, f32::max);
            indices.push(parts.map(|(part, _)| &part[..]), error);
        }
        indices.solid = !data.influences.is_empty() && is_closed(&data.indices, &data.positions) && volume(data) > 0.0;
        indices
    }

    fn push<'a>(&mut self, parts: impl IntoIterator<Item = &'a [u32]>, error: f32) {
        let start = self.all.len() as u32;
        parts.into_iter().for_each(|part| self.all.extend_from_slice(part));
        self.levels.push(Level { range: start..self.all.len() as u32, error });
    }
}

fn adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).expect("whole vertices")
}

/// The levels of one run of triangles, each with its error.
fn piece_levels(data: &GeometryData, piece: &[u32], whole: bool) -> Vec<(Vec<u32>, f32)> {
    // The optimiser's time grows with the highest index, so a piece gets a numbering of its own.
    let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |vertex: u32| {
        *numbers.entry(vertex).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        })
    };
    let local: Vec<u32> = piece.iter().map(|&vertex| number(vertex)).collect();
    let finished = |indices: &[u32]| {
        let mut ordered = meshopt::optimize_vertex_cache(indices, vertices.len());
        ordered.iter_mut().for_each(|index| *index = vertices[*index as usize]);
        ordered
    };
    let mut levels = vec![(finished(&local), 0.0)];
    if data.deforms() {
        return levels;
    }

    let positions: Vec<Vec3> = vertices.iter().map(|&vertex| data.positions[vertex as usize]).collect();
    let welded = meshopt::generate_shadow_indices(&local, &adapter(&positions));
    levels.push(if welded == local { levels[0].clone() } else { (finished(&welded), 0.0) });

    let limit = crate::Aabb::around(positions.iter().copied()).radius() * COARSEST;
    let borders = if whole { SimplifyOptions::None } else { SimplifyOptions::LockBorder };
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse | borders;
    let (mut current, mut error) = (Surface::new(&positions, welded), 0.0);
    while levels.len() < DrawIndices::MOST_LEVELS && current.indices.len() > 3 * 16 {
        let mut step = 0.0;
        let target = current.indices.len() / 6 * 3;
        let simpler =
            meshopt::simplify(&current.indices, &adapter(&positions), target, limit - error, options, Some(&mut step));
        if simpler.is_empty() || simpler.len() * 4 > current.indices.len() * 3 {
            break;
        }
        let simpler = Surface::new(&positions, simpler);
        error += current.deviation(&simpler, step);
        if error > limit {
            break;
        }
        levels.push((finished(&simpler.indices), error));
        current = simpler;
    }
    levels
}

/// Six times what a closed shape holds. One that is inside out, as an outline is, holds less than nothing.
fn volume(data: &GeometryData) -> f64 {
    let corner = |at: u32| data.positions[at as usize].as_dvec3();
    data.indices.chunks_exact(3).map(|at| corner(at[0]).dot(corner(at[1]).cross(corner(at[2])))).sum()
}

/// Whether each edge is crossed as often one way as the other, once vertices at one place are taken as one.
fn is_closed(indices: &[u32], positions: &[Vec3]) -> bool {
    let mut balance = FxHashMap::<(u32, u32), i32>::default();
    for corners in meshopt::generate_shadow_indices(indices, &adapter(positions)).chunks_exact(3) {
        for (from, to) in [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&crossings| crossings == 0)
}
