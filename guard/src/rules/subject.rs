//! What the rules that follow a module's code are given.

use std::collections::BTreeSet;

use crate::read::spirv::Module;
use crate::read::spirv::flow::Place;
use crate::{Error, Location};

/// Compiles a source again, with each named constant's initialiser replaced by the GLSL beside it.
pub(crate) type Recompile<'a> = &'a dyn Fn(&[(&str, String)]) -> Result<Vec<u32>, Error>;

/// Where a module under check came from: a prebuilt file, or one variant of a source.
pub(crate) struct Subject<'a> {
    /// The `.spv` file or the source, relative to `guard.toml`.
    pub file: &'a str,
    pub is_prebuilt: bool,
    /// Present if the guard can compile the source again. The module's `OpLine`s then name the project's files.
    pub source: Option<Recompile<'a>>,
    /// The shared constants that the source uses outside the files of the contract.
    pub constants: BTreeSet<String>,
}

impl<'a> Subject<'a> {
    /// A module that cannot be compiled again.
    pub fn new(file: &'a str, is_prebuilt: bool) -> Self {
        Self { file, is_prebuilt, source: None, constants: BTreeSet::new() }
    }

    pub fn uses(&self, constant: &str) -> bool {
        self.constants.contains(constant)
    }

    /// Where a line of the module's code is to be found, if the guard compiled it and so knows.
    pub(super) fn locate(&self, module: &Module, place: Place) -> Option<Location> {
        let file = module.string(place.file).filter(|_| self.source.is_some() && place.line > 0)?;
        Some(Location::line(file, place.line))
    }
}
