//! Which clips play, since when, and how they fade into each other.

use super::clip::{Clip, KeyPosition, Track};
use super::prefab::Prefab;
use crate::Result;
use crate::error::require;

/// One of a model's animations.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// Its name, or its index if it has none.
    pub name: String,
    /// The time of its last key, in seconds.
    pub duration: f32,
}

/// How [`Instance::play`](crate::Instance::play) plays an animation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// Whether it repeats. Otherwise it holds its last pose.
    pub looping: bool,
    /// The length of the cross-fade in seconds. The earlier animations keep running during it.
    pub fade: f64,
    /// The playback rate. Below zero, the animation runs backwards from its end.
    pub speed: f64,
}

impl Playback {
    /// Repeats the animation.
    pub const LOOP: Self = Self { looping: true, fade: 0.0, speed: 1.0 };
    /// Plays the animation once, and holds its last pose.
    pub const ONCE: Self = Self { looping: false, ..Self::LOOP };

    /// Adds a cross-fade of this many seconds.
    #[must_use]
    pub fn fading_in(self, fade: f64) -> Self {
        Self { fade, ..self }
    }

    /// Sets the playback rate.
    #[must_use]
    pub fn at_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { fade, speed, .. } = self;
        require!((0.0..f64::INFINITY).contains(fade), "a fade must be finite and not negative, and is {fade}");
        require!(speed.is_finite(), "an animation's speed must be finite, and is {speed}");
        Ok(())
    }
}

/// Clips that started together.
#[derive(Debug, Clone)]
struct ClipGroup {
    clips: Vec<usize>,
    start: f64,
    playback: Playback,
}

impl ClipGroup {
    /// Returns its blend weight over all earlier groups.
    fn weight(&self, seconds: f64) -> f32 {
        let fade = self.playback.fade;
        if fade > 0.0 { ((seconds - self.start) / fade).clamp(0.0, 1.0) as f32 } else { 1.0 }
    }

    fn progress(&self, seconds: f64) -> f64 {
        ((seconds - self.start) * self.playback.speed).clamp(f64::MIN, f64::MAX)
    }

    fn phase(&self, clip: &Clip, seconds: f64) -> f32 {
        let time = self.progress(seconds) + if self.playback.speed < 0.0 { clip.duration.into() } else { 0.0 };
        if self.playback.looping { clip.phase(time) } else { time as f32 }
    }
}

/// Identifies one track of one clip of one group of a playlist.
#[derive(Debug, Clone, Copy)]
pub(super) struct TrackRef {
    group: usize,
    clip: usize,
    track: usize,
}

impl TrackRef {
    pub fn group(self) -> usize {
        self.group
    }

    pub fn get(self, prefab: &Prefab) -> &Track {
        &prefab.clips[self.clip].tracks[self.track]
    }

    /// Returns a key that is equal only for tracks that are always at the same position among their keys.
    pub fn timeline_key(self, prefab: &Prefab) -> (usize, usize, *const f32) {
        (self.group, self.clip, self.get(prefab).times.as_ptr())
    }
}

/// The groups that are playing, earliest first. There is at least one, and the result depends on the time alone.
#[derive(Debug, Clone)]
pub(super) struct Playlist(Vec<ClipGroup>);

impl Default for Playlist {
    fn default() -> Self {
        Self::looping(&[])
    }
}

impl Playlist {
    /// Clips that loop from time 0.
    pub fn looping(clips: &[usize]) -> Self {
        Self(vec![ClipGroup { clips: clips.to_vec(), start: 0.0, playback: Playback::LOOP }])
    }

    /// Returns this playlist with one more clip from `start` on, and without the groups that have faded out by then.
    pub fn then(&self, clip: usize, start: f64, playback: Playback) -> Self {
        let mut groups = self.0.clone();
        groups.push(ClipGroup { clips: vec![clip], start, playback });
        groups.drain(..first_shown(&groups, start));
        Self(groups)
    }

    /// The first of the clips that were started last.
    pub fn latest_clip(&self) -> Option<usize> {
        self.0.last()?.clips.first().copied()
    }

    pub fn group_count(&self) -> usize {
        self.0.len()
    }

    pub fn tracks<'a>(&'a self, prefab: &'a Prefab) -> impl Iterator<Item = (TrackRef, &'a Track)> {
        let clips =
            self.0.iter().enumerate().flat_map(|(index, group)| group.clips.iter().map(move |&clip| (index, clip)));
        clips.flat_map(|(group, clip)| {
            prefab.clips[clip]
                .tracks
                .iter()
                .enumerate()
                .map(move |(track, keys)| (TrackRef { group, clip, track }, keys))
        })
    }

    pub fn at<'a>(&'a self, prefab: &'a Prefab, seconds: f64) -> PlaylistSample<'a> {
        let first = first_shown(&self.0, seconds);
        PlaylistSample { prefab, groups: &self.0, first, seconds }
    }
}

/// Returns the first group that still contributes. A group at full weight hides all earlier ones.
fn first_shown(groups: &[ClipGroup], seconds: f64) -> usize {
    groups.iter().rposition(|group| group.weight(seconds) >= 1.0).unwrap_or(0)
}

/// A playlist at one time.
#[derive(Clone, Copy)]
pub(super) struct PlaylistSample<'a> {
    pub prefab: &'a Prefab,
    groups: &'a [ClipGroup],
    first: usize,
    seconds: f64,
}

impl PlaylistSample<'_> {
    /// Returns the time within a track's clip.
    fn phase(&self, track: TrackRef) -> f32 {
        self.groups[track.group].phase(&self.prefab.clips[track.clip], self.seconds)
    }

    pub fn locate(&self, track: TrackRef) -> KeyPosition {
        track.get(self.prefab).locate(self.phase(track))
    }

    /// Evaluates one object. Each group applies its own tracks to the rest value, and is mixed over the earlier groups.
    pub fn value<T: Clone>(
        &self,
        rest: &T,
        tracks: &[TrackRef],
        apply: impl Fn(&mut T, &Track, f32),
        mix: impl Fn(T, T, f32) -> T,
    ) -> T {
        let of_group = |group: usize| {
            let mut value = rest.clone();
            for &track in tracks.iter().filter(|track| track.group == group) {
                apply(&mut value, track.get(self.prefab), self.phase(track));
            }
            value
        };
        self.fading_groups()
            .fold(of_group(self.first), |earlier, (group, weight)| mix(earlier, of_group(group), weight))
    }

    /// The earliest group that contributes.
    pub fn base_group(&self) -> usize {
        self.first
    }

    /// The later groups that contribute, each with its weight over all earlier ones.
    pub fn fading_groups(&self) -> impl Iterator<Item = (usize, f32)> {
        let later = (self.first + 1..self.groups.len()).map(|group| (group, self.groups[group].weight(self.seconds)));
        later.filter(|&(_, weight)| weight > 0.0)
    }

    /// Whether the latest group plays once, and has reached its end.
    pub fn is_finished(&self) -> bool {
        self.groups.last().is_some_and(|group| {
            let played = group.progress(self.seconds) * group.playback.speed.signum();
            let ended = |&clip: &usize| played as f32 >= self.prefab.clips[clip].duration;
            !group.playback.looping && group.clips.iter().all(ended)
        })
    }
}

/// Mixes values that cannot be interpolated, by switching halfway.
pub(super) fn switch_halfway<T>(earlier: T, later: T, weight: f32) -> T {
    if weight < 0.5 { earlier } else { later }
}
