//! Hands the modules of a survey to the describer of pipelines, and adds their code to its description.

use std::collections::HashMap;
use std::sync::Arc;

use shaderpact_contract::Contract;
use spirv::Op;

use super::job::Outcome;
use super::tree::Reader;
use super::{Job, Project, Survey, pipelines, wgsl};
use crate::interface::describe::{Built, Listing, describe};
use crate::interface::{Count, Interface, Module};
use crate::read::Kind;
use crate::read::spirv::{Instruction, words};
use crate::{Config, Error, Finding, Report, Rule};

type Done = [(Job, Arc<Outcome>)];

/// Holds the shaders to what the configuration says of layouts, bindings and vertex buffers, if it says anything.
pub(super) fn check(config: &Config, contract: &Contract, done: &Done, report: &mut Report) {
    let settings = &config.interface;
    let says_more =
        |it: &crate::config::Pipeline| it.name.is_some() || it.layout.is_some() || !it.entry_points.is_empty();
    let tables = settings.layouts.len() + settings.bindings.len() + settings.vertex_buffers.len();
    if tables > 0 || config.pipelines.iter().any(says_more) {
        without_code(config, contract, done, report);
    }
}

/// The pipelines of a survey that kept its modules and has passed.
pub(crate) fn interface(project: &Project, survey: &Survey) -> Result<Interface, Box<Report>> {
    let mut report = Report::default();
    let mut interface = without_code(&project.config, &survey.contract, &survey.done, &mut report);
    for (module, (job, outcome)) in interface.modules.iter_mut().zip(with_entry_points(&survey.done)) {
        report.errors.extend(add_code(module, job, outcome, project, survey).err().into_iter().flatten());
    }
    for (job, outcome) in &survey.done {
        report.errors.extend(
            outcome
                .uncompiled
                .iter()
                .filter(|_| !has_copy(&survey.done, job))
                .map(|why| Error::in_file(&job.file, why)),
        );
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

/// Whether a prebuilt module stands in for a source.
fn has_copy(done: &Done, source: &Job) -> bool {
    done.iter().filter_map(|(_, outcome)| outcome.provenance.as_ref()).any(|origin| origin.file == source.file)
}

fn with_entry_points(done: &Done) -> impl Iterator<Item = &(Job, Arc<Outcome>)> + Clone {
    done.iter().filter(|(_, outcome)| outcome.shader.as_ref().is_some_and(|shader| !shader.stages.is_empty()))
}

fn without_code(config: &Config, contract: &Contract, done: &Done, report: &mut Report) -> Interface {
    let indices: HashMap<String, usize> = with_entry_points(done).map(|(job, _)| job.name()).zip(0..).collect();
    let modules = with_entry_points(done).filter_map(|(job, outcome)| {
        Some(Built {
            name: job.name(),
            file: &job.file,
            variant: job.variant.as_deref(),
            is_further_stage: job.is_further_stage,
            is_copy: outcome.provenance.as_ref().is_some_and(|origin| indices.contains_key(&origin.build)),
            shader: outcome.shader.as_ref()?,
        })
    });
    let by_file = pipelines::jobs_by_file(done);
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
    survey: &Survey,
) -> Result<(), Vec<Error>> {
    let reader = Reader::new(&survey.tree);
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
    // They come first, after the header's five words.
    let declared = Instruction::all(&module.words, 5).take_while(|instruction| instruction.is(Op::Capability));
    module.capabilities = declared.map(|instruction| instruction.word(0)).collect();
    if job.kind == Kind::Wgsl {
        module.wgsl = Some(wgsl::program(&project.config, job, &reader)?);
    }
    Ok(())
}
