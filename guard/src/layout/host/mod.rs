//! Compares a shader's layout with a struct of the host.
//!
//! The host may build a vector or a matrix from anything, so types are not compared. The host must have a scalar of the
//! same kind and width for every scalar that the shader declares, and a name that both use must lie at the same offset.

mod bytes;
mod strides;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};

use shaderpact_contract::{Length, Member, Struct, Type};

use super::leaf::Leaf;
use super::names::{member_key, paths_agree};
use super::scalars::ends_in_flexible_array;
use super::{Difference, Layout};

/// How many of the host's members are tried as the one that a shader's member has moved to. Each try compares two paths.
const MAX_NAMESAKES: usize = 256;

/// Maps the shader's name of a member to the host's, where the two differ.
pub(crate) type RenamedMembers = BTreeMap<String, String>;

/// The result of comparing a shader's layout with a host struct.
#[derive(Clone, Debug, Default)]
pub(crate) struct HostComparison {
    pub differences: Vec<Difference>,
    /// Differences that are often intended, and so are reported as unverified. Each is a clause for a message.
    pub unverified: Vec<String>,
    /// The host's members, as finely divided as the shader's.
    pub host: Layout,
    /// The offset in the block at which the host struct starts.
    pub start: u32,
    /// Whether the block ends in a runtime array that the host struct stops short of.
    pub omits_runtime_array: bool,
    /// The shader's members that the host has at the same offset under another name.
    pub renamed: RenamedMembers,
}

impl Layout {
    /// Compares the layout with a host struct.
    ///
    /// A block whose members start at an offset may be filled from a struct that starts there, as push constants are.
    pub fn compare_with_host(&self, host: &Struct, renamed: &RenamedMembers) -> HostComparison {
        let from_zero = Comparer::new(self, host, 0, renamed).run();
        let first_offset = self.leaves.first().map_or(0, |leaf| leaf.offset as u32);
        if first_offset == 0 || from_zero.differences.is_empty() {
            return from_zero;
        }
        let shifted = Comparer::new(self, host, first_offset, renamed).run();
        if shifted.differences.len() <= from_zero.differences.len() { shifted } else { from_zero }
    }
}

/// A member of the host, at any depth.
struct HostMember {
    leaf: Leaf,
    /// The [`member_key`] of each name on its path.
    keys: Vec<String>,
    /// Its size in bytes, with its own arrays and without those of the structs around it.
    size: u64,
    /// Whether it is a struct whose members are listed too. One that stands for a vector or a matrix is not.
    is_expanded: bool,
}

impl HostMember {
    /// Whether it has the name of a shader's member, under a path that [agrees](paths_agree).
    fn is_named(&self, shader_keys: &[String]) -> bool {
        // A deeper member with a one-letter name is a vector's component, such as the `a` of a colour.
        let is_component = self.keys.len() > shader_keys.len() && self.leaf.name().len() == 1;
        !is_component && self.keys.last() == shader_keys.last() && paths_agree(shader_keys, &self.keys)
    }
}

/// The member of the host that stands for one of the shader's.
struct Counterpart<'a> {
    member: &'a HostMember,
    /// If not, the two only share their offset.
    has_same_name: bool,
}

/// One comparison. Members are looked up by their [`member_key`].
struct Comparer<'a> {
    shader: &'a Layout,
    /// The offsets at which the shader has a member with each key.
    shader_offsets: HashMap<String, HashSet<u64>>,
    shader_struct_keys: HashSet<String>,
    host: &'a Struct,
    /// The offset in the block at which the host struct starts.
    start: u32,
    /// The named members of the host, at every depth.
    members: Vec<HostMember>,
    /// Indices into `members`.
    by_name: HashMap<String, Vec<usize>>,
    by_offset: HashMap<u64, Vec<usize>>,
    /// For each key of the shader, the members of that name at offsets where the shader has none of that name.
    misplaced: HashMap<String, Vec<usize>>,
    /// Maps the shader's key to the host's, for the renamed members whose key the host does not have.
    renamed: HashMap<String, String>,
    result: HostComparison,
}

impl<'a> Comparer<'a> {
    fn new(shader: &'a Layout, host: &'a Struct, start: u32, renamed: &RenamedMembers) -> Self {
        let mut shader_offsets: HashMap<String, HashSet<u64>> = HashMap::new();
        for leaf in shader.leaves.iter().chain(&shader.structs) {
            shader_offsets.entry(member_key(leaf.name())).or_default().insert(leaf.offset);
        }
        let mut comparer = Self {
            shader,
            shader_offsets,
            shader_struct_keys: shader.structs.iter().map(|leaf| member_key(leaf.name())).collect(),
            host,
            start,
            members: Vec::new(),
            by_name: HashMap::new(),
            by_offset: HashMap::new(),
            misplaced: HashMap::new(),
            renamed: HashMap::new(),
            result: HostComparison { start, ..HostComparison::default() },
        };
        comparer.add_host_members(&host.members, None);
        let keys = renamed.iter().map(|(in_shader, on_host)| (member_key(in_shader), member_key(on_host)));
        comparer.renamed = keys.filter(|(in_shader, _)| !comparer.by_name.contains_key(in_shader)).collect();
        for (key, offsets) in &comparer.shader_offsets {
            let namesakes = comparer.by_name.get(comparer.renamed.get(key).unwrap_or(key)).into_iter().flatten();
            let misplaced = namesakes.filter(|&&index| !offsets.contains(&comparer.members[index].leaf.offset));
            comparer.misplaced.insert(key.clone(), misplaced.copied().collect());
        }
        comparer.result.host.leaves.sort_by_key(|leaf| leaf.offset);
        // The table shows only the first member of a union, such as GLM's `x`, `r` and `s`.
        comparer.result.host.leaves.dedup_by_key(|leaf| (leaf.offset, leaf.ty.size()));
        comparer
    }

    fn add_host_members(&mut self, members: &[Member], outer: Option<&Leaf>) {
        for member in members {
            let mut leaf = Leaf::new(outer, member);
            leaf.offset += if outer.is_none() { self.start.into() } else { 0 };
            let expanded = match member.ty.innermost() {
                Type::Struct(inner) if member.name.is_empty() || self.is_struct_in_shader(&leaf) => Some(inner),
                _ => None,
            };
            match expanded {
                Some(inner) => self.add_host_members(&inner.members, Some(&leaf)),
                None => self.result.host.leaves.push(as_written(&leaf, member)),
            }
            if !member.name.is_empty() {
                self.by_name.entry(member_key(&member.name)).or_default().push(self.members.len());
                self.by_offset.entry(leaf.offset).or_default().push(self.members.len());
                let keys = leaf.declared_names.iter().map(|name| member_key(name)).collect();
                self.members.push(HostMember {
                    leaf,
                    keys,
                    size: member.ty.size().into(),
                    is_expanded: expanded.is_some(),
                });
            }
        }
    }

    /// Whether a struct member of the host is more than one vector or matrix to the shader: it covers several of the
    /// shader's members, or the shader has a struct member of that name.
    fn is_struct_in_shader(&self, host: &Leaf) -> bool {
        let end = host.offset + u64::from(host.ty.size());
        let index = |offset: u64| self.shader.leaves.partition_point(|leaf| leaf.offset < offset);
        index(end) - index(host.offset) > 1 || self.shader_struct_keys.contains(&member_key(host.name()))
    }

    /// The offset in the block at which the host struct ends.
    fn host_end(&self) -> u64 {
        u64::from(self.start) + u64::from(self.host.size)
    }

    fn host_members_at(&self, offset: u64) -> impl Iterator<Item = &HostMember> {
        self.by_offset.get(&offset).into_iter().flatten().map(|&index| &self.members[index])
    }

    fn run(mut self) -> HostComparison {
        let shader = self.shader;
        let is_runtime = |leaf: &&Leaf| matches!(leaf.arrays.first(), Some((Length::Runtime, _)));
        let tail = shader.leaves.iter().chain(&shader.structs).filter(is_runtime).map(|leaf| leaf.offset).min();
        let omitted =
            tail.filter(|&tail| tail > 0 && self.host_end() <= tail && !ends_in_flexible_array(&self.host.members));
        self.result.omits_runtime_array = omitted.is_some();
        let is_compared = |leaf: &Leaf| !leaf.is_padding && omitted.is_none_or(|tail| leaf.offset < tail);

        // A difference of a whole struct is reported at its first leaf, in place of that leaf's own.
        let mut of_structs: BTreeMap<u64, String> = BTreeMap::new();
        for member in shader.structs.iter().filter(|member| is_compared(member)) {
            let message = self.offset_difference(member).or_else(|| self.stride_difference(member));
            of_structs.extend(message.map(|message| (member.offset, message)));
        }
        for (index, leaf) in shader.leaves.iter().enumerate().filter(|(_, leaf)| is_compared(leaf)) {
            let message = of_structs
                .remove(&leaf.offset)
                .or_else(|| self.offset_difference(leaf))
                .or_else(|| self.stride_difference(leaf))
                .or_else(|| self.scalar_difference(leaf));
            self.result.differences.extend(message.map(|message| Difference { leaf: index, message }));
        }
        // The structs that remain start with padding, which the loop above skipped.
        for (offset, message) in of_structs {
            let leaf = shader.leaves.partition_point(|leaf| leaf.offset < offset);
            self.result.differences.push(Difference { leaf, message });
        }
        let mut seen = HashSet::new();
        self.result.unverified.retain(|reason| seen.insert(reason.clone()));
        let named =
            shader.structs.iter().chain(&shader.leaves).filter(|leaf| is_compared(leaf) && !leaf.name().is_empty());
        self.result.renamed = named.filter_map(|own| Some((own.name().to_owned(), self.other_name(own)?))).collect();
        self.result
    }

    /// The keys on the path of a shader's member, as the host would write them.
    fn host_keys(&self, own: &Leaf) -> Vec<String> {
        let keys = own.declared_names.iter().map(|name| member_key(name));
        keys.map(|key| self.renamed.get(&key).cloned().unwrap_or(key)).collect()
    }

    /// Describes a member that the host has at another offset.
    fn offset_difference(&mut self, own: &Leaf) -> Option<String> {
        let keys = self.host_keys(own);
        if self.host_members_at(own.offset).any(|host| host.is_named(&keys)) {
            return None;
        }
        let key = member_key(own.name());
        let misplaced = &self.misplaced[&key];
        let mut tried = misplaced.iter().take(MAX_NAMESAKES).map(|&index| &self.members[index]);
        let Some(HostMember { leaf: host, .. }) = tried.find(|host| host.is_named(&keys)) else {
            if misplaced.len() > MAX_NAMESAKES {
                let reason = format!("more than {MAX_NAMESAKES} members called `{}` lie at other offsets", own.name());
                self.result.unverified.push(reason);
            }
            return None;
        };
        let there = if member_key(host.name()) == key {
            host.offset.to_string()
        } else {
            format!("{}, as `{}`,", host.offset, host.name())
        };
        Some(format!("{} is at offset {} here and at {there} on the host", own.label(), own.offset))
    }

    /// The host's member at the offset of one of the shader's, preferring one with the same name.
    fn counterpart(&self, own: &Leaf) -> Option<Counterpart<'_>> {
        let keys = self.host_keys(own);
        if let Some(member) = self.host_members_at(own.offset).find(|host| host.is_named(&keys)) {
            return Some(Counterpart { member, has_same_name: true });
        }
        let is_struct = matches!(own.ty, Type::Struct(_));
        let member = self.host_members_at(own.offset).find(|host| host.is_expanded == is_struct)?;
        Some(Counterpart { member, has_same_name: false })
    }

    /// The host's name for a member, if neither side uses the other's name for anything else.
    fn other_name(&self, own: &Leaf) -> Option<String> {
        if self.by_name.contains_key(&member_key(own.name())) {
            return None;
        }
        let host = &self.counterpart(own)?.member.leaf;
        let key = member_key(host.name());
        let is_unique = self.by_name.get(&key).is_some_and(|all| all.len() == 1);
        (is_unique && !host.is_padding && !self.shader_offsets.contains_key(&key)).then(|| host.name().to_owned())
    }
}

/// A member of the host as a table shows it, with its type spelled as in the host's source.
fn as_written(leaf: &Leaf, member: &Member) -> Leaf {
    if member.spelling.is_empty() {
        return leaf.clone();
    }
    // The spelling already includes the member's own array lengths.
    let suffix_length: usize = member.ty.dimensions().map(|(length, _)| length.to_string().len()).sum();
    let path = leaf.path[..leaf.path.len() - suffix_length].to_owned();
    Leaf { path, ty: Type::Opaque { name: member.spelling.clone(), size: member.ty.size() }, ..leaf.clone() }
}
