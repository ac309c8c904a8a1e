//! `layout`: a module's block differs from the contract's.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{self as contract, Contract};

use super::Subject;
use super::modules::{Declared, Matched};
use crate::module::{Block, BlockKind, Layout, Member, Module, Struct, Type, plain_name, type_name};
use crate::{Finding, Report, Rule};

const THERE: &str = "in the contract";

/// The contract's block that a module's block is a copy of.
pub(super) fn counterpart<'a>(block: &Block, layout: &Layout, all: &'a [Declared<'a>]) -> Option<&'a Declared<'a>> {
    let faults = |declared: &&Declared<'_>| layout.differences(&declared.layout, THERE).len();
    let at_slot = all.iter().filter(|declared| declared.slot.is_some() && declared.slot == block.slot);
    if !block.title().is_empty() {
        let by_type = block.type_names().find_map(|name| all.iter().find(|declared| declared.block.name == name));
        return by_type.or_else(|| {
            // A structured buffer, or an array in WGSL, has no type of its own: only its variable has a name.
            let instance = Some(plain_name(&block.instance)).filter(|_| block.is_named_by_instance())?;
            let is_instance = |name: &str| plain_name(name) == instance;
            let by_name = all.iter().find(|declared| is_instance(&declared.block.name));
            let is_called_so = |declared: &&Declared<'_>| {
                let sole_member = if let [only] = &declared.block.members[..] { Some(&only.name) } else { None };
                declared.block.instance.iter().chain(sole_member).any(|name| is_instance(name))
            };
            by_name.or_else(|| at_slot.clone().find(is_called_so))
        });
    }
    if block.kind == BlockKind::Push {
        let mut pushed = all.iter().filter(|declared| declared.kind == BlockKind::Push);
        return pushed.next().filter(|_| pushed.next().is_none());
    }
    // Pipelines may use one slot for different blocks. One of another kind is the same block only if it looks it.
    at_slot
        .filter(|declared| declared.kind == block.kind || layout.is_same_as(&declared.layout))
        .min_by_key(|declared| (faults(declared), declared.kind != block.kind))
}

pub(super) fn check(subject: &Subject<'_>, blocks: &[Matched<'_>], all: &[Declared<'_>], report: &mut Report) {
    let unmatched: Vec<_> =
        blocks.iter().filter(|matched| matched.declared.is_none()).map(|m| describe(m, all)).collect();
    if !unmatched.is_empty() {
        report.add_unverified(subject.file, format!("no block of the contract matches {}", unmatched.join(", ")));
    }
    for matched in blocks {
        let Some(declared) = matched.declared else { continue };
        report.checked.blocks += 1;
        let differences = matched.layout.differences(&declared.layout, THERE);
        let Some(first) = differences.first() else { continue };
        let others = match differences.len() - 1 {
            0 => String::new(),
            1 => " (and 1 more member differs)".into(),
            more => format!(" (and {more} more members differ)"),
        };
        let header = &declared.location.file;
        let help = match (subject.is_prebuilt(), matched.location.line) {
            (true, _) => format!("rebuild the module, from a source that agrees with {header}"),
            (false, Some(_)) => format!("include {header} in place of this copy, or make the copy agree with it"),
            (false, None) => {
                format!("remove the macro or default layout qualifier that changes what {header} declares")
            }
        };
        let message = format!("{} differs from the contract: {}{others}", matched.title(), first.message);
        report.add(
            Finding::new(Rule::Layout, matched.location.clone(), message)
                .related(declared.location.clone(), "the contract declares it here")
                .note(matched.layout.beside(&declared.layout, &differences, ["here", THERE]))
                .help(help),
        );
    }
}

/// The structs of the contract, each in every layout that the host has it in.
pub(super) struct Structs<'a> {
    layouts: HashMap<&'a str, Vec<(&'a contract::Struct, Layout)>>,
    /// Those that a block of the contract holds, at any depth.
    held: HashSet<&'a str>,
}

impl<'a> Structs<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let mut held = HashSet::new();
        let mut pending: Vec<_> = contract.blocks.iter().flat_map(|b| &b.members).map(|member| &member.ty).collect();
        while let Some(ty) = pending.pop() {
            match ty {
                contract::Type::Array(array) => pending.push(&array.element),
                contract::Type::Struct(inner) if held.insert(&*inner.name) => {
                    pending.extend(inner.members.iter().map(|member| &member.ty));
                }
                _ => {}
            }
        }
        let mut layouts: HashMap<_, Vec<_>> = HashMap::new();
        for declared in &contract.structs {
            let layout = Layout::new(&Struct::declared(&declared.name, &declared.members));
            layouts.entry(&*declared.name).or_default().push((&**declared, layout));
        }
        Self { layouts, held }
    }

    /// The layouts that a module's struct must have one of, if it is the contract's.
    fn counterparts(&self, own: &Struct) -> Option<&[(&'a contract::Struct, Layout)]> {
        let name = type_name(&own.name);
        let layouts = self.layouts.get(name)?;
        // A free struct can only be meant for a shader's own block. Another `Light` may share no more than the name.
        let here: HashSet<_> = own.members.iter().map(|member| plain_name(&member.name)).collect();
        let there: HashSet<_> = layouts[0].0.members.iter().map(|member| plain_name(&member.name)).collect();
        (!self.held.contains(name) || here.is_subset(&there) || there.is_subset(&here)).then_some(layouts)
    }

    /// Judges them where a module's own block holds them, since the host fills that block with its own types.
    pub fn check(&self, module: &Module, blocks: &[Matched<'_>], report: &mut Report) {
        for matched in blocks.iter().filter(|matched| matched.declared.is_none()) {
            let mut pending: Vec<&Member> = matched.block.body.members.iter().collect();
            while let Some(member) = pending.pop() {
                let Type::Struct(own) = member.ty.innermost() else { continue };
                let Some(layouts) = self.counterparts(own) else {
                    pending.extend(&own.members);
                    continue;
                };
                let (here, stride) = (Layout::of_struct(module, own), member.ty.dimensions().last().map(|(_, s)| s));
                let faults = layouts.iter().map(|(declared, there)| misfit(matched, &here, stride, declared, there));
                report.findings.extend(faults.collect::<Option<Vec<_>>>().into_iter().flatten().take(1));
            }
        }
    }
}

/// How a struct in a module's own block, whose elements lie `stride` apart, differs from one layout of the contract's.
fn misfit(
    block: &Matched<'_>,
    here: &Layout,
    stride: Option<u32>,
    declared: &contract::Struct,
    there: &Layout,
) -> Option<Finding> {
    let (differences, size) = (here.differences(there, THERE), declared.size.next_multiple_of(declared.align));
    let fault = match (differences.first(), stride) {
        (Some(first), _) => first.message.clone(),
        (None, Some(stride)) if stride != size => {
            format!("its elements are {stride} bytes apart here and {size} {THERE}")
        }
        _ => return None,
    };
    let message = format!("`{}` in {} differs from the contract: {fault}", declared.name, block.title());
    let finding = Finding::new(Rule::Layout, block.location.clone(), message)
        .related((&declared.location).into(), format!("the host lays it out as `{}`", declared.packing))
        .note(here.beside(there, &differences, ["here", THERE]))
        .help("use the contract's struct, and name this block's packing above it, as in `// @layout std140`");
    Some(finding)
}

/// Names a block that was not compared, and the one of the contract's that it resembles.
fn describe(matched: &Matched<'_>, all: &[Declared<'_>]) -> String {
    let twin = all.iter().find(|d| d.kind == matched.block.kind && matched.layout.is_same_as(&d.layout));
    let hint = twin.map(|twin| format!(" (which is laid out like `{}`)", twin.block.name)).unwrap_or_default();
    matched.title() + &hint
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
