//! What a module shows of how it was built, and the names that a stripped one takes from its source.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Block, BlockKind, Member, Shader, Type};
use spirv::{Op, SourceLanguage};

use super::{Instruction, Module, ModuleError};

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

    /// Whether it was compiled from HLSL or Slang, unless nothing in it tells.
    pub(crate) fn is_from_hlsl(&self) -> Option<bool> {
        let is_glsl = |source: Instruction<'_>| source.is(Op::Source) && source.word(0) == SourceLanguage::GLSL as u32;
        if self.transposes_matrices() { Some(true) } else { self.declarations.head().any(is_glsl).then_some(false) }
    }

    pub(crate) fn is_stripped(&self) -> bool {
        !self.declarations.head().any(|instruction| instruction.is(Op::Name))
    }

    /// Whether its code may be just what the guard's own glslang gives.
    pub(crate) fn may_be_plain_glslang(&self) -> bool {
        GLSLANG.contains(&self.generator()) && !self.is_stripped()
    }

    /// Whether a block has a member that no code reads, which shows that no optimiser has removed members.
    pub(crate) fn keeps_unused_members(&self) -> bool {
        let code = Instruction::all(self.words(), self.declarations.head().last().map_or(0, Instruction::end));
        let mut reached: HashMap<u32, HashSet<Option<u32>>> = HashMap::new();
        for access in code.filter(|access| matches!(access.op(), Op::AccessChain | Op::Load)) {
            let member = self.declarations.default_value(access.word(3)).filter(|_| access.is(Op::AccessChain));
            reached.entry(access.word(2)).or_default().insert(member);
        }
        let mut plain =
            self.bound_blocks().filter(|bound| matches!(bound.block.kind, BlockKind::Uniform | BlockKind::Push));
        plain.any(|bound| {
            let is_partly_read =
                |members: &HashSet<_>| !members.contains(&None) && members.len() < bound.block.members.len();
            !bound.is_array && reached.get(&bound.variable).is_none_or(is_partly_read)
        })
    }

    /// The module with the names of `source`. `partners` has, for each of its blocks, that of the source.
    pub(crate) fn named_after(&self, source: &Shader, partners: &[Option<&Block>]) -> Result<Self, ModuleError> {
        let mut names = Names { module: self, source, words: Vec::new(), named: HashSet::new() };
        for (bound, partner) in self.bound_blocks().zip(partners) {
            let variable = self.declarations.definition(bound.variable);
            if let (Some(ty), Some(partner)) = (variable.and_then(|found| self.declarations.pointee(found)), partner) {
                names.add(Op::Name, &[bound.variable], partner.instance.as_deref().unwrap_or_default());
                names.add_struct(ty, &partner.name, &partner.members);
            }
        }
        for (index, own) in self.descriptors().iter().enumerate().filter(|(_, own)| !own.kind.is_block()) {
            let alike = source.descriptors.iter().filter(|other| (other.slot, other.kind) == (own.slot, own.kind));
            if let Some(partner) = alike.min_by_key(|other| other.image != own.image) {
                names.add(Op::Name, &[self.descriptor_variable(index)], &partner.name);
            }
        }
        let is_past_names = |next: &Instruction<'_>| next.op().is_annotation() || next.op().is_type();
        let Some(next) = self.declarations.head().find(is_past_names) else { return Ok(self.clone()) };
        Self::from_words([&self.words()[..next.at], &names.words, &self.words()[next.at..]].concat())
    }
}

/// The `OpName`s and `OpMemberName`s that a module lacks.
struct Names<'a> {
    module: &'a Module,
    source: &'a Shader,
    words: Vec<u32>,
    named: HashSet<u32>,
}

impl<'a> Names<'a> {
    fn add(&mut self, op: Op, target: &[u32], name: &str) {
        let mut bytes = name.as_bytes().to_vec();
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        let (text, _) = bytes.as_chunks::<4>();
        if let Ok(length) = u16::try_from(1 + target.len() + text.len()) {
            self.words.push(u32::from(length) << 16 | op as u32);
            self.words.extend(target);
            self.words.extend(text.iter().map(|&chunk| u32::from_le_bytes(chunk)));
        }
    }

    /// Names the struct that `ty` is, holds or points to, and each member after the one that lies at its offset.
    fn add_struct(&mut self, ty: Instruction<'a>, name: &'a str, members: &'a [Member]) {
        let declarations = &self.module.declarations;
        let mut pending = vec![(ty, name, members)];
        while let Some((ty, name, members)) = pending.pop() {
            if !self.named.insert(ty.word(0)) {
                continue;
            }
            if !ty.is(Op::TypeStruct) {
                let inner = ty.word(if ty.is(Op::TypePointer) { 2 } else { 1 });
                let holds_type = matches!(ty.op(), Op::TypePointer | Op::TypeArray | Op::TypeRuntimeArray);
                let inner = declarations.definition(inner).filter(|_| holds_type);
                pending.extend(inner.map(|inner| (inner, name, members)));
                continue;
            }
            self.add(Op::Name, &[ty.word(0)], name);
            let by_offset: HashMap<u32, &Member> = members.iter().map(|member| (member.offset, member)).collect();
            let is_offset = |note: &Instruction<'_>| {
                note.is(Op::MemberDecorate) && note.word(2) == spirv::Decoration::Offset as u32
            };
            for note in declarations.notes(ty.word(0)).filter(is_offset) {
                let Some(member) = by_offset.get(&note.word(3)) else { continue };
                self.add(Op::MemberName, &[ty.word(0), note.word(1)], &member.name);
                let inner = declarations.definition(ty.word(1 + note.word(1) as usize));
                pending.extend(inner.zip(self.body(&member.ty)).map(|(ty, (name, members))| (ty, name, members)));
            }
        }
    }

    /// The name and the members of the source's struct that a member holds or points to.
    fn body(&self, ty: &'a Type) -> Option<(&'a str, &'a [Member])> {
        match ty.innermost() {
            Type::Struct(inner) => Some((&inner.name, &inner.members)),
            Type::Reference(name) => {
                let mut blocks = self.source.blocks.iter().map(|variable| &variable.block);
                blocks.find(|block| block.name == *name).map(|block| (&*block.name, &*block.members))
            }
            _ => None,
        }
    }
}
