//! The job of one build of a WGSL or WESL file.
//!
//! A file with an entry point is compiled with all that it imports. Of any other the resources are compiled, so that they
//! are compared even if no build of a shader reaches them.

use std::collections::BTreeSet;
use std::sync::Arc;

use shaderpact_contract::Source;
use shaderpact_contract::wgsl::{Keep, Linked, interface_offsets};

use super::{Depth, Job, JobContext, Outcome, Role};
use crate::Error;
use crate::paths::name_of;
use crate::project::tree::Reader;
use crate::project::wgsl::link;
use crate::read::wgsl;
use crate::rules::assertion;
use crate::rules::subject::Subject;

pub(super) fn examine(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    source: &Arc<Source>,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    let config = context.config;
    if job.role == Role::Header {
        // No shader vouches for its declarations.
        let linked = link(config, job, reader, Keep::Declarations, &[])?;
        return if context.depth == Depth::Sources {
            Ok(())
        } else {
            wgsl::compile(&linked, config.target, false).map(drop)
        };
    }
    outcome.is_header = !job.kind.compiles_alone(source);
    let keep = if outcome.is_header { Keep::Resources } else { Keep::Shader };
    context.scan(job.kind, source, outcome)?;
    let result = link(config, job, reader, keep, &[]).and_then(|linked| {
        scan_imports(context, job, &linked, outcome)?;
        check_assertions(context, job, reader, source, outcome)?;
        let is_dead = |at: &usize| linked.left_out().any(|dead| dead.file() == source.path() && dead.span.contains(at));
        if linked.left_out().next().is_some() {
            outcome.dead_mains = interface_offsets(source).filter(is_dead).collect();
        }
        check_module(context, job, reader, &linked, outcome)
    });
    match result {
        // It may rely on what its importers declare or define.
        Err(errors) if outcome.is_header => {
            let why = errors.first().map_or("", |error| &error.message);
            outcome.report.add_unverified(&job.file, format!("its resources do not compile alone: {why}"));
            Ok(())
        }
        result => result.map_err(|errors| errors.into_iter().map(|error| blame(job, error)).collect()),
    }
}

/// Runs the rules on tokens over the imported files, which need not lie under `shaders`.
fn scan_imports(context: &JobContext, job: &Job, linked: &Linked, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
    for source in &linked.sources[1..] {
        let mut own = Outcome::default();
        context.scan(job.kind, source, &mut own)?;
        outcome.uses.merge(&own.uses);
        outcome.copies.extend(own.copies);
        outcome.waivers.extend(own.waivers);
        outcome.report.merge(&own.report);
    }
    Ok(())
}

fn check_assertions(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    source: &Source,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    if source.text().contains("@assert") && !context.is_shared(source) {
        let linked = link(context.config, job, reader, Keep::Declarations, &[])?;
        let (declared, diagnostics) = linked.assertions(&context.contract.constants);
        assertion::check(&declared, &mut outcome.report);
        assertion::check_diagnostics(&diagnostics, &mut outcome.report);
    }
    Ok(())
}

fn check_module(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    linked: &Linked,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    if context.depth == Depth::Sources || outcome.is_header && !linked.items.iter().any(|item| item.is_resource) {
        return Ok(());
    }
    let config = context.config;
    // Only the rules about shared constants name a line of code.
    let with_lines = context.depth == Depth::KeepModules || !context.contract.constants.is_empty();
    let words = wgsl::compile(linked, config.target, with_lines)?;
    let recompile = |values: &[(&str, String)]| {
        let compiled =
            link(config, job, reader, Keep::Shader, values).and_then(|l| wgsl::compile(&l, config.target, true));
        compiled.map_err(|mut errors| errors.swap_remove(0))
    };
    let own_uses =
        outcome.uses.iter().filter(|(file, ..)| !context.contract.files.iter().any(|shared| shared == *file));
    let constants: BTreeSet<String> = own_uses.map(|(_, constant, _)| constant.to_owned()).collect();
    let subject = Subject { source: Some(&recompile), constants, ..Subject::new(&job.file, false) };
    context.check_module(&subject, words, &wgsl::declarations(linked), outcome)?;

    for open in linked.overrides.iter().filter(|own| !own.has_default && own.id.is_none()) {
        let name = open.location.text();
        let message =
            format!("the override `{name}` has no default, so the sizes and values that it gives were taken at 1");
        outcome.report.add_unverified(name_of(&open.location.source), message);
        outcome.words = None;
    }
    if !linked.has_entry_point {
        outcome.words = None;
    }
    Ok(())
}

/// Names the build in an error that others may not have: a variant's, or one in an imported file.
fn blame(job: &Job, error: Error) -> Error {
    if job.suffix().is_none() && error.location.file == job.file {
        return error;
    }
    Error { message: format!("{} (in {})", error.message, job.name()), ..error }
}
