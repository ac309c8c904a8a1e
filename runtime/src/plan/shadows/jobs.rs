//! Turns stale tiles and rectangles into a few instanced draws.

use std::ops::Range;

use super::Rect;
use super::batch::{Batch, JobOutcome};
use super::pool::MAX_LAYERED_WIDTH;
use super::rect::Region;
use super::tile::{ShadowProjection, Tile};
use crate::FamilyStats;
use crate::contract::{DrawItem, ShadowJob};
use crate::gather::GatheredScene;
use crate::plan::{Draw, workers};

/// Vulkan guarantees this many viewports with `multiViewport`. One draw serves as many rectangles, each with its own
/// scissor.
pub(crate) const VIEWPORT_COUNT: usize = 16;

/// What a job's rectangle holds before its draws.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum InitialContents {
    /// The whole layer is cleared by a render pass of its own, in which a GPU can use its coarse depth test.
    OwnPass,
    /// The rectangle is cleared.
    Cleared,
    /// The rectangle is copied from the tile's static layer.
    Restored,
}

/// Which of a tile's casters a job draws, by the revision of their last change.
#[derive(Clone, Copy)]
pub(super) enum Casters {
    All,
    UpTo(u64),
    After(u64),
}

/// One rectangle of one layer to draw.
pub(super) struct Job<'a> {
    pub tile: &'a Tile,
    pub layer: usize,
    pub rect: Rect,
    pub casters: Casters,
    /// Tests whether a visible surface can read a region. If it is given, large casters that none can read are left
    /// out.
    pub is_readable: Option<Box<dyn Fn(Region) -> bool + Sync + 'a>>,
}

impl Job<'_> {
    fn start(&self) -> InitialContents {
        match self.casters {
            Casters::After(_) => InitialContents::Restored,
            _ if self.tile.size > MAX_LAYERED_WIDTH && self.rect == self.tile.whole() => InitialContents::OwnPass,
            _ => InitialContents::Cleared,
        }
    }
}

/// Jobs that are drawn together, in any layers of one image.
pub(crate) struct JobGroup {
    pub start: InitialContents,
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
    /// Adds jobs on one image. Returns their groups, and what each job draws.
    pub(super) fn add(
        &mut self,
        gathered: &GatheredScene,
        mut jobs: Vec<Job>,
        stats: &mut FamilyStats,
    ) -> (Vec<JobGroup>, Vec<JobOutcome>) {
        jobs.sort_by_key(|job| job.start() as u8);
        let mut batches = Vec::new();
        for run in jobs.chunk_by(|a, b| a.start() == b.start()) {
            for batch in run.chunks(if run[0].start() == InitialContents::OwnPass { 1 } else { VIEWPORT_COUNT }) {
                batches.push((self.records.len(), batch));
                batch.iter().zip(0..).for_each(|(job, viewport)| self.push(job, viewport));
            }
        }
        let collected = workers::map(&batches, 1, |&(first, jobs)| Batch::collect(gathered, jobs, first));

        let mut groups = Vec::new();
        let mut outcomes = Vec::new();
        for ((first, jobs), (batch, batch_outcomes)) in batches.into_iter().zip(collected) {
            let draws = batch.into_draws(&mut self.items);
            groups.push(JobGroup { start: jobs[0].start(), jobs: first..first + jobs.len(), draws });
            outcomes.extend(batch_outcomes);
        }
        stats.candidate_draws += (jobs.len() * gathered.caster_count) as u64;
        stats.drawn_draws += outcomes.iter().map(|outcome| outcome.counts.casters as u64).sum::<u64>();
        stats.triangles += outcomes.iter().map(|outcome| outcome.counts.triangles).sum::<u64>();
        (groups, outcomes)
    }

    /// Puts another list after this one, and renumbers that list's groups to match.
    pub(super) fn append<'g>(&mut self, other: Self, groups: impl Iterator<Item = &'g mut JobGroup>) {
        let first_job = self.records.len();
        let first_item = self.items.len() as u32;
        for JobGroup { jobs, draws, .. } in groups {
            *jobs = jobs.start + first_job..jobs.end + first_job;
            for Draw { items, .. } in draws {
                *items = items.start + first_item..items.end + first_item;
            }
        }
        self.records.extend(other.records);
        self.layers.extend(other.layers);
        self.rects.extend(other.rects);
        self.items.extend(other.items.into_iter().map(|item| DrawItem { job: item.job + first_job as u32, ..item }));
    }

    fn push(&mut self, job: &Job, viewport: i32) {
        let ShadowProjection { from_origin: view_proj, origin, .. } = job.tile.projection;
        let layer = if job.start() == InitialContents::OwnPass { 0 } else { job.layer as i32 };
        self.records.push(ShadowJob { view_proj, origin, layer, viewport, ..Default::default() });
        self.layers.push(job.layer as u32);
        self.rects.push(job.rect);
    }
}
