//! Gives a stripped module the names of its source.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Block, Member, Shader, Type};
use spirv::Op;

use super::{Instruction, Module, ModuleError, encode, encode_string};

impl Module {
    /// A copy of a stripped module with the names of `source`. `partners` has the source's block for each of the
    /// module's.
    pub(crate) fn with_names_from(&self, source: &Shader, partners: &[Option<&Block>]) -> Result<Self, ModuleError> {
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
        let Some(next) = self.declarations.globals().find(is_past_names) else { return Ok(self.clone()) };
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
        self.words.extend(encode(op, &[target, &encode_string(name)].concat()));
    }

    /// Names the struct that `ty` is, holds or points to. Each member gets the name of the source's member at its
    /// offset.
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
            let is_offset = |annotation: &Instruction<'_>| {
                annotation.is(Op::MemberDecorate) && annotation.word(2) == spirv::Decoration::Offset as u32
            };
            for annotation in declarations.annotations(ty.word(0)).filter(is_offset) {
                let Some(member) = by_offset.get(&annotation.word(3)) else { continue };
                self.add(Op::MemberName, &[ty.word(0), annotation.word(1)], &member.name);
                let inner = declarations.definition(ty.word(1 + annotation.word(1) as usize));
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
