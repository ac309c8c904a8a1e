//! Particle emitters.

use glam::{Vec3, Vec4};

use super::sealed::Checked;
use super::{Handle, Scene, check_amounts};
use crate::error::{require, require_within};
use crate::non_exhaustive::NonExhaustive;
use crate::{RenderLayers, Result};

const MAX_PARTICLES: u32 = 1 << 22;

/// A steady stream of glowing points. The GPU places each one from the emitter and the scene's time alone.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// let sparks = scene.add(Emitter { velocity: Vec3::Y * 3.0, acceleration: Vec3::Y * -9.8, ..Default::default() })?;
/// scene.set_time(12.5)?;
/// assert_eq!(scene.get(sparks)?.count, 256);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Emitter {
    /// The centre of the sphere in which particles are born.
    pub position: Vec3,
    /// The radius of that sphere.
    pub radius: f32,
    /// The particles' mean velocity at birth.
    pub velocity: Vec3,
    /// The most by which a particle's velocity differs from the mean.
    pub spread: f32,
    /// A constant acceleration, such as gravity or buoyancy.
    pub acceleration: Vec3,
    /// The lifetime of each particle, in seconds.
    pub lifetime: f32,
    /// How many particles are alive at once, up to 4,194,304.
    pub count: u32,
    /// The radius of one particle.
    pub size: f32,
    /// The colours at birth and at death. RGB is the light added, where 1 is white at any exposure. Alpha is how much
    /// of the background a particle hides.
    pub colours: [Vec4; 2],
    /// The random seed. Give otherwise equal emitters different seeds, so that they look different.
    pub seed: u32,
    /// Which cameras see it.
    pub layers: RenderLayers,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            radius: 0.1,
            velocity: Vec3::Y,
            spread: 0.4,
            acceleration: Vec3::ZERO,
            lifetime: 2.0,
            count: 256,
            size: 0.02,
            colours: [Vec4::new(4.0, 2.0, 0.5, 0.0), Vec4::new(1.0, 0.1, 0.0, 0.0)],
            seed: 0,
            layers: RenderLayers::default(),
            _non_exhaustive: NonExhaustive,
        }
    }
}

impl Checked for Emitter {
    fn check(&self, scene: &Scene, replaces: Option<Handle<Self>>) -> Result<()> {
        let emitters = scene.emitters.len() + usize::from(replaces.is_none());
        require_within!(emitters, MAX_PARTICLE_EMITTERS, "particle emitters");
        let motion = [self.position, self.velocity, self.acceleration];
        require!(motion.iter().all(|v| v.is_finite()), "an emitter's position and motion must be finite: {motion:?}");
        check_amounts("an emitter's radius, spread and size", &[self.radius, self.spread, self.size])?;
        check_amounts("an emitter's colours", self.colours.map(|colour| colour.to_array()).as_flattened())?;
        let Self { lifetime, count, .. } = *self;
        require!(lifetime.is_finite() && lifetime > 0.0, "an emitter's lifetime must be above 0, and is {lifetime}");
        require!(count <= MAX_PARTICLES, "an emitter holds at most {MAX_PARTICLES} particles, not {count}");
        Ok(())
    }
}
