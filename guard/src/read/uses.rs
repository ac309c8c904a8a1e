//! What a source declares under a shared name, and where it uses one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shaderpact_contract::Constant;

use super::names::Spelling;
use super::token::Token;
use crate::Location;

/// Whether a declared name keeps its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeclarationKind {
    /// It may be assigned again.
    Variable,
    /// `const`, `let`, a macro, or a function that only returns a value.
    Constant,
    /// A member of an enum, which has a value even without an initialiser.
    Enumerator,
}

/// A declaration whose name is that of a shared constant, in some spelling.
pub(crate) struct SharedNameDeclaration<'a> {
    pub shared: &'a Constant,
    pub spelling: Spelling,
    pub name: &'a str,
    pub location: Location,
    pub form: DeclarationKind,
    /// The initialiser as written, before macros are expanded. It is empty if there is none.
    pub initializer: Vec<Token<'a>>,
}

/// One use of a shared constant in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Use {
    /// The first byte of the name, or of the call of a macro whose body holds it.
    pub(super) start: u32,
    /// Just past the last byte.
    pub(super) end: u32,
    /// Distinguishes the uses that several expansions of a macro make of the same bytes.
    pub(super) expansion: u32,
}

impl Use {
    pub fn new(bytes: Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32, expansion: 0 }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// How often each constant is used, by file.
pub(crate) type Counts = BTreeMap<String, BTreeMap<String, usize>>;

/// Uses by file and constant. They are sets, so a header's uses count once however many shaders include it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Uses(pub BTreeMap<String, BTreeMap<String, BTreeSet<Use>>>);

impl Uses {
    pub fn add(&mut self, file: &str, constant: &str, used: Use) {
        self.0.entry(file.to_owned()).or_default().entry(constant.to_owned()).or_default().insert(used);
    }

    pub fn merge(&mut self, other: &Self) {
        for (file, constants) in &other.0 {
            let merged = self.0.entry(file.clone()).or_default();
            for (constant, uses) in constants {
                merged.entry(constant.clone()).or_default().extend(uses);
            }
        }
    }

    /// Every use, with its file and its constant.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, Use)> {
        self.0.iter().flat_map(|(file, constants)| {
            constants.iter().flat_map(move |(name, uses)| uses.iter().map(move |&used| (&**file, &**name, used)))
        })
    }
}
