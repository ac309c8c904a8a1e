//! Finds the texels of a resident tile that changes to casters have made stale, and which of them must be redrawn now.

use std::cell::{Cell, OnceCell};

use glam::{Vec2, Vec4Swizzles};

use super::Rect;
use super::rect::merge;
use super::tile::Tile;
use crate::Aabb;
use crate::bounds::Frustum;
use crate::gather::{Change, MeshVisibility};
use crate::spatial_index::SpatialIndex;

/// A tile is redrawn whole once more than one in this many of its casters need a repair.
const REPAIRABLE_SHARE: usize = 8;
/// That limit is clamped to these numbers of casters.
const MIN_REPAIRS: usize = 4;
const MAX_REPAIRS: usize = 128;
/// Each deferred rectangle is tested again in every frame, so a tile keeps no more than this many.
const MAX_DEFERRED: usize = 64;
/// Indexing the changes costs about as much as scanning them this often.
const SCANS_BEFORE_INDEX: usize = 8;

/// The stale rectangles of one tile.
#[derive(Default)]
pub(super) struct Damage {
    /// These are redrawn in this frame. It may be the whole tile alone.
    pub due: Vec<Rect>,
    /// No visible surface can read these, so they stay stale until one can.
    pub deferred: Vec<Rect>,
}

impl Damage {
    /// Returns whether the rectangle is due.
    fn add(&mut self, rect: Rect, is_readable: impl Fn(Rect) -> bool) -> bool {
        let is_due = self.deferred.len() >= MAX_DEFERRED || is_readable(rect);
        merge(if is_due { &mut self.due } else { &mut self.deferred }, rect);
        is_due
    }
}

/// Changes to casters since the last commit.
pub(super) struct Changes<'a> {
    changes: Vec<&'a Change>,
    scanned: Cell<usize>,
    index: OnceCell<SpatialIndex>,
}

impl<'a> Changes<'a> {
    pub fn new(changes: impl Iterator<Item = &'a Change>) -> Self {
        Self { changes: changes.collect(), scanned: Cell::new(0), index: OnceCell::new() }
    }

    /// Whether so few of a scene's casters changed that most tiles will be repaired, and not redrawn whole.
    pub fn are_few(&self, caster_count: usize) -> bool {
        self.changes.len() <= MAX_REPAIRS.max(caster_count / REPAIRABLE_SHARE)
    }

    /// Whether they make any texel of a tile stale.
    pub fn touch(&self, tile: &Tile) -> bool {
        !self.damage(tile, 0, &[], |_| true).due.is_empty()
    }

    /// Sorts the rectangles that these changes make stale, and those that were `deferred` before.
    ///
    /// `caster_count` is about how many casters the tile holds. `is_readable` says whether a visible surface can read a
    /// rectangle.
    pub fn damage(
        &self,
        tile: &Tile,
        caster_count: usize,
        deferred: &[Rect],
        is_readable: impl Fn(Rect) -> bool,
    ) -> Damage {
        let mut damage = Damage::default();
        for &rect in deferred {
            if is_readable(rect) { &mut damage.due } else { &mut damage.deferred }.push(rect);
        }
        let still_deferred = damage.deferred.clone();
        let changed_sides = |Change { before, after, reshaped, .. }: &'a Change| {
            let alters_tile = *reshaped || tile.admits(before) != tile.admits(after);
            [before, after].map(|side| alters_tile.then_some(side))
        };
        let overflows = self.each_stale_rect(tile, caster_count, changed_sides, |rect| {
            !still_deferred.iter().any(|deferred| deferred.contains(rect)) && damage.add(rect, &is_readable)
        });
        if overflows || covers_half(&damage.due, tile) {
            return Damage { due: vec![tile.whole()], deferred: Vec::new() };
        }
        damage
    }

    /// Returns the rectangles to redraw in a tile's static layer, which holds the casters that have not changed since
    /// `revision`. A caster can only leave that layer.
    pub fn static_damage(&self, tile: &Tile, caster_count: usize, revision: u64) -> Vec<Rect> {
        let mut rects = Vec::new();
        let left_side = |change: &'a Change| [(change.unchanged_since <= revision).then_some(&change.before), None];
        let overflows = self.each_stale_rect(tile, caster_count, left_side, |rect| {
            merge(&mut rects, rect);
            true
        });
        if overflows || covers_half(&rects, tile) { vec![tile.whole()] } else { rects }
    }

    /// Passes `add` the footprints of the `sides` of each change. It answers whether one needs a repair now.
    ///
    /// Stops and returns true once so many casters need one that the tile is better redrawn whole.
    fn each_stale_rect(
        &self,
        tile: &Tile,
        caster_count: usize,
        sides: impl Fn(&'a Change) -> [Option<&'a MeshVisibility>; 2],
        mut add: impl FnMut(Rect) -> bool,
    ) -> bool {
        if self.changes.is_empty() {
            return false;
        }
        let frustum = tile.frustum(tile.whole());
        let limit = (caster_count / REPAIRABLE_SHARE).clamp(MIN_REPAIRS, MAX_REPAIRS);
        let mut repairs = 0;
        self.any(&frustum, |change| {
            let is_inside = |side: &&MeshVisibility| tile.admits(side) && frustum.touches(&side.bounds);
            let [before, after] = sides(change).map(|side| footprint(tile, &side.filter(is_inside)?.bounds));
            let needs_repair = match before.zip(after).and_then(|(before, after)| before.cheap_union(after)) {
                Some(both) => add(both),
                None => before.is_some_and(&mut add) | after.is_some_and(&mut add),
            };
            repairs += usize::from(needs_repair);
            repairs > limit
        })
    }

    /// Offers each change that may touch the frustum, until `found` returns true. When everything moves that is soon,
    /// and no index is ever made.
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
}

fn covers_half(rects: &[Rect], tile: &Tile) -> bool {
    rects.iter().map(|rect| rect.area()).sum::<u64>() * 2 > tile.whole().area()
}

/// Returns the texels that anything in a box can cover, with one more on each side for rounding.
fn footprint(tile: &Tile, bounds: &Aabb) -> Option<Rect> {
    let corners = bounds.corners().map(|corner| tile.projection.view_proj * corner.extend(1.0));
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
    let texel = |clip: Vec2, margin: f32| {
        ((clip * 0.5 + 0.5) * size + margin).clamp(Vec2::ZERO, tile.extent.as_vec2()).as_uvec2()
    };
    let rect = Rect { min: texel(low, -1.0), max: texel(high, 2.0) };
    rect.min.cmplt(rect.max).all().then_some(rect)
}
