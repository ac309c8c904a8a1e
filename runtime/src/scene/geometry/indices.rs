//! The index lists that are drawn: one in vertex-cache order, and simpler ones for shadow views and for cameras.

use std::ops::Range;

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::detail::{self, Detail, Part};
use super::deviation::Surface;
use super::{GeometryData, Topology};
use crate::Aabb;
use crate::spatial_index::bisect;

/// A large mesh is cut into compact pieces of this many triangles. A power of two.
const PIECE_TRIANGLES: usize = 1 << 15;
/// No shape is simplified by more than this share of its radius.
const COARSEST: f32 = 0.25;
/// Vertices within about this share of the radius are at one place.
const WELDED: f32 = 1.0 / (1 << 19) as f32;

/// Lists of indices, each with its error.
type Levels = Vec<(Vec<u32>, f32)>;

/// One list within [`DrawIndices::all`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Level {
    pub range: Range<u32>,
    /// How far its surface may be from the real one.
    pub error: f32,
}

/// Part of a large mesh. Its border is never simplified, so pieces at any mix of levels meet without cracks.
pub(crate) struct Piece {
    pub bounds: Aabb,
    pub levels: Vec<Level>,
}

pub(crate) struct DrawIndices {
    pub all: Vec<u32>,
    /// The first has every vertex's own attributes. The rest are good for positions alone, and ever coarser.
    pub levels: Vec<Level>,
    /// Of a large mesh that does not deform. A shadow view takes those that it needs, each at its own level.
    pub pieces: Vec<Piece>,
    /// What a camera draws of triangles that do not deform: one part for each piece, or one for all.
    pub parts: Vec<Part>,
    /// Whether a skinned shape encloses a volume, and so has a second surface behind each first one.
    pub solid: bool,
}

impl DrawIndices {
    pub const MOST_LEVELS: usize = 10;
    /// A draw numbers the levels of a part from here on, after those of shadow views.
    pub const FIRST_DETAIL: usize = Self::MOST_LEVELS;

    pub fn new(data: &GeometryData) -> Self {
        let mut indices =
            Self { all: Vec::new(), levels: Vec::new(), pieces: Vec::new(), parts: Vec::new(), solid: false };
        if data.topology != Topology::Triangles {
            let level = indices.append(&data.indices, 0.0);
            return Self { levels: vec![level], ..indices };
        }
        let whole = data.indices.len() <= PIECE_TRIANGLES * 3;
        let made = if whole { vec![piece_levels(data, &data.indices, true)] } else { split_and_simplify(data) };
        let (made, details): (Vec<_>, Vec<_>) = made.into_iter().unzip();
        let bounds = |all: &[u32]| Aabb::around(all.iter().map(|&at| data.positions[at as usize])).padded();
        let mut pieces: Vec<_> =
            made.iter().map(|levels| Piece { bounds: bounds(&levels[0].0), levels: Vec::new() }).collect();
        for level in 0..made.iter().map(Vec::len).max().unwrap_or(0) {
            let start = indices.all.len() as u32;
            let mut worst = 0.0_f32;
            for (piece, levels) in pieces.iter_mut().zip(&made) {
                let (part, error) = &levels[level.min(levels.len() - 1)];
                piece.levels.push(indices.append(part, *error));
                worst = worst.max(*error);
            }
            indices.levels.push(Level { range: start..indices.all.len() as u32, error: worst });
        }
        if !data.deforms() {
            let parts = pieces.iter().zip(details).map(|(piece, simpler)| indices.append_part(data, piece, &simpler));
            indices.parts = parts.collect();
        }
        if !whole && !data.deforms() {
            indices.pieces = pieces;
        }
        indices.solid = !data.influences.is_empty() && is_closed(&data.indices, &data.positions) && volume(data) > 0.0;
        indices
    }

    /// Where one level lies within `all`: of the whole, or of one piece or part.
    pub fn range(&self, piece: Option<u32>, level: usize) -> Range<u32> {
        match (piece, level.checked_sub(Self::FIRST_DETAIL)) {
            (Some(part), Some(detail)) => self.parts[part as usize].details[detail].range.clone(),
            (Some(piece), None) => self.pieces[piece as usize].levels[level].range.clone(),
            (None, _) => self.levels[level].range.clone(),
        }
    }

    fn append_part(&mut self, data: &GeometryData, piece: &Piece, simpler: &Levels) -> Part {
        let mut levels = vec![piece.levels[0].clone()];
        levels.extend(simpler.iter().map(|(indices, error)| self.append(indices, *error)));
        let detail = |Level { range, error }| Detail::new(&data.positions, &self.all, range, error);
        Part::new(piece.bounds, levels.into_iter().map(detail).collect())
    }

    fn append(&mut self, part: &[u32], error: f32) -> Level {
        let start = self.all.len() as u32;
        self.all.extend_from_slice(part);
        Level { range: start..self.all.len() as u32, error }
    }
}

fn split_and_simplify(data: &GeometryData) -> Vec<(Levels, Levels)> {
    let corners = |triangle: u32| &data.indices[triangle as usize * 3..][..3];
    let place = |triangle: u32| (corners(triangle).iter().map(|&at| data.positions[at as usize] / 3.0).sum(), triangle);
    let mut triangles: Vec<_> = (0..data.indices.len() as u32 / 3).into_par_iter().map(place).collect();
    bisect(&mut triangles, PIECE_TRIANGLES);
    let piece = |triangles: &mut [(Vec3, u32)]| {
        // The authored order is mostly the order of the vertices in memory.
        triangles.sort_unstable_by_key(|&(_, triangle)| triangle);
        let indices: Vec<_> = triangles.iter().flat_map(|&(_, triangle)| corners(triangle)).copied().collect();
        piece_levels(data, &indices, false)
    };
    triangles.par_chunks_mut(PIECE_TRIANGLES).map(piece).collect()
}

pub(super) fn adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).expect("whole vertices")
}

/// The two sides of a seam often differ by rounding alone. Simplified apart, they would leave a crack.
pub(super) fn snapped(positions: &[Vec3], radius: f32) -> Vec<Vec3> {
    let step = (radius * WELDED).max(f32::MIN_POSITIVE);
    positions.iter().map(|position| (position / step).round() * step + 0.0).collect()
}

/// The levels of one run of triangles, and the simpler ones that a camera draws.
fn piece_levels(data: &GeometryData, piece: &[u32], whole: bool) -> (Levels, Levels) {
    // The optimiser's time grows with the highest index, so a piece gets a numbering of its own.
    let mut vertices = Vec::new();
    let mut numbers = FxHashMap::default();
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
        return (levels, Vec::new());
    }
    let details = detail::simplified(data, &vertices, &local).into_iter();
    let details = details.map(|(indices, error)| (finished(&indices), error)).collect();

    let positions: Vec<Vec3> = vertices.iter().map(|&vertex| data.positions[vertex as usize]).collect();
    let radius = Aabb::around(positions.iter().copied()).radius();
    let welded = meshopt::generate_shadow_indices(&local, &adapter(&snapped(&positions, radius)));
    levels.push(if welded == local { levels[0].clone() } else { (finished(&welded), 0.0) });

    let limit = radius * COARSEST;
    let borders = if whole { SimplifyOptions::None } else { SimplifyOptions::LockBorder };
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse | borders;
    let mut current = Surface::new(&positions, welded);
    let mut error = 0.0;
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
    (levels, details)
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
