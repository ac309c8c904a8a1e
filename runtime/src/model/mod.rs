//! A scene together with the node tree and the animations that move it.

pub(crate) mod blueprint;
pub(crate) mod clip;
mod exposure;
mod extent;
mod framing;
mod instance;
mod meter;
mod pointers;
mod pose;
pub(crate) mod properties;
mod shade;
mod staging;

use std::sync::Arc;

use blueprint::Blueprint;
use glam::Mat4;
pub use instance::Instance;

use crate::{Aabb, Camera, Environment, EnvironmentMap, Error, Handle, Light, Result, Scene};

/// A glTF file or a [built-in scene](crate::Builtin), ready to draw: a [`Scene`] that is a function of the time.
///
/// A file without a camera is framed, one without a light gets a sun, and the exposure is metered. These depend on
/// the file alone, never on the time or the animation shown.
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
#[derive(Debug, Clone)]
pub struct Model {
    scene: Scene,
    instance: Instance,
    /// The index of the selected viewpoint.
    selected: usize,
    bounds: Aabb,
    /// The lights that were supplied, for a file that has none.
    supplied: Vec<Handle<Light>>,
}

impl Model {
    /// For a blueprint that brings its own lights and exposure, and a camera that is not an overlay, first.
    pub(crate) fn composed(blueprint: Blueprint, environment: Environment) -> Result<Self> {
        let bounds = extent::Extent::of(&blueprint).whole;
        Self::new(blueprint, bounds, environment, Vec::new())
    }

    /// Supplies whatever a blueprint lacks for a good picture.
    pub(crate) fn staged(mut blueprint: Blueprint) -> Result<Self> {
        let staging::Stage { bounds, environment, lights } = staging::stage(&mut blueprint);
        Self::new(blueprint, bounds, environment, lights)
    }

    fn new(blueprint: Blueprint, bounds: Aabb, environment: Environment, lights: Vec<Light>) -> Result<Self> {
        let mut scene = Scene::new();
        let instance = Instance::new(Arc::new(blueprint), &mut scene, Mat4::IDENTITY, true)?;
        scene.set_environment(environment)?;
        let supplied = lights.into_iter().map(|light| scene.add(light)).collect::<Result<_>>()?;
        let mut model = Self { scene, instance, selected: 0, bounds, supplied };
        model.activate(0)?;
        model.fit(crate::Options::default().size)?;
        Ok(model)
    }

    /// What to draw.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to add to or edit.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Finds the model's meshes, lights and nodes by name.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// A box around its meshes, through all its animations.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Shows the playing animations, and the particles, at a time in seconds. Each animation loops.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        self.scene.set_time(seconds)?;
        self.instance.set_time(&mut self.scene, seconds)
    }

    /// Lights the model with a panorama, and shows that behind it.
    ///
    /// For a file without lights, the panorama takes the place of the supplied ones, and the exposure is metered from
    /// it. Under a file's own lights the exposure stays, and the panorama is scaled to be a fill light.
    pub fn light_with(&mut self, map: EnvironmentMap) -> Result<()> {
        let metered = staging::exposure_for(&map);
        let mut map_intensity = 1.0;
        if self.supplied.is_empty() {
            map_intensity = staging::FILL * metered / self.instance.blueprint.viewpoints[self.selected].camera.exposure;
        } else {
            for &light in &self.supplied {
                instance::unless_removed(self.scene.remove(light).map(drop))?;
            }
            for &camera in &self.instance.cameras {
                instance::unless_removed(self.scene.edit(camera, |camera| camera.exposure = metered))?;
            }
        }
        self.scene.set_environment_map(Some(map));
        self.scene.set_environment(Environment {
            map_intensity,
            rotation: 0.0,
            background: None,
            ..*self.scene.environment()
        })
    }

    /// The name of each animation, or its index if it has none.
    pub fn animation_names(&self) -> Vec<String> {
        let clips = self.instance.blueprint.clips.iter();
        clips.enumerate().map(|(index, clip)| shown_name(index, &[clip.name.as_deref()])).collect()
    }

    /// Plays one animation alone, by its name or its index. Until then, every animation plays that does not fight an
    /// earlier one for a property.
    pub fn select_animation(&mut self, name: &str) -> Result<()> {
        self.instance.select_animation(&mut self.scene, name)
    }

    /// The name of each material variant, or its index if it has none.
    pub fn variant_names(&self) -> Vec<String> {
        let variants = self.instance.blueprint.variants.iter();
        variants.enumerate().map(|(index, name)| shown_name(index, &[name.as_deref()])).collect()
    }

    /// Shows a variant of `KHR_materials_variants`, by its name or its index. `None` shows the file's own materials.
    pub fn select_variant(&mut self, name: Option<&str>) -> Result<()> {
        self.instance.select_variant(&mut self.scene, name)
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
        &self.instance.blueprint.warnings
    }

    /// The name of each camera's node, or else the camera's own, or else its index.
    pub fn camera_names(&self) -> Vec<String> {
        self.selectable().iter().enumerate().map(|(index, names)| shown_name(index, names)).collect()
    }

    /// Looks through another camera, by its node's name, its own or its index. Until then, the first is used.
    pub fn select_camera(&mut self, name: &str) -> Result<()> {
        self.activate(find_named("camera", name, &self.selectable())?)
    }

    /// The selected camera.
    pub fn camera(&self) -> Handle<Camera> {
        self.instance.cameras[self.selected]
    }

    /// Overlays come last, and are always drawn.
    fn selectable(&self) -> Vec<[Option<&str>; 2]> {
        let views = self.instance.blueprint.viewpoints.iter().take_while(|view| !view.camera.overlay);
        views.map(|view| [self.instance.name(view.node), view.name.as_deref()]).collect()
    }

    fn activate(&mut self, selected: usize) -> Result<()> {
        // The sky stays as bright in the picture. Exposures differ by whole stops, so this loses nothing.
        let [old, new] = [self.selected, selected].map(|view| self.instance.blueprint.viewpoints[view].camera.exposure);
        self.scene.set_environment(self.scene.environment().scaled(old / new))?;
        self.selected = selected;
        self.instance.cameras.iter().enumerate().try_for_each(|(index, &camera)| {
            let edit = |camera: &mut Camera| camera.active = camera.overlay || index == selected;
            instance::unless_removed(self.scene.edit(camera, edit))
        })
    }

    /// Sets the lenses for a picture of this width and height. A camera that was composed for another shape shows
    /// more, and is neither cropped nor stretched.
    pub fn fit(&mut self, [width, height]: [u32; 2]) -> Result<()> {
        let aspect = width.max(1) as f32 / height.max(1) as f32;
        self.instance.fit(&mut self.scene, aspect)
    }

    /// Puts a copy of the model's own meshes, lights and emitters into another scene, as they were loaded: without
    /// cameras or supplied lights. Copies share geometry and textures, and are animated apart.
    pub fn add_to(&self, scene: &mut Scene, transform: Mat4) -> Result<Instance> {
        Instance::new(self.instance.blueprint.clone(), scene, transform, false)
    }
}

fn shown_name(index: usize, names: &[Option<&str>]) -> String {
    names.iter().flatten().next().map_or_else(|| index.to_string(), |&name| name.to_owned())
}

/// The first object that has this among its names, or else has it as its index.
fn find_named<const N: usize>(kind: &str, wanted: &str, objects: &[[Option<&str>; N]]) -> Result<usize> {
    let named = (0..N).find_map(|rank| objects.iter().position(|names| names[rank] == Some(wanted)));
    named.or_else(|| wanted.parse().ok().filter(|&index| index < objects.len())).ok_or_else(|| {
        let names: Vec<_> = objects.iter().enumerate().map(|(index, names)| shown_name(index, names)).collect();
        let choice = if names.is_empty() { "it has none".to_owned() } else { format!("it has {names:?}") };
        Error::Invalid(format!("the scene has no {kind} named {wanted:?}; {choice}"))
    })
}
