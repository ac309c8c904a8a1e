//! The host's structs, in the form that the `host` rule takes.

use std::collections::BTreeSet;

use shaderpact_contract::{HostStruct, Member, Type};

use super::declarations::same_members;
use crate::Location;
use crate::config::Pair;
use crate::layout::{Syntax, is_padding, member_key};

#[derive(Clone, Default)]
pub(crate) struct HostSide {
    /// A struct is listed under each of its names. Where two names fit a shader equally, the earlier is the better.
    pub structs: Vec<HostType>,
    pub undescribed: Vec<UndescribedStruct>,
    /// The Rust structs under a `cfg` that is false in this build, each as its file and its name.
    pub disabled: BTreeSet<(String, String)>,
    /// Where debug information was looked for, as a phrase: "in build".
    pub searched: String,
}

/// A struct that a source defines and that no debug information describes.
#[derive(Clone)]
pub(crate) struct UndescribedStruct {
    pub name: String,
    /// The struct's tag, if `name` is a typedef that is declared with the struct.
    pub tag: Option<String>,
    pub location: Location,
}

/// Debug information that is older than one of its sources.
#[derive(Clone)]
pub(crate) struct Outdated {
    pub binary: String,
    pub source: String,
}

/// One layout of a host struct. Builds with different options may give it several.
#[derive(Clone)]
pub(crate) struct HostType {
    pub found: HostStruct,
    pub location: Location,
    pub syntax: Syntax,
    /// It is set if the only description of the struct is out of date.
    pub outdated: Option<Outdated>,
}

impl HostType {
    /// How a `[[pair]]` names it.
    pub fn key(&self) -> String {
        format!("{}#{}", self.location.file, self.found.path())
    }

    /// What tells the struct from others, under whichever of its names it was found.
    pub fn identity(&self) -> String {
        format!("{}#{}", self.location.file, self.found.own_path())
    }

    pub fn is_host_of(&self, pair: &Pair) -> bool {
        pair.host.as_ref().is_some_and(|named| named.means(&self.location.file, &self.found.path()))
    }

    pub fn has_layout_of(&self, other: &Self) -> bool {
        let own = &self.found.body;
        let other = &other.found.body;
        own.size == other.size && same_members(&own.members, &other.members)
    }

    /// The names of its members with its first member flattened, if that member is a struct which it extends.
    /// It counts as extending that struct if `wanted` has names from both.
    pub fn composed_names(&self, wanted: &BTreeSet<String>) -> Option<BTreeSet<String>> {
        let [first, rest @ ..] = &self.found.body.members[..] else { return None };
        let Type::Struct(inner) = &first.ty else { return None };
        let inner = member_names(&inner.members);
        let rest = member_names(rest);
        (!rest.is_disjoint(wanted) && inner.intersection(wanted).count() > 1).then(|| &inner | &rest)
    }

    /// Whether it could be copied to a device as it is: its layout is defined, and it holds only numbers.
    pub fn is_plain_data(&self) -> bool {
        fn is_plain(members: &[Member]) -> bool {
            members.iter().all(|member| match member.ty.innermost() {
                Type::Struct(inner) => is_plain(&inner.members),
                other => !matches!(other, Type::Opaque { .. }),
            })
        }
        self.found.unknown.is_none() && !self.found.body.members.is_empty() && is_plain(&self.found.body.members)
    }
}

/// The names of some members, with those of base classes and anonymous members, and without padding.
pub(crate) fn member_names(members: &[Member]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for member in members.iter().filter(|member| !is_padding(&member.name)) {
        match &member.ty {
            Type::Struct(inner) if member.name.is_empty() => names.extend(member_names(&inner.members)),
            _ if member.name.is_empty() => {}
            _ => _ = names.insert(member_key(&member.name)),
        }
    }
    names
}

/// Whether most members of the smaller of two structs have namesakes in the other.
pub(crate) fn are_related(a: &[Member], b: &[Member]) -> bool {
    let a = member_names(a);
    let b = member_names(b);
    2 * a.intersection(&b).count() > a.len().min(b.len())
}
