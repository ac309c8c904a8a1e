//! A model in a scene of its own, with the camera, lights and environment that the automatic setup supplies.

use std::sync::Arc;

use glam::Mat4;

use super::instance::{Cameras, Instance, unless_removed};
use super::prefab::{Node, NodeCamera, Prefab};
use super::setup::{self, Setup};
use crate::{Aabb, Camera, Environment, EnvironmentMap, Handle, Light, Projection, Result, Scene};

/// The name of the camera that [`Standalone::place_camera`] adds.
const PLACED: &str = "placed";

#[derive(Debug, Clone)]
pub(super) struct Standalone {
    pub scene: Scene,
    pub instance: Instance,
    /// The index of the selected camera.
    pub selected: usize,
    /// The index of the camera that the user placed.
    placed: Option<usize>,
    /// The lights that were supplied, for a file that has none.
    supplied: Vec<Handle<Light>>,
}

impl Standalone {
    /// Instantiates the prefab without any setup. Adding its objects to the scene validates every value.
    pub fn new(prefab: Prefab) -> Result<Self> {
        let mut scene = Scene::new();
        let instance = Instance::new(Arc::new(prefab), &mut scene, Mat4::IDENTITY, Cameras::Add)?;
        Ok(Self { scene, instance, selected: 0, placed: None, supplied: Vec::new() })
    }

    /// Supplies whatever the prefab lacks for a good picture, and returns its bounds.
    pub fn set_up(&mut self) -> Aabb {
        let Setup { bounds, environment, lights } = setup::set_up(Arc::make_mut(&mut self.instance.prefab));
        // The file's own values are valid, but those derived from them can still overflow or exceed a limit.
        let cameras = self.instance.rebuild_cameras(&mut self.scene);
        if let Err(error) = cameras.and(self.apply_lighting(environment, lights)) {
            tracing::warn!("the model is shown without some of what would be supplied: {error}");
        }
        bounds
    }

    /// Sets the environment, adds the supplied lights and selects the first camera.
    pub fn apply_lighting(&mut self, environment: Environment, lights: Vec<Light>) -> Result<()> {
        self.activate(0)?;
        self.scene.set_environment(environment)?;
        self.fit(crate::Options::default().size)?;
        self.supplied = lights.into_iter().map(|light| self.scene.add(light)).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn light_with(&mut self, map: EnvironmentMap) -> Result<()> {
        let metered = setup::exposure_for(&map);
        let mut map_intensity = 1.0;
        if self.supplied.is_empty() {
            map_intensity =
                setup::FILL_STRENGTH * metered / self.instance.prefab.cameras[self.selected].camera.exposure;
        } else {
            for &light in &self.supplied {
                unless_removed(self.scene.remove(light).map(drop))?;
            }
            for &camera in &self.instance.cameras {
                unless_removed(self.scene.edit(camera, |camera| camera.exposure = metered))?;
            }
        }
        self.scene.set_environment_map(Some(map));
        let environment = Environment { map_intensity, rotation: 0.0, background: None, ..*self.scene.environment() };
        self.scene.set_environment(environment)
    }

    /// Returns the node's name and the camera's name of each camera that can be selected. That leaves out overlays,
    /// which come last and are always drawn.
    pub fn selectable(&self) -> Vec<[Option<&str>; 2]> {
        let views = self.instance.prefab.cameras.iter().take_while(|view| !view.camera.overlay);
        views.map(|view| [self.instance.name(view.node), view.name.as_deref()]).collect()
    }

    pub fn activate(&mut self, selected: usize) -> Result<()> {
        // The sky is rescaled to keep its brightness in the picture. Exposures differ by whole stops, so that is exact.
        let [old, new] = [self.selected, selected].map(|view| self.instance.prefab.cameras[view].camera.exposure);
        self.scene.set_environment(self.scene.environment().scaled(old / new))?;
        self.selected = selected;
        self.instance.cameras.iter().enumerate().try_for_each(|(index, &camera)| {
            let edit = |camera: &mut Camera| camera.active = camera.overlay || index == selected;
            unless_removed(self.scene.edit(camera, edit))
        })
    }

    pub fn fit(&mut self, [width, height]: [u32; 2]) -> Result<()> {
        self.instance.fit(&mut self.scene, width.max(1) as f32 / height.max(1) as f32)
    }

    pub fn place_camera(&mut self, transform: Mat4, projection: Projection, bounds: &Aabb) -> Result<()> {
        let shown = self.scene.get(self.instance.cameras[self.selected])?;
        let camera = Camera { transform, projection, shadow_start: None, ..shown.clone() };
        let handle = self.scene.add(camera.clone())?;

        let index = self.placed.unwrap_or_else(|| self.selectable().len());
        let prefab = Arc::make_mut(&mut self.instance.prefab);
        let exposure = prefab.cameras[self.selected].camera.exposure;
        let node = match self.placed.replace(index) {
            Some(_) => {
                unless_removed(self.scene.remove(self.instance.cameras.remove(index)).map(drop))?;
                prefab.cameras.remove(index).node
            }
            None => prefab.add_node(Node::new(None, Mat4::IDENTITY)),
        };
        let mut view = NodeCamera { node, name: Some(PLACED.into()), camera, aspect: None };
        let occlusion_radius = setup::fit_distances(prefab, &mut view, bounds);
        let fitted = view.camera.clone();
        // The prefab keeps the metered exposure, even if the scene's cameras have been given another.
        view.camera.exposure = exposure;
        prefab.cameras.insert(index, view);
        self.instance.cameras.insert(index, handle);
        self.instance.rebuild_pose();
        self.activate(index)?;
        self.scene.set(handle, fitted)?;
        self.scene.set_environment(Environment { occlusion_radius, ..*self.scene.environment() })
    }
}
