//! Types as they lie in memory. Every offset, size and stride is in bytes.

use std::fmt;
use std::sync::Arc;

use crate::{Location, Scalar};

/// The rules by which members are placed.
///
/// ```
/// # use shaderpact_contract::*;
/// assert_eq!(Packing::from_name("std430"), Some(Packing::Std430));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Packing {
    /// `std140`: arrays, matrices and structs are aligned to 16 bytes.
    Std140,
    /// `std430`.
    Std430,
    /// `scalar`: everything is aligned as its components are.
    Scalar,
    /// Each offset and stride is given, as in SPIR-V or on the host.
    Explicit,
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
            Self::Explicit => "explicit",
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MatrixOrder {
    /// Each column is contiguous.
    ColumnMajor,
    /// Each row is contiguous.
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Type {
    /// One number or `bool`.
    Scalar(Scalar),
    /// A vector of two to four components.
    Vector(Scalar, u32),
    /// A matrix.
    Matrix(Matrix),
    /// An array. With several dimensions, it is an array of arrays.
    Array(Box<Array>),
    /// A struct, as laid out here.
    Struct(Arc<Struct>),
    /// The 64-bit device address of the named `buffer_reference` block.
    Reference(String),
    /// Bytes that a shader cannot read as numbers, such as a handle or a pointer of the host.
    Opaque {
        /// What a message calls it.
        name: String,
        /// Its size, or 0 if that is unknown.
        size: u32,
    },
}

impl Type {
    /// An array whose stride is given. Without a length it is a runtime array.
    pub fn array(element: Self, length: Option<u32>, stride: u32) -> Self {
        let size = length.unwrap_or(0).saturating_mul(stride);
        Self::Array(Box::new(Array { element, length, is_specialized: false, stride, size, depends_on: Vec::new() }))
    }

    /// The type under all levels of array.
    pub fn innermost(&self) -> &Self {
        self.arrays().last().map_or(self, |array| &array.element)
    }

    /// The length and stride of each level of array, outermost first.
    pub fn dimensions(&self) -> impl Iterator<Item = (Length, u32)> {
        self.arrays().map(|array| (array.extent(), array.stride))
    }

    /// Each level of array, outermost first.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        std::iter::successors(self.as_array(), |array| array.element.as_array())
    }

    fn as_array(&self) -> Option<&Array> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// The bytes from the start of the type to its end, as glslang counts them; 0 for a runtime array.
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, count) => scalar.size() * count,
            Self::Matrix(matrix) => matrix.stride.saturating_mul(matrix.shape_in_memory().0),
            Self::Array(array) => array.size,
            Self::Struct(inner) => inner.size,
            Self::Reference(_) => 8,
            Self::Opaque { size, .. } => *size,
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
            Self::Struct(inner) if inner.name.is_empty() => f.write_str("struct"),
            Self::Struct(inner) => f.write_str(&inner.name),
            Self::Reference(name) | Self::Opaque { name, .. } => f.write_str(name),
            Self::Array(_) => {
                self.innermost().fmt(f)?;
                self.dimensions().try_for_each(|(length, _)| length.fmt(f))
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Matrix {
    /// The type of a component.
    pub scalar: Scalar,
    /// `C` of `matCxR`, whatever the order.
    pub columns: u32,
    /// `R` of `matCxR`, whatever the order.
    pub rows: u32,
    /// Whether columns or rows are contiguous.
    pub order: MatrixOrder,
    /// The bytes from one contiguous vector to the next.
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Array {
    /// The type of its elements.
    pub element: Type,
    /// The number of elements, or `None` for a runtime array and for a length that could not be evaluated.
    pub length: Option<u32>,
    /// Whether specialization constants decide the length. If `length` is given, it is the default.
    pub is_specialized: bool,
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Stride times length, except under `scalar`, where nothing pads the last element.
    pub size: u32,
    /// The constants and macros that the length names. [`Contract::dependencies`](crate::Contract::dependencies) keeps
    /// the constants and follows them further.
    pub depends_on: Vec<String>,
}

impl Array {
    /// How many elements it has.
    pub fn extent(&self) -> Length {
        self.length.map_or(if self.is_specialized { Length::Specialised } else { Length::Runtime }, Length::Fixed)
    }
}

/// The length of an array. It displays in brackets.
///
/// ```
/// # use shaderpact_contract::*;
/// assert_eq!([Length::Fixed(4), Length::Runtime].map(|length| length.to_string()), ["[4]", "[]"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Length {
    /// A constant, or the default of a specialization constant.
    Fixed(u32),
    /// An expression of specialization constants that the reader does not evaluate.
    Specialised,
    /// Whatever the bound buffer has room for.
    Runtime,
}

impl Length {
    /// How many elements there are in an array of this length whose elements have the length `inner`.
    pub fn times(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Fixed(outer), Self::Fixed(inner)) => Self::Fixed(outer.saturating_mul(inner)),
            (Self::Fixed(_), other) | (other, _) => other,
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(length) => write!(f, "[{length}]"),
            Self::Specialised => f.write_str("[?]"),
            Self::Runtime => f.write_str("[]"),
        }
    }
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Struct {
    /// The name as declared. It is empty in a stripped module.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// The rules that placed the members.
    pub packing: Packing,
    /// The order that its matrices take from the block member that holds it.
    pub order: MatrixOrder,
    /// Its members, in the order declared.
    pub members: Vec<Member>,
    /// A multiple of the alignment, except under `scalar` and in SPIR-V, where nothing pads the last member.
    pub size: u32,
    /// The base alignment, or 1 if the reader cannot know it.
    pub align: u32,
}

impl Struct {
    /// A struct whose offsets a compiler has chosen. It has no place yet.
    pub fn new(name: impl Into<String>, members: Vec<Member>, size: u32, align: u32) -> Self {
        Self {
            name: name.into(),
            doc: String::new(),
            location: Location::default(),
            packing: Packing::Explicit,
            order: MatrixOrder::ColumnMajor,
            members,
            size,
            align,
        }
    }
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    /// The name as declared. A base class, an anonymous member and a member of a stripped module have none.
    pub name: String,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// Its offset from the start of the struct or block that holds it.
    pub offset: u32,
    /// Its type and layout.
    pub ty: Type,
    /// The type as the host's source writes it, such as `glm::vec3`. It is empty for a shader's member.
    pub spelling: String,
}

impl Member {
    /// A member that has no comment, no spelling and no place yet.
    pub fn new(name: impl Into<String>, offset: u32, ty: Type) -> Self {
        Self {
            name: name.into(),
            doc: String::new(),
            location: Location::default(),
            offset,
            ty,
            spelling: String::new(),
        }
    }

    /// The offset just past its last byte.
    pub fn end(&self) -> u64 {
        u64::from(self.offset) + u64::from(self.ty.size())
    }

    /// The offset at which the last of some members ends, or `u32::MAX` if that lies further.
    pub fn end_of(members: &[Self]) -> u32 {
        members.iter().map(Self::end).max().unwrap_or(0).try_into().unwrap_or(u32::MAX)
    }
}
