//! Expands the type ids of a module into the types of the model.

use std::sync::Arc;

use shaderpact_contract::{Matrix, MatrixOrder, Member, Scalar, Struct, Type};
use spirv::{Decoration, Op};

use super::{Declarations, Instruction, ModuleError};

/// The specification lets structs nest 255 deep.
const MAX_DEPTH: usize = 255;
/// A nested struct is expanded once for each use, so the total number of types is limited as well as their depth.
const MAX_TYPES: usize = 1 << 18;
/// A flattened layout repeats the path of names for every member. So this many bytes of a path count as one more type.
const BYTES_PER_TYPE: usize = 128;

/// What a member's decorations say of the matrices in it.
#[derive(Clone, Copy, Default)]
struct MatrixLayout {
    stride: u32,
    row_major: bool,
}

/// Expands type ids into trees.
pub(super) struct TypeReader<'a> {
    declarations: &'a Declarations,
    /// How many types have been expanded.
    expanded: usize,
    /// The bytes of the member names that lead to the type being read.
    path_bytes: usize,
    /// The pointer types that were met. They are not followed, since they may form cycles.
    pub pointers: Vec<Instruction<'a>>,
}

impl<'a> TypeReader<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        Self { declarations, expanded: 0, path_bytes: 0, pointers: Vec::new() }
    }

    pub fn read(&mut self, ty: Instruction<'a>) -> Result<Type, ModuleError> {
        self.expand(ty, MatrixLayout::default(), 0)
    }

    /// Expands the type that an operand of the type `of` names.
    fn expand_operand(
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
        self.expanded += 1 + self.path_bytes / BYTES_PER_TYPE;
        if self.expanded > MAX_TYPES {
            return Err(ModuleError::TooLarge { limit: MAX_TYPES, what: "members in its blocks" });
        }
        let of_width = |choices: &[Scalar]| match choices.iter().find(|scalar| scalar.size() * 8 == ty.word(1)) {
            Some(&scalar) => Ok(Type::Scalar(scalar)),
            None => Err(ty.malformed("a number has a width that GLSL has no type for")),
        };
        Ok(match ty.op() {
            Op::TypeBool => Type::Scalar(Scalar::U32),
            Op::TypeInt if ty.word(2) == 0 => of_width(&[Scalar::U32, Scalar::U8, Scalar::U16, Scalar::U64])?,
            Op::TypeInt => of_width(&[Scalar::I32, Scalar::I8, Scalar::I16, Scalar::I64])?,
            // A float with an encoding operand is not IEEE 754, so it is described as an integer of its width.
            Op::TypeFloat if ty.operands.len() > 2 => of_width(&[Scalar::U8, Scalar::U16])?,
            Op::TypeFloat => of_width(&[Scalar::F32, Scalar::F16, Scalar::F64])?,
            Op::TypePointer => {
                self.pointers.push(ty);
                let name = self.declarations.name(ty.word(2));
                self.expanded += name.len() / BYTES_PER_TYPE;
                Type::Reference(if name.is_empty() { "uint64_t".to_owned() } else { name })
            }
            Op::TypeUntypedPointerKHR => Type::Scalar(Scalar::U64),
            Op::TypeVector => match (self.expand_operand(ty, 1, layout, depth)?, ty.word(2)) {
                (Type::Scalar(scalar), count @ 2..=16) => Type::Vector(scalar, count),
                _ => return Err(ty.malformed("a vector is not made of 2 to 16 numbers")),
            },
            Op::TypeMatrix => match (self.expand_operand(ty, 1, layout, depth)?, ty.word(2)) {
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
                let mut array = Type::array(self.expand_operand(ty, 1, layout, depth)?, default, stride);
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
        let mut body = Struct::new("", vec![Member::new("", 0, Type::Scalar(Scalar::U32)); count], 0, 1);
        let mut layouts = vec![MatrixLayout::default(); count];
        for annotation in self.declarations.annotations(ty.word(0)) {
            let index = annotation.word(1) as usize;
            match annotation.op() {
                Op::Name => body.name = annotation.string(1),
                Op::MemberName if index < count => body.members[index].name = annotation.string(2),
                Op::MemberDecorate if index < count => match Decoration::from_u32(annotation.word(2)) {
                    Some(Decoration::Offset) => body.members[index].offset = annotation.word(3),
                    Some(Decoration::MatrixStride) => layouts[index].stride = annotation.word(3),
                    Some(Decoration::RowMajor) => layouts[index].row_major = true,
                    _ => {}
                },
                _ => {}
            }
        }
        self.expanded += body.name.len() / BYTES_PER_TYPE;
        for (index, (member, layout)) in body.members.iter_mut().zip(layouts).enumerate() {
            let name = size_of::<String>() + member.name.len();
            self.path_bytes += name;
            member.ty = self.expand_operand(ty, index + 1, layout, depth)?;
            self.path_bytes -= name;
        }
        body.size = Member::end_of(&body.members);
        Ok(body)
    }
}
