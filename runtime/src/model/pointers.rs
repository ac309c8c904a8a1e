//! A blueprint's materials, lights and lenses while some of its clips play.

use std::collections::BTreeMap;

use glam::Vec4;

use super::blueprint::{Blueprint, Viewpoint};
use super::clip::{Property, TrackIndex};
use super::properties::{CameraProperty, LightProperty, MaterialProperty};
use crate::{Light, Material};

/// For each object, its animated properties. An object with none is shown at rest.
type Drivers<P> = BTreeMap<usize, Vec<(P, TrackIndex)>>;

#[derive(Debug, Clone, Default)]
pub(super) struct Pointers {
    materials: Drivers<MaterialProperty>,
    lights: Drivers<LightProperty>,
    lenses: Drivers<CameraProperty>,
}

impl Pointers {
    pub fn new(blueprint: &Blueprint, clips: &[usize]) -> Self {
        let mut pointers = Self::default();
        for &clip in clips {
            for (index, track) in blueprint.clips[clip].tracks.iter().enumerate() {
                let (object, at) = (track.object, (clip, index));
                match track.property {
                    Property::Material(property) => pointers.materials.entry(object).or_default().push((property, at)),
                    Property::Light(property) => pointers.lights.entry(object).or_default().push((property, at)),
                    Property::Camera(property) => pointers.lenses.entry(object).or_default().push((property, at)),
                    _ => {}
                }
            }
        }
        pointers.lights.values_mut().for_each(|drivers| drivers.sort_unstable());
        pointers.lenses.values_mut().for_each(|drivers| drivers.sort_unstable());
        pointers
    }

    /// The same objects, with nothing to drive them.
    pub fn at_rest(&self) -> Self {
        fn stopped<P>(drivers: &Drivers<P>) -> Drivers<P> {
            drivers.keys().map(|&object| (object, Vec::new())).collect()
        }
        Self { materials: stopped(&self.materials), lights: stopped(&self.lights), lenses: stopped(&self.lenses) }
    }

    pub fn materials(&self, blueprint: &Blueprint, seconds: f64) -> impl Iterator<Item = (usize, Material)> {
        self.materials.iter().map(move |(&index, drivers)| {
            let mut material = blueprint.materials[index].clone();
            let mut factors = blueprint.factors[&index];
            for &(property, track) in drivers {
                property.set(&mut material, &mut factors, sample(blueprint, track, property.width(), seconds));
            }
            (index, material)
        })
    }

    /// Each is in the space of its node.
    pub fn lights(&self, blueprint: &Blueprint, seconds: f64) -> impl Iterator<Item = (usize, Light)> {
        self.lights.iter().map(move |(&index, drivers)| {
            let mut light = blueprint.lights[index].1.clone();
            for &(property, track) in drivers {
                property.set(&mut light, sample(blueprint, track, property.width(), seconds));
            }
            (index, light)
        })
    }

    /// The viewpoints whose lenses are animated.
    pub fn zooming(&self) -> impl Iterator<Item = usize> {
        self.lenses.keys().copied()
    }

    pub fn viewpoint(&self, blueprint: &Blueprint, index: usize, seconds: f64) -> Viewpoint {
        let mut view = blueprint.viewpoints[index].clone();
        for &(property, track) in self.lenses.get(&index).into_iter().flatten() {
            property.set(&mut view, sample(blueprint, track, 1, seconds).x);
        }
        view
    }
}

fn sample(blueprint: &Blueprint, (clip, track): TrackIndex, width: usize, seconds: f64) -> Vec4 {
    let clip = &blueprint.clips[clip];
    let mut value = [0.0; 4];
    clip.tracks[track].sample(clip.phase(seconds), &mut value[..width]);
    value.into()
}
