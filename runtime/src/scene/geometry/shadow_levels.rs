//! The levels of detail that shadow views draw. They need positions alone, so seams in other attributes are welded.

use std::ops::Range;

use meshopt::SimplifyOptions;

use super::deviation::Surface;
use super::indices::DrawIndices;
use super::piece::{LocalMesh, SimplifiedMesh, adapter};
use crate::Aabb;

/// No level's error exceeds this fraction of the radius.
const MAX_ERROR: f32 = 0.25;
/// A level of at most this many triangles is not simplified further.
const MIN_TRIANGLES: usize = 16;

/// One level of detail for shadow views.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ShadowLevel {
    /// Its place in [`DrawIndices::all`].
    pub range: Range<u32>,
    /// How far its surface may be from the original.
    pub error: f32,
}

/// One piece of a large mesh, as shadow views draw it. Its border is never simplified, so pieces at any mix of levels
/// meet without cracks.
pub(crate) struct ShadowPiece {
    pub bounds: Aabb,
    pub levels: Vec<ShadowLevel>,
}

/// Whether the simplifier may change the open edges of a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Border {
    Free,
    /// The edges meet those of other pieces.
    Locked,
}

/// Returns the full mesh, the welded one, and then simpler ones, each with about half the triangles of the one before.
pub(super) fn build(mesh: &LocalMesh, border: Border) -> Vec<SimplifiedMesh> {
    let full = mesh.level(&mesh.indices, 0.0);
    let welded = meshopt::generate_shadow_indices(&mesh.indices, &adapter(&mesh.snapped_positions()));
    let welded_level = if welded == mesh.indices { full.clone() } else { mesh.level(&welded, 0.0) };
    let mut levels = vec![full, welded_level];

    let limit = mesh.bounds.radius() * MAX_ERROR;
    let mut options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse;
    options.set(SimplifyOptions::LockBorder, border == Border::Locked);
    let positions = adapter(&mesh.positions);
    let mut current = Surface::new(&mesh.positions, welded);
    let mut error = 0.0;
    while levels.len() < DrawIndices::MAX_SHADOW_LEVELS && current.indices.len() > 3 * MIN_TRIANGLES {
        let mut estimate = 0.0;
        let target = current.indices.len() / 6 * 3;
        let simpler =
            meshopt::simplify(&current.indices, &positions, target, limit - error, options, Some(&mut estimate));
        let saves_too_little = simpler.len() * 4 > current.indices.len() * 3;
        if simpler.is_empty() || saves_too_little {
            break;
        }
        let simpler = Surface::new(&mesh.positions, simpler);
        error += current.deviation(&simpler, estimate);
        if error > limit {
            break;
        }
        levels.push(mesh.level(&simpler.indices, error));
        current = simpler;
    }
    levels
}
