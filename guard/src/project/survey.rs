//! Runs the jobs of a check, and the rules that compare their modules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind};

use super::job::{JobContext, Outcome};
use super::origins::{Origin, Origins};
use super::plan::plan;
use super::stages::{self, FurtherStages};
use super::tree::{Digest, Edits, Inputs, Reader, Tree};
use super::variants::Fingerprints;
use super::{Cache, Depth, Job, Project, Role, host, load_contract, outside, pipelines, wgsl};
use crate::paths::name_of;
use crate::read::names::SharedNames;
use crate::read::token;
use crate::read::uses::{Use, Uses};
use crate::rules::modules::Expectations;
use crate::rules::{assertion, undefined, vacuous};
use crate::{Config, Error, Finding, Report, Rule};

/// The SPIR-V of one build of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompiledModule {
    /// The source, relative to `guard.toml`, followed by `#name` for a variant, and by `#vert` or `#name.vert` for a
    /// further stage of a file that holds several.
    pub name: String,
    /// The very words that were checked.
    pub words: Vec<u32>,
    /// Where a build script puts it, relative to `OUT_DIR`.
    pub(crate) output: String,
}

type Done = Vec<(Job, Arc<Outcome>)>;

/// What the jobs of one check brought back.
pub(crate) struct Survey {
    pub tree: Arc<Tree>,
    pub contract: Contract,
    pub done: Done,
    /// Stands for the configuration, the contract and the depth.
    pub(super) context: Digest,
    /// Nothing of the contract was lost to a fault.
    pub(super) is_whole: bool,
    pub(super) contract_inputs: Inputs,
    pub(super) depth: Depth,
    /// What is wrong with the paths of the configuration, so that files may have been missed.
    pub(super) plan_findings: Vec<Finding>,
    /// The files that were read for the host's structs and constants.
    host_inputs: Vec<String>,
    /// What belongs to no job.
    pub(super) report: Report,
}

pub(crate) fn survey(project: &Project, edits: Edits, depth: Depth, cache: &Cache) -> Survey {
    let config = &project.config;
    let tree = project.tree(edits);
    let mut report = Report::default();
    let reader = Reader::new(&tree);
    let (contract, diagnostics) = load_contract(config, &reader);
    let is_whole = diagnostics.iter().all(assertion::concerns);
    let expectations = Expectations::new(config, &contract, &mut report);
    // A gate that names what a fault has taken from the contract is no news.
    report.findings.retain(|finding| is_whole || finding.rule != Rule::Vacuous);
    check_contract(project, &contract, &diagnostics, &tree, &mut report);

    let contract_inputs = reader.inputs();
    let before_plan = report.findings.len();
    let jobs = plan(project, &tree, &contract, &mut report);
    let plan_findings = report.findings[before_plan..].to_vec();
    let programs = outside::fingerprint(config, &jobs);
    let imports = wgsl::fingerprint(config, &tree, &jobs);
    let key =
        Digest::of(format!("{} {contract_inputs:?} {imports:?} {depth:?} {programs}", config.fingerprint()).as_bytes());
    let origins = origins(project, &tree, &contract, &jobs);
    let context = JobContext {
        config,
        contract: &contract,
        shared: SharedNames::new(&contract),
        expectations: &expectations,
        origins: &origins,
        tree: &tree,
        depth,
    };
    let fingerprints = Fingerprints::new(config);
    let finished = AtomicUsize::new(0);
    let run_all = |jobs: Vec<Job>| -> Done {
        let total = finished.load(Ordering::Relaxed) + jobs.len();
        let run = |job: Job| {
            let origin = origins.of(&job.file).map(Origin::key);
            let variant = fingerprints.of(origins.of(&job.file).map_or(&job, |origin| &origin.job));
            let is_same = |outcome: &Arc<Outcome>| outcome.origin == origin && outcome.variant == variant;
            let cached = cache.get(&key, &job, &tree).filter(is_same);
            let outcome = cached.unwrap_or_else(|| Arc::new(Outcome { variant, ..context.run(&job) }));
            project.progress.iter().for_each(|report| report(finished.fetch_add(1, Ordering::Relaxed) + 1, total));
            (job, outcome)
        };
        jobs.into_par_iter().with_max_len(1).map(run).collect()
    };
    let mut done = run_all(jobs);
    done.extend(run_all(stages::further_jobs(&done)));
    done.extend(run_all(orphans(&done)));

    if depth != Depth::Sources {
        check_pipelines(project, &expectations, &done, &mut report);
        stages::list_unbuilt(&done, &mut report);
        let all_compiled = done.iter().all(|(_, outcome)| !outcome.lacks_module());
        if project.only.is_none() && all_compiled && is_whole {
            let images: Vec<_> = done.iter().map(|(_, outcome)| &outcome.coverage.images).collect();
            expectations.check_gates(&images, &mut report);
            super::interface::check(config, &contract, &done, &mut report);
        }
    }
    let mut survey = Survey {
        tree,
        contract,
        done,
        context: key,
        is_whole,
        contract_inputs,
        depth,
        plan_findings,
        host_inputs: Vec::new(),
        report: Report::default(),
    };
    survey.host_inputs = host::check(project, &survey, &mut report);
    Survey { report, ..survey }
}

/// The source of a module may lie outside the part of the tree that is checked.
fn origins(project: &Project, tree: &Tree, contract: &Contract, jobs: &[Job]) -> Origins {
    if !jobs.iter().any(|job| job.kind.is_prebuilt()) {
        return Origins::default();
    }
    let whole = |_| plan(&Project { only: None, ..project.clone() }, tree, contract, &mut Report::default());
    Origins::new(&project.config, tree, jobs, project.only.as_ref().map(whole).as_deref().unwrap_or(jobs))
}

pub(crate) fn check_contract(
    project: &Project,
    contract: &Contract,
    diagnostics: &[Diagnostic],
    tree: &Tree,
    report: &mut Report,
) {
    assertion::check(contract, report);
    assertion::check_diagnostics(diagnostics, report);
    undefined::check_diagnostics(diagnostics, report);
    let errors = diagnostics.iter().filter(|d| d.kind != DiagnosticKind::Undefined && !assertion::concerns(d));
    for error in errors.map(Error::from) {
        let listed = project
            .config
            .contract
            .iter()
            .find(|file| file.path == error.location.file && file.location.line.is_some());
        match listed.filter(|file| !tree.exists(&file.path)) {
            Some(file) => vacuous::unmatched(file, "header", false, report),
            None => report.errors.push(error),
        }
    }
    (report.checked.constants, report.checked.assertions) = (contract.constants.len(), contract.assertions.len());
}

fn check_pipelines(project: &Project, expectations: &Expectations, done: &Done, report: &mut Report) {
    let modules = done.iter().filter(|(_, outcome)| outcome.shader.is_some() || outcome.lacks_module());
    let by_name: HashMap<String, (&Job, &Outcome)> =
        modules.map(|(job, outcome)| (job.name(), (job, &**outcome))).collect();
    let further = FurtherStages::new(done);
    let by_file = pipelines::jobs_by_file(done);
    let config = &project.config;
    let expanded = config.pipelines.iter().flat_map(|pipeline| {
        pipelines::expand(config, pipeline, &by_file).into_iter().map(move |builds| (pipeline, builds))
    });
    for (pipeline, builds) in expanded {
        let mut stages = Vec::new();
        for stage in &builds {
            match by_name.get(&stage.path) {
                Some((job, outcome)) => stages.extend(outcome.shader.as_ref().map(|shader| (*job, shader))),
                None if project.only.is_none() => vacuous::no_such_shader(stage, report),
                None => {}
            }
        }
        if pipeline.stages.is_empty() {
            vacuous::empty_pipeline(&pipeline.location, report);
        } else if stages.len() == pipeline.stages.len() {
            expectations.check_pipeline(&further.complete(&stages), &pipeline.entry_points, report);
            report.checked.pipelines += 1;
        }
    }
    // The stages of one file run together unless a pipeline says otherwise.
    let listed: BTreeSet<&str> = project.config.pipelines.iter().flat_map(|p| &p.stages).map(|s| &*s.path).collect();
    for (job, outcome) in
        done.iter().filter(|(job, outcome)| !outcome.further_stages.is_empty() && !listed.contains(&*job.name()))
    {
        let stages = further.complete(&Vec::from_iter(outcome.shader.iter().map(|shader| (job, shader))));
        if stages.len() > 1 {
            expectations.check_pipeline(&stages, &[], report);
            report.checked.pipelines += 1;
        }
    }
    for (job, outcome) in done.iter().filter(|(job, _)| !listed.contains(&*job.name()) && !listed.contains(&*job.file))
    {
        if let Some(shader) = outcome.shader.as_ref().filter(|shader| stages::feeds_itself(job, shader)) {
            expectations.check_stages(&job.file, shader, report);
            report.checked.pipelines += 1;
        }
    }
}

/// The jobs for the headers that no shader includes.
fn orphans(done: &Done) -> Vec<Job> {
    let shaders = done.iter().filter(|(job, outcome)| job.role == Role::Whole && !outcome.is_header);
    let shaders = shaders.filter(|(job, _)| !job.kind.is_prebuilt());
    let included: BTreeSet<&String> = shaders.flat_map(|(_, outcome)| outcome.inputs.keys()).collect();
    let headers = done.iter().filter(|(job, outcome)| outcome.is_header && !included.contains(&job.file));
    // A pattern may have given a header variants.
    let headers: BTreeMap<_, _> = headers.map(|(job, _)| (&job.file, job.kind)).collect();
    headers.into_iter().map(|(file, kind)| Job { role: Role::Header, ..Job::whole(file, kind) }).collect()
}

impl Survey {
    /// Every use of a shared constant.
    pub fn uses(&self) -> Uses {
        let mut uses = Uses::default();
        self.done.iter().for_each(|(_, outcome)| uses.merge(&outcome.uses));
        // A macro of the contract uses what it names even while nothing expands it.
        let shared = SharedNames::new(&self.contract);
        let mut code = HashMap::new();
        for initializer in self.contract.constants.iter().map(|constant| &constant.initializer) {
            let file = name_of(&initializer.source);
            let words = code.entry(file).or_insert_with(|| token::glsl(&initializer.source));
            let from = &words[words.partition_point(|word| word.start < initializer.span.start)..];
            let names = from
                .iter()
                .take_while(|word| word.start < initializer.span.end)
                .filter(|word| shared.exact(word.text).is_some());
            names.for_each(|word| uses.add(file, word.text, Use::new(word.bytes())));
        }
        uses
    }

    /// Every file that was checked. The source that a prebuilt module was compared with need not be one.
    pub fn files(&self) -> BTreeSet<&str> {
        let inputs = self.done.iter().flat_map(|(job, outcome)| {
            outcome.inputs.iter().filter(|(file, _)| !job.kind.is_prebuilt() || **file == job.file)
        });
        let inputs = inputs.chain(&self.contract_inputs);
        inputs.filter(|(file, digest)| digest.is_some() && !file.ends_with(".toml")).map(|(file, _)| &**file).collect()
    }

    pub fn modules(&self) -> Vec<CompiledModule> {
        let module = |(job, outcome): &(Job, Arc<Outcome>)| {
            let variant = job.suffix().map(|name| format!(".{name}")).unwrap_or_default();
            let output = format!("{}{variant}.spv", job.file.trim_start_matches("../"));
            Some(CompiledModule { name: job.name(), words: outcome.words.clone()?, output })
        };
        self.done.iter().filter_map(module).collect()
    }

    /// The files and folders that exist, and whose change could change the result.
    pub fn inputs(&self, config: &Config) -> Vec<PathBuf> {
        let folders = config.shaders.iter().chain(&config.host).chain(&config.include).map(|folder| &*folder.path);
        let lock = config.lock_name();
        let read = self.done.iter().flat_map(|(_, outcome)| outcome.inputs.keys()).chain(self.contract_inputs.keys());
        let logs = config.build_logs.iter().map(|log| &log.path).chain(&config.response_files);
        let read = read.chain(&self.host_inputs).chain(logs);
        let names: BTreeSet<&str> =
            read.map(String::as_str).chain(folders).chain([&*config.name]).chain(lock.as_deref()).collect();
        let programs = outside::programs(config, self.done.iter().map(|(job, _)| job));
        names.into_iter().map(|name| config.root.path(name)).chain(programs).filter(|path| path.exists()).collect()
    }
}
