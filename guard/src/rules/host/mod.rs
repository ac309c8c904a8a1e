//! `host`: a struct of the host does not have the bytes that a shader reads.

mod builds;
pub(crate) mod declarations;
mod findings;
pub(crate) mod pairing;
pub(crate) mod side;

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use shaderpact_contract::Packing;

use self::declarations::Declaration;
pub(crate) use self::findings::{compare, stride_difference};
use self::pairing::{Counterpart, Pairing};
use self::side::{HostSide, HostType};
use super::vacuous;
use crate::Report;
use crate::config::{DeclarationRef, Pair};
use crate::layout::{Layout, RenamedMembers, normalized_name};

/// What one check knows of both sides.
pub(crate) struct Sides<'a> {
    pub declarations: &'a [Declaration<'a>],
    pub host: &'a HostSide,
    pub pairs: &'a [Pair],
    /// Whether all of a file was read, so that a name which was not found there does not exist.
    pub was_read: &'a (dyn Fn(&str) -> bool + Sync),
}

/// A pair that has been compared.
pub(crate) struct Compared {
    pub declaration: usize,
    pub host: HostType,
    pub renamed: RenamedMembers,
}

/// The result of comparing one declaration with its host structs.
#[derive(Default)]
struct Comparison {
    report: Report,
    compared: Vec<Compared>,
    extent: Extent,
}

/// How much of a declaration its host structs cover.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    /// It has no host struct.
    #[default]
    Nothing,
    /// The members before its runtime array.
    FixedPart,
    Everything,
}

/// Compares the declarations with the host, each at most once. Its maps are keyed by the index of a declaration.
pub(crate) struct HostCheck<'a> {
    sides: &'a Sides<'a>,
    pairing: Pairing<'a>,
    /// The host structs that the `[[pair]]` tables give.
    configured: HashMap<usize, Vec<Counterpart<'a>>>,
    renamed: HashMap<usize, RenamedMembers>,
    /// The comparisons that were made ahead of time, in parallel.
    precomputed: HashMap<usize, Comparison>,
    /// The answers of [`Self::covers`] so far.
    covered: HashMap<usize, bool>,
    pub compared: Vec<Compared>,
}

impl<'a> HostCheck<'a> {
    /// Compares every declaration that a `[[pair]]` names.
    pub fn new(sides: &'a Sides<'a>, report: &mut Report) -> Self {
        let pairing = Pairing::new(sides.declarations, sides.host, sides.pairs);
        let mut check = Self {
            sides,
            pairing,
            configured: HashMap::new(),
            renamed: HashMap::new(),
            precomputed: HashMap::new(),
            covered: HashMap::new(),
            compared: Vec::new(),
        };
        for pair in sides.pairs.iter().filter(|pair| !pair.is_rejected) {
            check.resolve_pair(pair, report);
        }
        let mut configured: Vec<usize> = check.configured.keys().copied().collect();
        configured.sort_unstable();
        check.assign_to_layouts(&configured);
        check.precomputed = configured.par_iter().map(|&index| (index, check.compare_declaration(index))).collect();
        configured.into_iter().for_each(|index| _ = check.covers(index, report));
        check
    }

    /// Whether a `[[pair]]` gives a block of the contract a host struct. A generated struct needs no pair, so the host
    /// then writes its structs by hand.
    pub fn pairs_a_contract_block(&self) -> bool {
        let mut declarations = self.configured.keys().map(|&index| &self.sides.declarations[index]);
        declarations.any(|declaration| declaration.in_contract && declaration.block.is_some())
    }

    /// Where a declaration has several layouts and several host structs, keeps for each layout the structs meant for
    /// it.
    fn assign_to_layouts(&mut self, configured: &[usize]) {
        let declarations = self.sides.declarations;
        let place = |index: usize| (&declarations[index].file, declarations[index].key());
        let mut layouts: HashMap<_, Vec<&Declaration>> = HashMap::new();
        configured.iter().for_each(|&index| layouts.entry(place(index)).or_default().push(&declarations[index]));
        for (&index, hosts) in &mut self.configured {
            let layouts = &layouts[&place(index)];
            if layouts.len() > 1 && hosts.len() > 1 {
                *hosts = builds::hosts_of(&declarations[index], layouts, hosts);
            }
        }
    }

    /// Looks up both sides of a `[[pair]]`. A pair without a host is compared at once.
    fn resolve_pair(&mut self, pair: &'a Pair, report: &mut Report) {
        let mut missing = |named: &DeclarationRef, what: &str| {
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
            self.configured.entry(index).or_default().extend(&hosts);
            self.renamed.entry(index).or_default().extend(pair.members.clone());
        }
    }

    fn compare_declaration(&self, index: usize) -> Comparison {
        let declaration = &self.sides.declarations[index];
        let configured = self.configured.get(&index);
        let hosts = configured.cloned().unwrap_or_else(|| self.pairing.by_name(index));
        let must_agree = configured.is_some() || declaration.in_contract && declaration.block.is_some();
        let mut comparison = Comparison::default();
        let report = &mut comparison.report;
        let is_namesake = |(_, name): &&(String, String)| normalized_name(name) == normalized_name(declaration.name);
        if hosts.is_empty()
            && let Some((file, name)) = self.sides.host.disabled.iter().find(is_namesake)
        {
            findings::disabled(file, name, report);
            comparison.extent = Extent::Everything;
        }
        for host in best_packings(declaration, hosts) {
            let omits_runtime_array = match host {
                Counterpart::Described(host) => {
                    let renamed = self.renamed.get(&index).cloned().unwrap_or_default();
                    let omits_runtime_array = compare(declaration, host, &renamed, report);
                    comparison.compared.push(Compared { declaration: index, host: host.clone(), renamed });
                    omits_runtime_array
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
            comparison.extent =
                comparison.extent.max(if omits_runtime_array { Extent::FixedPart } else { Extent::Everything });
        }
        comparison
    }

    /// Compares a declaration with the host, or else the structs in it. Returns whether that covered all its bytes.
    pub fn covers(&mut self, index: usize, report: &mut Report) -> bool {
        if let Some(&covered) = self.covered.get(&index) {
            return covered;
        }
        let declaration = &self.sides.declarations[index];
        let comparison = self.precomputed.remove(&index).unwrap_or_else(|| self.compare_declaration(index));
        report.merge(&comparison.report);
        report.checked.host_structs += comparison.compared.len();
        self.compared.extend(comparison.compared);
        let covered = match comparison.extent {
            // A runtime array of plain numbers has no members that could move.
            Extent::FixedPart => declaration.runtime_element().is_none_or(|element| self.covers(element, report)),
            Extent::Everything => true,
            // The `[[pair]]` names a struct that does not exist, which has been reported.
            Extent::Nothing if self.configured.contains_key(&index) => true,
            Extent::Nothing => {
                let missed = declaration.parts.iter().filter(|part| !self.covers(part.declaration, report)).count();
                missed == 0 && declaration.holds_only_structs()
            }
        };
        self.covered.insert(index, covered);
        covered
    }
}

/// A Rust struct may derive a layout for each of several packings. This keeps, for each such struct, the one that is
/// nearest to the declaration.
fn best_packings<'a>(declaration: &Declaration, hosts: Vec<Counterpart<'a>>) -> Vec<Counterpart<'a>> {
    let mut kept = Vec::new();
    let mut packings: BTreeMap<String, Vec<&HostType>> = BTreeMap::new();
    for host in hosts {
        match host {
            Counterpart::Described(host) if host.found.body.packing != Packing::Explicit => {
                packings.entry(host.key()).or_default().push(host);
            }
            _ => kept.push(host),
        }
    }
    let faults = |host: &&HostType| {
        let comparison = Layout::new(declaration.members).compare_with_host(&host.found.body, &RenamedMembers::new());
        comparison.differences.len() + usize::from(stride_difference(declaration, host).is_some())
    };
    let nearest = packings.into_values().filter_map(|layouts| layouts.into_iter().min_by_key(faults));
    kept.into_iter().chain(nearest.map(Counterpart::Described)).collect()
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
