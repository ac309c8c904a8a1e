//! A type for each pipeline layout, which says what sets it has and what may be pushed.

use super::sets::sampler;
use super::{IMPORTS, Writer, list, stage_flags};
use crate::interface::names::Names;
use crate::interface::rust::sets::{array_of, slice_of};
use crate::interface::rust::{ident, module, quoted};
use crate::interface::{PipelineLayout, PushRange};

impl Writer<'_> {
    pub(super) fn layouts(&self) -> String {
        let mut out = IMPORTS.to_owned();
        let mut samplers = String::new();
        let mut users = vec![Vec::new(); self.layouts.len()];
        self.interface.pipelines.iter().for_each(|pipeline| users[pipeline.layout].push(quoted(&pipeline.name)));
        for ((layout, name), users) in self.interface.layouts.iter().zip(&self.layouts).zip(users) {
            put!(out, "/// The layout of {}.\n#[derive(Clone, Copy, Debug)]\npub enum {name} {{}}\n", users.join(", "));
            let set = |set: &Option<usize>| match set {
                Some(set) => format!("<super::sets::{} as support::DescriptorSet>::LAYOUT", self.sets[*set]),
                None => "support::SetLayout::EMPTY".to_owned(),
            };
            let immutable = self.immutable_samplers(layout, name, &mut samplers);
            put!(out, "impl support::PipelineLayout for {name} {{\n    type Samplers = {immutable};");
            let (sets, calls) = self.all_sets(layout);
            put!(out, "    type Sets = ({sets});\n");
            put!(out, "    const SETS: &'static [support::SetLayout] = &{};", list(layout.sets.iter().map(set), 1));
            put!(out, "    const PUSH_RANGES: &'static [vk::PushConstantRange] = &{};\n", ranges(&layout.push_ranges));
            put!(
                out,
                "    fn for_each_set(sets: &Self::Sets, mut take: impl ::core::ops::FnMut(u32, vk::DescriptorSet, &[u32])) {{"
            );
            put!(out, "{calls}    }}\n}}\n");
            if layout.pushes.is_empty() {
                put!(out, "impl support::HasPush<()> for {name} {{");
                put!(out, "    const WRITES: &'static [vk::PushConstantRange] = &[];\n}}\n");
            }
            for &set in layout.sets.iter().flatten() {
                put!(out, "impl support::HasSet<super::sets::{}> for {name} {{}}\n", self.sets[set]);
            }
            for push in &layout.pushes {
                let block = format!("super::blocks::{}", self.interface.blocks[push.block].block.name);
                let end = push.writes.last().map_or(0, |last| last.offset + last.size);
                put!(out, "impl support::HasPush<{block}> for {name} {{");
                put!(out, "    const WRITES: &'static [vk::PushConstantRange] = &{};\n}}", ranges(&push.writes));
                put!(out, "const _: () = ::core::assert!(::core::mem::size_of::<{block}>() >= {end});\n");
            }
        }
        if !samplers.is_empty() {
            out += &module(
                "samplers",
                "The immutable samplers of each layout that has some.",
                &[IMPORTS, &samplers].concat(),
            );
        }
        out
    }

    /// The element types of the tuple `Sets`, and the body of `for_each_set`.
    fn all_sets(&self, layout: &PipelineLayout) -> (String, String) {
        let mut elements = String::new();
        let mut calls = String::new();
        for (at, &index) in layout.sets.iter().flatten().enumerate() {
            let set = &self.interface.sets[index];
            let name = format!("super::sets::{}", self.sets[index]);
            if set.bindings.iter().any(|binding| binding.is_dynamic) {
                elements += &format!("(support::Set<{name}>, <{name} as support::DescriptorSet>::Offsets), ");
                put!(calls, "        take({}, (sets.{at}).0.raw(), &(sets.{at}).1);", set.number);
            } else {
                elements += &format!("support::Set<{name}>, ");
                put!(calls, "        take({}, sets.{at}.raw(), &[]);", set.number);
            }
        }
        (elements.trim_end().to_owned(), calls)
    }

    /// The type of a layout's immutable samplers. If it has any, their struct is added to `out`.
    fn immutable_samplers(&self, layout: &PipelineLayout, name: &str, out: &mut String) -> String {
        let mut names = Names::default();
        let mut fields = String::new();
        let mut arms = String::new();
        for set in layout.sets.iter().flatten().map(|&set| &self.interface.sets[set]) {
            for binding in set.bindings.iter().filter(|binding| binding.has_immutable_samplers) {
                let field = ident(&names.take(&binding.name));
                let count = binding.sampler_count();
                put!(
                    fields,
                    "    /// For {}.\n    pub {field}: {},",
                    quoted(binding.display_name()),
                    array_of(sampler(binding), count)
                );
                let all = slice_of(&format!("self.{field}"), count);
                put!(
                    arms,
                    "            ({}, {}) => ({all}).iter().map(|it| it.raw()).collect(),",
                    set.number,
                    binding.number
                );
            }
        }
        if fields.is_empty() {
            return "()".to_owned();
        }
        put!(
            out,
            "/// The immutable samplers of a layout. They must outlive it.\n#[derive(Clone, Copy)]\npub struct {name} {{\n{fields}}}\n"
        );
        put!(out, "impl support::ImmutableSamplers for {name} {{");
        put!(
            out,
            "    fn at(&self, set: u32, binding: u32) -> ::std::vec::Vec<vk::Sampler> {{\n        match (set, binding) {{"
        );
        put!(out, "{arms}            _ => ::std::vec::Vec::new(),\n        }}\n    }}\n}}\n");
        format!("samplers::{name}")
    }
}

fn ranges(ranges: &[PushRange]) -> String {
    let range = |PushRange { stages, offset, size }: &PushRange| {
        format!("vk::PushConstantRange {{ stage_flags: {}, offset: {offset}, size: {size} }}", stage_flags(stages))
    };
    list(ranges.iter().map(range), 1)
}
