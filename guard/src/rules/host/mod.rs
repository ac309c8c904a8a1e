//! `host`: a struct of the host does not have the bytes that a shader reads.

mod builds;
pub(crate) mod declarations;
mod findings;
pub(crate) mod pairing;
pub(crate) mod side;

use std::collections::HashMap;

use rayon::prelude::*;
use shaderpact_contract::Packing;

use self::declarations::Declaration;
pub(crate) use self::findings::{compare, stride_difference};
use self::pairing::{Counterpart, Pairing};
use self::side::{HostSide, HostType};
use super::vacuous;
use crate::Report;
use crate::config::{Named, Pair};
use crate::layout::{Layout, Renamed, plain_name};

/// What one check knows of both sides.
pub(crate) struct Sides<'a> {
    pub declarations: &'a [Declaration<'a>],
    pub host: &'a HostSide,
    pub pairs: &'a [Pair],
    /// Whether all of a file was read, so that a name which is not found there is missing.
    pub was_read: &'a (dyn Fn(&str) -> bool + Sync),
}

/// A pair that has been compared.
pub(crate) struct Compared {
    pub declaration: usize,
    pub host: HostType,
    pub renamed: Renamed,
}

/// What came of comparing one declaration with its host structs.
#[derive(Default)]
struct Judgement {
    report: Report,
    compared: Vec<Compared>,
    /// Whether they all stop short of its runtime array, if there are any.
    omits_tail: Option<bool>,
}

/// Compares the declarations with the host, each at most once.
pub(crate) struct HostCheck<'a> {
    sides: &'a Sides<'a>,
    pairing: Pairing<'a>,
    written: HashMap<usize, Vec<Counterpart<'a>>>,
    renamed: HashMap<usize, Renamed>,
    /// Comparisons that were made ahead of their turn.
    judged: HashMap<usize, Judgement>,
    covered: HashMap<usize, bool>,
    pub compared: Vec<Compared>,
}

impl<'a> HostCheck<'a> {
    /// Compares all that a `[[pair]]` names.
    pub fn new(sides: &'a Sides<'a>, report: &mut Report) -> Self {
        let pairing = Pairing::new(sides.declarations, sides.host, sides.pairs);
        let mut check = Self {
            sides,
            pairing,
            written: HashMap::new(),
            renamed: HashMap::new(),
            judged: HashMap::new(),
            covered: HashMap::new(),
            compared: Vec::new(),
        };
        for pair in sides.pairs.iter().filter(|pair| !pair.is_rejected) {
            check.resolve(pair, report);
        }
        let mut written: Vec<usize> = check.written.keys().copied().collect();
        written.sort_unstable();
        check.share_out(&written);
        check.judged = written.par_iter().map(|&index| (index, check.judge(index))).collect();
        written.into_iter().for_each(|index| _ = check.covers(index, report));
        check
    }

    /// Leaves each layout of a declaration the host structs that are meant for it.
    fn share_out(&mut self, written: &[usize]) {
        let declarations = self.sides.declarations;
        let place = |index: usize| (&declarations[index].file, declarations[index].key());
        let mut layouts: HashMap<_, Vec<&Declaration>> = HashMap::new();
        written.iter().for_each(|&index| layouts.entry(place(index)).or_default().push(&declarations[index]));
        for (&index, hosts) in &mut self.written {
            if let (layouts @ [_, _, ..], [_, _, ..]) = (&layouts[&place(index)][..], &hosts[..]) {
                *hosts = builds::hosts_of(&declarations[index], layouts, hosts);
            }
        }
    }

    fn resolve(&mut self, pair: &'a Pair, report: &mut Report) {
        let mut missing = |named: &Named, what: &str| {
            if (self.sides.was_read)(&named.file) {
                vacuous::no_such_declaration(named, what, report);
            }
        };
        let mut shaders = Vec::new();
        for named in &pair.shaders {
            let found = self.pairing.shader(named);
            if found.is_empty() {
                missing(named, "block, or struct in a block,");
            }
            shaders.extend(found);
        }
        let Some(named) = &pair.host else {
            let copies: Vec<&Declaration> = shaders.iter().map(|&index| &self.sides.declarations[index]).collect();
            return findings::compare_copies(&copies, report);
        };
        let hosts = self.pairing.host(named);
        if hosts.is_empty() && self.sides.host.disabled.contains(&(named.file.clone(), named.own_name().to_owned())) {
            findings::disabled(&named.file, named.own_name(), report);
        } else if hosts.is_empty() {
            missing(named, "struct");
        }
        for index in shaders {
            self.written.entry(index).or_default().extend(&hosts);
            self.renamed.entry(index).or_default().extend(pair.members.clone());
        }
    }

    fn judge(&self, index: usize) -> Judgement {
        let declaration = &self.sides.declarations[index];
        let written = self.written.get(&index);
        let hosts = written.cloned().unwrap_or_else(|| self.pairing.by_name(index));
        let must_agree = written.is_some() || declaration.in_contract && declaration.block.is_some();
        let mut judgement = Judgement::default();
        let report = &mut judgement.report;
        let is_namesake = |(_, name): &&(String, String)| plain_name(name) == plain_name(declaration.name);
        if hosts.is_empty()
            && let Some((file, name)) = self.sides.host.disabled.iter().find(is_namesake)
        {
            findings::disabled(file, name, report);
            judgement.omits_tail = Some(false);
        }
        for host in best_packings(declaration, hosts) {
            let omits_tail = match host {
                Counterpart::Described(host) => {
                    let renamed = self.renamed.get(&index).cloned().unwrap_or_default();
                    let omits_tail = compare(declaration, host, &renamed, report);
                    judgement.compared.push(Compared { declaration: index, host: host.clone(), renamed });
                    omits_tail
                }
                Counterpart::Undescribed(host) if must_agree => {
                    findings::undescribed(declaration, host, &self.sides.host.searched, report);
                    false
                }
                Counterpart::Undescribed(host) => {
                    findings::undescribed_namesake(host, report);
                    continue;
                }
            };
            judgement.omits_tail = Some(judgement.omits_tail.unwrap_or(true) && omits_tail);
        }
        judgement
    }

    /// Compares a declaration with the host, or else the structs in it. Tells whether that reached all its bytes.
    pub fn covers(&mut self, index: usize, report: &mut Report) -> bool {
        if let Some(&covered) = self.covered.get(&index) {
            return covered;
        }
        let declaration = &self.sides.declarations[index];
        let judgement = self.judged.remove(&index).unwrap_or_else(|| self.judge(index));
        report.merge(&judgement.report);
        report.checked.host_structs += judgement.compared.len();
        self.compared.extend(judgement.compared);
        let covered = match judgement.omits_tail {
            // An array of plain numbers after a header has nothing that could move.
            Some(true) => declaration.tail().is_none_or(|element| self.covers(element, report)),
            Some(false) => true,
            // What is wrong with the entry has been reported.
            None if self.written.contains_key(&index) => true,
            None => {
                let missed = declaration.parts.iter().filter(|&&(part, _)| !self.covers(part, report)).count();
                missed == 0 && declaration.holds_only_structs()
            }
        };
        self.covered.insert(index, covered);
        covered
    }
}

/// Of the layouts that one Rust struct derives for different packings, only the nearest is meant for a declaration.
fn best_packings<'a>(declaration: &Declaration, hosts: Vec<Counterpart<'a>>) -> Vec<Counterpart<'a>> {
    let derived = |host: &Counterpart<'a>| match *host {
        Counterpart::Described(host) if host.found.body.packing != Packing::Explicit => Some(host),
        _ => None,
    };
    let faults = |host: &&HostType| {
        let differences =
            Layout::new(declaration.members).compare_with_host(&host.found.body, &Renamed::new()).differences;
        differences.len() + usize::from(stride_difference(declaration, host).is_some())
    };
    let nearest = hosts.iter().filter_map(derived).min_by_key(faults).map(Counterpart::Described);
    hosts.iter().copied().filter(|host| derived(host).is_none()).chain(nearest).collect()
}
