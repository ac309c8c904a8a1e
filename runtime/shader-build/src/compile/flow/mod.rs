//! A taint analysis: which inputs can affect each result of a hook, through data flow or control flow.
//!
//! The hook is interpreted on sets of inputs in place of numbers. Both sides of each branch are taken, a loop repeats
//! until a fixed point, and a function is analysed again for each call. Whatever is computed or stored in a block also
//! depends on the conditions that decide whether that block runs.
//!
//! A derivative reads the same variable in neighbouring pixels, which has the same inputs there.

mod control;
mod operations;
mod value;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use rspirv::dr::{Block, Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

use self::control::{ControlFlow, terminator};
use self::value::{Part, Value, filled, join, tainted};

pub(super) use self::value::{Source, Sources};
use super::Error;
use super::code::{Code, id, ids};

/// The limit on instructions interpreted and variables joined. Loops that are nested through calls multiply the work.
const MAX_WORK: usize = 1 << 25;

pub(super) struct Flow {
    /// The sources of each leaf of the hook's argument, once it has returned.
    pub results: Vec<Sources>,
    /// What decides whether it discards, if it can.
    pub discard: Option<Sources>,
}

pub(super) fn analyse(code: &Code) -> Result<Flow, Error> {
    let mut memory = Memory::new();
    for global in code.variables() {
        let Some(variable) = global.result_id else { continue };
        let is_input = variable == code.value || global.operands[0] != Operand::StorageClass(StorageClass::Private);
        let sources = |leaf| if is_input { Sources::one(Source { variable, leaf }) } else { Sources::default() };
        memory.insert(variable, (0..code.leaves(pointee(code, variable))).map(sources).collect());
    }
    let mut analysis = Analysis { code, controls: HashMap::new(), discard: None, work: 0 };
    let returned = analysis.call(code.main, Frame::new(code), memory, &Sources::default())?;
    let never = || filled(code.leaves(pointee(code, code.value)), &Sources::default());
    let results = returned.map_or_else(never, |(memory, _)| memory[&code.value].clone());
    Ok(Flow { results: results.to_vec(), discard: analysis.discard })
}

/// What each variable holds. GLSL has no recursion, so a variable's id names it.
type Memory = BTreeMap<Word, Value>;

/// The memory after a function, and its result.
type Returned = (Memory, Value);

/// The values and pointers of one call of a function.
struct Frame<'a> {
    code: &'a Code,
    values: HashMap<Word, Value>,
    pointers: HashMap<Word, (Word, Part)>,
    /// Whether any set has grown in this pass over the blocks.
    grew: bool,
}

impl<'a> Frame<'a> {
    fn new(code: &'a Code) -> Self {
        Self { code, values: HashMap::new(), pointers: HashMap::new(), grew: false }
    }

    /// Returns a value's sources. A constant has none, and nor does a value that a later block has yet to compute.
    fn value(&self, id: Word) -> Value {
        let leaves = || self.code.definition(id).result_type.map_or(0, |ty| self.code.leaves(ty));
        self.values.get(&id).cloned().unwrap_or_else(|| filled(leaves(), &Sources::default()))
    }

    fn sources(&self, id: Word) -> Sources {
        Sources::all(&*self.value(id))
    }

    /// Returns the variable that a pointer points into, and the part. A pointer that is neither a parameter nor an
    /// access chain is a whole variable.
    fn pointer(&self, id: Word) -> (Word, Part) {
        self.pointers.get(&id).cloned().unwrap_or_else(|| (id, Part::whole(self.code, pointee(self.code, id))))
    }

    fn define(&mut self, id: Word, value: Value) {
        self.grew |= self.values.insert(id, value.clone()) != Some(value);
    }
}

struct Analysis<'a> {
    code: &'a Code,
    controls: HashMap<Word, Rc<ControlFlow>>,
    discard: Option<Sources>,
    work: usize,
}

impl<'a> Analysis<'a> {
    /// Interprets a call. `called_if` holds the sources of whether it happens. Returns `None` if it always discards.
    fn call(
        &mut self,
        function: Word,
        mut frame: Frame<'a>,
        memory: Memory,
        called_if: &Sources,
    ) -> Result<Option<Returned>, Error> {
        let blocks = &self.code.function(function).blocks;
        let control = self.control(function)?;
        let callers: Vec<Word> = memory.keys().copied().collect();
        let mut entries: Vec<Option<Memory>> = vec![None; blocks.len()];
        entries[0] = Some(memory);
        // For each block, the sources of whether it runs, and the sources of which successor it takes.
        let mut runs_if = vec![called_if.clone(); blocks.len()];
        let mut branch_sources = runs_if.clone();
        let mut returned: Option<Returned> = None;
        loop {
            frame.grew = false;
            for (index, block) in blocks.iter().enumerate() {
                let Some(memory) = entries[index].clone() else { continue };
                run_phis(block, &mut frame, |label| &branch_sources[control.index_of[&label]]);
                let Some(mut memory) = self.run(block, &mut frame, memory, &runs_if[index])? else { continue };
                let end = terminator(block);
                let chosen_by = ids(end).next().map(|first| frame.sources(first)).unwrap_or_default();
                frame.grew |= grow(&mut branch_sources[index], &runs_if[index].union(&chosen_by));
                self.spend(control.dependents[index].len() + memory.len())?;
                for &dependent in &control.dependents[index] {
                    frame.grew |= grow(&mut runs_if[dependent], &branch_sources[index]);
                }
                for &next in &control.successors[index] {
                    let joined = entries[next].as_ref().map_or_else(|| memory.clone(), |old| join_memory(old, &memory));
                    frame.grew |= entries[next].as_ref() != Some(&joined);
                    entries[next] = Some(joined);
                }
                match end.class.opcode {
                    Op::TerminateInvocation => _ = grow(self.discard.get_or_insert_default(), &runs_if[index]),
                    Op::Return | Op::ReturnValue => {
                        memory.retain(|variable, _| callers.binary_search(variable).is_ok());
                        let result =
                            ids(end).next().map(|id| tainted(&frame.value(id), &runs_if[index])).unwrap_or_default();
                        returned = Some(match returned {
                            Some((old, old_result)) => (join_memory(&old, &memory), join(&old_result, &result)),
                            None => (memory, result),
                        });
                    }
                    _ => {}
                }
            }
            if !(control.has_back_edge && frame.grew) {
                return Ok(returned);
            }
        }
    }

    /// Interprets a block up to its terminator. Returns `None` if a call in it never returns.
    fn run(
        &mut self,
        block: &Block,
        frame: &mut Frame<'a>,
        mut memory: Memory,
        runs_if: &Sources,
    ) -> Result<Option<Memory>, Error> {
        let code = self.code;
        self.spend(block.instructions.len())?;
        for instruction in &block.instructions {
            if instruction.class.opcode == Op::Store {
                let (variable, part) = frame.pointer(id(instruction, 0));
                let stored = part.write(&memory[&variable], &tainted(&frame.value(id(instruction, 1)), runs_if));
                memory.insert(variable, stored);
            }
            if instruction.class.opcode == Op::DemoteToHelperInvocation {
                grow(self.discard.get_or_insert_default(), runs_if);
            }
            let Some((result, ty)) = instruction.result_id.zip(instruction.result_type) else { continue };
            let value = match instruction.class.opcode {
                Op::Phi => continue,
                // An initialiser is a constant.
                Op::Variable => {
                    memory.insert(result, filled(code.leaves(pointee(code, result)), &Sources::default()));
                    continue;
                }
                Op::AccessChain => {
                    let (variable, base) = frame.pointer(id(instruction, 0));
                    let step = |part: Part, index| part.step(code, code.constant(index), &frame.sources(index));
                    let part = ids(instruction).skip(1).fold(base, step);
                    frame.pointers.insert(result, (variable, part));
                    continue;
                }
                Op::Load => {
                    let (variable, part) = frame.pointer(id(instruction, 0));
                    part.read(&memory[&variable], code.leaves(ty))
                }
                Op::FunctionCall => {
                    let callee = arguments(instruction, frame);
                    let Some((after, result)) = self.call(id(instruction, 0), callee, memory, runs_if)? else {
                        return Ok(None);
                    };
                    memory = after;
                    result
                }
                _ => operations::result(code, instruction, ty, |operand| frame.value(operand)),
            };
            frame.define(result, tainted(&value, runs_if));
        }
        Ok(Some(memory))
    }

    fn control(&mut self, function: Word) -> Result<Rc<ControlFlow>, Error> {
        if !self.controls.contains_key(&function) {
            self.controls.insert(function, Rc::new(ControlFlow::new(self.code, self.code.function(function))?));
        }
        Ok(self.controls[&function].clone())
    }

    fn spend(&mut self, work: usize) -> Result<(), Error> {
        self.work += work;
        if self.work > MAX_WORK {
            Err(self.code.refuse("its loops and calls are too deeply nested to analyse"))
        } else {
            Ok(())
        }
    }
}

/// Interprets a block's phis. A phi also depends on whatever chose the edge that led to it.
fn run_phis<'s>(block: &Block, frame: &mut Frame<'_>, branch_sources: impl Fn(Word) -> &'s Sources) {
    for phi in block.instructions.iter().filter(|instruction| instruction.class.opcode == Op::Phi) {
        let choice =
            |pair: &[Operand]| tainted(&frame.value(pair[0].unwrap_id_ref()), branch_sources(pair[1].unwrap_id_ref()));
        let chosen = phi.operands.chunks_exact(2).map(choice).reduce(|one, other| join(&one, &other));
        phi.result_id.zip(chosen).into_iter().for_each(|(id, value)| frame.define(id, value));
    }
}

/// The frame that a call starts with.
fn arguments<'a>(call: &Instruction, caller: &Frame<'a>) -> Frame<'a> {
    let mut callee = Frame::new(caller.code);
    let parameters = caller.code.function(id(call, 0)).parameters.iter().flat_map(|parameter| parameter.result_id);
    for (parameter, argument) in parameters.zip(ids(call).skip(1)) {
        match caller.code.pointee(argument) {
            Some(_) => _ = callee.pointers.insert(parameter, caller.pointer(argument)),
            None => callee.define(parameter, caller.value(argument)),
        }
    }
    callee
}

/// Joins two memories. Both have the same variables, since a function declares all of its own in its first block.
fn join_memory(one: &Memory, other: &Memory) -> Memory {
    one.iter().map(|(variable, value)| (*variable, join(value, &other[variable]))).collect()
}

/// Adds sources to a set, and returns whether it grew.
fn grow(sources: &mut Sources, more: &Sources) -> bool {
    let grown = sources.union(more);
    std::mem::replace(sources, grown) != *sources
}

fn pointee(code: &Code, pointer: Word) -> Word {
    code.pointee(pointer).expect("it is a pointer")
}
