//! Describes the pipelines of the checked modules, and adds the modules' code to the description.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::Contract;
use spirv::Op;

use super::job::{Outcome, Outcomes};
use super::tree::Reader;
use super::{Analysis, Job, Project, pipelines, wgsl};
use crate::config::Pipeline;
use crate::interface::describe::{Listing, ShaderBuild, describe};
use crate::interface::{Count, Interface, Module};
use crate::read::Kind;
use crate::read::spirv::{Instruction, words};
use crate::{Config, Error, Finding, Report, Rule};

/// Checks the shaders against the configuration's layouts, bindings and vertex buffers, if it has any.
pub(super) fn check(config: &Config, contract: &Contract, outcomes: &Outcomes, report: &mut Report) {
    let settings = &config.interface;
    let has_settings =
        |pipeline: &Pipeline| pipeline.name.is_some() || pipeline.layout.is_some() || !pipeline.entry_points.is_empty();
    let tables = settings.layouts.len() + settings.bindings.len() + settings.vertex_buffers.len();
    if tables > 0 || config.pipelines.iter().any(has_settings) {
        describe_without_code(config, contract, outcomes, report);
    }
}

/// Describes the pipelines. The analysis must have kept its modules, and must have passed.
pub(crate) fn interface(project: &Project, analysis: &Analysis) -> Result<Interface, Box<Report>> {
    let mut report = Report::default();
    let mut interface = describe_without_code(&project.config, &analysis.contract, &analysis.outcomes, &mut report);
    for (module, (job, outcome)) in interface.modules.iter_mut().zip(with_entry_points(&analysis.outcomes)) {
        report.errors.extend(add_code(module, job, outcome, project, analysis).err().into_iter().flatten());
    }
    // A source that no compiler here takes is no fault if a prebuilt module stands in for it.
    let prebuilt_sources: HashSet<&str> =
        analysis.prebuilt().filter_map(|module| Some(&*module.source?.file)).collect();
    for (job, outcome) in analysis.outcomes.iter().filter(|(job, _)| !prebuilt_sources.contains(&*job.file)) {
        report.errors.extend(outcome.uncompiled.iter().map(|why| Error::in_file(&job.file, why)));
    }
    for binding in interface.sets.iter().flat_map(|set| &set.bindings) {
        if matches!(binding.count, Count::Runtime(0) | Count::Specialized(0)) {
            let message = format!("the length of `{}` is not known, and its layout needs one", binding.declared);
            let help = format!("add a `[[binding]]` with `name = {:?}` and a `count`", binding.declared);
            report.add(Finding::new(Rule::Binding, binding.location.clone(), message).help(help));
        }
    }
    report.tidy();
    if report.passed() { Ok(interface) } else { Err(report.into()) }
}

fn with_entry_points(outcomes: &Outcomes) -> impl Iterator<Item = &(Job, std::sync::Arc<Outcome>)> + Clone {
    outcomes.iter().filter(|(_, outcome)| outcome.shader.as_ref().is_some_and(|shader| !shader.stages.is_empty()))
}

fn describe_without_code(config: &Config, contract: &Contract, outcomes: &Outcomes, report: &mut Report) -> Interface {
    let indices: HashMap<String, usize> = with_entry_points(outcomes).map(|(job, _)| job.name()).zip(0..).collect();
    let modules = with_entry_points(outcomes).filter_map(|(job, outcome)| {
        Some(ShaderBuild {
            name: job.name(),
            file: &job.file,
            variant: job.variant.as_deref(),
            is_further_stage: job.is_further_stage,
            is_copy: outcome.provenance.as_ref().is_some_and(|origin| indices.contains_key(&origin.build)),
            shader: outcome.shader.as_ref()?,
        })
    });
    let by_file = pipelines::jobs_by_file(outcomes);
    let mut listings = Vec::new();
    for table in &config.pipelines {
        let lists = pipelines::expand(config, table, &by_file);
        for list in &lists {
            // A stage that is not there has been reported.
            let builds: Option<_> = list.iter().map(|stage| indices.get(&stage.path).copied()).collect();
            listings.extend(builds.map(|builds| Listing { table, builds, is_one_of_several: lists.len() > 1 }));
        }
    }
    describe(config, contract, &modules.collect::<Vec<_>>(), &listings, report)
}

fn add_code(
    module: &mut Module,
    job: &Job,
    outcome: &Outcome,
    project: &Project,
    analysis: &Analysis,
) -> Result<(), Vec<Error>> {
    let reader = Reader::new(&analysis.tree);
    module.words = match &outcome.words {
        Some(words) => words.clone(),
        None if job.kind.is_prebuilt() => {
            let bytes = reader.bytes(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?;
            words(&bytes).map_err(|error| vec![Error::in_file(&job.file, error)])?
        }
        None => {
            let message = "an override without a default fixes a length or a size, so its layout is not known";
            return Err(vec![Error::in_file(&job.file, message)]);
        }
    };
    // The capabilities come first, after the five words of the header.
    let declared = Instruction::all(&module.words, 5).take_while(|instruction| instruction.is(Op::Capability));
    module.capabilities = declared.map(|instruction| instruction.word(0)).collect();
    if job.kind == Kind::Wgsl {
        module.wgsl = Some(wgsl::program(&project.config, job, &reader)?);
    }
    Ok(())
}
