//! An index of a module's declarations, made in one pass.

use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::{EntryPoint, HEADER_WORDS, Instruction, ModuleError};

/// The universal limit of the specification, section 2.17.
const MAX_ID_BOUND: usize = 4_194_303;
/// How deep a specialisation constant's expression is followed.
const MAX_EXPRESSION_DEPTH: u32 = 8;

/// What is known of one id. Zero means "none" in both fields, since word 0 is the magic number and annotation 0 is a
/// placeholder.
#[derive(Clone, Copy, Debug, Default)]
struct IdEntry {
    /// The word at which its defining instruction starts.
    definition: u32,
    /// An index into [`Declarations::annotations`].
    last_annotation: u32,
}

/// An `OpName` or a decoration. Those of one id form a linked list, from the last to the first.
#[derive(Clone, Copy, Debug, Default)]
struct Annotation {
    at: u32,
    previous: u32,
}

/// Finds the definition, names and decorations of each global id.
#[derive(Clone, Debug)]
pub(crate) struct Declarations {
    pub words: Vec<u32>,
    pub entry_points: Vec<EntryPoint>,
    ids: Vec<IdEntry>,
    annotations: Vec<Annotation>,
    /// The word at which each global variable is declared.
    variables: Vec<u32>,
    /// The word at which each pointer type of the `PhysicalStorageBuffer` class is declared.
    addresses: Vec<u32>,
    /// Where the first function starts.
    first_function: usize,
}

impl Declarations {
    pub fn read(words: Vec<u32>) -> Result<Self, ModuleError> {
        if words.first() != Some(&spirv::MAGIC_NUMBER) {
            return Err(ModuleError::Foreign);
        }
        if words.len() <= HEADER_WORDS {
            return Err(ModuleError::Truncated("it ends before its first instruction"));
        }
        if words[1] >> 16 != 1 {
            return Err(ModuleError::Malformed { byte: 4, what: "its version is not 1.x" });
        }
        let bound = words[3] as usize;
        if bound > MAX_ID_BOUND {
            return Err(ModuleError::TooLarge { limit: MAX_ID_BOUND, what: "ids" });
        }
        let mut annotations = Vec::with_capacity(128);
        annotations.push(Annotation::default());
        let ids = vec![IdEntry::default(); bound];
        let mut index = Self {
            words: vec![],
            entry_points: vec![],
            ids,
            annotations,
            variables: vec![],
            addresses: vec![],
            first_function: 0,
        };
        index.first_function = index.read_globals(&words)?;
        index.read_functions(&words)?;
        index.words = words;
        Ok(index)
    }

    /// Indexes the instructions before the first function, and returns where that starts.
    fn read_globals(&mut self, words: &[u32]) -> Result<usize, ModuleError> {
        let mut at = HEADER_WORDS;
        while at < words.len() {
            let instruction = checked_instruction(words, at)?;
            match instruction.op() {
                Op::Function | Op::GraphARM => return Ok(at),
                Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate => {
                    let next = self.annotations.len() as u32;
                    let previous = std::mem::replace(&mut self.entry(instruction, 0)?.last_annotation, next);
                    self.annotations.push(Annotation { at: at as u32, previous });
                }
                Op::EntryPoint => self.entry_points.push(EntryPoint {
                    name: instruction.string(2),
                    model: ExecutionModel::from_u32(instruction.word(0)),
                    function: instruction.word(1),
                    at,
                }),
                Op::Variable | Op::UntypedVariableKHR => {
                    self.define(instruction, 1)?;
                    self.variables.push(at as u32);
                }
                Op::GroupDecorate | Op::GroupMemberDecorate => {
                    let what = "decoration groups are deprecated; remove them with `spirv-opt --flatten-decorations`";
                    return Err(instruction.malformed(what));
                }
                Op::TypeForwardPointer => {}
                Op::TypePointer if instruction.word(1) == StorageClass::PhysicalStorageBuffer as u32 => {
                    self.define(instruction, 0)?;
                    self.addresses.push(at as u32);
                }
                Op::String | Op::ExtInstImport => self.define(instruction, 0)?,
                op if op.is_type() => self.define(instruction, 0)?,
                op if op.is_constant() => self.define(instruction, 1)?,
                _ => {}
            }
            at = instruction.end();
        }
        Err(ModuleError::Truncated("it ends before its first function"))
    }

    /// Finds the functions, so that a file cut anywhere, even between two of them, is refused.
    fn read_functions(&mut self, words: &[u32]) -> Result<(), ModuleError> {
        let mut called: Vec<u32> = self.entry_points.iter().map(|entry| entry.function).collect();
        let mut at = self.first_function;
        let mut in_function = false;
        while at < words.len() {
            let instruction = checked_instruction(words, at)?;
            if instruction.is(Op::Function) || instruction.is(Op::GraphARM) {
                if std::mem::replace(&mut in_function, true) {
                    return Err(instruction.malformed("a function starts inside another"));
                }
                self.define(instruction, 1)?;
            } else if instruction.is(Op::FunctionEnd) || instruction.is(Op::GraphEndARM) {
                in_function = false;
            } else if instruction.is(Op::FunctionCall) {
                called.push(instruction.word(2));
            }
            at = instruction.end();
        }
        let is_function =
            |&id: &u32| self.ids.get(id as usize).is_some_and(|e| e.definition as usize >= self.first_function);
        if in_function {
            return Err(ModuleError::Truncated("its last function has no end"));
        }
        if !called.iter().all(is_function) {
            return Err(ModuleError::Truncated("a function that it calls is missing"));
        }
        Ok(())
    }

    fn entry(&mut self, instruction: Instruction<'_>, operand: usize) -> Result<&mut IdEntry, ModuleError> {
        let id = instruction.word(operand) as usize;
        self.ids.get_mut(id).filter(|_| id != 0).ok_or_else(|| instruction.malformed("an id is out of bounds"))
    }

    fn define(&mut self, instruction: Instruction<'_>, operand: usize) -> Result<(), ModuleError> {
        match std::mem::replace(&mut self.entry(instruction, operand)?.definition, instruction.at as u32) {
            0 => Ok(()),
            _ => Err(instruction.malformed("an id is defined twice")),
        }
    }

    /// One more than the largest id.
    pub fn bound(&self) -> usize {
        self.ids.len()
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> impl Iterator<Item = Instruction<'_>> {
        Instruction::all(&self.words[..self.first_function], HEADER_WORDS)
    }

    /// The instructions of every function.
    pub fn code(&self) -> impl Iterator<Item = Instruction<'_>> {
        Instruction::all(&self.words, self.first_function)
    }

    /// The instructions of a function, from its `OpFunction` to just before its `OpFunctionEnd`.
    pub fn function(&self, id: u32) -> impl Iterator<Item = Instruction<'_>> {
        let start = self.definition(id).filter(|first| first.is(Op::Function));
        Instruction::all(&self.words, start.map_or(self.words.len(), |first| first.at))
            .take_while(|instruction| !instruction.is(Op::FunctionEnd))
    }

    /// The global variables.
    pub fn variables(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.variables.iter().filter_map(|&at| Instruction::at(&self.words, at as usize))
    }

    /// The pointer types that are device addresses.
    pub fn addresses(&self) -> impl DoubleEndedIterator<Item = Instruction<'_>> {
        self.addresses.iter().filter_map(|&at| Instruction::at(&self.words, at as usize))
    }

    /// The variables that an entry point lists as its interface.
    pub fn interface(&self, entry: &EntryPoint) -> impl Iterator<Item = Instruction<'_>> {
        let listed = Instruction::at(&self.words, entry.at).map(|list| list.words_from(2 + list.string_words(2)));
        listed.unwrap_or_default().iter().filter_map(|&id| self.definition(id))
    }

    /// The instruction that defines a type, constant, string, global variable or function.
    pub fn definition(&self, id: u32) -> Option<Instruction<'_>> {
        let at = self.ids.get(id as usize)?.definition as usize;
        Instruction::at(&self.words, at).filter(|_| at != 0)
    }

    /// The type of what a variable holds.
    pub fn pointee(&self, variable: Instruction<'_>) -> Option<Instruction<'_>> {
        match variable.op() {
            Op::UntypedVariableKHR => self.definition(variable.word(3)),
            _ => self.definition(self.definition(variable.word(0))?.word(2)),
        }
    }

    /// The names and decorations of an id and of its members, last first.
    pub fn annotations(&self, id: u32) -> impl Iterator<Item = Instruction<'_>> {
        let annotation = |index: u32| (index != 0).then(|| self.annotations[index as usize]);
        let last = self.ids.get(id as usize).and_then(|entry| annotation(entry.last_annotation));
        std::iter::successors(last, move |later| annotation(later.previous))
            .filter_map(|annotation| Instruction::at(&self.words, annotation.at as usize))
    }

    /// The name of an id, which is empty in a stripped module.
    pub fn name(&self, id: u32) -> String {
        self.annotations(id)
            .find(|annotation| annotation.is(Op::Name))
            .map(|annotation| annotation.string(1))
            .unwrap_or_default()
    }

    /// The value of a decoration, which is 0 for one that takes none.
    pub fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.annotations(id)
            .find(|annotation| annotation.is(Op::Decorate) && annotation.word(1) == decoration as u32)
            .map(|annotation| annotation.word(2))
    }

    /// The value of an integer constant, with every specialisation constant at its default.
    pub fn default_value(&self, id: u32) -> Option<u32> {
        self.evaluate(id, MAX_EXPRESSION_DEPTH)
    }

    fn evaluate(&self, id: u32, depth: u32) -> Option<u32> {
        let constant = self.definition(id)?;
        let operand = |index| self.evaluate(constant.word(index), depth.checked_sub(1)?);
        let signed = |op: fn(i32, i32) -> Option<i32>| Some(op(operand(3)? as i32, operand(4)? as i32)? as u32);
        match constant.op() {
            Op::Constant | Op::SpecConstant => Some(constant.word(2)).filter(|_| constant.word(3) == 0),
            Op::ConstantNull => Some(0),
            Op::SpecConstantOp => match Op::from_u32(constant.word(2))? {
                Op::IAdd => Some(operand(3)?.wrapping_add(operand(4)?)),
                Op::ISub => Some(operand(3)?.wrapping_sub(operand(4)?)),
                Op::IMul => Some(operand(3)?.wrapping_mul(operand(4)?)),
                Op::UDiv => operand(3)?.checked_div(operand(4)?),
                Op::UMod => operand(3)?.checked_rem(operand(4)?),
                Op::SDiv => signed(i32::checked_div),
                Op::SRem => signed(i32::checked_rem),
                Op::SMod => signed(|a, b| a.checked_rem(b)?.checked_add(b)?.checked_rem(b)),
                Op::ShiftLeftLogical => operand(3)?.checked_shl(operand(4)?),
                Op::ShiftRightLogical => operand(3)?.checked_shr(operand(4)?),
                Op::ShiftRightArithmetic => signed(|a, b| a.checked_shr(b as u32)),
                Op::CompositeExtract => {
                    let part = self.definition(constant.word(3))?.word(2 + constant.word(4) as usize);
                    self.evaluate(part, depth.checked_sub(1)?)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// The instruction at word `at`, or why its length is invalid.
#[inline]
fn checked_instruction(words: &[u32], at: usize) -> Result<Instruction<'_>, ModuleError> {
    Instruction::at(words, at).ok_or_else(|| match words[at] >> 16 {
        0 => ModuleError::Malformed { byte: at * 4, what: "an instruction has no length" },
        _ => ModuleError::Truncated("its last instruction runs past the end of the file"),
    })
}
