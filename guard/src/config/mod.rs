//! The configuration: what `guard.toml` says.

mod device;

pub use device::DeviceProfile;

use crate::Location;

/// A parsed `guard.toml`.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) pipelines: Vec<Pipeline>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) device: DeviceProfile,
}

/// Stages that run together.
#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    /// Each stage's file, followed by `#name` for a variant.
    pub stages: Vec<String>,
    pub location: Location,
}

/// An image that may be read only once a bit of a block's member has been found set.
#[derive(Clone, Debug)]
pub(crate) struct Gate {
    /// At least one of `image` and `slot` is given.
    pub image: Option<String>,
    /// The image's set and binding.
    pub slot: Option<(u32, u32)>,
    /// The block's name and the path to its member, joined by dots.
    pub mask: String,
    /// The name of a constant of the contract.
    pub bit: String,
    pub location: Location,
}
