//! Our SPIR-V reader, compared with the `spirv-reflect` crate and with `spirv-cross`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use shaderpact_guard::Reflection;
use shaderpact_guard::module::{BlockKind, DescriptorKind, Length, Member, Module, Type};

use crate::samples::MODULES;
use crate::second_reader;

fn read(path: &Path) -> Module {
    Module::parse(&std::fs::read(path).unwrap()).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// `lines` describes a module twice, as we read it and as the peer does, or gives nothing if the peer cannot read it.
fn compare(peer: &str, lines: impl Fn(&Path, &Module) -> Option<(BTreeSet<String>, BTreeSet<String>)>) {
    let mut answered = 0;
    let mut compared = 0;
    let mut faults = Vec::new();
    for path in MODULES.iter() {
        let Some((ours, theirs)) = lines(path, &read(path)) else { continue };
        answered += 1;
        compared += theirs.len();
        faults.extend(ours.difference(&theirs).map(|line| format!("{}: only we say {line}", path.display())));
        faults.extend(theirs.difference(&ours).map(|line| format!("{}: only {peer} says {line}", path.display())));
    }
    println!("{} modules read; {peer} answered for {answered}, with {compared} facts", MODULES.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(answered * 2 >= MODULES.len() && compared > 0, "{peer} answered for only {answered} modules");
}

#[test]
fn every_module_that_spirv_reflect_reads_reflects_the_same() {
    fn add(prefix: &str, members: &[Member], lines: &mut BTreeSet<String>) {
        for (index, Member { name, offset, ty, .. }) in members.iter().enumerate() {
            // That crate gives only the innermost array's stride, no runtime array, and no matrix stride in an array.
            let fixed =
                |(length, stride)| if let Length::Fixed(length) = length { Some((length, stride)) } else { None };
            let (lengths, strides): (Vec<u32>, Vec<u32>) = ty.dimensions().filter_map(fixed).unzip();
            let matrix = if let Type::Matrix(matrix) = ty.innermost() { Some(matrix) } else { None };
            let stride = strides.last().unwrap_or(&0);
            let [columns, rows] = matrix.map_or([0; 2], |matrix| [matrix.columns, matrix.rows]);
            let matrix_stride = matrix.filter(|_| !matches!(ty, Type::Array { .. })).map_or(0, |matrix| matrix.stride);
            lines.insert(format!(
                "{prefix}.{index} {name} at {offset} {lengths:?} by {stride} {columns}x{rows} by {matrix_stride}"
            ));
            if let Type::Struct(inner) = ty.innermost() {
                add(&format!("{prefix}.{index}"), &inner.members, lines);
            }
        }
    }
    if let Some(path) = std::env::var_os(second_reader::MODULE) {
        return second_reader::serve(path.as_ref());
    }
    compare("spirv-reflect", |path, module| {
        let this_test = ["--exact", "peers::every_module_that_spirv_reflect_reads_reflects_the_same", "--nocapture"];
        let theirs: BTreeSet<String> = second_reader::ask(path, &this_test)?.into_iter().collect();
        let mut ours = BTreeSet::new();
        for block in module.blocks() {
            let prefix = format!("{:?}", block.slot().map(|slot| (slot.set, slot.binding)));
            // That crate drops storage blocks that are declared as SPIR-V 1.3 declares them.
            let is_dropped = !theirs.iter().any(|line| line.starts_with(&prefix));
            // It also omits buffer references.
            if matches!(block.kind, BlockKind::Uniform | BlockKind::Push)
                || block.kind == BlockKind::Storage && !is_dropped
            {
                add(&prefix, &block.members, &mut ours);
            }
        }
        Some((ours, theirs))
    });
}

/// The name, unless it is one such as `_m2` or `_17` that spirv-cross makes up for a nameless member.
fn declared_name(name: &Value) -> &str {
    let is_made_up = |name: &&str| name.starts_with('_') && name.trim_start_matches(['_', 'm']).parse::<u32>().is_ok();
    name.as_str().filter(|name| !is_made_up(name)).unwrap_or_default()
}

fn add_our_members(prefix: &str, members: &Value, lines: &mut BTreeSet<String>) {
    for (index, member) in members.as_array().into_iter().flatten().enumerate() {
        let ty = if member["members"].is_array() { "struct" } else { member["type"].as_str().unwrap() };
        let dimensions = member["array"].as_array().into_iter().flatten().rev();
        let lengths: Vec<_> = dimensions.map(|dimension| dimension["length"].as_u64().or(Some(0))).collect();
        let strides = json!([member["array"][0]["stride"], member["matrix_stride"], member["row_major"] == true]);
        let name = declared_name(&member["name"]);
        let offset = member["offset"].as_u64().unwrap_or(0);
        lines.insert(format!("{prefix}.{index} {ty} {name} at {offset} {strides}"));
        lines.extend((!lengths.is_empty()).then(|| format!("{prefix}.{index} has lengths {lengths:?}")));
        add_our_members(&format!("{prefix}.{index}"), &member["members"], lines);
    }
}

fn add_their_members(prefix: &str, ty: &Value, all: &Value, lines: &mut BTreeSet<String>) {
    for (index, member) in all["types"][ty.as_str().unwrap()]["members"].as_array().into_iter().flatten().enumerate() {
        let described = &all["types"][member["type"].as_str().unwrap()];
        let is_pointer = member["physical_pointer"] == true || described["physical_pointer"] == true;
        let is_struct = !is_pointer && member["type"].as_str().unwrap().starts_with('_');
        let ty = if is_struct {
            "struct"
        } else if is_pointer {
            "uint64_t"
        } else {
            member["type"].as_str().unwrap()
        };
        // For a length that is a specialization constant, spirv-cross gives the constant's id.
        let length = |(dimension, length): (usize, &Value)| {
            let constants = all["specialization_constants"].as_array().into_iter().flatten();
            let mut named = constants.filter(|constant| constant["variable_id"] == *length);
            let is_literal = member["array_size_is_literal"][dimension] == true;
            if is_literal { length.as_u64() } else { named.next()?["default_value"].as_u64() }
        };
        let lengths: Vec<_> = member["array"].as_array().into_iter().flatten().enumerate().map(length).collect();
        let stride = if lengths.is_empty() { &Value::Null } else { &member["array_stride"] };
        let strides = json!([stride, member["matrix_stride"], member["row_major"] == true]);
        let name = declared_name(&member["name"]);
        let offset = member["offset"].as_u64().unwrap_or(0);
        lines.insert(format!("{prefix}.{index} {ty} {name} at {offset} {strides}"));
        lines.extend((!lengths.is_empty()).then(|| format!("{prefix}.{index} has lengths {lengths:?}")));
        if is_struct {
            add_their_members(&format!("{prefix}.{index}"), &member["type"], all, lines);
        }
    }
}

#[test]
fn every_module_that_spirv_cross_reads_reflects_the_same() {
    compare("spirv-cross", |path, module| {
        let output = Command::new("spirv-cross").arg(path).arg("--reflect").output().expect("spirv-cross is installed");
        let all: Value = serde_json::from_slice(&output.stdout).ok().filter(|_| output.status.success())?;
        let mut ours = BTreeSet::new();
        let mut theirs = BTreeSet::new();
        for (list, kind) in [("ubos", "uniform"), ("ssbos", "storage"), ("push_constants", "push")] {
            for block in all[list].as_array().into_iter().flatten() {
                let prefix = format!("{kind} {} {}", block["set"], block["binding"]);
                theirs.extend((kind != "push").then(|| format!("{prefix} takes {}", block["block_size"])));
                add_their_members(&prefix, &block["type"], &all, &mut theirs);
            }
        }
        for block in json!(Reflection::new("", module))["blocks"].as_array().unwrap() {
            let prefix = format!("{} {} {}", block["kind"].as_str().unwrap(), block["set"], block["binding"]);
            // spirv-cross omits buffer references and shader records.
            if block["kind"] == "buffer-reference" || block["kind"] == "shader-record" {
                continue;
            }
            // From SPIR-V 1.4 on, it lists only the blocks that the first entry point does.
            if module.words()[1] >= 0x1_0400 && !theirs.iter().any(|line| line.starts_with(&prefix)) {
                continue;
            }
            ours.extend((block["kind"] != "push").then(|| format!("{prefix} takes {}", block["size"])));
            add_our_members(&prefix, &block["members"], &mut ours);
        }
        // spirv-cross does not evaluate a length that is an expression of specialization constants.
        for unanswered in theirs.extract_if(.., |line| line.contains("has lengths") && line.contains("None")) {
            ours.retain(|line| line.split('[').next() != unanswered.split('[').next());
        }
        use DescriptorKind::*;
        let lists = [
            ("textures", &[CombinedImageSampler, SampledImage, UniformTexelBuffer][..]),
            ("separate_images", &[CombinedImageSampler, SampledImage, UniformTexelBuffer]),
            ("separate_samplers", &[Sampler]),
            ("images", &[StorageImage, StorageTexelBuffer]),
            ("subpass_inputs", &[InputAttachment]),
            ("acceleration_structures", &[AccelerationStructure]),
        ];
        for (list, kinds) in lists {
            let of_kind = module.descriptors().iter().filter(|descriptor| kinds.contains(&descriptor.kind));
            ours.extend(of_kind.map(|d| format!("{kinds:?} at {} {}", d.slot.set, d.slot.binding)));
            let listed = all[list].as_array().into_iter().flatten();
            theirs.extend(listed.map(|d| format!("{kinds:?} at {} {}", d["set"], d["binding"])));
        }
        Some((ours, theirs))
    });
}
