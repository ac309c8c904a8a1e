//! The transfer functions of instructions without side effects. By default, each leaf depends on every operand.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

use super::value::{Part, Sources, Value, filled, join};
use crate::compile::code::{Code, Shape, id, ids};

pub(super) fn result(code: &Code, instruction: &Instruction, ty: Word, value: impl Fn(Word) -> Value) -> Value {
    let leaves = code.leaves(ty);
    let none = Sources::default();
    let operands: Vec<Value> = ids(instruction).map(value).collect();
    let literals = instruction.operands.iter().filter_map(|operand| match operand {
        Operand::LiteralBit32(literal) => Some(*literal),
        _ => None,
    });
    let part_of = |operand: usize| {
        let whole = Part::whole(code, code.type_of(id(instruction, operand)));
        literals.clone().fold(whole, |part, index| part.step(code, Some(index), &none))
    };
    let in_order = || operands.iter().flat_map(|operand| operand.iter().cloned());
    match (instruction.class.opcode, code.shape(ty)) {
        (Op::CopyObject | Op::CopyLogical, _) => operands[0].clone(),
        (Op::CompositeExtract, _) => part_of(0).read(&operands[0], leaves),
        (Op::CompositeInsert, _) => part_of(1).write(&operands[1], &operands[0]),
        (Op::CompositeConstruct, Shape::Struct(_) | Shape::Vector(..)) => in_order().collect(),
        (Op::CompositeConstruct, Shape::Array(..)) => {
            operands.iter().fold(filled(leaves, &none), |all, element| join(&all, element))
        }
        (Op::VectorShuffle, _) => {
            let both: Vec<Sources> = in_order().collect();
            literals.map(|index| both.get(index as usize).cloned().unwrap_or_default()).collect()
        }
        // An operand of another length is a scalar, which counts for every component.
        (_, Shape::Vector(..)) if is_componentwise(instruction) => {
            let spread = |operand: &Value| match operand.len() == leaves {
                true => operand.clone(),
                false => filled(leaves, &Sources::all(&**operand)),
            };
            operands.iter().fold(filled(leaves, &none), |all, operand| join(&all, &spread(operand)))
        }
        _ => filled(leaves, &Sources::all(operands.iter().flat_map(|operand| &**operand))),
    }
}

/// Whether each component of a vector comes from the same component of each operand, and from no other.
fn is_componentwise(instruction: &Instruction) -> bool {
    match instruction.class.opcode {
        Op::ExtInst => {
            use Glsl::*;
            const FUNCTIONS: [Glsl; 18] = [
                FAbs, FSign, Floor, Ceil, Fract, Sin, Cos, Pow, Exp, Log, Exp2, Sqrt, FMin, FMax, FClamp, FMix, Step,
                SmoothStep,
            ];
            FUNCTIONS.iter().any(|&function| instruction.operands[1] == Operand::LiteralExtInstInteger(function as u32))
        }
        op => [
            Op::ConvertFToU..=Op::ConvertUToF,
            Op::SNegate..=Op::VectorTimesScalar,
            Op::LogicalEqual..=Op::FUnordGreaterThanEqual,
            Op::ShiftRightLogical..=Op::Not,
        ]
        .iter()
        .any(|range| range.contains(&op)),
    }
}
