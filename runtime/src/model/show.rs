//! A model in a scene of its own, with what staging supplies.

use std::sync::Arc;

use glam::Mat4;

use super::blueprint::{Blueprint, Node, NodeCamera};
use super::instance::{Instance, unless_removed};
use super::staging::{self, Stage};
use crate::{Aabb, Camera, Environment, EnvironmentMap, Handle, Light, Projection, Result, Scene};

/// The name of the camera that the user put somewhere.
const PLACED: &str = "placed";

#[derive(Debug, Clone)]
pub(super) struct Show {
    pub scene: Scene,
    pub instance: Instance,
    /// The index of the selected viewpoint.
    pub selected: usize,
    /// That of the one which the user placed.
    placed: Option<usize>,
    /// The lights that were supplied, for a file that has none.
    supplied: Vec<Handle<Light>>,
}

impl Show {
    /// The blueprint as it is. Adding its objects checks every value.
    pub fn new(blueprint: Blueprint) -> Result<Self> {
        let mut scene = Scene::new();
        let instance = Instance::new(Arc::new(blueprint), &mut scene, Mat4::IDENTITY, true)?;
        Ok(Self { scene, instance, selected: 0, placed: None, supplied: Vec::new() })
    }

    /// Supplies whatever the blueprint lacks for a good picture, and returns its bounds.
    pub fn stage(&mut self) -> Aabb {
        let Stage { bounds, environment, lights } = staging::stage(Arc::make_mut(&mut self.instance.blueprint));
        // The file's own values have been checked. What follows from them can still overflow, or meet a limit.
        let cameras = self.instance.rebuild_cameras(&mut self.scene);
        if let Err(error) = cameras.and(self.open(environment, lights)) {
            tracing::warn!("the model is shown without some of what would be supplied: {error}");
        }
        bounds
    }

    /// Lights it, and looks through its first camera.
    pub fn open(&mut self, environment: Environment, lights: Vec<Light>) -> Result<()> {
        self.activate(0)?;
        self.scene.set_environment(environment)?;
        self.fit(crate::Options::default().size)?;
        self.supplied = lights.into_iter().map(|light| self.scene.add(light)).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn light_with(&mut self, map: EnvironmentMap) -> Result<()> {
        let metered = staging::exposure_for(&map);
        let mut map_intensity = 1.0;
        if self.supplied.is_empty() {
            map_intensity = staging::FILL * metered / self.instance.blueprint.viewpoints[self.selected].camera.exposure;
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

    /// Overlays come last, and are always drawn.
    pub fn selectable(&self) -> Vec<[Option<&str>; 2]> {
        let views = self.instance.blueprint.viewpoints.iter().take_while(|view| !view.camera.overlay);
        views.map(|view| [self.instance.name(view.node), view.name.as_deref()]).collect()
    }

    pub fn activate(&mut self, selected: usize) -> Result<()> {
        // The sky stays as bright in the picture. Exposures differ by whole stops, so this loses nothing.
        let [old, new] = [self.selected, selected].map(|view| self.instance.blueprint.viewpoints[view].camera.exposure);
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
        let blueprint = Arc::make_mut(&mut self.instance.blueprint);
        let exposure = blueprint.viewpoints[self.selected].camera.exposure;
        let node = match self.placed.replace(index) {
            Some(_) => {
                unless_removed(self.scene.remove(self.instance.cameras.remove(index)).map(drop))?;
                blueprint.viewpoints.remove(index).node
            }
            None => blueprint.add_node(Node::new(None, Mat4::IDENTITY)),
        };
        let mut view = NodeCamera { node, name: Some(PLACED.into()), camera, aspect: None };
        let occlusion_radius = staging::fit_distances(blueprint, &mut view, bounds);
        let fitted = view.camera.clone();
        // A blueprint's exposures stay as they were metered, whatever the scene's cameras were given since.
        view.camera.exposure = exposure;
        blueprint.viewpoints.insert(index, view);
        self.instance.cameras.insert(index, handle);
        self.instance.repose();
        self.activate(index)?;
        self.scene.set(handle, fitted)?;
        self.scene.set_environment(Environment { occlusion_radius, ..*self.scene.environment() })
    }
}
