//! Draw classes: the sets of meshes that one instanced draw can serve, and where their vertices and indices lie.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use range_alloc::RangeAllocator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs::Runs;
use crate::contract::as_usize::MATERIAL_TEXTURE_COUNT;
use crate::scene::{CameraPiece, DrawIndices, ShaderId};
use crate::{Geometry, Handle, Mesh, Sampler, Texture, Topology};

/// Vertex ranges start at multiples of this, so that any stream of one can be bound as a storage buffer.
const VERTEX_ALIGNMENT: u32 = 64;

/// The images and samplers of a material. Materials that differ only in numbers share one.
pub(crate) type TextureSet = Arc<[Option<(Texture, Sampler)>; MATERIAL_TEXTURE_COUNT]>;

/// Which shaders draw a surface, in the order in which they are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Shading {
    Plain,
    Textured,
    Cutout,
    Blend,
    /// It is thin and smooth, so it only tints what is behind it.
    Glass,
    /// It blurs or bends what is behind it, and so reads a copy of the picture.
    Refracting,
}

impl Shading {
    /// Whether it is drawn over the lit picture, and not into the G-buffer.
    pub fn is_forward(self) -> bool {
        self >= Self::Blend
    }

    pub fn transmits(self) -> bool {
        self >= Self::Glass
    }
}

/// The fixed-function state of a draw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RasterState {
    /// Whether it has a clearcoat, a sheen or specular textures. Those are drawn last, with one more target.
    pub layered: bool,
    pub shading: Shading,
    /// Whether it is blended, and its alpha may reach 1.
    pub has_solid_parts: bool,
    pub topology: Topology,
    pub double_sided: bool,
    pub mirrored: bool,
    /// Whether a user's shader may move its vertices.
    pub displaced: bool,
}

impl RasterState {
    /// Whether what is drawn is the geometry's own triangles, whole and in place. Nothing else may be simplified, be
    /// culled in pieces or hide other meshes.
    pub fn keeps_shape(self) -> bool {
        self.shading < Shading::Cutout && !self.displaced
    }
}

/// The vertices of a geometry: at rest, or in the pose of the mesh in one slot.
pub(crate) type VertexKey = (Geometry, Option<u32>);
/// The indices of a geometry: its draw indices or, for blending, as they were authored.
pub(crate) type IndexKey = (Geometry, bool);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct ClassKey {
    pub vertices: VertexKey,
    pub state: RasterState,
    pub textures: TextureSet,
    /// Whether all its core textures have the coordinates of its base colour texture.
    pub shared_mapping: bool,
    /// A user's shader, and the slot of the material whose block and textures it takes.
    pub shader: Option<(ShaderId, u32)>,
}

impl ClassKey {
    pub fn geometry(&self) -> &Geometry {
        &self.vertices.0
    }

    /// Whether it is drawn from the geometry's draw indices, with its vertices at rest.
    fn is_undeformed(&self) -> bool {
        self.vertices.1.is_none() && !self.state.displaced && !self.state.shading.is_forward()
    }

    fn indices(&self) -> IndexKey {
        (self.geometry().clone(), self.state.shading.is_forward())
    }
}

pub(crate) struct Class {
    pub key: ClassKey,
    pub first_vertex: u32,
    first_index: u32,
    /// Whether shadow views draw it piece by piece.
    pub in_pieces: bool,
    /// This is empty if the triangles are posed, displaced or blended.
    pub runs: Runs,
    /// The error of each shadow level after the first. It is infinite for a level that the class lacks or may not use.
    errors: [f32; DrawIndices::MAX_SHADOW_LEVELS - 1],
    /// Its meshes, in the order in which they were added to the scene.
    pub members: BTreeSet<Handle<Mesh>>,
}

impl Class {
    /// Returns the simplest shadow level whose error is within the tolerance.
    #[inline]
    pub fn level_within(&self, tolerance: f32) -> usize {
        self.errors.iter().filter(|&&error| error <= tolerance.min(f32::MAX)).count()
    }

    /// Returns the pieces that a camera may simplify and cull one by one. There are none if the class is posed,
    /// displaced or blended.
    pub fn camera_pieces(&self) -> &[CameraPiece] {
        if self.key.is_undeformed() { &self.key.geometry().draw_indices().camera_pieces } else { &[] }
    }

    /// Returns the runs of one level of detail, if they are worth culling one by one.
    #[inline]
    pub fn runs_of(&self, piece: Option<u32>, level: usize) -> Option<Range<u32>> {
        self.runs.within(|| self.key.geometry().draw_indices().range(piece, level))
    }

    /// Returns where one level of detail lies in the index buffer. A blended class has only level 0.
    pub fn indices(&self, piece: Option<u32>, level: usize) -> Range<u32> {
        self.indices_in_runs(piece, level, None)
    }

    /// The same, for all of the level or for its share of some of the [`runs`](Self::runs).
    pub fn indices_in_runs(&self, piece: Option<u32>, level: usize, runs: Option<Range<u32>>) -> Range<u32> {
        let whole = self.key.geometry().draw_indices().range(piece, level);
        let Range { start, end } = runs.map_or(whole.clone(), |runs| Runs::cut(whole, runs));
        self.first_index + start..self.first_index + end
    }
}

pub(crate) fn indices_of((geometry, authored): &IndexKey) -> &[u32] {
    if *authored { &geometry.data().indices } else { &geometry.draw_indices().all }
}

/// Ranges of a buffer that grows as needed, each owned by a key.
pub(crate) struct BufferRanges<K> {
    allocator: RangeAllocator<u64>,
    ranges: FxHashMap<K, Range<u64>>,
    /// What was placed since the last commit, and where. It has yet to be uploaded.
    pub fresh: Vec<(K, u64)>,
}

impl<K> Default for BufferRanges<K> {
    fn default() -> Self {
        Self { allocator: RangeAllocator::new(0..1 << 62), ranges: FxHashMap::default(), fresh: Vec::new() }
    }
}

impl<K: Clone + Eq + std::hash::Hash> BufferRanges<K> {
    fn place(&mut self, key: K, length: u32) -> u32 {
        let range = self.ranges.entry(key).or_insert_with_key(|key| {
            let range = self.allocator.allocate_range(length.into()).expect("memory runs out before 2⁶² elements");
            self.fresh.push((key.clone(), range.start));
            range
        });
        range.start as u32
    }

    fn keep(&mut self, live: &FxHashSet<K>) {
        self.fresh.retain(|(key, _)| live.contains(key));
        self.ranges.extract_if(|key, _| !live.contains(key)).for_each(|(_, range)| self.allocator.free_range(range));
    }
}

#[derive(Default)]
pub(crate) struct Classes {
    classes: Vec<Option<Class>>,
    numbers: FxHashMap<ClassKey, u32>,
    free: Vec<u32>,
    /// Every class, in an order that depends on the scene alone, because it settles ties in depth.
    order: Vec<u32>,
    members_changed: bool,
    /// Whether a class came or went since the last commit.
    pub changed: bool,
    pub vertices: BufferRanges<VertexKey>,
    pub indices: BufferRanges<IndexKey>,
}

impl Classes {
    pub fn get(&self, number: u32) -> &Class {
        self.classes[number as usize].as_ref().expect("a class lives while it has members")
    }

    pub fn in_order(&self) -> impl Iterator<Item = (u32, &Class)> {
        self.order.iter().map(|&number| (number, self.get(number)))
    }

    pub(super) fn join(&mut self, key: ClassKey, mesh: Handle<Mesh>) -> u32 {
        let number = *self.numbers.entry(key).or_insert_with_key(|key| {
            let vertex_count = (key.geometry().data().positions.len() as u32).next_multiple_of(VERTEX_ALIGNMENT);
            // Simpler levels have no texture coordinates or normals of their own to cut holes or displace by.
            let levels = &key.geometry().draw_indices().shadow_levels;
            let usable = |level: usize| levels.get(level).filter(|_| key.state.keeps_shape());
            let class = Class {
                in_pieces: key.state.keeps_shape() && !key.geometry().draw_indices().shadow_pieces.is_empty(),
                runs: if key.is_undeformed() { Runs::of(key.geometry()) } else { Runs::default() },
                errors: std::array::from_fn(|at| usable(at + 1).map_or(f32::INFINITY, |level| level.error)),
                first_vertex: self.vertices.place(key.vertices.clone(), vertex_count),
                first_index: self.indices.place(key.indices(), indices_of(&key.indices()).len() as u32),
                key: key.clone(),
                members: BTreeSet::new(),
            };
            let number = self.free.pop().unwrap_or(self.classes.len() as u32);
            *super::slot_mut(&mut self.classes, number) = Some(class);
            self.changed = true;
            number
        });
        self.members(number).insert(mesh);
        number
    }

    pub(super) fn leave(&mut self, number: u32, mesh: Handle<Mesh>) {
        self.members(number).remove(&mesh);
    }

    fn members(&mut self, number: u32) -> &mut BTreeSet<Handle<Mesh>> {
        self.members_changed = true;
        &mut self.classes[number as usize].as_mut().expect("a class lives while it has members").members
    }

    /// Frees the classes that have no member left, and sorts the rest.
    #[expect(clippy::mutable_key_type, reason = "a texture hashes by its serial number alone")]
    pub(super) fn settle(&mut self) {
        if !std::mem::take(&mut self.members_changed) {
            return;
        }
        let known = self.free.len();
        for (slot, number) in self.classes.iter_mut().zip(0..) {
            if let Some(class) = slot.take_if(|class| class.members.is_empty()) {
                self.numbers.remove(&class.key);
                self.free.push(number);
            }
        }
        if self.free.len() > known {
            self.changed = true;
            self.vertices.keep(&self.numbers.keys().map(|key| key.vertices.clone()).collect());
            self.indices.keep(&self.numbers.keys().map(ClassKey::indices).collect());
        }

        let mut order: Vec<u32> = self.numbers.values().copied().collect();
        order.sort_by_cached_key(|&number| self.get(number).members.first().copied());
        let key = |number: u32| &self.get(number).key;
        // This is collected backwards, so that each set of textures keeps the rank of its first use.
        let ranks: FxHashMap<_, _> =
            order.iter().enumerate().rev().map(|(rank, &n)| (&key(n).textures, rank)).collect();
        order.sort_by_cached_key(|&number| (key(number).state, ranks[&key(number).textures]));
        self.order = order;
    }
}
