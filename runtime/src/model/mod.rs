//! A scene together with the node tree and the animations that move it.

mod animated_properties;
mod animated_transforms;
pub(crate) mod clip;
mod exposure;
mod framing;
mod instance;
mod light_scale;
mod meter;
mod motion_bounds;
mod playlist;
mod pose;
pub(crate) mod prefab;
pub(crate) mod properties;
mod setup;
mod standalone;
mod sunlight;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::Mat4;
use instance::Cameras;
pub use instance::Instance;
pub use playlist::{Animation, Playback};
use prefab::Prefab;
use standalone::Standalone;

use crate::{Aabb, Camera, Environment, EnvironmentMap, Error, Handle, Projection, Result, Scene};

/// A glTF file or a [built-in scene](crate::Builtin), ready to draw: a [`Scene`] that is a function of the time.
///
/// A file without a camera is framed, one without a light gets a sun, and the exposure is metered. These depend on the
/// file alone, never on the time or the animation shown. This automatic setup runs when the model's own scene or
/// cameras are first used. It never runs for [`add_to`](Self::add_to), [`bounds`](Self::bounds) or the lists of
/// animations and variants.
///
/// ```
/// use shaderpact_runtime::glam::{Mat4, Vec3};
/// use shaderpact_runtime::{Builtin, Scene};
///
/// let mut model = Builtin::LightMotion.model()?; // or Model::load("Fox.glb")?
/// model.set_time(1.5)?; // now draw model.scene()
///
/// // Or put copies into a scene of your own.
/// let mut world = Scene::new();
/// let mut copy = model.add_to(&mut world, Mat4::from_translation(Vec3::X * 40.0))?;
/// copy.set_time(&mut world, 0.25)?;
/// copy.remove(&mut world)?;
/// # Ok::<(), shaderpact_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Model {
    /// The model's own scene is in one of these two fields. It moves to `ready` when it is first needed and set up.
    pending: Mutex<Option<Standalone>>,
    ready: OnceLock<Standalone>,
    bounds: OnceLock<Aabb>,
    warnings: Vec<String>,
}

impl Clone for Model {
    fn clone(&self) -> Self {
        let pending = self.pending().clone();
        let ready = if pending.is_some() { OnceLock::new() } else { self.standalone().clone().into() };
        Self { pending: pending.into(), ready, bounds: self.bounds.clone(), warnings: self.warnings.clone() }
    }
}

impl Model {
    /// Wraps a prefab that needs no setup. It must have its lights and exposure, and a first camera that is no overlay.
    pub(crate) fn authored(prefab: Prefab, environment: Environment) -> Result<Self> {
        let mut standalone = Standalone::new(prefab)?;
        standalone.apply_lighting(environment, Vec::new())?;
        Ok(Self { pending: Mutex::default(), ready: standalone.into(), bounds: OnceLock::new(), warnings: Vec::new() })
    }

    /// Wraps a prefab that may lack a camera or lights. It is set up on first use.
    pub(crate) fn loaded(mut prefab: Prefab) -> Result<Self> {
        setup::disable_sky_shadows(&mut prefab);
        let warnings = std::mem::take(&mut prefab.warnings);
        let pending = Mutex::new(Some(Standalone::new(prefab)?));
        Ok(Self { pending, ready: OnceLock::new(), bounds: OnceLock::new(), warnings })
    }

    fn pending(&self) -> MutexGuard<'_, Option<Standalone>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn standalone(&self) -> &Standalone {
        self.ready.get_or_init(|| {
            let mut standalone = self.pending().take().expect("a model is set up once");
            let bounds = standalone.set_up();
            // If the bounds were computed earlier, they have the same value.
            let _ = self.bounds.set(bounds);
            standalone
        })
    }

    fn standalone_mut(&mut self) -> &mut Standalone {
        self.standalone();
        self.ready.get_mut().expect("it was just set up")
    }

    /// Returns the prefab without triggering the setup.
    fn prefab(&self) -> Arc<Prefab> {
        let pending = self.pending().as_ref().map(|standalone| standalone.instance.prefab.clone());
        pending.unwrap_or_else(|| self.standalone().instance.prefab.clone())
    }

    /// The scene to draw.
    pub fn scene(&self) -> &Scene {
        &self.standalone().scene
    }

    /// The scene, to add to or edit.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.standalone_mut().scene
    }

    /// The instance that finds the model's meshes, lights and nodes by name.
    pub fn instance(&self) -> &Instance {
        &self.standalone().instance
    }

    /// A box around its meshes, through all its animations.
    pub fn bounds(&self) -> Aabb {
        let prefab = self.prefab();
        *self.bounds.get_or_init(|| motion_bounds::MotionBounds::of(&prefab).whole)
    }

    /// Shows the playing animations, and the particles, at a time in seconds.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        let Standalone { scene, instance, .. } = self.standalone_mut();
        scene.set_time(seconds)?;
        instance.set_time(scene, seconds)
    }

    /// Lights the model with a panorama, and shows that behind it.
    ///
    /// For a file without lights, the panorama takes the place of the supplied ones, and the exposure is metered from
    /// it. Under a file's own lights the exposure stays, and the panorama is scaled to be a fill light.
    pub fn light_with(&mut self, map: EnvironmentMap) -> Result<()> {
        self.standalone_mut().light_with(map)
    }

    /// Its animations, in the file's order.
    pub fn animations(&self) -> Vec<Animation> {
        animations(&self.prefab())
    }

    /// The name of each animation, or its index if it has none.
    pub fn animation_names(&self) -> Vec<String> {
        self.animations().into_iter().map(|animation| animation.name).collect()
    }

    /// Loops one animation alone, by its name or its index. By default every animation loops, except those that animate
    /// the same property as an earlier one.
    pub fn select_animation(&mut self, name: &str) -> Result<()> {
        let Standalone { scene, instance, .. } = self.standalone_mut();
        instance.select_animation(scene, name)
    }

    /// Loops the animation after the one that is playing, or the first after the last. It does nothing if there is
    /// none.
    pub fn select_next_animation(&mut self) -> Result<()> {
        let Standalone { scene, instance, .. } = self.standalone_mut();
        instance.select_next_animation(scene)
    }

    /// Starts an animation at the present time, as [`Instance::play`] does.
    pub fn play(&mut self, name: &str, playback: Playback) -> Result<()> {
        let Standalone { scene, instance, .. } = self.standalone_mut();
        instance.play(scene, name, playback)
    }

    /// The name of each material variant, or its index if it has none.
    pub fn variant_names(&self) -> Vec<String> {
        let shown = |(index, name): (usize, &Option<String>)| display_name(index, &[name.as_deref()]);
        self.prefab().variants.iter().enumerate().map(shown).collect()
    }

    /// Shows a variant of `KHR_materials_variants`, by its name or its index. `None` shows the file's own materials.
    pub fn select_variant(&mut self, name: Option<&str>) -> Result<()> {
        let Standalone { scene, instance, .. } = self.standalone_mut();
        instance.select_variant(scene, name)
    }

    /// One sentence for each part of the file that is not drawn, such as an extension that is ignored.
    ///
    /// ```
    /// let file = br#"{"asset": {"version": "2.0"}, "extensionsUsed": ["ACME_sparkle"]}"#;
    /// let model = shaderpact_runtime::Model::from_bytes(file, None)?;
    /// assert!(model.warnings()[0].contains("ACME_sparkle"));
    /// # Ok::<(), shaderpact_runtime::LoadError>(())
    /// ```
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The name of each camera. It is its node's name, or else the camera's own, or else its index.
    pub fn camera_names(&self) -> Vec<String> {
        self.standalone().selectable().iter().enumerate().map(|(index, names)| display_name(index, names)).collect()
    }

    /// Looks through another camera, by its node's name, its own or its index. Until then, the first is used.
    pub fn select_camera(&mut self, name: &str) -> Result<()> {
        let standalone = self.standalone_mut();
        standalone.activate(find_named("camera", name, &standalone.selectable())?)
    }

    /// Looks through the camera after the selected one, or the first after the last.
    pub fn select_next_camera(&mut self) -> Result<()> {
        let standalone = self.standalone_mut();
        standalone.activate((standalone.selected + 1) % standalone.selectable().len())
    }

    /// Looks through a still camera of your own, named `placed`, which replaces any that was placed before.
    ///
    /// It takes the selected camera's layers and exposure, and the supplied sun stays where it is, so that pictures
    /// from several places agree. Its cascades and ambient occlusion are fitted to what it sees.
    pub fn place_camera(&mut self, transform: Mat4, projection: Projection) -> Result<()> {
        self.standalone();
        let bounds = self.bounds();
        self.standalone_mut().place_camera(transform, projection, &bounds)
    }

    /// The selected camera.
    pub fn camera(&self) -> Handle<Camera> {
        let standalone = self.standalone();
        standalone.instance.cameras[standalone.selected]
    }

    /// Fits the projections to a picture of this width and height. A camera with another aspect ratio shows more, and
    /// is neither cropped nor stretched.
    pub fn fit(&mut self, size: [u32; 2]) -> Result<()> {
        self.standalone_mut().fit(size)
    }

    /// Puts a copy of the model's own meshes, lights and emitters into another scene, without cameras or supplied
    /// lights. Copies share geometry and textures, and are animated independently.
    ///
    /// Exporters write lights in physical units, hundreds of times what suits an exposure of 1. If the file's lights
    /// would overexpose the model by four stops or more, they are all dimmed by one factor until it is well exposed.
    /// The exposure is that of the scene's first camera, or 1. [`Instance::set_light_scale`] sets another factor.
    pub fn add_to(&self, scene: &mut Scene, transform: Mat4) -> Result<Instance> {
        let cameras = scene.cameras.iter().filter(|(_, camera)| camera.active && !camera.overlay);
        let first = cameras.min_by_key(|&(handle, camera)| (camera.order, handle));
        let exposure = first.map_or(1.0, |(_, camera)| camera.exposure);
        let mut instance = Instance::new(self.prefab(), scene, transform, Cameras::Omit)?;
        instance.set_light_scale(scene, light_scale::light_scale(&instance.prefab, &instance.pose, exposure))?;
        Ok(instance)
    }
}

fn animations(prefab: &Prefab) -> Vec<Animation> {
    let describe = |(index, clip): (usize, &clip::Clip)| Animation {
        name: display_name(index, &[clip.name.as_deref()]),
        duration: clip.duration,
    };
    prefab.clips.iter().enumerate().map(describe).collect()
}

fn display_name(index: usize, names: &[Option<&str>]) -> String {
    names.iter().flatten().next().map_or_else(|| index.to_string(), |&name| name.to_owned())
}

/// Finds the first object with this name, trying every object's first name before any second one. If none has it,
/// `wanted` is read as an index.
fn find_named<const N: usize>(kind: &'static str, wanted: &str, objects: &[[Option<&str>; N]]) -> Result<usize> {
    let named = (0..N).find_map(|rank| objects.iter().position(|names| names[rank] == Some(wanted)));
    named.or_else(|| wanted.parse().ok().filter(|&index| index < objects.len())).ok_or_else(|| Error::NotFound {
        kind,
        name: wanted.to_owned(),
        available: objects.iter().enumerate().map(|(index, names)| display_name(index, names)).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_set_up_only_when_its_own_scene_is_asked_for() {
        let file = br#"{
            "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}]
        }"#;
        let model = Model::from_bytes(file, None).unwrap();
        let mut world = Scene::new();
        model.add_to(&mut world, Mat4::IDENTITY).unwrap();
        let before = (model.bounds(), model.animations(), model.variant_names(), model.warnings().to_vec());
        let copy = model.clone();
        assert!(model.ready.get().is_none() && copy.ready.get().is_none());
        assert_eq!(world.iter::<crate::Light>().count(), 0);

        assert_eq!((copy.scene().iter::<crate::Light>().count(), copy.bounds()), (1, before.0));
        assert_eq!(copy.clone().camera_names(), ["framed"]);
    }

    /// Three cameras and three animations, whose names are digits other than their indices. Animation `i` holds the
    /// node `marker` at a height of `i`.
    fn three_of_each() -> Model {
        use base64::prelude::{BASE64_STANDARD, Engine};
        use serde_json::json;

        let floats: [f32; 9] = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 0.0];
        let uri = format!("data:;base64,{}", BASE64_STANDARD.encode(bytemuck::bytes_of(&floats)));
        let accessor = |kind: &str, offset: usize| {
            json!({
                "bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 1
            })
        };
        let animation = |index: usize| {
            json!({
                "name": (index + 1).to_string(), "samplers": [{ "input": 0, "output": index + 1 }],
                "channels": [{ "sampler": 0, "target": { "node": 3, "path": "translation" } }]
            })
        };
        let camera =
            |index: usize| json!({ "name": (index + 1).to_string(), "camera": 0, "translation": [index, 0, 0] });
        let file = json!({
            "asset": { "version": "2.0" },
            "nodes": [camera(0), camera(1), camera(2), { "name": "marker" }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
            "animations": [animation(0), animation(1), animation(2)],
            "accessors": [accessor("SCALAR", 0), accessor("VEC3", 0), accessor("VEC3", 12), accessor("VEC3", 24)],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
            "buffers": [{ "byteLength": 36, "uri": uri }]
        });
        Model::from_bytes(file.to_string().as_bytes(), None).unwrap()
    }

    #[test]
    fn the_next_camera_follows_the_selected_one() {
        let mut model = three_of_each();
        model.select_camera("2").unwrap();
        let visited = [(); 3].map(|()| {
            model.select_next_camera().unwrap();
            model.scene().get(model.camera()).unwrap().transform.w_axis.x
        });
        assert_eq!(visited, [2.0, 0.0, 1.0]);
    }

    #[test]
    fn the_next_animation_follows_the_selected_one() {
        let mut model = three_of_each();
        model.select_animation("2").unwrap();
        let visited = [(); 3].map(|()| {
            model.select_next_animation().unwrap();
            model.instance().node_transform("marker").unwrap().w_axis.y
        });
        assert_eq!(visited, [2.0, 0.0, 1.0]);
    }
}
