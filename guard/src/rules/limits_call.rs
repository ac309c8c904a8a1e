//! `redeclared`, at a call of `limits!`: the macro reads other values or layouts than the shaders are compiled with.

use std::collections::BTreeSet;

use shaderpact_contract::{Block, Contract, Struct, Value};

use super::redeclared::is_left_to_includer;
use crate::config::Defines;
use crate::layout::Layout;
use crate::read::rust::LimitsCall;
use crate::{Finding, Location, Report, Rule};

/// A declaration that the macro and the shaders read differently.
struct Mismatch {
    /// A clause that names it and both readings.
    message: String,
    /// Where the shaders get theirs.
    location: Location,
}

/// Compares what a call reads with the contract.
///
/// A declaration that the contract lacks must agree with one of `builds`, which are the call's headers as each build of
/// the shaders reads them. `defines` are those of `guard.toml`.
pub(crate) fn check(
    call: &LimitsCall,
    contract: &Contract,
    builds: impl Iterator<Item = Contract>,
    defines: &Defines,
    report: &mut Report,
) {
    let mut first = None;
    for build in builds {
        let found = mismatches(&call.contract, [contract, &build], defines);
        if found.is_empty() {
            return;
        }
        first.get_or_insert(found);
    }
    let Some([mismatch, others @ ..]) = first.as_deref() else { return };
    let more = match others.len() {
        0 => String::new(),
        1 => "; 1 more declaration differs".to_owned(),
        count => format!("; {count} more declarations differ"),
    };
    let message = format!("`limits!` reads its headers otherwise than the shaders do: {}{more}", mismatch.message);
    let finding = Finding::new(Rule::Redeclared, Location::from(&call.location), message);
    report.add(finding.related(mismatch.location.clone(), "the shaders read this").help(help(&call.defines, defines)));
}

fn help(given: &Defines, configured: &Defines) -> String {
    let [given, configured] = [given, configured].map(BTreeSet::from_iter);
    let names: BTreeSet<String> =
        given.symmetric_difference(&configured).map(|(name, _)| format!("`{name}`")).collect();
    if names.is_empty() {
        return "give the macro the path of guard.toml, or the same headers and `include` folders in the same order"
            .to_owned();
    }
    format!("give the macro and guard.toml the same `defines`; they differ in {}", Vec::from_iter(names).join(", "))
}

/// Each declaration is compared with the first of the `references` that has its name.
fn mismatches(read: &Contract, references: [&Contract; 2], defines: &Defines) -> Vec<Mismatch> {
    // A shader may choose a block's default set or binding for itself, unless `guard.toml` chooses it for all.
    let is_overridable = |name: &String| {
        let is_configured = defines.iter().any(|(defined, _)| defined == name);
        !is_configured && read.constant(name).is_some_and(|constant| is_left_to_includer(constant, read))
    };
    let constants = read.constants.iter().filter_map(|own| {
        let other = references.iter().find_map(|reference| reference.constant(&own.name))?;
        let differs = own.value.to_glsl() != other.value.to_glsl() && !is_overridable(&own.name);
        let describe =
            || format!("`{}` is {} here and {} in the shaders", own.name, own.value.to_glsl(), other.value.to_glsl());
        differs.then(|| Mismatch { message: describe(), location: Location::from(&other.location) })
    });
    let within = |name: &str, difference: String, location| Mismatch {
        message: format!("in `{name}`, {difference}"),
        location: Location::from(location),
    };
    let blocks = read.blocks.iter().filter_map(|own| {
        let other = references.iter().find_map(|reference| reference.block(&own.name))?;
        let place = || place_difference(own, other).filter(|_| !own.depends_on.iter().any(is_overridable));
        let difference = layout_difference(&Layout::new(&own.members), &Layout::new(&other.members)).or_else(place)?;
        Some(within(&own.name, difference, &other.location))
    });
    let structs = read.structs.iter().filter_map(|own| {
        let is_counterpart =
            |other: &Struct| other.name == own.name && other.packing == own.packing && other.order == own.order;
        let other = references.iter().flat_map(|reference| &reference.structs).find(|other| is_counterpart(other))?;
        let difference = layout_difference(&Layout::new(&own.members), &Layout::new(&other.members))?;
        Some(within(&own.name, difference, &other.location))
    });
    let differs =
        |name: &str, location| Mismatch { message: format!("`{name}` differs"), location: Location::from(location) };
    let composites = read.composites.iter().filter_map(|own| {
        let other = references.iter().flat_map(|reference| &reference.composites).find(|it| it.name == own.name)?;
        let bits = |values: &[Value]| values.iter().map(|value| value.to_glsl()).collect::<Vec<_>>();
        (bits(&own.values) != bits(&other.values)).then(|| differs(&own.name, &other.location))
    });
    let descriptors = read.descriptors.iter().filter_map(|own| {
        let other = references.iter().flat_map(|reference| &reference.descriptors).find(|it| it.name == own.name)?;
        let is_same = own.slot == other.slot && own.kind == other.kind && own.count == other.count;
        (!is_same).then(|| differs(&own.name, &other.location))
    });
    let pipeline_constants = read.pipeline_constants.iter().filter_map(|own| {
        let mut all = references.iter().flat_map(|reference| &reference.pipeline_constants);
        let other = all.find(|it| it.name == own.name)?;
        let is_same = own.id == other.id && own.scalar == other.scalar && own.default == other.default;
        (!is_same).then(|| differs(&own.name, &other.location))
    });
    constants.chain(blocks).chain(structs).chain(composites).chain(descriptors).chain(pipeline_constants).collect()
}

fn layout_difference(own: &Layout, other: &Layout) -> Option<String> {
    let first = own.differences(other, "in the shaders").into_iter().next().map(|difference| difference.message);
    first.or_else(|| (!own.is_same_as(other)).then(|| "the shaders have members that are missing here".to_owned()))
}

fn place_difference(own: &Block, other: &Block) -> Option<String> {
    [("set", own.set, other.set), ("binding", own.binding, other.binding)].into_iter().find_map(|(what, own, other)| {
        let (own, other) = own.zip(other).filter(|(own, other)| own != other)?;
        Some(format!("the {what} is {own} here and {other} in the shaders"))
    })
}
