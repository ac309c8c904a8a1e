//! Chooses each view's size, as fine as the picture can show and the budget allows. Only the present frame decides.

use glam::Vec3;

use super::fit::FitVolume;
use super::grid::Grid;
use super::receivers::{Receivers, SampledView, receives, sample_all};
use super::view_set::Request;
use super::{Family, PlanLimits};
use crate::gather::GatheredScene;
use crate::plan::camera::CulledCamera;
use crate::plan::camera_view::CameraView;
use crate::{Aabb, Settings, ShadowSizes};

/// A local light's texel is a pixel wide at this share of its reach. Farther out, its light is faint.
const TYPICAL_REACH: f32 = 0.4;
/// The sun's shadows stretch over the ground, so its views have this many texels to a pixel.
const SUN_TEXELS: f32 = 2.0;
/// Tiles in use take at most this many eighths of the budget, so that the images need not grow each time the camera
/// turns.
const EIGHTHS_IN_USE: u64 = 7;

pub(super) struct Sizes {
    /// Has an entry for each request.
    pub grids: Vec<Grid>,
    /// For each family, the largest grid that it could have had.
    pub largest: [Grid; Family::ALL.len()],
}

pub(super) struct Sizing<'a> {
    pub requests: &'a [Request],
    pub cameras: &'a [CulledCamera<'a>],
    pub gathered: &'a GatheredScene,
    pub limits: &'a PlanLimits,
    pub settings: &'a Settings,
}

type GridSizes = [Vec<Grid>; Family::ALL.len()];

impl Sizing<'_> {
    pub fn sizes(&self) -> Sizes {
        if self.settings.fixed_shadow_sizes {
            let largest = Family::ALL.map(|family| Grid::single(family.size(&self.limits.sizes)));
            return Sizes { grids: self.requests.iter().map(|it| largest[it.family as usize]).collect(), largest };
        }
        let mut halvings = 0;
        loop {
            let size = |family: Family| (family.size(&self.limits.sizes) >> halvings).max(ShadowSizes::SMALLEST);
            let grid_sizes = Family::ALL.map(|family| Grid::choices(family, size(family)));
            let mut grids: Vec<_> =
                self.requests.iter().map(|request| self.finest_useful(request, &grid_sizes)).collect();
            // If the fewest tiles are still too many, the tiles themselves must shrink.
            let smallest = Family::ALL.into_iter().all(|family| size(family) == ShadowSizes::SMALLEST);
            if self.shrink(&mut grids, &grid_sizes) || smallest {
                return Sizes { grids, largest: grid_sizes.map(|choices| choices[choices.len() - 1]) };
            }
            halvings += 1;
        }
    }

    /// Returns the smallest grid that is fine enough for the picture.
    ///
    /// For a local light that does not depend on where the camera looks or on how bright the light is, so neither a
    /// turn nor a flicker redraws it.
    fn finest_useful(&self, request: &Request, grid_sizes: &GridSizes) -> Grid {
        let eye = &self.cameras[request.camera].eye;
        let pixel =
            eye.pixel_at(distance(request, eye)) / (self.limits.fewest_rows as f32 / eye.size.y as f32).max(1.0);
        let serves = |position, range: Option<f32>, reach: f32| {
            range.is_some_and(|range| range <= reach) || !self.has_receiver_beyond(request, position, reach)
        };
        let fine_enough = |grid: &&Grid| {
            let width = pixel * grid.size as f32;
            match request.volume {
                FitVolume::Sphere { radius, .. } if request.family.is_cascaded() => {
                    width - pixel * grid.stride() as f32 >= 2.0 * radius * SUN_TEXELS
                }
                FitVolume::Sphere { radius, .. } => width >= 2.0 * radius * SUN_TEXELS,
                FitVolume::Cone { position, range, spread, .. } => {
                    // Along the axis, texels are largest relative to pixels at the point nearest to the eye. That point
                    // is at most this far from the light, which keeps a torch's map small.
                    let along_axis = width >= 2.0 * spread * position.distance(eye.position).max(eye.near);
                    (along_axis && !eye.orthographic) || serves(position, range, width / (2.0 * spread * TYPICAL_REACH))
                }
                FitVolume::Cube { position, range } => serves(position, range, width / (2.0 * TYPICAL_REACH)),
            }
        };
        let choices = &grid_sizes[request.family as usize];
        *choices.iter().find(fine_enough).unwrap_or(&choices[choices.len() - 1])
    }

    /// Whether a mesh that takes a request's shadows reaches farther than `distance` from a point, in view or not.
    fn has_receiver_beyond(&self, request: &Request, point: Vec3, distance: f32) -> bool {
        let beyond =
            |bounds: &Aabb| !bounds.is_empty() && (bounds.max - point).max(point - bounds.min).length() > distance;
        let camera = &self.cameras[request.camera];
        self.gathered.index.find_where(&beyond, &mut |slot, _| receives(self.gathered, camera, request, slot)).is_some()
    }

    /// Takes a column and a row of tiles from one request after another, the farthest first and the cascades only when
    /// nothing else is left. Returns whether they fit in the end.
    fn shrink(&self, grids: &mut [Grid], grid_sizes: &GridSizes) -> bool {
        let all = self.requests.iter().zip(&*grids).map(|(request, &grid)| request.tile_count(grid));
        if self.fit(&all.collect::<Vec<_>>(), grids) {
            return true;
        }
        let receivers: Vec<_> =
            self.cameras.iter().map(|camera| Receivers::in_frustum(self.gathered, camera)).collect();
        let count = |views: Vec<SampledView>| views.iter().map(|view| view.cells.len()).sum();
        let mut counts: Vec<_> = sample_all(self.requests, grids, &receivers).into_iter().map(count).collect();
        let far = |at: usize| distance(&self.requests[at], &self.cameras[self.requests[at].camera].eye);
        let mut order: Vec<_> = (0..grids.len()).rev().collect();
        order.sort_by(|&a, &b| far(b).total_cmp(&far(a)));
        let (cascades, others) = order.into_iter().partition(|&at| self.requests[at].family.is_cascaded());
        for queue in [others, cascades] {
            let mut queue: std::collections::VecDeque<usize> = queue;
            while !self.fit(&counts, grids) {
                let Some(at) = queue.pop_front() else { break };
                let choices = &grid_sizes[self.requests[at].family as usize];
                if let Some(&smaller) = choices.iter().rfind(|grid| grid.across() < grids[at].across()) {
                    grids[at] = smaller;
                    counts[at] = count(receivers[self.requests[at].camera].sample(&self.requests[at], smaller));
                    queue.push_back(at);
                }
            }
        }
        self.fit(&counts, grids)
    }

    /// Whether the budget has room for these numbers of tiles, one number for each request.
    fn fit(&self, counts: &[usize], grids: &[Grid]) -> bool {
        let mut layers = [0; Family::ALL.len()];
        let mut bytes = 0_u64;
        for ((request, &count), grid) in self.requests.iter().zip(counts).zip(grids) {
            layers[request.family as usize] += count;
            bytes = bytes.saturating_add(request.family.layer_bytes(grid.tile).saturating_mul(count as u64));
        }
        bytes <= self.limits.budget(self.settings) / 8 * EIGHTHS_IN_USE
            && layers.iter().all(|&layers| layers <= self.limits.layers)
    }
}

/// Returns the distance from the eye at which a request's shadows are seen.
fn distance(request: &Request, eye: &CameraView) -> f32 {
    match request.volume {
        FitVolume::Sphere { depths: [start, _], .. } if request.family.is_cascaded() => start.max(0.0),
        FitVolume::Sphere { centre, radius, .. } => (centre.distance(eye.position) - radius).max(0.0),
        // A narrow beam may end far from its lamp, and close to the eye.
        FitVolume::Cone { position, range, axis, .. } => {
            let along = (eye.position - position).dot(axis).clamp(0.0, range.unwrap_or(f32::MAX));
            (position + axis * along).distance(eye.position).max(eye.near)
        }
        FitVolume::Cube { position, .. } => position.distance(eye.position),
    }
}
