//! Which meshes a camera draws, in which order.

use std::ops::Range;

use super::eye::Eye;
use crate::contract::DrawItem;
use crate::gather::{Class, Mirror, Shading};
use crate::{Aabb, Handle, RenderLayers, Skin, Topology};

/// One instanced draw.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Draw {
    pub class: u32,
    /// Of a large mesh, or `None` for all of it.
    pub piece: Option<u32>,
    pub level: usize,
    pub items: Range<u32>,
}

/// A skinned receiver in view.
pub(super) struct Character {
    pub skin: Handle<Skin>,
    /// Around all its meshes, in view or not, so that turning the camera does not refit its self map.
    pub bounds: Aabb,
    pub layer_bits: u16,
}

pub(crate) struct CameraDraws {
    /// All that the lists depend on.
    inputs: (u64, Eye, RenderLayers),
    pub items: Vec<DrawItem>,
    /// The opaque draws without and with a clearcoat, a sheen or specular textures.
    pub opaque: Vec<Draw>,
    pub layered: Vec<Draw>,
    /// From back to front.
    pub blended: Vec<Draw>,
    /// Whether any of those reads a copy of the picture.
    pub refracts: bool,
    /// The least and the greatest depth of what is drawn, for an orthographic camera that draws anything.
    pub(super) depths: Option<[f32; 2]>,
    pub(super) characters: Vec<Character>,
}

/// Whether a blended class's back faces must be drawn before its front faces, one mesh at a time.
pub(crate) fn is_drawn_by_sides(class: &Class) -> bool {
    let state = class.key.state;
    let overlaps_itself = state.topology == Topology::Triangles && !class.key.geometry().is_flat();
    state.double_sided && overlaps_itself && state.shading != Shading::Refracting
}

/// Glass sorts by about its near side, so that what it holds is drawn first and shows through it.
fn sorting_depth(eye: &Eye, bounds: &Aabb, shading: Shading) -> f32 {
    eye.depth_of(bounds.centre()) - if shading.transmits() { bounds.half_size().min_element() } else { 0.0 }
}

impl CameraDraws {
    pub(super) fn is_for(&self, mirror: &Mirror, eye: &Eye, layers: &RenderLayers) -> bool {
        (self.inputs.0, &self.inputs.1, &self.inputs.2) == (mirror.revision, eye, layers)
    }

    pub(super) fn new(mirror: &Mirror, eye: &Eye, layers: &RenderLayers) -> Self {
        let frustum = eye.frustum();
        let presence = |slot: u32| &mirror.placed[slot as usize].presence;
        let shown = |slot: u32| presence(slot).visible && presence(slot).layers.intersects(layers);
        let mut items = Vec::new();
        let mut opaque = Vec::new();
        let mut forward = Vec::new();
        let mut skins = Vec::new();
        for (number, class) in mirror.classes.in_order() {
            let first = items.len() as u32;
            for &handle in &class.members {
                let slot = handle.slot();
                if !(frustum.touches(&presence(slot).bounds) && shown(slot)) {
                    continue;
                }
                if presence(slot).skinned {
                    skins.extend(mirror.tracked(slot).and_then(|mesh| mesh.skin));
                }
                let shading = class.key.state.shading;
                if shading.is_forward() {
                    forward.push((sorting_depth(eye, &presence(slot).bounds, shading), handle, number));
                } else {
                    items.push(DrawItem { mesh: slot, job: 0 });
                }
            }
            if items.len() as u32 > first {
                opaque.push(Draw { class: number, piece: None, level: 0, items: first..items.len() as u32 });
            }
        }

        let layered = opaque.extract_if(.., |draw| mirror.classes.get(draw.class).key.state.layered).collect();

        forward.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let runs = forward.chunk_by(|a, b| a.2 == b.2 && !is_drawn_by_sides(mirror.classes.get(a.2))).map(|run| {
            let first = items.len() as u32;
            items.extend(run.iter().map(|(_, handle, _)| DrawItem { mesh: handle.slot(), job: 0 }));
            Draw { class: run[0].2, piece: None, level: 0, items: first..items.len() as u32 }
        });
        let blended: Vec<_> = runs.collect();
        let refracts =
            blended.iter().any(|draw| mirror.classes.get(draw.class).key.state.shading == Shading::Refracting);
        let depths =
            eye.orthographic.then(|| eye.depths_of(items.iter().map(|item| presence(item.mesh).bounds))).flatten();

        skins.sort_unstable();
        skins.dedup();
        let character = |skin| {
            let parts = mirror.meshes_of(skin).filter(|&slot| shown(slot)).map(presence);
            let (bounds, layer_bits) = parts.fold((Aabb::EMPTY, 0), |(all, bits), part| {
                (all.union(&part.bounds), bits | part.layers.bits_compact_lossy())
            });
            Character { skin, bounds, layer_bits }
        };
        let characters = skins.into_iter().map(character).collect();
        Self {
            inputs: (mirror.revision, *eye, layers.clone()),
            items,
            opaque,
            layered,
            blended,
            refracts,
            depths,
            characters,
        }
    }
}
