//! The blocks of all modules, in the form that the `host` rule takes.

use std::collections::HashMap;

use shaderpact_contract::Block;

use crate::project::Analysis;
use crate::rules::host::declarations::{Declaration, Declarations, Origin};

/// One block of one module.
pub(crate) struct BlockUse<'a> {
    /// Its index among the declarations. A copy of a contract block has one too, since a `[[pair]]` may name it.
    pub declaration: usize,
    /// What a message calls it, if it was not compared with the contract.
    pub unmatched: Option<&'a str>,
    /// Whether it is a copy of a contract block, which is then compared with the host in its place.
    pub follows_contract: bool,
}

pub(crate) struct ShaderSide<'a> {
    pub declarations: Vec<Declaration<'a>>,
    pub uses: Vec<BlockUse<'a>>,
}

impl<'a> ShaderSide<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let mut declarations = Declarations::default();
        for block in &analysis.contract.blocks {
            let user = block.location.file().to_str().unwrap_or_default();
            declarations.add(block, Origin { user, in_contract: true, source: None });
        }
        let mut blocks_by_build: HashMap<String, Vec<(&Block, usize)>> = HashMap::new();
        let mut uses = Vec::new();
        // Sources come first, so that a prebuilt module's block can be matched with that of its source.
        let (prebuilt, compiled): (Vec<_>, Vec<_>) =
            analysis.outcomes.iter().partition(|(job, _)| job.kind.is_prebuilt());
        for (job, outcome) in compiled.into_iter().chain(prebuilt) {
            let Some(shader) = &outcome.shader else { continue };
            let in_source = outcome.provenance.as_ref().and_then(|source| blocks_by_build.get(&source.build));
            let mut own = Vec::new();
            for (index, block) in shader.blocks.iter().map(|variable| &variable.block).enumerate() {
                let is_same = |(other, _): &&(&Block, usize)| {
                    (other.kind, other.slot()) == (block.kind, block.slot())
                        && (block.name.is_empty() || block.name == other.name)
                };
                let source = in_source.into_iter().flatten().find(is_same).map(|&(_, declaration)| declaration);
                let declaration = declarations.add(block, Origin { user: &job.file, in_contract: false, source });
                let unmatched = outcome.coverage.unmatched.iter().find(|unmatched| unmatched.block == index);
                let is_wrapper = declarations.all[declaration].holds_only_structs()
                    && analysis.contract.block(&block.name).is_none();
                uses.push(BlockUse {
                    declaration,
                    unmatched: unmatched.map(|unmatched| &*unmatched.title),
                    follows_contract: unmatched.is_none() && !is_wrapper,
                });
                own.push((block, declaration));
            }
            blocks_by_build.insert(job.name(), own);
        }
        Self { declarations: declarations.all, uses }
    }
}
