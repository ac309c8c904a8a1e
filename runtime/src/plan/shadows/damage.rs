//! Which texels of a resident tile the changes to casters have made stale.

use std::cell::{Cell, OnceCell};

use glam::{UVec2, Vec2, Vec4Swizzles};

use super::tile::Tile;
use crate::Aabb;
use crate::bounds::Frustum;
use crate::gather::{Change, MeshVisibility};
use crate::spatial_index::SpatialIndex;

/// A tile is repaired while fewer than one in this many of its casters changed.
const REPAIRABLE_SHARE: usize = 8;
/// Whatever its population, a tile is repaired after the first number of changes, and redrawn after the second.
const REPAIRABLE: [usize; 2] = [4, 128];

/// Texels from `min` up to, and without, `max`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    fn area(self) -> u64 {
        (self.max - self.min).as_u64vec2().element_product()
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// Indexing the changes costs about as much as scanning them this often.
const SCANS_BEFORE_INDEX: usize = 8;

/// Changes since the last commit.
pub(super) struct Changes<'a> {
    changes: Vec<&'a Change>,
    scanned: Cell<usize>,
    index: OnceCell<SpatialIndex>,
}

impl<'a> Changes<'a> {
    pub fn new(changes: impl Iterator<Item = &'a Change>) -> Self {
        Self { changes: changes.collect(), scanned: Cell::new(0), index: OnceCell::new() }
    }

    /// Offers each change that may touch the frustum, until `found` says yes. When everything moves that is soon, and
    /// no index is ever made.
    fn any(&self, frustum: &Frustum, mut found: impl FnMut(&'a Change) -> bool) -> bool {
        let both = |change: &&Change| change.before.bounds.union(&change.after.bounds);
        if self.scanned.get() < SCANS_BEFORE_INDEX * self.changes.len() {
            let stop = self.changes.iter().position(|change| frustum.touches(&both(change)) && found(change));
            self.scanned.update(|scanned| scanned + stop.unwrap_or(self.changes.len()));
            return stop.is_some();
        }
        let index = self.index.get_or_init(|| SpatialIndex::of(self.changes.iter().map(both)));
        index.any(frustum, |number| found(self.changes[number as usize]))
    }

    /// The rectangles to redraw: none, some, or the whole tile. `population` is about how many casters it holds.
    pub fn damage(&self, tile: &Tile, population: usize) -> Vec<Rect> {
        self.rects(tile, population, |Change { before, after, reshaped, .. }| {
            let shows = *reshaped || tile.admits(before) != tile.admits(after);
            [before, after].map(|side| shows.then_some(side))
        })
    }

    /// The same for a tile's backing, which holds the casters that have not changed since a revision. They can only
    /// leave it.
    pub fn departures(&self, tile: &Tile, population: usize, revision: u64) -> Vec<Rect> {
        self.rects(tile, population, |change| [(change.unchanged_since <= revision).then_some(&change.before), None])
    }

    fn rects(
        &self,
        tile: &Tile,
        population: usize,
        sides: impl Fn(&Change) -> [Option<&MeshVisibility>; 2],
    ) -> Vec<Rect> {
        let mut rects = Vec::new();
        if self.changes.is_empty() {
            return rects;
        }
        let frustum = tile.frustum(tile.whole());
        let mut allowed = (population / REPAIRABLE_SHARE).clamp(REPAIRABLE[0], REPAIRABLE[1]);
        let too_many = self.any(&frustum, |change| {
            let sides = sides(change).into_iter().flatten();
            let inside = sides.filter(|side| tile.admits(side) && frustum.touches(&side.bounds));
            let hits =
                inside.filter_map(|side| footprint(tile, &side.bounds)).map(|rect| merge(&mut rects, rect)).count();
            hits > 0 && allowed.checked_sub(1).inspect(|&left| allowed = left).is_none()
        });
        let area: u64 = rects.iter().map(|rect| rect.area()).sum();
        if too_many || area * 2 > tile.whole().area() { vec![tile.whole()] } else { rects }
    }
}

/// Joins rectangles wherever one costs no more texels than two.
fn merge(rects: &mut Vec<Rect>, new: Rect) {
    join_where(rects, new, |a, b| a.union(b).area() <= a.area() + b.area());
}

/// Joins rectangles until none overlap, as those of one copy must not.
pub(super) fn disjoint(rects: Vec<Rect>) -> Vec<Rect> {
    let mut joined = Vec::new();
    rects
        .into_iter()
        .for_each(|rect| join_where(&mut joined, rect, |a, b| a.min.max(b.min).cmplt(a.max.min(b.max)).all()));
    joined
}

fn join_where(rects: &mut Vec<Rect>, mut new: Rect, joins: impl Fn(Rect, Rect) -> bool) {
    while let Some(at) = rects.iter().position(|&old| joins(old, new)) {
        new = new.union(rects.swap_remove(at));
    }
    rects.push(new);
}

/// The texels that anything in a box can cover, with one to spare for rounding.
fn footprint(tile: &Tile, bounds: &Aabb) -> Option<Rect> {
    let corners = bounds.corners().map(|corner| tile.shadow_projection.view_proj * corner.extend(1.0));
    let mut low = Vec2::MAX;
    let mut high = Vec2::MIN;
    for (index, &corner) in corners.iter().enumerate().filter(|(_, corner)| corner.w > 0.0) {
        (low, high) = (low.min(corner.xy() / corner.w), high.max(corner.xy() / corner.w));
        // An edge that passes the light runs off the tile, in the direction in which it crosses w = 0.
        for behind in [1, 2, 4].map(|axis| corners[index ^ axis]).into_iter().filter(|other| other.w <= 0.0) {
            let crossing = corner.xy().lerp(behind.xy(), corner.w / (corner.w - behind.w));
            low = Vec2::select(crossing.cmple(Vec2::ZERO), Vec2::NEG_ONE, low);
            high = Vec2::select(crossing.cmpge(Vec2::ZERO), Vec2::ONE, high);
        }
    }
    let size = tile.size as f32;
    let texel = |clip: Vec2, spare: f32| {
        ((clip * 0.5 + 0.5) * size + spare).clamp(Vec2::ZERO, tile.extent.as_vec2()).as_uvec2()
    };
    let rect = Rect { min: texel(low, -1.0), max: texel(high, 2.0) };
    rect.min.cmplt(rect.max).all().then_some(rect)
}
