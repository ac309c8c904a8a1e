//! Casts a coarse grid of rays through a camera on the CPU, to meter light and to measure distances.

use glam::{Mat4, U8Vec2, Vec2, Vec3};

use super::instance::placed_camera;
use super::pose::Pose;
use super::prefab::{NodeCamera, Part, Prefab};
use crate::{Aabb, AlphaMode, Light, LightKind, Projection, Topology};

/// The number of rays across and down.
const GRID: usize = 24;

/// The first surface that one ray hit.
#[derive(Clone, Copy)]
pub(super) struct SurfacePoint {
    /// The distance along the camera's axis.
    pub depth: f32,
    pub position: Vec3,
    /// The normal on the side that faces the camera.
    pub normal: Vec3,
}

impl SurfacePoint {
    /// Returns the lux that a point or spot light gives here, ignoring shadows. The falloff is that of `incidentLight`
    /// in `shaders/lib/clusters.glsl`.
    pub fn illuminance(&self, light: &Light) -> f32 {
        let (towards, distance) = (light.position - self.position).normalize_and_length();
        if light.kind == LightKind::Directional {
            return 0.0;
        }
        let (scale, offset) = light.kind.cone_falloff();
        let cone = -towards.dot(light.direction.normalize_or_zero()) * scale + offset;
        let window = light.range.map_or(1.0, |range| 1.0 - (distance / range).powi(4)).max(0.0);
        let share = cone.clamp(0.0, 1.0).powi(2) * window * self.normal.dot(towards).max(0.0);
        light.brightness() * share / (distance * distance).max(f32::MIN_POSITIVE)
    }
}

/// The rays, in the camera's space.
struct Grid {
    /// Half the size of the view: at any depth if it is orthographic, and otherwise at depth 1.
    half: Vec2,
    orthographic: bool,
    near: f32,
    /// For each ray, the depth and the unscaled normal of the nearest triangle so far.
    nearest: Vec<(f32, Vec3)>,
}

impl Grid {
    /// Returns the origin and the direction of a cell's ray.
    fn ray(&self, cell: usize) -> (Vec3, Vec3) {
        let across =
            ((Vec2::new((cell % GRID) as f32, (cell / GRID) as f32) + 0.5) / GRID as f32 * 2.0 - 1.0) * self.half;
        if self.orthographic { (across.extend(0.0), Vec3::NEG_Z) } else { (Vec3::ZERO, across.extend(-1.0)) }
    }

    /// Returns how many columns and rows of rays lie before a point, or `None` if it is not beyond the near plane.
    fn project(&self, point: Vec3) -> Option<U8Vec2> {
        let across = point.truncate() / if self.orthographic { 1.0 } else { -point.z };
        let rays = (across / self.half + 1.0) * (GRID as f32 / 2.0) + 0.5;
        (-point.z > self.near).then(|| rays.as_u8vec2().min(U8Vec2::splat(GRID as u8)))
    }

    /// Whether any ray can enter a box before it meets the nearest triangle so far.
    fn may_see(&self, bounds: &Aabb, to_camera: &Mat4) -> bool {
        let corners = bounds.corners().map(|corner| to_camera.transform_point3(corner));
        let inside = Aabb::around(corners).padded();
        CellRect::around(corners.map(|corner| self.project(corner))).cells().any(|cell| {
            let (origin, direction) = self.ray(cell);
            let [to_min, to_max] = [inside.min, inside.max].map(|corner| (corner - origin) / direction);
            let enters = to_min.min(to_max).max_element().max(self.near);
            let leaves = to_min.max(to_max).min_element().min(self.nearest[cell].0);
            enters <= leaves
        })
    }

    /// Intersects a triangle with the rays of some cells.
    fn intersect(&mut self, [a, b, c]: [Vec3; 3], front: Option<f32>, rect: CellRect) {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for cell in rect.cells() {
            let (origin, direction) = self.ray(cell);
            let facing = -normal.dot(direction);
            let depth = normal.dot(origin - a) / facing;
            let point = origin + direction * depth;
            let inside = [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (q - p).cross(point - p).dot(normal) >= 0.0);
            let drawn = front.is_none_or(|front| facing * front > 0.0);
            if inside && drawn && depth > self.near && depth < self.nearest[cell].0 {
                self.nearest[cell] = (depth, normal * facing.signum());
            }
        }
    }
}

/// A rectangle of the grid's cells. It includes `min` and excludes `max`.
#[derive(Clone, Copy)]
struct CellRect {
    min: U8Vec2,
    max: U8Vec2,
}

impl CellRect {
    /// Returns the cells whose rays may hit the convex hull of some [projected](Grid::project) points.
    fn around<const N: usize>(points: [Option<U8Vec2>; N]) -> Self {
        let mut rect = Self { min: U8Vec2::MAX, max: U8Vec2::ZERO };
        for point in points {
            let Some(point) = point else {
                // A shape that crosses the near plane may cover any ray, and one wholly behind it covers none.
                let side = if points.iter().any(Option::is_some) { GRID as u8 } else { 0 };
                return Self { min: U8Vec2::ZERO, max: U8Vec2::splat(side) };
            };
            rect = Self { min: rect.min.min(point), max: rect.max.max(point) };
        }
        rect
    }

    fn count(self) -> usize {
        (self.max - self.min).as_usizevec2().element_product()
    }

    fn cells(self) -> impl Iterator<Item = usize> {
        let [min, max] = [self.min, self.max].map(|corner| corner.as_usizevec2());
        (min.y..max.y).flat_map(move |row| (min.x..max.x).map(move |column| row * GRID + column))
    }
}

/// Whether a part is a surface that light falls on, and that hides what is behind it.
fn is_metered(prefab: &Prefab, part: &Part) -> bool {
    let material = &prefab.materials[part.material];
    let see_through = material.transmits() || (material.alpha == AlphaMode::Blend && material.base_colour.w < 0.5);
    part.geometry.data().topology == Topology::Triangles && !material.unlit && !see_through
}

/// Returns the surfaces that a camera sees, ignoring layers. Each triangle and ray that is tested is charged to
/// `budget`, and the cast stops when that runs out.
pub(super) fn cast_view_rays(prefab: &Prefab, pose: &Pose, view: &NodeCamera, budget: &mut usize) -> Vec<SurfacePoint> {
    let to_world = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
    let (half_height, orthographic, near, far) = match view.camera.projection {
        Projection::Perspective { fov_y, near, far } => ((fov_y / 2.0).tan(), false, near, far.unwrap_or(f32::MAX)),
        Projection::Orthographic { half_height, near, far } => (half_height, true, near, far),
    };
    let half = Vec2::new(view.aspect.unwrap_or(1.5), 1.0) * half_height;
    let mut grid = Grid { half, orthographic, near, nearest: vec![(far, Vec3::ZERO); GRID * GRID] };
    let to_camera = to_world.inverse();
    let mut parts = Vec::new();
    for part in pose.visible_parts(prefab).filter(|part| is_metered(prefab, part)) {
        *budget = budget.saturating_sub(16);
        if *budget == 0 {
            break;
        }
        let bounds = pose.bounds(prefab, part);
        parts.push((-bounds.transformed(&to_camera).max.z, bounds, part));
    }
    // The nearest parts come first, so that those behind them are rejected by their bounds alone.
    parts.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, bounds, part) in parts {
        if *budget == 0 {
            break;
        }
        if !grid.may_see(&bounds, &to_camera) {
            continue;
        }
        let front = pose.front(prefab, part);
        let vertices = pose.vertices(prefab, part, &to_camera);
        let projected: Vec<_> = vertices.iter().map(|&vertex| grid.project(vertex)).collect();
        for corners in part.geometry.data().indices.as_chunks::<3>().0 {
            // Most triangles of a detailed mesh lie between the rays.
            let rect = CellRect::around(corners.map(|vertex| projected[vertex as usize]));
            if rect.count() > 0 {
                grid.intersect(corners.map(|vertex| vertices[vertex as usize]), front, rect);
            }
            *budget = budget.saturating_sub(1 + rect.count());
            if *budget == 0 {
                break;
            }
        }
    }
    let hits = grid.nearest.iter().enumerate().filter(|(_, (depth, _))| *depth < far);
    hits.map(|(cell, &(depth, normal))| {
        let (origin, direction) = grid.ray(cell);
        let position = to_world.transform_point3(origin + direction * depth);
        SurfacePoint { depth, position, normal: to_world.transform_vector3(normal) }
    })
    .collect()
}

/// The value that this share of the others lie below.
pub(super) fn quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    values.sort_unstable_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied()
}
