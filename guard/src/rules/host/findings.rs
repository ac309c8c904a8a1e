//! The findings of the `host` rule for one pair of declarations.

use shaderpact_contract::UnknownLayout;

use super::declarations::Declaration;
use super::side::{HostType, Outdated, UndescribedStruct};
use crate::layout::{HostComparison, Layout, RenamedMembers, suggestion};
use crate::rules::{layout, matching};
use crate::{Finding, Report, Rule};

const REJECT: &str = "if they are not the same data, list them in a `[[pair]]` with `rejected = true`";

fn title(declaration: &Declaration) -> String {
    declaration.block.filter(|_| declaration.name.is_empty()).map_or(format!("`{}`", declaration.name), matching::title)
}

/// How the elements of an array differ in size from the host's struct, if they do.
pub(crate) fn stride_difference(declaration: &Declaration, host: &HostType) -> Option<String> {
    let size = host.found.body.size;
    let stride = declaration.stride.filter(|&stride| stride != size)?;
    Some(format!("its elements are {stride} bytes apart here and {size} on the host"))
}

/// Compares a pair. Returns whether the host struct stops short of the block's runtime array.
pub(crate) fn compare(
    declaration: &Declaration,
    host: &HostType,
    renamed: &RenamedMembers,
    report: &mut Report,
) -> bool {
    let own = title(declaration);
    let other = host.found.path();
    let mut refuse = |why: String, help: &str| {
        let message = format!("`{other}` cannot be compared with {own}: {why}");
        let finding = Finding::new(Rule::Host, host.location.clone(), message).help(help);
        report.add(finding.related(declaration.location.clone(), "the shader declares it here"));
        false
    };
    match (&host.outdated, &host.found.unknown) {
        (Some(Outdated { binary, source }), _) => {
            return refuse(
                format!("its debug information in {binary} is older than {source}"),
                "build the host again; in a build, run the guard after the host is linked",
            );
        }
        (_, Some(UnknownLayout::Unspecified(why))) => {
            return refuse(why.clone(), &format!("give it a defined layout; {REJECT}"));
        }
        (_, Some(UnknownLayout::Unresolved(why))) => {
            let help = "build the host with full debug information, and name the output under `debug-info`";
            return refuse(why.clone(), help);
        }
        (None, None) => {}
    }

    if let Some(assumption) = &host.found.assumption {
        report.add_unverified(&host.location.file, format!("`{other}` was compared as it is written: {assumption}"));
    }
    let layout = Layout::new(declaration.members);
    let HostComparison { differences, unverified, host: host_layout, start, omits_runtime_array, .. } =
        layout.compare_with_host(&host.found.body, renamed);
    let Some(fault) = layout::summary(&differences).or_else(|| stride_difference(declaration, host)) else {
        for reason in unverified {
            report.add_unverified(&declaration.location.file, format!("{own} against the host's `{other}`: {reason}"));
        }
        return omits_runtime_array;
    };
    let size = declaration.stride.unwrap_or(0);
    let proposed = suggestion(host.syntax, declaration.members, &host.found.body, start, size);
    let message = format!("{own} differs from the host's `{other}`: {fault}");
    report.add(
        Finding::new(Rule::Host, declaration.location.clone(), message)
            .related(host.location.clone(), "the host declares it here")
            .note(layout.side_by_side(&host_layout, &differences, ["here", "on the host"]))
            .note(format!("the host's struct would agree as:\n{proposed}"))
            .help(format!("change either side; {REJECT}")),
    );
    omits_runtime_array
}

/// Reports a pair whose host struct has no debug information.
pub(super) fn undescribed(
    declaration: &Declaration,
    UndescribedStruct { name, location, .. }: &UndescribedStruct,
    searched: &str,
    report: &mut Report,
) {
    let message = format!(
        "`{name}` cannot be compared with {}: there is no debug information for it {searched}",
        title(declaration)
    );
    report.add(
        Finding::new(Rule::Host, location.clone(), message)
            .related(declaration.location.clone(), "the shader declares it here")
            .note("compilers leave out a struct that no code uses, unless given `-fno-eliminate-unused-debug-types`")
            .help(format!(
                "build the host with `-g` (`/Zi` for MSVC), and name the output under `debug-info`; {REJECT}"
            )),
    );
}

/// Lists as unverified a host struct that has the name of a shader's, and whose members are unknown.
pub(super) fn undescribed_namesake(UndescribedStruct { name, location, .. }: &UndescribedStruct, report: &mut Report) {
    let advice = "build the host with `-g`, and with `-fno-eliminate-unused-debug-types` if no variable has that type";
    let message = format!("`{name}` is named like a shader's, and has no debug information; {advice}");
    report.add_unverified(&location.file, message);
}

/// Notes a Rust struct that a build with other features would compare.
pub(super) fn disabled(file: &str, name: &str, report: &mut Report) {
    report.add_notice(file, format!("`{name}` is under a feature that is off, so it was not compared"));
}

/// Compares the copies of a block with the longest of them. Each may leave out members.
pub(super) fn compare_copies(copies: &[&Declaration], report: &mut Report) {
    let Some(longest) = copies.iter().rev().max_by_key(|copy| copy.members.len()) else { return };
    let expected = Layout::new(longest.members);
    let there = format!("in {}", longest.location.file);
    for copy in copies {
        let layout = Layout::new(copy.members);
        let differences = layout.conflicts(&expected, &there);
        let stride = copy.stride.zip(longest.stride).filter(|(here, there)| here != there);
        let stride =
            stride.map(|(here, other)| format!("its elements are {here} bytes apart here and {other} {there}"));
        if let Some(fault) = layout::summary(&differences).or(stride) {
            let message = format!("two copies of {} disagree: {fault}", title(copy));
            report.add(
                Finding::new(Rule::Layout, copy.location.clone(), message)
                    .related(longest.location.clone(), "the other copy")
                    .note(layout.side_by_side(&expected, &differences, ["here", &there]))
                    .help("make them agree, or take one out of their `[[pair]]`"),
            );
        }
    }
}
