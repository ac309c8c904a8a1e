//! Types with their layout, and how they are read.

use std::fmt;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{self as contract, Matrix, MatrixOrder, Scalar};
use spirv::{Decoration, Op};

use super::stored::{StoredMatrix, StoredScalar};
use super::{Declarations, Instruction, ModuleError};

/// The specification lets structs nest 255 deep.
const MAX_DEPTH: usize = 255;
/// Nested structs are read once for each use, so their total is bounded as well as their depth.
const MAX_PARTS: usize = 1 << 18;
/// A part counts once more for each so many bytes of the names that lead to it, which a layout repeats for each.
const BYTES_PER_PART: usize = 128;

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Length {
    /// A constant, or the default of a specialisation constant.
    Fixed(u32),
    /// An expression of specialisation constants that the reader does not evaluate.
    Specialised,
    /// Whatever the bound buffer has room for.
    Runtime,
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

/// The type of a member. It displays as GLSL spells it, such as `mat4[8]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    /// One number. A `bool` is stored as a `uint`, and a buffer reference as a `uint64_t`.
    Scalar(#[serde(with = "StoredScalar")] Scalar),
    /// A vector, with its number of components.
    Vector(#[serde(with = "StoredScalar")] Scalar, u32),
    /// A matrix.
    Matrix(#[serde(with = "StoredMatrix")] Matrix),
    /// An array.
    Array {
        /// The type of an element.
        element: Box<Type>,
        /// The number of elements.
        length: Length,
        /// Bytes from one element to the next.
        stride: u32,
    },
    /// A struct.
    Struct(Struct),
    /// A handle, whose bytes are the driver's business.
    Opaque,
}

impl Type {
    /// The bytes that the type spans. A runtime array spans none, and a struct ends with its last member.
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size().into(),
            Self::Vector(scalar, count) => u64::from(scalar.size()) * u64::from(*count),
            Self::Matrix(matrix) => u64::from(matrix.shape_in_memory().0) * u64::from(matrix.stride),
            Self::Array { length: Length::Fixed(length), stride, .. } => u64::from(*length) * u64::from(*stride),
            Self::Array { .. } | Self::Opaque => 0,
            Self::Struct(inner) => inner.size(),
        }
    }

    /// The type under all levels of array.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array { element, .. } => element.innermost(),
            other => other,
        }
    }

    /// The length and stride of each level of array, outermost first.
    pub fn dimensions(&self) -> impl Iterator<Item = (Length, u32)> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let Self::Array { element, length, stride } = rest else { return None };
            rest = element;
            Some((*length, *stride))
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => contract::Type::Scalar(*scalar).fmt(f),
            Self::Vector(scalar, count) => contract::Type::Vector(*scalar, *count).fmt(f),
            Self::Matrix(matrix) => contract::Type::Matrix(*matrix).fmt(f),
            Self::Array { .. } => {
                self.innermost().fmt(f)?;
                self.dimensions().try_for_each(|(length, _)| length.fmt(f))
            }
            Self::Struct(inner) if inner.name.is_empty() => f.write_str("struct"),
            Self::Struct(inner) => f.write_str(&inner.name),
            Self::Opaque => f.write_str("opaque"),
        }
    }
}

impl From<&contract::Type> for Type {
    fn from(ty: &contract::Type) -> Self {
        let stored = |scalar: Scalar| if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
        match ty {
            contract::Type::Scalar(scalar) => Self::Scalar(stored(*scalar)),
            contract::Type::Vector(scalar, count) => Self::Vector(stored(*scalar), *count),
            contract::Type::Matrix(matrix) => Self::Matrix(*matrix),
            contract::Type::Array(array) => Self::Array {
                element: Box::new((&array.element).into()),
                length: array.length.map_or(Length::Runtime, Length::Fixed),
                stride: array.stride,
            },
            contract::Type::Struct(inner) => Self::Struct(Struct::declared(&inner.name, &inner.members)),
            contract::Type::Reference(_) => Self::Scalar(Scalar::U64),
        }
    }
}

/// A struct, or the body of a block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Struct {
    /// Its name, which is empty in a stripped module.
    pub name: String,
    /// Its members, in the order of their declaration.
    pub members: Vec<Member>,
}

impl Struct {
    /// What a compiler makes of a struct or block of a contract.
    pub(crate) fn declared(name: &str, members: &[contract::Member]) -> Self {
        let member = |m: &contract::Member| Member { name: m.name.clone(), offset: m.offset, ty: (&m.ty).into() };
        Self { name: name.into(), members: members.iter().map(member).collect() }
    }

    /// The offset at which the last member ends.
    pub fn size(&self) -> u64 {
        self.members.iter().map(Member::end).max().unwrap_or(0)
    }
}

/// A member of a struct or block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Its name, which is empty in a stripped module.
    pub name: String,
    /// Bytes from the start of the struct that holds it.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
}

impl Member {
    /// The offset just past its last byte.
    pub fn end(&self) -> u64 {
        self.ty.size().saturating_add(self.offset.into())
    }
}

/// What a member's decorations say of the matrices in it.
#[derive(Clone, Copy, Default)]
struct MatrixLayout {
    stride: u32,
    row_major: bool,
}

/// Expands type ids into trees.
pub(super) struct TypeReader<'a> {
    declarations: &'a Declarations,
    parts: usize,
    /// The bytes of the names that lead to the part being read.
    path: usize,
}

impl<'a> TypeReader<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        Self { declarations, parts: 0, path: 0 }
    }

    pub fn read(&mut self, ty: Instruction<'a>) -> Result<Type, ModuleError> {
        self.expand(ty, MatrixLayout::default(), 0)
    }

    fn part(
        &mut self,
        of: Instruction<'a>,
        operand: usize,
        layout: MatrixLayout,
        depth: usize,
    ) -> Result<Type, ModuleError> {
        let ty = self.declarations.definition(of.word(operand)).ok_or_else(|| of.malformed("a type is not defined"))?;
        self.expand(ty, layout, depth + 1)
    }

    fn expand(&mut self, ty: Instruction<'a>, layout: MatrixLayout, depth: usize) -> Result<Type, ModuleError> {
        if depth > MAX_DEPTH {
            return Err(ModuleError::TooLarge { limit: MAX_DEPTH, what: "levels of nested types" });
        }
        self.parts += 1 + self.path / BYTES_PER_PART;
        if self.parts > MAX_PARTS {
            return Err(ModuleError::TooLarge { limit: MAX_PARTS, what: "members in its blocks" });
        }
        let of_width = |choices: &[Scalar]| match choices.iter().find(|scalar| scalar.size() * 8 == ty.word(1)) {
            Some(&scalar) => Ok(Type::Scalar(scalar)),
            None => Err(ty.malformed("a number has a width that GLSL has no type for")),
        };
        Ok(match ty.op() {
            Op::TypeBool => Type::Scalar(Scalar::U32),
            Op::TypeInt if ty.word(2) == 0 => of_width(&[Scalar::U32, Scalar::U8, Scalar::U16, Scalar::U64])?,
            Op::TypeInt => of_width(&[Scalar::I32, Scalar::I8, Scalar::I16, Scalar::I64])?,
            // A float that names its encoding is no IEEE number, so only its bits are described.
            Op::TypeFloat if ty.operands.len() > 2 => of_width(&[Scalar::U8, Scalar::U16])?,
            Op::TypeFloat => of_width(&[Scalar::F32, Scalar::F16, Scalar::F64])?,
            Op::TypePointer | Op::TypeUntypedPointerKHR => Type::Scalar(Scalar::U64),
            Op::TypeVector => match (self.part(ty, 1, layout, depth)?, ty.word(2)) {
                (Type::Scalar(scalar), count @ 2..=16) => Type::Vector(scalar, count),
                _ => return Err(ty.malformed("a vector is not made of 2 to 16 numbers")),
            },
            Op::TypeMatrix => match (self.part(ty, 1, layout, depth)?, ty.word(2)) {
                (Type::Vector(scalar, rows), columns @ 2..=4) => {
                    let order = if layout.row_major { MatrixOrder::RowMajor } else { MatrixOrder::ColumnMajor };
                    Type::Matrix(Matrix { scalar, columns, rows, stride: layout.stride, order })
                }
                _ => return Err(ty.malformed("a matrix is not made of 2 to 4 vectors")),
            },
            Op::TypeArray | Op::TypeRuntimeArray => Type::Array {
                element: Box::new(self.part(ty, 1, layout, depth)?),
                length: match ty.op() {
                    Op::TypeArray => {
                        self.declarations.default_value(ty.word(2)).map_or(Length::Specialised, Length::Fixed)
                    }
                    _ => Length::Runtime,
                },
                stride: self.declarations.decoration(ty.word(0), Decoration::ArrayStride).unwrap_or(0),
            },
            Op::TypeStruct => Type::Struct(self.members(ty, depth)?),
            _ => Type::Opaque,
        })
    }

    fn members(&mut self, ty: Instruction<'a>, depth: usize) -> Result<Struct, ModuleError> {
        let count = ty.words_from(1).len();
        let blank = Member { name: String::new(), offset: 0, ty: Type::Opaque };
        let mut read = Struct { name: String::new(), members: vec![blank; count] };
        let mut layouts = vec![MatrixLayout::default(); count];
        for note in self.declarations.notes(ty.word(0)) {
            let index = note.word(1) as usize;
            match note.op() {
                Op::Name => read.name = note.string(1),
                Op::MemberName if index < count => read.members[index].name = note.string(2),
                Op::MemberDecorate if index < count => match Decoration::from_u32(note.word(2)) {
                    Some(Decoration::Offset) => read.members[index].offset = note.word(3),
                    Some(Decoration::MatrixStride) => layouts[index].stride = note.word(3),
                    Some(Decoration::RowMajor) => layouts[index].row_major = true,
                    _ => {}
                },
                _ => {}
            }
        }
        self.parts += read.name.len() / BYTES_PER_PART;
        for (index, (member, layout)) in read.members.iter_mut().zip(layouts).enumerate() {
            let name = size_of::<String>() + member.name.len();
            self.path += name;
            member.ty = self.part(ty, index + 1, layout, depth)?;
            self.path -= name;
        }
        Ok(read)
    }
}
