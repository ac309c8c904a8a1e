//! Chooses the generator of host code for an API.

use super::{Interface, ash};

/// The folder of the modules that a build script's code embeds, beside that code.
pub(crate) const MODULE_FOLDER: &str = "pipelines";

/// A graphics API, as one language binds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Vulkan in Rust, through `ash`.
    Ash,
}

/// Writes the host's side of a project's pipelines.
///
/// ```
/// use shaderpact_guard::{Api, Generator};
///
/// let generator = Generator::new(Api::Ash).contract("crate::contract").plain_arrays(true);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Generator {
    pub(crate) api: Api,
    pub(crate) contract: Option<String>,
    pub(crate) plain_arrays: bool,
}

/// Where generated code has the words of the modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Words {
    /// In its own text, so that it is one file.
    Inline,
    /// In `NAME.spv` under [`MODULE_FOLDER`], which a compiler reads much faster.
    InFiles,
}

impl Generator {
    /// One that declares a struct for every block.
    pub fn new(api: Api) -> Self {
        Self { api, contract: None, plain_arrays: false }
    }

    /// Takes the structs of the contract's blocks from the Rust module at this path, where `limits!` put them.
    pub fn contract(self, path: impl Into<String>) -> Self {
        Self { contract: Some(path.into()), ..self }
    }

    /// In Rust, uses arrays for vectors and matrices, in place of `glam`'s types.
    pub fn plain_arrays(self, plain_arrays: bool) -> Self {
        Self { plain_arrays, ..self }
    }

    /// The code, as one file that holds the modules too.
    pub fn code(&self, interface: &Interface) -> String {
        self.code_with(interface, Words::Inline)
    }

    pub(crate) fn code_with(&self, interface: &Interface, words: Words) -> String {
        match self.api {
            Api::Ash => ash::generate(interface, self, words),
        }
    }
}

impl From<Api> for Generator {
    fn from(api: Api) -> Self {
        Self::new(api)
    }
}
