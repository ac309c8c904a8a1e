//! A shader's layout against a struct of the host.
//!
//! The host may build a vector or a matrix from anything, so types are not compared. Every scalar that the shader
//! declares must be one of the same kind and width there, and a name that both use must lie at the same offset.

mod bytes;
mod strides;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use shaderpact_contract::{Length, Member, Struct, Type};

use super::leaf::Leaf;
use super::names::member_key;
use super::scalars::ends_open;
use super::{Difference, Layout};

/// The host's names for the members that a shader calls something else, by the shader's.
pub(crate) type Renamed = BTreeMap<String, String>;

/// What came of comparing a shader's layout with a host struct.
#[derive(Clone, Debug, Default)]
pub(crate) struct HostComparison {
    pub differences: Vec<Difference>,
    /// Clauses on what differs and is often harmless.
    pub doubts: Vec<String>,
    /// The host's members, as finely divided as the shader's.
    pub host: Layout,
    /// The offset in the block at which the host struct starts.
    pub start: u32,
    /// Whether the block ends in a runtime array that the host struct stops short of.
    pub omits_tail: bool,
    /// The members that have no namesake, but a member of the host at their offset.
    pub renamed: Renamed,
}

impl Layout {
    /// Compares the layout with a host struct.
    ///
    /// A block whose members start at an offset may be filled from a struct that starts there, as push constants are.
    pub fn compare_with_host(&self, host: &Struct, renamed: &Renamed) -> HostComparison {
        let whole = Comparer::new(self, host, 0, renamed).run();
        let first = self.leaves.first().map_or(0, |leaf| leaf.offset as u32);
        if first == 0 || whole.differences.is_empty() {
            return whole;
        }
        let shifted = Comparer::new(self, host, first, renamed).run();
        if shifted.differences.len() <= whole.differences.len() { shifted } else { whole }
    }

    /// Whether a member of the host holds several of the shader's, and so is more than one vector or matrix.
    fn divides(&self, host: &Leaf) -> bool {
        let end = host.offset + u64::from(host.ty.size());
        let index = |offset: u64| self.leaves.partition_point(|leaf| leaf.offset < offset);
        let is_same_struct = |own: &Leaf| member_key(own.name()) == member_key(host.name());
        index(end) - index(host.offset) > 1 || self.structs.iter().any(is_same_struct)
    }
}

/// A member of the host, at any depth.
struct HostMember {
    leaf: Leaf,
    /// With its own arrays.
    size: u64,
    /// Whether its members are listed too.
    is_divided: bool,
}

struct Comparer<'a> {
    shader: &'a Layout,
    host: &'a Struct,
    start: u32,
    members: Vec<HostMember>,
    by_name: HashMap<String, Vec<usize>>,
    /// The keys of those of the shader's names that the host has under another and not under their own.
    renamed: HashMap<String, String>,
    result: HostComparison,
}

impl<'a> Comparer<'a> {
    fn new(shader: &'a Layout, host: &'a Struct, start: u32, renamed: &Renamed) -> Self {
        let result = HostComparison { start, ..HostComparison::default() };
        let mut comparer =
            Self { shader, host, start, members: Vec::new(), by_name: HashMap::new(), renamed: HashMap::new(), result };
        comparer.list(&host.members, None);
        let keys = renamed.iter().map(|(own, other)| (member_key(own), member_key(other)));
        comparer.renamed = keys.filter(|(own, _)| !comparer.by_name.contains_key(own)).collect();
        comparer.result.host.leaves.sort_by_key(|leaf| leaf.offset);
        // Of a union, such as GLM's `x`, `r` and `s`, the table shows the first member.
        comparer.result.host.leaves.dedup_by_key(|leaf| (leaf.offset, leaf.ty.size()));
        comparer
    }

    fn list(&mut self, members: &[Member], outer: Option<&Leaf>) {
        for member in members {
            let mut leaf = Leaf::new(outer, member);
            leaf.offset += if outer.is_none() { self.start.into() } else { 0 };
            let inner = match member.ty.innermost() {
                Type::Struct(inner) if member.name.is_empty() || self.shader.divides(&leaf) => Some(inner),
                _ => None,
            };
            match inner {
                Some(inner) => self.list(&inner.members, Some(&leaf)),
                None => self.result.host.leaves.push(as_written(&leaf, member)),
            }
            if !member.name.is_empty() {
                self.by_name.entry(member_key(&member.name)).or_default().push(self.members.len());
                self.members.push(HostMember { leaf, size: member.ty.size().into(), is_divided: inner.is_some() });
            }
        }
    }

    fn run(mut self) -> HostComparison {
        let shader = self.shader;
        let end = u64::from(self.start) + u64::from(self.host.size);
        let is_runtime = |leaf: &&Leaf| matches!(leaf.arrays.first(), Some((Length::Runtime, _)));
        let tail = shader.leaves.iter().chain(&shader.structs).filter(is_runtime).map(|leaf| leaf.offset).min();
        let omitted = tail.filter(|&tail| tail > 0 && end <= tail && !ends_open(&self.host.members));
        self.result.omits_tail = omitted.is_some();
        let is_compared = |leaf: &Leaf| !leaf.is_padding && omitted.is_none_or(|tail| leaf.offset < tail);

        // A fault of a struct is told at its first leaf, in place of those that follow from it.
        let mut faults: HashMap<u64, String> = HashMap::new();
        for holder in shader.structs.iter().filter(|holder| is_compared(holder)) {
            faults.extend(self.moved(holder).or_else(|| self.strides(holder)).map(|fault| (holder.offset, fault)));
        }
        for (index, leaf) in shader.leaves.iter().enumerate().filter(|(_, leaf)| is_compared(leaf)) {
            let fault = faults.remove(&leaf.offset).or_else(|| self.moved(leaf));
            let fault = fault.or_else(|| self.strides(leaf)).or_else(|| self.bytes(leaf));
            self.result.differences.extend(fault.map(|message| Difference { leaf: index, message }));
        }
        // Those of structs that start with padding.
        let mut rest: Vec<(u64, String)> = faults.into_iter().collect();
        rest.sort();
        for (offset, message) in rest {
            let leaf = shader.leaves.partition_point(|leaf| leaf.offset < offset);
            self.result.differences.push(Difference { leaf, message });
        }
        self.result.doubts.dedup();
        let named =
            shader.structs.iter().chain(&shader.leaves).filter(|leaf| is_compared(leaf) && !leaf.name().is_empty());
        self.result.renamed = named.filter_map(|own| Some((own.name().to_owned(), self.other_name(own)?))).collect();
        self.result
    }

    /// The host's members that have the name of one of the shader's, and lie in the same structs or in fewer or more.
    fn namesakes(&self, own: &Leaf) -> impl Iterator<Item = &HostMember> {
        let keys = |leaf: &Leaf| -> Vec<String> { leaf.declared.iter().map(|name| member_key(name)).collect() };
        let own_keys: Vec<String> =
            keys(own).into_iter().map(|key| self.renamed.get(&key).cloned().unwrap_or(key)).collect();
        let is_within = |short: &[String], long: &[String]| {
            let mut rest = long.iter();
            short.iter().all(|name| rest.any(|candidate| candidate == name))
        };
        let named = own_keys
            .last()
            .and_then(|key| self.by_name.get(key))
            .into_iter()
            .flatten()
            .map(|&index| &self.members[index]);
        named.filter(move |host| {
            let host_keys = keys(&host.leaf);
            // The components of a vector have letters for names.
            let is_component = host_keys.len() > own_keys.len() && host.leaf.name().len() == 1;
            !is_component && (is_within(&own_keys, &host_keys) || is_within(&host_keys, &own_keys))
        })
    }

    fn moved(&self, own: &Leaf) -> Option<String> {
        if self.namesakes(own).any(|host| host.leaf.offset == own.offset) {
            return None;
        }
        let key = member_key(own.name());
        let is_taken = |host: &&HostMember| {
            let mut all = self.shader.leaves.iter().chain(&self.shader.structs);
            all.any(|other| other.offset == host.leaf.offset && member_key(other.name()) == key)
        };
        let host = &self.namesakes(own).find(|host| !is_taken(host))?.leaf;
        let there = match member_key(host.name()) == key {
            true => host.offset.to_string(),
            false => format!("{}, as `{}`,", host.offset, host.name()),
        };
        Some(format!("{} is at offset {} here and at {there} on the host", own.title(None), own.offset))
    }

    /// The host's member that stands for one of the shader's: its namesake, or else one at its offset.
    fn counterpart(&self, own: &Leaf) -> Option<(&HostMember, bool)> {
        let is_there = |host: &&HostMember| host.leaf.offset == own.offset;
        let is_alike = |host: &&HostMember| host.is_divided == matches!(own.ty, Type::Struct(_));
        let namesake = self.namesakes(own).find(is_there).map(|host| (host, true));
        namesake.or_else(|| self.members.iter().filter(is_there).find(is_alike).map(|host| (host, false)))
    }

    fn other_name(&self, own: &Leaf) -> Option<String> {
        let (host, _) = self.counterpart(own).filter(|_| !self.by_name.contains_key(&member_key(own.name())))?;
        let key = member_key(host.leaf.name());
        let is_used =
            self.shader.leaves.iter().chain(&self.shader.structs).any(|other| member_key(other.name()) == key);
        (!is_used && !host.leaf.is_padding && self.by_name.get(&key).is_some_and(|all| all.len() == 1))
            .then(|| host.leaf.name().to_owned())
    }
}

/// A member of the host with the type that its source gives it.
fn as_written(leaf: &Leaf, member: &Member) -> Leaf {
    if member.spelling.is_empty() {
        return leaf.clone();
    }
    let own: usize = member.ty.dimensions().map(|(length, _)| length.to_string().len()).sum();
    let path = leaf.path[..leaf.path.len() - own].to_owned();
    Leaf { path, ty: Type::Opaque { name: member.spelling.clone(), size: member.ty.size() }, ..leaf.clone() }
}
