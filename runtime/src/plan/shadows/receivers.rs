//! Which tiles of a view the surfaces in a camera's picture can sample.
//!
//! Every test here errs towards yes. A tile that is left out answers fully lit.
//!
//! A box that passes a test still passes when it grows, whatever the rounding. So no answer depends on the index's shape.

use glam::{UVec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::Family;
use super::beam::Beam;
use super::fit::{ShadowView, Subject};
use super::grid::Grid;
use super::view_set::Request;
use crate::Aabb;
use crate::bounds::Frustum;
use crate::gather::Mirror;
use crate::plan::camera::CulledCamera;
use crate::spatial_index::Selection;

/// The most texels by which `lookupOffset` in the shaders moves a lookup, besides the light's bias.
const MOST_LIFT: f32 = 7.0;
/// From this many tiles on, they are tested on several threads.
const WORTH_THREADS: usize = 2560;

/// A view, with those of its tiles that can be sampled, row by row.
pub(super) type Sampled = (ShadowView, Vec<UVec2>);

/// The views of each request, at its grid. `receivers` is by camera.
pub(super) fn sample_all(requests: &[Request], grids: &[Grid], receivers: &[Receivers]) -> Vec<Vec<Sampled>> {
    let sample = |(request, &grid): (&Request, &Grid)| receivers[request.camera].sample(request, grid);
    if requests.iter().zip(grids).map(|(request, &grid)| request.tile_count(grid)).sum::<usize>() < WORTH_THREADS {
        requests.iter().zip(grids).map(sample).collect()
    } else {
        requests.par_iter().zip(grids).map(sample).collect()
    }
}

pub(super) struct Receivers<'a> {
    mirror: &'a Mirror,
    culled_camera: &'a CulledCamera<'a>,
    frustum: Frustum,
    /// The meshes that the camera draws. Without it, nothing counts as hidden behind anything else.
    drawn: Option<Selection>,
    /// How far a shaded point may be from its mesh: at any depth, and for each unit of depth.
    slack: [f32; 2],
}

impl<'a> Receivers<'a> {
    /// All that is in the camera's frustum. Sizes follow these, so that occlusion culling changes no pixel.
    pub fn in_frustum(mirror: &'a Mirror, culled_camera: &'a CulledCamera<'a>) -> Self {
        let eye = &culled_camera.eye;
        // A pixel is shaded at its middle, which may lie beside a line, a point or a simplified mesh, and at a place
        // that was rounded.
        let everywhere = 2.0 * eye.pixel_at(0.0) + 8e-6 * eye.position.abs().max_element();
        let by_depth = 2.0 * (eye.pixel_at(1.0) - eye.pixel_at(0.0)) + 3e-5;
        Self { mirror, culled_camera, frustum: eye.frustum(), drawn: None, slack: [everywhere, by_depth] }
    }

    /// What the camera draws.
    pub fn drawn(mirror: &'a Mirror, culled_camera: &'a CulledCamera<'a>) -> Self {
        let drawn = mirror.index.select(culled_camera.draws.items.iter().map(|item| item.mesh));
        Self { drawn: Some(drawn), ..Self::in_frustum(mirror, culled_camera) }
    }

    /// Whether a mesh that takes a request's shadows reaches farther than this from a point, in view or not.
    pub fn any_beyond(&self, request: &Request, point: Vec3, distance: f32) -> bool {
        let beyond =
            |bounds: &Aabb| !bounds.is_empty() && (bounds.max - point).max(point - bounds.min).length() > distance;
        self.mirror.index.any_where(&beyond, &mut |slot| self.receives(request, slot))
    }

    pub fn sample(&self, request: &Request, grid: Grid) -> Vec<Sampled> {
        let mut last_found = None;
        let with_cells = |view| {
            let cells = self.cells(request, &view, &mut last_found);
            (view, cells)
        };
        request.views(grid).map(with_cells).collect()
    }

    fn cells(&self, request: &Request, view: &ShadowView, last_found: &mut Option<u32>) -> Vec<UVec2> {
        let grid = view.grid;
        let shadow_projection = &view.shadow_projection;
        // Away from the axis of a perspective view, a step in the world crosses more texels.
        let slant = if request.family.is_orthographic() {
            1.0
        } else {
            (shadow_projection.texel * grid.size as f32 / 2.0).hypot(1.0)
        };
        let margin = (MOST_LIFT + request.bias.abs()) * slant;
        let mut sampled = |first: UVec2, extent: UVec2| {
            let corners = [first.as_vec2() - margin, (first + extent).as_vec2() + margin];
            let beam = Beam::new(
                shadow_projection,
                request.family.is_orthographic(),
                corners.map(|texels| grid.to_clip(texels)),
            );
            self.any_within(request, &beam, last_found)
        };
        if !sampled(UVec2::ZERO, UVec2::splat(grid.size)) {
            return Vec::new();
        }
        grid.cells().filter(|&cell| grid.across() == 1 || sampled(grid.corner(cell), grid.extent(cell))).collect()
    }

    fn receives(&self, request: &Request, slot: u32) -> bool {
        let mesh = &self.mirror.placed[slot as usize].presence;
        let lit = mesh.layers.bits_compact_lossy() & request.caster_filter.light_bits != 0;
        let samples = match request.family {
            // A debug view shows the cascades on every surface.
            Family::Cascade => true,
            Family::WorldOnly => lit && mesh.skinned,
            Family::SelfShadow => lit && self.mirror.tracked(slot).is_some_and(|mesh| mesh.skin == request.character),
            Family::Spot | Family::Point => lit,
        };
        samples && mesh.visible && mesh.layers.intersects(&self.culled_camera.camera.layers)
    }

    /// The receiver that served the tile before is tried first, since it is mostly the floor.
    fn any_within(&self, request: &Request, beam: &Beam, last_found: &mut Option<u32>) -> bool {
        let lit_and_in_view = |bounds: &Aabb| {
            let reached = match request.subject {
                Subject::Sphere { depths: [start, end], .. } => {
                    let [least, greatest] = self.depths(bounds);
                    least <= end && greatest >= start
                }
                Subject::Cone { position, range, .. } | Subject::Cube { position, range } => {
                    range.is_none_or(|range| bounds.distance_squared(position) <= range * range)
                }
            };
            reached && self.frustum.touches(bounds)
        };
        let may_hold_one = |bounds: &Aabb| {
            !bounds.is_empty() && {
                let bounds = self.widened(bounds);
                beam.frustum.touches(&bounds) && lit_and_in_view(&bounds)
            }
        };
        let serves = |slot: u32| {
            self.receives(request, slot) && {
                let part = beam.clip(&self.widened(&self.mirror.placed[slot as usize].presence.bounds));
                let shows = || self.drawn.is_none() || self.culled_camera.draws.may_show(&self.widened(&part));
                !part.is_empty() && lit_and_in_view(&part) && shows()
            }
        };
        last_found.is_some_and(|slot| may_hold_one(&self.mirror.placed[slot as usize].presence.bounds) && serves(slot))
            || self.mirror.index.any_among(self.drawn.as_ref(), &may_hold_one, &mut |slot| {
                let found = serves(slot);
                *last_found = if found { Some(slot) } else { *last_found };
                found
            })
    }

    /// The least and the greatest view depth in a box.
    #[inline]
    fn depths(&self, bounds: &Aabb) -> [f32; 2] {
        let eye = &self.culled_camera.eye;
        let [low, high] = [bounds.min, bounds.max].map(|corner| Vec3A::from((corner - eye.position) * eye.forward()));
        [low.min(high).element_sum(), low.max(high).element_sum()]
    }

    /// Around every point that is shaded as part of a box.
    #[inline]
    fn widened(&self, bounds: &Aabb) -> Aabb {
        let slack = self.slack[0] + self.slack[1] * self.depths(bounds)[1].max(-self.culled_camera.eye.near).max(0.0);
        Aabb { min: bounds.min - slack, max: bounds.max + slack }
    }
}
