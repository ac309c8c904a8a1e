//! `device-limit`: a block, or a stage's descriptors, workgroup or shared memory, exceed the device profile.

use std::collections::BTreeMap;

use shaderpact_contract::{
    Block, BlockKind, Contract, Descriptor, DescriptorKind, Length, PayloadKind, Shader, Slot, Stage, StageInterface,
};

use super::matching::{ModuleBlock, title};
use crate::{DeviceProfile, Finding, Location, Report, Rule};

/// Something that asks more of a device than the profile allows.
struct Excess {
    /// The key under `[device]`.
    key: String,
    /// The values of the key in the profile: one, or one for each axis of a workgroup.
    allowed: Vec<u32>,
    needed: Vec<u64>,
    /// A clause that says what the shader needs.
    what: String,
    fix: &'static str,
}

impl Excess {
    fn of(key: &str, allowed: u32, needed: u64, what: impl Fn() -> String, fix: &'static str) -> Option<Self> {
        let excess = || Self { key: key.to_owned(), allowed: vec![allowed], needed: vec![needed], what: what(), fix };
        (needed > allowed.into()).then(excess)
    }

    fn at(self, location: Location) -> Finding {
        let Self { key, allowed, what, fix, .. } = self;
        let message = format!("{what}, and the device profile allows {}", toml_value(&allowed));
        let help = format!("{fix}, or raise `{key}` under [device] in guard.toml if all your devices offer more");
        Finding::new(Rule::DeviceLimit, location, message).help(help)
    }
}

/// The value of a key as TOML.
fn toml_value(values: &[impl std::fmt::Debug]) -> String {
    if let [only] = values { format!("{only:?}") } else { format!("{values:?}") }
}

/// Checks the contract's blocks where they are declared, whether or not a shader uses them yet.
pub(super) fn check_contract(device: &DeviceProfile, contract: &Contract, report: &mut Report) {
    for block in &contract.blocks {
        report.findings.extend(block_excesses(device, block).map(|excess| excess.at((&block.location).into())));
    }
}

pub(super) fn check_module(
    device: &DeviceProfile,
    file: &str,
    shader: &Shader,
    blocks: &[ModuleBlock<'_>],
    report: &mut Report,
) {
    for matched in blocks.iter().filter(|matched| matched.declared.is_none()) {
        report.findings.extend(block_excesses(device, matched.block).map(|excess| excess.at(matched.location.clone())));
    }
    for descriptor in &shader.descriptors {
        let place = || Location::or_file(&descriptor.location, file);
        report.findings.extend(descriptor_excess(device, descriptor).map(|excess| excess.at(place())));
    }
    for entry in &shader.stages {
        report.findings.extend(stage_excesses(device, shader, entry).map(|excess| excess.at(Location::file(file))));
    }
}

/// The `[device]` keys that must be raised above `device` for the shaders to fit, each with its least value as TOML.
pub(crate) fn needed_keys(device: &DeviceProfile, shaders: &[&Shader]) -> Vec<(String, String)> {
    let mut keys: BTreeMap<String, Vec<u64>> = BTreeMap::new();
    for shader in shaders {
        let blocks = shader.blocks.iter().flat_map(|variable| block_excesses(device, &variable.block));
        let descriptors = shader.descriptors.iter().filter_map(|descriptor| descriptor_excess(device, descriptor));
        let stages = shader.stages.iter().flat_map(|entry| stage_excesses(device, shader, entry));
        for Excess { key, allowed, needed, .. } in blocks.chain(descriptors).chain(stages) {
            let values = keys.entry(key).or_insert_with(|| allowed.into_iter().map(u64::from).collect());
            // Vulkan's limits are 32 bits wide, so what needs more stays a finding.
            values.iter_mut().zip(needed).for_each(|(value, needed)| *value = needed.clamp(*value, u32::MAX.into()));
        }
    }
    keys.into_iter().map(|(key, values)| (key, toml_value(&values))).collect()
}

fn block_excesses(device: &DeviceProfile, block: &Block) -> impl Iterator<Item = Excess> {
    let limit = match block.kind {
        BlockKind::Push => {
            Some((device.max_push_constants_size, "max-push-constants-size", "move members to a buffer"))
        }
        BlockKind::Uniform => {
            Some((device.max_uniform_buffer_range, "max-uniform-buffer-range", "make it a storage block"))
        }
        BlockKind::Storage => Some((device.max_storage_buffer_range, "max-storage-buffer-range", "split the block")),
        BlockKind::Reference | BlockKind::ShaderRecord => None,
    };
    let what = || format!("{} takes {} bytes", title(block), block.size());
    let size = limit.and_then(|(allowed, key, fix)| Excess::of(key, allowed, block.size(), what, fix));
    size.into_iter().chain(block.slot().and_then(|slot| set_excess(device, &title(block), slot)))
}

/// The descriptor of a block is left out, since it is checked with the block.
fn descriptor_excess(device: &DeviceProfile, descriptor: &Descriptor) -> Option<Excess> {
    let title = if descriptor.name.is_empty() { "a descriptor".into() } else { format!("`{}`", descriptor.name) };
    set_excess(device, &title, descriptor.slot).filter(|_| !descriptor.kind.is_block())
}

fn set_excess(device: &DeviceProfile, title: &str, Slot { set, .. }: Slot) -> Option<Excess> {
    let sets = u64::from(set) + 1;
    let what = || format!("{title} is in set {set}, which takes {sets} bound sets");
    Excess::of("max-bound-descriptor-sets", device.max_bound_descriptor_sets, sets, what, "use a lower set")
}

/// For each key `max-per-stage-descriptor-…`: the end of the key, its value, and the descriptor types that it counts.
pub(crate) fn per_stage_limits(device: &DeviceProfile) -> [(&'static str, u32, &'static [DescriptorKind]); 6] {
    use DescriptorKind::*;
    // Which descriptor types count against which limit is laid down in the Vulkan specification, "Limits".
    [
        ("uniform-buffers", device.max_per_stage_descriptor_uniform_buffers, &[UniformBuffer]),
        ("storage-buffers", device.max_per_stage_descriptor_storage_buffers, &[StorageBuffer]),
        ("samplers", device.max_per_stage_descriptor_samplers, &[Sampler, CombinedImageSampler]),
        (
            "sampled-images",
            device.max_per_stage_descriptor_sampled_images,
            &[SampledImage, CombinedImageSampler, UniformTexelBuffer],
        ),
        ("storage-images", device.max_per_stage_descriptor_storage_images, &[StorageImage, StorageTexelBuffer]),
        ("input-attachments", device.max_per_stage_descriptor_input_attachments, &[InputAttachment]),
    ]
}

fn stage_excesses(device: &DeviceProfile, shader: &Shader, entry: &StageInterface) -> impl Iterator<Item = Excess> {
    let descriptors = per_stage_limits(device).into_iter().filter_map(move |(counted, allowed, kinds)| {
        let used = entry.descriptors.iter().map(|&index| &shader.descriptors[index]);
        let count = descriptor_count(used.filter(|descriptor| kinds.contains(&descriptor.kind)));
        let what = || format!("`{}` uses {count} {}", entry.name, counted.replace('-', " "));
        Excess::of(&format!("max-per-stage-descriptor-{counted}"), allowed, count, what, "use fewer")
    });
    descriptors.chain(workgroup_excesses(device, entry))
}

/// Aliases share a slot, and an array without a length takes as many descriptors as the host gives it.
fn descriptor_count<'a>(descriptors: impl Iterator<Item = &'a Descriptor>) -> u64 {
    let mut slots: BTreeMap<Slot, u64> = BTreeMap::new();
    for descriptor in descriptors {
        let count = slots.entry(descriptor.slot).or_default();
        *count = (*count).max(if let Length::Fixed(length) = descriptor.count { length.into() } else { 1 });
    }
    slots.values().sum()
}

/// The limits of the profile on the workgroups of one stage.
struct WorkgroupLimits {
    /// The stage's name in the keys of `[device]`.
    stage: &'static str,
    max_invocations: u32,
    max_size: [u32; 3],
    max_shared_memory: u32,
}

impl WorkgroupLimits {
    fn of(device: &DeviceProfile, stage: Stage) -> Option<Self> {
        match stage {
            Stage::Compute => Some(Self {
                stage: "compute",
                max_invocations: device.max_compute_work_group_invocations,
                max_size: device.max_compute_work_group_size,
                max_shared_memory: device.max_compute_shared_memory_size,
            }),
            Stage::Task => Some(Self {
                stage: "task",
                max_invocations: device.max_task_work_group_invocations,
                max_size: device.max_task_work_group_size,
                max_shared_memory: device.max_task_shared_memory_size,
            }),
            Stage::Mesh => Some(Self {
                stage: "mesh",
                max_invocations: device.max_mesh_work_group_invocations,
                max_size: device.max_mesh_work_group_size,
                max_shared_memory: device.max_mesh_shared_memory_size,
            }),
            _ => None,
        }
    }
}

fn workgroup_excesses(device: &DeviceProfile, entry: &StageInterface) -> Vec<Excess> {
    const SMALLER: &str = "make the workgroup smaller";
    let Some(limits) = entry.stage.and_then(|stage| WorkgroupLimits::of(device, stage)) else { return Vec::new() };
    let WorkgroupLimits { stage, max_invocations, max_size, max_shared_memory } = limits;
    let name = &entry.name;
    let size = entry.workgroup_size.unwrap_or([1; 3]).map(u64::from);
    let invocations = size.into_iter().fold(1, u64::saturating_mul);
    let what = || format!("a workgroup of `{name}` has {invocations} invocations");
    let key = format!("max-{stage}-work-group-invocations");
    let mut all = Vec::from_iter(Excess::of(&key, max_invocations, invocations, what, SMALLER));
    if size.iter().zip(max_size).any(|(&needed, allowed)| needed > allowed.into()) {
        all.push(Excess {
            key: format!("max-{stage}-work-group-size"),
            allowed: max_size.into(),
            needed: size.into(),
            what: format!("a workgroup of `{name}` has the size {size:?}"),
            fix: SMALLER,
        });
    }
    let what = || format!("`{name}` uses {} bytes of shared memory", entry.shared_memory);
    let key = format!("max-{stage}-shared-memory-size");
    all.extend(Excess::of(&key, max_shared_memory, entry.shared_memory.into(), what, "share less"));
    for payload in entry.payloads.iter().filter(|payload| payload.kind == PayloadKind::Task) {
        let what = || format!("the task payload of `{name}` takes {} bytes", payload.ty.size());
        let allowed = device.max_task_payload_size;
        all.extend(Excess::of("max-task-payload-size", allowed, payload.ty.size().into(), what, "pass less"));
    }
    all
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::DeviceProfile;
    use crate::read::spirv::Module;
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

    #[test]
    fn a_workgroup_and_its_shared_memory_may_reach_their_limits_and_not_pass_them() {
        let mesh = "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;";
        let task = "#extension GL_EXT_mesh_shader : require\n";
        // Under std430 a `vec3` of an array takes 16 bytes.
        let cases = [
            ("a.comp", "layout(local_size_x = 16, local_size_y = N) in; void main() {}".into(), 8),
            ("a.comp", "shared vec3 a[N]; shared mat4 idle[99]; void main() { a[0].x = 1.0; }".into(), 1024),
            ("a.comp", "shared uint n; shared uint a[N]; void main() { a[0] = atomicAdd(n, 1u); }".into(), 4095),
            ("a.mesh", format!("{mesh} layout(local_size_x = 16, local_size_y = N) in; void main() {{}}"), 8),
            ("a.mesh", format!("{mesh} shared vec4 a[N]; void main() {{ a[0].x = 1.0; }}"), 1792),
            (
                "a.task",
                format!("{task}taskPayloadSharedEXT uint a[N]; void main() {{ EmitMeshTasksEXT(1, 1, 1); }}"),
                4096,
            ),
        ];
        for (file, text, most) in cases {
            let faults = |n| Project::new("const int M = 1;").glsl(file, &format!("#define N {n}\n{text}")).faults();
            assert_eq!(faults(most), [""; 0], "{text}");
            assert_eq!(faults(most + 1), [format!("device-limit {file}")], "{text}");
        }
    }

    #[test]
    fn the_defaults_follow_the_target_and_a_key_overrides_them() {
        let shader = "layout(push_constant) uniform Own { mat4 x[4]; }; layout(local_size_x = 256) in; void main() {}";
        let faults = |config| Project::new("const int N = 1;").config(config).glsl("a.comp", shader).faults().len();
        assert_eq!(faults("target = 'vulkan1.3'"), 3);
        assert_eq!(faults("target = 'vulkan1.4'"), 0);
        assert_eq!(faults("target = 'vulkan1.4'\n[device]\nmax-push-constants-size = 128"), 1);
    }

    #[test]
    fn the_needed_keys_are_the_least_that_let_all_shaders_pass() {
        let project = Project::new("const int N = 1;")
            .glsl(
                "a.comp",
                "layout(local_size_x = 512) in; layout(set = 5, binding = 0) uniform sampler s; void main() {}",
            )
            .glsl(
                "b.comp",
                "layout(local_size_y = 200) in; layout(push_constant) uniform P { vec4 x[9]; }; void main() {}",
            );
        let read = |words| Module::from_words(words).unwrap().shader().unwrap();
        let shaders: Vec<_> = project.guard().compile().1.into_iter().map(|module| read(module.words)).collect();
        let keys = super::needed_keys(&DeviceProfile::default(), &Vec::from_iter(&shaders));
        let table: Vec<_> = keys.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        let expected = [
            "max-bound-descriptor-sets = 6",
            "max-compute-work-group-invocations = 512",
            "max-compute-work-group-size = [512, 200, 64]",
            "max-push-constants-size = 144",
        ];
        assert_eq!(table, expected);
        assert_eq!(project.config(&format!("[device]\n{}", table.join("\n"))).faults(), [""; 0]);
    }
}
