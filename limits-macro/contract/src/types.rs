//! Types as they lie in memory. Every offset, size and stride is in bytes.

use std::fmt;
use std::sync::Arc;

use crate::Location;

/// A GLSL scalar type.
///
/// ```
/// # use shaderpact_contract::*;
/// assert_eq!((Scalar::F16.glsl_name(), Scalar::F16.size()), ("float16_t", 2));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `bool`, which a block stores as a `uint`.
    Bool,
    /// `int8_t`.
    I8,
    /// `uint8_t`.
    U8,
    /// `int16_t`.
    I16,
    /// `uint16_t`.
    U16,
    /// `int`.
    I32,
    /// `uint`.
    U32,
    /// `int64_t`.
    I64,
    /// `uint64_t`.
    U64,
    /// `float16_t`.
    F16,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

impl Scalar {
    pub(crate) const ALL: [Self; 12] = {
        use Scalar::*;
        [F32, I32, U32, Bool, F64, F16, I8, U8, I16, U16, I64, U64]
    };

    /// The size, which is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The name in GLSL.
    pub fn glsl_name(self) -> &'static str {
        self.spellings().0
    }

    pub(crate) fn vector_prefix(self) -> &'static str {
        self.spellings().1
    }

    pub(crate) fn literal_suffix(self) -> &'static str {
        self.spellings().2
    }

    fn spellings(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b", ""),
            Self::I8 => ("int8_t", "i8", ""),
            Self::U8 => ("uint8_t", "u8", ""),
            Self::I16 => ("int16_t", "i16", "s"),
            Self::U16 => ("uint16_t", "u16", "us"),
            Self::I32 => ("int", "i", ""),
            Self::U32 => ("uint", "u", "u"),
            Self::I64 => ("int64_t", "i64", "l"),
            Self::U64 => ("uint64_t", "u64", "ul"),
            Self::F16 => ("float16_t", "f16", "hf"),
            Self::F32 => ("float", "", ""),
            Self::F64 => ("double", "d", "lf"),
        }
    }
}

/// The rules by which members are placed.
///
/// ```
/// # use shaderpact_contract::*;
/// assert_eq!(Packing::from_name("std430"), Some(Packing::Std430));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// `std140`: arrays, matrices and structs are aligned to 16 bytes.
    Std140,
    /// `std430`.
    Std430,
    /// `scalar`: everything is aligned as its components are.
    Scalar,
}

impl Packing {
    /// The packing that a layout qualifier names, such as `std140`.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Std140, Self::Std430, Self::Scalar].into_iter().find(|packing| packing.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
        }
    }
}

impl fmt::Display for Packing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Which vectors of a matrix are contiguous.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "layout(row_major) uniform Skin { mat4x3 joint; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Type::Matrix(joint) = &contract.blocks[0].members[0].ty else { panic!() };
/// assert_eq!((joint.order, joint.shape_in_memory()), (MatrixOrder::RowMajor, (3, 4)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOrder {
    /// Column after column.
    ColumnMajor,
    /// Row after row.
    RowMajor,
}

/// A type with its layout. It displays as GLSL, such as `vec4[2][3]`.
///
/// ```
/// # use shaderpact_contract::*;
/// let ty = Type::Vector(Scalar::U32, 3);
/// assert_eq!((ty.to_string().as_str(), ty.size()), ("uvec3", 12));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// One number or `bool`.
    Scalar(Scalar),
    /// Two to four of them.
    Vector(Scalar, u32),
    /// A matrix.
    Matrix(Matrix),
    /// An array; of arrays, if it has several dimensions.
    Array(Box<Array>),
    /// A struct, as laid out here.
    Struct(Arc<Struct>),
    /// The 64-bit device address of the named `buffer_reference` block.
    Reference(String),
}

impl Type {
    /// The bytes from the start of the type to its end, as glslang counts them; 0 for a runtime array.
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, count) => scalar.size() * count,
            Self::Matrix(matrix) => matrix.stride * matrix.shape_in_memory().0,
            Self::Array(array) => array.size,
            Self::Struct(inner) => inner.size,
            Self::Reference(_) => 8,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.glsl_name()),
            Self::Vector(scalar, count) => write!(f, "{}vec{count}", scalar.vector_prefix()),
            Self::Matrix(m) if m.columns == m.rows => write!(f, "{}mat{}", m.scalar.vector_prefix(), m.rows),
            Self::Matrix(m) => write!(f, "{}mat{}x{}", m.scalar.vector_prefix(), m.columns, m.rows),
            Self::Struct(inner) => f.write_str(&inner.name),
            Self::Reference(name) => f.write_str(name),
            Self::Array(_) => {
                let (mut ty, mut lengths) = (self, String::new());
                while let Self::Array(array) = ty {
                    lengths += &array.length.map_or("[]".to_owned(), |length| format!("[{length}]"));
                    ty = &array.element;
                }
                write!(f, "{ty}{lengths}")
            }
        }
    }
}

/// A matrix with its layout.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "uniform Model { mat3 normals; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Type::Matrix(normals) = &contract.blocks[0].members[0].ty else { panic!() };
/// assert_eq!((normals.rows, normals.stride), (3, 16));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// The type of a component.
    pub scalar: Scalar,
    /// `C` of `matCxR`, whatever the order.
    pub columns: u32,
    /// `R` of `matCxR`, whatever the order.
    pub rows: u32,
    /// Whether columns or rows are contiguous.
    pub order: MatrixOrder,
    /// From one contiguous vector to the next.
    pub stride: u32,
}

impl Matrix {
    /// How many contiguous vectors there are, and how many components each has.
    pub fn shape_in_memory(&self) -> (u32, u32) {
        match self.order {
            MatrixOrder::ColumnMajor => (self.columns, self.rows),
            MatrixOrder::RowMajor => (self.rows, self.columns),
        }
    }
}

/// One dimension of an array, with its layout.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "uniform Blur { float weights[5]; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Type::Array(weights) = &contract.blocks[0].members[0].ty else { panic!() };
/// assert_eq!((weights.length, weights.stride), (Some(5), 16));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// What it holds.
    pub element: Type,
    /// How many, or `None` for a runtime array.
    pub length: Option<u32>,
    /// From one element to the next.
    pub stride: u32,
    /// Stride times length, except under `scalar`, where nothing pads the last element.
    pub size: u32,
    /// The constants and macros that the length names. [`Contract::dependencies`](crate::Contract::dependencies) keeps
    /// the constants and follows them further.
    pub depends_on: Vec<String>,
}

/// A struct under one packing and one matrix order.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "struct Tap { float weight; }; uniform A { Tap a; }; buffer B { Tap b; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let layouts: Vec<_> = contract.structs.iter().map(|tap| (tap.packing, tap.size)).collect();
/// assert_eq!(layouts, [(Packing::Std140, 16), (Packing::Std430, 4)]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// The name in GLSL.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// The rules that placed the members.
    pub packing: Packing,
    /// The order that its matrices take from the block member that holds it.
    pub order: MatrixOrder,
    /// In the order declared.
    pub members: Vec<Member>,
    /// A multiple of the alignment, except under `scalar`, where nothing pads the last member.
    pub size: u32,
    /// The base alignment.
    pub align: u32,
}

/// A member of a struct or a block.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "uniform Sun { float lux; vec3 direction; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let Member { name, offset, .. } = &contract.blocks[0].members[1];
/// assert_eq!((name.as_str(), *offset), ("direction", 16));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// The name in GLSL.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// From the start of the struct or block that holds it.
    pub offset: u32,
    /// Its type and layout.
    pub ty: Type,
}
