//! A struct for each pipeline layout, which says what sets it has and what may be pushed.

use super::sets::{array_of, sampler, span_of};
use super::{Writer, array, identifier, member_array, stage_flags};
use crate::interface::names::Names;
use crate::interface::{PipelineLayout, PushRange};

impl Writer<'_> {
    pub(super) fn layouts(&self) -> String {
        let mut out = String::new();
        for (layout, name) in self.interface.layouts.iter().zip(&self.layouts) {
            let set_type = |set: usize| format!("{}sets::{}", self.scope, self.sets[set]);
            let set = |(number, set): (usize, &Option<usize>)| match set {
                Some(set) => format!("{}::kLayout", set_type(*set)),
                None => format!("{{{number}, nullptr, 0, nullptr, 0}}"),
            };
            put!(out, "struct {name} {{");
            self.immutable_samplers(layout, &mut out);
            member_array(
                "kSets",
                "::shaderpact::SetLayout",
                layout.sets.iter().enumerate().map(set).collect(),
                &mut out,
            );
            member_array("kPushRanges", "VkPushConstantRange", ranges(&layout.push_ranges), &mut out);
            for &set in layout.sets.iter().flatten() {
                put!(out, "    static void hasSet(::shaderpact::Tag<{}>) {{}}", set_type(set));
            }
            for push in &layout.pushes {
                let block = self.block(push.block);
                let (ty, writes) = array("VkPushConstantRange", ranges(&push.writes), 2);
                let end = push.writes.last().map_or(0, |last| last.offset + last.size);
                put!(out, "    static constexpr {ty} pushWrites(::shaderpact::Tag<{block}>) {{");
                put!(out, "        static_assert(sizeof({block}) >= {end});\n        return {writes};\n    }}");
            }
            put!(out, "}};\n");
        }
        out
    }

    fn immutable_samplers(&self, layout: &PipelineLayout, out: &mut String) {
        let mut names = Names::default();
        let mut members = String::new();
        let mut cases = String::new();
        for set in layout.sets.iter().flatten().map(|&set| &self.interface.sets[set]) {
            for binding in set.bindings.iter().filter(|binding| binding.has_immutable_samplers) {
                let member = identifier(&names.take(&binding.name));
                let count = binding.sampler_count();
                let condition = format!("setNumber == {} && bindingNumber == {}", set.number, binding.number);
                put!(members, "        {} {member};", array_of(sampler(binding), count));
                put!(
                    cases,
                    "            if ({condition}) return ::shaderpact::samplersOf({});",
                    span_of(&member, count)
                );
            }
        }
        if members.is_empty() {
            return put!(out, "    using ImmutableSamplers = ::shaderpact::NoSamplers;");
        }
        put!(
            out,
            "    /// The immutable samplers of the layout. They must outlive it.\n    struct ImmutableSamplers {{\n{members}"
        );
        put!(out, "        std::vector<VkSampler> samplersAt(uint32_t setNumber, uint32_t bindingNumber) const {{");
        put!(out, "{cases}            return {{}};\n        }}\n    }};");
    }
}

fn ranges(ranges: &[PushRange]) -> Vec<String> {
    ranges
        .iter()
        .map(|PushRange { stages, offset, size }| format!("{{{}, {offset}, {size}}}", stage_flags(stages)))
        .collect()
}
