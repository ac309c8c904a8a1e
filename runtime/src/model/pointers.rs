//! A blueprint's materials, lights and lenses while some of its clips play.

use std::collections::BTreeMap;

use glam::Vec4;

use super::blueprint::{Blueprint, NodeCamera};
use super::clip::{Property, Track};
use super::playlist::{Driver, Moment, Playlist, nearer};
use super::properties::{CameraProperty, LightProperty, MaterialProperty};
use crate::{Light, Material};

/// For each object, its animated properties in the order in which they are set. An object with none is shown at rest.
type Drivers<P> = BTreeMap<usize, BTreeMap<P, Vec<Driver>>>;

#[derive(Debug, Clone, Default)]
pub(super) struct Pointers {
    materials: Drivers<MaterialProperty>,
    lights: Drivers<LightProperty>,
    lenses: Drivers<CameraProperty>,
}

impl Pointers {
    pub fn new(blueprint: &Blueprint, playlist: &Playlist) -> Self {
        fn note<P: Ord>(drivers: &mut Drivers<P>, track: &Track, property: P, driver: Driver) {
            drivers.entry(track.object).or_default().entry(property).or_default().push(driver);
        }
        let mut pointers = Self::default();
        for (driver, track) in playlist.tracks(blueprint) {
            match track.property {
                Property::Material(property) => note(&mut pointers.materials, track, property, driver),
                Property::Light(property) => note(&mut pointers.lights, track, property, driver),
                Property::Camera(property) => note(&mut pointers.lenses, track, property, driver),
                _ => {}
            }
        }
        pointers
    }

    /// The same objects, with nothing to drive them.
    pub fn at_rest(&self) -> Self {
        fn stopped<P>(drivers: &Drivers<P>) -> Drivers<P> {
            drivers.keys().map(|&object| (object, BTreeMap::new())).collect()
        }
        Self { materials: stopped(&self.materials), lights: stopped(&self.lights), lenses: stopped(&self.lenses) }
    }

    pub fn materials(&self, moment: Moment) -> impl Iterator<Item = (usize, Material)> {
        self.materials.iter().map(move |(&index, properties)| {
            let mut material = moment.blueprint.materials[index].clone();
            let mut factors = moment.blueprint.factors[&index];
            for (property, drivers) in properties {
                if let Some(value) = sample(moment, drivers, property.width(), property.get(&material, &factors)) {
                    property.set(&mut material, &mut factors, value);
                }
            }
            (index, material)
        })
    }

    /// The lights that are animated.
    pub fn flickering(&self) -> impl Iterator<Item = usize> {
        self.lights.keys().copied()
    }

    /// In the space of its node.
    pub fn light(&self, moment: Moment, index: usize) -> Light {
        let rest = &moment.blueprint.lights[index].1;
        let mut light = rest.clone();
        for (property, drivers) in self.lights.get(&index).into_iter().flatten() {
            if let Some(value) = sample(moment, drivers, property.width(), property.get(rest)) {
                property.set(&mut light, value);
            }
        }
        light
    }

    /// The viewpoints whose lenses are animated.
    pub fn zooming(&self) -> impl Iterator<Item = usize> {
        self.lenses.keys().copied()
    }

    pub fn viewpoint(&self, moment: Moment, index: usize) -> NodeCamera {
        let rest = &moment.blueprint.viewpoints[index];
        let mut view = rest.clone();
        for (property, drivers) in self.lenses.get(&index).into_iter().flatten() {
            if let Some(value) = sample(moment, drivers, 1, property.get(rest).map(Vec4::splat)) {
                property.set(&mut view, value.x);
            }
        }
        view
    }
}

/// `None` stands for a property that has no value at rest, such as an endless range, and cannot be mixed.
fn sample(moment: Moment, drivers: &[Driver], width: usize, rest: Option<Vec4>) -> Option<Vec4> {
    let apply = |value: &mut Option<Vec4>, track: &Track, phase| {
        let mut components = [0.0; 4];
        track.sample(phase, &mut components[..width]);
        *value = Some(components.into());
    };
    moment.value(&rest, drivers, apply, |earlier, later, weight| match earlier.zip(later) {
        Some((earlier, later)) => Some(earlier.lerp(later, weight)),
        None => nearer(earlier, later, weight),
    })
}
