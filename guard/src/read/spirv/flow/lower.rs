//! Turns instructions into nodes. A value that the analyses do not need becomes an unknown.

use spirv::{GlslStd450Op as Glsl, Op};

use super::ImageRead;
use super::control::{Builder, State};
use super::graph::Binary::{self, *};
use super::graph::NumberKind::{self, Float, Signed, Unsigned};
use super::graph::{Choice, FALSE, Id, Node, SourceLine};
use super::memory::MEMORY_VERSION;
use crate::read::spirv::Instruction;

/// The longest vector that is followed component by component.
const MAX_COMPONENTS: u32 = 4;

impl<'a> Builder<'a> {
    /// Lowers any instruction except a call or a block's terminator.
    pub fn execute(&mut self, instruction: Instruction<'a>, state: &mut State) {
        let word = |index| instruction.word(index);
        let op = instruction.op();
        match op {
            Op::Phi => return,
            Op::Line => {
                self.graph.current_place = SourceLine { file: word(0), line: word(1) };
                return;
            }
            Op::Store | Op::CopyMemory => {
                let target = self.value(word(0));
                let source = self.value(word(1));
                let value = if op == Op::Store { source } else { self.load(source, state) };
                return self.store(target, value, state);
            }
            Op::ControlBarrier | Op::MemoryBarrier => {
                state.cells[MEMORY_VERSION] = self.graph.unknown();
                return;
            }
            _ if reads_texels(op) => {
                let call_stack = self.call_stack.iter().copied().chain([self.graph.current_place]).collect();
                let image = self.value(word(2));
                self.program.reads.push(ImageRead { image, reached: state.reached, call_stack });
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
            // Most of a shader is arithmetic on float vectors, and no index or gate depends on it.
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv if ty.is(Op::TypeVector) => return None,
            _ => self.componentwise(instruction, ty, state)?,
        })
    }

    /// Lowers an operation that applies to each component of its operands separately.
    fn componentwise(&mut self, instruction: Instruction<'a>, ty: Instruction<'a>, state: &State) -> Option<Id> {
        let word = |index| instruction.word(index);
        let op = instruction.op();
        let glsl = Glsl::from_u32(word(3)).filter(|_| op == Op::ExtInst && self.module.is_glsl_set(word(2)));
        let first_operand = if op == Op::ExtInst { 4 } else { 2 };
        let count = if ty.is(Op::TypeVector) { component_count(ty)? } else { 1 };
        // The graph models only booleans and 32-bit numbers. A selection is right for any type.
        let is_modelled = |ty: Instruction<'_>| self.is_32_bits(ty) || self.scalar_of(ty).is(Op::TypeBool);
        let operands_are_modelled =
            instruction.words_from(first_operand).iter().all(|&id| self.type_of(id).is_some_and(is_modelled));
        if op != Op::Select && !(is_modelled(ty) && operands_are_modelled) {
            return None;
        }
        let mut parts = Vec::new();
        for component in 0..count {
            let operands = [0, 1, 2].map(|index| self.component(word(first_operand + index), component));
            parts.push(match glsl {
                Some(glsl) => self.built_in(glsl, operands)?,
                None => self.operation(op, operands, state)?,
            });
        }
        Some(if count == 1 { parts[0] } else { self.graph.add(Node::Composite(parts)) })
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
        if let Some(Comparison { op, swapped, negated }) = comparison(op) {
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
                let if_true = Choice { condition: graph.guard(state.reached, a), value: b };
                let if_false = Choice { condition: graph.guard(state.reached, otherwise), value: c };
                graph.phi(vec![if_true, if_false])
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
            // The two differ only for negative numbers, whose conversion the analysis treats as unknown.
            let value = self.graph.add(Node::Convert { from: Float, to: Signed, value: a });
            return Some(self.graph.add(Node::Convert { from: Signed, to: Float, value }));
        }
        let mut clamp = |number: NumberKind| {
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

/// A comparison in terms of "equal" or "less".
struct Comparison {
    op: Binary,
    /// Whether the operands change places.
    swapped: bool,
    negated: bool,
}

/// Floats are assumed not to be NaN, as Vulkan lets a compiler assume.
fn comparison(op: Op) -> Option<Comparison> {
    let plain = |op| Comparison { op, swapped: false, negated: false };
    let not = |op| Comparison { negated: true, ..plain(op) };
    let greater = |number| Comparison { swapped: true, ..plain(Less(number)) };
    let at_most = |number| Comparison { negated: true, ..greater(number) };
    Some(match op {
        Op::IEqual => plain(Equal(Signed)),
        Op::INotEqual => not(Equal(Signed)),
        Op::LogicalEqual => not(Xor),
        Op::LogicalNotEqual => plain(Xor),
        Op::FOrdEqual | Op::FUnordEqual => plain(Equal(Float)),
        Op::FOrdNotEqual | Op::FUnordNotEqual => not(Equal(Float)),
        Op::SLessThan => plain(Less(Signed)),
        Op::SGreaterThan => greater(Signed),
        Op::SGreaterThanEqual => not(Less(Signed)),
        Op::SLessThanEqual => at_most(Signed),
        Op::ULessThan => plain(Less(Unsigned)),
        Op::UGreaterThan => greater(Unsigned),
        Op::UGreaterThanEqual => not(Less(Unsigned)),
        Op::ULessThanEqual => at_most(Unsigned),
        Op::FOrdLessThan | Op::FUnordLessThan => plain(Less(Float)),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => greater(Float),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => not(Less(Float)),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => at_most(Float),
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
