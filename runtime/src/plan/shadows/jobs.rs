//! Turns stale views and rectangles into a few instanced draws.

use std::ops::Range;

use super::Rect;
use super::damage::footprint;
use super::view::{Lens, View};
use crate::bounds::Frustum;
use crate::contract::{DrawItem, ShadowJob};
use crate::gather::{Mirror, Placed, Tracked};
use crate::plan::Draw;
use crate::scene::DrawIndices;
use crate::{Aabb, FamilyStats};

/// What Vulkan guarantees with `multiViewport`. One draw serves this many rectangles, each with its own scissor.
pub(crate) const VIEWPORT_COUNT: usize = 16;

/// The level that has every triangle, with vertices at one place joined.
const WELDED: usize = 1;

/// Jobs that are drawn together: one whole view, or repairs of any layers.
pub(crate) struct Group {
    /// A whole view gets a render pass on its layer alone, where a GPU can reject hidden triangles by the tile.
    pub whole: bool,
    pub jobs: Range<usize>,
    pub draws: Vec<Draw>,
    /// The casters that its jobs accepted.
    pub(super) accepted: usize,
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
    /// Its draws of pieces of large meshes, and how many casters it has in all.
    pieces: Vec<Draw>,
    accepted: usize,
    first: usize,
}

impl Jobs {
    /// Draws a view afresh. `ink` holds all that is not clear in its layer, before and after. Clearing costs as much
    /// as drawing on some devices, and a cube's upper faces are often empty.
    ///
    /// No repairs may be open.
    pub(super) fn redraw(&mut self, mirror: &Mirror, view: &View, layer: usize, ink: &mut Option<Rect>) -> Group {
        let bounds = self.collect(mirror, view, view.whole());
        let new = Some(bounds).filter(|bounds| !bounds.is_empty()).and_then(|bounds| footprint(view, &bounds));
        let both = std::mem::replace(ink, new).into_iter().chain(new).reduce(Rect::union);
        self.push(view, layer, 0, both.unwrap_or(Rect::ONE_TEXEL));
        self.close(mirror, true)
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

    /// Sorts the next job's casters into the buckets. Returns their bounds.
    fn collect(&mut self, mirror: &Mirror, view: &View, rect: Rect) -> Aabb {
        self.buckets.resize(mirror.classes.numbers() * DrawIndices::MOST_LEVELS, Vec::new());
        let (job, mut bounds) = (self.records.len() as u32, Aabb::EMPTY);
        let frustum = view.frustum(rect);
        mirror.casters.each(&frustum, |mesh| {
            let Placed { presence, class: number, stretch } = &mirror.placed[mesh as usize];
            if !view.admits(presence) {
                return;
            }
            self.accepted += 1;
            bounds = bounds.union(&presence.bounds);
            let class = mirror.classes.get(*number);
            if class.in_pieces {
                return self.collect_pieces(mirror, view, &frustum, DrawItem { mesh, job });
            }
            let level = match tolerance(view, &presence.bounds, *stretch) {
                Some(tolerance) => class.level_within(tolerance),
                None => class.level_within(0.0).min(WELDED),
            };
            let bucket = *number as usize * DrawIndices::MOST_LEVELS + level;
            if self.buckets[bucket].is_empty() {
                self.filled.push(bucket);
            }
            self.buckets[bucket].push(DrawItem { mesh, job });
        });
        bounds
    }

    fn collect_pieces(&mut self, mirror: &Mirror, view: &View, frustum: &Frustum, item: DrawItem) {
        let Some(Tracked { shape, .. }) = mirror.tracked(item.mesh) else { return };
        let (Placed { class, stretch, .. }, at) = (&mirror.placed[item.mesh as usize], self.items.len() as u32);
        self.items.push(item);
        for (piece, number) in shape.geometry.draw_indices().pieces.iter().zip(0..) {
            let bounds = piece.bounds.transformed(&shape.transform).padded();
            if frustum.touches(&bounds) {
                let within = |tolerance| piece.levels[1..].iter().filter(|level| level.error <= tolerance).count();
                let level = tolerance(view, &bounds, *stretch).map_or(WELDED, within);
                self.pieces.push(Draw { class: *class, piece: Some(number), level, items: at..at + 1 });
            }
        }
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
                piece: None,
                level: bucket % DrawIndices::MOST_LEVELS,
                items: first..self.items.len() as u32,
            }
        });
        Group {
            whole,
            draws: draws.chain(self.pieces.drain(..)).collect(),
            jobs,
            accepted: std::mem::take(&mut self.accepted),
        }
    }
}

/// How far a caster may be simplified, in its own units. It follows from the view and the caster alone, so that a
/// repair draws what a whole view would.
#[inline]
fn tolerance(view: &View, bounds: &Aabb, stretch: f32) -> Option<f32> {
    let w = view.lens.view_proj.row(3);
    let nearest = w.dot(bounds.centre().extend(1.0)) - w.truncate().abs().dot(bounds.half_size());
    view.lens.tolerance.map(|tolerance| tolerance * nearest.max(0.0) / stretch)
}

/// Counts what a family's groups draw.
pub(super) fn count(mirror: &Mirror, groups: &[Group], stats: &mut FamilyStats) {
    for Group { jobs, draws, accepted, .. } in groups {
        stats.candidate_draws += (jobs.len() * mirror.caster_count) as u64;
        stats.drawn_draws += *accepted as u64;
        for Draw { class, piece, level, items } in draws {
            stats.triangles += (items.len() * (mirror.classes.get(*class).indices(*piece, *level).len() / 3)) as u64;
        }
    }
}
