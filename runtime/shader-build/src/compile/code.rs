//! The module of one hook, with an index of its ids. It is glslang's output, and so is taken to be well formed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::Error;
use crate::link;

/// The structure of a type.
pub(super) enum Shape {
    Struct(Vec<Word>),
    /// These three hold the element type and the element count.
    Array(Word, u32),
    Matrix(Word, u32),
    Vector(Word, u32),
    Pointer(Word),
    /// A type without parts: a scalar, an image or void.
    Opaque,
}

pub(super) struct Code {
    pub module: Module,
    pub main: Word,
    /// The variable that holds the hook's argument.
    pub value: Word,
    definitions: HashMap<Word, Instruction>,
    file: PathBuf,
}

impl Code {
    pub fn read(words: &[u32], file: &Path) -> Result<Self, Error> {
        let unreadable = |cause: String| Error::in_file(file, format!("its SPIR-V cannot be read: {cause}"));
        let module = rspirv::dr::load_words(words).map_err(|cause| unreadable(cause.to_string()))?;
        let main = link::entry_function(&module).ok_or_else(|| unreadable("it has no entry point".into()))?;
        let (value, _) = link::hook_value(&module).map_err(|cause| unreadable(cause.to_string()))?;
        let definitions = module.all_inst_iter().filter_map(|it| Some((it.result_id?, it.clone()))).collect();
        Ok(Self { module, main, value, definitions, file: file.to_owned() })
    }

    pub fn definition(&self, id: Word) -> &Instruction {
        &self.definitions[&id]
    }

    pub fn function(&self, id: Word) -> &Function {
        self.module.functions.iter().find(|function| function.def_id() == Some(id)).expect("glslang links each call")
    }

    pub fn variables(&self) -> impl Iterator<Item = &Instruction> {
        self.module.types_global_values.iter().filter(|global| global.class.opcode == Op::Variable)
    }

    /// The type of a value.
    pub fn type_of(&self, id: Word) -> Word {
        self.definition(id).result_type.expect("a value has a type")
    }

    /// The type that a pointer leads to, if the id is a pointer.
    pub fn pointee(&self, id: Word) -> Option<Word> {
        if let Shape::Pointer(pointee) = self.shape(self.definition(id).result_type?) { Some(pointee) } else { None }
    }

    pub fn constant(&self, id: Word) -> Option<u32> {
        let definition = self.definition(id);
        match (definition.class.opcode, &definition.operands[..]) {
            (Op::Constant, [Operand::LiteralBit32(bits)]) => Some(*bits),
            _ => None,
        }
    }

    pub fn shape(&self, ty: Word) -> Shape {
        let ty = self.definition(ty);
        match ty.class.opcode {
            Op::TypeStruct => Shape::Struct(ids(ty).collect()),
            Op::TypeArray => Shape::Array(id(ty, 0), self.constant(id(ty, 1)).unwrap_or(u32::MAX)),
            Op::TypeMatrix => Shape::Matrix(id(ty, 0), ty.operands[1].unwrap_literal_bit32()),
            Op::TypeVector => Shape::Vector(id(ty, 0), ty.operands[1].unwrap_literal_bit32()),
            Op::TypePointer => Shape::Pointer(id(ty, 1)),
            _ => Shape::Opaque,
        }
    }

    /// The name in the source of an id or, with an index, of a member of a struct.
    pub fn name(&self, of: Word, member: Option<u32>) -> &str {
        let name = self.module.debug_names.iter().find_map(|note| match (&note.operands[..], member) {
            ([Operand::IdRef(id), Operand::LiteralString(name)], None) if *id == of => Some(name),
            ([Operand::IdRef(id), Operand::LiteralBit32(index), Operand::LiteralString(name)], Some(member)) => {
                Some(name).filter(|_| (*id, *index) == (of, member))
            }
            _ => None,
        });
        name.map_or("", String::as_str)
    }

    /// Makes an error about the shader as a whole.
    pub fn refuse(&self, message: impl Into<String>) -> Error {
        Error::in_file(&self.file, message)
    }

    /// Makes an error at the source line of an instruction, which must be a reference into this module.
    pub fn refuse_at(&self, fault: &Instruction, message: impl Into<String>) -> Error {
        let before = self.module.all_inst_iter().take_while(|&instruction| !std::ptr::eq(instruction, fault));
        match before.filter(|instruction| instruction.class.opcode == Op::Line).last() {
            Some(line) => Error::Refused {
                file: self.definition(id(line, 0)).operands[0].unwrap_literal_string().into(),
                line: Some(line.operands[1].unwrap_literal_bit32()),
                message: message.into(),
            },
            None => self.refuse(message),
        }
    }
}

/// The operand at an index, which is an id.
pub(super) fn id(instruction: &Instruction, index: usize) -> Word {
    instruction.operands[index].unwrap_id_ref()
}

/// The operands that are ids.
pub(super) fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}
