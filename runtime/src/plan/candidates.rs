//! Finds the meshes in a camera's frustum, and gives each its level of detail and its place in the drawing order.

use super::camera_view::CameraView;
use super::occlusion::min_occluder_area;
use super::workers;
use crate::bounds::Frustum;
use crate::gather::{Class, CullData, GatheredScene, Shading};
use crate::scene::CameraPiece;
use crate::{Aabb, Handle, Mesh, RenderLayers, Skin};

/// How far, in pixels, a simpler mesh may be from the real one.
pub(super) const LOD_PIXELS: f32 = 0.5;
/// Meshes are drawn by the depth at which they end, so that floors and walls follow what stands before them.
/// A band is one doubling of that depth. A draw takes the instances of one band, and orders them in this many steps.
const STEPS_PER_BAND: u32 = 32;

/// An opaque or cut-out mesh, or one piece of a large one.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub slot: u32,
    pub class: u32,
    pub bounds: Aabb,
    /// `None` if its class has no levels of detail.
    pub piece: Option<u16>,
    pub level: u8,
    pub band: u8,
    step: u8,
    /// Whether it is worth drawing as an occluder.
    pub occludes: bool,
}

impl Candidate {
    /// One draw can take the candidates of a class that have the same key.
    #[inline]
    pub fn draw_key(&self) -> u32 {
        u32::from(self.band) << 24 | u32::from(self.piece.unwrap_or(0)) << 8 | u32::from(self.level)
    }

    /// Orders the candidates of a class.
    #[inline]
    pub fn sort_key(&self) -> u64 {
        u64::from(self.draw_key()) << 8 | u64::from(self.step)
    }
}

/// A blended or transmissive mesh.
pub(super) struct Blended {
    pub mesh: Handle<Mesh>,
    pub class: u32,
    pub bounds: Aabb,
    /// The view depth by which it is sorted.
    pub depth: f32,
}

#[derive(Default)]
pub(super) struct InFrustum {
    /// These are in the order of their classes.
    pub opaque: Vec<Candidate>,
    pub blended: Vec<Blended>,
    /// Has an entry for each skinned mesh.
    pub skins: Vec<Handle<Skin>>,
    /// Whether any opaque mesh has a clearcoat, a sheen or specular textures.
    pub has_layers: bool,
    /// Whether any blended mesh reads a copy of the picture.
    pub refracts: bool,
}

impl InFrustum {
    pub fn find(gathered: &GatheredScene, eye: &CameraView, layers: &RenderLayers, lod: bool) -> Self {
        let finder = Finder { gathered, eye, frustum: eye.frustum(), layers, lod };
        let mut meshes = Vec::with_capacity(gathered.mesh_count);
        gathered.classes.in_order().for_each(|(_, class)| meshes.extend(&class.members));
        let chunk_size = meshes.len().div_ceil(workers::count()).max(1);
        let chunks = workers::map(meshes.chunks(chunk_size), 1, |meshes| finder.find_among(meshes));
        let all = chunks.into_iter().reduce(|mut all, chunk| {
            all.opaque.extend(chunk.opaque);
            all.blended.extend(chunk.blended);
            all.skins.extend(chunk.skins);
            all.has_layers |= chunk.has_layers;
            all.refracts |= chunk.refracts;
            all
        });
        all.unwrap_or_default()
    }
}

struct Finder<'a> {
    gathered: &'a GatheredScene,
    eye: &'a CameraView,
    frustum: Frustum,
    layers: &'a RenderLayers,
    lod: bool,
}

impl Finder<'_> {
    /// Culls in a loop of its own, which is twice as fast as one loop that does everything.
    fn find_among(&self, meshes: &[Handle<Mesh>]) -> InFrustum {
        let mut meshes = meshes.to_vec();
        meshes.retain(|mesh| {
            let visibility = &self.gathered.cull_data[mesh.slot() as usize].visibility;
            self.frustum.touches(&visibility.bounds) && visibility.is_shown_in(self.layers)
        });
        let mut found = InFrustum { opaque: Vec::with_capacity(meshes.len()), ..InFrustum::default() };
        meshes.into_iter().for_each(|mesh| self.add(mesh, &mut found));
        found
    }

    #[inline]
    fn add(&self, mesh: Handle<Mesh>, found: &mut InFrustum) {
        let slot = mesh.slot();
        let CullData { visibility, class: class_number, .. } = &self.gathered.cull_data[slot as usize];
        let bounds = &visibility.bounds;
        if visibility.skinned {
            found.skins.extend(self.gathered.mesh(slot).and_then(|mesh| mesh.skin));
        }
        let class = self.gathered.classes.get(*class_number);
        let state = class.key.state;
        if state.shading.is_forward() {
            found.refracts |= state.shading == Shading::Refracting;
            // Glass sorts by about its near side, so that what it holds is drawn first and shows through it.
            let nearer = if state.shading.transmits() { bounds.half_size().min_element() } else { 0.0 };
            let depth = self.eye.depth_of(bounds.centre()) - nearer;
            found.blended.push(Blended { mesh, class: *class_number, bounds: *bounds, depth });
            return;
        }

        found.has_layers |= state.layered;
        match class.camera_pieces() {
            pieces @ ([] | [_]) => {
                let piece = pieces.first().map(|whole| (0, whole));
                found.opaque.push(self.candidate(class, slot, piece, bounds));
            }
            pieces => {
                let Some(mesh) = self.gathered.mesh(slot) else { return };
                for (number, piece) in (0..).zip(pieces) {
                    let bounds = piece.bounds.transformed(&mesh.shape.transform).padded();
                    if self.frustum.touches(&bounds) {
                        found.opaque.push(self.candidate(class, slot, Some((number, piece)), &bounds));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn candidate(&self, class: &Class, slot: u32, piece: Option<(u16, &CameraPiece)>, bounds: &Aabb) -> Candidate {
        let CullData { class: number, stretch, .. } = self.gathered.cull_data[slot as usize];
        let [nearest, farthest] = self.eye.depths_in(bounds).map(|depth| depth.max(self.eye.near));
        let steps = self.depth_steps(farthest);
        // A plain surface costs too little to shade for the order within a draw to matter.
        let step = if class.key.state.shading == Shading::Plain { 0 } else { (steps % STEPS_PER_BAND) as u8 };
        let band = (steps / STEPS_PER_BAND) as u8;
        let whole =
            Candidate { slot, class: number, bounds: *bounds, piece: None, level: 0, band, step, occludes: false };
        let Some((piece_number, piece)) = piece else { return whole };

        // The width of a pixel, in the mesh's own units.
        let pixel = self.eye.pixel_at(nearest) / stretch;
        let tolerance = LOD_PIXELS * pixel / self.eye.edge_stretch(bounds, nearest);
        // A user's shader may compute anything at each vertex, so its mesh keeps them all.
        let level = if self.lod && class.key.shader.is_none() { piece.level_within(tolerance) } else { 0 };
        let detail = &piece.levels[level];
        // A convex body shows a quarter of its surface on average.
        let is_large = detail.area / 4.0 > pixel * pixel * min_occluder_area(self.eye, detail.range.len() / 3);
        let occludes = is_large && class.key.state.keeps_shape();
        Candidate { piece: Some(piece_number), level: level as u8, occludes, ..whole }
    }

    /// Meshes in one step keep the order in which they were added, which settles ties in depth. An orthographic camera
    /// has a single step, since its flat layers tie exactly.
    #[inline]
    fn depth_steps(&self, depth: f32) -> u32 {
        let dropped_bits = f32::MANTISSA_DIGITS - 1 - STEPS_PER_BAND.ilog2();
        // Round numbers, where scenes put their planes, fall in the middle of a step.
        if self.eye.orthographic { 0 } else { (depth.to_bits() + (1 << (dropped_bits - 1))) >> dropped_bits }
    }
}
