//! Finds what a camera cannot see, from the present frame alone and with no occluder placed by hand.
//!
//! The opaque, rigid meshes that look largest are drawn on the CPU, nearest first, into a coarse depth buffer. It errs
//! only towards "visible", so leaving out what it hides changes no pixel.

mod raster;
mod tiles;

use glam::{DMat4, DVec4, Mat4, Vec2, Vec3, Vec4};

use self::raster::Placement;
use self::tiles::{DepthBuffer, Rasterizer};
use super::camera_view::CameraView;
use super::candidates::Candidate;
use super::workers;
use crate::Aabb;
use crate::bounds::quotient_range;
use crate::gather::GatheredScene;
use crate::scene::Occluder;

/// An occluder must be able to cover the first share of the picture, and each of its triangles the second.
const SMALLEST_OCCLUDER: f32 = 1.0 / 1000.0;
const SMALLEST_TRIANGLE: f32 = 1.0 / 2000.0;
/// Drawing stops after about the first number of nanoseconds, plus the second for each mesh in view.
const WORK: usize = 600_000;
const WORK_FOR_A_MESH: usize = 100;
/// Threads draw the occluders in up to this many horizontal bands of the picture.
const MAX_BANDS: usize = 6;
/// The device's arithmetic may move a vertex by this share of its distance from the eye.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// A box is taken to cover this many pixels around it too, since lines and points are a pixel wide.
const FRINGE: f32 = 1.5;

pub(super) struct Occlusion {
    depths: DepthBuffer,
    projector: Projector,
}

impl Occlusion {
    /// Returns `None` if nothing in view is worth drawing as an occluder.
    pub fn new(gathered: &GatheredScene, eye: &CameraView, candidates: &[Candidate]) -> Option<Self> {
        let size = Some(eye.size.as_uvec2()).filter(|size| size.max_element() <= Rasterizer::MAX_SIDE)?;
        let with_distance = |candidate: &'_ Candidate| candidate.bounds.distance_squared(eye.position);
        let occluders = candidates.iter().filter(|candidate| candidate.occludes);
        let mut occluders: Vec<_> = occluders.map(|one| (with_distance(one), one)).collect();
        if occluders.is_empty() {
            return None;
        }
        occluders.sort_by(|a, b| a.0.total_cmp(&b.0));

        let bands = workers::count().min(MAX_BANDS);
        let max_work = WORK + WORK_FOR_A_MESH * candidates.len();
        let draw_band = |band| {
            let mut projector = Projector::new(eye);
            let mut rasterizer = Rasterizer::new(size, band, bands);
            for (_, candidate) in &occluders {
                if rasterizer.work > max_work {
                    break;
                }
                if !projector.hides(&rasterizer.depths, &candidate.bounds)
                    && let Some((occluder, placement, error)) = projector.place(gathered, eye, candidate)
                {
                    projector.padding = projector.padding.max(error);
                    raster::draw(&mut rasterizer, occluder, &placement, max_work);
                }
            }
            Self { depths: rasterizer.depths, projector }
        };
        workers::map(0..bands, 1, draw_band).into_iter().reduce(|mut all, band| {
            all.depths.append(&band.depths);
            all.projector.padding = all.projector.padding.max(band.projector.padding);
            all
        })
    }

    /// Returns true only if no pixel can show a point in the box.
    #[inline]
    pub fn hides(&self, bounds: &Aabb) -> bool {
        self.projector.hides(&self.depths, bounds)
    }
}

/// Returns the area, in pixels, that a surface with this many triangles must cover to be drawn as an occluder.
#[inline]
pub(super) fn min_occluder_area(eye: &CameraView, triangles: usize) -> f32 {
    let share = SMALLEST_TRIANGLE * triangles.min(Occluder::MAX_TRIANGLES) as i32 as f32;
    eye.size.as_vec2().element_product() * share.max(SMALLEST_OCCLUDER)
}

/// Projects world positions to pixels and depths.
struct Projector {
    eye: Vec3,
    /// Maps an offset from the eye to `(x, y, depth, 1) × w`.
    to_pixels: DMat4,
    /// The same matrix in single precision, and then its rows.
    single: Mat4,
    rows: [Vec4; 4],
    /// How far rounding can move an occluder or its depth in the world. Every box is grown by it.
    padding: f32,
}

impl Projector {
    fn new(eye: &CameraView) -> Self {
        let half = eye.size.as_dvec2() / 2.0;
        let viewport = DMat4::from_cols(DVec4::X * half.x, DVec4::Y * half.y, DVec4::Z, half.extend(0.0).extend(1.0));
        let to_pixels = viewport * eye.view_proj.as_dmat4();
        let rows = [0, 1, 2, 3].map(|row| to_pixels.row(row).as_vec4());
        // The rounding error of an orthographic depth grows with the range between the planes.
        let padding = eye.far.filter(|_| eye.orthographic).map_or(0.0, |far| ROUNDING * (far.abs() + eye.near.abs()));
        Self { eye: eye.position, to_pixels, single: to_pixels.as_mat4(), rows, padding }
    }

    /// Returns a candidate's occluder, its placement, and how far the device may move its vertices in the world.
    fn place<'a>(
        &self,
        gathered: &'a GatheredScene,
        eye: &CameraView,
        candidate: &Candidate,
    ) -> Option<(&'a Occluder, Placement, f32)> {
        let shape = &gathered.mesh(candidate.slot)?.shape;
        let indices = shape.geometry.draw_indices();
        let detail = &indices.camera_pieces[usize::from(candidate.piece?)].levels[usize::from(candidate.level)];
        let occluder = detail.occluder(&shape.geometry.data().positions, &indices.all);

        let offset = shape.transform.w_axis.truncate() - self.eye;
        let error = ROUNDING * (offset.length() + gathered.cull_data[candidate.slot as usize].stretch * occluder.reach);
        let [x, y, _, w] = self.rows.map(|row| row.truncate().length());
        let state = gathered.classes.get(candidate.class).key.state;
        let placement = Placement {
            to_pixels: self.to_pixels * Mat4 { w_axis: offset.extend(1.0), ..shape.transform }.as_dmat4(),
            size: eye.size.as_dvec2(),
            rounding: f64::from(error * (x.max(y) + w * eye.size.max_element() as f32)),
            least_w: if eye.orthographic { 1.0 } else { eye.near.into() },
            double_sided: state.double_sided,
            mirrored: state.mirrored,
        };
        Some((occluder, placement, error))
    }

    #[inline]
    fn hides(&self, depths: &DepthBuffer, bounds: &Aabb) -> bool {
        // Most visible boxes have a visible centre, and that is quicker to test.
        let centre = self.single * (bounds.centre() - self.eye).extend(1.0);
        !depths.show((centre / centre.w).truncate()) && self.hides_corners(depths, bounds)
    }

    fn hides_corners(&self, depths: &DepthBuffer, bounds: &Aabb) -> bool {
        let min = bounds.min - self.eye;
        let max = bounds.max - self.eye;
        let padding = self.padding + 2.0 * ROUNDING * min.abs().max(max.abs()).max_element();
        let offsets = Aabb { min: min - padding, max: max + padding };
        let depth = offsets.corners_times(self.rows[2]);
        let w = offsets.corners_times(self.rows[3]);
        let behind_near_plane = (w[0].cmpgt(depth[0]) & w[1].cmpgt(depth[1])).all();
        let [left, right] = quotient_range(offsets.corners_times(self.rows[0]), w);
        let [top, bottom] = quotient_range(offsets.corners_times(self.rows[1]), w);
        let [_, nearest] = quotient_range(depth, w);
        let low = Vec2::new(left, top) - FRINGE;
        let high = Vec2::new(right, bottom) + FRINGE;
        behind_near_plane && (low + high).is_finite() && depths.hide(low, high, nearest)
    }
}
