//! Finds which files the external compilers take, and which programs those compilers are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::tree::Tree;
use super::walk::{Listing, find_files};
use super::{Job, cache};
use crate::config::matches;
use crate::read::Kind;
use crate::read::external::contract::MEMO_PREFIX;
use crate::read::external::{Compiler, Memo, find_program, identity};
use crate::rules::vacuous;
use crate::{Config, Report};

const MEMO_FILE: &str = "contract";

/// Adds the files that the commands take, wherever they lie, and reports each pattern that matches none.
pub(super) fn list_commands(config: &Config, tree: &Tree, listing: &mut Listing, report: &mut Report) {
    for (pattern, listed) in config.compilers.commands.iter().flat_map(|command| &command.files) {
        let fixed: Vec<&str> = listed.path.split('/').take_while(|part| !part.contains(['*', '?', '['])).collect();
        let start = if fixed.is_empty() { ".".to_owned() } else { fixed.join("/") };
        let mut found = find_files(config, tree, &start, |_| Some(Kind::Command), report);
        found.retain(|file, _| matches(pattern, file));
        if found.is_empty() {
            vacuous::unmatched(listed, "source", tree.exists(&listed.path), report);
        }
        listing.extend(found);
    }
}

/// Corrects the kinds that the file names suggested, by the files' contents and by the `[[command]]` tables.
pub(crate) fn correct_kinds(config: &Config, tree: &Tree, listing: &mut Listing) {
    listing.par_iter_mut().for_each(|(file, kind)| *kind = corrected_kind(config, tree, file, *kind));
}

pub(super) fn corrected_kind(config: &Config, tree: &Tree, file: &str, kind: Kind) -> Kind {
    match config.compilers.command_for(file) {
        Some(_) => Kind::Command,
        None => kind.by_content(|| tree.source(file).ok()),
    }
}

/// The programs that these jobs and the contract are compiled by, as far as they are installed.
pub(super) fn programs<'a>(config: &Config, jobs: impl Iterator<Item = &'a Job>) -> BTreeSet<PathBuf> {
    let in_contract = config.contract.iter().filter_map(|file| Kind::of_shader(&file.path));
    let languages: BTreeSet<_> = jobs.map(|job| job.kind).chain(in_contract).filter_map(Kind::language).collect();
    let compilers = languages.into_iter().filter_map(|language| Some(Compiler::find(config, language).ok()?.program));
    let commands = config.compilers.commands.iter();
    compilers.chain(commands.filter_map(|command| find_program(&command.program, config.folder()))).collect()
}

/// Identifies the [`programs`] in the key of the cache.
pub(super) fn fingerprint(config: &Config, jobs: &[Job]) -> String {
    programs(config, jobs.iter()).iter().map(|program| identity(program)).collect()
}

/// Loads the cached modules of the contract, which every check needs before it can tell what else has changed.
pub(super) fn load_memo(memo: &Memo, folder: &Path) {
    memo.modules().extend(cache::load::<Vec<_>>(folder, MEMO_FILE).unwrap_or_default());
}

pub(super) fn save_memo(memo: &Memo, folder: &Path) {
    let modules = memo.modules();
    let of_contract = modules.iter().filter(|(build, _)| build.starts_with(MEMO_PREFIX));
    let of_contract: Vec<_> = of_contract.map(|(build, module)| (build.clone(), module.clone())).collect();
    if !of_contract.is_empty() && cache::load(folder, MEMO_FILE).as_ref() != Some(&of_contract) {
        cache::store(folder, MEMO_FILE, &of_contract);
    }
}
