//! What the rules are told about a module, beside its SPIR-V.

use std::sync::Arc;

use shaderpact_contract::Source;

use crate::read::spirv::Module;
use crate::read::spirv::flow::SourceLine;
use crate::read::uses::Uses;
use crate::{Error, Location};

/// Compiles a source again, with the initialiser of each named constant replaced by the GLSL beside it.
pub(crate) type Recompile<'a> = &'a dyn Fn(&[(&str, String)]) -> Result<Vec<u32>, Error>;

/// The source of a module that the guard compiled, and can compile again.
pub(crate) struct ModuleSource<'a> {
    pub recompile: Recompile<'a>,
    /// Where this build uses the constants of the contract.
    pub uses: Uses,
    /// The files that this build read.
    pub files: Vec<Arc<Source>>,
}

/// Where a module came from: a prebuilt file, or one build of a source.
pub(crate) struct ModuleContext<'a> {
    /// The `.spv` file or the source, relative to `guard.toml`.
    pub file: &'a str,
    pub is_prebuilt: bool,
    /// If this is present, the module's `OpLine`s name the project's files.
    pub source: Option<ModuleSource<'a>>,
}

impl<'a> ModuleContext<'a> {
    pub fn prebuilt(file: &'a str) -> Self {
        Self { file, is_prebuilt: true, source: None }
    }

    /// A module that was compiled during this check. A `[[command]]` gives no `source`.
    pub fn compiled(file: &'a str, source: Option<ModuleSource<'a>>) -> Self {
        Self { file, is_prebuilt: false, source }
    }

    /// The source line of an instruction. It is known only if the guard compiled the module itself.
    pub(super) fn locate(&self, module: &Module, place: SourceLine) -> Option<Location> {
        let file = module.string(place.file).filter(|_| self.source.is_some() && place.line > 0)?;
        Some(Location::line(file, place.line))
    }
}
