//! The opaque and cut-out meshes in a camera's frustum, each with its level of detail and its place in the order.

use rayon::prelude::*;

use super::eye::CameraView;
use super::occlusion::worthwhile_area;
use crate::Aabb;
use crate::bounds::Frustum;
use crate::gather::{Class, Mirror, Placed, Shading};
use crate::scene::Part;

/// How far, in pixels, a simpler mesh may be from the real one.
pub(super) const LOD_PIXELS: f32 = 0.5;
/// Meshes are drawn by the depth at which they end, so that floors and walls follow what stands before them.
/// A draw takes the instances that end within one doubling of the depth, and orders them in this many steps.
const STEPS_IN_A_BAND: u32 = 32;
/// Meshes are shared out among threads in runs of this many, once there are many runs.
const RUN: usize = 1024;
const WORTH_THREADS: usize = 16 * RUN;

/// A mesh, or one part of a large one.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub slot: u32,
    pub class: u32,
    pub bounds: Aabb,
    /// `None` if its class has one level alone.
    pub part: Option<u16>,
    pub level: u8,
    /// Which doubling of the depth it ends in, and where within that.
    pub band: u8,
    step: u8,
    /// Whether it is worth drawing as an occluder.
    pub occludes: bool,
}

impl Candidate {
    /// Equal for those of a class that one draw can take.
    #[inline]
    pub fn draw(&self) -> u32 {
        u32::from(self.band) << 24 | u32::from(self.part.unwrap_or(0)) << 8 | u32::from(self.level)
    }

    /// Its place within its class.
    #[inline]
    pub fn order(&self) -> u64 {
        u64::from(self.draw()) << 8 | u64::from(self.step)
    }
}

pub(super) struct Chooser<'a> {
    pub mirror: &'a Mirror,
    pub eye: &'a CameraView,
    pub frustum: Frustum,
    pub lod: bool,
}

impl Chooser<'_> {
    /// Of meshes that touch the frustum. They keep their order, which is by class.
    pub fn candidates(&self, slots: &[u32]) -> Vec<Candidate> {
        let of_run = |slots: &[u32]| {
            let mut candidates = Vec::with_capacity(slots.len());
            slots.iter().for_each(|&slot| self.add(slot, &mut candidates));
            candidates
        };
        if slots.len() < WORTH_THREADS {
            return of_run(slots);
        }
        slots.par_chunks(RUN).map(of_run).collect::<Vec<_>>().concat()
    }

    #[inline]
    fn add(&self, slot: u32, candidates: &mut Vec<Candidate>) {
        let placed = &self.mirror.placed[slot as usize];
        let class = self.mirror.classes.get(placed.class);
        match class.parts() {
            parts @ ([] | [_]) => {
                let part = parts.first().map(|whole| (0, whole));
                candidates.push(self.candidate(class, slot, part, placed.visibility.bounds));
            }
            parts => {
                let Some(mesh) = self.mirror.tracked(slot) else { return };
                for (number, part) in (0..).zip(parts) {
                    let bounds = part.bounds.transformed(&mesh.shape.transform).padded();
                    if self.frustum.touches(&bounds) {
                        candidates.push(self.candidate(class, slot, Some((number, part)), bounds));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn candidate(&self, class: &Class, slot: u32, part: Option<(u16, &Part)>, bounds: Aabb) -> Candidate {
        let Placed { class: number, stretch, .. } = self.mirror.placed[slot as usize];
        let [nearest, farthest] = self.eye.depths_in(&bounds).map(|depth| depth.max(self.eye.near));
        let steps = self.depth_steps(farthest);
        // A plain surface costs too little to shade for the order within a draw to matter.
        let step = if class.key.state.shading == Shading::Plain { 0 } else { (steps % STEPS_IN_A_BAND) as u8 };
        let band = (steps / STEPS_IN_A_BAND) as u8;
        let whole = Candidate { slot, class: number, bounds, part: None, level: 0, band, step, occludes: false };
        let Some((part_number, part)) = part else { return whole };

        // In the mesh's own units.
        let pixel = self.eye.pixel_at(nearest) / stretch;
        let tolerance = LOD_PIXELS * pixel / self.eye.obliquity(&bounds, nearest);
        // A user's shader may compute anything at each vertex.
        let level = if self.lod && class.key.shader.is_none() { part.level_within(tolerance) } else { 0 };
        let detail = &part.details[level];
        // A convex body shows a quarter of its surface on average.
        let is_large = detail.area / 4.0 > pixel * pixel * worthwhile_area(self.eye, detail.range.len() / 3);
        let occludes = is_large && class.key.state.keeps_shape();
        Candidate { part: Some(part_number), level: level as u8, occludes, ..whole }
    }

    /// Meshes in one step keep the order in which they were added, which settles ties in depth. An orthographic camera
    /// has a single step, since its flat layers tie exactly.
    #[inline]
    fn depth_steps(&self, depth: f32) -> u32 {
        let dropped_bits = f32::MANTISSA_DIGITS - 1 - STEPS_IN_A_BAND.ilog2();
        // Round numbers, where scenes put their planes, fall in the middle of a step.
        if self.eye.orthographic { 0 } else { (depth.to_bits() + (1 << (dropped_bits - 1))) >> dropped_bits }
    }
}
