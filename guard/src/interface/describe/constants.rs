//! The specialization constants of a pipeline, and the workgroups and arrays that they size.

use std::collections::BTreeMap;

use shaderpact_contract::{Specialization, Specialized};

use super::push::{EntryInLayout, PushedBlocks};
use super::selection::SelectedPipeline;
use super::{Entry, take_name};
use crate::interface::names::Names;
use crate::interface::{Constant, EntryPoint, Interface, Side};
use crate::{Error, Report};

const WORKGROUP_CONSTANT_NAMES: [&str; 3] = ["workgroup_width", "workgroup_height", "workgroup_depth"];

/// The entry points of a pipeline and their constants. `interface` must have its layouts and its sets.
pub(super) fn describe(
    pipeline: &SelectedPipeline,
    interface: &Interface,
    pushes: &PushedBlocks,
    report: &mut Report,
) -> (Vec<EntryPoint>, Vec<Constant>) {
    let mut constants: Vec<Constant> = Vec::new();
    let mut names = Names::default();
    let mut entry_points = Vec::new();
    for entry in &pipeline.entries {
        let mut indices = BTreeMap::new();
        for declared in constants_of(entry) {
            let is_same = |known: &Constant| {
                !declared.name.is_empty() && known.declared == declared.name && known.default == declared.default
            };
            let index = constants.iter().position(is_same).unwrap_or_else(|| {
                constants.push(constant(entry, declared, constants.last(), &mut names));
                constants.len() - 1
            });
            indices.insert(declared.id, index);
        }
        for (id, count) in array_lengths(entry, pipeline, interface) {
            if let Some(&index) = indices.get(&id) {
                constants[index].at_most = Some(constants[index].at_most.map_or(count, |other| other.min(count)));
            }
        }
        entry_points.push(EntryPoint {
            stage: entry.stage,
            module: entry.module,
            declared: entry.interface().name.clone(),
            workgroup: workgroup(entry, &indices, report),
            slots: entry.interface().descriptors.iter().map(|&at| entry.build.shader.descriptors[at].slot).collect(),
            push: pushes.get(&EntryInLayout::new(entry, pipeline.layout)).copied(),
            constants: indices.into_iter().collect(),
        });
    }
    (entry_points, constants)
}

/// The constants of an entry point, one for each id and in the order of the ids.
///
/// The size of a workgroup may repeat the id of a named constant, which is then preferred. A constant that a header
/// declares and this module does not use is left out.
fn constants_of<'a>(entry: &Entry<'a>) -> Vec<&'a Specialization> {
    let mut all = Vec::from_iter(&entry.build.shader.specializations);
    let sizes_workgroup = |id| entry.interface().specialized_size.contains(&Some(Specialized::Constant(id)));
    all.retain(|declared| {
        declared.is_used
            || sizes_workgroup(declared.id)
            || !declared.location.is_known()
            || entry.declares(&declared.location)
    });
    all.sort_by_key(|declared| (declared.id, declared.name.is_empty()));
    all.dedup_by_key(|declared| declared.id);
    all
}

fn constant(entry: &Entry, declared: &Specialization, previous: Option<&Constant>, names: &mut Names) -> Constant {
    let side = entry.interface().specialized_size.iter().position(|&by| by == Some(Specialized::Constant(declared.id)));
    let wanted =
        side.filter(|_| declared.name.is_empty()).map_or(&*declared.name, |side| WORKGROUP_CONSTANT_NAMES[side]);
    let end = previous.map_or(0, |previous| previous.offset + previous.size());
    Constant {
        name: take_name(names, wanted, "constant", declared.id),
        declared: declared.name.clone(),
        location: entry.place(&declared.location),
        default: declared.default,
        offset: end.next_multiple_of(declared.default.scalar().size()),
        at_most: None,
    }
}

/// The id of each constant that is the length of an array of descriptors, with the count that the layout has there.
fn array_lengths(entry: &Entry, pipeline: &SelectedPipeline, interface: &Interface) -> Vec<(u32, u32)> {
    let shader = entry.build.shader;
    let length = |&index: &usize| {
        let Some(Specialized::Constant(id)) = shader.usages[index].count else { return None };
        let slot = shader.descriptors[index].slot;
        let set = &interface.sets[(*interface.layouts[pipeline.layout].sets.get(slot.set as usize)?)?];
        Some((id, set.bindings.iter().find(|binding| binding.number == slot.binding)?.count.capacity()))
    };
    entry.interface().descriptors.iter().filter_map(length).collect()
}

fn workgroup(entry: &Entry, indices: &BTreeMap<u32, usize>, report: &mut Report) -> Option<[Side; 3]> {
    let stage = entry.interface();
    let size = stage.workgroup_size?;
    if stage.specialized_size.contains(&Some(Specialized::Expression)) {
        let message = "its workgroup's size is computed from specialization constants; make each side one constant";
        report.errors.push(Error::in_file(entry.build.file, message));
    }
    Some([0, 1, 2].map(|axis| match stage.specialized_size[axis] {
        Some(Specialized::Constant(id)) if indices.contains_key(&id) => Side::Constant(indices[&id]),
        _ => Side::Fixed(size[axis]),
    }))
}
