//! The job of one build of a GLSL source, or of a header that no shader includes.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::{Constant, Contract, Diagnostic, Source};

use super::{Depth, Job, JobContext, Outcome, Role};
use crate::paths::name_of;
use crate::project::tree::Reader;
use crate::project::{glsl_build, options};
use crate::read::glsl::GlslBuild;
use crate::read::glsl::scan::ShaderScan;
use crate::read::values::ConstantValue;
use crate::read::{cpp, token, waivers};
use crate::rules::context::{ModuleContext, ModuleSource};
use crate::rules::{assertion, redeclared, undefined};
use crate::{Config, Error};

pub(super) fn check_file(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    source: &Source,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    if job.role == Role::Full && !job.kind.compiles_alone(source) {
        outcome.is_header = true;
        return Ok(());
    }
    let build = match job.role {
        Role::Full => glsl_build(context.config, job, reader),
        _ => {
            let options = options(context.config, reader, context.config.defines_of(&job.file, None));
            GlslBuild::new(&job.file, None, context.config.target, options)
        }
    };
    let scan = ShaderScan::new(&build.preprocessed);
    let (declared, diagnostics) = Contract::parse(&build.preprocessed, &build.options);
    check_tokens(context, job, declared, &diagnostics, &scan, outcome);
    outcome.uses = scan.uses(&context.shared).places;
    collect_waivers(reader, outcome);
    if job.role == Role::Header {
        let message =
            "it does not start with `#version`, and no shader includes it; if it is not GLSL, list it under `exclude`";
        return if job.kind.stage().is_some() { Err(vec![Error::in_file(&job.file, message)]) } else { Ok(()) };
    }

    outcome.dead_mains = build.dead_mains();
    if job.kind.stage().is_none() {
        outcome.further_stages = build.further_stages();
    }
    let errors = build.errors();
    outcome.is_incomplete = !errors.is_empty();
    if context.depth == Depth::Sources {
        return if errors.is_empty() { Ok(()) } else { Err(errors) };
    }
    let words = build.compile()?;
    let recompile = |overrides: &[(&str, String)]| build.with_constants(context.contract, overrides);
    let source = ModuleSource { recompile: &recompile, uses: outcome.uses.clone(), files: reader.sources() };
    context.check_module(&ModuleContext::compiled(&job.file, Some(source)), words, &scan.declarations(), outcome)
}

pub(super) fn collect_waivers(reader: &Reader, outcome: &mut Outcome) {
    for source in reader.sources() {
        let tokens = || token::glsl_with_comments(&source).collect();
        outcome.waivers.extend(waivers::collect(&source, tokens, &mut outcome.report));
    }
}

fn is_shared(contract: &Contract, file: &Path) -> bool {
    contract.files.iter().any(|shared| shared == file)
}

/// Runs the rules that need no compiler. `declared` and `diagnostics` come from parsing the build as a contract.
pub(super) fn check_tokens(
    context: &JobContext,
    job: &Job,
    mut declared: Contract,
    diagnostics: &[Diagnostic],
    scan: &ShaderScan,
    outcome: &mut Outcome,
) {
    let report = &mut outcome.report;
    // The contract's own assertions are checked once, with the contract.
    declared.assertions.retain(|assertion| !is_shared(context.contract, assertion.location.file()));
    assertion::check(&declared, report);
    if job.role == Role::Full {
        let own: Vec<_> =
            diagnostics.iter().filter(|diagnostic| !is_shared(context.contract, &diagnostic.file)).cloned().collect();
        assertion::check_diagnostics(&own, report);
    }
    undefined::check_diagnostics(diagnostics, report);
    undefined::check_shader(scan, &declared, &context.shared, report);
    let before = report.findings.len();
    outcome.values = compared_values(context.config, &declared, &scan.preprocessed.sources);
    let namesakes = scan.shared_name_declarations(&context.shared);
    outcome.copies = redeclared::check(&namesakes, job.kind, context.config, context.contract, &context.shared, report);
    if job.role == Role::Full && report.findings.len() == before {
        redeclared::check_values(&declared, &job.file, &job.name(), context.contract, &context.shared, report);
    }
}

/// The constants that are compared with the host's.
fn compared_values(config: &Config, declared: &Contract, sources: &[Arc<Source>]) -> Vec<ConstantValue> {
    let with_cpp: Vec<&str> =
        sources.iter().filter(|source| cpp::tests_for_cpp(source)).map(|source| name_of(source)).collect();
    let listed: HashSet<(&str, &str)> =
        config.constants.iter().flat_map(|listed| &listed.copies).map(|copy| (&*copy.file, &*copy.name)).collect();
    let is_compared = |constant: &&Constant| {
        let file = name_of(&constant.location.source);
        with_cpp.contains(&file) || listed.contains(&(file, &constant.name))
    };
    declared.constants.iter().filter(is_compared).map(ConstantValue::from).collect()
}
