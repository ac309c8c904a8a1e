//! The part of a check that compares the shaders with the host. It follows the jobs, which tell it what to read.

mod binaries;
mod constants;
mod files;
mod freshness;
mod memo;
mod reading;
mod shaders;
mod single;
mod sources;

use std::collections::{BTreeSet, HashSet};

pub(crate) use self::files::may_pair;
pub(crate) use self::memo::HostMemo;
pub(crate) use self::reading::{Interest, read};
pub(crate) use self::shaders::ShaderSide;
pub(crate) use self::single::{is_host_file, structs_of};
pub(crate) use self::sources::constants as constants_in;
use super::{Depth, Project, Survey};
use crate::layout::plain_name;
use crate::rules::host::side::HostSide;
use crate::rules::host::{Compared, HostCheck, Sides};
use crate::{Config, Report};

impl Interest {
    /// The structs that have the name of a shader's declaration, or that a `[[pair]]` names.
    pub fn in_pairs(config: &Config, shaders: &ShaderSide) -> Self {
        let paired = config.pairs.iter().filter_map(|pair| Some(pair.host.as_ref()?.own_name()));
        let names = shaders.declarations.iter().map(|declaration| declaration.name).chain(paired);
        Self { structs: Some(names.map(plain_name).collect()), ..Self::in_everything(shaders) }
    }

    pub fn in_everything(shaders: &ShaderSide) -> Self {
        Self { headers: shaders.declarations.iter().map(|found| found.file.clone()).collect(), ..Self::default() }
    }
}

/// Compares structs and copied constants, and gives the text files that it read for that.
pub(super) fn check(project: &Project, survey: &Survey, report: &mut Report) -> Vec<String> {
    let config = &project.config;
    let shaders = ShaderSide::new(survey);
    let has_modules = survey.depth != Depth::Sources;
    let structs = match has_modules {
        true => Interest::in_pairs(config, &shaders),
        false => Interest { structs: Some(BTreeSet::new()), ..Interest::default() },
    };
    let mut reading = read(project, survey, &Interest { constants: constants::wanted(config, survey), ..structs });
    report.errors.append(&mut reading.errors);

    let failed: HashSet<String> = (survey.done.iter().filter(|(_, outcome)| outcome.lacks_module()))
        .flat_map(|(_, outcome)| outcome.inputs.keys().cloned())
        .chain(report.errors.iter().map(|error| error.location.file.clone()))
        .collect();
    let was_read = |file: &str| {
        let is_elsewhere = project.replaced_host.is_some() && !survey.tree.exists(file);
        project.only.is_none() && !failed.contains(file) && !is_elsewhere
    };
    constants::check(project, survey, &reading.constants, &was_read, report);
    if has_modules {
        check_structs(config, &shaders, &reading.side, &was_read, report);
    }
    reading.inputs
}

/// Compares the blocks of the contract and of the modules with the host, and lists those that nothing covers.
///
/// Gives the pairs that were compared.
pub(crate) fn check_structs(
    config: &Config,
    shaders: &ShaderSide,
    host: &HostSide,
    was_read: &(dyn Fn(&str) -> bool + Sync),
    report: &mut Report,
) -> Vec<Compared> {
    let declarations = &shaders.declarations;
    let sides = Sides { declarations, host, pairs: &config.pairs, was_read };
    let mut check = HostCheck::new(&sides, report);
    let blocks = (0..declarations.len()).filter(|&index| declarations[index].block.is_some());
    blocks.filter(|&index| declarations[index].in_contract).for_each(|index| _ = check.covers(index, report));
    report.checked.all_blocks += shaders.uses.len();
    for used in &shaders.uses {
        let is_covered =
            used.follows_contract || check.covers(used.declaration, report) || config.has_generated_structs;
        match used.unmatched.filter(|_| !is_covered) {
            Some(title) => report.add_unverified(
                &declarations[used.declaration].file,
                format!("neither the contract nor a struct of the host was compared with {title}"),
            ),
            None => report.checked.blocks += 1,
        }
    }
    check.compared
}
