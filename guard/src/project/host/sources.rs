//! The structs and constants that can be read from the host's sources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shaderpact_contract::HostStruct;

use crate::Error;
use crate::project::tree::{Inputs, Reader, Resolutions, Tree};
use crate::read::Kind;
use crate::read::rust::RustReader;
use crate::read::values::ConstantValue;

/// The names to look for in each file.
pub(super) type Names = BTreeMap<String, BTreeSet<String>>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SourceReading {
    pub inputs: Inputs,
    pub resolutions: Resolutions,
    pub structs: Vec<HostStruct>,
    pub constants: Vec<ConstantValue>,
    pub errors: Vec<Error>,
}

pub(super) fn read(tree: &Arc<Tree>, structs: &Names, constants: &Names) -> SourceReading {
    let reader = Reader::new(tree);
    let rust = RustReader::new(&*reader);
    let of_structs = |(file, names): (&String, &BTreeSet<String>)| {
        rust.structs(file, &|name| names.contains(name)).map_err(|fault| Error::from(&fault))
    };
    let of_constants =
        |(file, names): (&String, &BTreeSet<String>)| constants_of(file, &|name| names.contains(name), &rust, &reader);
    let structs: Vec<_> = structs.par_iter().map(of_structs).collect();
    let constants: Vec<_> = constants.par_iter().map(of_constants).collect();
    let errors = structs.iter().filter_map(|found| found.as_ref().err());
    let errors = errors.chain(constants.iter().filter_map(|found| found.as_ref().err())).cloned().collect();
    SourceReading {
        inputs: reader.inputs(),
        resolutions: reader.resolutions(),
        structs: structs.into_iter().flatten().flatten().collect(),
        constants: constants.into_iter().flatten().flatten().collect(),
        errors,
    }
}

/// The wanted constants of some files. A file that cannot be read gives none.
pub(crate) fn constants(
    tree: &Arc<Tree>,
    files: &[&str],
    wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Vec<ConstantValue> {
    let reader = Reader::new(tree);
    let rust = RustReader::new(&*reader);
    files.par_iter().flat_map(|file| constants_of(file, wanted, &rust, &reader).unwrap_or_default()).collect()
}

fn constants_of(
    file: &str,
    wanted: &dyn Fn(&str) -> bool,
    rust: &RustReader,
    reader: &Reader,
) -> Result<Vec<ConstantValue>, Error> {
    let kind = Kind::of_host(file).or(Kind::of_shader(file));
    let Some((kind, source)) = kind.zip(reader.source(file).ok()) else { return Ok(Vec::new()) };
    if kind.has_layouts_in_source() {
        return Ok(rust.constants(file, wanted).map_err(|fault| Error::from(&fault))?.iter().map(Into::into).collect());
    }
    Ok(kind.constants_in_tokens(&source, wanted))
}
