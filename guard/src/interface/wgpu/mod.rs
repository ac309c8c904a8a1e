//! The pipelines as Rust for `wgpu`.
//!
//! The files under `support/` are no part of this crate. They are copied into the generated code, and hold all of it
//! that does not depend on the shaders.

mod layouts;
mod needs;
mod pipelines;
mod refusals;

use spirv::Op;

use self::needs::Needs;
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

/// Opens each module. All else is reached through these two, so that no name of a user's can hide it.
const IMPORTS: &str = "use ::wgpu;\n\nuse super::support;\n\n";

enum Wgpu {}

type Writer<'a> = rust::Writer<'a, Wgpu>;

pub(super) fn generate(interface: &Interface, generator: &Generator) -> Result<String, Vec<Error>> {
    let needs = Needs::read(interface)?;
    let errors = refusals::errors(interface, &needs);
    if !errors.is_empty() {
        return Err(errors);
    }
    let writer = Writer::new(interface);
    let parts = Parts {
        layouts: writer.layouts(&needs),
        sets: writer.sets(generator, &needs),
        modules: modules(interface),
        support: format!("use ::wgpu;\n\n{}", SUPPORT.join("\n")),
    };
    Ok(writer.file(generator, |pipeline| writer.pipeline(pipeline, &needs), &parts))
}

/// Each names only its own kind of source, so that a user needs only that feature of wgpu.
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

/// naga refuses a line number among the declarations, where glslang puts some.
fn without_lines(module: &Module) -> Module {
    const HEADER: usize = 5;
    let kept = Instruction::all(&module.words, HEADER).filter(|it| !it.is(Op::Line) && !it.is(Op::NoLine));
    let words = module.words.iter().take(HEADER).chain(kept.flat_map(|it| &module.words[it.at..it.end()]));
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

/// A constant expression.
fn stage_flags(stages: impl IntoIterator<Item = Stage>) -> String {
    let flags = stages.into_iter().filter_map(stage_name).map(|name| format!("wgpu::ShaderStages::{name}"));
    flags.reduce(|all, next| format!("{all}.union({next})")).unwrap_or_else(|| "wgpu::ShaderStages::NONE".to_owned())
}
