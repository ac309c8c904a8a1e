//! The part of a check that compares the shaders with the host. It runs after the jobs, which tell it what to read.

mod binaries;
mod cache;
mod constants;
mod debug_info;
mod files;
mod freshness;
mod reading;
mod shaders;
mod single;
mod sources;

use std::collections::{BTreeSet, HashSet};

pub(crate) use self::cache::HostCache;
pub(crate) use self::files::may_pair;
pub(crate) use self::reading::{HostQuery, read};
pub(crate) use self::shaders::ShaderSide;
pub(crate) use self::single::{is_host_file, structs_of};
pub(crate) use self::sources::constants as constants_in;
use super::{Analysis, Depth, Project};
use crate::layout::normalized_name;
use crate::rules::host::side::HostSide;
use crate::rules::host::{Compared, HostCheck, Sides};
use crate::{Config, Report};

impl HostQuery {
    /// Asks for the structs that have the name of a shader's declaration, or that a `[[pair]]` names.
    pub fn for_pairs(config: &Config, shaders: &ShaderSide) -> Self {
        let paired = config.pairs.iter().filter_map(|pair| Some(pair.host.as_ref()?.own_name()));
        let names = shaders.declarations.iter().map(|declaration| declaration.name).chain(paired);
        Self { structs: Some(names.map(normalized_name).collect()), ..Self::for_all_structs(shaders) }
    }

    /// Asks for every struct.
    pub fn for_all_structs(shaders: &ShaderSide) -> Self {
        Self { headers: shaders.declarations.iter().map(|found| found.file.clone()).collect(), ..Self::default() }
    }
}

/// Compares structs and copied constants. Returns the text files that it read for that.
pub(super) fn check(project: &Project, analysis: &Analysis, report: &mut Report) -> Vec<String> {
    let config = &project.config;
    let shaders = ShaderSide::new(analysis);
    let has_modules = analysis.depth != Depth::Sources;
    let structs = match has_modules {
        true => HostQuery::for_pairs(config, &shaders),
        false => HostQuery { structs: Some(BTreeSet::new()), ..HostQuery::default() },
    };
    let mut reading = read(project, analysis, &HostQuery { constants: constants::wanted(config, analysis), ..structs });
    report.errors.append(&mut reading.errors);

    let failed_jobs = analysis.outcomes.iter().filter(|(_, outcome)| outcome.lacks_module());
    let mut failed: HashSet<String> = failed_jobs.flat_map(|(_, outcome)| outcome.inputs.keys().cloned()).collect();
    failed.extend(report.errors.iter().map(|error| error.location.file.clone()));
    let was_read = |file: &str| {
        let is_elsewhere = project.replaced_host.is_some() && !analysis.tree.exists(file);
        project.only.is_none() && !failed.contains(file) && !is_elsewhere
    };
    constants::check(project, analysis, &reading.constants, &was_read, report);
    if has_modules {
        check_structs(config, &shaders, &reading.side, &was_read, report);
    }
    reading.inputs
}

/// What [`check_structs`] compared.
pub(crate) struct StructCoverage {
    pub pairs: Vec<Compared>,
    /// The names of the blocks that were compared with the contract and have no host struct. They are safe only if the
    /// host's code is generated from the contract, which a check can rule out but not prove.
    pub contract_only: BTreeSet<String>,
}

/// Compares the blocks of the contract and of the modules with the host, and lists those that nothing covers.
pub(crate) fn check_structs(
    config: &Config,
    shaders: &ShaderSide,
    host: &HostSide,
    was_read: &(dyn Fn(&str) -> bool + Sync),
    report: &mut Report,
) -> StructCoverage {
    let declarations = &shaders.declarations;
    let sides = Sides { declarations, host, pairs: &config.pairs, was_read };
    let mut check = HostCheck::new(&sides, report);
    let mut contract_only = BTreeSet::new();
    let is_hand_written = check.pairs_a_contract_block() && !config.has_generated_structs;
    for (index, declaration) in declarations.iter().enumerate() {
        if declaration.in_contract && declaration.block.is_some() && !check.covers(index, report) {
            contract_only.insert(declaration.name.to_owned());
            if is_hand_written {
                let message = format!("no struct of the host was compared with `{}`", declaration.name);
                report.add_unverified(&declaration.file, message);
            }
        }
    }
    report.checked.all_blocks += shaders.uses.len();
    for used in &shaders.uses {
        let is_covered =
            used.follows_contract || check.covers(used.declaration, report) || config.has_generated_structs;
        if !is_covered && used.unmatched.is_none() {
            contract_only.insert(declarations[used.declaration].key());
        }
        match used.unmatched.filter(|_| !is_covered) {
            Some(title) => report.add_unverified(
                &declarations[used.declaration].file,
                format!("neither the contract nor a struct of the host was compared with {title}"),
            ),
            None => report.checked.blocks += 1,
        }
    }
    StructCoverage { pairs: check.compared, contract_only }
}
