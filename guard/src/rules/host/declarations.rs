//! The blocks of all shaders and the structs in them, each declaration once.

use std::collections::{BTreeSet, HashMap};

use shaderpact_contract::{Block, BlockKind, Length, Member, Type};

use crate::Location;
use crate::layout::is_padding;

/// A block, or a struct in one, with one layout. Builds that give it several make several of these.
pub(crate) struct Declaration<'a> {
    /// The file that a `[[pair]]` names: the source or header that declares it, or else its module.
    pub file: String,
    /// Empty in a stripped module.
    pub name: &'a str,
    /// The block, unless it is a struct.
    pub block: Option<&'a Block>,
    pub members: &'a [Member],
    /// For a struct in an array, the bytes from one to the next.
    pub stride: Option<u32>,
    pub location: Location,
    /// The declaration of each member that is a struct or an array of them, with the member.
    pub parts: Vec<(usize, &'a Member)>,
    /// The shaders that have it.
    pub users: BTreeSet<&'a str>,
    pub in_contract: bool,
}

impl Declaration<'_> {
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

    /// The element of the runtime array that it ends in, if that is a struct.
    pub fn tail(&self) -> Option<usize> {
        let is_open = |member: &Member| matches!(member.ty.dimensions().next(), Some((Length::Runtime, _)));
        self.parts.iter().find(|(_, member)| is_open(member)).map(|&(part, _)| part)
    }

    pub fn kind(&self) -> Option<BlockKind> {
        self.block.map(|block| block.kind)
    }
}

/// Where a block was met.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// The shader or the module, or the contract's header.
    pub user: &'a str,
    pub in_contract: bool,
    /// For a prebuilt module, the same block of its source.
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
        self.add_struct(&block.name, &block.location, &block.members, (Some(block), None), origin, origin.user)
    }

    fn add_struct(
        &mut self,
        name: &'a str,
        place: &shaderpact_contract::Location,
        members: &'a [Member],
        (block, stride): (Option<&'a Block>, Option<u32>),
        origin: Origin<'a>,
        outer_file: &str,
    ) -> usize {
        let location = Location::or_file(place, outer_file);
        let (file, name) = match origin.source.map(|source| &self.all[source]) {
            Some(source) => (source.file.clone(), source.name),
            None => (location.file.clone(), name),
        };
        let same_place = self.by_place.entry((file.clone(), name)).or_default();
        let is_same = |&&known: &&usize| {
            let known = &self.all[known];
            let is_same_block = known.kind() == block.map(|block| block.kind)
                && (!name.is_empty() || known.block.and_then(Block::slot) == block.and_then(Block::slot));
            is_same_block && known.stride == stride && same_members(known.members, members)
        };
        let index = same_place.iter().find(is_same).copied().unwrap_or_else(|| {
            let in_contract = origin.in_contract;
            let parts = Vec::new();
            let users = BTreeSet::new();
            same_place.push(self.all.len());
            self.all.push(Declaration { file, name, block, members, stride, location, parts, users, in_contract });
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
            if let Type::Struct(inner) = member.ty.innermost() {
                let stride = member.ty.dimensions().last().map(|(_, stride)| stride);
                let is_same_part = |&&(part, _): &&(usize, _)| self.all[part].name == inner.name;
                let source = origin.source.and_then(|source| self.all[source].parts.iter().find(is_same_part));
                let origin = Origin { source: source.map(|&(part, _)| part), ..origin };
                parts.push((
                    self.add_struct(&inner.name, &inner.location, &inner.members, (None, stride), origin, &file),
                    member,
                ));
            }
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
