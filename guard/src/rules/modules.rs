//! Runs the rules on compiled shaders: first on each alone, then on the stages of each pipeline.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Shader, StageInterface};

use super::binding::ModuleBindings;
use super::context::ModuleContext;
use super::matching::{ContractBlock, ModuleBlock};
use super::ungated::Images;
use super::{binding, device_limit, interface, layout, literal, ungated};
use crate::config::Listed;
use crate::read::spirv::Module;
use crate::read::spirv::flow::Program;
use crate::{Config, Report};

/// Which parts of a module the gates and the contract were applied to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub images: Images,
    pub unmatched: Vec<layout::Unmatched>,
}

/// Whether a pipeline runs an entry point. If `chosen` names none of a module's, as with a shared vertex shader, it
/// runs all.
pub(crate) fn runs(entry: &StageInterface, shader: &Shader, chosen: &[Listed]) -> bool {
    let is_chosen = |entry: &StageInterface| chosen.iter().any(|name| name.path == entry.name);
    is_chosen(entry) || !shader.stages.iter().any(is_chosen)
}

/// The rules on modules, prepared for one configuration and one contract.
pub(crate) struct ModuleRules<'a> {
    config: &'a Config,
    contract: &'a Contract,
    blocks: Vec<ContractBlock<'a>>,
    structs: layout::Structs<'a>,
    gates: Vec<ungated::ResolvedGate<'a>>,
}

impl<'a> ModuleRules<'a> {
    /// Also reports the faults of the contract and the gates that need no module to be found.
    pub fn new(config: &'a Config, contract: &'a Contract, report: &mut Report) -> Self {
        let blocks: Vec<_> = contract.blocks.iter().map(ContractBlock::new).collect();
        device_limit::check_contract(&config.device, contract, report);
        let gates = config.gates.iter().filter_map(|gate| ungated::ResolvedGate::new(gate, contract, report)).collect();
        Self { config, contract, blocks, structs: layout::Structs::new(contract), gates }
    }

    /// Checks one module. `shader` is its model.
    pub fn check_module(
        &self,
        context: &ModuleContext<'_>,
        module: &Module,
        shader: &Shader,
        report: &mut Report,
    ) -> Coverage {
        let blocks = ModuleBlock::all(context.file, shader, &self.blocks);
        layout::check(context, &blocks, report);
        let of_structs = self.structs.check(&blocks, report);
        let shares_block = blocks.iter().any(|matched| matched.declared.is_some());
        binding::handles::check(self.contract, context, shader, shares_block, report);
        binding::check_module(context, &blocks, &binding::collect(context.file, shader, &blocks), report);
        device_limit::check_module(&self.config.device, context.file, shader, &blocks, report);
        let program = LazyCell::new(|| Program::new(module));
        let program = || program.as_ref().map_err(|&error| error);
        literal::check(self.contract, context, module, program, report);
        let images = ungated::check(&self.gates, context, module, shader, &blocks, program, report);
        Coverage { images, unmatched: layout::unmatched(&blocks, &of_structs, &self.blocks) }
    }

    /// Compares the stages of one pipeline, each given with its file. `chosen` are its `entry-points`.
    pub fn check_pipeline(&self, stages: &[(&str, &Shader)], chosen: &[Listed], report: &mut Report) {
        let mut modules: Vec<(&str, &Shader)> = Vec::new();
        for &(file, shader) in stages {
            // A module with several entry points may be listed for each.
            if !modules.iter().any(|&(_, listed)| std::ptr::eq(listed, shader)) {
                modules.push((file, shader));
            }
        }
        let bindings = |&(file, shader): &(_, &Shader)| ModuleBindings {
            file,
            bindings: binding::collect(file, shader, &ModuleBlock::all(file, shader, &self.blocks)),
        };
        binding::check_pipeline(modules.iter().map(bindings).collect(), report);
        let stages = modules.iter().flat_map(|&(file, shader)| {
            shader.stages.iter().filter(|stage| runs(stage, shader, chosen)).map(move |stage| (file, stage))
        });
        interface::check(stages.collect(), report);
    }

    /// Compares the stages within one module. Its entry points may be in different pipelines, so bindings are not
    /// compared.
    pub fn check_stages(&self, file: &str, shader: &Shader, report: &mut Report) {
        interface::check(shader.stages.iter().map(|stage| (file, stage)).collect(), report);
    }

    /// Reports the gates that matched no module, and the modules that a gate could not be applied to.
    pub fn check_gates(&self, all: &[&Images], report: &mut Report) {
        ungated::check_coverage(&self.gates, all.iter().copied(), report);
    }
}
