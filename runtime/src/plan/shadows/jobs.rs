//! Turns stale rectangles into a few instanced, layered draws.

use std::ops::Range;

use super::Rect;
use super::view::{Lens, View};
use crate::FamilyStats;
use crate::contract::{DrawItem, ShadowJob};
use crate::gather::{Mirror, Placed, Shading};
use crate::plan::Draw;
use crate::scene::DrawIndices;

/// What Vulkan guarantees with `multiViewport`. One draw serves this many rectangles, each with its own scissor.
pub(crate) const VIEWPORT_COUNT: usize = 16;

/// Jobs that are drawn together.
pub(crate) struct Group {
    pub jobs: Range<usize>,
    pub draws: Vec<Draw>,
}

/// All that a frame draws into shadow maps.
#[derive(Default)]
pub(crate) struct Jobs {
    pub records: Vec<ShadowJob>,
    /// For each record, what is cleared and then redrawn.
    pub rects: Vec<Rect>,
    pub items: Vec<DrawItem>,
    /// The open group: its items by class and level, which of those lists are in use, and its first job.
    buckets: Vec<Vec<DrawItem>>,
    filled: Vec<usize>,
    first: usize,
}

impl Jobs {
    /// Returns how many casters it draws.
    pub(super) fn add(
        &mut self,
        mirror: &Mirror,
        view: &View,
        layer: usize,
        rect: Rect,
        groups: &mut Vec<Group>,
    ) -> usize {
        if self.records.len() - self.first == VIEWPORT_COUNT {
            self.close(mirror, groups);
        }
        self.buckets.resize(mirror.classes.numbers() * DrawIndices::MOST_LEVELS, Vec::new());
        let (job, viewport) = (self.records.len() as u32, (self.records.len() - self.first) as i32);
        let Lens { from_origin: view_proj, origin, .. } = view.lens;
        self.records.push(ShadowJob { view_proj, origin, layer: layer as i32, viewport, ..Default::default() });
        self.rects.push(rect);

        let mut drawn = 0;
        mirror.casters.any(&view.frustum(rect), |mesh| {
            let placed = &mirror.placed[mesh as usize];
            if view.admits(&placed.presence) {
                let bucket = placed.class as usize * DrawIndices::MOST_LEVELS + level(mirror, view, placed);
                if self.buckets[bucket].is_empty() {
                    self.filled.push(bucket);
                }
                self.buckets[bucket].push(DrawItem { mesh, job });
                drawn += 1;
            }
            false
        });
        drawn
    }

    /// Ends the open group, if it has a job.
    pub(super) fn close(&mut self, mirror: &Mirror, groups: &mut Vec<Group>) {
        let jobs = std::mem::replace(&mut self.first, self.records.len())..self.records.len();
        let class = |bucket: usize| (bucket / DrawIndices::MOST_LEVELS) as u32;
        self.filled.sort_unstable_by_key(|&bucket| (mirror.classes.get(class(bucket)).key.state, bucket));
        let draws = self.filled.drain(..).map(|bucket| {
            let first = self.items.len() as u32;
            self.items.append(&mut self.buckets[bucket]);
            Draw {
                class: class(bucket),
                level: bucket % DrawIndices::MOST_LEVELS,
                items: first..self.items.len() as u32,
            }
        });
        let group = Group { draws: draws.collect(), jobs };
        groups.extend((!group.jobs.is_empty()).then_some(group));
    }
}

/// Chosen from the view and the caster alone, so that a repair draws what a whole view would.
#[inline]
fn level(mirror: &Mirror, view: &View, caster: &Placed) -> usize {
    let class = mirror.classes.get(caster.class);
    if class.key.state.shading >= Shading::Cutout {
        return 0;
    }
    let indices = class.key.geometry().draw_indices();
    let Some(tolerance) = view.lens.tolerance else { return indices.levels.len().min(2) - 1 };
    let (w, bounds) = (view.lens.view_proj.row(3), &caster.presence.bounds);
    let nearest = w.dot(bounds.centre().extend(1.0)) - w.truncate().abs().dot(bounds.half_size());
    indices.level_within(tolerance * nearest.max(0.0) / caster.stretch)
}

/// Counts what a family's groups draw.
pub(super) fn count(mirror: &Mirror, groups: &[Group], stats: &mut FamilyStats) {
    for Group { jobs, draws } in groups {
        stats.candidate_draws += (jobs.len() * mirror.caster_count) as u64;
        for Draw { class, level, items } in draws {
            stats.drawn_draws += items.len() as u64;
            stats.triangles += (items.len() * (mirror.classes.get(*class).indices(*level).len() / 3)) as u64;
        }
    }
}
