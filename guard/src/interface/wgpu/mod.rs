//! The pipelines as Rust for `wgpu`.
//!
//! The files under `support/` are not compiled here. They are copied into the generated code, and are the part of it
//! that does not depend on the shaders.

mod layouts;
mod pipelines;
mod reflection;
mod unsupported;

use spirv::Op;

use self::reflection::Reflection;
use super::generate::Words;
use super::rust::{self, Parts};
use super::{Generator, Interface, Module, Stage};
use crate::Error;
use crate::read::spirv::Instruction;

const SUPPORT: [&str; 4] = [
    include_str!("support/formats.rs"),
    include_str!("support/resources.rs"),
    include_str!("support/layouts.rs"),
    include_str!("support/pipelines.rs"),
];

/// The start of each module. Everything else is named through these two, so that no user's name can hide it.
const IMPORTS: &str = "use ::wgpu;\n\nuse super::support;\n\n";

enum Wgpu {}

type Writer<'a> = rust::Writer<'a, Wgpu>;

pub(super) fn generate(interface: &Interface, generator: &Generator) -> Result<String, Vec<Error>> {
    let reflection = Reflection::read(interface)?;
    let errors = unsupported::errors(interface, &reflection);
    if !errors.is_empty() {
        return Err(errors);
    }
    let writer = Writer::new(interface);
    let parts = Parts {
        layouts: writer.layouts(&reflection),
        sets: writer.sets(generator, &reflection),
        modules: modules(interface),
        support: format!("use ::wgpu;\n\n{}", SUPPORT.join("\n")),
    };
    Ok(writer.file(generator, |pipeline| writer.pipeline(pipeline, &reflection), &parts))
}

/// Each module names only its own variant of `ShaderSource`, so that a user needs only that feature of wgpu.
fn modules(interface: &Interface) -> String {
    let mut out = IMPORTS.to_owned();
    for module in &interface.modules {
        let (kind, code) = match &module.wgsl {
            Some(wgsl) => {
                let lines = wgsl.text.split_inclusive('\n').map(|line| format!("{line:?}"));
                ("Wgsl", format!("::core::concat!{}", rust::list(lines, 1)))
            }
            None => ("SpirV", rust::words(&without_lines(module), Words::Inline)),
        };
        let field = format!("source: || wgpu::ShaderSource::{kind}(::std::borrow::Cow::Borrowed({code}))");
        rust::module_static(module, &field, &mut out);
    }
    out
}

/// The module without line numbers. glslang puts some among the declarations, and naga refuses those.
fn without_lines(module: &Module) -> Module {
    const HEADER_WORDS: usize = 5;
    let kept = Instruction::all(&module.words, HEADER_WORDS)
        .filter(|instruction| !instruction.is(Op::Line) && !instruction.is(Op::NoLine));
    let words = module
        .words
        .iter()
        .take(HEADER_WORDS)
        .chain(kept.flat_map(|instruction| &module.words[instruction.at..instruction.end()]));
    Module { words: words.copied().collect(), ..module.clone() }
}

/// The name of a stage in `wgpu::ShaderStages`, if it has one.
fn stage_name(stage: Stage) -> Option<&'static str> {
    Some(match stage {
        Stage::Task => "TASK",
        Stage::Mesh => "MESH",
        Stage::Vertex => "VERTEX",
        Stage::Fragment => "FRAGMENT",
        Stage::Compute => "COMPUTE",
        Stage::RayGeneration => "RAY_GENERATION",
        Stage::AnyHit => "ANY_HIT",
        Stage::ClosestHit => "CLOSEST_HIT",
        Stage::Miss => "MISS",
        _ => return None,
    })
}

/// A constant expression of `wgpu::ShaderStages`.
fn stage_flags(stages: impl IntoIterator<Item = Stage>) -> String {
    let flags = stages.into_iter().filter_map(stage_name).map(|name| format!("wgpu::ShaderStages::{name}"));
    flags.reduce(|all, next| format!("{all}.union({next})")).unwrap_or_else(|| "wgpu::ShaderStages::NONE".to_owned())
}
