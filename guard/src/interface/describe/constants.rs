//! The specialization constants of a pipeline, and the workgroups and arrays that they size.

use std::collections::BTreeMap;

use shaderpact_contract::{Specialization, Specialized};

use super::push::PushedBlocks;
use super::selection::Chosen;
use super::{Entry, take_name};
use crate::interface::names::Names;
use crate::interface::{Constant, EntryPoint, Interface, Side};
use crate::{Error, Report};

const SIDES: [&str; 3] = ["workgroup_width", "workgroup_height", "workgroup_depth"];

/// `interface` has its layouts and its sets.
pub(super) fn describe(
    chosen: &Chosen,
    interface: &Interface,
    pushes: &PushedBlocks,
    report: &mut Report,
) -> (Vec<EntryPoint>, Vec<Constant>) {
    let mut constants: Vec<Constant> = Vec::new();
    let mut names = Names::default();
    let mut entry_points = Vec::new();
    for entry in &chosen.entries {
        let mut indices = BTreeMap::new();
        for own in distinct(entry) {
            let is_same =
                |known: &Constant| !own.name.is_empty() && known.declared == own.name && known.default == own.default;
            let index = constants.iter().position(is_same).unwrap_or_else(|| {
                constants.push(constant(entry, own, constants.last(), &mut names));
                constants.len() - 1
            });
            indices.insert(own.id, index);
        }
        for (id, count) in array_lengths(entry, chosen, interface) {
            if let Some(&index) = indices.get(&id) {
                constants[index].at_most = Some(constants[index].at_most.map_or(count, |other| other.min(count)));
            }
        }
        entry_points.push(EntryPoint {
            stage: entry.stage,
            module: entry.module,
            declared: entry.interface().name.clone(),
            workgroup: workgroup(entry, &indices, report),
            slots: entry.interface().descriptors.iter().map(|&at| entry.built.shader.descriptors[at].slot).collect(),
            push: pushes.get(&(chosen.layout, entry.module, entry.index)).copied(),
            constants: indices.into_iter().collect(),
        });
    }
    (entry_points, constants)
}

/// One constant for each id, in their order. A workgroup's side may repeat the id of one that has a name.
///
/// One that a header declares for other pipelines is left out.
fn distinct<'a>(entry: &Entry<'a>) -> Vec<&'a Specialization> {
    let mut all = Vec::from_iter(&entry.built.shader.specializations);
    let sizes_workgroup = |id| entry.interface().specialized_size.contains(&Some(Specialized::Constant(id)));
    all.retain(|own| {
        own.is_used || sizes_workgroup(own.id) || !own.location.is_known() || entry.declares(&own.location)
    });
    all.sort_by_key(|own| (own.id, own.name.is_empty()));
    all.dedup_by_key(|own| own.id);
    all
}

fn constant(entry: &Entry, own: &Specialization, before: Option<&Constant>, names: &mut Names) -> Constant {
    let side = entry.interface().specialized_size.iter().position(|&by| by == Some(Specialized::Constant(own.id)));
    let wanted = side.filter(|_| own.name.is_empty()).map_or(&*own.name, |side| SIDES[side]);
    let end = before.map_or(0, |before| before.offset + before.size());
    Constant {
        name: take_name(names, wanted, "constant", own.id),
        declared: own.name.clone(),
        location: entry.place(&own.location),
        default: own.default,
        offset: end.next_multiple_of(own.default.scalar().size()),
        at_most: None,
    }
}

/// The id of each constant that is the length of an array of descriptors, with the count that the layout has there.
fn array_lengths(entry: &Entry, chosen: &Chosen, interface: &Interface) -> Vec<(u32, u32)> {
    let shader = entry.built.shader;
    let length = |&index: &usize| {
        let Some(Specialized::Constant(id)) = shader.usages[index].count else { return None };
        let slot = shader.descriptors[index].slot;
        let set = &interface.sets[(*interface.layouts[chosen.layout].sets.get(slot.set as usize)?)?];
        Some((id, set.bindings.iter().find(|binding| binding.number == slot.binding)?.count.capacity()))
    };
    entry.interface().descriptors.iter().filter_map(length).collect()
}

fn workgroup(entry: &Entry, indices: &BTreeMap<u32, usize>, report: &mut Report) -> Option<[Side; 3]> {
    let own = entry.interface();
    let size = own.workgroup_size?;
    if own.specialized_size.contains(&Some(Specialized::Expression)) {
        let message = "its workgroup's size is computed from specialization constants; make each side one constant";
        report.errors.push(Error::in_file(entry.built.file, message));
    }
    Some([0, 1, 2].map(|axis| match own.specialized_size[axis] {
        Some(Specialized::Constant(id)) if indices.contains_key(&id) => Side::Constant(indices[&id]),
        _ => Side::Fixed(size[axis]),
    }))
}
