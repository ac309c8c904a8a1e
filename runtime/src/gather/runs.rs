//! The bounds of short runs of a geometry's draw indices, so that a view that has only part of a large mesh need
//! not draw all of it.
//!
//! The indices are in vertex-cache order, in which triangles that follow each other lie close together.

use std::ops::Range;
use std::sync::OnceLock;

use super::Shape;
use crate::bounds::Frustum;
use crate::{Aabb, Geometry};

/// The number of indices in a run.
const LENGTH: u32 = 3 * 512;
/// A list of fewer indices than this is drawn whole.
const MIN_CULLED_INDICES: usize = 4 * LENGTH as usize;

/// Each run's bounds are found when first asked for, since most levels of most meshes never are.
#[derive(Default)]
pub(crate) struct Runs(Vec<OnceLock<Aabb>>);

impl Runs {
    /// The geometry must be drawn at rest, from its draw indices.
    pub(super) fn of(geometry: &Geometry) -> Self {
        let indices = geometry.draw_indices();
        let worth = indices.shadow_levels[0].range.len() >= MIN_CULLED_INDICES;
        Self(vec![OnceLock::new(); if worth { indices.all.len().div_ceil(LENGTH as usize) } else { 0 }])
    }

    /// Returns the runs that overlap a range of the draw indices, if they are worth culling one by one.
    #[inline]
    pub fn within(&self, indices: impl FnOnce() -> Range<u32>) -> Option<Range<u32>> {
        let indices = (!self.0.is_empty()).then(indices).filter(|indices| indices.len() >= MIN_CULLED_INDICES)?;
        Some(indices.start / LENGTH..indices.end.div_ceil(LENGTH))
    }

    /// Returns the part of a range of the draw indices that lies in some runs.
    pub fn cut(indices: Range<u32>, runs: Range<u32>) -> Range<u32> {
        indices.start.max(runs.start * LENGTH)..indices.end.min(runs.end * LENGTH)
    }

    /// Returns those of some runs that a frustum touches, for a mesh with this shape.
    pub fn touched(&self, runs: Range<u32>, shape: &Shape, frustum: &Frustum) -> Vec<u32> {
        let bounds = |run| self.bounds(&shape.geometry, run).transformed(&shape.transform).padded();
        runs.filter(|&run| frustum.touches(&bounds(run))).collect()
    }

    fn bounds(&self, geometry: &Geometry, run: u32) -> &Aabb {
        self.0[run as usize].get_or_init(|| {
            let indices = geometry.draw_indices().all[(run * LENGTH) as usize..].iter().take(LENGTH as usize);
            Aabb::around(indices.map(|&vertex| geometry.data().positions[vertex as usize])).padded()
        })
    }
}
