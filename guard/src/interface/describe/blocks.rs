//! The types of the blocks: one for each that differs, named so that all can be declared side by side.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use shaderpact_contract::{Array, Block, BlockKind, BlockVariable, Contract, Location, Member, Struct, Type};

use crate::interface::BlockType;
use crate::interface::names::{Names, camel, identifier, take_camel};

/// A block of a module, or the contract's block that it is a copy of.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub block: &'a Block,
    pub in_contract: bool,
}

impl<'a> Source<'a> {
    pub fn new(variable: &'a BlockVariable, contract: &'a Contract) -> Self {
        let declared = variable.type_names.iter().find_map(|name| contract.block(name));
        let declared = declared.filter(|declared| declared.kind == variable.block.kind);
        Self { block: declared.unwrap_or(&variable.block), in_contract: declared.is_some() }
    }

    /// Of two views of the same bytes, the one that the host should fill.
    pub fn fuller(self, other: Self) -> Self {
        let rank =
            |it: Self| (it.in_contract, it.block.runtime_array().is_some(), it.block.size, it.block.members.len());
        if rank(other) > rank(self) { other } else { self }
    }
}

#[derive(Default)]
pub(super) struct Blocks {
    pub all: Vec<BlockType>,
    /// The name of the set or the layout whose blocks are being added.
    pub scope: String,
    names: TypeNames,
    /// By name and contents.
    indices: HashMap<String, usize>,
    structs: HashMap<String, Arc<Struct>>,
}

#[derive(Default)]
struct TypeNames {
    taken: Names,
    /// Those that several types have. Each of them gets its scope before it, so that none changes its meaning when a
    /// shader is added.
    contested: HashSet<String>,
}

impl TypeNames {
    fn take(&mut self, wanted: &str, scope: &str) -> String {
        let scope = if self.contested.contains(wanted) { camel(scope, "Scope") } else { String::new() };
        let name = take_camel(&mut self.taken, &(scope + wanted));
        self.contested.extend((name != wanted).then(|| wanted.to_owned()));
        name
    }
}

impl Blocks {
    /// An empty list, which knows from the start the names that have turned out to be contested.
    pub fn again(self) -> Self {
        Self { names: TypeNames { contested: self.names.contested, ..TypeNames::default() }, ..Self::default() }
    }

    /// The index of a block's type. One without a name is called after `owner`.
    pub fn add(&mut self, Source { block, in_contract }: Source, owner: &str) -> usize {
        let (name, members) = match &block.members[..] {
            // WGSL and HLSL wrap the user's struct in a block.
            [Member { name, offset: 0, ty: Type::Struct(inner), .. }] if name.is_empty() => {
                (&inner.name, &inner.members)
            }
            _ => (&block.name, &block.members),
        };
        let wanted = camel(if name.is_empty() { owner } else { name }, "Block");
        let members = self.members(members);
        let key = format!("{wanted} {in_contract} {:?} {}", block.kind, contents(&members));
        *self.indices.entry(key).or_insert_with(|| {
            let name = self.names.take(&wanted, &self.scope);
            // Push constants are sent in whole words.
            let least_align = if block.kind == BlockKind::Push { 4 } else { 1 };
            let own = match in_contract {
                true => Block { name, members, ..block.clone() },
                false => {
                    let align = alignment(&members).max(least_align);
                    Block { align, ..Block::new(name, block.kind, members) }
                }
            };
            let block_type = Block { location: Location::default(), ..own };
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

    /// `stride` is that of the array which holds the type, or else 0.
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
                let key = format!("{wanted} {size} {}", contents(&members));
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

/// Stands for the names, types and places of some members, whose structs already have names of their own.
fn contents(members: &[Member]) -> String {
    let member = |Member { name, offset, ty, .. }: &Member| {
        let matrix = if let Type::Matrix(matrix) = ty.innermost() { Some(matrix) } else { None };
        format!("{name} {offset} {ty} {matrix:?} {:?};", Vec::from_iter(ty.dimensions()))
    };
    members.iter().map(member).collect()
}
