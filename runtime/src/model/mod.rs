//! A scene together with the node tree and the animations that move it.

pub(crate) mod blueprint;
pub(crate) mod clip;
mod dimmer;
mod exposure;
mod extent;
mod framing;
mod instance;
mod meter;
mod playlist;
mod pointers;
mod pose;
pub(crate) mod properties;
mod shade;
mod show;
mod staging;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use blueprint::Blueprint;
use glam::Mat4;
pub use instance::Instance;
pub use playlist::{Animation, Playback};
use show::Show;

use crate::{Aabb, Camera, Environment, EnvironmentMap, Error, Handle, Projection, Result, Scene};

/// A glTF file or a [built-in scene](crate::Builtin), ready to draw: a [`Scene`] that is a function of the time.
///
/// A file without a camera is framed, one without a light gets a sun, and the exposure is metered. These depend on
/// the file alone, never on the time or the animation shown. This staging runs when the model's own scene or cameras
/// are first used, and never for [`add_to`](Self::add_to), [`bounds`](Self::bounds) or the lists of animations and
/// variants.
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
    /// The show is in one of these two. It moves to the second when it is first needed.
    unstaged: Mutex<Option<Show>>,
    staged: OnceLock<Show>,
    bounds: OnceLock<Aabb>,
    warnings: Vec<String>,
}

impl Clone for Model {
    fn clone(&self) -> Self {
        let unstaged = self.unstaged().clone();
        let staged = if unstaged.is_some() { OnceLock::new() } else { self.show().clone().into() };
        Self { unstaged: unstaged.into(), staged, bounds: self.bounds.clone(), warnings: self.warnings.clone() }
    }
}

impl Model {
    /// For a blueprint that brings its own lights and exposure, and a camera that is not an overlay, first.
    pub(crate) fn composed(blueprint: Blueprint, environment: Environment) -> Result<Self> {
        let mut show = Show::new(blueprint)?;
        show.open(environment, Vec::new())?;
        Ok(Self { unstaged: Mutex::default(), staged: show.into(), bounds: OnceLock::new(), warnings: Vec::new() })
    }

    /// For a blueprint that may lack any of those.
    pub(crate) fn loaded(mut blueprint: Blueprint) -> Result<Self> {
        staging::open_skies(&mut blueprint);
        let warnings = std::mem::take(&mut blueprint.warnings);
        let unstaged = Mutex::new(Some(Show::new(blueprint)?));
        Ok(Self { unstaged, staged: OnceLock::new(), bounds: OnceLock::new(), warnings })
    }

    fn unstaged(&self) -> MutexGuard<'_, Option<Show>> {
        self.unstaged.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn show(&self) -> &Show {
        self.staged.get_or_init(|| {
            let mut show = self.unstaged().take().expect("a model is staged once");
            let bounds = show.stage();
            // If they were asked for earlier, they are the same.
            let _ = self.bounds.set(bounds);
            show
        })
    }

    fn show_mut(&mut self) -> &mut Show {
        self.show();
        self.staged.get_mut().expect("it was just staged")
    }

    /// It stages nothing.
    fn blueprint(&self) -> Arc<Blueprint> {
        let unstaged = self.unstaged().as_ref().map(|show| show.instance.blueprint.clone());
        unstaged.unwrap_or_else(|| self.show().instance.blueprint.clone())
    }

    /// What to draw.
    pub fn scene(&self) -> &Scene {
        &self.show().scene
    }

    /// The scene, to add to or edit.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.show_mut().scene
    }

    /// Finds the model's meshes, lights and nodes by name.
    pub fn instance(&self) -> &Instance {
        &self.show().instance
    }

    /// A box around its meshes, through all its animations.
    pub fn bounds(&self) -> Aabb {
        let blueprint = self.blueprint();
        *self.bounds.get_or_init(|| extent::Extent::of(&blueprint).whole)
    }

    /// Shows the playing animations, and the particles, at a time in seconds.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        let Show { scene, instance, .. } = self.show_mut();
        scene.set_time(seconds)?;
        instance.set_time(scene, seconds)
    }

    /// Lights the model with a panorama, and shows that behind it.
    ///
    /// For a file without lights, the panorama takes the place of the supplied ones, and the exposure is metered from
    /// it. Under a file's own lights the exposure stays, and the panorama is scaled to be a fill light.
    pub fn light_with(&mut self, map: EnvironmentMap) -> Result<()> {
        self.show_mut().light_with(map)
    }

    /// Its animations, in the file's order.
    pub fn animations(&self) -> Vec<Animation> {
        animations(&self.blueprint())
    }

    /// The name of each animation, or its index if it has none.
    pub fn animation_names(&self) -> Vec<String> {
        self.animations().into_iter().map(|animation| animation.name).collect()
    }

    /// Loops one animation alone, by its name or its index. Until then, every animation loops that does not fight an
    /// earlier one for a property.
    pub fn select_animation(&mut self, name: &str) -> Result<()> {
        let Show { scene, instance, .. } = self.show_mut();
        instance.select_animation(scene, name)
    }

    /// Starts an animation at the present time, as [`Instance::play`] does.
    pub fn play(&mut self, name: &str, playback: Playback) -> Result<()> {
        let Show { scene, instance, .. } = self.show_mut();
        instance.play(scene, name, playback)
    }

    /// The name of each material variant, or its index if it has none.
    pub fn variant_names(&self) -> Vec<String> {
        let shown = |(index, name): (usize, &Option<String>)| shown_name(index, &[name.as_deref()]);
        self.blueprint().variants.iter().enumerate().map(shown).collect()
    }

    /// Shows a variant of `KHR_materials_variants`, by its name or its index. `None` shows the file's own materials.
    pub fn select_variant(&mut self, name: Option<&str>) -> Result<()> {
        let Show { scene, instance, .. } = self.show_mut();
        instance.select_variant(scene, name)
    }

    /// One sentence for each thing that the file has and the picture lacks, such as an extension that is ignored.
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

    /// The name of each camera's node, or else the camera's own, or else its index.
    pub fn camera_names(&self) -> Vec<String> {
        self.show().selectable().iter().enumerate().map(|(index, names)| shown_name(index, names)).collect()
    }

    /// Looks through another camera, by its node's name, its own or its index. Until then, the first is used.
    pub fn select_camera(&mut self, name: &str) -> Result<()> {
        let show = self.show_mut();
        show.activate(find_named("camera", name, &show.selectable())?)
    }

    /// Looks through a still camera of your own, named `placed`, which replaces any that was placed before.
    ///
    /// It takes the selected camera's layers and exposure, and the supplied sun stays where it is, so that pictures
    /// from several places agree. Its cascades and ambient occlusion are fitted to what it sees.
    pub fn place_camera(&mut self, transform: Mat4, projection: Projection) -> Result<()> {
        self.show();
        let bounds = self.bounds();
        self.show_mut().place_camera(transform, projection, &bounds)
    }

    /// The selected camera.
    pub fn camera(&self) -> Handle<Camera> {
        let show = self.show();
        show.instance.cameras[show.selected]
    }

    /// Sets the lenses for a picture of this width and height. A camera that was composed for another shape shows
    /// more, and is neither cropped nor stretched.
    pub fn fit(&mut self, size: [u32; 2]) -> Result<()> {
        self.show_mut().fit(size)
    }

    /// Puts a copy of the model's own meshes, lights and emitters into another scene, without cameras or supplied
    /// lights. Copies share geometry and textures, and are animated apart.
    ///
    /// Exporters write lights in physical units, hundreds of times what suits an exposure of 1. If the file's lights
    /// would burn it out by four stops or more, they are all dimmed by one factor until it is well exposed. The
    /// exposure is that of the scene's first camera, or 1. [`Instance::set_light_scale`] sets another factor.
    pub fn add_to(&self, scene: &mut Scene, transform: Mat4) -> Result<Instance> {
        let cameras = scene.cameras.iter().filter(|(_, camera)| camera.active && !camera.overlay);
        let first = cameras.min_by_key(|&(handle, camera)| (camera.order, handle));
        let exposure = first.map_or(1.0, |(_, camera)| camera.exposure);
        let mut instance = Instance::new(self.blueprint(), scene, transform, false)?;
        instance.set_light_scale(scene, dimmer::light_scale(&instance.blueprint, &instance.pose, exposure))?;
        Ok(instance)
    }
}

fn animations(blueprint: &Blueprint) -> Vec<Animation> {
    let describe = |(index, clip): (usize, &clip::Clip)| Animation {
        name: shown_name(index, &[clip.name.as_deref()]),
        duration: clip.duration,
    };
    blueprint.clips.iter().enumerate().map(describe).collect()
}

fn shown_name(index: usize, names: &[Option<&str>]) -> String {
    names.iter().flatten().next().map_or_else(|| index.to_string(), |&name| name.to_owned())
}

/// The first object that has this among its names, or else has it as its index.
fn find_named<const N: usize>(kind: &'static str, wanted: &str, objects: &[[Option<&str>; N]]) -> Result<usize> {
    let named = (0..N).find_map(|rank| objects.iter().position(|names| names[rank] == Some(wanted)));
    named.or_else(|| wanted.parse().ok().filter(|&index| index < objects.len())).ok_or_else(|| Error::NotFound {
        kind,
        name: wanted.to_owned(),
        available: objects.iter().enumerate().map(|(index, names)| shown_name(index, names)).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_staged_only_when_its_own_scene_is_asked_for() {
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
        assert!(model.staged.get().is_none() && copy.staged.get().is_none());
        assert_eq!(world.iter::<crate::Light>().count(), 0);

        assert_eq!((copy.scene().iter::<crate::Light>().count(), copy.bounds()), (1, before.0));
        assert_eq!(copy.clone().camera_names(), ["framed"]);
    }
}
