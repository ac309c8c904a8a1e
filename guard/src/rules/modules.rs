//! Runs the rules that judge compiled shaders: first on each alone, then on the stages of each pipeline.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Shader, StageInterface};

use super::context::ModuleContext;
use super::matching::{Declared, Matched};
use super::ungated::Images;
use super::{binding, device_limit, interface, layout, literal, ungated};
use crate::config::Listed;
use crate::read::spirv::Module;
use crate::read::spirv::flow::Program;
use crate::{Config, Report};

/// How much of a module the configuration and the contract had a say in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub images: Images,
    pub unmatched: Vec<layout::Unmatched>,
}

/// Whether a pipeline runs an entry point. A module of which it names none, such as a shared vertex shader, keeps all.
pub(crate) fn runs(entry: &StageInterface, shader: &Shader, chosen: &[Listed]) -> bool {
    let is_chosen = |entry: &StageInterface| chosen.iter().any(|name| name.path == entry.name);
    is_chosen(entry) || !shader.stages.iter().any(is_chosen)
}

/// What the configuration and the contract ask of every module.
pub(crate) struct Expectations<'a> {
    config: &'a Config,
    contract: &'a Contract,
    blocks: Vec<Declared<'a>>,
    structs: layout::Structs<'a>,
    gates: Vec<ungated::Resolved<'a>>,
}

impl<'a> Expectations<'a> {
    /// Reports what is wrong before any module is looked at.
    pub fn new(config: &'a Config, contract: &'a Contract, report: &mut Report) -> Self {
        let blocks: Vec<_> = contract.blocks.iter().map(Declared::new).collect();
        device_limit::check_contract(&config.device, contract, report);
        let gates = config.gates.iter().filter_map(|gate| ungated::Resolved::new(gate, contract, report)).collect();
        Self { config, contract, blocks, structs: layout::Structs::new(contract), gates }
    }

    /// Judges one module, of which `shader` is the model.
    pub fn check_module(
        &self,
        context: &ModuleContext<'_>,
        module: &Module,
        shader: &Shader,
        report: &mut Report,
    ) -> Coverage {
        let blocks = Matched::all(context.file, shader, &self.blocks);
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
        let bindings = |file, shader| binding::collect(file, shader, &Matched::all(file, shader, &self.blocks));
        let bindings: Vec<_> = modules.iter().map(|&(file, shader)| (file, bindings(file, shader))).collect();
        binding::check_pipeline(bindings, report);
        let stages = modules.iter().flat_map(|&(file, shader)| {
            shader.stages.iter().filter(|stage| runs(stage, shader, chosen)).map(move |stage| (file, stage))
        });
        interface::check(stages.collect(), report);
    }

    /// Compares the stages of one module, whose entry points need not all be in one pipeline and so share no bindings.
    pub fn check_stages(&self, file: &str, shader: &Shader, report: &mut Report) {
        interface::check(shader.stages.iter().map(|stage| (file, stage)).collect(), report);
    }

    /// Reports the gates that matched no module, and the modules that a gate could not be applied to.
    pub fn check_gates(&self, all: &[&Images], report: &mut Report) {
        ungated::check_coverage(&self.gates, all.iter().copied(), report);
    }
}
