//! How a module's code uses each descriptor: whether it reads, writes, samples or compares.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{DescriptorKind, Specialized, Usage};
use spirv::{Decoration, Op};

use super::{Instruction, Module};

/// The ids, variables among them, from which a sampling instruction gets its image or sampler.
#[derive(Default)]
struct Sampling {
    sampled: HashSet<u32>,
    /// Those that reach a depth comparison.
    compared: HashSet<u32>,
}

impl Module {
    /// The usage of each of the [`descriptors`](Self::descriptors).
    pub(super) fn usages(&self) -> Vec<Usage> {
        use DescriptorKind::{CombinedImageSampler, SampledImage, StorageBuffer, StorageImage, StorageTexelBuffer};
        let has_images = self.descriptors().iter().any(|it| matches!(it.kind, CombinedImageSampler | SampledImage));
        let sampling = if has_images { self.sampling() } else { Sampling::default() };
        let usage = |index: usize| {
            let variable = self.descriptor_variable(index);
            let (element, count) = self.element_of(variable);
            let is_storage =
                matches!(self.descriptors()[index].kind, StorageBuffer | StorageImage | StorageTexelBuffer);
            let is_decorated = |decoration| {
                self.declarations.decoration(variable, decoration).is_some()
                    || element.is_some_and(|ty| self.all_members_are(ty, decoration))
            };
            Usage {
                may_read: !is_storage || !is_decorated(Decoration::NonReadable),
                may_write: is_storage && !is_decorated(Decoration::NonWritable),
                compares: sampling.compared.contains(&variable) || element.is_some_and(|ty| self.is_depth_image(ty)),
                is_sampled: sampling.sampled.contains(&variable),
                count,
            }
        };
        (0..self.descriptors().len()).map(usage).collect()
    }

    /// The type of a descriptor's variable under its arrays, and how specialization constants decide their length. The
    /// loop ends, since a cycle of arrays was refused when the module was opened.
    fn element_of(&self, variable: u32) -> (Option<Instruction<'_>>, Option<Specialized>) {
        let declarations = &self.declarations;
        let mut ty = declarations.definition(variable).and_then(|variable| declarations.pointee(variable));
        let mut lengths = Vec::new();
        while let Some(array) = ty.filter(|ty| ty.is(Op::TypeArray) || ty.is(Op::TypeRuntimeArray)) {
            lengths.push(self.specialized(array.word(2)));
            ty = declarations.definition(array.word(1));
        }
        match lengths[..] {
            [only] => (ty, only),
            _ => (ty, lengths.iter().any(Option::is_some).then_some(Specialized::Expression)),
        }
    }

    fn all_members_are(&self, ty: Instruction<'_>, decoration: Decoration) -> bool {
        let marks =
            |annotation: &Instruction<'_>| annotation.is(Op::MemberDecorate) && annotation.word(2) == decoration as u32;
        ty.is(Op::TypeStruct)
            && self.declarations.annotations(ty.word(0)).filter(marks).count() >= ty.words_from(1).len()
    }

    fn is_depth_image(&self, ty: Instruction<'_>) -> bool {
        let image = if ty.is(Op::TypeSampledImage) { self.declarations.definition(ty.word(1)) } else { Some(ty) };
        image.is_some_and(|image| image.is(Op::TypeImage) && image.word(3) == 1)
    }

    /// Follows the operand of each sampling instruction back to its variables, through calls.
    fn sampling(&self) -> Sampling {
        let mut sources: HashMap<u32, Vec<u32>> = HashMap::new();
        let mut parameters: HashMap<u32, Vec<u32>> = HashMap::new();
        let mut calls = Vec::new();
        let mut found = Sampling::default();
        let mut function = 0;
        for instruction in self.declarations.code() {
            let mut derives = |from: &[u32]| sources.entry(instruction.word(1)).or_default().extend(from);
            match instruction.op() {
                Op::Function => function = instruction.word(1),
                Op::FunctionParameter => parameters.entry(function).or_default().push(instruction.word(1)),
                Op::FunctionCall => calls.push(instruction),
                Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                    derives(&[instruction.word(2)])
                }
                Op::SampledImage => derives(instruction.words_from(2)),
                Op::Store => sources.entry(instruction.word(0)).or_default().push(instruction.word(1)),
                op if compares_depth(op) => _ = found.compared.insert(instruction.word(2)),
                op if samples(op) => _ = found.sampled.insert(instruction.word(2)),
                _ => {}
            }
        }
        for call in calls {
            for (&parameter, &argument) in parameters.get(&call.word(2)).into_iter().flatten().zip(call.words_from(3)) {
                sources.entry(parameter).or_default().push(argument);
            }
        }
        found.sampled.extend(&found.compared);
        for reached in [&mut found.sampled, &mut found.compared] {
            let mut pending = Vec::from_iter(reached.iter().copied());
            while let Some(id) = pending.pop() {
                pending.extend(sources.get(&id).into_iter().flatten().filter(|&&source| reached.insert(source)));
            }
        }
        found
    }
}

fn compares_depth(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather
            | Op::ImageSparseSampleDrefImplicitLod
            | Op::ImageSparseSampleDrefExplicitLod
            | Op::ImageSparseDrefGather
    )
}

fn samples(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleImplicitLod
            | Op::ImageSampleExplicitLod
            | Op::ImageSampleProjImplicitLod
            | Op::ImageSampleProjExplicitLod
            | Op::ImageGather
            | Op::ImageSparseSampleImplicitLod
            | Op::ImageSparseSampleExplicitLod
            | Op::ImageSparseGather
    )
}
