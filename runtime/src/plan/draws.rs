//! Lists the draws of one camera, in order.

use std::ops::Range;

use super::camera_view::CameraView;
use super::candidates::{Blended, Candidate, InFrustum, LOD_PIXELS};
use super::occlusion::Occlusion;
use super::workers;
use crate::bounds::Frustum;
use crate::contract::DrawItem;
use crate::gather::{Class, GatheredScene, Shading};
use crate::scene::DrawIndices;
use crate::{Aabb, Camera, Handle, MeshStats, RenderLayers, Settings, Skin, Topology};

/// One instanced draw.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Draw {
    pub class: u32,
    /// One piece of a large mesh, or `None` for the whole mesh.
    pub piece: Option<u32>,
    pub level: usize,
    /// Some of the class's runs, or `None` for all of the level.
    pub runs: Option<Range<u32>>,
    pub items: Range<u32>,
}

/// A character in the frustum: the meshes that share one skin.
pub(super) struct Character {
    pub skin: Handle<Skin>,
    /// The bounds of all its meshes, in view or not, so that turning the camera does not refit its self map.
    pub bounds: Aabb,
    pub layer_bits: u16,
}

/// All that a camera's lists depend on.
#[derive(PartialEq)]
pub(super) struct DrawInputs {
    revision: u64,
    pub eye: CameraView,
    layers: RenderLayers,
    lod: bool,
    culling: bool,
}

impl DrawInputs {
    /// Returns `None` if the camera has no pixel in a picture of this size.
    pub fn new(gathered: &GatheredScene, camera: &Camera, size: [u32; 2], settings: &Settings) -> Option<Self> {
        Some(Self {
            revision: gathered.revision,
            eye: CameraView::new(camera, size)?,
            layers: camera.layers.clone(),
            lod: settings.mesh_lod,
            culling: settings.occlusion_culling,
        })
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
    /// Whether any opaque mesh in the frustum would be in `layered`.
    pub has_layers: bool,
    /// The blended draws, from back to front.
    pub blended: Vec<Draw>,
    /// Whether any blended mesh in the frustum reads a copy of the picture.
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

impl CameraDraws {
    pub(super) fn new(gathered: &GatheredScene, inputs: DrawInputs) -> Self {
        let DrawInputs { eye, ref layers, lod, culling, .. } = inputs;
        let InFrustum { opaque, mut blended, skins, has_layers, refracts } =
            InFrustum::find(gathered, &eye, layers, lod);
        let all_bounds = opaque.iter().map(|opaque| opaque.bounds).chain(blended.iter().map(|blended| blended.bounds));
        let mut draws = Self {
            items: Vec::new(),
            opaque: Vec::new(),
            layered: Vec::new(),
            has_layers,
            blended: Vec::new(),
            refracts,
            depths: eye.orthographic.then(|| eye.depths_of(all_bounds)).flatten(),
            characters: characters(gathered, skins, layers),
            stats: MeshStats::default(),
            occlusion: culling.then(|| Occlusion::new(gathered, &eye, &opaque)).flatten(),
            inputs,
        };

        let in_frustum = opaque.len() + blended.len();
        draws.add_opaque(gathered, &opaque);
        // The draws that lie between the refracting ones decide when the picture is copied for them, so none may go.
        blended.retain(|blended| refracts || draws.may_show(&blended.bounds));
        draws.add_blended(gathered, blended);
        let triangles = |draw: &Draw| {
            let class = gathered.classes.get(draw.class);
            let count = draw.items.len() * class.indices_in_runs(draw.piece, draw.level, draw.runs.clone()).len() / 3;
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

    /// Returns false only if other meshes hide the box from every pixel.
    #[inline]
    pub(crate) fn may_show(&self, bounds: &Aabb) -> bool {
        self.occlusion.as_ref().is_none_or(|occlusion| !occlusion.hides(bounds))
    }

    /// Returns how far a simplified mesh can be from the real one, where clip w is 1.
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

    /// Adds those of the candidates that are not hidden. The candidates of a class must follow each other.
    fn add_opaque(&mut self, gathered: &GatheredScene, candidates: &[Candidate]) {
        let classes = workers::map(candidates.chunk_by(|a, b| a.class == b.class), 1, |class| {
            let shown = class.iter().filter(|candidate| self.may_show(&candidate.bounds));
            let mut sorted: Vec<_> = shown.map(|candidate| (candidate.sort_key(), candidate)).collect();
            sorted.sort_by_key(|&(key, _)| key);
            sorted
        });
        let frustum = self.inputs.eye.frustum();
        let mut draws = Vec::new();
        for instances in classes.iter().flat_map(|class| class.chunk_by(|a, b| a.1.draw_key() == b.1.draw_key())) {
            let Candidate { class, band, piece, level, .. } = *instances[0].1;
            let level = piece.map_or(0, |_| DrawIndices::FIRST_CAMERA_LEVEL + usize::from(level));
            let items = self.push_items(instances.iter().map(|(_, candidate)| candidate.slot));
            let draw = Draw { class, piece: piece.map(u32::from), level, runs: None, items };
            let instances = instances.iter().map(|&(_, candidate)| candidate);
            trim(draw, instances, gathered, &frustum, |draw| draws.push((band, draw)));
        }
        draws.sort_by_key(|&(band, _)| band);
        let is_layered = |draw: &Draw| gathered.classes.get(draw.class).key.state.layered;
        (self.layered, self.opaque) = draws.into_iter().map(|(_, draw)| draw).partition(is_layered);
    }

    fn add_blended(&mut self, gathered: &GatheredScene, mut blended: Vec<Blended>) {
        blended.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(a.mesh.cmp(&b.mesh)));
        for run in blended.chunk_by(|a, b| a.class == b.class && !is_drawn_by_sides(gathered.classes.get(a.class))) {
            let items = self.push_items(run.iter().map(|blended| blended.mesh.slot()));
            self.blended.push(Draw { class: run[0].class, piece: None, level: 0, runs: None, items });
        }
    }
}

/// Passes on a draw, in parts if that leaves out runs of triangles that are outside the frustum. All else is drawn in
/// the same order, so no pixel changes.
fn trim<'a>(
    mut draw: Draw,
    instances: impl Iterator<Item = &'a Candidate>,
    gathered: &GatheredScene,
    frustum: &Frustum,
    mut add: impl FnMut(Draw),
) {
    let class = gathered.classes.get(draw.class);
    let Some(all) = class.runs_of(draw.piece, draw.level) else { return add(draw) };
    for (item, candidate) in draw.items.clone().zip(instances).filter(|(_, it)| !frustum.contains(&it.bounds)) {
        let Some(mesh) = gathered.mesh(candidate.slot) else { continue };
        let touched = class.runs.touched(all.clone(), &mesh.shape, frustum);
        if touched.len() == all.len() {
            continue;
        }
        if draw.items.start < item {
            add(Draw { items: draw.items.start..item, ..draw.clone() });
        }
        for runs in touched.chunk_by(|run, next| run + 1 == *next) {
            add(Draw { runs: Some(runs[0]..runs[runs.len() - 1] + 1), items: item..item + 1, ..draw });
        }
        draw.items.start = item + 1;
    }
    if !draw.items.is_empty() {
        add(draw);
    }
}

fn characters(gathered: &GatheredScene, mut skins: Vec<Handle<Skin>>, layers: &RenderLayers) -> Vec<Character> {
    skins.sort_unstable();
    skins.dedup();
    let character = |skin| {
        let parts = gathered.meshes_of(skin).map(|slot| &gathered.cull_data[slot as usize].visibility);
        let parts = parts.filter(|part| part.is_shown_in(layers));
        let (bounds, layer_bits) = parts.fold((Aabb::EMPTY, 0), |(all, bits), part| {
            (all.union(&part.bounds), bits | part.layers.bits_compact_lossy())
        });
        Character { skin, bounds, layer_bits }
    };
    skins.into_iter().map(character).collect()
}
