//! The first phase of a frame. It updates the renderer's own copy of the meshes that were edited, and notes how each
//! caster changed.

mod classes;
mod content;
mod materials;
mod runs;
mod user;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use classes::{Class, Classes, RasterState, Shading, TextureSet, indices_of};
pub(crate) use content::{MeshVisibility, Pose, Shape};
use glam::Mat4;
pub(crate) use user::{Programs, UserMaterial};

use self::classes::ClassKey;
use self::materials::MaterialState;
use self::user::UserMaterials;
use crate::contract::{self, MaterialRecord, MeshRecord};
use crate::scene::Cursor;
use crate::spatial_index::SpatialIndex;
use crate::{Aabb, Handle, Mesh, Scene, Skin, Topology};

/// What culling reads of a mesh. It is stored apart from the rest, so that it stays in the cache.
pub(crate) struct CullData {
    pub visibility: MeshVisibility,
    pub class: u32,
    /// The most that its transform can stretch a length.
    pub stretch: f32,
    /// The revision in which it last changed as a caster.
    pub changed_at: u64,
}

impl Default for CullData {
    fn default() -> Self {
        Self { visibility: MeshVisibility::absent(), class: 0, stretch: 0.0, changed_at: 0 }
    }
}

pub(crate) struct MeshState {
    pub handle: Handle<Mesh>,
    pub shape: Shape,
    pub skin: Option<Handle<Skin>>,
}

#[derive(Default)]
struct TrackedSkin {
    joints: Arc<[Mat4]>,
    meshes: BTreeSet<u32>,
}

/// One caster before and after an edit.
pub(crate) struct Change {
    pub before: MeshVisibility,
    pub after: MeshVisibility,
    /// Whether its shape changed. If it did not, the change touches only views that draw just one of `before` and
    /// `after`.
    pub reshaped: bool,
    /// The revision of the caster's previous change.
    pub unchanged_since: u64,
}

/// The records of a storage block, and the slots of those that have yet to be uploaded.
#[derive(Default)]
pub(crate) struct Records<T> {
    pub all: Vec<T>,
    pub stale: Vec<u32>,
}

impl<T: Default + PartialEq> Records<T> {
    fn set(&mut self, slot: u32, record: T) {
        let known = (slot as usize) < self.all.len();
        let stored = slot_mut(&mut self.all, slot);
        if !known || *stored != record {
            *stored = record;
            self.stale.push(slot);
        }
    }
}

/// The meshes of the scene as last gathered, by slot.
#[derive(Default)]
pub(crate) struct GatheredScene {
    cursors: [Cursor; 3],
    materials: Vec<Option<MaterialState>>,
    skins: Vec<TrackedSkin>,
    meshes: Vec<Option<MeshState>>,
    pub cull_data: Vec<CullData>,
    pub classes: Classes,
    /// The bounds of the visible meshes, each stamped with its `changed_at`.
    pub index: SpatialIndex,
    pub mesh_count: usize,
    pub caster_count: usize,
    /// Goes up in each frame in which any mesh is gathered again.
    pub revision: u64,
    pub mesh_records: Records<MeshRecord>,
    pub material_records: Records<MaterialRecord>,
    pub user_materials: UserMaterials,
    pub programs: Programs,
    /// The scene's time, as users' shaders get it.
    pub time: f32,
    /// Since the last commit: how casters changed, and which meshes must be posed again.
    pub changes: Vec<Change>,
    pub reposed: Vec<u32>,
}

impl GatheredScene {
    /// Forgets the scene, but keeps the shaders that were reloaded.
    pub fn clear(&mut self) {
        *self = Self { programs: std::mem::take(&mut self.programs), ..Self::default() };
    }

    pub fn gather(&mut self, scene: &Scene) {
        let [meshes, materials, skins] = &mut self.cursors;
        let mut meshes = scene.meshes.edited_since(meshes, self.meshes.len());
        let mut materials = scene.materials.edited_since(materials, self.materials.len());
        let skins = scene.skins.edited_since(skins, self.skins.len());

        let time = scene.time() as f32;
        if std::mem::replace(&mut self.time, time).to_bits() != time.to_bits() {
            let material_state = |slot: u32| self.materials[slot as usize].as_ref();
            let casts_by_time = |&slot: &u32| {
                material_state(slot).and_then(|it| it.shader_content.as_ref()).is_some_and(|it| it.has_time())
            };
            materials.extend(self.user_materials.keys().copied().filter(casts_by_time));
            materials.sort_unstable();
        }
        scene.passes.iter().for_each(|(_, pass)| _ = self.programs.register(pass.shader.arguments.shader));

        let had_shaders = materials.iter().all(|slot| self.user_materials.contains_key(slot));
        let changed_materials: Vec<u32> =
            materials.into_iter().filter(|&slot| self.gather_material(scene, slot)).collect();
        if had_shaders && !changed_materials.is_empty() {
            // A class lists its meshes, so a material that changes in every frame costs no search of the scene.
            let has_changed_material =
                |class: &&Class| class.key.shader.is_some_and(|it| changed_materials.binary_search(&it.1).is_ok());
            let classes = self.classes.in_order().map(|(_, class)| class).filter(has_changed_material);
            meshes.extend(classes.flat_map(|class| &class.members).map(|mesh| mesh.slot()));
        } else if !changed_materials.is_empty() {
            let users =
                scene.meshes.iter().filter(|(_, mesh)| changed_materials.binary_search(&mesh.material.slot()).is_ok());
            meshes.extend(users.map(|(handle, _)| handle.slot()));
        }
        for slot in skins {
            let joints = scene.skins.at(slot).map_or(&[][..], |s| &s.1.joints);
            let skin = slot_mut(&mut self.skins, slot);
            if *skin.joints != *joints {
                skin.joints = joints.into();
                meshes.extend(&skin.meshes);
            }
        }
        if meshes.is_empty() {
            return;
        }
        self.revision += 1;
        meshes.sort_unstable();
        meshes.dedup();
        meshes.into_iter().for_each(|slot| self.gather_mesh(slot, scene.meshes.at(slot)));
        self.classes.settle();
        self.index.rebalance();
    }

    /// A caster that has not changed since this revision counts as at rest.
    pub fn resting_revision(&self) -> u64 {
        self.revision.saturating_sub(2)
    }

    /// The queue has accepted a frame that holds all that was gathered.
    pub fn commit(&mut self) {
        self.changes.clear();
        self.reposed.clear();
        self.mesh_records.stale.clear();
        self.material_records.stale.clear();
        self.classes.vertices.fresh.clear();
        self.classes.indices.fresh.clear();
        self.classes.changed = false;
    }

    pub fn mesh(&self, slot: u32) -> Option<&MeshState> {
        self.meshes[slot as usize].as_ref()
    }

    /// Returns the slots of one character's meshes.
    pub fn meshes_of(&self, skin: Handle<Skin>) -> impl Iterator<Item = u32> {
        self.skins[skin.slot() as usize].meshes.iter().copied()
    }

    /// Returns whether the meshes that already use the material must be gathered again.
    fn gather_material(&mut self, scene: &Scene, slot: u32) -> bool {
        let material = scene.materials.at(slot).map(|(_, material)| material);
        let user = material.and_then(UserMaterial::of);
        let program = user.as_ref().map(|user| self.programs.register(user.arguments.shader));
        let (material_state, record) = material.map(|material| materials::split(material, program, self.time)).unzip();
        match user {
            Some(user) => self.user_materials.insert(slot, user),
            None => self.user_materials.remove(&slot),
        };
        self.material_records.set(slot, record.unwrap_or_default());
        let stored = slot_mut(&mut self.materials, slot);
        let old = std::mem::replace(stored, material_state);
        old.is_some() && stored.is_some() && old != *stored
    }

    fn gather_mesh(&mut self, slot: u32, mesh: Option<(Handle<Mesh>, &Mesh)>) {
        let old = slot_mut(&mut self.meshes, slot).take();
        let CullData { visibility: before, class: old_class, mut changed_at, .. } =
            std::mem::take(slot_mut(&mut self.cull_data, slot));
        let old_skin = old.as_ref().and_then(|old| old.skin);
        let new_skin = mesh.and_then(|(_, mesh)| mesh.skin);
        if old_skin != new_skin {
            old_skin.map(|skin| self.skins[skin.slot() as usize].meshes.remove(&slot));
            new_skin.map(|skin| self.skins[skin.slot() as usize].meshes.insert(slot));
        }

        let old_place = old.as_ref().map(|old| (old, old_class));
        let new = mesh.map(|(handle, mesh)| self.place(handle, mesh, old_place));
        if let (Some(old), None) = (&old, &new) {
            self.classes.leave(old_class, old.handle);
        }

        let after = &self.cull_data[slot as usize].visibility;
        let reshaped = old.as_ref().zip(new.as_ref()).is_none_or(|(old, new)| old.shape.differs(&new.shape));
        self.mesh_count = self.mesh_count + usize::from(new.is_some()) - usize::from(old.is_some());
        self.caster_count = self.caster_count + usize::from(after.casts) - usize::from(before.casts);
        if (before.casts || after.casts) && (reshaped || before.differs(after)) {
            let unchanged_since = std::mem::replace(&mut changed_at, self.revision);
            self.changes.push(Change { before, after: after.clone(), reshaped, unchanged_since });
        }
        self.index.set(slot, if after.visible { after.bounds } else { Aabb::EMPTY }, changed_at);
        self.cull_data[slot as usize].changed_at = changed_at;
        self.meshes[slot as usize] = new;
    }

    /// Gives a mesh its class and its record. `old` is the mesh that its slot held, with that mesh's class.
    fn place(&mut self, handle: Handle<Mesh>, mesh: &Mesh, old: Option<(&MeshState, u32)>) -> MeshState {
        let slot = handle.slot();
        let data = mesh.geometry.data();
        let material_state =
            self.materials[mesh.material.slot() as usize].as_ref().expect("a material outlasts its meshes");
        let joints = mesh.skin.map(|skin| self.skins[skin.slot() as usize].joints.clone());
        let (shape, visibility) = content::split(mesh, joints, material_state);

        let bare = data.colours.is_empty() && data.topology == Topology::Triangles;
        let shading = if bare { material_state.shading } else { material_state.shading.max(Shading::Textured) };
        let state = RasterState {
            layered: material_state.layered,
            shading,
            has_solid_parts: material_state.has_solid_parts,
            topology: data.topology,
            double_sided: shape.shows_both_sides(),
            mirrored: shape.mirrored(),
            displaced: material_state.reach > 0.0,
        };
        let shader = material_state.shader.map(|shader| (shader, mesh.material.slot()));
        let posed_in = shape.pose.is_some().then_some(slot);
        let MaterialState { ref textures, shared_mapping, .. } = *material_state;
        let stays = |&(old, class): &(&MeshState, u32)| {
            let ClassKey {
                vertices,
                state: old_state,
                textures: old_textures,
                shared_mapping: old_mapping,
                shader: old_shader,
            } = &self.classes.get(class).key;
            (old.handle, &vertices.0, vertices.1, *old_state) == (handle, &mesh.geometry, posed_in, state)
                && (old_textures, *old_mapping, *old_shader) == (textures, shared_mapping, shader)
        };
        let class = old.filter(stays).map(|(_, class)| class).unwrap_or_else(|| {
            old.inspect(|&(old, class)| self.classes.leave(class, old.handle));
            let vertices = (mesh.geometry.clone(), posed_in);
            self.classes.join(ClassKey { vertices, state, textures: textures.clone(), shared_mapping, shader }, handle)
        });
        let same_pose =
            old.is_some_and(|(old, _)| old.shape.pose == shape.pose && old.shape.geometry == shape.geometry);
        if shape.pose.is_some() && !same_pose {
            self.reposed.push(slot);
        }

        let lines_or_points = data.topology != Topology::Triangles;
        let lacks_normals = lines_or_points && data.normals.is_empty();
        let rows = mesh.transform.transpose();
        let record = MeshRecord {
            rows: [rows.x_axis, rows.y_axis, rows.z_axis],
            material: mesh.material.slot(),
            character: mesh.skin.map_or(contract::NO_CHARACTER, character_number),
            flags: contract::flags([
                (material_state.unlit || lacks_normals, contract::MESH_UNLIT),
                (!material_state.unlit && lacks_normals, contract::MESH_UNLIT_EMISSIVE),
                (lines_or_points, contract::MESH_LINES_OR_POINTS),
                (material_state.layered, contract::MESH_LAYERED),
                (
                    self.classes.get(class).camera_pieces().iter().any(|piece| piece.levels.len() > 1),
                    contract::MESH_SIMPLIFIABLE,
                ),
                (shading != Shading::Plain, contract::MESH_TEXTURED),
                (shader.is_some(), contract::MESH_USER_SHADER),
            ]),
            layers: visibility.layers.bits_compact_lossy().into(),
        };
        self.mesh_records.set(slot, record);
        self.cull_data[slot as usize] =
            CullData { visibility, class, stretch: stretch(&mesh.transform), changed_at: 0 };
        MeshState { handle, shape, skin: mesh.skin }
    }
}

/// Returns the number that identifies a skin in the shaders.
pub(crate) fn character_number(skin: Handle<Skin>) -> u32 {
    contract::NO_CHARACTER + 1 + skin.slot()
}

/// Returns an upper bound on the largest singular value. It is exact if there is no shear.
fn stretch(transform: &Mat4) -> f32 {
    let linear = glam::Mat3A::from_mat4(*transform);
    let gram = (linear.transpose() * linear).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}

fn slot_mut<T: Default>(list: &mut Vec<T>, slot: u32) -> &mut T {
    if list.len() <= slot as usize {
        list.resize_with(slot as usize + 1, T::default);
    }
    &mut list[slot as usize]
}
