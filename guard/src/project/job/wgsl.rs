//! The job of one build of a WGSL or WESL file.
//!
//! A file with an entry point is compiled with all that it imports. In any other file only the resources are compiled,
//! so that they are compared even if no build of a shader reaches them.

use std::sync::Arc;

use shaderpact_contract::wgsl::{Keep, Linked};

use super::{Depth, Job, JobContext, Outcome, Role};
use crate::Error;
use crate::paths::name_of;
use crate::project::tree::Reader;
use crate::project::wgsl::{Build, errors};
use crate::read::wgsl;
use crate::rules::assertion;
use crate::rules::context::{ModuleContext, ModuleSource};

pub(super) fn check_file(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    let build = Build::new(context.config, job, reader)?;
    if job.role == Role::Header {
        // No shader imports it, so nothing else shows that it compiles.
        let linked = build.link(Keep::Library, &[]).map_err(errors)?;
        return if context.depth == Depth::Sources {
            Ok(())
        } else {
            build.compile(&linked, false).map(drop).map_err(errors)
        };
    }
    let keep = build.keep();
    outcome.is_header = keep == Keep::Resources;
    context.scan(job.kind, &build.source, outcome)?;
    let result = build.link(keep, &[]).map_err(errors).and_then(|linked| {
        outcome.dead_mains = linked.left_out_interface().map(|(offset, _)| offset).collect();
        scan_imports(context, job, &linked, outcome)?;
        check_assertions(context, &build, outcome)?;
        check_module(context, job, &build, &linked, outcome)
    });
    match result {
        // It may rely on what its importers declare or define.
        Err(errors) if outcome.is_header => {
            let why = errors.first().map_or("", |error| &error.message);
            outcome.report.add_unverified(&job.file, format!("its resources do not compile alone: {why}"));
            Ok(())
        }
        result => result.map_err(|errors| errors.into_iter().map(|error| name_importer(job, error)).collect()),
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

fn check_assertions(context: &JobContext, build: &Build, outcome: &mut Outcome) -> Result<(), Vec<Error>> {
    if build.source.text().contains("@assert") && !context.is_shared(&build.source) {
        let linked = build.link(Keep::Declarations, &[]).map_err(errors)?;
        let (declared, diagnostics) = linked.assertions(&context.contract.constants);
        assertion::check(&declared, &mut outcome.report);
        assertion::check_diagnostics(&diagnostics, &mut outcome.report);
        let faults = diagnostics.iter().filter(|diagnostic| !assertion::is_about_assertion(diagnostic));
        outcome.report.errors.extend(faults.map(Error::from));
    }
    Ok(())
}

fn check_module(
    context: &JobContext,
    job: &Job,
    build: &Build,
    linked: &Linked,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    // Comparing a file of the contract with itself would prove nothing.
    let has_resources = linked.items.iter().any(|item| item.is_resource) && !context.is_shared(&build.source);
    if context.depth == Depth::Sources || outcome.is_header && !has_resources {
        return Ok(());
    }
    // Only the rules about shared constants need line information.
    let with_lines = context.depth == Depth::KeepModules || !context.contract.constants.is_empty();
    let words = build.compile(linked, with_lines).map_err(errors)?;
    let recompile = |values: &[(&str, String)]| {
        let compiled = build.link(Keep::Shader, values).and_then(|linked| build.compile(&linked, true));
        compiled.map_err(|fault| Error::from(&fault.diagnostic))
    };
    let source = ModuleSource { recompile: &recompile, uses: outcome.uses.clone(), files: linked.sources.clone() };
    let origin = ModuleContext::compiled(&job.file, Some(source));
    context.check_module(&origin, words, &wgsl::declarations(linked), outcome)?;

    for unset in linked.overrides.iter().filter(|own| !own.has_default && own.id.is_none()) {
        let name = unset.location.text();
        let message =
            format!("the override `{name}` has no default, so the sizes and values that it gives were taken at 1");
        outcome.report.add_unverified(name_of(&unset.location.source), message);
        outcome.words = None;
    }
    if !linked.has_entry_point {
        outcome.words = None;
    }
    Ok(())
}

/// Names the importer in an error that lies in another file. A variant is named by the report.
fn name_importer(job: &Job, error: Error) -> Error {
    if job.suffix().is_some() || error.location.file == job.file {
        return error;
    }
    Error { message: format!("{} (in {})", error.message, job.file), ..error }
}
