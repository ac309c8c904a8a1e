//! Runs the rules that judge SPIR-V: first on each module alone, then on the stages of each pipeline.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{self as contract, Contract};

use super::{Subject, binding, device_limit, interface, layout, literal, ungated};
use crate::flow::{Place, Program};
use crate::module::{Block, BlockKind, Layout, Module, Slot, Struct};
use crate::{Config, Error, Location, Report};

/// A block of the contract, in the terms in which modules are read.
pub(super) struct Declared<'a> {
    pub block: &'a contract::Block,
    pub kind: BlockKind,
    pub slot: Option<Slot>,
    pub layout: Layout,
    pub location: Location,
}

impl<'a> Declared<'a> {
    fn new(block: &'a contract::Block) -> Option<Self> {
        let kind = match block.kind {
            contract::BlockKind::Uniform => BlockKind::Uniform,
            contract::BlockKind::Storage => BlockKind::Storage,
            contract::BlockKind::Push => BlockKind::Push,
            contract::BlockKind::Reference | contract::BlockKind::ShaderRecord => return None,
        };
        let slot = block.set.zip(block.binding).map(|(set, binding)| Slot { set, binding });
        let layout = Layout::new(&Struct::declared(&block.name, &block.members));
        Some(Self { block, kind, slot, layout, location: (&block.location).into() })
    }
}

/// A block of a module, with the contract's block that it is a copy of.
pub(super) struct Matched<'a> {
    pub block: &'a Block,
    pub layout: Layout,
    pub declared: Option<&'a Declared<'a>>,
    pub location: Location,
}

impl Matched<'_> {
    /// What a message calls it.
    pub fn title(&self) -> String {
        match (self.declared, self.block.title(), self.block.slot) {
            (Some(declared), ..) => format!("`{}`", declared.block.name),
            (None, "", Some(slot)) => format!("the {} block at {slot}", self.block.kind),
            (None, "", None) => format!("the {} block", self.block.kind),
            (None, name, _) => format!("`{name}`"),
        }
    }
}

/// What the rules that compare modules need to know of one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// These two are empty if the configuration has no pipeline.
    stages: Vec<interface::Stage>,
    bindings: Vec<binding::Binding>,
    images: ungated::Images,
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
        let blocks: Vec<_> = contract.blocks.iter().filter_map(Declared::new).collect();
        device_limit::check_contract(&config.device, &blocks, report);
        let gates = config.gates.iter().filter_map(|gate| ungated::Resolved::new(gate, contract, report)).collect();
        Self { config, contract, blocks, structs: layout::Structs::new(contract), gates }
    }

    pub fn check_module(&self, subject: &Subject<'_>, report: &mut Report) -> Result<Summary, Error> {
        let unreadable = |error| Error::in_file(subject.file, error);
        let module = Module::from_words(subject.words.to_vec()).map_err(unreadable)?;
        let matched = module.blocks().iter().map(|block| self.match_block(subject, &module, block));
        let blocks: Vec<Matched<'_>> = matched.collect();
        let bindings = binding::collect(subject, &module, &blocks);
        layout::check(subject, &blocks, &self.blocks, report);
        self.structs.check(&module, &blocks, report);
        binding::check_module(subject, &blocks, &bindings, report);
        device_limit::check_module(&self.config.device, subject, &module, &blocks, report);
        let program = LazyCell::new(|| Program::new(&module));
        let program = || program.as_ref().map_err(|&error| error);
        let images = ungated::check(&self.gates, subject, &module, &blocks, program, report);
        literal::check(self.contract, subject, &module, program, report);
        Ok(match self.config.pipelines.is_empty() {
            true => Summary { images, ..Summary::default() },
            false => Summary { stages: interface::collect(subject, &module).map_err(unreadable)?, bindings, images },
        })
    }

    fn match_block<'b>(&'b self, subject: &Subject<'_>, module: &Module, block: &'b Block) -> Matched<'b> {
        let layout = Layout::of(module, block);
        let declared = layout::counterpart(block, &layout, &self.blocks);
        let mut location = subject.declaration(block.title());
        // If the contract's own text came out differently, the cause lies in the shader that includes it.
        if declared.is_some_and(|declared| declared.location.file == location.file) {
            location = Location::file(subject.file);
        }
        Matched { block, layout, declared, location }
    }

    /// Compares the stages of one pipeline, each given with its file.
    pub fn check_pipeline(&self, stages: &[(&str, &Summary)], report: &mut Report) {
        let mut modules: Vec<(&str, &Summary)> = Vec::new();
        for &(file, summary) in stages {
            // A module with several entry points may be listed for each.
            if !modules.iter().any(|&(_, listed)| std::ptr::eq(listed, summary)) {
                modules.push((file, summary));
            }
        }
        let bindings: Vec<_> = modules.iter().map(|&(file, summary)| (file, &summary.bindings[..])).collect();
        binding::check_pipeline(&bindings, report);
        let stages = modules.iter().flat_map(|&(file, summary)| summary.stages.iter().map(move |stage| (file, stage)));
        interface::check(stages.collect(), report);
    }

    /// Reports the gates that matched no module, and the modules that a gate could not be applied to.
    pub fn check_gates(&self, all: &[&Summary], report: &mut Report) {
        ungated::check_coverage(&self.gates, all.iter().map(|summary| &summary.images), report);
    }
}

impl Subject<'_> {
    pub(super) fn is_prebuilt(&self) -> bool {
        self.file.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("spv"))
    }

    /// Where a line of the module's code is to be found, if the guard compiled it and so knows.
    pub(super) fn locate(&self, module: &Module, place: Place) -> Option<Location> {
        let file = module.string(place.file).filter(|_| self.source.is_some() && place.line > 0)?;
        Some(Location::line(file, place.line))
    }
}
