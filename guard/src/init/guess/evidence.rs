//! How likely it is that a host struct fills a shader's block or struct.

use std::collections::BTreeSet;

use shaderpact_contract::{BlockKind, Length, Member, UnknownLayout};

use super::mentions::Nearness;
use crate::config::own_name;
use crate::layout::{Layout, Renamed, is_padding, plain_name};
use crate::paths::split;
use crate::rules::host::declarations::Declaration;
use crate::rules::host::side::HostType;
use crate::rules::host::stride_difference;

/// A name without the words that only say that it is data for a shader: `sky` for `GpuSkyUniforms`, nothing for `UBO`.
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
    let rest = WORDS.iter().fold(plain_name(name), |rest, word| rest.replace(word, ""));
    if matches!(&*rest, "pc" | "cb" | "args") { String::new() } else { rest.trim_end_matches('s').to_owned() }
}

/// Whether a block is one runtime array. Kernels call their operands `A` and `B`, whatever those hold.
pub(in crate::init) fn is_bare_array(members: &[Member]) -> bool {
    matches!(members, [only] if matches!(only.ty.dimensions().next(), Some((Length::Runtime, _))))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Names {
    Different,
    /// Equal, but such as any block might have.
    Generic,
    SameSubject,
    Equal,
}

#[derive(Debug)]
pub(super) struct Evidence {
    names: Names,
    nearness: Nearness,
    /// How many names of members the two share, and what part that is of the shader's and of the host's.
    shared: usize,
    of_shader: f32,
    of_host: f32,
    members: usize,
    /// Whether a shader that has the declaration is named after the host's struct, or that after it.
    is_shaders_subject: bool,
    /// Whether the check would pass, and whether the host has nothing more either.
    pub agrees: bool,
    is_exact: bool,
    /// Whether the host's name speaks of push constants where the block is none, or the other way round.
    is_other_kind: bool,
    /// Whether it speaks of push constants, and the block is one.
    is_same_kind: bool,
    /// Whether it speaks of uniforms, and the block is a uniform block.
    are_uniforms: bool,
}

impl Evidence {
    /// Each side comes with the names of its members.
    pub fn new(
        (declaration, own): (&Declaration, &BTreeSet<String>),
        (host, other): (&HostType, &BTreeSet<String>),
        nearness: Nearness,
    ) -> Self {
        let body = &host.found.body;
        let host_name = own_name(&body.name);
        let instance = declaration.block.and_then(|block| block.instance.as_deref());
        let host_subject = subject(host_name);
        let has_subject = |name: &str| !host_subject.is_empty() && subject(name) == host_subject;
        let names = match plain_name(declaration.name) == plain_name(host_name) {
            true if has_subject(declaration.name) => Names::Equal,
            true => Names::Generic,
            false if has_subject(declaration.name) || instance.is_some_and(has_subject) => Names::SameSubject,
            false => Names::Different,
        };
        let shared = own.intersection(other).count();
        let is_worth_comparing =
            host.found.unknown.is_none() && (shared > 0 || names > Names::Different || nearness == Nearness::Near);
        let comparison =
            is_worth_comparing.then(|| Layout::new(declaration.members).compare_with_host(body, &Renamed::new()));
        let comparison =
            comparison.filter(|found| found.differences.is_empty() && stride_difference(declaration, host).is_none());
        // A runtime array starts where the block ends.
        let end =
            declaration.members.iter().map(|member| member.end().max(u64::from(member.offset) + 1)).max().unwrap_or(0);
        let real = body.members.iter().filter(|member| !is_padding(&member.name));
        let last = real.map(|member| member.offset).max().unwrap_or(0);
        let is_push = host_name.to_lowercase().contains("push");
        let is_uniform = ["uniform", "ubo"].iter().any(|word| host_name.to_lowercase().contains(word));
        Self {
            names,
            nearness,
            shared,
            of_shader: shared as f32 / own.len().max(1) as f32,
            of_host: shared as f32 / other.len().max(1) as f32,
            members: declaration.real_members().count(),
            is_shaders_subject: declaration.users.iter().map(|user| split(user).1).any(|file| {
                let stem = plain_name(file.split('.').next().unwrap_or_default());
                host_subject.len() > 2 && plain_name(file).contains(&host_subject)
                    || declaration.users.len() == 1 && stem.len() > 3 && host_subject.ends_with(&stem)
            }),
            agrees: comparison.is_some(),
            is_exact: comparison.is_some_and(|found| u64::from(found.start + last) < end && found.doubts.is_empty()),
            is_other_kind: match declaration.kind() {
                Some(BlockKind::Push) => is_uniform,
                kind => kind.is_some() && is_push,
            },
            is_same_kind: is_push && declaration.kind() == Some(BlockKind::Push),
            are_uniforms: is_uniform && declaration.kind() == Some(BlockKind::Uniform),
        }
    }

    /// Whether the two should be paired if nothing fits better. `is_sole` says that the host has no other of its name.
    pub fn is_enough(&self, host: &HostType, is_sole: bool) -> bool {
        let is_named = self.names >= Names::SameSubject && self.nearness != Nearness::Apart;
        let is_near = self.nearness == Nearness::Near;
        let is_twin = self.of_shader >= 0.75 && self.of_host >= 0.75;
        let is_related = self.shared > 1 && (self.of_shader >= 0.5 || self.of_host >= 0.75);
        match &host.found.unknown {
            Some(UnknownLayout::Unspecified(_)) => return is_named && is_twin && self.shared > 1,
            Some(UnknownLayout::Unresolved(_)) => {
                return is_named && is_related || is_near && is_twin && self.shared > 1;
            }
            None if !host.is_plain_data() && !self.agrees => {
                return (is_named || is_near) && is_twin && self.shared > 1;
            }
            None => {}
        }
        let is_hinted = self.names > Names::Different
            || self.shared > 0
            || self.is_same_kind
            || subject(&host.found.body.name).is_empty();
        let by_bytes = self.is_exact && (is_hinted || self.members > 2) || self.agrees && self.of_shader >= 0.5;
        let by_members = self.shared > 2 && self.of_shader >= 0.75 && (self.of_host >= 0.5 || self.agrees);
        // Engines keep such structs in a header of types, which names no shader.
        let is_half_renamed = self.members > 1 && self.of_shader >= 0.5 && self.of_host >= 0.5;
        let by_kind = self.is_exact && is_half_renamed && (self.is_same_kind || self.are_uniforms);
        is_named
            && (self.of_shader >= 0.3
                || self.agrees && self.shared > 0
                || self.is_exact && self.members > 1
                || self.names == Names::Equal && is_sole && self.shared > 0)
            || is_near && (is_related || by_bytes)
            || self.nearness == Nearness::Unknown
                && (by_members
                    || by_kind
                    || is_twin && (self.names == Names::Generic || self.shared > 1 && self.is_exact))
    }

    /// Orders the host structs for one declaration. Agreement counts for less than names do, since drift is what is
    /// looked for.
    pub fn weight(&self) -> f32 {
        let points = |is_so: bool, points: f32| if is_so { points } else { 0.0 };
        let names = match self.names {
            Names::Different => 0.0,
            Names::Generic => 0.5,
            Names::SameSubject => 2.0,
            Names::Equal => 3.0,
        };
        4.0 * self.of_shader
            + self.of_host
            + names
            + points(self.nearness == Nearness::Near, 2.5)
            + points(self.agrees, 2.0)
            + points(self.is_exact, 0.5)
            + points(self.is_shaders_subject, 1.0)
            - points(self.is_other_kind, 2.0)
    }
}
