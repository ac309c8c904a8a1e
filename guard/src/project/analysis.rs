//! Runs the jobs of a check, and the rules that compare their modules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind};

use super::job::{JobContext, Outcome, Outcomes};
use super::origins::{Origin, Origins};
use super::plan::plan;
use super::stages;
use super::tree::{Digest, Edits, Inputs, Reader, Tree};
use super::variants::Fingerprints;
use super::{Cache, Depth, Job, Project, Role, external, host, load_contract, pipelines, wgsl};
use crate::paths::name_of;
use crate::read::names::SharedNames;
use crate::read::token;
use crate::read::uses::{Use, Uses};
use crate::rules::modules::ModuleRules;
use crate::rules::{assertion, undefined, vacuous};
use crate::{Config, Error, Finding, Report, Rule};

/// The SPIR-V of one build of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompiledModule {
    /// The source, relative to `guard.toml`, followed by `#name` for a variant, and by `#vert` or `#name.vert` for a
    /// further stage of a file that holds several.
    pub name: String,
    /// The exact words that were checked.
    pub words: Vec<u32>,
    /// Where a build script puts it, relative to `OUT_DIR`.
    pub(crate) output: String,
}

/// The contract of one check, and the outcomes of its jobs.
pub(crate) struct Analysis {
    pub tree: Arc<Tree>,
    pub contract: Contract,
    pub outcomes: Box<Outcomes>,
    /// A digest of all that the jobs share: the configuration, the contract, the compilers and the depth.
    pub(super) context: Digest,
    /// Whether the contract was read without an error that may have lost a declaration.
    pub(super) has_whole_contract: bool,
    pub(super) contract_inputs: Inputs,
    pub(super) depth: Depth,
    /// The findings about paths of the configuration. If there are any, files may have been missed.
    pub(super) plan_findings: Vec<Finding>,
    /// The files that were read for the host's structs and constants.
    host_inputs: Vec<String>,
    /// The findings that belong to no single job.
    pub(super) report: Report,
}

pub(crate) fn analyze(project: &Project, edits: Edits, depth: Depth, cache: &Cache) -> Analysis {
    let config = &project.config;
    let tree = project.tree(edits);
    let mut report = Report::default();
    let reader = Reader::new(&tree);
    let (contract, diagnostics) = load_contract(config, &reader);
    let has_whole_contract = diagnostics.iter().all(assertion::is_about_assertion);
    let rules = ModuleRules::new(config, &contract, &mut report);
    // If the contract has errors, a gate that names nothing in it is only a consequence of those.
    report.findings.retain(|finding| has_whole_contract || finding.rule != Rule::Vacuous);
    check_contract(project, &contract, &diagnostics, &tree, &mut report);

    let contract_inputs = reader.inputs();
    let before_plan = report.findings.len();
    let jobs = plan(project, &tree, &contract, &mut report);
    let plan_findings = report.findings[before_plan..].to_vec();
    let programs = external::fingerprint(config, &jobs);
    let imports = wgsl::fingerprint(config, &tree, &jobs);
    let key =
        Digest::of(format!("{} {contract_inputs:?} {imports:?} {depth:?} {programs}", config.fingerprint()).as_bytes());
    let origins = origins(project, &tree, &contract, &jobs);
    let context = JobContext {
        config,
        contract: &contract,
        shared: SharedNames::new(&contract),
        rules: &rules,
        origins: &origins,
        tree: &tree,
        depth,
    };
    let fingerprints = Fingerprints::new(config);
    let finished = AtomicUsize::new(0);
    let run_all = |jobs: Vec<Job>| -> Vec<_> {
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
    let mut outcomes = run_all(jobs);
    outcomes.extend(run_all(stages::further_jobs(&outcomes)));
    outcomes.extend(run_all(unincluded_headers(&outcomes)));

    if depth != Depth::Sources {
        pipelines::check(project, &rules, &outcomes, &mut report);
        stages::list_unbuilt(&outcomes, &mut report);
        let all_compiled = outcomes.iter().all(|(_, outcome)| !outcome.lacks_module());
        if project.only.is_none() && all_compiled && has_whole_contract {
            let images: Vec<_> = outcomes.iter().map(|(_, outcome)| &outcome.coverage.images).collect();
            rules.check_gates(&images, &mut report);
            super::interface::check(config, &contract, &outcomes, &mut report);
        }
    }
    let mut analysis = Analysis {
        tree,
        contract,
        outcomes: outcomes.into(),
        context: key,
        has_whole_contract,
        contract_inputs,
        depth,
        plan_findings,
        host_inputs: Vec::new(),
        report: Report::default(),
    };
    analysis.host_inputs = host::check(project, &analysis, &mut report);
    Analysis { report, ..analysis }
}

/// The source of a module may lie outside the part of the tree that is checked.
fn origins(project: &Project, tree: &Tree, contract: &Contract, jobs: &[Job]) -> Origins {
    if !jobs.iter().any(|job| job.kind.is_prebuilt()) {
        return Origins::default();
    }
    let whole = |_| plan(&Project { only: None, ..project.clone() }, tree, contract, &mut Report::default());
    Origins::new(&project.config, tree, jobs, project.only.as_ref().map(whole).as_deref().unwrap_or(jobs))
}

/// Reports the contract's own faults: false assertions, undefined values and errors.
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
    let is_error = |diagnostic: &&Diagnostic| {
        diagnostic.kind != DiagnosticKind::Undefined && !assertion::is_about_assertion(diagnostic)
    };
    for error in diagnostics.iter().filter(is_error).map(Error::from) {
        // A path from the command line has no line, and stays an error.
        let mut configured = project.config.contract.iter().filter(|file| file.location.line.is_some());
        match configured.find(|file| file.path == error.location.file && !tree.exists(&file.path)) {
            Some(missing) => vacuous::unmatched(missing, "header", false, report),
            None => report.errors.push(error),
        }
    }
    report.checked.constants = contract.constants.len();
    report.checked.assertions = contract.assertions.len();
}

/// The jobs for the headers that no shader includes.
fn unincluded_headers(outcomes: &Outcomes) -> Vec<Job> {
    let shaders = outcomes.iter().filter(|(job, outcome)| job.role == Role::Full && !outcome.is_header);
    let shaders = shaders.filter(|(job, _)| !job.kind.is_prebuilt());
    let included: BTreeSet<&String> = shaders.flat_map(|(_, outcome)| outcome.inputs.keys()).collect();
    let headers = outcomes.iter().filter(|(job, outcome)| outcome.is_header && !included.contains(&job.file));
    // A pattern may have given a header variants.
    let headers: BTreeMap<_, _> = headers.map(|(job, _)| (&job.file, job.kind)).collect();
    headers.into_iter().map(|(file, kind)| Job { role: Role::Header, ..Job::whole(file, kind) }).collect()
}

impl Analysis {
    /// Every use of a shared constant.
    pub fn uses(&self) -> Uses {
        let mut uses = Uses::default();
        self.outcomes.iter().for_each(|(_, outcome)| uses.merge(&outcome.uses));
        // A macro of the contract uses what it names even while nothing expands it.
        let shared = SharedNames::new(&self.contract);
        let mut tokens_by_file = HashMap::new();
        for initializer in self.contract.constants.iter().map(|constant| &constant.initializer) {
            let file = name_of(&initializer.source);
            let tokens = tokens_by_file.entry(file).or_insert_with(|| token::glsl(&initializer.source));
            let index = |offset| tokens.partition_point(|token| token.start < offset);
            let in_initializer = &tokens[index(initializer.span.start)..index(initializer.span.end)];
            for name in in_initializer.iter().filter(|token| shared.exact(token.text).is_some()) {
                uses.add(file, name.text, Use::new(name.bytes()));
            }
        }
        uses
    }

    /// Every file that was checked. The source that a prebuilt module was compared with need not be one.
    pub fn files(&self) -> BTreeSet<&str> {
        let inputs = self.outcomes.iter().flat_map(|(job, outcome)| {
            outcome.inputs.iter().filter(|(file, _)| !job.kind.is_prebuilt() || **file == job.file)
        });
        let inputs = inputs.chain(&self.contract_inputs);
        inputs.filter(|(file, digest)| digest.is_some() && !file.ends_with(".toml")).map(|(file, _)| &**file).collect()
    }

    /// Whether a file of GLSL declares a `main`, and so is meant as a shader.
    pub fn has_main(&self, file: &str) -> bool {
        let Ok(source) = self.tree.source(file) else { return false };
        token::glsl(&source).windows(2).any(|pair| pair[0].is("void") && pair[1].is("main"))
    }

    pub fn modules(&self) -> Vec<CompiledModule> {
        let module = |(job, outcome): &(Job, Arc<Outcome>)| {
            let variant = job.suffix().map(|name| format!(".{name}")).unwrap_or_default();
            let output = format!("{}{variant}.spv", job.file.trim_start_matches("../"));
            Some(CompiledModule { name: job.name(), words: outcome.words.clone()?, output })
        };
        self.outcomes.iter().filter_map(module).collect()
    }

    /// The files and folders that exist, and whose change could change the result.
    pub fn inputs(&self, config: &Config) -> Vec<PathBuf> {
        let folders = config.shaders.iter().chain(&config.host).chain(&config.include).map(|folder| &*folder.path);
        let lock = config.lock_name();
        let read =
            self.outcomes.iter().flat_map(|(_, outcome)| outcome.inputs.keys()).chain(self.contract_inputs.keys());
        let logs = config.build_logs.iter().map(|log| &log.path).chain(&config.response_files);
        let read = read.chain(&self.host_inputs).chain(logs);
        let names: BTreeSet<&str> =
            read.map(String::as_str).chain(folders).chain([&*config.name]).chain(lock.as_deref()).collect();
        let programs = external::programs(config, self.outcomes.iter().map(|(job, _)| job));
        names.into_iter().map(|name| config.root.path(name)).chain(programs).filter(|path| path.exists()).collect()
    }
}
