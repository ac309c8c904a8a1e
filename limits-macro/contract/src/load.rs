//! Hands each file of a contract to the reader of its language.

use std::collections::HashMap;
use std::path::Path;

use crate::preprocess::preprocess_headers;
use crate::{Contract, Diagnostic, DiagnosticKind, Location, Options};

type Loaded = (Contract, Vec<Diagnostic>);

impl Contract {
    /// Reads headers as one text, with all that they include. A file that is reached twice counts once. Files that end
    /// in `.wgsl` or `.wesl` make a second text, and need the feature `wgsl`.
    ///
    /// The contract is complete only if there are no diagnostics. Otherwise it holds the declarations that have no fault.
    pub fn load(paths: &[impl AsRef<Path>], options: &Options) -> Loaded {
        Self::load_with(paths, options, read_wgsl)
    }

    /// Like [`load`](Self::load), with another reader for the WGSL and WESL files. It is called only if there are any.
    pub fn load_with(
        paths: &[impl AsRef<Path>],
        options: &Options,
        read_wgsl: impl FnOnce(&[&Path], &Options) -> Loaded,
    ) -> Loaded {
        let is_wgsl = |path: &&Path| has_extension(path, "wgsl") || has_extension(path, "wesl");
        let (wgsl, glsl): (Vec<&Path>, Vec<&Path>) = paths.iter().map(AsRef::as_ref).partition(is_wgsl);
        let (mut contract, mut diagnostics) = Self::parse(&preprocess_headers(&glsl, options), options);
        if !wgsl.is_empty() {
            let (other, faults) = read_wgsl(&wgsl, options);
            diagnostics.extend(faults);
            diagnostics.extend(contract.duplicate_names(&other));
            contract.append(other);
        }
        let faults = contract.resolve_enums();
        // After an earlier fault, the constant that has the annotation of a group may be missing.
        if diagnostics.is_empty() {
            diagnostics = faults;
        }
        (contract, diagnostics)
    }

    /// A fault for each name that both contracts declare.
    fn duplicate_names(&self, other: &Self) -> Vec<Diagnostic> {
        let declared: HashMap<_, _> = self.names().collect();
        let fault = |(name, location)| Some(declared_twice(name, location, declared.get(name)?.file()));
        other.names().filter_map(fault).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, &Location)> {
        let constants = self.constants.iter().map(|constant| (&*constant.name, &constant.location));
        let structs = self.structs.iter().map(|body| (&*body.name, &body.location));
        let blocks = self.blocks.iter().map(|block| (&*block.name, &block.location));
        let composites = self.composites.iter().map(|composite| (&*composite.name, &composite.location));
        let enums = self.enums.iter().map(|enumeration| (&*enumeration.name, &enumeration.location));
        constants.chain(structs).chain(blocks).chain(composites).chain(enums)
    }

    fn append(&mut self, other: Self) {
        self.constants.extend(other.constants);
        self.composites.extend(other.composites);
        self.pipeline_constants.extend(other.pipeline_constants);
        self.enums.extend(other.enums);
        self.structs.extend(other.structs);
        self.blocks.extend(other.blocks);
        self.descriptors.extend(other.descriptors);
        self.assertions.extend(other.assertions);
        self.skipped.extend(other.skipped);
        self.files.extend(other.files);
    }
}

#[cfg(feature = "wgsl")]
fn read_wgsl(paths: &[&Path], options: &Options) -> Loaded {
    crate::wgsl::Catalog::default().contract(paths, options)
}

#[cfg(not(feature = "wgsl"))]
fn read_wgsl(paths: &[&Path], _: &Options) -> Loaded {
    let fault = Diagnostic::unreadable(paths[0], "WGSL needs the feature `wgsl`; add it in Cargo.toml");
    (Contract::default(), vec![fault])
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn declared_twice(name: &str, location: &Location, other: &Path) -> Diagnostic {
    let message = format!("the contract declares `{name}` in {} too; rename one of them", other.display());
    Diagnostic::new(DiagnosticKind::Syntax, message, location.clone())
}
