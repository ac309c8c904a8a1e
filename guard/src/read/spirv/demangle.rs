//! Recovers the blocks that the programmer wrote from those that DXC, Slang and naga emit.

use std::sync::Arc;

use shaderpact_contract::{Array, Block, BlockVariable, Matrix, MatrixOrder, Member, Struct, Type};

use super::interface::Locate;

/// What DXC, Slang and naga put before a type's name.
const PREFIXES: [&str; 12] = [
    "SLANG_ParameterGroup_",
    "type.",
    "ConstantBuffer.",
    "TextureBuffer.",
    "PushConstant.",
    "StructuredBuffer.",
    "RWStructuredBuffer.",
    "AppendStructuredBuffer.",
    "ConsumeStructuredBuffer.",
    "RasterizerOrderedStructuredBuffer.",
    "type_",
    "std140_",
];
/// What Slang puts after it.
const SUFFIXES: [&str; 6] = ["_logical", "_std140", "_std430", "_natural", "_scalar", "_default"];

const SLANG_MATRIX: &str = "_MatrixStorage_";

/// A type's name without what a compiler added.
fn type_name(emitted: &str) -> &str {
    // A pointer may lead to Slang's wrapper of a matrix, such as `_MatrixStorage_float4x4_ColMajornatural`.
    if let Some(stored) = emitted.strip_prefix(SLANG_MATRIX) {
        return ["_ColMajor", "natural", "std1", "std4"]
            .iter()
            .fold(stored, |name, end| name.split(end).next().unwrap_or(name));
    }
    let name = PREFIXES.iter().fold(emitted, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
    SUFFIXES.iter().fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// The names by which a contract may know a block, best first: its own, and that of a struct that it only wraps. A
/// stripped module gives none.
fn type_names(block: &Block) -> impl Iterator<Item = &str> {
    let emitted = block.name.as_str();
    // Only a generated block counts as a wrapper. A GLSL block that holds one struct keeps its own name.
    let wraps = emitted.is_empty() || type_name(emitted) != emitted;
    let wrapped = match block.members.as_slice() {
        [Member { ty: Type::Struct(inner), .. }] if wraps => inner.name.as_str(),
        _ => "",
    };
    [emitted, type_name(emitted), type_name(wrapped)].into_iter().filter(|name| !name.is_empty())
}

/// Whether it is a `StructuredBuffer` of HLSL or Slang.
fn is_structured(block: &Block) -> bool {
    block.name.contains("StructuredBuffer") || block.members.first().is_some_and(|first| first.name == "@data")
}

/// The name to call a module's block by, which is empty in a stripped module.
pub(crate) fn title(block: &Block) -> &str {
    let own = type_names(block).map(type_name).find(|_| !is_structured(block));
    own.or(block.instance.as_deref()).unwrap_or_default()
}

pub(super) struct Demangler<'a> {
    /// Whether the compiler swapped rows and columns.
    pub transposed: bool,
    pub locate: Locate<'a>,
}

impl Demangler<'_> {
    /// Converts a block. `users` has the indices of the entry points that use it.
    pub fn block(&self, emitted: &Block, users: Vec<usize>) -> BlockVariable {
        let name = title(emitted).to_owned();
        let is_structured = is_structured(emitted);
        let lacks_name = |instance: &String| emitted.name.is_empty() || is_structured || emitted.name == *instance;
        let mut type_names: Vec<String> = type_names(emitted).map(str::to_owned).collect();
        type_names.dedup();
        let block = Block {
            location: (self.locate)(&name).unwrap_or_default(),
            instance: emitted.instance.clone(),
            set: emitted.set,
            binding: emitted.binding,
            ..Block::new(name, emitted.kind, self.members(&emitted.members))
        };
        let is_named_by_instance = emitted.instance.as_ref().is_some_and(lacks_name);
        BlockVariable { block, type_names, is_named_by_instance, is_structured, users }
    }

    /// Converts members. Those that the compiler generated lose their names.
    fn members(&self, emitted: &[Member]) -> Vec<Member> {
        let is_generated = |name: &str| name.starts_with('@') || name.starts_with("__member");
        let member = |member: &Member| {
            let name = if is_generated(&member.name) { "" } else { &member.name };
            Member::new(name, member.offset, self.ty(&member.ty))
        };
        emitted.iter().map(member).collect()
    }

    fn ty(&self, emitted: &Type) -> Type {
        match emitted {
            Type::Matrix(matrix) if self.transposed => Type::Matrix(transpose(*matrix)),
            Type::Array(array) => {
                let element = self.ty(&array.element);
                Type::Array(Box::new(Array { element, depends_on: Vec::new(), ..**array }))
            }
            // Slang wraps each array that has a layout in a struct.
            Type::Struct(inner) if inner.name.starts_with("_Array_") && inner.members.len() == 1 => {
                self.ty(&inner.members[0].ty)
            }
            Type::Reference(name) => Type::Reference(type_name(name).to_owned()),
            Type::Struct(inner) => match slang_matrix(inner) {
                Some(matrix) => Type::Matrix(matrix),
                None => {
                    let name = type_name(&inner.name);
                    let body = Struct::new(name, self.members(&inner.members), inner.size, 1);
                    Type::Struct(Arc::new(Struct { location: (self.locate)(name).unwrap_or_default(), ..body }))
                }
            },
            other => other.clone(),
        }
    }
}

/// The same bytes, with rows and columns named the other way round.
fn transpose(matrix: Matrix) -> Matrix {
    let order = if matrix.order == MatrixOrder::RowMajor { MatrixOrder::ColumnMajor } else { MatrixOrder::RowMajor };
    Matrix { columns: matrix.rows, rows: matrix.columns, order, ..matrix }
}

/// The matrix that Slang stores as a struct around an array of vectors.
fn slang_matrix(wrapper: &Struct) -> Option<Matrix> {
    let name = wrapper.name.strip_prefix(SLANG_MATRIX)?;
    let [Member { ty: Type::Array(array), .. }] = &wrapper.members[..] else { return None };
    let Type::Vector(scalar, rows) = array.element else { return None };
    let matrix = Matrix { scalar, columns: array.length?, rows, order: MatrixOrder::ColumnMajor, stride: array.stride };
    Some(if name.contains("ColMajor") { matrix } else { transpose(matrix) })
}
