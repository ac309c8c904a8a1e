//! Chooses the generator of host code for an API.

use shaderpact_contract::emit::{Language, Math, Style};

use super::{Interface, ash, vulkan_h, wgpu};
use crate::{Error, Report};

/// The folder of the modules that a build script's code embeds, beside that code.
pub(crate) const MODULE_FOLDER: &str = "pipelines";

/// A graphics API, as one language binds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Vulkan in Rust, through `ash`.
    Ash,
    /// WebGPU in Rust, through `wgpu`.
    Wgpu,
    /// Vulkan in C++17, through `vulkan.h`.
    VulkanH,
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
    pub(crate) style: Style,
}

/// Where generated code has the words of the modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Words {
    /// They are literals in the code, so that it is one file.
    Inline,
    /// They are in `NAME.spv` under [`MODULE_FOLDER`], which a compiler reads much faster.
    InFiles,
}

impl Generator {
    /// A generator with the default options, which declares a struct for every block.
    pub fn new(api: Api) -> Self {
        Self { api, contract: None, style: Style::default() }
    }

    /// Takes the structs of the contract's blocks from the Rust module at this path, where `limits!` put them, or from
    /// this C++ namespace.
    pub fn contract(self, path: impl Into<String>) -> Self {
        Self { contract: Some(path.into()), ..self }
    }

    /// In Rust, uses arrays for vectors and matrices, in place of `glam`'s types.
    pub fn plain_arrays(mut self, plain_arrays: bool) -> Self {
        self.style.math = plain_arrays.then_some(Math::Arrays);
        self
    }

    /// In C++, puts the code in this namespace, in place of `pipelines`.
    pub fn namespace(mut self, name: impl Into<String>) -> Self {
        self.style.namespace = Some(name.into());
        self
    }

    /// Shapes the structs of the blocks as those of a contract can be: their vector types, derives and constructors.
    /// It replaces what [`plain_arrays`](Self::plain_arrays) and [`namespace`](Self::namespace) have set.
    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The code, as one file that holds the modules too. It fails if the shaders need something that the API lacks.
    pub fn code(&self, interface: &Interface) -> Result<String, Box<Report>> {
        self.code_with(interface, Words::Inline)
    }

    /// The name of the code's file in a build script's folder.
    pub(crate) fn file_name(&self) -> &'static str {
        if self.api == Api::VulkanH { "pipelines.hpp" } else { "pipelines.rs" }
    }

    pub(crate) fn code_with(&self, interface: &Interface, words: Words) -> Result<String, Box<Report>> {
        let language = if self.api == Api::VulkanH { Language::Cpp } else { Language::Rust };
        let checked = self.style.check(&interface.structs(self.contract.is_none()), language);
        checked.map_err(|message| Report::from(Error::in_file(self.file_name(), message)))?;
        match self.api {
            Api::Ash => Ok(ash::generate(interface, self, words)),
            Api::Wgpu => {
                wgpu::generate(interface, self).map_err(|errors| Report { errors, ..Report::default() }.into())
            }
            Api::VulkanH => Ok(vulkan_h::generate(interface, self)),
        }
    }
}

impl From<Api> for Generator {
    fn from(api: Api) -> Self {
        Self::new(api)
    }
}
