//! The rules, one to a file, and what a rule on SPIR-V is given.

use crate::Error;

/// One SPIR-V module under check: a prebuilt file, or one variant of a source.
pub(crate) struct Subject<'a> {
    /// The `.spv` file or the source, relative to `guard.toml`.
    pub file: &'a str,
    pub words: &'a [u32],
    /// Present if the guard compiled the module from GLSL. Its `OpLine`s then name files relative to `guard.toml`.
    pub source: Option<&'a dyn Recompile>,
}

/// Builds a module again under another contract.
pub(crate) trait Recompile {
    /// Compiles with each named constant's initialiser replaced by the GLSL beside it. Derived constants follow.
    fn with_constants(&self, overrides: &[(&str, String)]) -> Result<Vec<u32>, Error>;
}
