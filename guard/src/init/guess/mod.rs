//! Guesses which declarations belong together. Nothing else in the guard guesses, and every guess is written down.

mod block_copies;
pub(super) mod constants;
pub(super) mod evidence;
mod mentions;
mod packages;
mod structs;

use std::collections::BTreeSet;
use std::fmt::Write;

use self::mentions::Mentions;
use super::toml_list;
use crate::config::{ConstantCopies, DeclarationRef, Pair};
use crate::project::host::{self, HostQuery, ShaderSide};
use crate::project::{Analysis, Project};
use crate::report::counted;
use crate::rules::copies;
use crate::{Config, Error, Finding, Report, Rule};

/// The `[[pair]]` and `[[constant]]` entries that a configuration lacks.
#[derive(Clone, Debug, Default)]
pub(super) struct Guesses {
    pub pairs: Vec<Pair>,
    pub constants: Vec<ConstantCopies>,
    /// What a check would report for them.
    pub findings: Vec<Finding>,
    /// The host's files that could not be read.
    pub errors: Vec<Error>,
    /// The binaries that have debug information on the project.
    pub binaries: Vec<String>,
    /// How many blocks of modules would be compared with the host or the contract.
    compared_blocks: usize,
    all_blocks: usize,
    /// The blocks that would be compared with the contract, and not with the host.
    contract_only: BTreeSet<String>,
    /// Whether the host has structs that only debug information can lay out, and there is none.
    pub lacks_debug_information: bool,
}

impl Guesses {
    /// Whether the host has a struct for some block, or may have one that lacks debug information.
    pub fn finds_host_structs(project: &Project, analysis: &Analysis) -> bool {
        let guesses = Self::of_structs(project, analysis, &Mentions::new(analysis));
        guesses.lacks_debug_information || guesses.pairs.iter().any(|pair| pair.host.is_some() && !pair.is_rejected)
    }

    pub fn new(project: &Project, analysis: &Analysis) -> Self {
        let mentions = Mentions::new(analysis);
        let mut guesses = Self::of_structs(project, analysis, &mentions);
        let mut report = Report::default();
        for group in constants::guess(&project.config, analysis, &mentions) {
            if let Some((original, others)) = group.copies.split_first().filter(|_| !group.is_rejected) {
                others.iter().for_each(|copy| copies::compare(copy, original, &mut report));
            }
            guesses.constants.push(group.entry());
        }
        guesses.findings.extend(report.findings);
        guesses
    }

    fn of_structs(project: &Project, analysis: &Analysis, mentions: &Mentions) -> Self {
        let config = &project.config;
        let shaders = ShaderSide::new(analysis);
        let reading = host::read(project, analysis, &HostQuery::for_all_structs(&shaders));
        let pairs = structs::guess(&shaders, &reading.side, &config.pairs, mentions);
        let with_pairs = Config { pairs: [&config.pairs[..], &pairs].concat(), ..config.clone() };
        let mut report = Report::default();
        let coverage = host::check_structs(&with_pairs, &shaders, &reading.side, &|_| false, &mut report);
        report.findings.retain(|finding| finding.rule != Rule::Vacuous);
        report.tidy();
        Self {
            pairs,
            constants: Vec::new(),
            compared_blocks: report.checked.blocks,
            all_blocks: report.checked.all_blocks,
            contract_only: coverage.contract_only,
            findings: report.findings,
            errors: reading.errors,
            lacks_debug_information: reading.side.structs.is_empty() && !reading.side.undescribed.is_empty(),
            binaries: reading.binaries,
        }
    }

    /// The entries as TOML, each after an empty line.
    pub fn tables(&self) -> String {
        let list = |all: &[DeclarationRef]| toml_list(&all.iter().map(DeclarationRef::to_string).collect::<Vec<_>>());
        let rejection = |is_rejected: bool| if is_rejected { "rejected = true\n" } else { "" };
        let mut text = String::new();
        for Pair { host, shaders, members, is_rejected } in &self.pairs {
            text += "\n[[pair]]\n";
            host.iter().for_each(|host| _ = writeln!(text, "host = {}", toml::Value::from(host.to_string())));
            _ = writeln!(text, "shaders = {}", list(shaders));
            if !members.is_empty() {
                _ = writeln!(text, "members = {}", toml::Value::from(members.clone()));
            }
            text += rejection(*is_rejected);
        }
        for ConstantCopies { copies, is_rejected } in &self.constants {
            _ = write!(text, "\n[[constant]]\ncopies = {}\n{}", list(copies), rejection(*is_rejected));
        }
        text
    }

    /// What was paired, in whole lines.
    pub fn summary(&self) -> String {
        let pairs = |has_host: bool| {
            self.pairs.iter().filter(|pair| !pair.is_rejected && pair.host.is_some() == has_host).count()
        };
        let constants = self.constants.iter().filter(|copies| !copies.is_rejected).count();
        let compared = self.compared_blocks;
        let mut text = format!(
            "paired {}, {} and {}\n{compared} of {} will be compared with the host or the contract\n",
            counted(pairs(true), "host struct"),
            counted(pairs(false), "copied block"),
            counted(constants, "copied constant"),
            counted(self.all_blocks, "block"),
        );
        let rejected = self.pairs.iter().filter(|pair| pair.is_rejected).filter_map(|pair| pair.host.as_ref());
        let rejected: Vec<String> = rejected.map(|host| format!("`{}`", host.name)).collect();
        if !rejected.is_empty() {
            _ = writeln!(text, "rejected as having only a name in common with a shader's: {}", rejected.join(", "));
        }
        if !self.contract_only.is_empty() {
            let names: Vec<String> = self.contract_only.iter().map(|name| format!("`{name}`")).collect();
            let advice = "add a `[[pair]]` for each, or generate the host's structs from the contract";
            _ = writeln!(
                text,
                "compared with the contract alone, having no host struct: {}; {advice}",
                names.join(", ")
            );
        }
        if self.lacks_debug_information {
            text += "found no debug information for the C and C++ structs; build with `-g` (`/Zi` for MSVC), then run `guard pair`\n";
        }
        text
    }
}
