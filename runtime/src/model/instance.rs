//! One copy of a model in a scene.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::blueprint::Blueprint;
use super::clip::non_conflicting;
use super::find_named;
use super::playlist::{Animation, Moment, Playback, Playlist};
use super::pointers::Pointers;
use super::pose::Pose;
use crate::error::require;
use crate::{Camera, Emitter, Error, Handle, Light, Material, Mesh, Object, Result, Scene, Skin};

/// The objects that [`Model::add_to`](crate::Model::add_to) put into a scene, and the animation that moves them.
///
/// Each call takes that scene. The objects may be edited freely, for only their places, poses and what else is
/// animated are written again. An animated material is written whole. Objects that were removed are passed over.
///
/// ```
/// use shaderpact_runtime::glam::Mat4;
/// use shaderpact_runtime::{Builtin, Light, Scene};
///
/// let mut world = Scene::new();
/// let copy = Builtin::LightMotion.model()?.add_to(&mut world, Mat4::IDENTITY)?;
/// for (_name, light) in copy.lights() {
///     world.edit(light, |light| light.cast_shadows = false)?;
/// }
/// copy.remove(&mut world)?;
/// assert_eq!(world.iter::<Light>().count(), 0);
/// # Ok::<(), shaderpact_runtime::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Instance {
    pub(super) blueprint: Arc<Blueprint>,
    pub(super) pose: Pose,
    pointers: Pointers,
    /// The width over the height of the picture that its cameras are fitted to.
    aspect: f32,
    seconds: f64,
    light_scale: f32,
    materials: Vec<Handle<Material>>,
    skins: Vec<Handle<Skin>>,
    meshes: Vec<Handle<Mesh>>,
    lights: Vec<Handle<Light>>,
    emitters: Vec<Handle<Emitter>>,
    /// Empty unless the scene is the model's own.
    pub(super) cameras: Vec<Handle<Camera>>,
    animated: Selection,
}

/// Indices into the blueprint's skeletons and parts.
#[derive(Debug, Clone, Default)]
struct Selection {
    skeletons: Vec<usize>,
    parts: Vec<usize>,
}

impl Selection {
    fn animated(blueprint: &Blueprint, pose: &Pose) -> Self {
        let bends: Vec<bool> = blueprint.skeletons.iter().map(|skeleton| pose.bends(skeleton)).collect();
        let changes = |&part: &usize| {
            let part = &blueprint.parts[part];
            pose.morphs(part.weights_node)
                || pose.blinks[part.node]
                || part.skeleton.map_or(pose.moves[part.node], |skeleton| bends[skeleton])
        };
        let parts = (0..blueprint.parts.len()).filter(changes).collect();
        Self { skeletons: (0..bends.len()).filter(|&skeleton| bends[skeleton]).collect(), parts }
    }
}

impl Instance {
    /// If anything is refused, the scene is left as it was.
    pub(super) fn new(blueprint: Arc<Blueprint>, scene: &mut Scene, transform: Mat4, cameras: bool) -> Result<Self> {
        let pose = Pose::new(&blueprint, transform, Playlist::looping(&non_conflicting(&blueprint.clips)), 0.0);
        let mut instance = Self {
            animated: Selection::animated(&blueprint, &pose),
            pointers: Pointers::new(&blueprint, &pose.playlist),
            aspect: 1.0,
            blueprint,
            pose,
            seconds: 0.0,
            light_scale: 1.0,
            materials: Vec::new(),
            skins: Vec::new(),
            meshes: Vec::new(),
            lights: Vec::new(),
            emitters: Vec::new(),
            cameras: Vec::new(),
        };
        match instance.add_objects(scene, cameras).and_then(|()| instance.write_pointers(scene, &instance.pointers)) {
            Ok(()) => Ok(instance),
            Err(error) => instance.remove(scene).and(Err(error)),
        }
    }

    fn add_objects(&mut self, scene: &mut Scene, cameras: bool) -> Result<()> {
        let blueprint = &*self.blueprint;
        let pose = &self.pose;
        for material in &blueprint.materials {
            self.materials.push(scene.add(material.clone())?);
        }
        for skeleton in &blueprint.skeletons {
            self.skins.push(scene.add(Skin { joints: pose.joints(skeleton) })?);
        }
        for part in &blueprint.parts {
            let mesh = Mesh {
                skin: part.skeleton.map(|skeleton| self.skins[skeleton]),
                morph_weights: pose.weights(blueprint, part).to_vec(),
                layers: part.layers.clone(),
                visible: pose.visible[part.node],
                cast_shadows: part.cast_shadows,
                ..Mesh::new(part.geometry.clone(), self.materials[part.material], pose.transform(part))
            };
            self.meshes.push(scene.add(mesh).map_err(self.blame(part.node))?);
        }
        for (node, light) in &blueprint.lights {
            let light =
                Light { enabled: light.enabled && pose.visible[*node], ..placed_light(light, &pose.worlds[*node]) };
            self.lights.push(scene.add(light).map_err(self.blame(*node))?);
        }
        for (node, emitter) in &blueprint.emitters {
            let position = pose.worlds[*node].transform_point3(emitter.position);
            self.emitters.push(scene.add(Emitter { position, ..emitter.clone() })?);
        }
        for view in blueprint.viewpoints.iter().filter(|_| cameras) {
            let camera = placed_camera(&view.camera, &pose.worlds[view.node]);
            self.cameras.push(scene.add(camera).map_err(self.blame(view.node))?);
        }
        Ok(())
    }

    /// Names a node in the error of a bad value.
    fn blame(&self, node: usize) -> impl FnOnce(Error) -> Error {
        move |error| match error {
            Error::Invalid(cause) => Error::Invalid(format!("{}: {cause}", self.blueprint.nodes[node].label())),
            other => other,
        }
    }

    /// Shows the playing animations at a time, which may jump or run backwards. Only what they move is touched.
    pub fn set_time(&mut self, scene: &mut Scene, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "the time must be finite, and is {seconds}");
        self.seconds = seconds;
        self.pose.set_time(&self.blueprint, seconds);
        self.write(scene, &self.animated, |node| self.pose.moves[node])?;
        self.write_visibility(scene, &self.animated.parts, &self.pose.blinks)?;
        self.write_pointers(scene, &self.pointers)
    }

    /// Its animations, in the file's order.
    pub fn animations(&self) -> Vec<Animation> {
        super::animations(&self.blueprint)
    }

    /// Plays one animation alone, by its name or its index, as if it had looped since time 0.
    pub fn select_animation(&mut self, scene: &mut Scene, name: &str) -> Result<()> {
        self.switch_to(scene, Playlist::looping(&[self.find_clip(name)?]))
    }

    /// Starts an animation, by its name or its index, at the time that was last [set](Self::set_time). It takes the
    /// place of all that played before, at once or over a fade. A fade may begin during another.
    ///
    /// What only the earlier animations changed goes back to rest. Visibility switches halfway through a fade.
    pub fn play(&mut self, scene: &mut Scene, name: &str, playback: Playback) -> Result<()> {
        playback.check()?;
        self.switch_to(scene, self.pose.playlist.then(self.find_clip(name)?, self.seconds, playback))
    }

    /// Whether the animation that was last started plays once, and has reached its end.
    pub fn is_finished(&self) -> bool {
        self.moment().is_finished()
    }

    fn moment(&self) -> Moment<'_> {
        self.pose.playlist.at(&self.blueprint, self.seconds)
    }

    fn find_clip(&self, name: &str) -> Result<usize> {
        let names: Vec<_> = self.blueprint.clips.iter().map(|clip| [clip.name.as_deref()]).collect();
        find_named("animation", name, &names)
    }

    fn switch_to(&mut self, scene: &mut Scene, playlist: Playlist) -> Result<()> {
        // What only the earlier animations changed goes back to rest.
        self.write_pointers(scene, &self.pointers.at_rest())?;
        let earlier = self.animated.clone();
        let moved = self.pose.moves.clone();
        let blinked = self.pose.blinks.clone();
        self.pointers = Pointers::new(&self.blueprint, &playlist);
        self.pose.playlist = playlist;
        self.repose();
        self.write(scene, &earlier, |node| moved[node])?;
        self.write_visibility(scene, &earlier.parts, &blinked)?;
        self.set_time(scene, self.seconds)
    }

    /// Call when the playlist, the root or the blueprint's nodes have changed.
    pub(super) fn repose(&mut self) {
        self.pose = Pose::new(&self.blueprint, self.pose.root, self.pose.playlist.clone(), self.seconds);
        self.animated = Selection::animated(&self.blueprint, &self.pose);
    }

    /// What its lights' intensities are multiplied by. See [`Model::add_to`](crate::Model::add_to).
    pub fn light_scale(&self) -> f32 {
        self.light_scale
    }

    /// Gives its lights this multiple of the intensities in the file.
    pub fn set_light_scale(&mut self, scene: &mut Scene, scale: f32) -> Result<()> {
        require!(
            (0.0..f32::INFINITY).contains(&scale),
            "a light scale must be finite and not negative, and is {scale}"
        );
        self.light_scale = scale;
        self.lights.iter().enumerate().try_for_each(|(index, &light)| {
            let intensity = self.pointers.light(self.moment(), index).intensity * scale;
            unless_removed(scene.edit(light, |light| light.intensity = intensity))
        })
    }

    /// Makes the cameras what the blueprint now says, which may have one more. Even if it fails, each has a handle.
    pub(super) fn rebuild_cameras(&mut self, scene: &mut Scene) -> Result<()> {
        self.repose();
        for _ in self.cameras.len()..self.blueprint.viewpoints.len() {
            self.cameras.push(scene.add(Camera::default())?);
        }
        let mut views = self.blueprint.viewpoints.iter().zip(&self.cameras);
        views.try_for_each(|(view, &camera)| {
            scene.set(camera, placed_camera(&view.camera, &self.pose.worlds[view.node]))
        })
    }

    /// Gives its meshes the materials of one `KHR_materials_variants` variant, by name or index, or else their own.
    pub fn select_variant(&self, scene: &mut Scene, name: Option<&str>) -> Result<()> {
        let names: Vec<_> = self.blueprint.variants.iter().map(|name| [name.as_deref()]).collect();
        let variant = name.map(|name| find_named("variant", name, &names)).transpose()?;
        for (part, &mesh) in self.blueprint.parts.iter().zip(&self.meshes).filter(|(part, _)| !part.variants.is_empty())
        {
            let chosen = part.variants.iter().find(|other| Some(other.variant) == variant);
            unless_removed(scene.edit(mesh, |mesh| {
                mesh.geometry = chosen.map_or(&part.geometry, |chosen| &chosen.geometry).clone();
                mesh.material = self.materials[chosen.map_or(part.material, |chosen| chosen.material)];
            }))?;
        }
        Ok(())
    }

    /// Sets the lenses for a picture of this width over height.
    pub(super) fn fit(&mut self, scene: &mut Scene, aspect: f32) -> Result<()> {
        self.aspect = aspect;
        (0..self.cameras.len()).try_for_each(|index| self.write_lens(scene, &self.pointers, index))
    }

    fn write_lens(&self, scene: &mut Scene, pointers: &Pointers, index: usize) -> Result<()> {
        let Some(&camera) = self.cameras.get(index) else { return Ok(()) };
        let projection = pointers.viewpoint(self.moment(), index).projection_for(self.aspect);
        unless_removed(scene.edit(camera, |camera| camera.projection = projection))
    }

    fn write_pointers(&self, scene: &mut Scene, pointers: &Pointers) -> Result<()> {
        for (index, material) in pointers.materials(self.moment()) {
            unless_removed(scene.set(self.materials[index], material))?;
        }
        for index in pointers.flickering() {
            let Light { kind, colour, intensity, range, .. } = pointers.light(self.moment(), index);
            let intensity = intensity * self.light_scale;
            let edit = |light: &mut Light| *light = Light { kind, colour, intensity, range, ..light.clone() };
            unless_removed(scene.edit(self.lights[index], edit))?;
        }
        pointers.zooming().try_for_each(|index| self.write_lens(scene, pointers, index))
    }

    /// For those of `parts`, and of the lights, whose nodes are marked in `nodes`.
    fn write_visibility(&self, scene: &mut Scene, parts: &[usize], nodes: &[bool]) -> Result<()> {
        let meshes = parts.iter().map(|&part| (self.blueprint.parts[part].node, self.meshes[part]));
        for (node, mesh) in meshes.filter(|&(node, _)| nodes[node]) {
            unless_removed(scene.edit(mesh, |mesh| mesh.visible = self.pose.visible[node]))?;
        }
        for (&(node, _), &light) in self.blueprint.lights.iter().zip(&self.lights).filter(|((node, _), _)| nodes[*node])
        {
            unless_removed(scene.edit(light, |light| light.enabled = self.pose.visible[node]))?;
        }
        Ok(())
    }

    /// Moves the whole copy.
    pub fn set_transform(&mut self, scene: &mut Scene, transform: Mat4) -> Result<()> {
        crate::scene::check_transform("a model's transform", &transform)?;
        self.pose.root = transform;
        self.repose();
        let all = Selection { skeletons: (0..self.skins.len()).collect(), parts: (0..self.meshes.len()).collect() };
        self.write(scene, &all, |_| true)
    }

    fn write(&self, scene: &mut Scene, selection: &Selection, moves: impl Fn(usize) -> bool) -> Result<()> {
        let blueprint = &*self.blueprint;
        let pose = &self.pose;
        for &index in &selection.skeletons {
            unless_removed(scene.set(self.skins[index], Skin { joints: pose.joints(&blueprint.skeletons[index]) }))?;
        }
        for &index in &selection.parts {
            let part = &blueprint.parts[index];
            let mesh = self.meshes[index];
            let mut written = scene.set_transform(mesh, pose.transform(part));
            if let weights @ [_, ..] = pose.weights(blueprint, part) {
                written = written.and_then(|()| scene.edit(mesh, |mesh| weights.clone_into(&mut mesh.morph_weights)));
            }
            unless_removed(written).map_err(self.blame(part.node))?;
        }
        for ((node, rest), &light) in blueprint.lights.iter().zip(&self.lights).filter(|((node, _), _)| moves(*node)) {
            let Light { position, direction, .. } = placed_light(rest, &pose.worlds[*node]);
            unless_removed(scene.edit(light, |light| (light.position, light.direction) = (position, direction)))?;
        }
        for ((node, rest), &emitter) in blueprint.emitters.iter().zip(&self.emitters).filter(|(e, _)| moves(e.0)) {
            let position = pose.worlds[*node].transform_point3(rest.position);
            unless_removed(scene.edit(emitter, |emitter| emitter.position = position))?;
        }
        for (view, &camera) in blueprint.viewpoints.iter().zip(&self.cameras).filter(|(view, _)| moves(view.node)) {
            let transform = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
            unless_removed(scene.edit(camera, |camera| camera.transform = transform))?;
        }
        Ok(())
    }

    /// Its meshes, each with the name of its node. A node has one for each glTF primitive.
    pub fn meshes(&self) -> impl Iterator<Item = (Option<&str>, Handle<Mesh>)> {
        self.blueprint.parts.iter().zip(&self.meshes).map(|(part, &mesh)| (self.name(part.node), mesh))
    }

    /// Its lights, each with the name of its node.
    pub fn lights(&self) -> impl Iterator<Item = (Option<&str>, Handle<Light>)> {
        self.blueprint.lights.iter().zip(&self.lights).map(|((node, _), &light)| (self.name(*node), light))
    }

    pub(super) fn name(&self, node: usize) -> Option<&str> {
        self.blueprint.nodes[node].name.as_deref()
    }

    /// From the first node of this name to the world, in the present pose: where to put what a hand holds.
    pub fn node_transform(&self, name: &str) -> Option<Mat4> {
        (0..self.blueprint.nodes.len()).find(|&node| self.name(node) == Some(name)).map(|node| self.pose.worlds[node])
    }

    /// Takes its objects out of the scene. A material or skin that other meshes have come to use stays, and is an error.
    pub fn remove(self, scene: &mut Scene) -> Result<()> {
        fn all<T: Object>(scene: &mut Scene, handles: Vec<Handle<T>>) -> Result<()> {
            let removed = handles.into_iter().map(|handle| unless_removed(scene.remove(handle).map(drop)));
            removed.reduce(Result::and).unwrap_or(Ok(()))
        }
        all(scene, self.meshes)
            .and(all(scene, self.lights))
            .and(all(scene, self.emitters))
            .and(all(scene, self.skins))
            .and(all(scene, self.materials))
    }
}

pub(super) fn unless_removed(result: Result<()>) -> Result<()> {
    result.or_else(|error| if matches!(error, Error::StaleHandle(_)) { Ok(()) } else { Err(error) })
}

/// A node scaled to nothing has no orientation, and leaves what is on it unturned.
pub(super) fn placed_light(light: &Light, world: &Mat4) -> Light {
    let direction = world.transform_vector3(light.direction).normalize_or(Vec3::NEG_Z);
    Light { position: world.transform_point3(light.position), direction, ..light.clone() }
}

/// The result's transform is rigid.
pub(super) fn placed_camera(camera: &Camera, world: &Mat4) -> Camera {
    let mut camera = Camera { transform: *world * camera.transform, ..camera.clone() };
    let eye = Mat4::from_translation(camera.transform.w_axis.truncate());
    camera.transform = eye * camera.rotation().map_or(Mat4::IDENTITY, Mat4::from_mat3);
    camera
}
