//! Keyframes, and their value at a time.

use std::sync::Arc;

use glam::{Quat, Vec4};
use rustc_hash::FxHashSet;

use super::properties::{CameraProperty, LightProperty, MaterialProperty};

/// The property that a track animates. Those without an object's name belong to a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// One morph weight alone.
    Weight(usize),
    Visible,
    Material(MaterialProperty),
    Light(LightProperty),
    Camera(CameraProperty),
}

impl Property {
    pub fn is_transform(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation | Self::Scale)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Interpolation {
    Step,
    #[default]
    Linear,
    /// Each key holds three values: the in-tangent, the value and the out-tangent.
    CubicSpline,
}

impl Interpolation {
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// The keys of one property of one object.
#[derive(Debug, Clone)]
pub(crate) struct Track {
    /// An index into the prefab's nodes, materials, lights or cameras, depending on the property.
    pub object: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// There is at least one time, and the times never decrease.
    pub times: Arc<[f32]>,
    /// The same number of components for each key.
    pub values: Arc<[f32]>,
}

/// Where a time lies among a track's keys. Tracks with the same key times can share it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct KeyPosition {
    /// The last key at or before the time, or else the first key.
    key: usize,
    /// The time from that key to the next. It is zero before the first key and after the last, where values are held.
    span: f32,
    /// How much of the span has passed.
    fraction: f32,
}

impl Track {
    pub fn locate(&self, time: f32) -> KeyPosition {
        let next = self.times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return KeyPosition { key, span: 0.0, fraction: 0.0 };
        }
        let span = self.times[next] - self.times[key];
        KeyPosition { key, span, fraction: (time - self.times[key]) / span }
    }

    /// The value of a property that has `N` components.
    #[inline(always)]
    pub fn value<const N: usize>(&self, position: KeyPosition) -> [f32; N] {
        let mut value = [0.0; N];
        self.interpolate(position, &mut value);
        value
    }

    /// Writes the value at a time to `out`, whose length must be the property's width.
    pub fn sample(&self, time: f32, out: &mut [f32]) {
        self.interpolate(self.locate(time), out);
    }

    /// It is always inlined, so that [`value`](Self::value) gets a copy for its constant width.
    #[inline(always)]
    fn interpolate(&self, KeyPosition { key, span, fraction: t }: KeyPosition, out: &mut [f32]) {
        let width = out.len();
        let per_key = self.interpolation.values_per_key();
        let slot = |key: usize, part: usize| &self.values[(key * per_key + part) * width..][..width];
        let from = slot(key, per_key / 2);
        if span == 0.0 || self.interpolation == Interpolation::Step {
            return out.copy_from_slice(from);
        }
        let to = slot(key + 1, per_key / 2);
        if self.interpolation == Interpolation::CubicSpline {
            let out_tangent = slot(key, 2);
            let in_tangent = slot(key + 1, 0);
            let u = 1.0 - t;
            for (i, out) in out.iter_mut().enumerate() {
                let tangent_terms = span * t * u * (u * out_tangent[i] - t * in_tangent[i]);
                *out = from[i] + (to[i] - from[i]) * t * t * (3.0 - 2.0 * t) + tangent_terms;
            }
        } else if matches!(self.property, Property::Rotation) {
            slerp(unit_rotation(from), unit_rotation(to), t).write_to_slice(out);
        } else {
            out.iter_mut().enumerate().for_each(|(i, out)| *out = from[i] + (to[i] - from[i]) * t);
        }
    }
}

/// Normalises a quaternion. Quantised, rounded and splined ones are only nearly of unit length.
#[inline]
pub(crate) fn unit_rotation(xyzw: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(xyzw).normalize_or(Vec4::W))
}

/// Most keys of a baked animation are so close that a straight line errs by only a millionth of a radian.
#[inline]
fn slerp(from: Quat, to: Quat, t: f32) -> Quat {
    const CLOSE: f32 = 0.9995;
    if from.dot(to).abs() > CLOSE { from.lerp(to, t) } else { from.slerp(to, t) }
}

/// Tracks that play together.
#[derive(Debug, Clone)]
pub(crate) struct Clip {
    pub name: Option<String>,
    pub tracks: Vec<Track>,
    pub duration: f32,
}

impl Clip {
    pub fn new(name: Option<String>, tracks: Vec<Track>) -> Self {
        let duration = tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max);
        Self { name, tracks, duration }
    }

    /// Returns the time within the clip's loop. The first pass includes its end, so that the last key can be shown.
    pub fn phase(&self, seconds: f64) -> f32 {
        let first_pass = seconds >= 0.0 && seconds as f32 <= self.duration;
        (if first_pass || self.duration == 0.0 { seconds } else { seconds.rem_euclid(self.duration.into()) }) as f32
    }
}

/// Returns the clips that play by default: each one that shares no property with an earlier chosen clip.
pub(crate) fn non_conflicting(clips: &[Clip]) -> Vec<usize> {
    let mut claimed = FxHashSet::default();
    // The nodes of which any morph weight is claimed, whether alone or with all the others.
    let mut morphed_nodes = FxHashSet::default();
    let mut claim = |clip: &Clip| {
        let conflicts = |&Track { object, property, .. }: &Track| match property {
            Property::Weights => morphed_nodes.contains(&object),
            Property::Weight(_) if claimed.contains(&(object, Property::Weights)) => true,
            _ => claimed.contains(&(object, property)),
        };
        if clip.tracks.iter().any(conflicts) {
            return false;
        }
        for track in &clip.tracks {
            claimed.insert((track.object, track.property));
            if matches!(track.property, Property::Weights | Property::Weight(_)) {
                morphed_nodes.insert(track.object);
            }
        }
        true
    };
    (0..clips.len()).filter(|&clip| claim(&clips[clip])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(property: Property, interpolation: Interpolation, values: &[f32]) -> Track {
        Track { object: 0, property, interpolation, times: [1.0, 3.0].into(), values: values.into() }
    }

    fn scalar(track: &Track, time: f32) -> f32 {
        track.value::<1>(track.locate(time))[0]
    }

    #[test]
    fn values_are_held_outside_the_keys_and_mixed_between_them() {
        let [step, linear] =
            [Interpolation::Step, Interpolation::Linear].map(|i| track(Property::Weights, i, &[2., 6.]));
        assert_eq!([0.0, 1.0, 2.9, 3.0, 9.0].map(|time| scalar(&step, time)), [2.0, 2.0, 2.0, 6.0, 6.0]);
        assert_eq!([0.0, 1.0, 1.5, 3.0, 9.0].map(|time| scalar(&linear, time)), [2.0, 2.0, 3.0, 6.0, 6.0]);
    }

    #[test]
    fn a_spline_follows_its_slopes_in_units_per_second() {
        // The cube of the time, with its slopes at 1 and 3.
        let cube = track(Property::Weights, Interpolation::CubicSpline, &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]);
        assert_eq!([0.0, 1.5, 2.0, 4.0].map(|time| scalar(&cube, time)), [1.0, 3.375, 8.0, 27.0]);
    }

    #[test]
    fn a_rotation_takes_the_short_way_at_an_even_rate() {
        let keys = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(2.0)).to_array()];
        let turn = track(Property::Rotation, Interpolation::Linear, keys.as_flattened());
        assert!(Quat::from_array(turn.value(turn.locate(1.5))).angle_between(Quat::from_rotation_y(0.5)) < 2e-3);
    }

    #[test]
    fn a_rotation_between_close_keys_is_as_even() {
        for angle in [0.001, 0.06, 0.07, 0.3] {
            let keys = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(angle)).to_array()];
            let turn = track(Property::Rotation, Interpolation::Linear, keys.as_flattened());
            let [_, y, _, w] = turn.value(turn.locate(1.5));
            assert!((2.0 * (y / w).atan() - angle / 4.0).abs() < 2e-6, "{angle} radians");
        }
    }

    #[test]
    fn a_clip_loops_both_ways_and_can_show_its_last_key() {
        let clip = Clip::new(None, vec![track(Property::Weights, Interpolation::Linear, &[0.0, 1.0])]);
        assert_eq!([0.0, 3.0, 4.0, -1.0, 3e9 + 0.5].map(|seconds| clip.phase(seconds)), [0.0, 3.0, 1.0, 2.0, 0.5]);
    }

    fn clip(properties: &[Property]) -> Clip {
        Clip::new(None, properties.iter().map(|&property| track(property, Interpolation::Step, &[])).collect())
    }

    #[test]
    fn a_clip_that_is_left_out_keeps_no_other_from_playing() {
        let [a, b] = [Property::Scale, Property::Rotation];
        assert_eq!(non_conflicting(&[clip(&[a]), clip(&[a, b]), clip(&[b])]), [0, 2]);
    }

    #[test]
    fn all_of_a_nodes_morph_weights_conflict_with_any_one_of_them() {
        let [all, first, second] = [Property::Weights, Property::Weight(0), Property::Weight(1)].map(|it| clip(&[it]));
        let mut other_node = all.clone();
        other_node.tracks[0].object = 1;
        assert_eq!(non_conflicting(&[all.clone(), first.clone(), other_node.clone()]), [0, 2]);
        assert_eq!(non_conflicting(&[first.clone(), all, second, first, other_node]), [0, 2, 4]);
    }
}
