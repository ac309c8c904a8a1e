//! The pipelines as Rust for `ash`.
//!
//! The files under `support/` are not compiled here. They are copied into the generated code, and are the part of it
//! that does not depend on the shaders.

mod layouts;
mod pipelines;
mod sets;

use super::generate::Words;
use super::rust::{self, Parts, list};
use super::{Generator, Interface, Stage, Stages, vulkan};

const SUPPORT: [&str; 4] = [
    include_str!("support/formats.rs"),
    include_str!("support/resources.rs"),
    include_str!("support/layouts.rs"),
    include_str!("support/pipelines.rs"),
];

/// The start of each module. Everything else is named through these two, so that no user's name can hide it.
const IMPORTS: &str = "use ::ash::vk;\n\nuse super::support;\n\n";

enum Ash {}

type Writer<'a> = rust::Writer<'a, Ash>;

pub(super) fn generate(interface: &Interface, generator: &Generator, words: Words) -> String {
    let writer = Writer::new(interface);
    let parts = Parts {
        layouts: writer.layouts(),
        sets: writer.sets(),
        modules: modules(interface, words),
        support: format!("use ::ash::prelude::VkResult;\nuse ::ash::{{Device, vk}};\n\n{}", SUPPORT.join("\n")),
    };
    writer.file(generator, |pipeline| writer.pipeline(pipeline), &parts)
}

fn modules(interface: &Interface, words: Words) -> String {
    let mut out = IMPORTS.to_owned();
    for module in &interface.modules {
        rust::module_static(module, &format!("words: {}", rust::words(module, words)), &mut out);
    }
    out
}

/// A constant expression of `vk::ShaderStageFlags`.
fn stage_flags(stages: &Stages) -> String {
    let flags: Vec<_> = stages.iter().map(|&stage| stage_flag(stage)).collect();
    match &flags[..] {
        [only] => only.clone(),
        _ => format!("support::any_of(&[{}])", flags.join(", ")),
    }
}

fn stage_flag(stage: Stage) -> String {
    format!("vk::ShaderStageFlags::{}", vulkan::stage(stage, ""))
}
