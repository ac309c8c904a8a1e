//! Turns stale tiles and rectangles into a few instanced draws.

use std::ops::{AddAssign, Range};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Rect;
use super::pool::WIDEST_LAYERED;
use super::tile::{ShadowProjection, Tile};
use crate::bounds::Frustum;
use crate::contract::{DrawItem, ShadowJob};
use crate::gather::{Mirror, Placed, Tracked};
use crate::plan::Draw;
use crate::{Aabb, FamilyStats};

/// What Vulkan guarantees with `multiViewport`. One draw serves this many rectangles, each with its own scissor.
pub(crate) const VIEWPORT_COUNT: usize = 16;

/// The level that has every triangle, with vertices at one place joined.
const WELDED: usize = 1;
/// Jobs times the scene's casters, from which groups are made on several threads. Jobs that draw only movers are cheap,
/// and do not count.
const WORTH_THREADS: usize = 1 << 22;

/// What a job draws over.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// A clear layer in a render pass of its own, where a GPU can reject hidden triangles by the block.
    OwnPass,
    /// Its rectangle, cleared.
    Cleared,
    /// Its rectangle, copied from the tile's backing.
    Restored,
}

/// Which of a tile's casters a job draws, by the revision of their last change.
#[derive(Clone, Copy)]
pub(super) enum Casters {
    All,
    UpTo(u64),
    After(u64),
}

pub(super) struct Job<'a> {
    pub tile: &'a Tile,
    pub layer: usize,
    pub rect: Rect,
    pub casters: Casters,
}

impl Job<'_> {
    fn start(&self) -> Start {
        match self.casters {
            Casters::After(_) => Start::Restored,
            _ if self.tile.size > WIDEST_LAYERED && self.rect == self.tile.whole() => Start::OwnPass,
            _ => Start::Cleared,
        }
    }
}

/// What one job draws.
#[derive(Clone, Copy, Default)]
pub(super) struct DrawCounts {
    pub casters: usize,
    pub triangles: u64,
    /// Those of the triangles whose casters are at rest.
    pub resting_triangles: u64,
}

impl AddAssign for DrawCounts {
    fn add_assign(&mut self, other: Self) {
        self.casters += other.casters;
        self.triangles += other.triangles;
        self.resting_triangles += other.resting_triangles;
    }
}

/// Jobs that are drawn together, in any layers of one image.
pub(crate) struct Group {
    pub start: Start,
    pub jobs: Range<usize>,
    pub draws: Vec<Draw>,
}

/// All that a frame draws into shadow maps.
#[derive(Default)]
pub(crate) struct Jobs {
    pub records: Vec<ShadowJob>,
    /// For each record, the layer and the part of it that is redrawn.
    pub layers: Vec<u32>,
    pub rects: Vec<Rect>,
    pub items: Vec<DrawItem>,
}

impl Jobs {
    /// Adds jobs on one image. Returns their groups, and what each job draws with the layer that it draws into.
    pub(super) fn add(
        &mut self,
        mirror: &Mirror,
        mut jobs: Vec<Job>,
        stats: &mut FamilyStats,
    ) -> (Vec<Group>, Vec<(usize, DrawCounts)>) {
        jobs.sort_by_key(|job| job.start() as u8);
        let mut batches = Vec::new();
        for run in jobs.chunk_by(|a, b| a.start() == b.start()) {
            for batch in run.chunks(if run[0].start() == Start::OwnPass { 1 } else { VIEWPORT_COUNT }) {
                batches.push((self.records.len(), batch));
                batch.iter().zip(0..).for_each(|(job, viewport)| self.push(job, viewport));
            }
        }
        let collect = |&(first, batch): &(usize, &[Job])| Batch::of(mirror, batch, first);
        let costly = jobs.iter().filter(|job| job.start() != Start::Restored).count();
        let collected: Vec<_> = if costly * mirror.caster_count >= WORTH_THREADS {
            batches.par_iter().map(collect).collect()
        } else {
            batches.iter().map(collect).collect()
        };

        let tallies = collected.iter().flat_map(|batch| batch.tallies.iter().copied());
        let tallies: Vec<_> = jobs.iter().map(|job| job.layer).zip(tallies).collect();
        stats.candidate_draws += (jobs.len() * mirror.caster_count) as u64;
        stats.drawn_draws += tallies.iter().map(|(_, tally)| tally.casters as u64).sum::<u64>();
        stats.triangles += tallies.iter().map(|(_, tally)| tally.triangles).sum::<u64>();
        let groups = batches.into_iter().zip(collected).map(|((first, jobs), batch)| Group {
            start: jobs[0].start(),
            jobs: first..first + jobs.len(),
            draws: batch.into_draws(&mut self.items),
        });
        (groups.collect(), tallies)
    }

    fn push(&mut self, job: &Job, viewport: i32) {
        let ShadowProjection { from_origin: view_proj, origin, .. } = job.tile.projection;
        let layer = if job.start() == Start::OwnPass { 0 } else { job.layer as i32 };
        self.records.push(ShadowJob { view_proj, origin, layer, viewport, ..Default::default() });
        self.layers.push(job.layer as u32);
        self.rects.push(job.rect);
    }
}

/// What one instanced draw has in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    class: u32,
    piece: Option<u32>,
    level: u32,
    run: Option<u32>,
}

struct Bucket {
    triangles: u64,
    items: Vec<DrawItem>,
}

/// The casters of one group, sorted into draws.
struct Batch<'a> {
    mirror: &'a Mirror,
    buckets: FxHashMap<Key, Bucket>,
    tallies: Vec<DrawCounts>,
}

impl<'a> Batch<'a> {
    /// `first` is the number of the first job's record.
    fn of(mirror: &'a Mirror, jobs: &[Job], first: usize) -> Self {
        let mut batch = Self { mirror, buckets: FxHashMap::default(), tallies: Vec::new() };
        batch.tallies = jobs.iter().zip(first as u32..).map(|(job, number)| batch.collect(job, number)).collect();
        batch
    }

    fn collect(&mut self, &Job { tile, rect, casters, .. }: &Job, job: u32) -> DrawCounts {
        let mirror = self.mirror;
        let frustum = tile.frustum(rect);
        let (earliest, latest) = match casters {
            Casters::All => (0, u64::MAX),
            Casters::UpTo(revision) => (0, revision),
            Casters::After(revision) => (revision + 1, u64::MAX),
        };
        let mut tally = DrawCounts::default();
        mirror.index.each_since(earliest, &frustum, |mesh| {
            let Placed { visibility, class: number, stretch, changed_at } = &mirror.placed[mesh as usize];
            if !tile.admits(visibility) || *changed_at > latest {
                return;
            }
            let class = mirror.classes.get(*number);
            let triangles = if class.in_pieces {
                self.collect_pieces(tile, &frustum, DrawItem { mesh, job })
            } else {
                let level = match tolerance(tile, &visibility.bounds, *stretch) {
                    Some(tolerance) => class.level_within(tolerance),
                    None => class.level_within(0.0).min(WELDED),
                };
                let key = Key { class: *number, piece: None, level: level as u32, run: None };
                self.collect_runs(&frustum, &visibility.bounds, key, DrawItem { mesh, job })
            };
            tally.casters += 1;
            tally.triangles += triangles;
            tally.resting_triangles += if *changed_at <= mirror.resting_revision() { triangles } else { 0 };
        });
        tally
    }

    /// Returns how many triangles that draws.
    fn collect_pieces(&mut self, tile: &Tile, frustum: &Frustum, item: DrawItem) -> u64 {
        let Some(Tracked { shape, .. }) = self.mirror.tracked(item.mesh) else { return 0 };
        let Placed { class, stretch, .. } = self.mirror.placed[item.mesh as usize];
        let mut triangles = 0;
        for (piece, number) in shape.geometry.draw_indices().pieces.iter().zip(0..) {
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

    /// Takes a level, or those of its runs that the frustum touches. Returns how many triangles that draws.
    #[inline]
    fn collect_runs(&mut self, frustum: &Frustum, bounds: &Aabb, key: Key, item: DrawItem) -> u64 {
        let class = self.mirror.classes.get(key.class);
        let geometry = class.key.geometry();
        let runs = class.runs.within(|| geometry.draw_indices().range(key.piece, key.level as usize));
        if let Some(runs) = runs.filter(|_| !frustum.contains(bounds))
            && let Some(Tracked { shape, .. }) = self.mirror.tracked(item.mesh)
        {
            let inside =
                |&run: &u32| frustum.touches(&class.runs.bounds(geometry, run).transformed(&shape.transform).padded());
            let touched: Vec<_> = runs.clone().filter(inside).collect();
            // Each run is a draw, which is worth it only if a fair share is spared.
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
            let indices = self.mirror.classes.get(key.class).indices_in_run(key.piece, key.level as usize, key.run);
            Bucket { triangles: indices.len() as u64 / 3, items: Vec::new() }
        });
        bucket.items.push(item);
        bucket.triangles
    }

    fn into_draws(self, items: &mut Vec<DrawItem>) -> Vec<Draw> {
        let Self { mirror, buckets, .. } = self;
        let mut buckets: Vec<_> = buckets.into_iter().collect();
        // The largest last: they are mostly floors and walls, which the rest hide in part.
        buckets.sort_by_cached_key(|(key, bucket)| {
            let size = mirror.placed[bucket.items[0].mesh as usize].visibility.bounds.half_size().max_element();
            (mirror.classes.get(key.class).key.state, size.to_bits())
        });
        let draws = buckets.into_iter().map(|(Key { class, piece, level, run }, bucket)| {
            let first = items.len() as u32;
            items.extend(bucket.items);
            Draw { class, piece, level: level as usize, run, items: first..items.len() as u32 }
        });
        draws.collect()
    }
}

/// How far a caster may be simplified, in its own units. It follows from the view and the caster alone, so that a
/// repair draws what a whole tile would, and neighbouring tiles draw the same.
#[inline]
fn tolerance(tile: &Tile, bounds: &Aabb, stretch: f32) -> Option<f32> {
    let w = tile.projection.view_proj.row(3);
    let nearest = w.dot(bounds.centre().extend(1.0)) - w.truncate().abs().dot(bounds.half_size());
    tile.projection.tolerance.map(|tolerance| tolerance * nearest.max(0.0) / stretch)
}
