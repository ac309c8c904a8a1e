//! `layout`: a module's block differs from the contract's.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Location as Place, Member, Struct, Type};

use super::context::ModuleContext;
use super::matching::{ContractBlock, MemberNames, ModuleBlock, Overlap};
use crate::layout::{Difference, Layout, is_padding};
use crate::{Finding, Report, Rule};

const THERE: &str = "in the contract";

/// A block of a shader that was not compared with the contract.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unmatched {
    /// Its index among the shader's blocks.
    pub block: usize,
    /// What a message calls it.
    pub title: String,
}

/// The blocks that were not compared. `covered_by_structs` has the indices of those that were compared through their
/// structs.
pub(super) fn unmatched(
    blocks: &[ModuleBlock<'_>],
    covered_by_structs: &HashSet<usize>,
    all: &[ContractBlock<'_>],
) -> Vec<Unmatched> {
    let unmatched = blocks
        .iter()
        .enumerate()
        .filter(|(index, matched)| matched.declared.is_none() && !covered_by_structs.contains(index));
    unmatched.map(|(block, matched)| Unmatched { block, title: describe(matched, all) }).collect()
}

/// The first difference, and how many more there are.
pub(super) fn summary(differences: &[Difference]) -> Option<String> {
    let first = &differences.first()?.message;
    Some(match differences.len() - 1 {
        0 => first.clone(),
        1 => format!("{first} (and 1 more member differs)"),
        more => format!("{first} (and {more} more members differ)"),
    })
}

/// Compares each copy of a contract block with the contract.
pub(super) fn check(context: &ModuleContext<'_>, blocks: &[ModuleBlock<'_>], report: &mut Report) {
    for matched in blocks {
        let Some(declared) = matched.declared else { continue };
        let differences = matched.layout.differences(&declared.layout, THERE);
        let Some(summary) = summary(&differences) else { continue };
        let header = &declared.location.file;
        let help = match (context.is_prebuilt, matched.location.line) {
            (true, _) => format!("rebuild the module, from a source that agrees with {header}"),
            (false, Some(_)) => format!("include {header} in place of this copy, or make the copy agree with it"),
            (false, None) => {
                format!("remove the macro or default layout qualifier that changes what {header} declares")
            }
        };
        let message = format!("{} differs from the contract: {summary}", matched.title());
        report.add(
            Finding::new(Rule::Layout, matched.location.clone(), message)
                .related(declared.location.clone(), "the contract declares it here")
                .note(matched.layout.side_by_side(&declared.layout, &differences, ["here", THERE]))
                .help(help),
        );
    }
}

/// The structs of the contract, each in every layout that is generated for the host.
pub(super) struct Structs<'a> {
    layouts: HashMap<&'a str, Vec<(&'a Struct, Layout)>>,
    /// The names of the structs that a block of the contract holds, at any depth.
    held: HashSet<&'a str>,
}

impl<'a> Structs<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let mut held = HashSet::new();
        let mut pending: Vec<_> = contract.blocks.iter().flat_map(|b| &b.members).map(|member| &member.ty).collect();
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Array(array) => pending.push(&array.element),
                Type::Struct(inner) if held.insert(&*inner.name) => {
                    pending.extend(inner.members.iter().map(|member| &member.ty));
                }
                _ => {}
            }
        }
        let mut layouts: HashMap<_, Vec<_>> = HashMap::new();
        for declared in &contract.structs {
            let layout = Layout::new(&declared.members);
            layouts.entry(&*declared.name).or_default().push((&**declared, layout));
        }
        Self { layouts, held }
    }

    /// The layouts that a module's struct may have, if it is a struct of the contract or a copy of one.
    fn counterparts(&self, name: &str, place: &Place, members: &[Member]) -> Option<&[(&'a Struct, Layout)]> {
        let layouts = self.layouts.get(name)?;
        let declared = layouts[0].0;
        // Another `Light` may share no more than the name. A struct that no contract block holds exists only for the
        // shaders' own blocks, so fewer shared members are evidence enough for it.
        let test = if self.held.contains(name) { Overlap::is_most } else { Overlap::is_half };
        let is_copy = || MemberNames::new(members).agree(&MemberNames::new(&declared.members), test);
        (place.file() == declared.location.file() || is_copy()).then_some(layouts)
    }

    /// Checks the contract's structs where a module's own block holds them, since the host fills that block with the
    /// generated types. Returns the indices of the blocks that hold nothing else.
    pub fn check(&self, blocks: &[ModuleBlock<'_>], report: &mut Report) -> HashSet<usize> {
        let mut covered = HashSet::new();
        for (index, matched) in blocks.iter().enumerate().filter(|(_, matched)| matched.declared.is_none()) {
            let mut check_struct = |name: &str, place: &Place, members: &[Member], stride: Option<u32>| {
                let Some(layouts) = self.counterparts(name, place, members) else { return false };
                let here = Layout::new(members);
                let faults =
                    layouts.iter().map(|(declared, there)| struct_mismatch(matched, &here, stride, declared, there));
                report.findings.extend(faults.collect::<Option<Vec<_>>>().into_iter().flatten().take(1));
                report.checked.structs += 1;
                true
            };
            // In WGSL, Slang and HLSL the block is itself a struct.
            let block = matched.block;
            let is_struct = check_struct(&block.name, &block.location, &block.members, None);
            let mut pending: Vec<&Member> = block.members.iter().filter(|_| !is_struct).collect();
            let mut has_own_members = false;
            while let Some(member) = pending.pop() {
                let stride = member.ty.dimensions().last().map(|(_, stride)| stride);
                match member.ty.innermost() {
                    Type::Struct(own) if check_struct(&own.name, &own.location, &own.members, stride) => {}
                    Type::Struct(own) => pending.extend(&own.members),
                    _ => has_own_members |= !is_padding(&member.name),
                }
            }
            covered.extend((!has_own_members).then_some(index));
        }
        covered
    }
}

/// How a struct in a module's own block, whose elements lie `stride` apart, differs from one layout of the contract's.
fn struct_mismatch(
    block: &ModuleBlock<'_>,
    here: &Layout,
    stride: Option<u32>,
    declared: &Struct,
    there: &Layout,
) -> Option<Finding> {
    let differences = here.differences(there, THERE);
    let size = declared.size.next_multiple_of(declared.align);
    let fault = match (differences.first(), stride) {
        (Some(first), _) => first.message.clone(),
        (None, Some(stride)) if stride != size => {
            format!("its elements are {stride} bytes apart here and {size} {THERE}")
        }
        _ => return None,
    };
    let holder = if block.block.name == declared.name { String::new() } else { format!(" in {}", block.title()) };
    let message = format!("`{}`{holder} differs from the contract: {fault}", declared.name);
    let finding = Finding::new(Rule::Layout, block.location.clone(), message)
        .related((&declared.location).into(), format!("the host lays it out as `{}`", declared.packing))
        .note(here.side_by_side(there, &differences, ["here", THERE]))
        .help("use the contract's struct, and name this block's packing above it, as in `// @layout scalar`");
    Some(finding)
}

/// Names a block that was not compared, and the one of the contract's that it resembles.
fn describe(matched: &ModuleBlock<'_>, all: &[ContractBlock<'_>]) -> String {
    let lookalike = all.iter().find(|d| d.block.kind == matched.block.kind && matched.layout.is_same_as(&d.layout));
    let hint =
        lookalike.map(|lookalike| format!(" (which is laid out like `{}`)", lookalike.block.name)).unwrap_or_default();
    matched.title() + &hint
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
