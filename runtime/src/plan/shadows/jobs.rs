//! Turns stale views and rectangles into a few instanced draws.

use std::ops::Range;

use super::Rect;
use super::damage::footprint;
use super::view::{Lens, View};
use crate::contract::{DrawItem, ShadowJob};
use crate::gather::{Mirror, Placed};
use crate::plan::Draw;
use crate::scene::DrawIndices;
use crate::{Aabb, FamilyStats};

/// What Vulkan guarantees with `multiViewport`. One draw serves this many rectangles, each with its own scissor.
pub(crate) const VIEWPORT_COUNT: usize = 16;

/// Jobs that are drawn together: one whole view, or repairs of any layers.
pub(crate) struct Group {
    /// A whole view gets a render pass on its layer alone, where a GPU can reject hidden triangles by the tile.
    pub whole: bool,
    pub jobs: Range<usize>,
    pub draws: Vec<Draw>,
}

/// All that a frame draws into shadow maps.
#[derive(Default)]
pub(crate) struct Jobs {
    pub records: Vec<ShadowJob>,
    /// For each record, the layer and the part of it that is cleared and then redrawn.
    pub layers: Vec<u32>,
    pub rects: Vec<Rect>,
    pub items: Vec<DrawItem>,
    /// The open group: its items by class and level, which of those lists are in use, and its first job.
    buckets: Vec<Vec<DrawItem>>,
    filled: Vec<usize>,
    first: usize,
}

impl Jobs {
    /// Draws a view afresh. `ink` holds all that is not clear in its layer, before and after. Clearing costs as much
    /// as drawing on some devices, and a cube's upper faces are often empty.
    ///
    /// Returns the group, and how many casters it draws. No repairs may be open.
    pub(super) fn redraw(
        &mut self,
        mirror: &Mirror,
        view: &View,
        layer: usize,
        ink: &mut Option<Rect>,
    ) -> (Group, usize) {
        let (drawn, bounds) = self.collect(mirror, view, view.whole());
        let new = Some(bounds).filter(|_| drawn > 0).and_then(|bounds| footprint(view, &bounds));
        let both = std::mem::replace(ink, new).into_iter().chain(new).reduce(Rect::union);
        self.push(view, layer, 0, both.unwrap_or(Rect::ONE_TEXEL));
        (self.close(mirror, true), drawn)
    }

    /// Redraws rectangles of views, each given with its layer.
    pub(super) fn repair(&mut self, mirror: &Mirror, rects: &[(&View, usize, Rect)]) -> impl Iterator<Item = Group> {
        rects.chunks(VIEWPORT_COUNT).map(|rects| {
            for &(view, layer, rect) in rects {
                self.collect(mirror, view, rect);
                self.push(view, layer, layer, rect);
            }
            self.close(mirror, false)
        })
    }

    /// Sorts the next job's casters into the buckets. Returns how many they are, and their bounds.
    fn collect(&mut self, mirror: &Mirror, view: &View, rect: Rect) -> (usize, Aabb) {
        self.buckets.resize(mirror.classes.numbers() * DrawIndices::MOST_LEVELS, Vec::new());
        let (job, mut drawn, mut bounds) = (self.records.len() as u32, 0, Aabb::EMPTY);
        mirror.casters.each(&view.frustum(rect), |mesh| {
            let placed = &mirror.placed[mesh as usize];
            if view.admits(&placed.presence) {
                let bucket = placed.class as usize * DrawIndices::MOST_LEVELS + level(mirror, view, placed);
                if self.buckets[bucket].is_empty() {
                    self.filled.push(bucket);
                }
                self.buckets[bucket].push(DrawItem { mesh, job });
                (drawn, bounds) = (drawn + 1, bounds.union(&placed.presence.bounds));
            }
        });
        (drawn, bounds)
    }

    /// `attached` is the layer's number within its render pass.
    fn push(&mut self, view: &View, layer: usize, attached: usize, rect: Rect) {
        let (Lens { from_origin: view_proj, origin, .. }, viewport) =
            (view.lens, (self.records.len() - self.first) as i32);
        self.records.push(ShadowJob { view_proj, origin, layer: attached as i32, viewport, ..Default::default() });
        self.layers.push(layer as u32);
        self.rects.push(rect);
    }

    fn close(&mut self, mirror: &Mirror, whole: bool) -> Group {
        let jobs = std::mem::replace(&mut self.first, self.records.len())..self.records.len();
        let class = |bucket: usize| (bucket / DrawIndices::MOST_LEVELS) as u32;
        // The largest last: they are mostly floors and walls, which the rest hide in part.
        self.filled.sort_by_cached_key(|&bucket| {
            let size = mirror.placed[self.buckets[bucket][0].mesh as usize].presence.bounds.half_size().max_element();
            (mirror.classes.get(class(bucket)).key.state, size.to_bits())
        });
        let draws = self.filled.drain(..).map(|bucket| {
            let first = self.items.len() as u32;
            self.items.append(&mut self.buckets[bucket]);
            Draw {
                class: class(bucket),
                level: bucket % DrawIndices::MOST_LEVELS,
                items: first..self.items.len() as u32,
            }
        });
        Group { whole, draws: draws.collect(), jobs }
    }
}

/// Chosen from the view and the caster alone, so that a repair draws what a whole view would.
#[inline]
fn level(mirror: &Mirror, view: &View, caster: &Placed) -> usize {
    let class = mirror.classes.get(caster.class);
    let Some(tolerance) = view.lens.tolerance else { return class.level_within(0.0).min(1) };
    let (w, bounds) = (view.lens.view_proj.row(3), &caster.presence.bounds);
    let nearest = w.dot(bounds.centre().extend(1.0)) - w.truncate().abs().dot(bounds.half_size());
    class.level_within(tolerance * nearest.max(0.0) / caster.stretch)
}

/// Counts what a family's groups draw.
pub(super) fn count(mirror: &Mirror, groups: &[Group], stats: &mut FamilyStats) {
    for Group { jobs, draws, .. } in groups {
        stats.candidate_draws += (jobs.len() * mirror.caster_count) as u64;
        for Draw { class, level, items } in draws {
            stats.drawn_draws += items.len() as u64;
            stats.triangles += (items.len() * (mirror.classes.get(*class).indices(*level).len() / 3)) as u64;
        }
    }
}
