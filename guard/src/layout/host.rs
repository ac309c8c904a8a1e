//! A shader's layout against a struct of the host.
//!
//! The host may build a vector or a matrix from anything, so types are not compared. Every scalar that the shader
//! declares must be one of the same kind and width there, and a name that both use must lie at the same offset.

use std::collections::{BTreeMap, HashMap};

use shaderpact_contract::{Length, Member, Scalar, Struct, Type};

use super::leaf::Leaf;
use super::names::member_key;
use super::scalars::{Fit, Found, ends_open, scalars_at};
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

/// Why a scalar of the shader is not one of the host, and at which offset.
type Mismatch = (u64, Option<Found>);

impl<'a> Comparer<'a> {
    fn new(shader: &'a Layout, host: &'a Struct, start: u32, renamed: &Renamed) -> Self {
        let result = HostComparison { start, ..HostComparison::default() };
        let mut comparer =
            Self { shader, host, start, members: Vec::new(), by_name: HashMap::new(), renamed: HashMap::new(), result };
        comparer.list(&host.members, None);
        let keys = renamed.iter().map(|(own, other)| (member_key(own), member_key(other)));
        comparer.renamed = keys.filter(|(own, _)| !comparer.by_name.contains_key(own)).collect();
        comparer.result.host.leaves.sort_by_key(|leaf| leaf.offset);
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
        (!is_used && !host.leaf.is_padding && self.by_name[&key].len() == 1).then(|| host.leaf.name().to_owned())
    }

    /// Compares the steps of an array or a matrix. Where all is floats, the bytes alone would not tell.
    fn strides(&mut self, own: &Leaf) -> Option<String> {
        let name = own.title(None);
        let is_whole_block = own.is_open() && own.offset == u64::from(self.start) && matches!(own.ty, Type::Struct(_));
        if let ([(_, stride)], true) = (&own.arrays[..], is_whole_block)
            && self
                .members
                .iter()
                .all(|host| host.leaf.offset != own.offset || !host.is_divided || array_of(&host.leaf, 0).is_none())
        {
            // The host's struct stands for one element.
            let size = self.host.size;
            return (*stride != size)
                .then(|| format!("its elements are {stride} bytes apart here and {size} on the host"));
        }
        let (host, is_namesake) = self.counterpart(own)?;
        let inherited = self.shader.structs.iter().filter(|outer| own.path.starts_with(&format!("{}.", outer.path)));
        let depth = inherited.map(|outer| outer.arrays.len()).max().unwrap_or(0);
        let own_array = own.arrays.get(depth).copied();
        let mut doubt = None;
        if let Some(((length, stride), (host_length, host_stride))) = own_array.zip(array_of(&host.leaf, depth)) {
            let is_struct = matches!(own.ty, Type::Struct(_)) && host.is_divided;
            let is_even = stride.is_multiple_of(host_stride) || host_stride.is_multiple_of(stride);
            let is_spread = own.is_open() && host_stride < stride && host_stride >= own.ty.size();
            if stride != host_stride && (is_struct || !is_even || is_spread) {
                return Some(format!("{name} has a stride of {stride} bytes here and of {host_stride} on the host"));
            }
            if let (Length::Fixed(length), Length::Fixed(other)) = (length, host_length)
                && stride == host_stride
                && !own.is_open()
            {
                let lengths = format!("{name} has {length} elements here and {other} on the host");
                match other.cmp(&length) {
                    std::cmp::Ordering::Less if is_namesake => return Some(lengths),
                    std::cmp::Ordering::Greater => doubt = Some(lengths),
                    _ => {}
                }
            }
        }
        let steps = own.bytes().map(|(_, steps)| steps).unwrap_or_default();
        if let [(Length::Fixed(2..), step), ..] = steps[depth.min(steps.len())..]
            && (own_array.is_some() || matches!(own.ty, Type::Matrix(_)))
            && !own.is_open()
        {
            let extent = extent(own, depth);
            let has_gaps = extent > dense_size(own, depth);
            if host.size < extent && has_gaps && (is_namesake || host.size > step.into()) {
                return Some(format!(
                    "{name} has a stride of {step} bytes here and so takes {extent}, but {} on the host",
                    host.size
                ));
            }
        }
        self.result.doubts.extend(doubt);
        None
    }

    /// Looks for each scalar of a leaf among the host's.
    fn bytes(&mut self, own: &Leaf) -> Option<String> {
        let (scalar, levels) = own.bytes()?;
        let mut steps: Vec<(u64, u64)> = Vec::new();
        for (level, (length, stride)) in levels.into_iter().enumerate() {
            // An open array has as many elements as the host gives it, and `strides` has compared the distance.
            let count = if let Length::Fixed(count) = length { count } else { 1 };
            steps.push((if level == 0 && own.is_open() { 1 } else { count.into() }, stride.into()));
        }
        let mut doubt = None;
        let mismatch = self.walk(own, scalar, own.offset, &steps, 0, &mut doubt).err();
        let name = own.title(None);
        let Some((offset, found)) = mismatch else {
            self.result.doubts.extend(doubt.map(|doubt| format!("{name} {doubt}")));
            return None;
        };
        let holds = |leaf: &&Leaf| leaf.offset <= offset;
        let holder = self.result.host.leaves.iter().rfind(holds).map(|leaf| format!(" in {}", leaf.title(None)));
        let there = match found {
            Some(found) if found.is_padding => format!("padding{}", holder.unwrap_or_default()),
            Some(found) => format!("a `{}`{}", found.scalar.glsl_name(), holder.unwrap_or_default()),
            None if offset >= u64::from(self.start) + u64::from(self.host.size) => {
                format!("only {} bytes", self.host.size)
            }
            None => "no number there".to_owned(),
        };
        Some(format!("{name} reads a `{}` at offset {offset}, and the host has {there}", scalar.glsl_name()))
    }

    /// Visits the scalars from `level` down. For each level above, it tells how many of the next steps need no visit.
    fn walk(
        &self,
        own: &Leaf,
        scalar: Scalar,
        offset: u64,
        steps: &[(u64, u64)],
        level: usize,
        doubt: &mut Option<&'static str>,
    ) -> Result<Vec<u64>, Mismatch> {
        let Some(&(count, stride)) = steps.get(level) else {
            let found = self.scalar(own, scalar, offset, doubt)?;
            return Ok(steps.iter().map(|&(_, stride)| found.as_ref().map_or(0, |one| one.repeats(stride))).collect());
        };
        let mut sure = vec![u64::MAX; level];
        let mut index = 0;
        while index < count {
            let repeats = self.walk(own, scalar, offset + index * stride, steps, level + 1, doubt)?;
            sure.iter_mut().zip(&repeats).for_each(|(sure, &own)| *sure = own.min(*sure));
            // The last of a run is visited too, since it has the fewest elements after it.
            index = index.saturating_add(repeats[level]).min(count - 1).max(index + 1);
        }
        Ok(sure)
    }

    /// The host's scalar for one of the shader's, if a single one stands for it.
    fn scalar(
        &self,
        own: &Leaf,
        scalar: Scalar,
        offset: u64,
        doubt: &mut Option<&'static str>,
    ) -> Result<Option<Found>, Mismatch> {
        let at = |offset: u64| {
            offset.checked_sub(self.start.into()).map(|at| scalars_at(&self.host.members, at)).unwrap_or_default()
        };
        let found = at(offset);
        // The rest of a vector may well lie on padding, but not its start.
        let usable = found.iter().filter(|one| !(one.is_padding && offset == own.offset));
        let fitting = usable.clone().filter(|one| one.before == 0);
        if let Some((fit, one)) =
            fitting.filter_map(|one| Some((Fit::of(scalar, one.scalar)?, one))).min_by_key(|(fit, _)| *fit)
        {
            if fit == Fit::OtherSign && !matches!(own.ty, Type::Reference(_)) {
                *doubt = Some(if scalar.is_signed() {
                    "is signed here and not on the host"
                } else {
                    "is signed on the host and not here"
                });
            }
            return Ok(Some(one.clone()));
        }
        let is_integer = |one: &Found| !one.scalar.is_float() && !one.is_padding;
        let is_packed = |byte: u64| at(byte).iter().any(|one| is_integer(one) && one.scalar.size() < scalar.size());
        let is_halved = matches!(own.ty, Type::Vector(_, 2 | 4))
            && found.iter().any(|one| is_integer(one) && one.scalar.size() == 2 * scalar.size());
        *doubt = Some(match usable.clone().next() {
            Some(one) if one.is_padding => "ends in what is padding on the host",
            _ if scalar.is_float() => return Err((offset, found.into_iter().next())),
            _ if (offset..offset + u64::from(scalar.size())).all(is_packed) => {
                "is several narrower integers on the host"
            }
            _ if is_halved => "is a wider integer on the host",
            _ => return Err((offset, found.into_iter().next())),
        });
        Ok(None)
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

/// The array at some depth of a host's member, even if a struct such as `std::array` wraps it.
fn array_of(host: &Leaf, depth: usize) -> Option<(Length, u32)> {
    let mut wrappers = std::iter::successors(Some(&host.ty), |ty| match ty {
        Type::Struct(inner) if inner.members.len() == 1 => Some(&inner.members[0].ty),
        _ => None,
    });
    host.arrays.get(depth).copied().or_else(|| wrappers.find_map(|ty| ty.dimensions().next()))
}

/// The counts and strides of a leaf, without those of the `depth` arrays that it inherits.
fn own_steps(leaf: &Leaf, depth: usize) -> (u64, impl Iterator<Item = (u64, u64)>) {
    let (scalar, steps) = leaf.bytes().unwrap_or((Scalar::U8, Vec::new()));
    let count = |length| if let Length::Fixed(count) = length { u64::from(count).max(1) } else { 1 };
    (scalar.size().into(), steps.into_iter().skip(depth).map(move |(length, stride)| (count(length), stride.into())))
}

/// The bytes from the first scalar of a leaf to the end of its last.
fn extent(leaf: &Leaf, depth: usize) -> u64 {
    let (scalar, steps) = own_steps(leaf, depth);
    steps.fold(scalar, |end, (count, stride)| end.saturating_add((count - 1) * stride))
}

/// The bytes of the scalars of a leaf.
fn dense_size(leaf: &Leaf, depth: usize) -> u64 {
    let (scalar, steps) = own_steps(leaf, depth);
    steps.fold(scalar, |size, (count, _)| size.saturating_mul(count))
}

#[cfg(test)]
mod tests;
