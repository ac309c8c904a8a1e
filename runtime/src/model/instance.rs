//! One copy of a model in a scene.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::animated_properties::AnimatedProperties;
use super::clip::non_conflicting;
use super::find_named;
use super::playlist::{Animation, Playback, Playlist, PlaylistSample};
use super::pose::Pose;
use super::prefab::{Part, Prefab};
use crate::error::require;
use crate::{Camera, Emitter, Error, Handle, Light, Material, Mesh, Object, Result, Scene, Skin};

/// The objects that [`Model::add_to`](crate::Model::add_to) put into a scene, and the animation that moves them.
///
/// Each call takes that scene. The objects may be edited freely: only their transforms, their joints and what is
/// animated are written again. An animated material is written whole. Objects that were removed are skipped.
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
    pub(super) prefab: Arc<Prefab>,
    pub(super) pose: Pose,
    properties: AnimatedProperties,
    /// The aspect ratio of the picture that its cameras are fitted to.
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

/// Whether an instance adds the prefab's cameras to the scene.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cameras {
    Add,
    Omit,
}

/// The objects to write to the scene, as indices into the prefab's skeletons and parts.
#[derive(Debug, Clone, Default)]
struct Selection {
    skeletons: Vec<usize>,
    /// The parts whose transform is written.
    moved_parts: Vec<usize>,
    /// The parts whose morph weights are written.
    morphed_parts: Vec<usize>,
    /// The parts whose visibility is written.
    toggled_parts: Vec<usize>,
}

impl Selection {
    /// Selects what the pose's playlist animates.
    fn animated(prefab: &Prefab, pose: &Pose) -> Self {
        let Prefab { skeletons, parts, .. } = prefab;
        let parts_where = |wanted: &dyn Fn(&Part) -> bool| (0..parts.len()).filter(|&it| wanted(&parts[it])).collect();
        Self {
            skeletons: (0..skeletons.len()).filter(|&it| pose.is_animated(&skeletons[it])).collect(),
            moved_parts: parts_where(&|part| part.skeleton.is_none() && pose.moves[part.node]),
            morphed_parts: parts_where(&|part| pose.morphs(part.source_node)),
            toggled_parts: parts_where(&|part| pose.toggles[part.node]),
        }
    }
}

impl Instance {
    /// Adds the prefab's objects to a scene. If any is refused, the scene is left as it was.
    pub(super) fn new(prefab: Arc<Prefab>, scene: &mut Scene, transform: Mat4, cameras: Cameras) -> Result<Self> {
        let pose = Pose::new(&prefab, transform, Playlist::looping(&non_conflicting(&prefab.clips)), 0.0);
        let mut instance = Self {
            animated: Selection::animated(&prefab, &pose),
            properties: AnimatedProperties::new(&prefab, &pose.playlist),
            aspect: 1.0,
            prefab,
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
        match instance.add_objects(scene, cameras).and_then(|()| instance.write_properties(scene, &instance.properties))
        {
            Ok(()) => Ok(instance),
            Err(error) => instance.remove(scene).and(Err(error)),
        }
    }

    fn add_objects(&mut self, scene: &mut Scene, cameras: Cameras) -> Result<()> {
        let prefab = &*self.prefab;
        let pose = &self.pose;
        for material in &prefab.materials {
            self.materials.push(scene.add(material.clone())?);
        }
        for skeleton in &prefab.skeletons {
            self.skins.push(scene.add(Skin { joints: pose.joints(skeleton) })?);
        }
        for part in &prefab.parts {
            let mesh = Mesh {
                skin: part.skeleton.map(|skeleton| self.skins[skeleton]),
                morph_weights: pose.weights(prefab, part).to_vec(),
                layers: part.layers.clone(),
                visible: pose.visible[part.node],
                cast_shadows: part.cast_shadows,
                ..Mesh::new(part.geometry.clone(), self.materials[part.material], pose.transform(part))
            };
            self.meshes.push(scene.add(mesh).map_err(self.label_error(part.node))?);
        }
        for (node, light) in &prefab.lights {
            let light =
                Light { enabled: light.enabled && pose.visible[*node], ..placed_light(light, &pose.worlds[*node]) };
            self.lights.push(scene.add(light).map_err(self.label_error(*node))?);
        }
        for (node, emitter) in &prefab.emitters {
            let position = pose.worlds[*node].transform_point3(emitter.position);
            self.emitters.push(scene.add(Emitter { position, ..emitter.clone() })?);
        }
        for view in prefab.cameras.iter().filter(|_| cameras == Cameras::Add) {
            let camera = placed_camera(&view.camera, &pose.worlds[view.node]);
            self.cameras.push(scene.add(camera).map_err(self.label_error(view.node))?);
        }
        Ok(())
    }

    /// Returns a function that prefixes an invalid-value error with a node's label.
    fn label_error(&self, node: usize) -> impl FnOnce(Error) -> Error {
        move |error| match error {
            Error::Invalid(cause) => Error::Invalid(format!("{}: {cause}", self.prefab.nodes[node].label())),
            other => other,
        }
    }

    /// Shows the playing animations at a time, which may jump or run backwards. Only what they move is touched.
    pub fn set_time(&mut self, scene: &mut Scene, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "the time must be finite, and is {seconds}");
        self.seconds = seconds;
        self.pose.set_time(&self.prefab, seconds);
        self.write_pose(scene, &self.animated, |node| self.pose.moves[node])?;
        self.write_visibility(scene, &self.animated.toggled_parts, &self.pose.toggles)?;
        self.write_properties(scene, &self.properties)
    }

    /// Its animations, in the file's order.
    pub fn animations(&self) -> Vec<Animation> {
        super::animations(&self.prefab)
    }

    /// Plays one animation alone, by its name or its index, as if it had looped since time 0.
    pub fn select_animation(&mut self, scene: &mut Scene, name: &str) -> Result<()> {
        self.switch_to(scene, Playlist::looping(&[self.find_clip(name)?]))
    }

    pub(super) fn select_next_animation(&mut self, scene: &mut Scene) -> Result<()> {
        let Some(latest) = self.pose.playlist.latest_clip() else { return Ok(()) };
        self.switch_to(scene, Playlist::looping(&[(latest + 1) % self.prefab.clips.len()]))
    }

    /// Starts an animation, by its name or its index, at the time that was last [set](Self::set_time). It replaces all
    /// that played before, at once or over a cross-fade. A fade may begin during another.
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

    fn moment(&self) -> PlaylistSample<'_> {
        self.pose.playlist.at(&self.prefab, self.seconds)
    }

    fn find_clip(&self, name: &str) -> Result<usize> {
        let names: Vec<_> = self.prefab.clips.iter().map(|clip| [clip.name.as_deref()]).collect();
        find_named("animation", name, &names)
    }

    fn switch_to(&mut self, scene: &mut Scene, playlist: Playlist) -> Result<()> {
        // What only the earlier animations changed goes back to rest.
        self.write_properties(scene, &self.properties.at_rest())?;
        let earlier = self.animated.clone();
        let moved = self.pose.moves.clone();
        let toggled = self.pose.toggles.clone();
        self.properties = AnimatedProperties::new(&self.prefab, &playlist);
        self.pose.playlist = playlist;
        self.rebuild_pose();
        self.write_pose(scene, &earlier, |node| moved[node])?;
        self.write_visibility(scene, &earlier.toggled_parts, &toggled)?;
        self.set_time(scene, self.seconds)
    }

    /// Call this when the playlist, the root transform or the prefab's nodes have changed.
    pub(super) fn rebuild_pose(&mut self) {
        self.pose = Pose::new(&self.prefab, self.pose.root, self.pose.playlist.clone(), self.seconds);
        self.animated = Selection::animated(&self.prefab, &self.pose);
    }

    /// The factor that multiplies its lights' intensities. See [`Model::add_to`](crate::Model::add_to).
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
            let intensity = self.properties.light(self.moment(), index).intensity * scale;
            unless_removed(scene.edit(light, |light| light.intensity = intensity))
        })
    }

    /// Updates the cameras from the prefab, which may have gained one. Each has a handle afterwards, even on failure.
    pub(super) fn rebuild_cameras(&mut self, scene: &mut Scene) -> Result<()> {
        self.rebuild_pose();
        for _ in self.cameras.len()..self.prefab.cameras.len() {
            self.cameras.push(scene.add(Camera::default())?);
        }
        let mut views = self.prefab.cameras.iter().zip(&self.cameras);
        views.try_for_each(|(view, &camera)| {
            scene.set(camera, placed_camera(&view.camera, &self.pose.worlds[view.node]))
        })
    }

    /// Gives its meshes the materials of a `KHR_materials_variants` variant, by name or index. `None` restores their
    /// own.
    pub fn select_variant(&self, scene: &mut Scene, name: Option<&str>) -> Result<()> {
        let names: Vec<_> = self.prefab.variants.iter().map(|name| [name.as_deref()]).collect();
        let variant = name.map(|name| find_named("variant", name, &names)).transpose()?;
        for (part, &mesh) in self.prefab.parts.iter().zip(&self.meshes).filter(|(part, _)| !part.variants.is_empty()) {
            let chosen = part.variants.iter().find(|other| Some(other.variant) == variant);
            unless_removed(scene.edit(mesh, |mesh| {
                mesh.geometry = chosen.map_or(&part.geometry, |chosen| &chosen.geometry).clone();
                mesh.material = self.materials[chosen.map_or(part.material, |chosen| chosen.material)];
            }))?;
        }
        Ok(())
    }

    /// Fits the projections to a picture of this aspect ratio.
    pub(super) fn fit(&mut self, scene: &mut Scene, aspect: f32) -> Result<()> {
        self.aspect = aspect;
        (0..self.cameras.len()).try_for_each(|index| self.write_projection(scene, &self.properties, index))
    }

    fn write_projection(&self, scene: &mut Scene, properties: &AnimatedProperties, index: usize) -> Result<()> {
        let Some(&camera) = self.cameras.get(index) else { return Ok(()) };
        let projection = properties.camera(self.moment(), index).projection_for(self.aspect);
        unless_removed(scene.edit(camera, |camera| camera.projection = projection))
    }

    fn write_properties(&self, scene: &mut Scene, properties: &AnimatedProperties) -> Result<()> {
        for (index, material) in properties.materials(self.moment()) {
            unless_removed(scene.set(self.materials[index], material))?;
        }
        for index in properties.animated_lights() {
            let Light { kind, colour, intensity, range, .. } = properties.light(self.moment(), index);
            let intensity = intensity * self.light_scale;
            let edit = |light: &mut Light| *light = Light { kind, colour, intensity, range, ..light.clone() };
            unless_removed(scene.edit(self.lights[index], edit))?;
        }
        properties.animated_cameras().try_for_each(|index| self.write_projection(scene, properties, index))
    }

    /// Writes the visibility of the given parts and of all lights, but only on nodes that are marked in `nodes`.
    fn write_visibility(&self, scene: &mut Scene, parts: &[usize], nodes: &[bool]) -> Result<()> {
        let meshes = parts.iter().map(|&part| (self.prefab.parts[part].node, self.meshes[part]));
        for (node, mesh) in meshes.filter(|&(node, _)| nodes[node]) {
            unless_removed(scene.edit(mesh, |mesh| mesh.visible = self.pose.visible[node]))?;
        }
        for (&(node, _), &light) in self.prefab.lights.iter().zip(&self.lights).filter(|((node, _), _)| nodes[*node]) {
            unless_removed(scene.edit(light, |light| light.enabled = self.pose.visible[node]))?;
        }
        Ok(())
    }

    /// Moves the whole copy.
    pub fn set_transform(&mut self, scene: &mut Scene, transform: Mat4) -> Result<()> {
        crate::scene::check_transform("a model's transform", &transform)?;
        self.pose.root = transform;
        self.rebuild_pose();
        let all = Selection {
            skeletons: (0..self.skins.len()).collect(),
            moved_parts: (0..self.meshes.len()).collect(),
            ..Selection::default()
        };
        self.write_pose(scene, &all, |_| true)
    }

    /// Writes the pose of the selected objects, and of the lights, emitters and cameras on nodes that `moves` accepts.
    fn write_pose(&self, scene: &mut Scene, selection: &Selection, moves: impl Fn(usize) -> bool) -> Result<()> {
        let prefab = &*self.prefab;
        let pose = &self.pose;
        for &index in &selection.skeletons {
            unless_removed(scene.set(self.skins[index], Skin { joints: pose.joints(&prefab.skeletons[index]) }))?;
        }
        for &index in &selection.moved_parts {
            let part = &prefab.parts[index];
            let written = scene.set_transform(self.meshes[index], pose.transform(part));
            unless_removed(written).map_err(self.label_error(part.node))?;
        }
        for &index in &selection.morphed_parts {
            let part = &prefab.parts[index];
            let weights = pose.weights(prefab, part);
            let written = scene.edit(self.meshes[index], |mesh| weights.clone_into(&mut mesh.morph_weights));
            unless_removed(written).map_err(self.label_error(part.node))?;
        }
        for ((node, rest), &light) in prefab.lights.iter().zip(&self.lights).filter(|((node, _), _)| moves(*node)) {
            let Light { position, direction, .. } = placed_light(rest, &pose.worlds[*node]);
            unless_removed(scene.edit(light, |light| (light.position, light.direction) = (position, direction)))?;
        }
        for ((node, rest), &emitter) in prefab.emitters.iter().zip(&self.emitters).filter(|(e, _)| moves(e.0)) {
            let position = pose.worlds[*node].transform_point3(rest.position);
            unless_removed(scene.edit(emitter, |emitter| emitter.position = position))?;
        }
        for (view, &camera) in prefab.cameras.iter().zip(&self.cameras).filter(|(view, _)| moves(view.node)) {
            let transform = placed_camera(&view.camera, &pose.worlds[view.node]).transform;
            unless_removed(scene.edit(camera, |camera| camera.transform = transform))?;
        }
        Ok(())
    }

    /// Its meshes, each with the name of its node. A node has one for each glTF primitive.
    pub fn meshes(&self) -> impl Iterator<Item = (Option<&str>, Handle<Mesh>)> {
        self.prefab.parts.iter().zip(&self.meshes).map(|(part, &mesh)| (self.name(part.source_node), mesh))
    }

    /// Its lights, each with the name of its node.
    pub fn lights(&self) -> impl Iterator<Item = (Option<&str>, Handle<Light>)> {
        self.prefab.lights.iter().zip(&self.lights).map(|((node, _), &light)| (self.name(*node), light))
    }

    pub(super) fn name(&self, node: usize) -> Option<&str> {
        self.prefab.nodes[node].name.as_deref()
    }

    /// The world transform of the first node of this name, in the current pose. Use it to attach an object to a joint.
    pub fn node_transform(&self, name: &str) -> Option<Mat4> {
        (0..self.prefab.nodes.len()).find(|&node| self.name(node) == Some(name)).map(|node| self.pose.worlds[node])
    }

    /// Removes its objects from the scene. A material or skin that other meshes now use stays, and is reported as an
    /// error.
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

/// Treats a stale handle as success, since the user may remove any of an instance's objects.
pub(super) fn unless_removed(result: Result<()>) -> Result<()> {
    result.or_else(|error| if matches!(error, Error::StaleHandle(_)) { Ok(()) } else { Err(error) })
}

/// Transforms a light to world space. If the node is scaled to zero, the light points down −Z.
pub(super) fn placed_light(light: &Light, world: &Mat4) -> Light {
    let direction = world.transform_vector3(light.direction).normalize_or(Vec3::NEG_Z);
    Light { position: world.transform_point3(light.position), direction, ..light.clone() }
}

/// Transforms a camera to world space, leaving out any scale or shear.
pub(super) fn placed_camera(camera: &Camera, world: &Mat4) -> Camera {
    let mut camera = Camera { transform: *world * camera.transform, ..camera.clone() };
    let eye = Mat4::from_translation(camera.transform.w_axis.truncate());
    camera.transform = eye * camera.rotation().map_or(Mat4::IDENTITY, Mat4::from_mat3);
    camera
}
