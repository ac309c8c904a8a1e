//! Turns each `override` into a specialization constant, so that no rule mistakes its default for its value.

use std::collections::HashMap;

use shaderpact_contract::wgsl::Override;
use spirv::{Decoration, Op};

use super::words::{Writer, instructions};
use crate::read::spirv::Instruction;

/// The linker made each override a private variable. This replaces the constant that initialises it with a
/// specialization constant.
pub(super) fn specialize(words: &[u32], overrides: &[Override]) -> Vec<u32> {
    let by_variable: HashMap<&str, &Override> = overrides.iter().map(|own| (&*own.variable, own)).collect();
    let mut writer = Writer::new(words);
    // Maps the id of each variable to that of its new constant.
    let mut constants = HashMap::new();
    let mut decorations = Vec::new();
    let mut definitions = HashMap::new();
    for instruction in instructions(words) {
        match instruction.op() {
            Op::Name => {
                if let Some(own) = by_variable.get(&*instruction.string(1)) {
                    let constant = writer.new_id();
                    constants.insert(instruction.word(0), constant);
                    decorations.extend(own.id.map(|id| [constant, Decoration::SpecId as u32, id]));
                    writer.write_with_text(Op::Name, &[constant], own.location.text());
                }
            }
            // naga's first type is `void`, and decorations must come before it.
            Op::TypeVoid => decorations.drain(..).for_each(|operands| writer.write(Op::Decorate, &operands)),
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => _ = definitions.insert(instruction.word(0), instruction),
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull => {
                definitions.insert(instruction.word(1), instruction);
            }
            Op::Variable if constants.contains_key(&instruction.word(1)) => {
                let constant = constants[&instruction.word(1)];
                let default = definitions[&instruction.word(3)];
                write_constant(&mut writer, constant, default, definitions[&default.word(0)]);
                writer.write(Op::Variable, &[&instruction.operands[..3], &[constant]].concat());
                continue;
            }
            _ => {}
        }
        writer.copy(instruction);
    }
    writer.words
}

fn write_constant(writer: &mut Writer, id: u32, default: Instruction<'_>, ty: Instruction<'_>) {
    let head = [default.word(0), id];
    if ty.is(Op::TypeBool) {
        return writer
            .write(if default.is(Op::ConstantTrue) { Op::SpecConstantTrue } else { Op::SpecConstantFalse }, &head);
    }
    // A null constant has no operands, which read as 0.
    let value = (0..ty.word(1).div_ceil(32) as usize).map(|index| default.word(2 + index));
    writer.write(Op::SpecConstant, &head.into_iter().chain(value).collect::<Vec<_>>());
}
