//! Whether a sun gets to what a camera sees, by rays cast on the CPU.

use glam::{Mat4, Quat, Vec3, Vec3Swizzles};

use super::blueprint::Blueprint;
use super::meter::SurfacePoint;
use super::pose::Pose;
use crate::picking::weights_at_origin;
use crate::{Aabb, AlphaMode, Light, Topology};

/// In less of the picture than this, sunlight is a glint through a window.
const SUNLIT_SHARE: f32 = 0.03;

/// False only if nearly every spot is turned away or shaded, whatever the layers. Each triangle and ray tried spends
/// from `effort`, and none is tried once that is gone.
pub(super) fn sun_reaches(
    blueprint: &Blueprint,
    pose: &Pose,
    sun: &Light,
    surface_points: &[SurfacePoint],
    effort: &mut usize,
) -> bool {
    // In the sun's space it shines down Z. The open spots are sorted by X, so that a triangle finds its own quickly.
    let to_sun = Mat4::from_quat(Quat::from_rotation_arc(sun.direction, Vec3::NEG_Z));
    let lifted = |surface_point: &SurfacePoint| {
        to_sun.transform_point3(surface_point.position + surface_point.normal * (2e-3 * surface_point.depth))
    };
    let mut open: Vec<Vec3> = surface_points
        .iter()
        .filter(|surface_point| surface_point.normal.dot(sun.direction) < 0.0)
        .map(lifted)
        .collect();
    open.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
    let enough = (SUNLIT_SHARE * surface_points.len() as f32).ceil() as usize;

    for part in pose.visible_parts(blueprint).filter(|part| part.cast_shadows) {
        let data = part.geometry.data();
        *effort = effort.saturating_sub(16);
        if *effort == 0 || open.len() < enough {
            break;
        }
        let material = &blueprint.materials[part.material];
        let solid =
            data.topology == Topology::Triangles && material.alpha == AlphaMode::Opaque && !material.transmits();
        let Aabb { min, max } = pose.bounds(blueprint, part).transformed(&to_sun);
        let below = |point: &Vec3| (min.y..=max.y).contains(&point.y) && point.z < max.z;
        if !solid || !open[across(&open, &Aabb { min, max })].iter().any(below) {
            continue;
        }
        let front = pose.front(blueprint, part);
        let vertices = pose.vertices(blueprint, part, &to_sun);
        for corners in data.indices.chunks_exact(3) {
            let triangle = [0, 1, 2].map(|i| vertices[corners[i] as usize]);
            let candidates = across(&open, &Aabb::around(triangle));
            *effort = effort.saturating_sub(1 + candidates.len() / 8);
            open.extract_if(candidates, |point| covers(triangle, front, *point)).for_each(drop);
            if *effort == 0 {
                break;
            }
        }
    }
    open.len() >= enough
}

/// The sorted points that lie within a box's width.
fn across(points: &[Vec3], bounds: &Aabb) -> std::ops::Range<usize> {
    let first = points.partition_point(|point| point.x < bounds.min.x);
    first..first + points[first..].partition_point(|point| point.x <= bounds.max.x)
}

/// Whether a triangle lies between a point and the sun, and shows the sun a side that is drawn.
fn covers([a, b, c]: [Vec3; 3], front: Option<f32>, point: Vec3) -> bool {
    let weights = weights_at_origin([a, b, c].map(|corner| (corner - point).xy()), front);
    weights.is_some_and(|weights| weights.dot(Vec3::new(a.z, b.z, c.z)) > point.z)
}
