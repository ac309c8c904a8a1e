//! Turns instructions into nodes. What the analyses have no use for becomes an unknown.

use spirv::{GlslStd450Op as Glsl, Op};

use super::Read;
use super::control::{Builder, State};
use super::graph::Binary::{self, *};
use super::graph::Number::{self, Float, Signed, Unsigned};
use super::graph::{FALSE, Id, Node, Place};
use super::memory::EPOCH;
use crate::read::spirv::Instruction;

/// The longest vector that is followed component by component.
const MAX_COMPONENTS: u32 = 4;

impl<'a> Builder<'a> {
    /// Runs any instruction but a call or the end of a block.
    pub fn execute(&mut self, instruction: Instruction<'a>, state: &mut State) {
        let word = |index| instruction.word(index);
        let op = instruction.op();
        match op {
            Op::Phi => return,
            Op::Line => return self.graph.here = Place { file: word(0), line: word(1) },
            Op::Store | Op::CopyMemory => {
                let target = self.value(word(0));
                let source = self.value(word(1));
                let value = if op == Op::Store { source } else { self.load(source, state) };
                return self.store(target, value, state);
            }
            Op::ControlBarrier | Op::MemoryBarrier => return state.cells[EPOCH] = self.graph.unknown(),
            _ if reads_texels(op) => {
                let trail = self.trail.iter().copied().chain([self.graph.here]).collect();
                let image = self.value(word(2));
                self.program.reads.push(Read { image, reached: state.reached, trail });
            }
            _ => {}
        }
        for &operand in self.written_pointers(instruction) {
            if self.type_of(operand).is_some_and(|ty| ty.is(Op::TypePointer)) {
                let pointer = self.value(operand);
                let value = self.graph.unknown();
                self.store(pointer, value, state);
            }
        }
        // An instruction in a body has a result exactly if its first operand is a type.
        if let Some(ty) = self.declarations.definition(word(0)).filter(|ty| ty.op().is_type()) {
            let value = self.compute(instruction, ty, state).unwrap_or_else(|| self.graph.unknown());
            self.define(instruction, value);
        }
    }

    fn compute(&mut self, instruction: Instruction<'a>, ty: Instruction<'a>, state: &mut State) -> Option<Id> {
        let word = |index| instruction.word(index);
        Some(match instruction.op() {
            Op::Variable => self.declare_local(instruction, state),
            Op::AccessChain | Op::InBoundsAccessChain => self.access(instruction, state),
            Op::Load => self.load(self.defined(word(2))?, state),
            Op::CopyObject | Op::CopyLogical | Op::SampledImage | Op::Image => self.defined(word(2))?,
            Op::Bitcast if self.is_32_bits(ty) && self.is_32_bits(self.type_of(word(2))?) => self.defined(word(2))?,
            Op::CompositeConstruct => self.construct(instruction),
            Op::CompositeExtract => {
                let whole = self.defined(word(2))?;
                instruction.words_from(3).iter().fold(whole, |value, &index| self.graph.extract(value, index))
            }
            Op::CompositeInsert => {
                let path: Vec<_> = instruction.words_from(4).iter().copied().map(Some).collect();
                self.replace(self.defined(word(3))?, &path, self.defined(word(2))?)
            }
            Op::VectorExtractDynamic => self.part(self.defined(word(2))?, self.defined(word(3))?, state),
            Op::VectorShuffle => {
                let both = [self.components(word(2)), self.components(word(3))].concat();
                let parts = instruction.words_from(4).iter().map(|&index| both.get(index as usize).copied());
                self.graph.add(Node::Composite(parts.collect::<Option<_>>()?))
            }
            Op::Any => self.components(word(2)).into_iter().reduce(|a, b| self.graph.binary(Or, a, b))?,
            Op::All => self.components(word(2)).into_iter().reduce(|a, b| self.graph.binary(And, a, b))?,
            // Vectors of floats are most of a shader, and no index or gate depends on their arithmetic.
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv if ty.is(Op::TypeVector) => return None,
            op => {
                let glsl = Glsl::from_u32(word(3)).filter(|_| op == Op::ExtInst && self.module.is_glsl_set(word(2)));
                let first = if op == Op::ExtInst { 4 } else { 2 };
                let count = if ty.is(Op::TypeVector) { component_count(ty)? } else { 1 };
                // Nothing is known of wider or narrower numbers, so none may be made from what is known.
                let numeric = |ty: Instruction<'_>| self.is_32_bits(ty) || self.scalar_of(ty).is(Op::TypeBool);
                let operands_fit =
                    instruction.words_from(first).iter().all(|&id| self.type_of(id).is_some_and(numeric));
                if op != Op::Select && !(numeric(ty) && operands_fit) {
                    return None;
                }
                let mut parts = Vec::new();
                for component in 0..count {
                    let operands = [0, 1, 2].map(|index| self.component(word(first + index), component));
                    parts.push(match glsl {
                        Some(glsl) => self.built_in(glsl, operands)?,
                        None => self.operation(op, operands, state)?,
                    });
                }
                if count == 1 { parts[0] } else { self.graph.add(Node::Composite(parts)) }
            }
        })
    }

    fn scalar_of<'b>(&'b self, ty: Instruction<'b>) -> Instruction<'b> {
        self.declarations.definition(ty.word(1)).filter(|_| ty.is(Op::TypeVector)).unwrap_or(ty)
    }

    fn is_32_bits(&self, ty: Instruction<'_>) -> bool {
        let scalar = self.scalar_of(ty);
        (scalar.is(Op::TypeInt) || scalar.is(Op::TypeFloat)) && scalar.word(1) == 32
    }

    /// One component of a vector. A scalar stands for all components, and a missing operand for zero.
    fn component(&mut self, id: u32, component: u32) -> Id {
        let value = if id == 0 { FALSE } else { self.value(id) };
        let is_vector = self.type_of(id).is_some_and(|ty| ty.is(Op::TypeVector));
        if is_vector { self.graph.extract(value, component) } else { value }
    }

    fn components(&mut self, id: u32) -> Vec<Id> {
        let count = self.type_of(id).filter(|ty| ty.is(Op::TypeVector)).map_or(Some(1), component_count);
        (0..count.unwrap_or(0)).map(|component| self.component(id, component)).collect()
    }

    /// A composite from its parts. A vector may be made of shorter vectors.
    pub fn construct(&mut self, instruction: Instruction<'_>) -> Id {
        let operands = instruction.words_from(2).iter();
        let parts = match self.declarations.definition(instruction.word(0)).filter(|ty| ty.is(Op::TypeVector)) {
            Some(vector) if component_count(vector).is_none() => return self.graph.unknown(),
            Some(_) => operands.flat_map(|&id| self.components(id)).collect(),
            None => operands.map(|&id| self.value(id)).collect(),
        };
        self.graph.add(Node::Composite(parts))
    }

    fn operation(&mut self, op: Op, [a, b, c]: [Id; 3], state: &State) -> Option<Id> {
        let graph = &mut self.graph;
        if let Some((op, swapped, negated)) = comparison(op) {
            let compared = if swapped { graph.binary(op, b, a) } else { graph.binary(op, a, b) };
            return Some(if negated { graph.not(compared) } else { compared });
        }
        let convert = |from, to| Node::Convert { from, to, value: a };
        Some(match op {
            Op::LogicalNot => graph.not(a),
            Op::Not => {
                let ones = graph.int(u32::MAX);
                graph.binary(Xor, a, ones)
            }
            Op::SNegate => graph.binary(Subtract(Signed), FALSE, a),
            Op::Select => {
                let otherwise = graph.not(a);
                let choices = vec![(graph.guard(state.reached, a), b), (graph.guard(state.reached, otherwise), c)];
                graph.phi(choices)
            }
            Op::BitFieldUExtract | Op::BitFieldSExtract => {
                let width = graph.int(32);
                let below = graph.binary(Subtract(Signed), width, c);
                let above = graph.binary(Subtract(Signed), below, b);
                let at_top = graph.binary(ShiftLeft, a, above);
                graph.binary(ShiftRight(if op == Op::BitFieldSExtract { Signed } else { Unsigned }), at_top, below)
            }
            Op::ConvertSToF => graph.add(convert(Signed, Float)),
            Op::ConvertUToF => graph.add(convert(Unsigned, Float)),
            Op::ConvertFToS => graph.add(convert(Float, Signed)),
            Op::ConvertFToU => graph.add(convert(Float, Unsigned)),
            _ => graph.binary(arithmetic(op)?, a, b),
        })
    }

    fn built_in(&mut self, function: Glsl, [a, b, c]: [Id; 3]) -> Option<Id> {
        if matches!(function, Glsl::Floor | Glsl::Trunc) {
            // Nothing is claimed of the bits of a negative number that is converted, so the two need not be told apart.
            let value = self.graph.add(Node::Convert { from: Float, to: Signed, value: a });
            return Some(self.graph.add(Node::Convert { from: Signed, to: Float, value }));
        }
        let mut clamp = |number: Number| {
            let raised = self.graph.binary(Max(number), a, b);
            Some(self.graph.binary(Min(number), raised, c))
        };
        let op = match function {
            Glsl::SClamp => return clamp(Signed),
            Glsl::UClamp => return clamp(Unsigned),
            Glsl::FClamp => return clamp(Float),
            Glsl::SMin => Min(Signed),
            Glsl::UMin => Min(Unsigned),
            Glsl::FMin => Min(Float),
            Glsl::SMax => Max(Signed),
            Glsl::UMax => Max(Unsigned),
            Glsl::FMax => Max(Float),
            _ => return None,
        };
        Some(self.graph.binary(op, a, b))
    }
}

/// The number of components of a vector type, unless it is too long to follow.
fn component_count(vector: Instruction<'_>) -> Option<u32> {
    Some(vector.word(2)).filter(|count| (2..=MAX_COMPONENTS).contains(count))
}

/// Whether an instruction takes texels from the image that is its first operand. A query of its size does not.
fn reads_texels(op: Op) -> bool {
    [
        Op::ImageTexelPointer..=Op::ImageTexelPointer,
        Op::ImageSampleImplicitLod..=Op::ImageRead,
        Op::ImageSparseSampleImplicitLod..=Op::ImageSparseDrefGather,
        Op::ImageSparseRead..=Op::ImageSparseRead,
        Op::ImageSampleWeightedQCOM..=Op::ImageBlockMatchSADQCOM,
        Op::ImageBlockMatchWindowSSDQCOM..=Op::ImageBlockMatchGatherSADQCOM,
        Op::FragmentMaskFetchAMD..=Op::FragmentFetchAMD,
    ]
    .iter()
    .any(|range| range.contains(&op))
}

/// A comparison as "equal" or "less", with whether its operands are swapped and its result negated.
/// Floats are taken to be numbers, as Vulkan lets a compiler do.
fn comparison(op: Op) -> Option<(Binary, bool, bool)> {
    Some(match op {
        Op::IEqual => (Equal(Signed), false, false),
        Op::INotEqual => (Equal(Signed), false, true),
        Op::LogicalEqual => (Xor, false, true),
        Op::LogicalNotEqual => (Xor, false, false),
        Op::FOrdEqual | Op::FUnordEqual => (Equal(Float), false, false),
        Op::FOrdNotEqual | Op::FUnordNotEqual => (Equal(Float), false, true),
        Op::SLessThan => (Less(Signed), false, false),
        Op::SGreaterThan => (Less(Signed), true, false),
        Op::SGreaterThanEqual => (Less(Signed), false, true),
        Op::SLessThanEqual => (Less(Signed), true, true),
        Op::ULessThan => (Less(Unsigned), false, false),
        Op::UGreaterThan => (Less(Unsigned), true, false),
        Op::UGreaterThanEqual => (Less(Unsigned), false, true),
        Op::ULessThanEqual => (Less(Unsigned), true, true),
        Op::FOrdLessThan | Op::FUnordLessThan => (Less(Float), false, false),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => (Less(Float), true, false),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => (Less(Float), false, true),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => (Less(Float), true, true),
        _ => return None,
    })
}

/// Integer sums and products have the same bits whether signed or not, so all are taken as signed.
fn arithmetic(op: Op) -> Option<Binary> {
    Some(match op {
        Op::BitwiseAnd | Op::LogicalAnd => And,
        Op::BitwiseOr | Op::LogicalOr => Or,
        Op::BitwiseXor => Xor,
        Op::ShiftLeftLogical => ShiftLeft,
        Op::ShiftRightLogical => ShiftRight(Unsigned),
        Op::ShiftRightArithmetic => ShiftRight(Signed),
        Op::IAdd => Add(Signed),
        Op::ISub => Subtract(Signed),
        Op::IMul => Multiply(Signed),
        Op::SDiv => Divide(Signed),
        Op::UDiv => Divide(Unsigned),
        // Vulkan leaves both undefined for negative operands, and for the rest they are the same.
        Op::SMod | Op::SRem => Modulo(Signed),
        Op::UMod => Modulo(Unsigned),
        Op::FAdd => Add(Float),
        Op::FSub => Subtract(Float),
        Op::FMul => Multiply(Float),
        Op::FDiv => Divide(Float),
        _ => return None,
    })
}
