//! Which meshes a camera draws, in which order.

use std::ops::Range;

use super::candidates::{Candidate, Chooser, LOD_PIXELS};
use super::eye::CameraView;
use super::occlusion::Occlusion;
use crate::contract::DrawItem;
use crate::gather::{Class, Mirror, Shading};
use crate::scene::DrawIndices;
use crate::{Aabb, Handle, Mesh, MeshStats, RenderLayers, Settings, Skin, Topology};

/// One instanced draw.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Draw {
    pub class: u32,
    /// Of a large mesh, or `None` for all of it.
    pub piece: Option<u32>,
    pub level: usize,
    /// One of the class's runs, or `None` for all of the level.
    pub run: Option<u32>,
    pub items: Range<u32>,
}

/// A skinned receiver in view.
pub(super) struct Character {
    pub skin: Handle<Skin>,
    /// Around all its meshes, in view or not, so that turning the camera does not refit its self map.
    pub bounds: Aabb,
    pub layer_bits: u16,
}

/// All that a camera's lists depend on.
#[derive(PartialEq)]
pub(super) struct DrawInputs {
    revision: u64,
    eye: CameraView,
    layers: RenderLayers,
    lod: bool,
    culling: bool,
}

impl DrawInputs {
    pub fn new(mirror: &Mirror, eye: &CameraView, layers: &RenderLayers, settings: &Settings) -> Self {
        let Settings { mesh_lod: lod, occlusion_culling: culling, .. } = *settings;
        Self { revision: mirror.revision, eye: *eye, layers: layers.clone(), lod, culling }
    }
}

/// Only the draws and their items depend on what is hidden. The rest follows from the frustum alone, since it chooses
/// shaders, projections and shadow slots, and so could change a pixel.
pub(crate) struct CameraDraws {
    pub(super) inputs: DrawInputs,
    pub items: Vec<DrawItem>,
    /// The opaque draws without and with a clearcoat, a sheen or specular textures, each from front to back.
    pub opaque: Vec<Draw>,
    pub layered: Vec<Draw>,
    /// Whether any opaque mesh in the frustum has those.
    pub has_layers: bool,
    /// From back to front.
    pub blended: Vec<Draw>,
    /// Whether any of those reads a copy of the picture.
    pub refracts: bool,
    /// The least and the greatest depth of what is drawn, for an orthographic camera that draws anything.
    pub(super) depths: Option<[f32; 2]>,
    pub(super) characters: Vec<Character>,
    pub(super) stats: MeshStats,
    occlusion: Option<Occlusion>,
}

/// Whether a blended class's back faces must be drawn before its front faces, one mesh at a time.
pub(crate) fn is_drawn_by_sides(class: &Class) -> bool {
    let state = class.key.state;
    let overlaps_itself = state.topology == Topology::Triangles && !class.key.geometry().is_flat();
    state.double_sided && overlaps_itself && state.shading != Shading::Refracting
}

/// Glass sorts by about its near side, so that what it holds is drawn first and shows through it.
fn sorting_depth(eye: &CameraView, bounds: &Aabb, shading: Shading) -> f32 {
    eye.depth_of(bounds.centre()) - if shading.transmits() { bounds.half_size().min_element() } else { 0.0 }
}

/// A blended or transmissive mesh in the frustum.
struct Forward {
    depth: f32,
    mesh: Handle<Mesh>,
    class: u32,
}

impl CameraDraws {
    pub(super) fn new(mirror: &Mirror, inputs: DrawInputs) -> Self {
        let DrawInputs { eye, ref layers, lod, culling, .. } = inputs;
        let frustum = eye.frustum();
        let visibility = |slot: u32| &mirror.placed[slot as usize].visibility;
        let shown = |slot: u32| visibility(slot).visible && visibility(slot).layers.intersects(layers);
        let mut opaque = Vec::new();
        let mut forward = Vec::new();
        let mut skins = Vec::new();
        let mut has_layers = false;
        let mut refracts = false;
        for (number, class) in mirror.classes.in_order() {
            let state = class.key.state;
            for &mesh in &class.members {
                let slot = mesh.slot();
                if !(frustum.touches(&visibility(slot).bounds) && shown(slot)) {
                    continue;
                }
                if visibility(slot).skinned {
                    skins.extend(mirror.tracked(slot).and_then(|mesh| mesh.skin));
                }
                if state.shading.is_forward() {
                    refracts |= state.shading == Shading::Refracting;
                    let depth = sorting_depth(&eye, &visibility(slot).bounds, state.shading);
                    forward.push(Forward { depth, mesh, class: number });
                } else {
                    has_layers |= state.layered;
                    opaque.push(slot);
                }
            }
        }
        let mut candidates = Chooser { mirror, eye: &eye, frustum, lod }.candidates(&opaque);
        let forward_bounds = |forward: &Forward| visibility(forward.mesh.slot()).bounds;
        let all_bounds = candidates.iter().map(|candidate| candidate.bounds).chain(forward.iter().map(forward_bounds));
        let mut draws = Self {
            items: Vec::new(),
            opaque: Vec::new(),
            layered: Vec::new(),
            has_layers,
            blended: Vec::new(),
            refracts,
            depths: eye.orthographic.then(|| eye.depths_of(all_bounds)).flatten(),
            characters: characters(mirror, skins, shown),
            stats: MeshStats::default(),
            occlusion: culling.then(|| Occlusion::new(mirror, &eye, &candidates)).flatten(),
            inputs,
        };

        let in_frustum = candidates.len() + forward.len();
        candidates.retain(|candidate| draws.may_show(&candidate.bounds));
        // Which draws lie between the refracting ones decides when the picture is copied for them.
        forward.retain(|forward| refracts || draws.may_show(&forward_bounds(forward)));
        draws.add_opaque(mirror, &candidates);
        draws.add_blended(mirror, forward);
        let triangles = |draw: &Draw| {
            let class = mirror.classes.get(draw.class);
            let count = draw.items.len() * class.indices(draw.piece, draw.level).len() / 3;
            if class.key.state.topology == Topology::Triangles { count as u64 } else { 0 }
        };
        draws.stats = MeshStats {
            drawn: draws.items.len() as u64,
            hidden: (in_frustum - draws.items.len()) as u64,
            triangles: draws.all().map(triangles).sum(),
            posed: 0,
        };
        draws
    }

    /// If not, other meshes hide the box from every pixel.
    #[inline]
    pub(crate) fn may_show(&self, bounds: &Aabb) -> bool {
        self.occlusion.as_ref().is_none_or(|occlusion| !occlusion.hides(bounds))
    }

    /// How far a simplified mesh can be from the real one, where clip w is 1.
    pub(super) fn lod_error(&self) -> f32 {
        if self.inputs.lod { LOD_PIXELS * self.inputs.eye.pixel_at(1.0) } else { 0.0 }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Draw> {
        self.opaque.iter().chain(&self.layered).chain(&self.blended)
    }

    fn push_items(&mut self, slots: impl Iterator<Item = u32>) -> Range<u32> {
        let first = self.items.len() as u32;
        self.items.extend(slots.map(|mesh| DrawItem { mesh, job: 0 }));
        first..self.items.len() as u32
    }

    /// The candidates are in the order of their classes.
    fn add_opaque(&mut self, mirror: &Mirror, candidates: &[Candidate]) {
        let mut draws = Vec::new();
        let mut keys = Vec::new();
        for class in candidates.chunk_by(|a, b| a.class == b.class) {
            keys.clear();
            keys.extend(class.iter().map(|candidate| (candidate.order(), candidate)));
            keys.sort_by_key(|&(order, _)| order);
            for instances in keys.chunk_by(|a, b| a.1.draw() == b.1.draw()) {
                let Candidate { class, band, part, level, .. } = *instances[0].1;
                let level = part.map_or(0, |_| DrawIndices::FIRST_DETAIL + usize::from(level));
                let items = self.push_items(instances.iter().map(|(_, candidate)| candidate.slot));
                draws.push((band, Draw { class, piece: part.map(u32::from), level, run: None, items }));
            }
        }
        draws.sort_by_key(|&(band, _)| band);
        let is_layered = |draw: &Draw| mirror.classes.get(draw.class).key.state.layered;
        (self.layered, self.opaque) = draws.into_iter().map(|(_, draw)| draw).partition(is_layered);
    }

    fn add_blended(&mut self, mirror: &Mirror, mut forward: Vec<Forward>) {
        forward.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(a.mesh.cmp(&b.mesh)));
        for run in forward.chunk_by(|a, b| a.class == b.class && !is_drawn_by_sides(mirror.classes.get(a.class))) {
            let items = self.push_items(run.iter().map(|forward| forward.mesh.slot()));
            self.blended.push(Draw { class: run[0].class, piece: None, level: 0, run: None, items });
        }
    }
}

fn characters(mirror: &Mirror, mut skins: Vec<Handle<Skin>>, shown: impl Fn(u32) -> bool) -> Vec<Character> {
    skins.sort_unstable();
    skins.dedup();
    let character = |skin| {
        let parts = mirror.meshes_of(skin).filter(|&slot| shown(slot));
        let parts = parts.map(|slot| &mirror.placed[slot as usize].visibility);
        let (bounds, layer_bits) = parts.fold((Aabb::EMPTY, 0), |(all, bits), part| {
            (all.union(&part.bounds), bits | part.layers.bits_compact_lossy())
        });
        Character { skin, bounds, layer_bits }
    };
    skins.into_iter().map(character).collect()
}
