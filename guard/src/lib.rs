//! Proves that shaders agree with their contract.

mod config;
mod error;
mod finding;
pub mod module;
mod reflect;
mod report;
mod rules;

pub use config::{Config, DeviceProfile};
pub use error::Error;
pub use finding::{Finding, Location, Rule};
pub use reflect::Reflection;
pub use report::{Checked, Report, Unverified};
