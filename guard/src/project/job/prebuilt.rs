//! The job of a prebuilt module: it is compared with its source, and then checked like any other module.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shaderpact_contract::Shader;

use super::{Depth, Job, JobContext, Outcome};
use crate::config::Target;
use crate::project::build_options;
use crate::project::origins::Origin;
use crate::project::shaders::external_build;
use crate::project::tree::{Digest, Reader};
use crate::project::wgsl;
use crate::read::Kind;
use crate::read::external::{Compiler, ExternalBuild};
use crate::read::glsl::GlslBuild;
use crate::read::glsl::live::{LiveSource, configurable_macros};
use crate::read::glsl::scan::ShaderScan;
use crate::read::spirv::{CodeComparison, Module, ModuleError};
use crate::rules::context::ModuleContext;
use crate::rules::stale::{self, Mismatch};
use crate::{Config, Error, Finding, Rule};

/// The values that a macro is tried with, to see whether it could explain a difference from the source.
const TRIAL_VALUES: [&str; 5] = ["1", "0", "2", "3", "16"];
/// The most builds of one source that are compiled for that.
const MAX_TRIALS: usize = 32;

/// What is known of the source of a prebuilt module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub file: String,
    /// The name of its build, such as `sky.frag#night`.
    pub build: String,
    /// A digest of the tokens that go into the module.
    pub digest: Digest,
    /// The shared constants that the source uses.
    pub constants: BTreeSet<String>,
    /// Whether the guard's own compiler produces exactly the module's code, which proves it fresh.
    pub is_reproduced: bool,
    /// Whether the module had no names of its own.
    pub is_stripped: bool,
    /// The finding that proves it stale, with or without a lock.
    pub difference: Option<Finding>,
}

/// The source of a module, as far as the guard can read it.
struct SourceBuild {
    live: LiveSource,
    build: Build,
}

/// How a source is compiled again.
enum Build {
    Glsl(GlslBuild),
    Outside(ExternalBuild, Compiler),
    /// The source is WGSL, which needs no preparation, or there is no compiler for it.
    Other,
}

pub(super) fn check_file(
    context: &JobContext,
    job: &Job,
    reader: &Arc<Reader>,
    outcome: &mut Outcome,
) -> Result<(), Vec<Error>> {
    let unreadable = |error: ModuleError| vec![Error::in_file(&job.file, error)];
    let bytes = reader.bytes(&job.file).map_err(|error| vec![Error::unreadable(&job.file, &error)])?;
    let mut module = Module::parse(&bytes).map_err(unreadable)?;
    let shader = module.shader().map_err(unreadable)?;
    let origin = context.origins.of(&job.file);
    outcome.origin = origin.map(Origin::key);
    if let Some(origin) = origin.filter(|origin| origin.may_have_built(&module, &shader)) {
        let source_build = read_source(context, origin, &module, &shader, reader);
        let mut provenance = Provenance {
            file: origin.job.file.clone(),
            build: origin.job.name(),
            digest: Digest::of(source_build.live.text.as_bytes()),
            constants: source_build.live.constants.clone(),
            is_reproduced: false,
            is_stripped: module.is_stripped(),
            difference: None,
        };
        if let Some((fresh_module, fresh_shader)) = compile(context, origin, &source_build.build, &module, reader) {
            if module.is_stripped() {
                let partners = stale::partners(&shader, &fresh_shader);
                module = module.with_names_from(&fresh_shader, &partners).map_err(unreadable)?;
            }
            let named = module.shader().map_err(unreadable)?;
            let comparison = Comparison { module: &module, own: &named, build: &source_build.build };
            let mut mismatches = comparison.mismatches(&fresh_shader);
            let agrees = mismatches.is_empty();
            if !agrees && !comparison.retain_unexplained(&mut mismatches) {
                let message = format!("it differs from {} where macros decide", origin.job.file);
                let advice = "give its source a `[[variant]]` with its macros, and name that in a `[[module]]`";
                outcome.report.add_unverified(&job.file, format!("{message}; {advice}"));
            }
            if agrees && !provenance.is_stripped && module.may_be_plain_glslang() {
                let compare_code = module.compare_code(&fresh_module);
                provenance.is_reproduced = compare_code == CodeComparison::Same;
                mismatches.extend(comparison.changed_number(compare_code));
            }
            let first = mismatches.into_iter().next().filter(|_| !may_differ(context.config, &job.file));
            provenance.difference = first.map(|mismatch| stale::differs(&job.file, &origin.job.name(), mismatch));
        }
        outcome.provenance = Some(provenance);
    }
    context.check_module(&ModuleContext::prebuilt(&job.file), module.words().to_vec(), &HashMap::new(), outcome)
}

/// Whether the module's layouts or bindings are waived. Then it is known to differ from its source.
fn may_differ(config: &Config, module: &str) -> bool {
    config.waivers.iter().any(|waiver| waiver.file == module && matches!(waiver.rule, Rule::Layout | Rule::Binding))
}

fn read_source(
    context: &JobContext,
    origin: &Origin,
    module: &Module,
    own: &Shader,
    reader: &Arc<Reader>,
) -> SourceBuild {
    let Job { file, kind, .. } = &origin.job;
    if let Some(language) = kind.language() {
        let (build, compiler) = external_build(context.config, &origin.job, language, reader);
        let live = LiveSource::of_every_branch(
            &ShaderScan::new(&build.without_semantics()),
            context.contract,
            &context.shared,
        );
        return SourceBuild { live, build: compiler.map_or(Build::Other, |compiler| Build::Outside(build, compiler)) };
    }
    let options = build_options(context.config, &origin.job, reader);
    let is_glsl = origin.is_compiled && kind.is_preprocessed();
    let stage = own.stages.first().and_then(|entry| entry.stage).filter(|_| is_glsl);
    let build = GlslBuild::new(file, stage, target_of(module), options);
    let scan = ShaderScan::new(&build.preprocessed);
    if is_glsl {
        return SourceBuild { live: scan.live(&context.shared), build: Build::Glsl(build) };
    }
    let mut live = LiveSource::of_every_branch(&scan, context.contract, &context.shared);
    if kind.has_imports() {
        live.text.extend(wgsl::linked_text(context.config, &origin.job, reader));
    }
    SourceBuild { live, build: Build::Other }
}

/// The target for which glslang emits a module's version of SPIR-V, or the nearest version.
fn target_of(module: &Module) -> Target {
    match module.minor_version() {
        0..=2 => Target::Vulkan10,
        3 => Target::Vulkan11,
        4 | 5 => Target::Vulkan12,
        _ => Target::Vulkan13,
    }
}

/// Compiles the source as it is now. Its errors are reported by its own job.
fn compile(
    context: &JobContext,
    origin: &Origin,
    build: &Build,
    module: &Module,
    reader: &Arc<Reader>,
) -> Option<(Module, Shader)> {
    if context.depth == Depth::Sources {
        return None;
    }
    match (build, origin.job.kind) {
        (Build::Glsl(build), _) => parse_module(build.compile().ok()?),
        (Build::Outside(build, compiler), _) if origin.is_checked && build.is_shader() => {
            let fresh = parse_module(build.compile(compiler, Some((&context.tree.memo, &origin.job.name()))).ok()?);
            // DXC, `slangc` and glslang each place the members and bindings of HLSL in their own way.
            fresh.filter(|(fresh, _)| fresh.generator() == module.generator())
        }
        (Build::Other, Kind::Wgsl) if origin.is_compiled => {
            parse_module(wgsl::compile(context.config, &origin.job, reader).ok()?)
        }
        _ => None,
    }
}

fn parse_module(words: Vec<u32>) -> Option<(Module, Shader)> {
    let module = Module::from_words(words).ok()?;
    let shader = module.shader().ok()?;
    Some((module, shader))
}

/// A prebuilt module that is being compared with builds of its source.
struct Comparison<'a> {
    module: &'a Module,
    own: &'a Shader,
    build: &'a Build,
}

impl Comparison<'_> {
    fn mismatches(&self, source: &Shader) -> Vec<Mismatch> {
        stale::mismatches(self.own, source, self.module.keeps_unused_members())
    }

    /// Keeps the mismatches that remain whichever macros the module was built with. Returns whether any do.
    fn retain_unexplained(&self, mismatches: &mut Vec<Mismatch>) -> bool {
        let build = match self.build {
            Build::Glsl(build) => build,
            // Each trial would start a compiler, so any macro that the build may set counts as the explanation.
            Build::Outside(build, _) if !configurable_macros(&build.preprocessed).is_empty() => {
                mismatches.clear();
                return false;
            }
            _ => return true,
        };
        let unset = Vec::from_iter(configurable_macros(&build.preprocessed));
        let mut seen = HashSet::from([ShaderScan::new(&build.preprocessed).declared_text()]);
        // A conditional may need several macros at once.
        let choices = unset.chunks(1).chain([&unset[..]]);
        let others = choices.flat_map(|names| TRIAL_VALUES.map(|value| (names, value)));
        let others = others.map(|(names, value)| build.with_macros(names, value));
        let others = others.filter(|other| seen.insert(ShaderScan::new(&other.preprocessed).declared_text()));
        for (trial, other) in others.enumerate() {
            if trial == MAX_TRIALS {
                mismatches.clear();
            } else if let Some((_, source)) = other.compile().ok().and_then(parse_module) {
                let remaining = self.mismatches(&source);
                mismatches.retain(|mismatch| remaining.iter().any(|other| other.message == mismatch.message));
            }
            if mismatches.is_empty() {
                return false;
            }
        }
        true
    }

    /// A different number in otherwise equal code proves an edit, unless a macro may have set it.
    fn changed_number(&self, compare_code: CodeComparison) -> Option<Mismatch> {
        let (CodeComparison::ConstantDiffers(here, there), Build::Glsl(build)) = (compare_code, self.build) else {
            return None;
        };
        let is_fixed = configurable_macros(&build.preprocessed).is_empty() && build.options.defines.is_empty();
        is_fixed.then(|| Mismatch::new(format!("its code has the number {here} where that of the source has {there}")))
    }
}
