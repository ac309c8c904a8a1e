//! The index lists that are drawn: one in vertex-cache order, and simpler ones for shadow views and for cameras.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::camera_levels::{self, CameraLevel, CameraPiece};
use super::piece::{LocalMesh, SimplifiedMesh, adapter};
use super::shadow_levels::{self, Border, ShadowLevel, ShadowPiece};
use super::{GeometryData, Topology};
use crate::Aabb;
use crate::spatial_index::bisect;

/// A larger mesh is cut into compact pieces of this many triangles. It must be a power of two.
const PIECE_TRIANGLES: usize = 1 << 15;
/// From this many triangles on, the levels for shadow views and for cameras are built on two threads.
const PARALLEL_TRIANGLES: usize = 1 << 11;

pub(crate) struct DrawIndices {
    /// Every list, one after another.
    pub all: Vec<u32>,
    /// The levels of the whole mesh. Level 0 is the full mesh, which cameras can draw too. The others get coarser in
    /// turn, and are right only in their positions.
    pub shadow_levels: Vec<ShadowLevel>,
    /// The pieces that a shadow view can draw separately, each at its own level. Only a large rigid mesh has any.
    pub shadow_pieces: Vec<ShadowPiece>,
    /// The pieces that a camera draws of a rigid triangle mesh. A small mesh is a single piece.
    pub camera_pieces: Vec<CameraPiece>,
    /// Whether it is skinned and encloses a volume, so that a back face lies behind every front face.
    pub solid: bool,
}

impl DrawIndices {
    pub const MAX_SHADOW_LEVELS: usize = 10;
    /// A draw numbers a camera's levels from here on, after those of shadow views.
    pub const FIRST_CAMERA_LEVEL: usize = Self::MAX_SHADOW_LEVELS;

    pub fn new(data: &GeometryData) -> Self {
        if data.topology != Topology::Triangles {
            return Self::unsimplified(&data.indices);
        }
        let built = if data.indices.len() <= 3 * PIECE_TRIANGLES {
            vec![BuiltPiece::new(data, &LocalMesh::new(data, data.indices.iter().copied()), Border::Free)]
        } else {
            split_and_simplify(data)
        };

        // The pieces of each shadow level are consecutive, so that one draw can cover the whole mesh.
        let mut lists = IndexLists::default();
        let mut levels = Vec::new();
        let mut shadow_pieces: Vec<_> =
            built.iter().map(|piece| ShadowPiece { bounds: piece.bounds, levels: Vec::new() }).collect();
        for level in 0..built.iter().map(|piece| piece.shadow_levels.len()).max().unwrap_or(0) {
            let start = lists.end();
            let mut worst = 0.0_f32;
            for (piece, BuiltPiece { shadow_levels, .. }) in shadow_pieces.iter_mut().zip(&built) {
                let SimplifiedMesh { indices, error } = &shadow_levels[level.min(shadow_levels.len() - 1)];
                piece.levels.push(ShadowLevel { range: lists.push(indices), error: *error });
                worst = worst.max(*error);
            }
            levels.push(ShadowLevel { range: start..lists.end(), error: worst });
        }

        let mut camera_pieces = Vec::new();
        for (piece, built) in shadow_pieces.iter().zip(&built).filter(|_| !data.deforms()) {
            let mut camera_levels = vec![CameraLevel::new(piece.levels[0].range.clone(), 0.0, built.areas[0])];
            for (level, &area) in built.camera_levels.iter().zip(&built.areas[1..]) {
                camera_levels.push(CameraLevel::new(lists.push(&level.indices), level.error, area));
            }
            camera_pieces.push(CameraPiece::new(piece.bounds, camera_levels));
        }
        if shadow_pieces.len() == 1 || data.deforms() {
            shadow_pieces.clear();
        }
        let solid = !data.influences.is_empty() && is_closed(data) && signed_volume(data) > 0.0;
        Self { all: lists.concatenate(), shadow_levels: levels, shadow_pieces, camera_pieces, solid }
    }

    /// Takes indices as they are, with no simpler levels. Nothing checks whether they are closed, so they are not
    /// solid.
    pub fn unsimplified(indices: &[u32]) -> Self {
        let levels = vec![ShadowLevel { range: 0..indices.len() as u32, error: 0.0 }];
        Self {
            all: indices.to_vec(),
            shadow_levels: levels,
            shadow_pieces: Vec::new(),
            camera_pieces: Vec::new(),
            solid: false,
        }
    }

    /// Returns the place in `all` of one level of one piece, or of the whole mesh.
    pub fn range(&self, piece: Option<u32>, level: usize) -> Range<u32> {
        match (piece, level.checked_sub(Self::FIRST_CAMERA_LEVEL)) {
            (Some(piece), Some(level)) => self.camera_pieces[piece as usize].levels[level].range.clone(),
            (Some(piece), None) => self.shadow_pieces[piece as usize].levels[level].range.clone(),
            (None, _) => self.shadow_levels[level].range.clone(),
        }
    }
}

/// Everything about one piece that can be computed without the others, and so in parallel.
struct BuiltPiece {
    bounds: Aabb,
    /// The first is the full mesh. A mesh that deforms has no other.
    shadow_levels: Vec<SimplifiedMesh>,
    /// These follow the full mesh, which cameras share with shadow views.
    camera_levels: Vec<SimplifiedMesh>,
    /// The area of the full mesh, and then that of each camera level.
    areas: Vec<f32>,
}

impl BuiltPiece {
    fn new(data: &GeometryData, mesh: &LocalMesh, border: Border) -> Self {
        let for_shadows = || shadow_levels::build(mesh, border);
        let for_cameras = || camera_levels::build(data, mesh);
        let (shadow_levels, camera_levels) = if data.deforms() {
            (vec![mesh.level(&mesh.indices, 0.0)], Vec::new())
        } else if mesh.indices.len() >= 3 * PARALLEL_TRIANGLES {
            rayon::join(for_shadows, for_cameras)
        } else {
            (for_shadows(), for_cameras())
        };
        let area = |level: &SimplifiedMesh| camera_levels::area(&level.indices, |vertex| data.positions[vertex]);
        let areas = shadow_levels[..1].iter().chain(&camera_levels).map(area).collect();
        Self { bounds: mesh.bounds.padded(), shadow_levels, camera_levels, areas }
    }
}

fn split_and_simplify(data: &GeometryData) -> Vec<BuiltPiece> {
    let corners = |triangle: u32| &data.indices[triangle as usize * 3..][..3];
    let centre = |triangle: u32| corners(triangle).iter().map(|&vertex| data.positions[vertex as usize] / 3.0).sum();
    let numbers = (0..data.indices.len() as u32 / 3).into_par_iter();
    let mut triangles: Vec<_> = numbers.map(|triangle| (centre(triangle), triangle)).collect();
    bisect(&mut triangles, PIECE_TRIANGLES);
    let build = |triangles: &mut [(Vec3, u32)]| {
        // The authored order mostly follows the order of the vertices in memory.
        triangles.sort_unstable_by_key(|&(_, triangle)| triangle);
        let indices = triangles.iter().flat_map(|&(_, triangle)| corners(triangle)).copied();
        BuiltPiece::new(data, &LocalMesh::new(data, indices), Border::Locked)
    };
    // Pieces differ much in cost, so each is a job of its own.
    triangles.par_chunks_mut(PIECE_TRIANGLES).with_max_len(1).map(build).collect()
}

/// Index lists that have been given their places in one long list, but are not yet copied there.
#[derive(Default)]
struct IndexLists<'a> {
    lists: Vec<&'a [u32]>,
    len: usize,
}

impl<'a> IndexLists<'a> {
    fn end(&self) -> u32 {
        self.len as u32
    }

    fn push(&mut self, list: &'a [u32]) -> Range<u32> {
        let start = self.end();
        self.lists.push(list);
        self.len += list.len();
        start..self.end()
    }

    /// A large mesh has hundreds of megabytes of indices, so they are copied on all cores.
    fn concatenate(self) -> Vec<u32> {
        const MIN_LISTS_PER_JOB: usize = 32;
        let mut all = vec![0; self.len];
        let mut rest = &mut all[..];
        let target = |list: &&[u32]| rest.split_off_mut(..list.len()).expect("`len` is the sum of the lengths");
        let targets: Vec<_> = self.lists.iter().map(target).collect();
        let copies = targets.into_par_iter().zip(self.lists).with_min_len(MIN_LISTS_PER_JOB);
        copies.for_each(|(target, list)| target.copy_from_slice(list));
        all
    }
}

/// Returns six times the volume of a closed mesh. It is negative for one that is inside out, as a toon outline is.
fn signed_volume(data: &GeometryData) -> f64 {
    let corner = |vertex: u32| data.positions[vertex as usize].as_dvec3();
    data.indices.chunks_exact(3).map(|at| corner(at[0]).dot(corner(at[1]).cross(corner(at[2])))).sum()
}

/// Whether each edge is used equally often in both directions, once vertices with equal positions are welded.
fn is_closed(data: &GeometryData) -> bool {
    let mut balance = FxHashMap::<(u32, u32), i32>::default();
    for corners in meshopt::generate_shadow_indices(&data.indices, &adapter(&data.positions)).chunks_exact(3) {
        for (from, to) in [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&uses| uses == 0)
}
