//! Fixtures and oracles.

mod device;
mod dice;
mod dry;
mod editor;
pub mod shapes;
mod stage;
mod trace;
pub mod user;

pub use device::{Device, assert_same, differing, keep, linear};
pub use dice::Dice;
pub use dry::{Dry, SMALL_MAPS, counts};
pub use editor::{CONTENT_FIELDS, Editor, rebuilt};
pub use stage::{Stage, all_around, each_light, glass, masked, texture, unlit};
pub use trace::{Hit, Tracer, posed};

pub type Edit<T> = fn(&mut T);

/// How long a run of frames is, unless `SHADERPACT_TEST_FRAMES` says otherwise.
pub fn frames_or(usual: usize) -> usize {
    std::env::var("SHADERPACT_TEST_FRAMES").map_or(usual, |text| text.parse().expect("a number of frames"))
}
