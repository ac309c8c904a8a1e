//! Merges all that the stages of some pipelines declare at one binding.

use shaderpact_contract::{Contract, Descriptor, DescriptorKind, Image, Length, Usage};

use super::blocks::{BlockSource, Blocks};
use super::{Entry, take_name};
use crate::config::interface::BindingSettings;
use crate::interface::names::Names;
use crate::interface::{Access, Binding, Count, Dimension, ImageType, Stages};
use crate::layout::Layout;
use crate::{Finding, Location, Report, Rule};

/// A descriptor, as one entry point declares it.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub entry: Entry<'a>,
    pub descriptor: &'a Descriptor,
    pub is_used: bool,
    usage: Usage,
    block: Option<BlockSource<'a>>,
    location: &'a shaderpact_contract::Location,
}

/// The descriptors that an entry point uses, and those that its own file declares.
pub(super) fn declarations<'a>(entry: Entry<'a>, contract: &'a Contract) -> impl Iterator<Item = Declaration<'a>> {
    let shader = entry.build.shader;
    // The reader adds a bound block and its descriptor together.
    let mut variables = shader.blocks.iter().filter(|variable| variable.block.slot().is_some());
    let all = shader.descriptors.iter().zip(&shader.usages).enumerate().map(move |(index, (descriptor, &usage))| {
        let variable = descriptor.kind.is_block().then(|| variables.next()).flatten();
        let of_block = variable.map(|variable| &variable.block.location).filter(|_| !descriptor.location.is_known());
        Declaration {
            entry,
            descriptor,
            is_used: entry.interface().descriptors.contains(&index),
            usage,
            block: variable.map(|variable| BlockSource::new(variable, contract)),
            location: of_block.unwrap_or(&descriptor.location),
        }
    });
    all.filter(move |declaration| declaration.is_used || entry.declares(declaration.location))
}

impl Declaration<'_> {
    fn name(&self) -> &str {
        self.block
            .filter(|_| self.descriptor.name.is_empty())
            .map_or(&self.descriptor.name, |source| &source.block.name)
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.descriptor.name == name || self.block.is_some_and(|source| source.block.name == name)
    }

    fn place(&self) -> Location {
        self.entry.place(self.location)
    }

    fn title(&self) -> String {
        let view = self.descriptor.image.as_ref().map(|image| format!("{} ", image.view)).unwrap_or_default();
        format!("the {view}{} `{}` of {}", self.descriptor.kind, self.name(), self.entry.build.name)
    }

    fn has_sampler(&self) -> bool {
        matches!(self.descriptor.kind, DescriptorKind::Sampler | DescriptorKind::CombinedImageSampler)
    }

    /// The reason why one descriptor cannot serve both declarations, if there is one.
    fn conflict(&self, other: &Self) -> Option<String> {
        let here = self.descriptor;
        let there = other.descriptor;
        if here.kind != there.kind && !(is_combinable(here.kind) && is_combinable(there.kind)) {
            return Some("their types differ".to_owned());
        }
        // Aliasing is common in two cases: a storage buffer within one module, and a bindless array.
        let is_bindless = here.count == Length::Runtime && there.count == Length::Runtime;
        if is_bindless || self.entry.module == other.entry.module && here.kind == DescriptorKind::StorageBuffer {
            return None;
        }
        if let Some((block, other_block)) = self.block.zip(other.block).filter(|(a, b)| !std::ptr::eq(a.block, b.block))
        {
            if block.in_contract && other_block.in_contract {
                return Some("they are two blocks of the contract".to_owned());
            }
            let conflicts =
                Layout::new(&block.block.members).conflicts(&Layout::new(&other_block.block.members), "there");
            return conflicts.into_iter().next().map(|difference| difference.message);
        }
        if self.has_sampler() && other.has_sampler() && self.usage.compares != other.usage.compares {
            return Some("only one of them compares depths".to_owned());
        }
        let images = here.image.as_ref().zip(there.image.as_ref());
        images
            .filter(|(a, b)| common_image(a, b).is_none())
            .map(|_| "their views, numbers or formats differ".to_owned())
    }
}

/// A combined image sampler may be used as its image or its sampler.
fn is_combinable(kind: DescriptorKind) -> bool {
    use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
    matches!(kind, CombinedImageSampler | SampledImage | Sampler)
}

fn common_image<'a>(a: &'a Image, b: &'a Image) -> Option<&'a Image> {
    let formats_agree = a.format.is_none() || b.format.is_none() || a.format == b.format;
    let shape = |image| ImageType { format: None, ..ImageType::from(image) };
    (formats_agree && shape(a) == shape(b)).then_some(if a.format.is_some() { a } else { b })
}

impl From<&Image> for ImageType {
    fn from(Image { view, sampled, format }: &Image) -> Self {
        let dimensions =
            [("1D", Dimension::D1), ("3D", Dimension::D3), ("Cube", Dimension::Cube), ("Buffer", Dimension::Buffer)];
        let dimension = dimensions.into_iter().find(|(name, _)| view.starts_with(name));
        Self {
            dimension: dimension.map_or(Dimension::D2, |(_, dimension)| dimension),
            is_array: view.ends_with("Array"),
            is_multisampled: view.contains("MS"),
            numbers: (*sampled).into(),
            format: format.clone(),
        }
    }
}

/// The declarations that decide a binding's type: those that are used or, if none is, the first.
///
/// Reports each that conflicts with an earlier one.
pub(super) fn checked_declarations<'a>(
    all: &[Declaration<'a>],
    owner: &str,
    report: &mut Report,
) -> Vec<Declaration<'a>> {
    let used: Vec<_> = all.iter().copied().filter(|declaration| declaration.is_used).collect();
    let mut distinct: Vec<&Declaration> = Vec::new();
    for here in &used {
        match distinct.iter().find_map(|&there| Some((there, here.conflict(there)?))) {
            Some((there, why)) => {
                let message =
                    format!("{} of {owner} holds {} and {}", here.descriptor.slot, here.title(), there.title());
                let help = "give one of the two another binding, or give its `[[pipeline]]` another `layout`";
                let finding = Finding::new(Rule::Binding, here.place(), message).note(why).help(help);
                report.add(finding.related(there.place(), "the other declaration"));
            }
            // Most are the same declaration in a header, which need not be compared twice.
            None if distinct.iter().any(|there| there.location.is_known() && there.location == here.location) => {}
            None => distinct.push(here),
        }
    }
    if used.is_empty() { all[..1].to_vec() } else { used }
}

/// The binding that serves all the declarations. They must not conflict.
pub(super) fn merge(all: &[Declaration], names: &mut Names, blocks: &mut Blocks) -> Binding {
    let first = all
        .iter()
        .find(|declaration| declaration.descriptor.image.is_some() && !declaration.name().is_empty())
        .unwrap_or(&all[0]);
    let any = |test: fn(&Declaration) -> bool| all.iter().any(test);
    let is_mixed = all.iter().any(|other| other.descriptor.kind != first.descriptor.kind);
    let kind = if is_mixed { DescriptorKind::CombinedImageSampler } else { first.descriptor.kind };
    let number = first.descriptor.slot.binding;
    let name = take_name(names, first.name(), "binding", number);
    let mut images = all.iter().filter_map(|declaration| declaration.descriptor.image.as_ref());
    let lengths = all.iter().filter_map(|declaration| {
        if let Length::Fixed(length) = declaration.descriptor.count { Some(length) } else { None }
    });
    let longest = lengths.max().unwrap_or(0);
    let has_sampler = any(|declaration| declaration.has_sampler());
    Binding {
        declared: first.name().to_owned(),
        location: first.place(),
        number,
        kind,
        count: match longest {
            _ if any(|declaration| declaration.descriptor.count == Length::Runtime) => Count::Runtime(longest),
            _ if any(|declaration| declaration.usage.count.is_some()) => Count::Specialized(longest),
            1 => Count::One,
            _ => Count::Fixed(longest),
        },
        stages: all
            .iter()
            .filter(|declaration| declaration.is_used)
            .map(|declaration| declaration.entry.stage)
            .collect::<Stages>(),
        access: match (any(|declaration| declaration.usage.may_read), any(|declaration| declaration.usage.may_write)) {
            (true, true) => Access::ReadWrite,
            (false, true) => Access::Write,
            (_, false) => Access::Read,
        },
        block: all
            .iter()
            .filter_map(|declaration| declaration.block)
            .reduce(BlockSource::more_complete)
            .map(|source| blocks.add(source, &name)),
        image: images.next().and_then(|first| images.try_fold(first, common_image)).map(ImageType::from),
        compares: all.iter().any(|declaration| declaration.usage.compares && declaration.has_sampler() == has_sampler),
        filters: kind == DescriptorKind::Sampler || any(|declaration| declaration.usage.is_sampled),
        is_dynamic: false,
        has_immutable_samplers: false,
        name,
    }
}

/// Applies what the configuration says of a binding.
pub(super) fn configure(binding: &mut Binding, settings: &BindingSettings, report: &mut Report) {
    use DescriptorKind::{CombinedImageSampler, Sampler};
    let mut refuse = |what: &str| {
        let message = format!("the {} `{}` {what}", binding.kind, settings.name.path);
        let finding = Finding::new(Rule::Binding, settings.name.location.clone(), message);
        report.add(finding.related(binding.location.clone(), "its declaration").help("correct or remove this key"));
    };
    if settings.dynamic && !binding.kind.is_block() {
        refuse("is no buffer, so it cannot be `dynamic`");
    }
    if settings.immutable_samplers && !matches!(binding.kind, Sampler | CombinedImageSampler) {
        refuse("has no sampler, so it cannot have `immutable-samplers`");
    }
    if settings.filtering.is_some() && !is_combinable(binding.kind) {
        refuse("is not sampled, so `filtering` means nothing");
    }
    binding.count = match (binding.count, settings.count) {
        (count, None) => count,
        (Count::Runtime(min), Some(count)) if count >= min => Count::Runtime(count),
        (Count::Specialized(min), Some(count)) if count >= min => Count::Specialized(count),
        (declared, Some(count)) => {
            refuse(&format!(
                "has a length of {} in the shaders, so its `count` cannot be {count}",
                declared.capacity()
            ));
            declared
        }
    };
    binding.is_dynamic |= settings.dynamic;
    binding.has_immutable_samplers |= settings.immutable_samplers;
    binding.filters = settings.filtering.unwrap_or(binding.filters);
    binding.stages.extend(&settings.stages);
}
