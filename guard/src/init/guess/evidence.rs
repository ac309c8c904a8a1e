//! Weighs the evidence that a host struct fills a shader's block or struct.

use std::collections::BTreeSet;

use shaderpact_contract::{BlockKind, Length, Member, UnknownLayout};

use super::mentions::Nearness;
use crate::config::own_name;
use crate::layout::{Layout, RenamedMembers, is_padding, normalized_name};
use crate::paths::split;
use crate::rules::host::declarations::Declaration;
use crate::rules::host::side::HostType;
use crate::rules::host::stride_difference;

/// A name without the words that only mark it as data for a shader: `sky` for `GpuSkyUniforms`, and nothing for `UBO`.
pub(in crate::init) fn subject(name: &str) -> String {
    const WORDS: [&str; 26] = [
        "uniforms",
        "uniform",
        "buffer",
        "block",
        "object",
        "constants",
        "constant",
        "consts",
        "const",
        "push",
        "parameters",
        "parameter",
        "params",
        "param",
        "data",
        "ssbo",
        "ubo",
        "gpu",
        "shader",
        "raw",
        "pod",
        "std140",
        "std430",
        "registers",
        "header",
        "upload",
    ];
    let rest = WORDS.iter().fold(normalized_name(name), |rest, word| rest.replace(word, ""));
    if matches!(&*rest, "pc" | "cb" | "args") { String::new() } else { rest.trim_end_matches('s').to_owned() }
}

/// Whether a block is only a runtime array. Kernels name such operands `A` and `B`, whatever they hold.
pub(in crate::init) fn is_bare_array(members: &[Member]) -> bool {
    matches!(members, [only] if matches!(only.ty.dimensions().next(), Some((Length::Runtime, _))))
}

/// How the names of the two sides compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Names {
    Different,
    /// They are equal, but generic, such as `UBO`.
    Generic,
    /// They have the same [`subject`].
    SameSubject,
    Equal,
}

impl Names {
    fn compare(declaration: &Declaration, host_name: &str) -> Self {
        let host_subject = subject(host_name);
        let has_subject = |name: &str| !host_subject.is_empty() && subject(name) == host_subject;
        let instance = declaration.block.and_then(|block| block.instance.as_deref());
        match normalized_name(declaration.name) == normalized_name(host_name) {
            true if has_subject(declaration.name) => Self::Equal,
            true => Self::Generic,
            false if has_subject(declaration.name) || instance.is_some_and(has_subject) => Self::SameSubject,
            false => Self::Different,
        }
    }
}

/// The names of the members of both sides.
#[derive(Clone, Copy)]
pub(super) struct MemberNames<'a> {
    pub shader: &'a BTreeSet<String>,
    pub host: &'a BTreeSet<String>,
}

#[derive(Debug)]
pub(super) struct Evidence {
    names: Names,
    nearness: Nearness,
    /// How many member names the two share.
    shared: usize,
    /// The fraction of the shader's member names that are shared.
    shader_fraction: f32,
    /// The fraction of the host's member names that are shared.
    host_fraction: f32,
    /// How many members the shader's declaration has, without padding.
    members: usize,
    /// Whether a shader file that has the declaration is named after the host's struct, or the struct after the file.
    is_named_like_file: bool,
    /// Whether the `host` rule would pass.
    pub agrees: bool,
    /// Whether it would pass with nothing unverified, and the host has no further members.
    is_exact: bool,
    /// Whether the host's name says "push" and the block is no push block, or says "uniform" and the block is one.
    names_other_kind: bool,
    /// Whether the host's name says "push", and the block is a push block.
    are_push_constants: bool,
    /// Whether the host's name says "uniform", and the block is a uniform block.
    are_uniforms: bool,
}

impl Evidence {
    pub fn new(declaration: &Declaration, host: &HostType, members: MemberNames, nearness: Nearness) -> Self {
        let body = &host.found.body;
        let host_name = own_name(&body.name);
        let names = Names::compare(declaration, host_name);
        let shared = members.shader.intersection(members.host).count();
        let is_worth_comparing =
            host.found.unknown.is_none() && (shared > 0 || names > Names::Different || nearness == Nearness::Near);
        let comparison = is_worth_comparing
            .then(|| Layout::new(declaration.members).compare_with_host(body, &RenamedMembers::new()));
        let agreement =
            comparison.filter(|found| found.differences.is_empty() && stride_difference(declaration, host).is_none());
        // A runtime array has no size, and counts as one byte.
        let shader_ends = declaration.members.iter().map(|member| member.end().max(u64::from(member.offset) + 1));
        let shader_end = shader_ends.max().unwrap_or(0);
        let host_members = body.members.iter().filter(|member| !is_padding(&member.name));
        let last_host_offset = host_members.map(|member| member.offset).max().unwrap_or(0);
        let says_push = host_name.to_lowercase().contains("push");
        let says_uniform = ["uniform", "ubo"].iter().any(|word| host_name.to_lowercase().contains(word));
        Self {
            names,
            nearness,
            shared,
            shader_fraction: shared as f32 / members.shader.len().max(1) as f32,
            host_fraction: shared as f32 / members.host.len().max(1) as f32,
            members: declaration.real_members().count(),
            is_named_like_file: is_named_like_file(declaration, &subject(host_name)),
            agrees: agreement.is_some(),
            is_exact: agreement.is_some_and(|found| {
                u64::from(found.start + last_host_offset) < shader_end && found.unverified.is_empty()
            }),
            names_other_kind: match declaration.kind() {
                Some(BlockKind::Push) => says_uniform,
                kind => kind.is_some() && says_push,
            },
            are_push_constants: says_push && declaration.kind() == Some(BlockKind::Push),
            are_uniforms: says_uniform && declaration.kind() == Some(BlockKind::Uniform),
        }
    }

    /// Whether the two should be paired if nothing fits better. `is_unique` says that the host has no other of its
    /// name.
    pub fn is_enough(&self, host: &HostType, is_unique: bool) -> bool {
        let is_named_alike = self.names >= Names::SameSubject && self.nearness != Nearness::Apart;
        let is_near = self.nearness == Nearness::Near;
        let is_twin = self.shares_nearly_all() && self.shared > 1;
        // Without a layout that could be right, only the names of the members count.
        match &host.found.unknown {
            Some(UnknownLayout::Unspecified(_)) => is_named_alike && is_twin,
            Some(UnknownLayout::Unresolved(_)) => is_named_alike && self.shares_many() || is_near && is_twin,
            None if !host.is_plain_data() && !self.agrees => (is_named_alike || is_near) && is_twin,
            None if is_named_alike && self.confirms_name(is_unique) => true,
            None => match self.nearness {
                Nearness::Near => self.shares_many() || self.fits_by_bytes(host),
                Nearness::Unknown => self.is_enough_alone(),
                Nearness::Apart => false,
            },
        }
    }

    /// Whether the two have little more in common than a member or the types of their first bytes, while the host's
    /// name says that it has a specific purpose.
    pub fn is_slight(&self, host: &HostType) -> bool {
        let is_part_of_host = self.agrees && (self.shared > 1 || self.is_named_like_file);
        let has_purpose = !subject(own_name(&host.found.body.name)).is_empty();
        self.names == Names::Different && self.host_fraction < 0.5 && !is_part_of_host && has_purpose
    }

    /// Whether the two have one specific name and nearly the same members.
    pub fn is_plain_copy(&self) -> bool {
        self.names == Names::Equal && self.shares_nearly_all()
    }

    fn shares_nearly_all(&self) -> bool {
        self.shader_fraction >= 0.75 && self.host_fraction >= 0.75
    }

    fn shares_many(&self) -> bool {
        self.shared > 1 && (self.shader_fraction >= 0.5 || self.host_fraction >= 0.75)
    }

    /// Whether the members bear out what the similar names of the two suggest.
    fn confirms_name(&self, is_unique: bool) -> bool {
        self.shader_fraction >= 0.3
            || self.agrees && self.shared > 0
            || self.is_exact && self.members > 1
            || self.names == Names::Equal && is_unique && self.shared > 0
    }

    /// Whether the layouts agree, in a way that is unlikely to be chance.
    fn fits_by_bytes(&self, host: &HostType) -> bool {
        let has_other_hint = self.names > Names::Different
            || self.shared > 0
            || self.are_push_constants
            || subject(&host.found.body.name).is_empty();
        self.is_exact && (has_other_hint || self.members > 2) || self.agrees && self.shader_fraction >= 0.5
    }

    /// Whether the members are evidence enough where nothing ties the two files together. Engines often keep their
    /// structs in a header of types, which names no shader.
    fn is_enough_alone(&self) -> bool {
        let by_members = self.shared > 2 && self.shader_fraction >= 0.75 && (self.host_fraction >= 0.5 || self.agrees);
        let shares_half = self.members > 1 && self.shader_fraction >= 0.5 && self.host_fraction >= 0.5;
        let by_kind = self.is_exact && shares_half && (self.are_push_constants || self.are_uniforms);
        let is_twin = self.shares_nearly_all() && (self.names == Names::Generic || self.shared > 1 && self.is_exact);
        by_members || by_kind || is_twin
    }

    /// Ranks the host structs for one declaration. Agreement counts for less than names do, since the aim is to find
    /// structs that have drifted.
    pub fn weight(&self) -> f32 {
        let points = |holds: bool, points: f32| if holds { points } else { 0.0 };
        let names = match self.names {
            Names::Different => 0.0,
            Names::Generic => 0.5,
            Names::SameSubject => 2.0,
            Names::Equal => 3.0,
        };
        4.0 * self.shader_fraction + self.host_fraction + names + points(self.nearness == Nearness::Near, 2.5)
            - points(self.nearness == Nearness::Apart, 1.0)
            + points(self.agrees, 2.0)
            + points(self.is_exact, 0.5)
            + points(self.is_named_like_file, 1.0)
            - points(self.names_other_kind, 2.0)
    }
}

fn is_named_like_file(declaration: &Declaration, host_subject: &str) -> bool {
    declaration.users.iter().map(|user| split(user).1).any(|file| {
        let stem = normalized_name(file.split('.').next().unwrap_or_default());
        let file_names_struct = host_subject.len() > 2 && normalized_name(file).contains(host_subject);
        let struct_names_file = declaration.users.len() == 1 && stem.len() > 3 && host_subject.ends_with(&stem);
        file_names_struct || struct_names_file
    })
}
