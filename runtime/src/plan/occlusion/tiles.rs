//! A coarse depth buffer that is filled pixel by pixel, after Hasselgren's masked occlusion culling.
//!
//! Depth is reversed, as on the device: 1 is nearest, and 0 hides nothing.

use std::ops::Range;

use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

/// The side of a tile in pixels, and the number of bits in a row of its mask.
const SIDE: usize = 16;
/// The number of tiles in a [`Vec4`].
const LANES: usize = 4;

/// One bit for each pixel of a tile.
type Mask = [u16; SIDE];
const FULL: Mask = [u16::MAX; SIDE];

/// For each tile, a depth that no pixel of it will be farther than.
pub(super) struct DepthBuffer {
    columns: usize,
    /// The rows of tiles that are in use. The others count as outside the picture.
    rows: Range<usize>,
    /// It has [`LANES`] spare entries at its end, so that a vector can be read from any tile.
    farthest: Vec<f32>,
}

impl DepthBuffer {
    /// Whether every pixel between two corners is nearer than a depth. What is outside the picture counts as hidden.
    #[inline]
    pub fn hide(&self, low: Vec2, high: Vec2, depth: f32) -> bool {
        let [columns, rows] = self.touched(low, high);
        // Most boxes are narrow, and one vector holds a row of their tiles.
        if columns.len() <= LANES {
            let row = |row: usize| Vec4::from_slice(&self.farthest[row * self.columns + columns.start..]);
            let hidden = rows.map(row).fold(Vec4::INFINITY, Vec4::min).cmpgt(Vec4::splat(depth));
            return hidden.bitmask().trailing_ones() as usize >= columns.len();
        }
        let row = |row: usize| &self.farthest[row * self.columns..][columns.clone()];
        rows.map(row).all(|tiles| tiles.iter().fold(true, |all, &tile| all & (tile > depth)))
    }

    /// Whether a point in the picture is at least as near as its tile.
    #[inline]
    pub fn show(&self, point: Vec3) -> bool {
        let column = (point.x as i32 as usize) / SIDE;
        let row = (point.y as i32 as usize) / SIDE;
        column < self.columns && self.rows.contains(&row) && self.farthest[row * self.columns + column] <= point.z
    }

    #[inline]
    fn touched(&self, low: Vec2, high: Vec2) -> [Range<usize>; 2] {
        let first = low / SIDE as f32;
        let end = high / SIDE as f32 + 1.0;
        let range = |first: f32, end: f32, within: &Range<usize>| {
            let end = (end as u32 as usize).min(within.end);
            (first as u32 as usize).max(within.start).min(end)..end
        };
        [range(first.x, end.x, &(0..self.columns)), range(first.y, end.y, &self.rows)]
    }

    /// Copies in the band of rows that follows this one's.
    pub fn append(&mut self, next: &Self) {
        let tiles = next.rows.start * self.columns..next.rows.end * self.columns;
        self.farthest[tiles.clone()].copy_from_slice(&next.farthest[tiles]);
        self.rows.end = next.rows.end;
    }
}

/// A lower bound on the depth over part of the picture. It is a plane in pixels, and never falls below `least`.
#[derive(Clone, Copy)]
pub(super) struct DepthBound {
    pub plane: Vec3,
    pub least: f32,
}

impl DepthBound {
    /// Returns the bound over a tile of this row, as a function of the tile's column.
    #[inline]
    fn over_row(self, row: usize) -> impl Fn(i32) -> f32 {
        let step = self.plane.truncate() * SIDE as f32;
        let start = self.plane.z + step.y * row as i32 as f32 + min(step.x, 0.0) + min(step.y, 0.0);
        move |column| max(start + step.x * column as f32, self.least)
    }
}

/// This and [`min`] lack the usual care for NaN, which would keep loops from being vectorised.
#[inline]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The pixels of a tile that shapes have covered so far, and the farthest depth of those shapes.
#[derive(Clone, Copy)]
struct Layer {
    mask: Mask,
    depth: f32,
}

impl Layer {
    const EMPTY: Self = Self { mask: [0; SIDE], depth: f32::INFINITY };
}

/// A [`DepthBuffer`] that is being drawn. A tile's depth advances once shapes have covered all its pixels between them.
pub(super) struct Rasterizer {
    pub depths: DepthBuffer,
    /// For each tile, one more than the index of its layer, or 0. Few tiles have an edge in them.
    layer_numbers: Vec<u32>,
    layers: Vec<Layer>,
    /// An estimate of the nanoseconds spent so far. It is counted and not timed, so that no plan depends on a clock.
    pub work: usize,
}

impl Rasterizer {
    /// The limit on the picture's width and height, since the ends of a span are 16-bit.
    pub const MAX_SIDE: u32 = 1 << 14;

    /// Makes a rasterizer for one of `bands` horizontal bands of a picture.
    pub fn new(size: UVec2, band: usize, bands: usize) -> Self {
        let [columns, rows] = size.to_array().map(|side| (side as usize).div_ceil(SIDE));
        let own_rows = rows * band / bands..rows * (band + 1) / bands;
        let depths = DepthBuffer { columns, rows: own_rows, farthest: vec![0.0; columns * rows + LANES] };
        Self { depths, layer_numbers: vec![0; columns * rows], layers: Vec::new(), work: 0 }
    }

    /// Covers the pixels whose centres `(x, y, 1)` have a product of at least 0 with every edge, at the farther of two
    /// depths. Each edge's normal has length 1. Only the tiles between two corners are looked at.
    pub fn fill(&mut self, edges: impl Iterator<Item = DVec3>, [low, high]: [Vec2; 2], bounds: [DepthBound; 2]) {
        let [columns, rows] = self.depths.touched(low, high);
        let edges: SmallVec<[Edge; 8]> = edges.map(Edge::new).collect();
        for row in rows {
            let (firsts, ends) = spans(&edges, row, &columns);
            let first = (0..SIDE).map(|line| if firsts[line] < ends[line] { firsts[line] } else { i16::MAX });
            let end = (0..SIDE).map(|line| if firsts[line] < ends[line] { ends[line] } else { 0 });
            let first = first.fold(i16::MAX, i16::min) as usize;
            let end = end.fold(0, i16::max) as usize;
            self.work += 20;
            if first >= end {
                continue;
            }
            let touched = first / SIDE..end.div_ceil(SIDE);
            let whole_start = (firsts.into_iter().fold(0, i16::max) as usize).div_ceil(SIDE).min(touched.end);
            let whole_end = (ends.into_iter().fold(i16::MAX, i16::min) as usize / SIDE).max(whole_start);
            self.work += 10 + touched.len() / 2;

            let [one, other] = bounds.map(|bound| bound.over_row(row));
            let depth_at = |column: i32| min(one(column), other(column));
            let start = row * self.depths.columns;
            let whole = &mut self.depths.farthest[start + whole_start..start + whole_end];
            for (at, tile) in whole.iter_mut().enumerate() {
                *tile = max(*tile, depth_at((whole_start + at) as i32));
            }
            for column in (touched.start..whole_start).chain(whole_end..touched.end) {
                let depth = depth_at(column as i32);
                if depth > self.depths.farthest[start + column] {
                    let [firsts, ends] = [&firsts, &ends].map(|xs| bits_below(xs, column));
                    self.merge(start + column, std::array::from_fn(|line| ends[line] & !firsts[line]), depth);
                }
            }
        }
    }

    fn merge(&mut self, tile: usize, mask: Mask, depth: f32) {
        self.work += 15;
        if mask == Layer::EMPTY.mask {
            return;
        }
        if self.layer_numbers[tile] == 0 {
            self.layers.push(Layer::EMPTY);
            self.layer_numbers[tile] = self.layers.len() as u32;
        }
        let layer = &mut self.layers[self.layer_numbers[tile] as usize - 1];
        let farthest = &mut self.depths.farthest[tile];
        // A layer that lies behind the tile's depth adds nothing, and would hold back the depth of the new pixels.
        if layer.depth <= *farthest {
            *layer = Layer::EMPTY;
        }
        *layer =
            Layer { mask: std::array::from_fn(|line| layer.mask[line] | mask[line]), depth: layer.depth.min(depth) };
        if layer.mask == FULL {
            *farthest = layer.depth;
            // The last shape may be nearer than the others, and its neighbours are still to come.
            *layer = Layer { mask, depth };
        }
    }
}

/// An edge, stored as the x at which it crosses each y.
struct Edge {
    at_zero: f64,
    slope: f64,
    is_left: bool,
}

impl Edge {
    fn new(line: DVec3) -> Self {
        /// A horizontal edge is tilted by this much, which moves it by far less than its margin.
        const TILT: f64 = 1e-9;
        let scale = -1.0 / line.x.abs().max(TILT).copysign(line.x);
        Self { at_zero: line.z * scale, slope: line.y * scale, is_left: scale < 0.0 }
    }
}

/// Adding this to a small float leaves the nearest whole number in its low bits.
const ROUNDER: f32 = (1 << 23) as f32;

/// Returns, for each line of pixels in a row of tiles, the first pixel that is inside all the edges and the one after
/// the last.
#[inline]
fn spans(edges: &[Edge], row: usize, columns: &Range<usize>) -> ([i16; SIDE], [i16; SIDE]) {
    let [start, end] = [columns.start, columns.end].map(|column| (column * SIDE) as i32 as f32);
    let mut lefts = [start; SIDE];
    let mut rights = [end; SIDE];
    for edge in edges {
        let top = (edge.at_zero + edge.slope * (f64::from((row * SIDE) as i32) + 0.5)) as f32;
        let crossing = |line: usize| top + edge.slope as f32 * line as f32;
        if edge.is_left {
            (0..SIDE).for_each(|line| lefts[line] = max(crossing(line), lefts[line]));
        } else {
            (0..SIDE).for_each(|line| rights[line] = min(crossing(line), rights[line]));
        }
    }
    let whole = |x: f32| (x + ROUNDER).to_bits() as i16;
    (
        std::array::from_fn(|line| whole(min(lefts[line], end))),
        std::array::from_fn(|line| whole(max(rights[line], start))),
    )
}

/// Returns, for each line of a tile in this column, the mask of the pixels to the left of that line's x.
#[inline]
fn bits_below(xs: &[i16; SIDE], column: usize) -> Mask {
    std::array::from_fn(|line| {
        let count = (xs[line] - (column * SIDE) as i16).clamp(0, SIDE as i16);
        // This computes 2^count through a float's exponent, since baseline x86 cannot shift each lane by its own count.
        let power = f32::from_bits((count as u32 + 127) << 23);
        ((power + ROUNDER).to_bits() - 1) as u16
    })
}
