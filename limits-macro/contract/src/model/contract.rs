//! What a set of headers declares.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Block, Composite, Descriptor, Enumeration, Location, PipelineConstant, Struct, Value};

/// The constants, structs, blocks and assertions of a set of headers, each in the order declared.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int FACES = 6, CUBES = 2, VIEWS = FACES * CUBES;";
/// let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert_eq!(contract.constant("VIEWS").unwrap().value, Value::from(12));
/// assert!(contract.dependencies(["VIEWS"]).contains("CUBES"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Every scalar `const`, and every object-like `#define` that is a constant expression.
    pub constants: Vec<Constant>,
    /// Every constant vector, matrix and array.
    pub composites: Vec<Composite>,
    /// Every specialization constant and `override`.
    pub pipeline_constants: Vec<PipelineConstant>,
    /// Every enumeration and set of flags.
    pub enums: Vec<Enumeration>,
    /// Each struct once for each layout that a block gives it, and after the structs that it holds. A struct that no
    /// block holds is laid out as its `// @layout` comment says, or else as a storage block would hold it.
    pub structs: Vec<Arc<Struct>>,
    /// Every uniform, storage, push-constant, buffer-reference and shader-record block.
    pub blocks: Vec<Block>,
    /// Every sampler, image and acceleration structure whose set and binding the headers decide.
    pub descriptors: Vec<Descriptor>,
    /// Every `@assert` that could be evaluated, true or not.
    pub assertions: Vec<Assertion>,
    /// Declarations that have no counterpart on the host, because of what they are or because of a fault.
    pub skipped: Vec<Skipped>,
    /// Every file that was read, at any depth of `#include`.
    pub files: Vec<PathBuf>,
}

impl Contract {
    /// Whether it declares nothing that the host shares.
    pub fn is_empty(&self) -> bool {
        self.names().next().is_none() && self.descriptors.is_empty() && self.pipeline_constants.is_empty()
    }

    /// The constant of that name.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        self.constants.iter().find(|constant| constant.name == name)
    }

    /// The block of that name, which is not its instance name.
    pub fn block(&self, name: &str) -> Option<&Block> {
        self.blocks.iter().find(|block| block.name == name)
    }

    /// The `names` that are constants, and every constant that they derive from at any depth.
    pub fn dependencies(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> BTreeSet<&str> {
        let by_name: HashMap<&str, &Constant> =
            self.constants.iter().map(|constant| (constant.name.as_str(), constant)).collect();
        let mut pending: Vec<&Constant> =
            names.into_iter().filter_map(|name| by_name.get(name.as_ref()).copied()).collect();
        let mut found = BTreeSet::new();
        while let Some(constant) = pending.pop() {
            if found.insert(constant.name.as_str()) {
                pending.extend(constant.depends_on.iter().filter_map(|name| by_name.get(name.as_str())));
            }
        }
        found
    }
}

/// How a constant is declared.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "#define TAPS 4";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert_eq!(contract.constants[0].kind, ConstantKind::Define);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantKind {
    /// With `const`.
    Const,
    /// With `#define`.
    Define,
}

/// A named scalar.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int MODE = 010; // Who may read.";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Constant { value, doc, .. } = &contract.constants[0];
/// assert_eq!((value.as_integer(), doc.as_str()), (Some(8), "Who may read."));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// The name in GLSL.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// The place of the expression that gives the value.
    pub initializer: Location,
    /// How it is declared.
    pub kind: ConstantKind,
    /// Whether it is a `#define` under an `#ifndef` of its own name, so that an includer may give another value.
    pub is_default: bool,
    /// Its type and value.
    pub value: Value,
    /// The constants that its expression names. [`Contract::dependencies`] follows them further.
    pub depends_on: Vec<String>,
}

/// A comment of the form `// @assert CONDITION, "reason"`.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int N = 9; // @assert N % 4 == 0, \"four to a vec4\"";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Assertion { holds, reason, .. } = &contract.assertions[0];
/// assert_eq!((*holds, reason.as_str()), (false, "four to a vec4"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Assertion {
    /// The condition's place; its text is the condition.
    pub location: Location,
    /// The reason, or nothing.
    pub reason: String,
    /// Whether the condition is true.
    pub holds: bool,
    /// The constants that the condition names.
    pub depends_on: Vec<String>,
}

/// A declaration that has no counterpart on the host, such as a constant that derives from a specialization constant.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "layout(constant_id = 0) const int TAPS = 4; const int HALF = TAPS / 2;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert!(contract.skipped[0].reason.contains("specialization constant"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    /// The name in GLSL.
    pub name: String,
    /// The name's place.
    pub location: Location,
    /// Why it is left out.
    pub reason: String,
}
