//! A coarse depth buffer that is filled pixel by pixel, after Hasselgren's masked occlusion culling.
//!
//! Depth is reversed, as on the device: 1 is nearest, and 0 hides nothing.

use std::ops::Range;

use glam::{DVec3, UVec2, Vec2, Vec3};

/// The side of a tile in pixels, and the number of bits in a row of its mask.
const SIDE: usize = 16;

/// One bit for each pixel of a tile.
type Mask = [u16; SIDE];
const FULL: Mask = [u16::MAX; SIDE];

/// The bits below each position.
const BELOW: [u16; SIDE + 1] = {
    let mut table = [u16::MAX; SIDE + 1];
    let mut position = 0;
    while position < SIDE {
        table[position] = (1 << position) - 1;
        position += 1;
    }
    table
};

/// For each tile, a depth that no pixel of it will be farther than.
pub(super) struct Depths {
    columns: usize,
    rows: usize,
    farthest: Vec<f32>,
}

impl Depths {
    /// Whether every pixel between two corners is nearer than a depth. What is outside the picture counts as hidden.
    #[inline]
    pub fn hide(&self, low: Vec2, high: Vec2, depth: f32) -> bool {
        let [columns, rows] = self.touched(low, high);
        let row = |row: usize| &self.farthest[row * self.columns..][columns.clone()];
        rows.map(row).all(|tiles| tiles.iter().fold(true, |all, &tile| all & (tile > depth)))
    }

    #[inline]
    fn touched(&self, low: Vec2, high: Vec2) -> [Range<usize>; 2] {
        let (first, end) = (low / SIDE as f32, high / SIDE as f32 + 1.0);
        let range = |first: f32, end: f32, most: usize| {
            let end = (end as u32 as usize).min(most);
            (first as u32 as usize).min(end)..end
        };
        [range(first.x, end.x, self.columns), range(first.y, end.y, self.rows)]
    }
}

/// A lower bound on the depth over some part of the picture: a plane in pixels, that is cut off at `least`.
#[derive(Clone, Copy)]
pub(super) struct DepthBound {
    pub plane: Vec3,
    pub least: f32,
}

impl DepthBound {
    #[inline]
    pub fn over_tile(&self, column: usize, row: usize) -> f32 {
        let step = self.plane.truncate() * SIDE as f32;
        let start = self.plane.z + step.y * row as u32 as f32 + step.min(Vec2::ZERO).element_sum();
        let depth = start + step.x * column as u32 as f32;
        if depth > self.least { depth } else { self.least }
    }
}

/// The pixels of a tile that are known to be nearer than the rest, and how near at least.
#[derive(Clone, Copy)]
struct Layer {
    mask: Mask,
    depth: f32,
}

impl Layer {
    const EMPTY: Self = Self { mask: [0; SIDE], depth: f32::INFINITY };
}

/// [`Depths`] in the making. A tile gets nearer once several shapes together have covered all its pixels.
pub(super) struct Canvas {
    pub depths: Depths,
    /// For each tile, one more than the index of its layer, or 0. Few tiles have an edge in them.
    layer_numbers: Vec<u32>,
    layers: Vec<Layer>,
    /// About the nanoseconds spent so far. It is counted and not timed, so that no plan depends on a clock.
    pub work: usize,
}

impl Canvas {
    /// The most pixels each way, since a span's ends are 16-bit.
    pub const LARGEST: u32 = 1 << 14;

    pub fn new(size: UVec2) -> Self {
        let [columns, rows] = size.to_array().map(|side| (side as usize).div_ceil(SIDE));
        let depths = Depths { columns, rows, farthest: vec![0.0; columns * rows] };
        Self { depths, layer_numbers: vec![0; columns * rows], layers: Vec::new(), work: 0 }
    }

    /// Covers the pixels whose centres `(x, y, 1)` have a product of at least 0 with every edge.
    ///
    /// Only the tiles between two corners are looked at. Each edge's normal has length 1.
    pub fn fill(&mut self, edges: &[DVec3], [low, high]: [Vec2; 2], bound: impl Fn(usize, usize) -> f32) {
        let [columns, rows] = self.depths.touched(low, high);
        for row in rows {
            let (firsts, ends) = spans(edges, row, &columns);
            let (mut first, mut end) = (i16::MAX, 0);
            for (&from, &to) in firsts.iter().zip(&ends) {
                first = first.min(if from < to { from } else { i16::MAX });
                end = end.max(if from < to { to } else { 0 });
            }
            let touched = first as usize / SIDE..(end as usize).div_ceil(SIDE);
            self.work += 30 + 2 * touched.len();
            let (inner_first, inner_end) = (firsts.into_iter().fold(0, i16::max), ends.into_iter().fold(end, i16::min));
            let whole = (inner_first as usize).div_ceil(SIDE)..inner_end as usize / SIDE;
            for column in touched {
                let (tile, depth) = (row * self.depths.columns + column, bound(column, row));
                if depth <= self.depths.farthest[tile] {
                    continue;
                }
                if whole.contains(&column) {
                    self.depths.farthest[tile] = depth;
                    continue;
                }
                let below = |x: i16| BELOW[(x - (column * SIDE) as i16).clamp(0, SIDE as i16) as usize];
                self.merge(tile, std::array::from_fn(|line| below(ends[line]) & !below(firsts[line])), depth);
            }
        }
    }

    fn merge(&mut self, tile: usize, mask: Mask, depth: f32) {
        self.work += 25;
        if mask == Layer::EMPTY.mask {
            return;
        }
        if self.layer_numbers[tile] == 0 {
            self.layers.push(Layer::EMPTY);
            self.layer_numbers[tile] = self.layers.len() as u32;
        }
        let (layer, farthest) =
            (&mut self.layers[self.layer_numbers[tile] as usize - 1], &mut self.depths.farthest[tile]);
        // A layer that a whole shape has overtaken would only hold the new pixels back.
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

/// For each line of pixels in a row of tiles, the first pixel that is inside all the edges, and the one after the last.
#[inline]
fn spans(edges: &[DVec3], row: usize, columns: &Range<usize>) -> ([i16; SIDE], [i16; SIDE]) {
    /// A level edge is tilted by this much, which moves it by far less than its margin.
    const TILT: f64 = 1e-9;
    /// Adding this to a small float leaves the nearest whole number in its low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    let [start, end] = [columns.start, columns.end].map(|column| (column * SIDE) as f32);
    let (mut lefts, mut rights) = ([start; SIDE], [end; SIDE]);
    for edge in edges {
        let scale = -1.0 / edge.x.abs().max(TILT).copysign(edge.x);
        let top = ((edge.y * ((row * SIDE) as f64 + 0.5) + edge.z) * scale) as f32;
        let step = (edge.y * scale) as f32;
        let crossings: [f32; SIDE] = std::array::from_fn(|line| top + step * line as f32);
        if scale < 0.0 {
            lefts =
                std::array::from_fn(|line| if crossings[line] > lefts[line] { crossings[line] } else { lefts[line] });
        } else {
            rights =
                std::array::from_fn(|line| if crossings[line] < rights[line] { crossings[line] } else { rights[line] });
        }
    }
    let whole = |x: f32| (x + ROUNDER).to_bits() as i16;
    (lefts.map(|x| whole(if x < end { x } else { end })), rights.map(|x| whole(if x > start { x } else { start })))
}
