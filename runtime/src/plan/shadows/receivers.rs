//! Finds the parts of a shadow view that the surfaces in a camera's picture can sample.
//!
//! Every test here is conservative: it may answer yes for texels that nothing samples, and never the reverse.
//! A box that passes a test still passes when it grows, whatever the rounding. So no answer depends on the shape of the
//! spatial index.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::beam::Beam;
use super::fit::{FitVolume, ShadowView};
use super::grid::Grid;
use super::rect::Region;
use super::view_set::Request;
use super::{Family, Rect};
use crate::Aabb;
use crate::bounds::Frustum;
use crate::contract::SHADOW_TILE_APRON;
use crate::gather::GatheredScene;
use crate::plan::camera::CulledCamera;
use crate::plan::camera_view::CameraView;
use crate::plan::workers;
use crate::spatial_index::SpatialIndex;

/// The most texels by which `lookupOffset` in the shaders moves a lookup, besides the light's bias.
const MAX_LOOKUP_OFFSET: f32 = 7.0;
/// Up to this many receivers are quicker to scan than to look up in the index.
const MAX_SCANNED: usize = 24;

/// A view, with those of its tiles that can be sampled.
pub(super) struct SampledView {
    pub view: ShadowView,
    /// The column and row of each tile, row by row.
    pub cells: Vec<UVec2>,
    pub shortcuts: Shortcuts,
}

/// A mesh's slot, and its bounds widened by the slack.
type Receiver = (u32, Aabb);

/// What spares the queries of one request a search of the index. It changes no answer.
#[derive(Clone, Default)]
pub(super) struct Shortcuts {
    /// The receiver that the last query found. It is tried first in the next, since it is mostly the floor.
    last_found: Option<Receiver>,
    /// All the receivers within the request's range, if they are few.
    all: Option<Arc<[Receiver]>>,
}

/// Returns the views of each request at its grid. `receivers` has an entry for each camera.
pub(super) fn sample_all(requests: &[Request], grids: &[Grid], receivers: &[Receivers]) -> Vec<Vec<SampledView>> {
    workers::map(requests.iter().zip(grids), 1, |(request, &grid)| receivers[request.camera].sample(request, grid))
}

/// Whether a mesh samples a request's views wherever the camera shows it.
pub(super) fn receives(gathered: &GatheredScene, culled: &CulledCamera, request: &Request, slot: u32) -> bool {
    let mesh = &gathered.cull_data[slot as usize].visibility;
    let lit = mesh.layers.bits_compact_lossy() & request.caster_filter.light_bits != 0;
    let samples = match request.family {
        // A debug view shows the cascades on every surface.
        Family::Cascade => true,
        Family::WorldOnly => lit && mesh.skinned,
        Family::SelfShadow => lit && gathered.mesh(slot).is_some_and(|mesh| mesh.skin == request.character),
        Family::Spot | Family::Point => lit,
    };
    samples && mesh.is_shown_in(&culled.camera.layers)
}

/// The meshes of one camera that may sample shadows.
pub(super) struct Receivers<'a> {
    gathered: &'a GatheredScene,
    culled: &'a CulledCamera<'a>,
    frustum: Frustum,
    slack: Slack<'a>,
    /// Their bounds, widened by the slack.
    index: SpatialIndex,
    /// Whether a part of a mesh that other meshes hide samples nothing.
    uses_occlusion: bool,
}

impl<'a> Receivers<'a> {
    /// Takes every mesh in the camera's frustum. Views are sized by these, so that occlusion culling changes no pixel.
    pub fn in_frustum(gathered: &'a GatheredScene, culled: &'a CulledCamera<'a>) -> Self {
        let mut slots = Vec::new();
        gathered.index.each_since(0, &culled.eye.frustum(), |slot| slots.push(slot));
        Self::new(gathered, culled, slots.into_iter(), false)
    }

    /// Takes the meshes that the camera draws.
    pub fn drawn(gathered: &'a GatheredScene, culled: &'a CulledCamera<'a>) -> Self {
        Self::new(gathered, culled, culled.draws.items.iter().map(|item| item.mesh), true)
    }

    fn new(
        gathered: &'a GatheredScene,
        culled: &'a CulledCamera<'a>,
        slots: impl Iterator<Item = u32>,
        uses_occlusion: bool,
    ) -> Self {
        let slack = Slack::new(&culled.eye);
        let index = gathered.index.subset(slots, |bounds| slack.widen(bounds));
        Self { gathered, culled, frustum: culled.eye.frustum(), slack, index, uses_occlusion }
    }

    pub fn sample(&self, request: &Request, grid: Grid) -> Vec<SampledView> {
        let mut shortcuts = Shortcuts { last_found: None, all: self.few_in_range(request) };
        let with_cells = |view| {
            let cells = self.sampled_cells(request, &view, &mut shortcuts);
            SampledView { view, cells, shortcuts: shortcuts.clone() }
        };
        request.views(grid).map(with_cells).collect()
    }

    /// Returns the receivers that may show within a request's range, unless they are too many to scan.
    fn few_in_range(&self, request: &Request) -> Option<Arc<[Receiver]>> {
        let mut found = Vec::with_capacity(MAX_SCANNED + 1);
        let one_too_many = self.index.find_where(&|bounds| self.is_in_range(request, bounds), &mut |slot, bounds| {
            found.extend(receives(self.gathered, self.culled, request, slot).then_some((slot, *bounds)));
            found.len() > MAX_SCANNED
        });
        one_too_many.is_none().then(|| found.into())
    }

    fn sampled_cells(&self, request: &Request, view: &ShadowView, shortcuts: &mut Shortcuts) -> Vec<UVec2> {
        let grid = view.grid;
        let mut sampled = |rect| {
            // A lookup reads only the tile that holds its centre, so the filter's reach does not count.
            let found = self.find_reader(request, view, Region { rect, min_depth: 0.0 }, 0.0, shortcuts);
            shortcuts.last_found = found.or(shortcuts.last_found);
            found.is_some()
        };
        if !sampled(Rect { min: UVec2::ZERO, max: UVec2::splat(grid.size) }) {
            return Vec::new();
        }
        grid.cells().filter(|&cell| grid.across() == 1 || sampled(grid.rect(cell))).collect()
    }

    /// Whether what a region of a view holds can change any lookup's result.
    pub fn can_read(&self, request: &Request, sampled: &SampledView, region: Region) -> bool {
        self.find_reader(request, &sampled.view, region, SHADOW_TILE_APRON as f32, &sampled.shortcuts).is_some()
    }

    /// Finds a receiver from which the centre of a lookup can come within `reach` texels of a region of a view.
    fn find_reader(
        &self,
        request: &Request,
        view: &ShadowView,
        Region { rect, min_depth }: Region,
        reach: f32,
        Shortcuts { last_found, all }: &Shortcuts,
    ) -> Option<Receiver> {
        let orthographic = request.family.is_orthographic();
        // Away from the axis of a perspective view, a step in the world crosses more texels.
        let spread = if orthographic { 0.0 } else { view.projection.texel * view.grid.size as f32 / 2.0 };
        let slant = Vec2::new(spread, 1.0).length();
        let margin = (MAX_LOOKUP_OFFSET + request.bias.abs()) * slant + reach;
        let corners = [view.grid.to_clip(rect.min.as_vec2() - margin), view.grid.to_clip(rect.max.as_vec2() + margin)];
        // A lookup's offset may also take it farther from the light.
        let beam =
            Beam::new(&view.projection, orthographic, corners, min_depth / (1.0 + margin * view.projection.texel));

        let shows_in_beam = |bounds: &Aabb| {
            let part = beam.clip(bounds);
            let shows = || !self.uses_occlusion || self.culled.draws.may_show(&self.slack.widen(&part));
            self.frustum.touches(&part) && self.is_in_range(request, &part) && shows()
        };
        let reads = |(_, bounds): &Receiver| beam.frustum.touches(bounds) && shows_in_beam(bounds);
        let is_untried = |slot: u32| last_found.is_none_or(|(tried, _)| tried != slot);
        last_found.filter(reads).or_else(|| match all {
            Some(all) => all.iter().copied().find(|receiver| is_untried(receiver.0) && reads(receiver)),
            None => {
                let may_hold_reader = |bounds: &Aabb| beam.frustum.touches(bounds) && self.is_in_range(request, bounds);
                self.index.find_where(&may_hold_reader, &mut |slot, bounds| {
                    is_untried(slot) && receives(self.gathered, self.culled, request, slot) && shows_in_beam(bounds)
                })
            }
        })
    }

    /// Whether a box reaches into a cascade's range of view depths, or into a light's range.
    #[inline]
    fn is_in_range(&self, request: &Request, bounds: &Aabb) -> bool {
        match request.volume {
            FitVolume::Sphere { depths: [start, end], .. } => {
                let [least, greatest] = self.culled.eye.depths_in(bounds);
                least <= end && greatest >= start
            }
            FitVolume::Cone { position, range, .. } | FitVolume::Cube { position, range } => {
                range.is_none_or(|range| bounds.distance_squared(position) <= range * range)
            }
        }
    }
}

/// How far a shaded point may be from its mesh.
///
/// A pixel is shaded at its centre, which may lie beside a line, a point or a simplified mesh. Its position is also
/// rounded.
struct Slack<'a> {
    eye: &'a CameraView,
    constant: f32,
    per_unit_of_depth: f32,
}

impl<'a> Slack<'a> {
    fn new(eye: &'a CameraView) -> Self {
        Self {
            eye,
            constant: 2.0 * eye.pixel_at(0.0) + 8e-6 * eye.position.abs().max_element(),
            per_unit_of_depth: 2.0 * (eye.pixel_at(1.0) - eye.pixel_at(0.0)) + 3e-5,
        }
    }

    /// Returns a box around every point that is shaded as part of `bounds`.
    #[inline]
    fn widen(&self, bounds: &Aabb) -> Aabb {
        let [_, farthest] = self.eye.depths_in(bounds);
        let slack = self.constant + self.per_unit_of_depth * farthest.max(-self.eye.near).max(0.0);
        Aabb { min: bounds.min - slack, max: bounds.max + slack }
    }
}
