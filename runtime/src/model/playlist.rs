//! Which clips play, since when, and how they fade into each other.

use super::blueprint::Blueprint;
use super::clip::{Clip, Track};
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
    /// If not, it holds its last pose.
    pub looping: bool,
    /// For how many seconds it is mixed with what played before, which goes on meanwhile.
    pub fade: f64,
    /// Seconds of the animation in one of the model's. Below zero, it runs backwards from its end.
    pub speed: f64,
}

impl Playback {
    /// Over and over.
    pub const LOOP: Self = Self { looping: true, fade: 0.0, speed: 1.0 };
    /// To its end.
    pub const ONCE: Self = Self { looping: false, ..Self::LOOP };

    /// With a cross-fade of this many seconds.
    #[must_use]
    pub fn fading_in(self, fade: f64) -> Self {
        Self { fade, ..self }
    }

    /// At another speed.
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
    /// Its share against all earlier cues.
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

/// One track of one cue.
#[derive(Debug, Clone, Copy)]
pub(super) struct Driver {
    cue: usize,
    clip: usize,
    track: usize,
}

/// The earliest cue first. It has at least one, and what it shows depends on the time alone.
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

    /// With one more clip from `start` on, and without the cues that no longer show by then.
    pub fn then(&self, clip: usize, start: f64, playback: Playback) -> Self {
        let mut cues = self.0.clone();
        cues.push(ClipGroup { clips: vec![clip], start, playback });
        cues.drain(..first_shown(&cues, start));
        Self(cues)
    }

    pub fn tracks<'a>(&'a self, blueprint: &'a Blueprint) -> impl Iterator<Item = (Driver, &'a Track)> {
        let clips = self.0.iter().enumerate().flat_map(|(index, cue)| cue.clips.iter().map(move |&clip| (index, clip)));
        clips.flat_map(|(cue, clip)| {
            blueprint.clips[clip]
                .tracks
                .iter()
                .enumerate()
                .map(move |(track, keys)| (Driver { cue, clip, track }, keys))
        })
    }

    pub fn at<'a>(&'a self, blueprint: &'a Blueprint, seconds: f64) -> Moment<'a> {
        let first = first_shown(&self.0, seconds);
        Moment { blueprint, cues: &self.0, first, seconds }
    }
}

/// A cue at its full weight hides all before it.
fn first_shown(cues: &[ClipGroup], seconds: f64) -> usize {
    cues.iter().rposition(|cue| cue.weight(seconds) >= 1.0).unwrap_or(0)
}

/// A playlist at one time.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub blueprint: &'a Blueprint,
    cues: &'a [ClipGroup],
    first: usize,
    seconds: f64,
}

impl Moment<'_> {
    /// One object's value. Each cue applies its own tracks to the value at rest, and is mixed over those before it.
    pub fn value<T: Clone>(
        &self,
        rest: &T,
        drivers: &[Driver],
        apply: impl Fn(&mut T, &Track, f32),
        mix: impl Fn(T, T, f32) -> T,
    ) -> T {
        let of_cue = |index: usize| {
            let mut value = rest.clone();
            for driver in drivers.iter().filter(|driver| driver.cue == index) {
                let clip = &self.blueprint.clips[driver.clip];
                apply(&mut value, &clip.tracks[driver.track], self.cues[index].phase(clip, self.seconds));
            }
            value
        };
        let later = (self.first + 1..self.cues.len()).map(|index| (index, self.cues[index].weight(self.seconds)));
        let shown = later.filter(|&(_, weight)| weight > 0.0);
        shown.fold(of_cue(self.first), |earlier, (index, weight)| mix(earlier, of_cue(index), weight))
    }

    /// Whether the latest cue plays once, and has come to its end.
    pub fn is_finished(&self) -> bool {
        self.cues.last().is_some_and(|cue| {
            let played = cue.progress(self.seconds) * cue.playback.speed.signum();
            let ended = |&clip: &usize| played as f32 >= self.blueprint.clips[clip].duration;
            !cue.playback.looping && cue.clips.iter().all(ended)
        })
    }
}

/// Mixes what has no values in between.
pub(super) fn nearer<T>(earlier: T, later: T, weight: f32) -> T {
    if weight < 0.5 { earlier } else { later }
}
