//! The job of one build of a source that a program outside the guard compiles.

use std::collections::HashMap;
use std::sync::Arc;

use shaderpact_contract::{Location, Source};

use super::glsl::{check_tokens, collect_waivers};
use super::{Depth, Job, JobContext, Outcome, Role};
use crate::Error;
use crate::project::shaders::{external_build, run_command};
use crate::project::tree::Reader;
use crate::project::variants::not_applied;
use crate::read::declarators::{Level, declarators};
use crate::read::external::{self, ExternalBuild, Language, Unavailable};
use crate::read::glsl::scan::ShaderScan;
use crate::read::glsl::with_constants;
use crate::read::{Kind, token};
use crate::rules::context::{ModuleContext, ModuleSource};

/// The job of Slang or HLSL.
pub(super) fn check_file(
    context: &JobContext,
    job: &Job,
    language: Language,
    reader: &Arc<Reader>,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    let (build, compiler) = external_build(context.config, job, language, reader);
    let exceeded = build.exceeded_limits();
    if !exceeded.is_empty() {
        return Err(exceeded);
    }
    if job.role == Role::Full && !build.is_shader() {
        outcome.is_header = true;
        return Ok(());
    }
    let code = build.without_semantics();
    let scan = ShaderScan::new(&code);
    let (declared, diagnostics) = build.declared();
    check_tokens(context, job, declared, &diagnostics, &scan, outcome);
    outcome.uses = scan.uses(&context.shared).places;
    collect_waivers(reader, outcome);
    if job.role == Role::Header {
        return Ok(());
    }

    build.read_inputs();
    let compiler = match compiler {
        Ok(compiler) => compiler,
        Err(Unavailable::Misconfigured(why)) => return Err(vec![Error::in_file(&job.file, why)]),
        Err(Unavailable::Absent(why)) => {
            outcome.uncompiled = Some(why.to_owned());
            return Ok(());
        }
    };
    compiler.unknown_flags.iter().for_each(|flag| not_applied(&job.file, flag, &mut outcome.report));
    if context.depth == Depth::Sources {
        return Ok(());
    }
    let mut compiled = build.compile(&compiler, Some((&context.tree.memo, &job.name())));
    if let Some(first) = compiled.as_mut().err().and_then(|errors| errors.first_mut()).filter(|_| compiler.is_fallback)
    {
        first.message += " (from `slangc`, since `dxc` is not installed)";
    }
    let recompile = |overrides: &[(&str, String)]| {
        let options = with_constants(&build.options, context.contract, overrides);
        let compiled = ExternalBuild::new(&job.file, Some(&compiler), options).compile(&compiler, None);
        compiled.map_err(|_| Error::in_file(&job.file, "it does not compile"))
    };
    let source = ModuleSource { recompile: &recompile, uses: outcome.uses.clone(), files: reader.sources() };
    let places = build.places();
    let places: HashMap<&str, Location> = places.iter().map(|(name, place)| (&**name, place.clone())).collect();
    context.check_module(&ModuleContext::compiled(&job.file, Some(source)), compiled?, &places, outcome)?;

    for (block, member) in
        outcome.shader.iter().flat_map(|shader| external::blocks_that_dxc_packs_differently(&compiler, shader))
    {
        let message = format!(
            "`slangc` stood in for DXC, which would place `{member}` of `{}` earlier; install `dxc`, or set `[hlsl] compiler`",
            block.name
        );
        outcome.report.add_unverified(&job.file, message);
    }
    Ok(())
}

/// The job of a `[[command]]`. Its language is unknown, so its text is scanned like a host file's.
pub(super) fn check_command(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    source: &Arc<Source>,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    context.scan(Kind::of_host(&job.file).unwrap_or(Kind::Cpp), source, outcome)?;
    if context.depth == Depth::Sources {
        return Ok(());
    }
    let built = run_command(context.config, job, reader)?;
    outcome.has_unknown_inputs = !built.is_tracked;
    let words = token::glsl(source);
    let globals = declarators(&words).into_iter().rev().filter(|declarator| declarator.level == Level::Global);
    let place = |name: token::Token| Location { source: Arc::clone(source), span: name.bytes() };
    let places = globals.map(|global| (words[global.name].text, place(words[global.name]))).collect();
    context.check_module(&ModuleContext::compiled(&job.file, None), built.words, &places, outcome)
}
