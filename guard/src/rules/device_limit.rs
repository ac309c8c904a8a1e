//! `device-limit`: a block, or a stage's descriptors, exceed the device profile.

use shaderpact_contract::{BlockKind, DescriptorKind, Length, Shader, Slot};

use super::matching::{Declared, Matched};
use crate::{DeviceProfile, Finding, Location, Report, Rule};

/// The contract's blocks are judged where they are declared, whether or not a shader uses them yet.
pub(super) fn check_contract(device: &DeviceProfile, blocks: &[Declared<'_>], report: &mut Report) {
    for Declared { block, location, .. } in blocks {
        let title = format!("`{}`", block.name);
        check_size(device, &title, block.kind, block.size(), location, report);
        check_set(device, &title, block.slot(), || location.clone(), report);
    }
}

pub(super) fn check_module(
    device: &DeviceProfile,
    file: &str,
    shader: &Shader,
    blocks: &[Matched<'_>],
    report: &mut Report,
) {
    use DescriptorKind::*;
    for matched in blocks.iter().filter(|matched| matched.declared.is_none()) {
        check_size(device, &matched.title(), matched.block.kind, matched.block.size(), &matched.location, report);
        check_set(device, &matched.title(), matched.block.slot(), || matched.location.clone(), report);
    }
    for descriptor in shader.descriptors.iter().filter(|descriptor| !descriptor.kind.is_block()) {
        let title = if descriptor.name.is_empty() { "a descriptor".into() } else { format!("`{}`", descriptor.name) };
        check_set(device, &title, Some(descriptor.slot), || Location::or_file(&descriptor.location, file), report);
    }
    // Which descriptor types count against which limit is laid down in the Vulkan specification, "Limits".
    let per_stage: [(&str, u32, &[DescriptorKind]); 5] = [
        ("uniform-buffers", device.max_per_stage_descriptor_uniform_buffers, &[UniformBuffer]),
        ("storage-buffers", device.max_per_stage_descriptor_storage_buffers, &[StorageBuffer]),
        ("samplers", device.max_per_stage_descriptor_samplers, &[Sampler, CombinedImageSampler]),
        (
            "sampled-images",
            device.max_per_stage_descriptor_sampled_images,
            &[SampledImage, CombinedImageSampler, UniformTexelBuffer],
        ),
        ("storage-images", device.max_per_stage_descriptor_storage_images, &[StorageImage, StorageTexelBuffer]),
    ];
    for entry in &shader.stages {
        for (what, limit, kinds) in per_stage {
            let counted =
                entry.descriptors.iter().map(|&index| &shader.descriptors[index]).filter(|d| kinds.contains(&d.kind));
            // Aliases share a slot, and an array without a length takes as many descriptors as the host gives it.
            let mut slots: Vec<_> =
                counted.map(|d| (d.slot, if let Length::Fixed(n) = d.count { n } else { 1 })).collect();
            slots.sort_by_key(|&(slot, count)| (slot, u32::MAX - count));
            slots.dedup_by_key(|&mut (slot, _)| slot);
            let count: u64 = slots.iter().map(|&(_, count)| u64::from(count)).sum();
            if count > limit.into() {
                let message = format!("`{}` uses {count} {}", entry.name, what.replace('-', " "));
                let key = format!("max-per-stage-descriptor-{what}");
                report.add(exceeded(Location::file(file), &message, limit, &key, "use fewer"));
            }
        }
    }
}

fn check_size(device: &DeviceProfile, title: &str, kind: BlockKind, size: u64, at: &Location, report: &mut Report) {
    let (limit, key, fix) = match kind {
        BlockKind::Push => (device.max_push_constants_size, "max-push-constants-size", "move members to a buffer"),
        BlockKind::Uniform => (device.max_uniform_buffer_range, "max-uniform-buffer-range", "make it a storage block"),
        BlockKind::Storage => (device.max_storage_buffer_range, "max-storage-buffer-range", "split the block"),
        BlockKind::Reference | BlockKind::ShaderRecord => return,
    };
    if size > limit.into() {
        report.add(exceeded(at.clone(), &format!("{title} takes {size} bytes"), limit, key, fix));
    }
}

fn check_set(device: &DeviceProfile, title: &str, slot: Option<Slot>, at: impl Fn() -> Location, report: &mut Report) {
    if let Some(Slot { set, .. }) = slot.filter(|slot| slot.set >= device.max_bound_descriptor_sets) {
        let message = format!("{title} is in set {set}, which takes {} bound sets", u64::from(set) + 1);
        let limit = device.max_bound_descriptor_sets;
        report.add(exceeded(at(), &message, limit, "max-bound-descriptor-sets", "use a lower set"));
    }
}

fn exceeded(at: Location, what: &str, limit: u32, key: &str, fix: &str) -> Finding {
    Finding::new(Rule::DeviceLimit, at, format!("{what}, and the device profile allows {limit}"))
        .help(format!("{fix}, or raise `{key}` under [device] in guard.toml if all your devices offer more"))
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::rules::sandbox::Project;

    const MAIN: &str = "#include \"contract.glsl\"\nvoid main() {}";

    #[test]
    fn a_block_of_the_contract_may_reach_its_limit_and_not_pass_it() {
        let blocks = [
            ("layout(push_constant) uniform B { float x[N]; };", 32),
            ("layout(binding = 0) uniform B { vec4 x[N]; };", 1024),
            ("layout(binding = 0) buffer B { mat4 x[N]; };", 1 << 21),
            ("layout(set = N, binding = 0) uniform B { vec4 x; };", 3),
        ];
        for (block, most) in blocks {
            let faults = |n| Project::new(&format!("const int N = {n};\n{block}")).glsl("a.vert", MAIN).faults();
            assert_eq!(faults(most), [""; 0]);
            assert_eq!(faults(most + 1), ["device-limit contract.glsl:2"]);
        }
    }

    #[test]
    fn a_shaders_own_block_is_held_to_the_profile() {
        let shader = "layout(push_constant) uniform Own { mat4 x[3]; };\nvoid main() {}";
        let project = || Project::new("const int N = 1;").glsl("a.vert", shader);
        assert_eq!(project().check().findings[0].message, "`Own` takes 192 bytes, and the device profile allows 128");
        assert_eq!(project().config("[device]\nmax-push-constants-size = 256").faults(), [""; 0]);
    }

    #[test]
    fn only_the_descriptors_that_a_stage_uses_count_against_it() {
        let shader = |read| {
            format!(
                "layout(binding = 0) buffer A {{ float x; }} a[4]; layout(binding = 1) buffer B {{ float x; }} b;
                 void main() {{ a[0].x = {read}; }}"
            )
        };
        let project =
            Project::new("const int N = 1;").glsl("four.comp", &shader("1.0")).glsl("five.comp", &shader("b.x"));
        assert_eq!(project.faults(), ["device-limit five.comp"]);
    }
}
