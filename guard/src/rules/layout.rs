//! `layout`: a module's block differs from the contract's.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Member, Struct, Type};

use super::matching::{Declared, Matched};
use super::subject::Subject;
use crate::layout::{Layout, plain_name};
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

pub(super) fn unmatched(blocks: &[Matched<'_>], all: &[Declared<'_>]) -> Vec<Unmatched> {
    let unmatched = blocks.iter().enumerate().filter(|(_, matched)| matched.declared.is_none());
    unmatched.map(|(block, matched)| Unmatched { block, title: describe(matched, all) }).collect()
}

pub(super) fn check(subject: &Subject<'_>, blocks: &[Matched<'_>], report: &mut Report) {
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
        let help = match (subject.is_prebuilt, matched.location.line) {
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
    layouts: HashMap<&'a str, Vec<(&'a Struct, Layout)>>,
    /// Those that a block of the contract holds, at any depth.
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

    /// The layouts that a module's struct must have one of, if it is the contract's.
    fn counterparts(&self, own: &Struct) -> Option<&[(&'a Struct, Layout)]> {
        let name = &*own.name;
        let layouts = self.layouts.get(name)?;
        // A free struct can only be meant for a shader's own block. Another `Light` may share no more than the name.
        let here: HashSet<_> = own.members.iter().map(|member| plain_name(&member.name)).collect();
        let there: HashSet<_> = layouts[0].0.members.iter().map(|member| plain_name(&member.name)).collect();
        (!self.held.contains(name) || here.is_subset(&there) || there.is_subset(&here)).then_some(layouts)
    }

    /// Judges them where a module's own block holds them, since the host fills that block with its own types.
    pub fn check(&self, blocks: &[Matched<'_>], report: &mut Report) {
        for matched in blocks.iter().filter(|matched| matched.declared.is_none()) {
            let mut pending: Vec<&Member> = matched.block.members.iter().collect();
            while let Some(member) = pending.pop() {
                let Type::Struct(own) = member.ty.innermost() else { continue };
                let Some(layouts) = self.counterparts(own) else {
                    pending.extend(&own.members);
                    continue;
                };
                let (here, stride) = (Layout::new(&own.members), member.ty.dimensions().last().map(|(_, s)| s));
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
    declared: &Struct,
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
    let twin = all.iter().find(|d| d.block.kind == matched.block.kind && matched.layout.is_same_as(&d.layout));
    let hint = twin.map(|twin| format!(" (which is laid out like `{}`)", twin.block.name)).unwrap_or_default();
    matched.title() + &hint
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
