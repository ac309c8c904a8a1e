//! The blocks of all shaders and the structs in them, each declaration once.

use std::collections::{BTreeSet, HashMap};

use shaderpact_contract::{Block, BlockKind, Length, Member, Type};

use crate::Location;
use crate::layout::is_padding;

/// A block, or a struct in a block, with one layout. If builds give it several layouts, each has a `Declaration`.
pub(crate) struct Declaration<'a> {
    /// The file that a `[[pair]]` names: the source or header that declares it, or else its module.
    pub file: String,
    /// It is empty in a stripped module.
    pub name: &'a str,
    /// The block, unless it is a struct.
    pub block: Option<&'a Block>,
    pub members: &'a [Member],
    /// For a struct in an array, the bytes from one to the next.
    pub stride: Option<u32>,
    pub location: Location,
    /// The members that are structs or arrays of structs.
    pub parts: Vec<Part<'a>>,
    /// The shaders that have it.
    pub users: BTreeSet<&'a str>,
    pub in_contract: bool,
}

/// A member that is a struct or an array of structs.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub member: &'a Member,
    /// The index of the struct's declaration.
    pub declaration: usize,
}

impl<'a> Declaration<'a> {
    fn new(name: &'a str, members: &'a [Member], location: Location) -> Self {
        Self {
            file: location.file.clone(),
            name,
            block: None,
            members,
            stride: None,
            location,
            parts: Vec::new(),
            users: BTreeSet::new(),
            in_contract: false,
        }
    }

    /// Whether a declaration of the same name and file is this one again. Unnamed blocks must also share their slot.
    fn has_layout_of(&self, other: &Self) -> bool {
        let slot = |declaration: &Self| declaration.block.and_then(Block::slot);
        let is_same_block = self.kind() == other.kind() && (!self.name.is_empty() || slot(self) == slot(other));
        is_same_block && self.stride == other.stride && same_members(self.members, other.members)
    }

    /// What follows `#` in a `[[pair]]`. A block without a name goes by its slot, as in `0.2`, or by its kind.
    pub fn key(&self) -> String {
        match self.block.filter(|_| self.name.is_empty()) {
            Some(block) => block.slot().map_or(block.kind.to_string(), |slot| format!("{}.{}", slot.set, slot.binding)),
            None => self.name.to_owned(),
        }
    }

    /// The members that are more than padding.
    pub fn real_members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !is_padding(&member.name))
    }

    /// Whether it holds nothing but structs, so that comparing those compares all of it.
    pub fn holds_only_structs(&self) -> bool {
        !self.parts.is_empty() && self.real_members().all(|member| matches!(member.ty.innermost(), Type::Struct(_)))
    }

    /// Whether it only wraps one struct, or one array of them.
    pub fn is_wrapper(&self) -> bool {
        self.holds_only_structs() && self.real_members().count() == 1
    }

    /// The declaration of the element of its runtime array, if it ends in a runtime array of structs.
    pub fn runtime_element(&self) -> Option<usize> {
        let is_runtime_array = |member: &Member| matches!(member.ty.dimensions().next(), Some((Length::Runtime, _)));
        self.parts.iter().find(|part| is_runtime_array(part.member)).map(|part| part.declaration)
    }

    pub fn kind(&self) -> Option<BlockKind> {
        self.block.map(|block| block.kind)
    }
}

/// Where a block was found.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// The shader or the module, or the contract's header.
    pub user: &'a str,
    pub in_contract: bool,
    /// For a block of a prebuilt module, the declaration of the same block in the module's source.
    pub source: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Declarations<'a> {
    pub all: Vec<Declaration<'a>>,
    by_place: HashMap<(String, &'a str), Vec<usize>>,
}

impl<'a> Declarations<'a> {
    /// Adds a block unless it is known, and gives its index.
    pub fn add(&mut self, block: &'a Block, origin: Origin<'a>) -> usize {
        let location = Location::or_file(&block.location, origin.user);
        self.insert(
            Declaration { block: Some(block), ..Declaration::new(&block.name, &block.members, location) },
            origin,
        )
    }

    /// Adds a declaration and the structs in it, unless an equal one is known. Gives its index.
    fn insert(&mut self, mut new: Declaration<'a>, origin: Origin<'a>) -> usize {
        new.in_contract = origin.in_contract;
        if let Some(source) = origin.source {
            new.file = self.all[source].file.clone();
            new.name = self.all[source].name;
        }
        let namesakes = self.by_place.entry((new.file.clone(), new.name)).or_default();
        let known = namesakes.iter().copied().find(|&known| self.all[known].has_layout_of(&new));
        let index = known.unwrap_or_else(|| {
            namesakes.push(self.all.len());
            self.all.push(new);
            self.all.len() - 1
        });
        if self.all[index].users.insert(origin.user) {
            self.add_parts(index, origin);
        }
        index
    }

    fn add_parts(&mut self, index: usize, origin: Origin<'a>) {
        let members = self.all[index].members;
        let file = self.all[index].location.file.clone();
        let mut parts = Vec::new();
        for member in members {
            let Type::Struct(inner) = member.ty.innermost() else { continue };
            let source_parts = origin.source.into_iter().flat_map(|source| &self.all[source].parts);
            let source = source_parts.map(|part| part.declaration).find(|&part| self.all[part].name == inner.name);
            let stride = member.ty.dimensions().last().map(|(_, stride)| stride);
            let location = Location::or_file(&inner.location, &file);
            let new = Declaration { stride, ..Declaration::new(&inner.name, &inner.members, location) };
            parts.push(Part { member, declaration: self.insert(new, Origin { source, ..origin }) });
        }
        self.all[index].parts = parts;
    }
}

/// Whether two lists of members have the same names and bytes. A module stores a `bool` as a `uint`.
pub(super) fn same_members(a: &[Member], b: &[Member]) -> bool {
    let same = |(a, b): (&Member, &Member)| a.offset == b.offset && a.name == b.name && same_type(&a.ty, &b.ty);
    a.len() == b.len() && a.iter().zip(b).all(same)
}

fn same_type(a: &Type, b: &Type) -> bool {
    use shaderpact_contract::Scalar::{Bool, U32};
    match (a, b) {
        (Type::Struct(a), Type::Struct(b)) => same_members(&a.members, &b.members),
        (Type::Array(a), Type::Array(b)) => {
            (a.length, a.stride) == (b.length, b.stride) && same_type(&a.element, &b.element)
        }
        (Type::Scalar(Bool), Type::Scalar(U32)) => true,
        (Type::Vector(Bool, a), Type::Vector(U32, b)) => a == b,
        _ => a == b,
    }
}
