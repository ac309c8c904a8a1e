//! The pipelines as Rust for `ash`.
//!
//! The files under `support/` are no part of this crate. They are copied into the generated code, and hold all of it
//! that does not depend on the shaders.

mod layouts;
mod pipelines;
mod sets;

use super::generate::{MODULE_FOLDER, Words};
use super::rust::{self, module, quoted, type_names};
use super::{Generator, Interface, Stage, Stages};

const SUPPORT: [&str; 4] = [
    include_str!("support/formats.rs"),
    include_str!("support/resources.rs"),
    include_str!("support/layouts.rs"),
    include_str!("support/pipelines.rs"),
];

/// The modules beside those of the pipelines.
const RESERVED: [&str; 7] = ["blocks", "format", "layouts", "modules", "sets", "support", "view"];

/// Opens each module. All else is reached through these two, so that no name of a user's can hide it.
const IMPORTS: &str = "use ::ash::vk;\n\nuse super::support;\n\n";

/// The description, with the names of the types that stand for its parts.
struct Writer<'a> {
    interface: &'a Interface,
    sets: Vec<String>,
    layouts: Vec<String>,
}

pub(super) fn generate(interface: &Interface, generator: &Generator, words: Words) -> String {
    let writer = Writer {
        interface,
        sets: type_names(interface.sets.iter().map(|set| &set.name)),
        layouts: type_names(interface.layouts.iter().map(|layout| &layout.name)),
    };
    let mut out = "pub use self::support::*;\n\n".to_owned() + rust::vertex::MACRO;
    for pipeline in &interface.pipelines {
        let name = &pipeline.name;
        let name = if RESERVED.contains(&&**name) { format!("{name}_") } else { rust::ident(name) };
        out += &module(&name, &writer.summary(pipeline), &writer.pipeline(pipeline));
    }
    out += &module("layouts", "The pipeline layouts.", &writer.layouts());
    out += &module("sets", "What fills each descriptor set.", &writer.sets());
    out += &module("blocks", "What the buffers and the push constants hold.", &rust::blocks(interface, generator));
    out += &module("modules", "The SPIR-V that was checked.", &modules(interface, words));
    let support = format!("use ::ash::prelude::VkResult;\nuse ::ash::{{Device, vk}};\n\n{}", SUPPORT.join("\n"));
    out += &module("support", "What every project's pipelines are made of.", &support);
    rust::file(&out)
}

fn modules(interface: &Interface, words: Words) -> String {
    let mut out = IMPORTS.to_owned();
    for module in &interface.modules {
        let code = match words {
            Words::InFiles => {
                format!(
                    "support::words(const {{ &support::Aligned(*::core::include_bytes!(\"{MODULE_FOLDER}/{}.spv\")) }})",
                    module.name
                )
            }
            Words::Inline => {
                let line = |words: &[u32]| words.iter().map(|word| format!("{word:#x},")).collect::<String>();
                format!(
                    "&[\n        {}\n    ]",
                    module.words.chunks(16).map(line).collect::<Vec<_>>().join("\n        ")
                )
            }
        };
        put!(out, "/// {}.", quoted(&module.build));
        put!(out, "pub static {}: support::Module = support::Module {{", module.name.to_uppercase());
        put!(out, "    name: {:?},\n    words: {code},\n}};\n", module.build);
    }
    out
}

/// A constant expression.
fn stage_flags(stages: &Stages) -> String {
    let flags: Vec<_> = stages.iter().map(|&stage| stage_flag(stage)).collect();
    match &flags[..] {
        [only] => only.clone(),
        _ => format!("support::any_of(&[{}])", flags.join(", ")),
    }
}

fn stage_flag(stage: Stage) -> String {
    let name = match stage {
        Stage::Task => "TASK_EXT",
        Stage::Mesh => "MESH_EXT",
        Stage::Vertex => "VERTEX",
        Stage::TessellationControl => "TESSELLATION_CONTROL",
        Stage::TessellationEvaluation => "TESSELLATION_EVALUATION",
        Stage::Geometry => "GEOMETRY",
        Stage::Fragment => "FRAGMENT",
        Stage::Compute => "COMPUTE",
        Stage::RayGeneration => "RAYGEN_KHR",
        Stage::Intersection => "INTERSECTION_KHR",
        Stage::AnyHit => "ANY_HIT_KHR",
        Stage::ClosestHit => "CLOSEST_HIT_KHR",
        Stage::Miss => "MISS_KHR",
        Stage::Callable => "CALLABLE_KHR",
    };
    format!("vk::ShaderStageFlags::{name}")
}

/// Some expressions between brackets, one to a line, for an item that is indented by `depth` levels.
fn list(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    let indent = "    ".repeat(depth);
    let lines: String = items.into_iter().map(|item| format!("{indent}    {item},\n")).collect();
    if lines.is_empty() { "[]".to_owned() } else { format!("[\n{lines}{indent}]") }
}
