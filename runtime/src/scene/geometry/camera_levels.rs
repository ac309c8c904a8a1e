//! The levels of detail that a camera draws. Unlike those of shadow views, they keep seams, borders and attributes.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};
use meshopt::SimplifyOptions;
use rustc_hash::FxHashMap;

use super::GeometryData;
use super::deviation::Surface;
use super::occluder::Occluder;
use super::piece::{LocalMesh, SimplifiedMesh, adapter};
use crate::Aabb;

/// A level of at most this many triangles is not simplified further.
const MIN_TRIANGLES: usize = 16;
/// The first level with at most this many triangles is the reference: all later ones are made from it, and measured
/// against it. Until then each level is made from the one before, which is quicker, and the errors are added.
const REFERENCE_TRIANGLES: usize = 4096;
/// To the simplifier, an attribute error of 1 / weight over some length is as bad as a position error of that length.
const NORMAL_WEIGHT: f32 = 0.25;
const COLOUR_WEIGHT: f32 = 8.0;
/// At 1, a shift of the texture would count as much as an equal shift of the surface. This only guides the simplifier,
/// since the real shift is measured afterwards.
const TEXTURE_WEIGHT: f32 = 0.25;
/// Attributes that differ by about this much differ only by rounding.
const ATTRIBUTE_TOLERANCE: f32 = 1.0 / (1 << 16) as f32;

/// A rigid mesh, or one piece of a large one, as cameras draw it. Its border is never simplified, so it meets its
/// neighbours at any level.
pub(crate) struct CameraPiece {
    pub bounds: Aabb,
    /// The full mesh, and then ever coarser levels.
    pub levels: Vec<CameraLevel>,
    /// A copy of their errors, padded with infinities, so that a level is chosen without branches.
    errors: [f32; Self::MAX_LEVELS],
}

/// One level of detail for cameras.
pub(crate) struct CameraLevel {
    /// Its place in [`DrawIndices::all`](super::DrawIndices::all).
    pub range: Range<u32>,
    /// How far its surface, or a point of a texture on it, may be from the original.
    pub error: f32,
    pub area: f32,
    occluder: OnceLock<Occluder>,
}

impl CameraPiece {
    pub const MAX_LEVELS: usize = 16;

    pub(super) fn new(bounds: Aabb, levels: Vec<CameraLevel>) -> Self {
        let errors = std::array::from_fn(|index| levels.get(index).map_or(f32::INFINITY, |level| level.error));
        Self { bounds, levels, errors }
    }

    /// Returns the coarsest level whose error is within a tolerance.
    #[inline]
    pub fn level_within(&self, tolerance: f32) -> usize {
        let within: u32 = self.errors.iter().map(|&error| u32::from(error <= tolerance)).sum();
        (within as usize).clamp(1, self.levels.len()) - 1
    }
}

impl CameraLevel {
    pub(super) fn new(range: Range<u32>, error: f32, area: f32) -> Self {
        Self { range, error, area, occluder: OnceLock::new() }
    }

    /// Returns its occluder, which is built on first use since few meshes ever hide anything. `positions` and `all`
    /// must be those of its geometry.
    pub fn occluder(&self, positions: &[Vec3], all: &[u32]) -> &Occluder {
        self.occluder.get_or_init(|| Occluder::new(positions, &all[self.range.start as usize..self.range.end as usize]))
    }
}

pub(super) fn area(indices: &[u32], point: impl Fn(usize) -> Vec3) -> f32 {
    let each = indices.chunks_exact(3).map(|corners| [0, 1, 2].map(|corner| point(corners[corner] as usize)));
    each.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// Returns ever simpler versions of a mesh, each with about 0.6 times the triangles of the one before.
pub(super) fn build(data: &GeometryData, mesh: &LocalMesh) -> Vec<SimplifiedMesh> {
    let LocalMesh { vertices, positions, indices, bounds } = mesh;
    let mut levels = Vec::new();
    if indices.len() <= 3 * MIN_TRIANGLES {
        return levels;
    }
    let radius = bounds.radius();
    // Errors are measured through fourth powers of lengths, which overflow or underflow outside these sizes.
    if !(1e-7..1e8).contains(&radius) {
        return levels;
    }
    let attributes = Attributes::new(data, vertices, positions, indices);
    let surface = |indices| Surface::new(positions, indices).with_uvs(&attributes.scaled_uvs);
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse | SimplifyOptions::LockBorder;
    let unlocked = vec![false; positions.len()];

    let snapped = mesh.snapped_positions();
    let mut reference = surface(attributes.deduplicated(&snapped, indices));
    let mut count = indices.len();
    let mut reference_error = 0.0;
    let mut error = 0.0_f32;
    while levels.len() + 1 < CameraPiece::MAX_LEVELS && count > 3 * MIN_TRIANGLES {
        let weights = attributes.weights(count / 3);
        let mut estimate = 0.0;
        let simpler = meshopt::simplify_with_attributes_and_locks(
            &reference.indices,
            &adapter(&snapped),
            &attributes.rows,
            &weights,
            size_of_val(&weights[..]),
            &unlocked,
            count / 5 * 3,
            radius,
            options,
            Some(&mut estimate),
        );
        let saves_too_little = simpler.len() * 8 > count * 7;
        if simpler.is_empty() || saves_too_little {
            break;
        }
        let simpler = surface(simpler);
        error = reference_error + reference.deviation(&simpler, estimate.max(error - reference_error));
        count = simpler.indices.len();
        levels.push(mesh.level(&simpler.indices, error));
        if reference.indices.len() > 3 * REFERENCE_TRIANGLES {
            reference = simpler;
            reference_error = error;
        }
    }
    levels
}

/// What one column of the attributes holds.
#[derive(Clone, Copy)]
enum Column {
    Weighted(f32),
    /// A texture coordinate, with the length on the surface of one unit of it.
    Texture(f32),
}

/// The vertices' attributes other than positions, as one row of numbers for each vertex.
struct Attributes {
    columns: Vec<Column>,
    rows: Vec<f32>,
    /// Both sets of texture coordinates, scaled to lengths on the surface. It is empty if there is neither set.
    scaled_uvs: Vec<Vec4>,
    area: f32,
}

impl Attributes {
    fn new(data: &GeometryData, vertices: &[u32], positions: &[Vec3], indices: &[u32]) -> Self {
        let surface_area = area(indices, |at| positions[at]);
        let uv = |set: usize, vertex: u32| data.uvs[set].get(vertex as usize).copied().unwrap_or(Vec2::ZERO);
        // Coordinates without area pick colours from a palette, where a small change is a large one.
        let scales =
            [0, 1].map(|set| (surface_area / area(indices, |at| uv(set, vertices[at]).extend(0.0)).max(1e-8)).sqrt());
        let lists: [(&[f32], usize, Column); 5] = [
            (bytemuck::cast_slice(&data.normals), 3, Column::Weighted(NORMAL_WEIGHT)),
            (bytemuck::cast_slice(&data.uvs[0]), 2, Column::Texture(scales[0])),
            (bytemuck::cast_slice(&data.uvs[1]), 2, Column::Texture(scales[1])),
            (bytemuck::cast_slice(&data.colours), 4, Column::Weighted(COLOUR_WEIGHT)),
            // Tangents follow from the normals and coordinates, so they are here only to tell vertices apart.
            (bytemuck::cast_slice(&data.tangents), 4, Column::Weighted(0.0)),
        ];
        let present = || lists.iter().filter(|(list, ..)| !list.is_empty());
        let row =
            |&vertex: &u32| present().flat_map(move |&(list, width, _)| &list[vertex as usize * width..][..width]);
        let scaled_uv = |&vertex: &u32| Vec4::from((uv(0, vertex) * scales[0], uv(1, vertex) * scales[1]));
        let textured = data.uvs.iter().any(|set| !set.is_empty());
        Self {
            columns: present().flat_map(|&(_, width, column)| std::iter::repeat_n(column, width)).collect(),
            rows: vertices.iter().flat_map(row).copied().collect(),
            scaled_uvs: if textured { vertices.iter().map(scaled_uv).collect() } else { Vec::new() },
            area: surface_area,
        }
    }

    /// Returns the weight of each column, for simplifying a surface of this many triangles.
    fn weights(&self, triangles: usize) -> Vec<f32> {
        let triangle_size = (self.area / triangles as f32).sqrt().max(f32::MIN_POSITIVE);
        let weight = |column: &Column| match *column {
            Column::Weighted(weight) => weight,
            Column::Texture(scale) => (TEXTURE_WEIGHT * scale / triangle_size).min(1e6),
        };
        self.columns.iter().map(weight).collect()
    }

    /// Returns the indices with equal vertices merged. Otherwise the simplifier would treat each copy as a seam.
    fn deduplicated(&self, positions: &[Vec3], indices: &[u32]) -> Vec<u32> {
        let width = self.columns.len();
        let bits: Vec<u32> =
            self.rows.iter().map(|value| ((value / ATTRIBUTE_TOLERANCE).round() + 0.0).to_bits()).collect();
        let mut firsts = FxHashMap::default();
        let first_copy = |(at, position): (usize, &Vec3)| {
            *firsts.entry((position.to_array().map(f32::to_bits), &bits[at * width..][..width])).or_insert(at as u32)
        };
        let remap: Vec<u32> = positions.iter().enumerate().map(first_copy).collect();
        indices.iter().map(|&at| remap[at as usize]).collect()
    }
}
