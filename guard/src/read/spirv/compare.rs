//! Compares the code of two modules, whatever their ids and their debug information.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, ExecutionMode, Op};

use super::{Instruction, Module};

/// Compilers fold floats at different precisions, so a relative difference below this is no evidence of an edit.
const FOLDING_ERROR: f32 = 1e-3;

/// How the code of one module relates to that of another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CodeComparison {
    Same,
    /// The instructions are the same, but a constant differs. These are its values in this module and in the other.
    ConstantDiffers(String, String),
    /// The code differs, which another source, another compiler or an optimiser may have caused.
    Different,
}

impl Module {
    /// Compares what the entry points run, with every type, constant and variable that it reaches.
    pub(crate) fn compare_code(&self, other: &Self) -> CodeComparison {
        let mut pairing = Pairing::new([self, other]);
        match (pairing.pair_all(), pairing.other_number) {
            (Some(()), Some((own, other))) => CodeComparison::ConstantDiffers(own, other),
            (Some(()), None) if !pairing.differs_by_rounding => CodeComparison::Same,
            _ => CodeComparison::Different,
        }
    }

    /// The instructions of a function, without debug information.
    fn code(&self, function: u32) -> Vec<Instruction<'_>> {
        let is_debug_set = |set: Instruction<'_>| set.string(1).starts_with("NonSemantic.Shader.DebugInfo");
        let is_debug = |instruction: &Instruction<'_>| match instruction.op() {
            Op::Line | Op::NoLine => true,
            Op::ExtInst => self.declarations.definition(instruction.word(2)).is_some_and(is_debug_set),
            _ => false,
        };
        self.declarations.function(function).filter(|instruction| !is_debug(instruction)).collect()
    }

    /// The decorations of an id, without those that versions of glslang place differently.
    fn decorations(&self, id: u32) -> Vec<&[u32]> {
        use Decoration::{NonReadable, NonWritable, Restrict};
        let is_stable = |kind: u32| ![NonReadable, NonWritable, Restrict].iter().any(|&other| other as u32 == kind);
        let annotations = self.declarations.annotations(id).filter(|annotation| match annotation.op() {
            Op::Decorate => is_stable(annotation.word(1)),
            Op::MemberDecorate => is_stable(annotation.word(2)),
            _ => false,
        });
        sorted(annotations.map(|annotation| annotation.words_from(1)))
    }

    /// The execution modes, except the workgroup size, which compilers express in two ways.
    fn modes(&self) -> Vec<&[u32]> {
        let modes = self.declarations.globals().filter(|mode| mode.is(Op::ExecutionMode));
        sorted(modes.filter(|mode| mode.word(1) != ExecutionMode::LocalSize as u32).map(|mode| mode.words_from(1)))
    }
}

fn sorted<'a>(operands: impl Iterator<Item = &'a [u32]>) -> Vec<&'a [u32]> {
    let mut operands: Vec<_> = operands.collect();
    operands.sort_unstable();
    operands.dedup();
    operands
}

/// Walks two modules in step. Each method returns `None` as soon as they differ.
struct Pairing<'a> {
    modules: [&'a Module; 2],
    seen: HashSet<[u32; 2]>,
    pending: Vec<[u32; 2]>,
    /// For each module, maps its ids to the other's. Types and constants are compared by structure, and are not mapped.
    partners: [HashMap<u32, u32>; 2],
    /// The two values of the first constant that differs.
    other_number: Option<(String, String)>,
    /// Whether some float constant differs by less than [`FOLDING_ERROR`].
    differs_by_rounding: bool,
}

impl<'a> Pairing<'a> {
    fn new(modules: [&'a Module; 2]) -> Self {
        Self {
            modules,
            seen: HashSet::new(),
            pending: Vec::new(),
            partners: Default::default(),
            other_number: None,
            differs_by_rounding: false,
        }
    }

    fn pair_all(&mut self) -> Option<()> {
        let [[own], [other]] = self.modules.map(Module::entry_points) else { return None };
        require(own.model == other.model && self.modules[0].modes() == self.modules[1].modes())?;
        self.pending.push([own.function, other.function]);
        while let Some(ids) = self.pending.pop() {
            self.pair_ids(ids)?;
        }
        Some(())
    }

    fn pair_ids(&mut self, ids: [u32; 2]) -> Option<()> {
        require(self.modules[0].decorations(ids[0]) == self.modules[1].decorations(ids[1]))?;
        let definitions = [0, 1].map(|side| self.modules[side].declarations.definition(ids[side]));
        if definitions[0].is_none_or(|own| !own.op().is_type() && !own.op().is_constant()) {
            for side in 0..2 {
                let partner = ids[1 - side];
                require(*self.partners[side].entry(ids[side]).or_insert(partner) == partner)?;
            }
        }
        match definitions {
            [None, None] => Some(()),
            [Some(own), Some(other)] if own.is(Op::Function) && other.is(Op::Function) => {
                let [own, other] = [0, 1].map(|side| self.modules[side].code(ids[side]));
                require(own.len() == other.len())?;
                own.into_iter().zip(other).try_for_each(|(own, other)| self.pair_instructions(own, other))
            }
            [Some(own), Some(other)] => self.pair_instructions(own, other),
            _ => None,
        }
    }

    fn pair_instructions(&mut self, own: Instruction<'a>, other: Instruction<'a>) -> Option<()> {
        require(own.op() == other.op() && own.op() != Op::Nop && own.operands.len() == other.operands.len())?;
        for (index, (&here, &there)) in own.operands.iter().zip(other.operands).enumerate() {
            if !is_literal(own, index) {
                self.pending.extend(self.seen.insert([here, there]).then_some([here, there]));
            } else if here != there {
                self.pair_literals(own, [here, there])?;
            }
        }
        Some(())
    }

    /// Records that a 32-bit constant has a different value in each module. Any other literal must be equal.
    fn pair_literals(&mut self, constant: Instruction<'a>, words: [u32; 2]) -> Option<()> {
        require(matches!(constant.op(), Op::Constant | Op::SpecConstant))?;
        let ty = self.modules[0].declarations.definition(constant.word(0)).filter(|ty| ty.word(1) == 32)?;
        let [here, there] = words.map(f32::from_bits);
        let [own, other] = match (ty.op(), ty.word(2)) {
            (Op::TypeFloat, _) if (here - there).abs() <= FOLDING_ERROR * here.abs().max(FOLDING_ERROR) => {
                self.differs_by_rounding = true;
                return Some(());
            }
            (Op::TypeFloat, _) => [here, there].map(|value| format!("{value:?}")),
            (_, 0) => words.map(|word| word.to_string()),
            _ => words.map(|word| word.cast_signed().to_string()),
        };
        self.other_number.get_or_insert((own, other));
        Some(())
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Whether an operand is a literal. A literal that is mistaken for an id can only make two modules look different.
fn is_literal(instruction: Instruction<'_>, index: usize) -> bool {
    use Op::*;
    match instruction.op() {
        TypeInt | TypeFloat | String | ExtInstImport | SelectionMerge => index >= 1,
        TypeVector | TypeMatrix | TypeImage | Constant | SpecConstant | LoopMerge | Store => index >= 2,
        Load | CompositeExtract | ArrayLength | BranchConditional => index >= 3,
        CompositeInsert | VectorShuffle => index >= 4,
        TypePointer => index == 1,
        SpecConstantOp if instruction.word(2) == CompositeExtract as u32 => index == 2 || index >= 4,
        Variable | Function | SpecConstantOp => index == 2,
        Switch => index >= 2 && index.is_multiple_of(2),
        ExtInst | ImageWrite => index == 3,
        // The mask of image operands.
        ImageSampleImplicitLod | ImageSampleExplicitLod | ImageSampleProjImplicitLod | ImageSampleProjExplicitLod => {
            index == 4
        }
        ImageFetch | ImageRead | ImageSparseSampleImplicitLod | ImageSparseSampleExplicitLod => index == 4,
        ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageGather | ImageDrefGather => index == 5,
        ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod => index == 5,
        // The group operation.
        op if (GroupNonUniformIAdd as u32..=GroupNonUniformLogicalXor as u32).contains(&(op as u32)) => index == 3,
        GroupNonUniformBallotBitCount => index == 3,
        _ => false,
    }
}
