//! The rules, one to a file, and what a rule on SPIR-V is given.

pub(crate) mod assertion;
mod binding;
mod device_limit;
mod interface;
mod layout;
mod literal;
pub(crate) mod lost_use;
pub(crate) mod modules;
#[cfg(all(test, feature = "glsl"))]
mod project;
pub(crate) mod redeclared;
pub(crate) mod stale;
pub(crate) mod subset;
pub(crate) mod undefined;
mod ungated;
pub(crate) mod vacuous;

use std::collections::BTreeSet;

use crate::{Error, Location};

/// One SPIR-V module under check: a prebuilt file, or one variant of a source.
pub(crate) struct Subject<'a> {
    /// The `.spv` file or the source, relative to `guard.toml`.
    pub file: &'a str,
    pub words: &'a [u32],
    /// Present if the guard compiled the module from GLSL. Its `OpLine`s then name files relative to `guard.toml`.
    pub source: Option<&'a dyn Recompile>,
    /// Finds a block or a global variable in the source, by name.
    pub declarations: &'a dyn Fn(&str) -> Option<Location>,
    /// The shared constants that the source uses outside the files of the contract.
    pub constants: &'a BTreeSet<String>,
}

impl<'a> Subject<'a> {
    /// A module of whose source nothing is known.
    pub fn prebuilt(file: &'a str, words: &'a [u32]) -> Self {
        static NONE: BTreeSet<String> = BTreeSet::new();
        Self { file, words, source: None, declarations: &|_| None, constants: &NONE }
    }

    /// Where the source declares a block or a global variable, or else the file.
    pub fn declaration(&self, name: &str) -> Location {
        (self.declarations)(name).unwrap_or_else(|| Location::file(self.file))
    }

    pub fn uses(&self, constant: &str) -> bool {
        self.constants.contains(constant)
    }
}

/// Builds a module again under another contract.
pub(crate) trait Recompile {
    /// Compiles with each named constant's initialiser replaced by the GLSL beside it. Derived constants follow.
    fn with_constants(&self, overrides: &[(&str, String)]) -> Result<Vec<u32>, Error>;
}
