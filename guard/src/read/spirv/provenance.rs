//! What a module reveals about how it was built.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::BlockKind;
use spirv::{Op, SourceLanguage};

use super::{Instruction, Module};

/// The generators that the SPIR-V registry gives to glslang and to shaderc.
const GLSLANG: [u32; 2] = [8, 13];

impl Module {
    /// The minor number of its version of SPIR-V.
    pub(crate) fn minor_version(&self) -> u32 {
        self.words()[1] >> 8 & 0xff
    }

    /// The number that the SPIR-V registry gives to the tool that made it.
    pub(crate) fn generator(&self) -> u32 {
        self.words()[2] >> 16
    }

    /// Whether it was compiled from HLSL or Slang. The answer is `None` if the module does not tell.
    pub(crate) fn is_from_hlsl(&self) -> Option<bool> {
        let is_glsl = |source: Instruction<'_>| source.is(Op::Source) && source.word(0) == SourceLanguage::GLSL as u32;
        if self.transposes_matrices() { Some(true) } else { self.declarations.globals().any(is_glsl).then_some(false) }
    }

    pub(crate) fn is_stripped(&self) -> bool {
        !self.declarations.globals().any(|instruction| instruction.is(Op::Name))
    }

    /// Whether it may be unoptimised output of glslang, and so comparable with what the guard compiles.
    pub(crate) fn may_be_plain_glslang(&self) -> bool {
        GLSLANG.contains(&self.generator()) && !self.is_stripped()
    }

    /// Whether a block has a member that no code reads, which shows that no optimiser has removed members.
    pub(crate) fn keeps_unused_members(&self) -> bool {
        // The members that are accessed of each variable. `None` stands for an access to the whole of it.
        let mut accessed: HashMap<u32, HashSet<Option<u32>>> = HashMap::new();
        for access in self.declarations.code().filter(|access| matches!(access.op(), Op::AccessChain | Op::Load)) {
            let member = self.declarations.default_value(access.word(3)).filter(|_| access.is(Op::AccessChain));
            accessed.entry(access.word(2)).or_default().insert(member);
        }
        let mut plain =
            self.bound_blocks().filter(|bound| matches!(bound.block.kind, BlockKind::Uniform | BlockKind::Push));
        plain.any(|bound| {
            let is_partly_read =
                |members: &HashSet<_>| !members.contains(&None) && members.len() < bound.block.members.len();
            !bound.is_array && accessed.get(&bound.variable).is_none_or(is_partly_read)
        })
    }
}
