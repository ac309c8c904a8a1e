//! Evaluates the materials, lights and projections that `KHR_animation_pointer` animates.

use std::collections::BTreeMap;

use glam::Vec4;

use super::clip::{Property, Track};
use super::playlist::{Playlist, PlaylistSample, TrackRef, switch_halfway};
use super::prefab::{NodeCamera, Prefab};
use super::properties::{CameraProperty, LightProperty, MaterialProperty};
use crate::{Light, Material};

/// For each object, the tracks of its animated properties, in the order of setting. An object with none is at rest.
type PropertyTracks<P> = BTreeMap<usize, BTreeMap<P, Vec<TrackRef>>>;

#[derive(Debug, Clone, Default)]
pub(super) struct AnimatedProperties {
    materials: PropertyTracks<MaterialProperty>,
    lights: PropertyTracks<LightProperty>,
    cameras: PropertyTracks<CameraProperty>,
}

impl AnimatedProperties {
    pub fn new(prefab: &Prefab, playlist: &Playlist) -> Self {
        fn note<P: Ord>(tracks: &mut PropertyTracks<P>, track: &Track, property: P, track_ref: TrackRef) {
            tracks.entry(track.object).or_default().entry(property).or_default().push(track_ref);
        }
        let mut pointers = Self::default();
        for (track_ref, track) in playlist.tracks(prefab) {
            match track.property {
                Property::Material(property) => note(&mut pointers.materials, track, property, track_ref),
                Property::Light(property) => note(&mut pointers.lights, track, property, track_ref),
                Property::Camera(property) => note(&mut pointers.cameras, track, property, track_ref),
                _ => {}
            }
        }
        pointers
    }

    /// Returns the same objects without any tracks, so that writing them restores their rest values.
    pub fn at_rest(&self) -> Self {
        fn stopped<P>(tracks: &PropertyTracks<P>) -> PropertyTracks<P> {
            tracks.keys().map(|&object| (object, BTreeMap::new())).collect()
        }
        Self { materials: stopped(&self.materials), lights: stopped(&self.lights), cameras: stopped(&self.cameras) }
    }

    pub fn materials(&self, moment: PlaylistSample) -> impl Iterator<Item = (usize, Material)> {
        self.materials.iter().map(move |(&index, properties)| {
            let mut material = moment.prefab.materials[index].clone();
            let mut factors = moment.prefab.factors[&index];
            for (property, tracks) in properties {
                if let Some(value) = sample(moment, tracks, property.width(), property.get(&material, &factors)) {
                    property.set(&mut material, &mut factors, value);
                }
            }
            (index, material)
        })
    }

    /// The indices of the lights that are animated.
    pub fn animated_lights(&self) -> impl Iterator<Item = usize> {
        self.lights.keys().copied()
    }

    /// Evaluates a light, in the space of its node.
    pub fn light(&self, moment: PlaylistSample, index: usize) -> Light {
        let rest = &moment.prefab.lights[index].1;
        let mut light = rest.clone();
        for (property, tracks) in self.lights.get(&index).into_iter().flatten() {
            if let Some(value) = sample(moment, tracks, property.width(), property.get(rest)) {
                property.set(&mut light, value);
            }
        }
        light
    }

    /// The indices of the cameras whose projections are animated.
    pub fn animated_cameras(&self) -> impl Iterator<Item = usize> {
        self.cameras.keys().copied()
    }

    pub fn camera(&self, moment: PlaylistSample, index: usize) -> NodeCamera {
        let rest = &moment.prefab.cameras[index];
        let mut view = rest.clone();
        for (property, tracks) in self.cameras.get(&index).into_iter().flatten() {
            if let Some(value) = sample(moment, tracks, 1, property.get(rest).map(Vec4::splat)) {
                property.set(&mut view, value.x);
            }
        }
        view
    }
}

/// Evaluates one property. `None` is the rest value of a property that has none, such as an unlimited range.
fn sample(moment: PlaylistSample, tracks: &[TrackRef], width: usize, rest: Option<Vec4>) -> Option<Vec4> {
    let apply = |value: &mut Option<Vec4>, track: &Track, phase| {
        let mut components = [0.0; 4];
        track.sample(phase, &mut components[..width]);
        *value = Some(components.into());
    };
    moment.value(&rest, tracks, apply, |earlier, later, weight| match earlier.zip(later) {
        Some((earlier, later)) => Some(earlier.lerp(later, weight)),
        None => switch_halfway(earlier, later, weight),
    })
}
