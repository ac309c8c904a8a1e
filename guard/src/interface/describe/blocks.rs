//! Collects one type for each distinct block, with names that can all be declared in one scope.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use shaderpact_contract::{Array, Block, BlockKind, BlockVariable, Contract, Location, Member, Struct, Type};

use crate::interface::BlockType;
use crate::interface::names::{Names, camel, identifier, take_camel};

/// A block of a module, or the contract's block that it is a copy of.
#[derive(Clone, Copy)]
pub(super) struct BlockSource<'a> {
    pub block: &'a Block,
    pub in_contract: bool,
}

impl<'a> BlockSource<'a> {
    pub fn new(variable: &'a BlockVariable, contract: &'a Contract) -> Self {
        let declared = variable.type_names.iter().find_map(|name| contract.block(name));
        let declared = declared.filter(|declared| declared.kind == variable.block.kind);
        Self { block: declared.unwrap_or(&variable.block), in_contract: declared.is_some() }
    }

    /// Of two declarations of the same buffer, the one that the host should fill.
    pub fn more_complete(self, other: Self) -> Self {
        let rank = |source: Self| {
            (source.in_contract, source.block.runtime_array().is_some(), source.block.size, source.block.members.len())
        };
        if rank(other) > rank(self) { other } else { self }
    }
}

#[derive(Default)]
pub(super) struct Blocks {
    pub all: Vec<BlockType>,
    /// The name of the set or the layout whose blocks are being added.
    pub scope: String,
    names: TypeNames,
    /// The index in `all` of each block, by its name and its [`layout_key`].
    indices: HashMap<String, usize>,
    /// The structs in the blocks, by the same kind of key.
    structs: HashMap<String, Arc<Struct>>,
}

#[derive(Default)]
struct TypeNames {
    taken: Names,
    /// The names that several different types have. All such types are prefixed with their scope, so that adding a
    /// shader never makes an existing name mean another type.
    ambiguous: HashSet<String>,
}

impl TypeNames {
    fn take(&mut self, wanted: &str, scope: &str) -> String {
        let scope = if self.ambiguous.contains(wanted) { camel(scope, "Scope") } else { String::new() };
        let name = take_camel(&mut self.taken, &(scope + wanted));
        self.ambiguous.extend((name != wanted).then(|| wanted.to_owned()));
        name
    }
}

impl Blocks {
    /// An empty collection that knows which names were ambiguous in this one.
    pub fn for_second_pass(self) -> Self {
        Self { names: TypeNames { ambiguous: self.names.ambiguous, ..TypeNames::default() }, ..Self::default() }
    }

    /// Adds a block's type if it is new, and gives its index. A block without a name is named after `owner`.
    pub fn add(&mut self, BlockSource { block, in_contract }: BlockSource, owner: &str) -> usize {
        let (name, members) = match &block.members[..] {
            // WGSL and HLSL wrap the user's struct in a block.
            [Member { name, offset: 0, ty: Type::Struct(inner), .. }] if name.is_empty() => {
                (&inner.name, &inner.members)
            }
            _ => (&block.name, &block.members),
        };
        let wanted = camel(if name.is_empty() { owner } else { name }, "Block");
        let members = self.members(members);
        let key = format!("{wanted} {in_contract} {:?} {}", block.kind, layout_key(&members));
        *self.indices.entry(key).or_insert_with(|| {
            let name = self.names.take(&wanted, &self.scope);
            // Push constants are sent in whole words.
            let min_align = if block.kind == BlockKind::Push { 4 } else { 1 };
            let renamed = match in_contract {
                true => Block { name, members, ..block.clone() },
                false => {
                    let align = alignment(&members).max(min_align);
                    Block { align, ..Block::new(name, block.kind, members) }
                }
            };
            let block_type = Block { location: Location::default(), ..renamed };
            self.all.push(BlockType { block: block_type, in_contract: in_contract.then(|| block.name.clone()) });
            self.all.len() - 1
        })
    }

    fn members(&mut self, members: &[Member]) -> Vec<Member> {
        let fallback = |index| if members.len() == 1 { "value".to_owned() } else { format!("member{index}") };
        let member = |(index, member): (usize, &Member)| Member {
            name: identifier(&member.name, &fallback(index)),
            ty: self.ty(&member.ty, 0),
            location: Location::default(),
            ..member.clone()
        };
        members.iter().enumerate().map(member).collect()
    }

    /// The type with unique names for its structs. `stride` is that of the array which holds the type, or else 0.
    fn ty(&mut self, ty: &Type, stride: u32) -> Type {
        match ty {
            Type::Array(array) => {
                let element = self.ty(&array.element, array.stride);
                Type::Array(Box::new(Array { element, depends_on: Vec::new(), ..**array }))
            }
            Type::Struct(inner) => {
                let wanted = camel(&inner.name, "Struct");
                let members = self.members(&inner.members);
                // A module does not say where a struct ends, except by the stride of an array of them.
                let size = inner.size.max(stride);
                let key = format!("{wanted} {size} {}", layout_key(&members));
                let known = self.structs.entry(key).or_insert_with(|| {
                    let name = self.names.take(&wanted, &self.scope);
                    Arc::new(Struct { name, members, size, location: Location::default(), ..(**inner).clone() })
                });
                Type::Struct(Arc::clone(known))
            }
            other => other.clone(),
        }
    }
}

fn alignment(members: &[Member]) -> u32 {
    let of_member = |member: &Member| match member.ty.innermost() {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => scalar.size(),
        Type::Matrix(matrix) => matrix.scalar.size(),
        Type::Struct(inner) => alignment(&inner.members),
        other => other.size().max(1),
    };
    members.iter().map(of_member).max().unwrap_or(1)
}

/// A text that is equal for members with the same names, types and offsets. Their structs must have unique names.
fn layout_key(members: &[Member]) -> String {
    let member = |Member { name, offset, ty, .. }: &Member| {
        let matrix = if let Type::Matrix(matrix) = ty.innermost() { Some(matrix) } else { None };
        format!("{name} {offset} {ty} {matrix:?} {:?};", Vec::from_iter(ty.dimensions()))
    };
    members.iter().map(member).collect()
}
