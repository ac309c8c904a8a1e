//! What the host's code declares.

use std::sync::Arc;

use crate::{Location, Struct, Value};

/// A struct of the host, as the host's compiler lays it out.
///
/// A union is a struct whose members overlap, and so are bit-fields that share a storage unit.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HostStruct {
    /// The namespaces, classes, modules and functions around it in its file, joined by `::`.
    pub scope: String,
    /// Its name, place, members and `sizeof`. An unnamed struct takes the name of its typedef or its variable.
    pub body: Arc<Struct>,
    /// Set if the offsets in `body` are not known, with the reason.
    pub unknown: Option<UnknownLayout>,
    /// The struct's own name, if the name in `body` is that of a `typedef` or a `using` for it.
    pub alias_of: Option<String>,
    /// A clause that says what the reader had to assume, and could not verify, to find the offsets.
    pub assumption: Option<String>,
}

impl HostStruct {
    /// The name with its scope.
    pub fn path(&self) -> String {
        qualified(&self.scope, &self.body.name)
    }

    /// The struct's own name with its scope, which is the same under each of its typedefs.
    pub fn own_path(&self) -> String {
        qualified(&self.scope, self.alias_of.as_ref().unwrap_or(&self.body.name))
    }
}

/// Why the layout of a host struct is unknown. Each holds a clause that names the type or the member.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum UnknownLayout {
    /// The language leaves it to the compiler, as Rust does without `#[repr(C)]`.
    Unspecified(String),
    /// The reader could not find a type that it holds.
    Unresolved(String),
}

/// A constant or an enumerator of the host.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HostConstant {
    /// The namespaces, types, modules and functions around it in its file, joined by `::`.
    pub scope: String,
    /// The name as declared.
    pub name: String,
    /// The name's place.
    pub location: Location,
    /// Its type and value.
    pub value: Value,
}

impl HostConstant {
    /// The name with its scope.
    pub fn path(&self) -> String {
        qualified(&self.scope, &self.name)
    }
}

fn qualified(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}::{name}") }
}
