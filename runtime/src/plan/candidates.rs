//! What lies in a camera's frustum, and the level of detail of each.

use super::eye::Eye;
use super::occlusion::Footprint;
use crate::Aabb;
use crate::gather::{Class, Mirror, Placed};
use crate::scene::{Occluder, Part};

/// How far, in pixels, a simpler mesh may be from the real one.
pub(super) const LOD_PIXELS: f32 = 0.5;

/// An opaque or cut-out mesh, or one part of a large one.
pub(super) struct Candidate {
    pub slot: u32,
    pub class: u32,
    /// `None` if its class has one level alone.
    pub part: Option<u32>,
    pub level: u32,
    pub bounds: Aabb,
    /// The view depth at which it ends.
    pub farthest: f32,
    pub footprint: Footprint,
}

/// Turns the meshes of one class into candidates.
pub(super) struct Chooser<'a> {
    pub mirror: &'a Mirror,
    pub eye: &'a Eye,
    pub lod: bool,
}

impl Chooser<'_> {
    /// Adds a mesh that touches the frustum.
    #[inline]
    pub fn add(&self, class: &Class, slot: u32, candidates: &mut Vec<Candidate>) {
        let bounds = self.mirror.placed[slot as usize].presence.bounds;
        match class.parts() {
            [] => candidates.push(self.candidate(class, slot, None, bounds)),
            [whole] => candidates.push(self.candidate(class, slot, Some((0, whole)), bounds)),
            parts => {
                let Some(mesh) = self.mirror.tracked(slot) else { return };
                let frustum = self.eye.frustum();
                for (number, part) in (0..).zip(parts) {
                    let bounds = part.bounds.transformed(&mesh.shape.transform).padded();
                    if frustum.touches(&bounds) {
                        candidates.push(self.candidate(class, slot, Some((number, part)), bounds));
                    }
                }
            }
        }
    }

    #[inline]
    fn candidate(&self, class: &Class, slot: u32, part: Option<(u32, &Part)>, bounds: Aabb) -> Candidate {
        let Placed { class: number, stretch, .. } = self.mirror.placed[slot as usize];
        let [nearest, farthest] = self.eye.depths_in(&bounds);
        let footprint = Footprint::default();
        let plain = Candidate { slot, class: number, part: None, level: 0, bounds, farthest, footprint };
        let Some((part_number, part)) = part else { return plain };

        // In the mesh's own units.
        let pixel = self.eye.pixel_at(nearest.max(self.eye.near)) / stretch;
        let tolerance = LOD_PIXELS * pixel / self.eye.obliquity(&bounds, nearest);
        // A user's shader may compute anything at each vertex.
        let level = if self.lod && class.key.shader.is_none() { part.level_within(tolerance) } else { 0 };
        let detail = &part.details[level];
        let triangles = (detail.range.len() / 3).min(Occluder::MOST_TRIANGLES) as u32;
        // A convex body shows a quarter of its surface on average.
        let area = if class.key.state.keeps_shape() { detail.area / 4.0 / (pixel * pixel) } else { 0.0 };
        Candidate { part: Some(part_number), level: level as u32, footprint: Footprint { area, triangles }, ..plain }
    }
}
