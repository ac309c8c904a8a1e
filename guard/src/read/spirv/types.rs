//! Expands the type ids of a module into the types of the model.

use std::sync::Arc;

use shaderpact_contract::{Matrix, MatrixOrder, Member, Scalar, Struct, Type};
use spirv::{Decoration, Op};

use super::{Declarations, Instruction, ModuleError};

/// The specification lets structs nest 255 deep.
const MAX_DEPTH: usize = 255;
/// Nested structs are read once for each use, so their total is bounded as well as their depth.
const MAX_PARTS: usize = 1 << 18;
/// A part counts once more for each so many bytes of the names that lead to it, which a layout repeats for each.
const BYTES_PER_PART: usize = 128;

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
    /// The pointer types that were met. They are not followed, since they may form cycles.
    pub pointers: Vec<Instruction<'a>>,
}

impl<'a> TypeReader<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        Self { declarations, parts: 0, path: 0, pointers: Vec::new() }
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
            Op::TypePointer => {
                self.pointers.push(ty);
                let name = self.declarations.name(ty.word(2));
                self.parts += name.len() / BYTES_PER_PART;
                Type::Reference(if name.is_empty() { "uint64_t".to_owned() } else { name })
            }
            Op::TypeUntypedPointerKHR => Type::Scalar(Scalar::U64),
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
            Op::TypeArray | Op::TypeRuntimeArray => {
                let stride = self.declarations.decoration(ty.word(0), Decoration::ArrayStride).unwrap_or(0);
                let length = ty.is(Op::TypeArray).then(|| ty.word(2));
                let default = length.and_then(|length| self.declarations.default_value(length));
                let mut array = Type::array(self.part(ty, 1, layout, depth)?, default, stride);
                if let (Type::Array(array), Some(length)) = (&mut array, length) {
                    let is_fixed = self.declarations.definition(length).is_some_and(|length| length.is(Op::Constant));
                    array.is_specialized = !is_fixed || default.is_none();
                }
                array
            }
            Op::TypeStruct => Type::Struct(Arc::new(self.members(ty, depth)?)),
            _ => Type::Opaque { name: "opaque".to_owned(), size: 0 },
        })
    }

    fn members(&mut self, ty: Instruction<'a>, depth: usize) -> Result<Struct, ModuleError> {
        let count = ty.words_from(1).len();
        let mut read = Struct::new("", vec![Member::new("", 0, Type::Scalar(Scalar::U32)); count], 0, 1);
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
        read.size = Member::end_of(&read.members);
        Ok(read)
    }
}
