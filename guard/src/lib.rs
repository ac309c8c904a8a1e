//! Proves that shaders agree with their contract.

mod config;
mod error;
mod finding;
mod report;
mod rules;

pub use config::{Config, DeviceProfile};
pub use error::Error;
pub use finding::{Finding, Location, Rule};
pub use report::{Checked, Report, Unverified};
