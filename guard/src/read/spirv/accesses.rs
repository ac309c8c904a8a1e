//! Which parts of its inputs an entry point reads, and which parts of its outputs it writes.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv::{Op, StorageClass};

use super::{EntryPoint, Instruction, Module};

/// No type is nested deeper, so a longer path is malformed.
const MAX_PATH: usize = 256;

/// The indices that lead to a part of a variable. One that is computed is `None`, and stands for every element.
pub(super) type Path = Vec<Option<u32>>;

/// A part of a variable, which a pointer leads to or a value was loaded from.
#[derive(Clone)]
struct Part {
    variable: u32,
    path: Path,
}

impl Part {
    fn within(&self, indices: impl IntoIterator<Item = Option<u32>>) -> Self {
        Self { variable: self.variable, path: self.path.iter().copied().chain(indices).take(MAX_PATH).collect() }
    }
}

impl Module {
    /// The parts that an entry point reads of each input, or writes of each output. `used` is what
    /// [`Self::used_variables`] gives, which includes the functions that it calls.
    pub(super) fn accesses(
        &self,
        entry: &EntryPoint,
        class: StorageClass,
        used: &HashSet<u32>,
    ) -> HashMap<u32, BTreeSet<Path>> {
        let declarations = &self.declarations;
        let variables = declarations.interface(entry).filter(|variable| variable.word(2) == class as u32);
        let whole = |variable: Instruction<'_>| (variable.word(1), Part { variable: variable.word(1), path: vec![] });
        let mut parts: HashMap<u32, Part> = variables.map(whole).filter(|(id, _)| used.contains(id)).collect();
        let mut accessed: HashMap<u32, BTreeSet<Path>> = HashMap::new();
        if parts.is_empty() {
            return accessed;
        }
        let code = || used.iter().flat_map(|&function| declarations.function(function));
        let index = |&id: &u32| declarations.definition(id).filter(|found| found.is(Op::Constant)).map(|c| c.word(2));
        for instruction in code() {
            let base = || parts.get(&instruction.word(2));
            let rest = instruction.words_from(3).iter();
            let part = match instruction.op() {
                Op::AccessChain | Op::InBoundsAccessChain => base().map(|base| base.within(rest.map(index))),
                Op::CompositeExtract => base().map(|base| base.within(rest.copied().map(Some))),
                Op::CopyObject => base().cloned(),
                Op::Load if class == StorageClass::Input => base().cloned(),
                _ => None,
            };
            parts.extend(part.map(|part| (instruction.word(1), part)));
        }
        let mut add = |part: Part| accessed.entry(part.variable).or_default().insert(part.path);
        for instruction in code() {
            // A swizzle is a shuffle of one vector with itself.
            if instruction.is(Op::VectorShuffle) && instruction.word(2) == instruction.word(3) {
                let Some(vector) = parts.get(&instruction.word(2)) else { continue };
                instruction.words_from(4).iter().for_each(|&component| _ = add(vector.within([Some(component)])));
            } else {
                self.whole_operands(instruction)
                    .iter()
                    .filter_map(|id| parts.get(id))
                    .for_each(|part| _ = add(part.clone()));
            }
        }
        accessed
    }

    /// The operands that an instruction uses as a whole. Literals are left out, since they could be mistaken for ids.
    fn whole_operands<'a>(&self, instruction: Instruction<'a>) -> &'a [u32] {
        let operands = |range| instruction.operands.get(range).unwrap_or_default();
        match instruction.op() {
            Op::AccessChain | Op::InBoundsAccessChain | Op::Variable => instruction.words_from(3),
            Op::Store | Op::CopyMemory => operands(0..2),
            Op::CompositeInsert | Op::VectorShuffle => operands(2..4),
            Op::Switch | Op::BranchConditional => operands(0..1),
            Op::ExtInst if self.is_glsl_set(instruction.word(2)) => instruction.words_from(4),
            Op::Load | Op::CompositeExtract | Op::CopyObject | Op::ExtInst => &[],
            Op::Line | Op::Function | Op::SelectionMerge | Op::LoopMerge => &[],
            _ => instruction.operands,
        }
    }
}
