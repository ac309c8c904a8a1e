//! `binding`: what the contract declares is bound elsewhere or as another type, or two uses of a binding disagree.

pub(super) mod handles;

use std::ops::Range;

use shaderpact_contract::{Block, BlockKind, Descriptor, DescriptorKind, Image, Length, Shader, Slot};

use self::handles::{Contrast, image_difference};
use super::context::ModuleContext;
use super::matching::ModuleBlock;
use crate::layout::Layout;
use crate::{Finding, Location, Report, Rule};

/// A descriptor or a push block that a module takes from the pipeline layout.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    /// Push constants have neither a slot nor a kind.
    slot: Option<Slot>,
    kind: Option<DescriptorKind>,
    count: Length,
    image: Option<Image>,
    name: String,
    layout: Option<Layout>,
    /// The bytes from a block's first member to its end.
    bytes: Range<u32>,
    in_contract: bool,
    /// The entry points that use it, by index.
    users: Vec<usize>,
    location: Location,
}

/// Two declarations that one descriptor, or one range of push constants, cannot serve.
struct Conflict {
    /// How two blocks or two images differ, if their descriptions do not show it.
    details: Option<String>,
}

/// The bindings of one module of a pipeline.
pub(super) struct ModuleBindings<'a> {
    pub file: &'a str,
    pub bindings: Vec<Binding>,
}

impl ModuleBindings<'_> {
    fn at(&self, slot: Option<Slot>) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().filter(move |binding| binding.slot == slot)
    }
}

impl Binding {
    /// A description such as "the uniform buffer `LightUBO`".
    fn describe(&self) -> String {
        let kind = self.kind.map_or("push block".into(), |kind| kind.to_string());
        let view = self.image.as_ref().map(|image| format!("{} ", image.view)).unwrap_or_default();
        let count = if self.count == Length::Fixed(1) { String::new() } else { self.count.to_string() };
        match self.name.as_str() {
            "" => format!("an unnamed {view}{kind}{count}"),
            name => format!("the {view}{kind} `{name}{count}`"),
        }
    }

    /// Whether one descriptor type serves both. A combined image sampler may be used as its image or its sampler.
    fn shares_type_with(&self, other: &Self) -> bool {
        use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
        let is_combinable =
            |binding: &Self| matches!(binding.kind, Some(CombinedImageSampler | SampledImage | Sampler));
        self.kind == other.kind || (is_combinable(self) && is_combinable(other))
    }

    /// Whether one stage may use both at one binding. It is common to alias a storage buffer, or an array whose
    /// elements differ. A uniform block has only the one layout that the host writes.
    fn may_alias(&self, other: &Self) -> bool {
        use DescriptorKind::{CombinedImageSampler, SampledImage, StorageBuffer, UniformBuffer};
        let is_array = self.count != Length::Fixed(1) || other.count != Length::Fixed(1);
        match self.kind {
            Some(UniformBuffer) if self.in_contract || other.in_contract => self.conflict(other, "").is_none(),
            _ if is_array || self.kind == Some(StorageBuffer) => self.shares_type_with(other),
            // A second name for the same texture is most likely a line that was copied along with its binding.
            Some(CombinedImageSampler | SampledImage) if self.kind == other.kind => false,
            _ => self.conflict(other, "").is_none(),
        }
    }

    /// Why one descriptor cannot serve both declarations.
    fn conflict(&self, other: &Self, other_file: &str) -> Option<Conflict> {
        // An array may be declared shorter than it is bound, so counts decide nothing.
        if !self.shares_type_with(other) {
            return Some(Conflict { details: None });
        }
        if let Some((here, there)) = self.image.as_ref().zip(other.image.as_ref()) {
            // The elements of a bindless array may be images of any type.
            let is_bindless = self.count == Length::Runtime && other.count == Length::Runtime;
            let Contrast { here, there } = image_difference(here, there).filter(|_| !is_bindless)?;
            let details = format!("it {here} here and {there} in {other_file}");
            return Some(Conflict { details: (self.describe() != other.describe()).then_some(details) });
        }
        let is_push_block = self.slot.is_none();
        let are_disjoint = self.bytes.end <= other.bytes.start || other.bytes.end <= self.bytes.start;
        let are_in_contract = self.in_contract && other.in_contract;
        if self.name == other.name {
            // The `layout` rule compares each copy of a contract block with the contract.
            if are_in_contract {
                return None;
            }
        } else if is_push_block && are_disjoint {
            return None;
        } else if !is_push_block && are_in_contract {
            return Some(Conflict { details: None });
        }
        let (here, there) = self.layout.as_ref().zip(other.layout.as_ref())?;
        let in_other_file = format!("in {other_file}");
        let conflicts = here.conflicts(there, &in_other_file);
        let first = &conflicts.first()?.message;
        let table = here.side_by_side(there, &conflicts, ["here", &in_other_file]);
        Some(Conflict { details: Some(format!("{first}\n{table}")) })
    }
}

/// The bound blocks and the opaque descriptors of a module.
pub(super) fn collect(file: &str, shader: &Shader, blocks: &[ModuleBlock<'_>]) -> Vec<Binding> {
    let is_bound = |matched: &&ModuleBlock<'_>| matched.block.slot().is_some() || matched.block.kind == BlockKind::Push;
    let of_block = |matched: &ModuleBlock<'_>| {
        let Block { kind, instance, .. } = matched.block;
        let slot = matched.block.slot();
        let is_own = |descriptor: &&Descriptor| {
            let is_kind = match descriptor.kind {
                DescriptorKind::UniformBuffer => *kind == BlockKind::Uniform,
                other => other == DescriptorKind::StorageBuffer && *kind == BlockKind::Storage,
            };
            is_kind && Some(descriptor.slot) == slot && descriptor.name == instance.as_deref().unwrap_or_default()
        };
        let descriptor = shader.descriptors.iter().find(is_own);
        Binding {
            slot,
            kind: descriptor.map(|descriptor| descriptor.kind),
            count: descriptor.map_or(Length::Fixed(1), |descriptor| descriptor.count),
            image: None,
            bytes: matched.block.members.iter().map(|member| member.offset).min().unwrap_or(0)..matched.block.size,
            name: matched.declared.map_or(matched.block, |declared| declared.block).name.clone(),
            layout: Some(matched.layout.clone()),
            in_contract: matched.declared.is_some(),
            users: matched.users.to_vec(),
            location: matched.location.clone(),
        }
    };
    let handles = shader.descriptors.iter().enumerate().filter(|(_, descriptor)| !descriptor.kind.is_block());
    let handles = handles.map(|(index, descriptor)| Binding {
        slot: Some(descriptor.slot),
        kind: Some(descriptor.kind),
        count: descriptor.count,
        image: descriptor.image.clone(),
        bytes: 0..0,
        name: descriptor.name.clone(),
        layout: None,
        in_contract: false,
        users: (0..shader.stages.len()).filter(|&stage| shader.stages[stage].descriptors.contains(&index)).collect(),
        location: Location::or_file(&descriptor.location, file),
    });
    blocks.iter().filter(is_bound).map(of_block).chain(handles).collect()
}

pub(super) fn check_module(
    context: &ModuleContext<'_>,
    blocks: &[ModuleBlock<'_>],
    bindings: &[Binding],
    report: &mut Report,
) {
    for matched in blocks {
        let Some(declared) = matched.declared else { continue };
        let block = matched.block;
        let message = match (block.slot(), declared.block.slot()) {
            _ if block.kind != declared.block.kind => {
                format!("is a {} block here and a {} block in the contract", block.kind, declared.block.kind)
            }
            (Some(here), Some(there)) if here != there => format!("is at {here} here and at {there} in the contract"),
            _ => continue,
        };
        let message = format!("{} {message}", matched.title());
        report.add(contract_mismatch(context, matched.location.clone(), message, declared.location.clone()));
    }
    for (index, later) in bindings.iter().enumerate() {
        let is_used_with = |other: &Binding| later.users.iter().any(|user| other.users.contains(user));
        let clashes = |other: &&Binding| other.slot == later.slot && !later.may_alias(other);
        if let Some(earlier) = bindings[..index].iter().filter(clashes).find(|other| is_used_with(other)) {
            let (fault, other) = if later.in_contract { (earlier, later) } else { (later, earlier) };
            let message = format!("{} holds both {} and {}", place(fault.slot), fault.describe(), other.describe());
            report.add(clash(fault, other, message));
        }
    }
}

/// A finding about a declaration that differs from the contract's.
fn contract_mismatch(context: &ModuleContext<'_>, location: Location, message: String, declared: Location) -> Finding {
    let fix = if context.is_prebuilt { "rebuild the module with" } else { "declare it by including" };
    let help = format!("{fix} {}", declared.file);
    Finding::new(Rule::Binding, location, message).related(declared, "the contract declares it here").help(help)
}

/// Compares each module of a pipeline with those before it.
pub(super) fn check_pipeline(mut modules: Vec<ModuleBindings>, report: &mut Report) {
    // A header may declare things for other pipelines, and Vulkan asks only for what a stage uses.
    for ModuleBindings { file, bindings } in &mut modules {
        let is_in_own_file = |binding: &Binding| binding.location.file == *file && binding.location.line.is_some();
        bindings.retain(|binding| !binding.users.is_empty() || is_in_own_file(binding));
    }
    for (index, later) in modules.iter().enumerate() {
        for earlier in &modules[..index] {
            compare(later, earlier, |_, _| true, report);
            // The contract says what belongs there, so a stage that disagrees with it is at fault as well.
            compare(earlier, later, |here, there| there.in_contract && !here.in_contract, report);
        }
    }
}

/// Reports each binding of `own` that conflicts with one of `other`, if `is_at_fault` accepts the two.
fn compare(
    own: &ModuleBindings,
    other: &ModuleBindings,
    is_at_fault: impl Fn(&Binding, &Binding) -> bool,
    report: &mut Report,
) {
    let other_file = other.file;
    for here in &own.bindings {
        let Some(there) = other.at(here.slot).next().filter(|there| is_at_fault(here, there)) else { continue };
        // Where a stage has aliases, one pair that agrees is enough.
        let agrees = |alias: &Binding| other.at(here.slot).any(|there| alias.conflict(there, other_file).is_none());
        if own.at(here.slot).any(agrees) {
            continue;
        }
        let slot = place(here.slot);
        let this = here.describe();
        let that = there.describe();
        let images = here.image.as_ref().zip(there.image.as_ref()).and_then(|(a, b)| image_difference(a, b));
        let message = match images {
            _ if this != that => format!("{slot} holds {this} here and {that} in {other_file}"),
            Some(Contrast { here, there }) => format!("{this} at {slot} {here} here and {there} in {other_file}"),
            None => format!("{this} at {slot} is laid out differently in {other_file}"),
        };
        let details = here.conflict(there, other_file).and_then(|conflict| conflict.details);
        report.add(details.into_iter().fold(clash(here, there, message), Finding::note));
    }
}

fn place(slot: Option<Slot>) -> String {
    slot.map_or("the push-constant range".into(), |slot| slot.to_string())
}

fn clash(fault: &Binding, other: &Binding, message: String) -> Finding {
    let apart = if fault.slot.is_some() { "a binding of its own" } else { "offsets of its own" };
    Finding::new(Rule::Binding, fault.location.clone(), message)
        .related(other.location.clone(), "the other declaration")
        .help(format!("give one of the two {apart}, or declare the same thing in both places"))
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
