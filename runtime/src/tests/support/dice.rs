//! Seeded random numbers that no update of a dependency changes, since tests count on what a seed reaches.

use glam::Vec3;

use crate::RenderLayers;

pub struct Dice(pub u64);

impl Dice {
    /// A number that is at least 0 and below 1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    pub fn below(&mut self, count: usize) -> usize {
        (f64::from(self.unit()) * count as f64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A point in the box from `-half` to `half`.
    pub fn within(&mut self, half: Vec3) -> Vec3 {
        Vec3::from_array(half.to_array().map(|half| self.between(-half, half)))
    }

    /// A random set of layers. The candidates lie on both sides of 15, from which on lights treat all layers alike.
    pub fn layers(&mut self) -> RenderLayers {
        [0, 1, 14, 15, 16, 1000].into_iter().filter(|_| self.below(5) < 2).collect()
    }
}
