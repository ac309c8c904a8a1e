//! Reads the host's structs and constants from what its compiler wrote: DWARF, or CodeView and PDB.
//!
//! ```no_run
//! use shaderpact_guard::debug_info::{self, Wanted};
//!
//! let wanted = Wanted { file: &|path| path.strip_prefix("/engine/").map(String::from), name: &|name| name == "Camera" };
//! for unit in debug_info::read("build/viewer".as_ref(), &wanted)?.units {
//!     for found in unit.structs {
//!         println!("{} takes {} bytes", found.body.name, found.body.size);
//!     }
//! }
//! # Ok::<(), debug_info::DebugError>(())
//! ```
//!
//! Each format is first read into raw types, which may refer to types that their compilation unit only declares. The
//! file is then searched for the definitions of those, and the raw types are lowered to the model.

mod codeview;
mod container;
mod dwarf;
mod found;
mod lower;
mod mapped;
mod raw_type;
mod search;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shaderpact_contract::{HostConstant, HostStruct};

pub use container::is_binary;
use lower::Definitions;
use search::{Goal, Search};

/// Which structs and constants to return.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// Gives the project's name for a source file, or `None` for a foreign file, whose declarations are left out.
    ///
    /// The path is as the compiler recorded it, joined with the compilation directory. It may be a Windows path, and
    /// may hold `..`.
    pub file: &'a (dyn Fn(&str) -> Option<String> + Sync),
    /// Whether to return a struct or constant with this unqualified name. A struct is also returned under each
    /// wanted name that a `typedef` or a `using` gives it.
    ///
    /// This is the only filter where the compiler records no file: for rustc's types, and for CodeView's constants
    /// outside a class.
    pub name: &'a (dyn Fn(&str) -> bool + Sync),
}

/// The project's structs and constants in one object, archive, library, program or PDB.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DebugInfo {
    /// The units that define something wanted. A definition that several units share is in the first of them only.
    pub units: Vec<Unit>,
    /// The other files that were read or looked for, such as `.dwo` files and the PDB of a Windows program.
    pub companions: Vec<PathBuf>,
}

/// One compilation unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The project files that the compiler recorded for it, the main file first if that is one of them.
    pub sources: Vec<SourceFile>,
    /// Its structs, classes and unions.
    pub structs: Vec<HostStruct>,
    /// Its enumerators, and its `const` and `constexpr` numbers.
    pub constants: Vec<HostConstant>,
}

/// A project file that went into a unit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// What [`Wanted::file`] calls it.
    pub name: String,
    /// The checksum of its bytes when it was compiled, if the compiler recorded one.
    pub md5: Option<[u8; 16]>,
}

/// A file that could not be opened, or whose debug information is damaged.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the debug information in {}: {reason}", path.display())]
pub struct DebugError {
    /// The file at fault, which may be a companion of the one that was asked for.
    pub path: PathBuf,
    /// What is wrong with it.
    pub reason: String,
}

/// Reads the wanted structs and constants of a file. One without debug information has no units.
pub fn read(path: &Path, wanted: &Wanted) -> Result<DebugInfo, DebugError> {
    let mut search = Search::new(wanted);
    let mut pass = |goal| {
        search.goal = goal;
        container::read(path, &search).map_err(|error| error.into_error(path))
    };
    let found = pass(Goal::Wanted)?;

    // A definition may itself hold types that are only declared, so the search is repeated for those.
    let mut definitions = Definitions::default();
    let mut missing = definitions.newly_missing(&found);
    for _ in 0..raw_type::MAX_DEPTH {
        if missing.is_empty() || found.is_from_one_unit() {
            break;
        }
        let defined = pass(Goal::definitions(missing))?;
        missing = definitions.newly_missing(&defined);
        definitions.add(defined);
    }
    Ok(DebugInfo { units: lower::units(found, &definitions), companions: search.into_companions() })
}

/// Why reading failed. The code that opened the file adds the path as the error passes through it.
#[derive(Debug)]
struct ReadError {
    path: Option<PathBuf>,
    reason: String,
    /// Whether the cause is a type that is nested too deeply. That makes only the struct that holds it unreadable.
    is_too_deep: bool,
}

type Result<T, E = ReadError> = std::result::Result<T, E>;

impl ReadError {
    fn new(reason: impl Into<String>) -> Self {
        Self { path: None, reason: reason.into(), is_too_deep: false }
    }

    fn in_file(self, path: &Path) -> Self {
        Self { path: self.path.or_else(|| Some(path.to_owned())), ..self }
    }

    fn into_error(self, path: &Path) -> DebugError {
        DebugError { path: self.path.unwrap_or_else(|| path.to_owned()), reason: self.reason }
    }
}

impl<E: std::error::Error> From<E> for ReadError {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}
