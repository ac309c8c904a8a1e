//! Variables, addresses, loads and stores.

use std::collections::HashMap;

use shaderpact_contract::BlockKind;
use spirv::{BuiltIn, Decoration, GlslStd450Op, Op, StorageClass};

use super::cells::Cells;
use super::control::{Builder, State};
use super::graph::{Binary, Choice, FALSE, Id, Node, NumberKind, TRUE};
use super::{ArrayAccess, ArrayName};
use crate::read::spirv::Instruction;

/// The cell that holds the version of all memory that is not tracked. It changes with each write, so two loads give the
/// same node only if no write lies between them.
pub(super) const MEMORY_VERSION: usize = 0;
/// A computed index into a local table of up to this many entries is known to give one of them.
const MAX_TABLE: usize = 32;
/// How many indices an access may have. The specification allows 255.
const MAX_INDICES: usize = 255;

impl<'a> Builder<'a> {
    /// Defines the constants and global variables, and returns the state in which an entry point starts.
    pub fn declare_globals(&mut self) -> State {
        let mut state = State { reached: TRUE, cells: Cells::default() };
        state.cells.push(self.graph.unknown());
        for instruction in self.declarations.globals() {
            let is_32_bits = || self.declarations.definition(instruction.word(0)).filter(|ty| ty.word(1) == 32);
            let value = match instruction.op() {
                Op::Variable if instruction.word(2) == StorageClass::Private as u32 => {
                    self.declare_local(instruction, &mut state)
                }
                Op::Variable | Op::UntypedVariableKHR => self.graph.add(Node::Global(instruction.word(1))),
                Op::ConstantTrue => TRUE,
                Op::ConstantFalse | Op::ConstantNull => FALSE,
                Op::Constant => match is_32_bits().map(Instruction::op) {
                    Some(Op::TypeInt) => self.graph.int(instruction.word(2)),
                    Some(Op::TypeFloat) => self.graph.add(Node::Float(instruction.word(2))),
                    _ => self.graph.unknown(),
                },
                Op::ConstantComposite | Op::SpecConstantComposite => self.construct(instruction),
                // A pipeline may give a specialisation constant any value.
                op if op.is_constant() || op == Op::Undef => self.graph.unknown(),
                _ => continue,
            };
            self.define(instruction, value);
        }
        self.count_invocations();
        state
    }

    /// Records how many values each built-in that numbers a workgroup's invocations takes.
    fn count_invocations(&mut self) {
        // Entry points may share a variable. Its count is then known only if their workgroups agree.
        let mut counts: HashMap<Id, Option<u32>> = HashMap::new();
        for entry in self.module.entry_points() {
            let Some(axes) = self.module.workgroup(entry) else { continue };
            let size = axes.map(|axis| axis.specialized.is_none().then_some(axis.size));
            for variable in self.declarations.interface(entry) {
                for (value, count) in self.invocation_numbers(variable.word(1), size) {
                    let agreed = counts.entry(value).or_insert(count);
                    *agreed = agreed.filter(|_| *agreed == count);
                }
            }
        }
        self.program.invocation_counts = counts.into_iter().filter_map(|(id, count)| Some((id, count?))).collect();
    }

    /// If a variable numbers the invocations of a workgroup of `size`, each of its scalars with its count of values.
    fn invocation_numbers(&mut self, variable: u32, size: [Option<u32>; 3]) -> Vec<(Id, Option<u32>)> {
        let pointer = self.graph.add(Node::Global(variable));
        let whole = self.graph.add(Node::Load { pointer, memory_version: TRUE });
        match self.declarations.decoration(variable, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            Some(BuiltIn::LocalInvocationId) => {
                (0..).zip(size).map(|(axis, count)| (self.graph.extract(whole, axis), count)).collect()
            }
            Some(BuiltIn::LocalInvocationIndex) => {
                vec![(whole, size.iter().try_fold(1, |all: u32, &count| all.checked_mul(count?)))]
            }
            _ => vec![],
        }
    }

    pub fn declare_local(&mut self, variable: Instruction<'_>, state: &mut State) -> Id {
        let cell = state.cells.push(self.value(variable.word(3)));
        self.graph.add(Node::Local(cell))
    }

    /// Follows an access chain, and records each index into an array of fixed length.
    pub fn access(&mut self, chain: Instruction<'_>, state: &State) -> Id {
        let declarations = self.declarations;
        let mut pointer = self.value(chain.word(2));
        let mut ty = self.type_of(chain.word(2)).and_then(|pointer| declarations.definition(pointer.word(2)));
        let mut array = ArrayName::Variable(chain.word(2));
        for &operand in chain.words_from(3).iter().take(MAX_INDICES) {
            let index = self.value(operand);
            pointer = self.graph.add(Node::Element(pointer, index));
            let Some(outer) = ty else { continue };
            let mut member = 0;
            if outer.is(Op::TypeStruct) {
                member = self.graph.constant(index).unwrap_or(0);
                array = ArrayName::Member { of: outer.word(0), index: member };
            } else if outer.is(Op::TypeArray)
                && let Some(length) = declarations.default_value(outer.word(2))
            {
                let is_specialized = !declarations.definition(outer.word(2)).is_some_and(|id| id.is(Op::Constant));
                self.program.array_accesses.push(ArrayAccess {
                    index,
                    reached: state.reached,
                    time: self.graph.time(),
                    array,
                    length,
                    is_specialized,
                    place: self.graph.current_place,
                });
            }
            ty = declarations.definition(outer.word(1 + member as usize));
        }
        pointer
    }

    pub fn load(&mut self, pointer: Id, state: &State) -> Id {
        let (root, path) = self.graph.path(pointer);
        let memory_version = match self.graph[root] {
            Node::Local(cell) => {
                let whole = state.cells.get(cell).unwrap_or_else(|| self.graph.unknown());
                return path.into_iter().fold(whole, |value, index| self.part(value, index, state));
            }
            Node::Global(variable) if self.is_read_only(variable) => TRUE,
            _ => state.cells[MEMORY_VERSION],
        };
        self.graph.add(Node::Load { pointer, memory_version })
    }

    fn is_read_only(&self, variable: u32) -> bool {
        use StorageClass::{Input, PushConstant, Uniform, UniformConstant};
        match self.declarations.definition(variable).and_then(|variable| StorageClass::from_u32(variable.word(2))) {
            Some(Input | PushConstant | UniformConstant) => true,
            // Before SPIR-V 1.3, storage buffers were of this class too.
            Some(Uniform) => self
                .module
                .bound_blocks()
                .any(|bound| bound.variable == variable && bound.block.kind == BlockKind::Uniform),
            _ => false,
        }
    }

    /// A part of a composite, at an index that need not be constant.
    pub fn part(&mut self, composite: Id, index: Id, state: &State) -> Id {
        match (self.graph.constant(index), &self.graph[composite]) {
            (Some(index), _) => self.graph.extract(composite, index),
            (None, &Node::Load { pointer, memory_version }) => {
                let pointer = self.graph.add(Node::Element(pointer, index));
                self.graph.add(Node::Load { pointer, memory_version })
            }
            (None, Node::Composite(parts)) if parts.len() <= MAX_TABLE => {
                let mut choices = Vec::new();
                for (position, value) in (0..).zip(parts.clone()) {
                    let position = self.graph.int(position);
                    let chosen = self.graph.binary(Binary::Equal(NumberKind::Signed), index, position);
                    choices.push(Choice { condition: self.graph.guard(state.reached, chosen), value });
                }
                self.graph.phi(choices)
            }
            _ => self.graph.unknown(),
        }
    }

    pub fn store(&mut self, pointer: Id, value: Id, state: &mut State) {
        let (root, path) = self.graph.path(pointer);
        match self.graph[root] {
            Node::Local(cell) if cell < state.cells.len() => {
                let path: Vec<_> = path.into_iter().map(|index| self.graph.constant(index)).collect();
                state.cells[cell] = self.replace(state.cells[cell], &path, value);
            }
            _ => state.cells[MEMORY_VERSION] = self.graph.unknown(),
        }
    }

    /// A composite with the part at `path` replaced. An index that is not constant makes all that it could reach
    /// unknown.
    pub fn replace(&mut self, composite: Id, path: &[Option<u32>], value: Id) -> Id {
        match path {
            [] => value,
            [Some(index), rest @ ..] if rest.len() < MAX_INDICES => {
                let part = if rest.is_empty() { composite } else { self.graph.extract(composite, *index) };
                let part = self.replace(part, rest, value);
                self.graph.insert(composite, *index, part)
            }
            _ => self.graph.unknown(),
        }
    }

    /// The operands through which an instruction may write. For an atomic or an extension's instruction, that is any of
    /// them.
    pub fn written_pointers(&self, instruction: Instruction<'a>) -> &'a [u32] {
        match instruction.op() {
            Op::Store | Op::CopyMemory => instruction.operands.get(..1).unwrap_or_default(),
            Op::FunctionCall => instruction.words_from(3),
            Op::ExtInst => match GlslStd450Op::from_u32(instruction.word(3)) {
                Some(GlslStd450Op::Modf | GlslStd450Op::Frexp) if self.module.is_glsl_set(instruction.word(2)) => {
                    instruction.words_from(5)
                }
                _ => &[],
            },
            op if (Op::AtomicStore..=Op::AtomicXor).contains(&op) || op > Op::PtrDiff || op == Op::Nop => {
                instruction.operands
            }
            _ => &[],
        }
    }
}
