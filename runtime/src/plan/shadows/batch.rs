//! Finds the casters of a group of jobs, and sorts them into instanced draws.

use std::ops::{AddAssign, Range};

use rustc_hash::FxHashMap;

use super::damage::MAX_DEFERRED;
use super::jobs::{Casters, Job};
use super::rect::Region;
use super::tile::Tile;
use crate::Aabb;
use crate::bounds::Frustum;
use crate::contract::DrawItem;
use crate::gather::{CullData, GatheredScene, MeshState};
use crate::plan::Draw;

/// The level of detail that has every triangle, with the vertices at one position joined.
const WELDED: usize = 1;
/// A caster with fewer indices is quicker to draw than to test for whether its shadow can be seen.
const MIN_LEFT_OUT_INDICES: usize = 3 * 2048;

/// What one job draws.
pub(super) struct JobOutcome {
    pub layer: usize,
    pub counts: DrawCounts,
    /// Where the casters that it left out would be.
    pub left_out: Vec<Region>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct DrawCounts {
    pub casters: usize,
    pub triangles: u64,
    /// The part of `triangles` that belongs to casters at rest.
    pub resting_triangles: u64,
}

impl AddAssign for DrawCounts {
    fn add_assign(&mut self, other: Self) {
        self.casters += other.casters;
        self.triangles += other.triangles;
        self.resting_triangles += other.resting_triangles;
    }
}

/// What the instances of one draw have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    class: u32,
    piece: Option<u32>,
    level: u32,
    run: Option<u32>,
}

impl Key {
    fn runs(self) -> Option<Range<u32>> {
        self.run.map(|run| run..run + 1)
    }
}

struct Bucket {
    triangles: u64,
    items: Vec<DrawItem>,
}

/// The casters of one group.
pub(super) struct Batch<'a> {
    gathered: &'a GatheredScene,
    buckets: FxHashMap<Key, Bucket>,
}

impl<'a> Batch<'a> {
    /// `first` is the index of the first job's record.
    pub fn collect(gathered: &'a GatheredScene, jobs: &[Job], first: usize) -> (Self, Vec<JobOutcome>) {
        let mut batch = Self { gathered, buckets: FxHashMap::default() };
        let outcomes = jobs.iter().zip(first as u32..).map(|(job, index)| batch.collect_job(job, index)).collect();
        (batch, outcomes)
    }

    fn collect_job(&mut self, &Job { tile, layer, rect, casters, ref is_readable }: &Job, job: u32) -> JobOutcome {
        let gathered = self.gathered;
        let frustum = tile.frustum(rect);
        let (earliest, latest) = match casters {
            Casters::All => (0, u64::MAX),
            Casters::UpTo(revision) => (0, revision),
            Casters::After(revision) => (revision + 1, u64::MAX),
        };
        let mut counts = DrawCounts::default();
        let mut left_out = Vec::new();
        gathered.index.each_since(earliest, &frustum, |mesh| {
            let CullData { visibility, class: number, stretch, changed_at } = &gathered.cull_data[mesh as usize];
            if !tile.admits(visibility) || *changed_at > latest {
                return;
            }
            let class = gathered.classes.get(*number);
            let triangles = if class.in_pieces {
                self.collect_pieces(tile, &frustum, DrawItem { mesh, job })
            } else {
                let level = match tolerance(tile, &visibility.bounds, *stretch) {
                    Some(tolerance) => class.level_within(tolerance),
                    None => class.level_within(0.0).min(WELDED),
                };
                if let Some(is_readable) = is_readable
                    && left_out.len() < MAX_DEFERRED
                    && class.indices(None, level).len() >= MIN_LEFT_OUT_INDICES
                    && let Some(region) = tile.footprint(&visibility.bounds).filter(|&region| !is_readable(region))
                {
                    left_out.push(region);
                    return;
                }
                let key = Key { class: *number, piece: None, level: level as u32, run: None };
                self.collect_runs(&frustum, &visibility.bounds, key, DrawItem { mesh, job })
            };
            counts.casters += 1;
            counts.triangles += triangles;
            counts.resting_triangles += if *changed_at <= gathered.resting_revision() { triangles } else { 0 };
        });
        JobOutcome { layer, counts, left_out }
    }

    /// Returns how many triangles that draws.
    fn collect_pieces(&mut self, tile: &Tile, frustum: &Frustum, item: DrawItem) -> u64 {
        let Some(MeshState { shape, .. }) = self.gathered.mesh(item.mesh) else { return 0 };
        let CullData { class, stretch, .. } = self.gathered.cull_data[item.mesh as usize];
        let mut triangles = 0;
        for (piece, number) in shape.geometry.draw_indices().shadow_pieces.iter().zip(0..) {
            let bounds = piece.bounds.transformed(&shape.transform).padded();
            if frustum.touches(&bounds) {
                let within = |tolerance| piece.levels[1..].iter().filter(|level| level.error <= tolerance).count();
                let level = tolerance(tile, &bounds, stretch).map_or(WELDED, within);
                let key = Key { class, piece: Some(number), level: level as u32, run: None };
                triangles += self.collect_runs(frustum, &bounds, key, item);
            }
        }
        triangles
    }

    /// Adds a level of detail, or only those of its runs that the frustum touches. Returns the number of triangles
    /// added.
    #[inline]
    fn collect_runs(&mut self, frustum: &Frustum, bounds: &Aabb, key: Key, item: DrawItem) -> u64 {
        let class = self.gathered.classes.get(key.class);
        if let Some(runs) = class.runs_of(key.piece, key.level as usize).filter(|_| !frustum.contains(bounds))
            && let Some(MeshState { shape, .. }) = self.gathered.mesh(item.mesh)
        {
            let touched = class.runs.touched(runs.clone(), shape, frustum);
            // Each run costs a draw, so runs are drawn one by one only if that saves a third of them.
            if touched.len() * 3 <= runs.len() * 2 {
                return touched.into_iter().map(|run| self.put(Key { run: Some(run), ..key }, item)).sum();
            }
        }
        self.put(key, item)
    }

    /// Returns how many triangles that draws.
    #[inline]
    fn put(&mut self, key: Key, item: DrawItem) -> u64 {
        let bucket = self.buckets.entry(key).or_insert_with(|| {
            let indices =
                self.gathered.classes.get(key.class).indices_in_runs(key.piece, key.level as usize, key.runs());
            Bucket { triangles: indices.len() as u64 / 3, items: Vec::new() }
        });
        bucket.items.push(item);
        bucket.triangles
    }

    pub fn into_draws(self, items: &mut Vec<DrawItem>) -> Vec<Draw> {
        let Self { gathered, buckets } = self;
        let mut buckets: Vec<_> = buckets.into_iter().collect();
        // The largest casters go last. They are mostly floors and walls, which the others hide in part.
        buckets.sort_by_cached_key(|(key, bucket)| {
            let size = gathered.cull_data[bucket.items[0].mesh as usize].visibility.bounds.half_size().max_element();
            (gathered.classes.get(key.class).key.state, size.to_bits())
        });
        let draws = buckets.into_iter().map(|(key @ Key { class, piece, level, .. }, bucket)| {
            let first = items.len() as u32;
            items.extend(bucket.items);
            Draw { class, piece, level: level as usize, runs: key.runs(), items: first..items.len() as u32 }
        });
        draws.collect()
    }
}

/// Returns how far a caster may be simplified, in its own units. That follows from the view and the caster alone, so a
/// repair draws what a whole tile would, and neighbouring tiles draw the same.
#[inline]
fn tolerance(tile: &Tile, bounds: &Aabb, stretch: f32) -> Option<f32> {
    let w = tile.projection.view_proj.row(3);
    let nearest = w.dot(bounds.centre().extend(1.0)) - w.truncate().abs().dot(bounds.half_size());
    tile.projection.tolerance.map(|tolerance| tolerance * nearest.max(0.0) / stretch)
}
