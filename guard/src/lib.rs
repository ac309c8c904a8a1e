//! Proves that every shader agrees with the host's structs and constants, and with a contract if there is one.
//!
//! In a build script, [`build`] compiles the shaders of `guard.toml`, checks them, and writes them to `OUT_DIR`:
//!
//! ```no_run
//! shaderpact_guard::build("guard.toml");
//! ```
//!
//! Anywhere else, a [`Guard`] does what the `guard` command does, and gives back a [`Report`]:
//!
//! ```
//! use shaderpact_guard::{Config, Format, Guard};
//!
//! # let folder = tempfile::tempdir()?;
//! # let write = |name, text| std::fs::write(folder.path().join(name), text);
//! write("guard.toml", "contract = ['limits.glsl']\nshaders = ['.']")?;
//! write("limits.glsl", "const int WEIGHTS = 9; // @assert WEIGHTS % 4 == 0, \"four to a vec4\"")?;
//!
//! let guard = Guard::new(Config::load(folder.path().join("guard.toml"))?);
//! let text = guard.check().render(Format::Human, guard.config().folder(), false);
//! assert!(text.starts_with("error[assertion]: `WEIGHTS % 4 == 0` is false (WEIGHTS is 9): four to a vec4"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The features `glsl` and `wgsl` bring the compilers, and `cli` the command. All three are on by default.

mod build;
mod config;
mod deep_stack;
mod emit;
mod error;
mod finding;
mod guard;
mod init;
pub mod interface;
#[cfg(any(feature = "glsl", feature = "wgsl"))]
mod isolation;
mod layout;
pub mod module;
mod mutate;
mod output;
mod paths;
mod project;
mod read;
mod reflect;
mod report;
mod rules;
mod waiver;

pub use build::{Build, Compiled, build};
pub use config::{Config, DeviceProfile};
pub use emit::HostLanguage;
pub use error::Error;
pub use finding::{Finding, Location, Rule};
pub use guard::Guard;
pub use init::{Additions, Draft};
pub use interface::{Api, Generator};
pub use mutate::{Mutant, Trial};
pub use output::OutputFile;
pub use project::CompiledModule;
pub use read::debug as debug_info;
pub use reflect::Reflection;
pub use report::{Checked, Format, Report, Unverified};
pub use shaderpact_contract::emit::{Language, Math, Style};
