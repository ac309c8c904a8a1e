//! Composite constants, specialization constants and enumerations.

use crate::{Location, Scalar, Type, Value};

/// A constant vector, matrix or array.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const ivec2 STEPS[] = { ivec2(1, 0), ivec2(-1) };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Composite { ty, values, .. } = &contract.composites[0];
/// assert_eq!((ty.to_string().as_str(), &values[..]), ("ivec2[2]", &[1, 0, -1, -1].map(Value::from)[..]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Composite {
    /// The name as declared.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// Its type. No buffer holds it, so its strides mean nothing.
    pub ty: Type,
    /// Every component: element after element, and in a matrix column after column.
    pub values: Vec<Value>,
}

impl Composite {
    /// The most components that the composites of one contract have together. Further ones are left out.
    pub const MAX_VALUES: usize = 1 << 20;
}

/// A constant whose value a pipeline may set: a specialization constant, or an `override` of WGSL.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "layout(constant_id = 7) const int TAPS = 4;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let taps = &contract.pipeline_constants[0];
/// assert_eq!((taps.id, taps.default), (Some(7), Some(Value::from(4))));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PipelineConstant {
    /// The name as declared.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// Its `constant_id` or `@id`, unless that is left to the includer or the compiler.
    pub id: Option<u32>,
    /// Whether it is an `override`, which WebGPU knows by its id if it has one, and else by its name.
    pub is_override: bool,
    /// Its type.
    pub scalar: Scalar,
    /// Its value if the pipeline gives none. An `override` may lack one, or take it from other overrides.
    pub default: Option<Value>,
}

/// Named values of one integer type: constants under `// @enum` or `// @flags`, or an `enum` of Slang or HLSL.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "// @enum LightKind\nconst uint LIGHT_POINT = 0u;\nconst uint LIGHT_SPOT = 1u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let kind = &contract.enums[0];
/// assert_eq!((&*kind.name, &*kind.variants[1].name, kind.variants[1].value), ("LightKind", "SPOT", 1));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Enumeration {
    /// The name of the type.
    pub name: String,
    /// The comment above the annotation, without delimiters.
    pub doc: String,
    /// The place of its name, or of its first constant.
    pub location: Location,
    /// Whether its values are bits that may be combined.
    pub is_flags: bool,
    /// The integer type.
    pub scalar: Scalar,
    /// Its values, in the order declared.
    pub variants: Vec<Variant>,
}

/// One value of an [`Enumeration`].
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// The name of its constant, without the words that all in the group start with.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The number.
    pub value: i128,
}
