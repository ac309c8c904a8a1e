//! Casts rays on the CPU to find whether a sun reaches what a camera sees.

use glam::{Mat4, Quat, Vec3, Vec3Swizzles};

use super::meter::SurfacePoint;
use super::pose::Pose;
use super::prefab::Prefab;
use crate::picking::weights_at_origin;
use crate::{Aabb, AlphaMode, Light, Topology};

/// Sunlight on less of the picture than this is taken for a glint through a window.
const MIN_SUNLIT_FRACTION: f32 = 0.03;

/// Returns false only if nearly every point faces away or is in shadow, ignoring layers. Each triangle and ray that is
/// tested is charged to `budget`, and the test stops when that runs out.
pub(super) fn sun_reaches(
    prefab: &Prefab,
    pose: &Pose,
    sun: &Light,
    points: &[SurfacePoint],
    budget: &mut usize,
) -> bool {
    // In the sun's space it shines down −Z. The lit points are sorted by X, so that a triangle finds its own quickly.
    let to_sun = Mat4::from_quat(Quat::from_rotation_arc(sun.direction, Vec3::NEG_Z));
    let lifted = |point: &SurfacePoint| to_sun.transform_point3(point.position + point.normal * (2e-3 * point.depth));
    let mut lit: Vec<Vec3> = points.iter().filter(|point| point.normal.dot(sun.direction) < 0.0).map(lifted).collect();
    lit.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
    let enough = (MIN_SUNLIT_FRACTION * points.len() as f32).ceil() as usize;

    for part in pose.visible_parts(prefab).filter(|part| part.cast_shadows) {
        let data = part.geometry.data();
        *budget = budget.saturating_sub(16);
        if *budget == 0 || lit.len() < enough {
            break;
        }
        let material = &prefab.materials[part.material];
        let solid =
            data.topology == Topology::Triangles && material.alpha == AlphaMode::Opaque && !material.transmits();
        let Aabb { min, max } = pose.bounds(prefab, part).transformed(&to_sun);
        let below = |point: &Vec3| (min.y..=max.y).contains(&point.y) && point.z < max.z;
        if !solid || !lit[within_width(&lit, &Aabb { min, max })].iter().any(below) {
            continue;
        }
        let front = pose.front(prefab, part);
        let vertices = pose.vertices(prefab, part, &to_sun);
        for corners in data.indices.chunks_exact(3) {
            let triangle = [0, 1, 2].map(|i| vertices[corners[i] as usize]);
            let candidates = within_width(&lit, &Aabb::around(triangle));
            *budget = budget.saturating_sub(1 + candidates.len() / 8);
            lit.extract_if(candidates, |point| covers(triangle, front, *point)).for_each(drop);
            if *budget == 0 {
                break;
            }
        }
    }
    lit.len() >= enough
}

/// Returns the range of the sorted points whose X lies within a box.
fn within_width(points: &[Vec3], bounds: &Aabb) -> std::ops::Range<usize> {
    let first = points.partition_point(|point| point.x < bounds.min.x);
    first..first + points[first..].partition_point(|point| point.x <= bounds.max.x)
}

/// Whether a triangle lies between a point and the sun, with a side that is drawn facing the sun.
fn covers([a, b, c]: [Vec3; 3], front: Option<f32>, point: Vec3) -> bool {
    let weights = weights_at_origin([a, b, c].map(|corner| (corner - point).xy()), front);
    weights.is_some_and(|weights| weights.dot(Vec3::new(a.z, b.z, c.z)) > point.z)
}
