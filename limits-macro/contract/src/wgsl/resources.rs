//! The blocks, descriptors and structs of a WGSL contract.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use naga::AddressSpace;

use super::comments::Comments;
use super::contract::skipped;
use super::link::Item;
use super::types::{self, Types};
use crate::emit::names::capitalized;
use crate::{Block, BlockKind, Contract, Descriptor, Member, Packing, Slot, Struct, Type};

/// Adds the blocks, the descriptors and the structs. A struct that only one variable uses becomes that variable's block.
pub(super) fn add_resources(
    module: &naga::Module,
    types: &Types,
    items: &HashMap<&str, &Item>,
    comments: &Comments,
    contract: &mut Contract,
) {
    let resources = module.global_variables.iter().filter_map(|(_, variable)| {
        let item = *items.get(variable.name.as_deref()?).filter(|item| item.is_resource)?;
        Some((variable, item, types::element(module, variable.ty)))
    });
    let resources: Vec<_> = resources.collect();
    let bound = resources.iter().filter_map(|(_, _, (ty, _))| types.get(*ty));
    let mut use_counts: HashMap<&str, usize> = HashMap::new();
    for ty in bound.chain(types.structs.iter().flat_map(|body| &body.members).map(|member| &member.ty)) {
        if let Type::Struct(inner) = ty.innermost() {
            *use_counts.entry(&inner.name).or_default() += 1;
        }
    }
    for (variable, item, (ty, count)) in resources {
        let name = item.location.text().to_owned();
        let slot = variable.binding.as_ref().map(|bound| Slot { set: bound.group, binding: bound.binding });
        if let (Some((kind, image)), Some(slot)) = (types::descriptor_type(&module.types[ty].inner), slot) {
            contract.descriptors.push(Descriptor { name, location: item.location.clone(), kind, slot, count, image });
            continue;
        }
        let kind = match variable.space {
            AddressSpace::Uniform => BlockKind::Uniform,
            AddressSpace::Immediate => BlockKind::Push,
            _ => BlockKind::Storage,
        };
        let block = match types.get(ty) {
            Some(Type::Struct(body)) if use_counts[&*body.name] == 1 => block_of(body, kind),
            Some(Type::Struct(body)) if has_runtime_array(body) => {
                Block { name: block_name(&name, items), ..block_of(body, kind) }
            }
            Some(held) => Block {
                location: item.location.clone(),
                packing: Packing::Std430,
                align: types.layouter[ty].alignment * 1,
                ..Block::new(block_name(&name, items), kind, vec![Member::new(&name, 0, held.clone())])
            },
            None => {
                contract.skipped.push(skipped(item, "its type has no layout"));
                continue;
            }
        };
        let doc = [comments.doc(&item.declaration.tokens), block.doc.clone()].join("\n").trim().to_owned();
        let (set, binding) = slot.map(|slot| (slot.set, slot.binding)).unzip();
        contract.blocks.push(Block { instance: Some(name), doc, set, binding, count, ..block });
    }
    let blocks: HashSet<String> = contract.blocks.iter().map(|block| block.name.clone()).collect();
    for body in types.structs.iter().filter(|body| !blocks.contains(&body.name)) {
        if has_runtime_array(body) {
            contract.blocks.push(block_of(body, BlockKind::Storage));
        } else {
            contract.structs.push(Arc::clone(body));
        }
    }
}

/// Whether it ends in a runtime array, so that it can only be a whole storage buffer.
fn has_runtime_array(body: &Struct) -> bool {
    matches!(body.members.last(), Some(Member { ty: Type::Array(array), .. }) if array.length.is_none())
}

fn block_of(body: &Struct, kind: BlockKind) -> Block {
    let block = Block::new(&body.name, kind, body.members.clone());
    // `@size` and `@align` can make a struct longer than its members call for.
    let is_longer = !has_runtime_array(body) && body.size > block.size.next_multiple_of(body.align);
    Block {
        doc: body.doc.clone(),
        location: body.location.clone(),
        packing: body.packing,
        size: if is_longer { body.size } else { block.size },
        align: body.align,
        ..block
    }
}

/// The name of a block that has no struct of its own, from its variable: `point_lights` gives `PointLights`.
fn block_name(variable: &str, items: &HashMap<&str, &Item>) -> String {
    let name: String = variable.split('_').map(capitalized).collect();
    if items.contains_key(&*name) && name != variable { name + "Block" } else { name }
}
