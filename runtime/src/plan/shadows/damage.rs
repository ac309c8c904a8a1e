//! Finds the texels of a resident tile that changes to casters have made stale, and which of them must be redrawn now.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Rect;
use super::rect::{Region, merge};
use super::tile::Tile;
use crate::Aabb;
use crate::gather::{Change, MeshVisibility};
use crate::spatial_index::SpatialIndex;

/// A tile is redrawn whole once more than one in this many of its casters need a repair.
const REPAIRABLE_SHARE: usize = 8;
/// That limit is clamped to these numbers of casters.
const MIN_REPAIRS: usize = 4;
const MAX_REPAIRS: usize = 128;
/// Each deferred region is tested again in every frame, so a tile keeps no more than this many.
pub(super) const MAX_DEFERRED: usize = 64;
/// Indexing the changes costs about as much as scanning them this often.
const SCANS_BEFORE_INDEX: usize = 8;

/// The stale parts of one tile.
pub(super) struct Damage {
    /// These are redrawn in this frame. It may be the whole tile alone.
    pub due: Vec<Rect>,
    /// No visible surface can read these, so they stay stale until one can.
    pub deferred: Vec<Region>,
}

impl Damage {
    /// Returns whether the region is due.
    fn add(&mut self, region: Region, is_readable: impl Fn(Region) -> bool) -> bool {
        if self.deferred.len() >= MAX_DEFERRED || is_readable(region) {
            merge(&mut self.due, region.rect);
            return true;
        }
        match self.deferred.iter_mut().find_map(|old| Some((old.cheap_union(region)?, old))) {
            Some((union, old)) => *old = union,
            None => self.deferred.push(region),
        }
        false
    }
}

/// Changes to casters since the last commit.
pub(super) struct Changes<'a> {
    changes: Vec<&'a Change>,
    scanned: AtomicUsize,
    index: OnceLock<SpatialIndex>,
}

impl<'a> Changes<'a> {
    pub fn new(changes: impl Iterator<Item = &'a Change>) -> Self {
        Self { changes: changes.collect(), scanned: AtomicUsize::new(0), index: OnceLock::new() }
    }

    /// Whether so few of a scene's casters changed that most tiles will be repaired, and not redrawn whole.
    pub fn are_few(&self, caster_count: usize) -> bool {
        self.changes.len() <= MAX_REPAIRS.max(caster_count / REPAIRABLE_SHARE)
    }

    /// Whether they make any texel of a tile stale.
    pub fn touch(&self, tile: &Tile) -> bool {
        !self.damage(tile, 0, &[], |_| true).due.is_empty()
    }

    /// Sorts the regions that these changes make stale, and those that were `deferred` before.
    ///
    /// `caster_count` is about how many casters the tile holds. `is_readable` says whether a visible surface can read a
    /// region.
    pub fn damage(
        &self,
        tile: &Tile,
        caster_count: usize,
        deferred: &[Region],
        is_readable: impl Fn(Region) -> bool,
    ) -> Damage {
        let (now_readable, still_deferred): (Vec<_>, Vec<_>) = deferred.iter().partition(|&&old| is_readable(old));
        let mut damage = Damage { due: Vec::new(), deferred: still_deferred.clone() };
        now_readable.into_iter().for_each(|region: Region| merge(&mut damage.due, region.rect));
        let changed_sides = |Change { before, after, reshaped, .. }: &'a Change| {
            let alters_tile = *reshaped || tile.admits(before) != tile.admits(after);
            [before, after].map(|side| alters_tile.then_some(side))
        };
        let overflows = self.each_stale_region(tile, caster_count, changed_sides, |region| {
            !still_deferred.iter().any(|deferred: &Region| deferred.contains(region))
                && damage.add(region, &is_readable)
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
        let overflows = self.each_stale_region(tile, caster_count, left_side, |region| {
            merge(&mut rects, region.rect);
            true
        });
        if overflows || covers_half(&rects, tile) { vec![tile.whole()] } else { rects }
    }

    /// Passes `add` the footprints of the `sides` of each change. It answers whether one needs a repair now.
    ///
    /// Stops and returns true once so many casters need one that the tile is better redrawn whole.
    fn each_stale_region(
        &self,
        tile: &Tile,
        caster_count: usize,
        sides: impl Fn(&'a Change) -> [Option<&'a MeshVisibility>; 2],
        mut add: impl FnMut(Region) -> bool,
    ) -> bool {
        if self.changes.is_empty() {
            return false;
        }
        let frustum = tile.frustum(tile.whole());
        let limit = (caster_count / REPAIRABLE_SHARE).clamp(MIN_REPAIRS, MAX_REPAIRS);
        let mut repairs = 0;
        self.any(
            |bounds| tile.is_in_range(bounds) && frustum.touches(bounds),
            |change| {
                let is_inside = |side: &&MeshVisibility| tile.admits(side) && frustum.touches(&side.bounds);
                let [before, after] = sides(change).map(|side| tile.footprint(&side.filter(is_inside)?.bounds));
                let needs_repair = match before.zip(after).and_then(|(before, after)| before.cheap_union(after)) {
                    Some(both) => add(both),
                    None => before.is_some_and(&mut add) | after.is_some_and(&mut add),
                };
                repairs += usize::from(needs_repair);
                repairs > limit
            },
        )
    }

    /// Offers each change whose bounds pass a test, until `found` returns true. When everything moves that is soon,
    /// and no index is ever made.
    fn any(&self, passes: impl Fn(&Aabb) -> bool, mut found: impl FnMut(&'a Change) -> bool) -> bool {
        let both = |change: &&Change| change.before.bounds.union(&change.after.bounds);
        if self.scanned.load(Relaxed) < SCANS_BEFORE_INDEX * self.changes.len() {
            let stop = self.changes.iter().position(|change| passes(&both(change)) && found(change));
            self.scanned.fetch_add(stop.unwrap_or(self.changes.len()), Relaxed);
            return stop.is_some();
        }
        // It is built outside the lock. A thread that waits within a parallel sort runs other jobs, which may come here.
        let index = self.index.get().unwrap_or_else(|| {
            let built = SpatialIndex::of(self.changes.iter().map(both));
            self.index.get_or_init(|| built)
        });
        index.find_where(&passes, &mut |number, _| found(self.changes[number as usize])).is_some()
    }
}

fn covers_half(rects: &[Rect], tile: &Tile) -> bool {
    rects.iter().map(|rect| rect.area()).sum::<u64>() * 2 > tile.whole().area()
}
