//! Guesses what belongs together. Nothing else in the guard guesses, and all that this finds is written down.

pub(super) mod constants;
pub(super) mod evidence;
mod mentions;
mod packages;
mod structs;

use std::fmt::Write;

use self::mentions::Mentions;
use super::toml_list;
use crate::config::{Copies, Named, Pair};
use crate::project::host::{self, Interest, ShaderSide};
use crate::project::{Project, Survey};
use crate::report::counted;
use crate::rules::copies;
use crate::{Config, Error, Finding, Report, Rule};

/// The `[[pair]]` and `[[constant]]` entries that a configuration lacks.
#[derive(Clone, Debug, Default)]
pub(super) struct Guesses {
    pub pairs: Vec<Pair>,
    pub constants: Vec<Copies>,
    /// What a check would say of them.
    pub findings: Vec<Finding>,
    /// The host's files that could not be read.
    pub errors: Vec<Error>,
    /// The binaries that have debug information on the project.
    pub binaries: Vec<String>,
    /// How many blocks of modules would be compared with the host or the contract, and how many there are.
    pub coverage: (usize, usize),
    /// Whether the host has structs that only debug information can lay out, and there is none.
    pub lacks_debug_information: bool,
}

impl Guesses {
    /// Whether the host has a struct for some block, or may have.
    pub fn finds_host_structs(project: &Project, survey: &Survey) -> bool {
        let guesses = Self::of_structs(project, survey, &Mentions::new(survey));
        guesses.lacks_debug_information || guesses.pairs.iter().any(|pair| pair.host.is_some() && !pair.is_rejected)
    }

    pub fn new(project: &Project, survey: &Survey) -> Self {
        let mentions = Mentions::new(survey);
        let mut guesses = Self::of_structs(project, survey, &mentions);
        let mut report = Report::default();
        for group in constants::guess(&project.config, survey, &mentions) {
            if let ([original, others @ ..], false) = (&group.copies[..], group.is_rejected) {
                others.iter().for_each(|copy| copies::compare(copy, original, &mut report));
            }
            guesses.constants.push(group.entry());
        }
        guesses.findings.extend(report.findings);
        guesses
    }

    fn of_structs(project: &Project, survey: &Survey, mentions: &Mentions) -> Self {
        let config = &project.config;
        let shaders = ShaderSide::new(survey);
        let reading = host::read(project, survey, &Interest::in_everything(&shaders));
        let pairs = structs::guess(&shaders, &reading.side, &config.pairs, mentions);
        let with_pairs = Config { pairs: [&config.pairs[..], &pairs].concat(), ..config.clone() };
        let mut report = Report::default();
        host::check_structs(&with_pairs, &shaders, &reading.side, &|_| false, &mut report);
        report.findings.retain(|finding| finding.rule != Rule::Vacuous);
        report.tidy();
        Self {
            pairs,
            constants: Vec::new(),
            coverage: (report.checked.blocks, report.checked.all_blocks),
            findings: report.findings,
            errors: reading.errors,
            lacks_debug_information: reading.side.structs.is_empty() && !reading.side.undescribed.is_empty(),
            binaries: reading.binaries,
        }
    }

    /// The entries as TOML, each after an empty line.
    pub fn tables(&self) -> String {
        let list = |all: &[Named]| toml_list(&all.iter().map(Named::to_string).collect::<Vec<_>>());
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
        for Copies { copies, is_rejected } in &self.constants {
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
        let (compared, blocks) = self.coverage;
        let mut text = format!(
            "paired {}, {} and {}\n{compared} of {} will be compared with the host or the contract\n",
            counted(pairs(true), "host struct"),
            counted(pairs(false), "copied block"),
            counted(constants, "copied constant"),
            counted(blocks, "block"),
        );
        if self.lacks_debug_information {
            text += "found no debug information for the C and C++ structs; build with `-g` (`/Zi` for MSVC), then run `guard pair`\n";
        }
        text
    }
}
