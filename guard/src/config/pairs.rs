//! `[[pair]]` and `[[constant]]`: which declarations must agree.

use std::collections::BTreeMap;
use std::fmt;

use crate::Location;

/// A reference to a declaration, written `file#name`.
#[derive(Clone, Debug)]
pub(crate) struct DeclarationRef {
    pub file: String,
    /// On the host it may start with scopes, as in `Scene::Uniforms`.
    pub name: String,
    /// The location of the reference in the configuration.
    pub location: Location,
}

impl DeclarationRef {
    /// Whether it refers to a declaration in `file` whose fully qualified name is `path`.
    pub fn means(&self, file: &str, path: &str) -> bool {
        self.file == file
            && path.strip_suffix(&self.name).is_some_and(|scope| scope.is_empty() || scope.ends_with("::"))
    }

    /// The name without its scopes and its template arguments.
    pub fn own_name(&self) -> &str {
        own_name(&self.name)
    }
}

impl fmt::Display for DeclarationRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.file, self.name)
    }
}

/// The last name of a path such as `Pass<gfx::Sky>::Block<4>`.
pub(crate) fn own_name(path: &str) -> &str {
    let mut depth = 0;
    let mut is_boundary = |c: char| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0 && c == ':'
    };
    let start = path.char_indices().rev().find(|&(_, c)| is_boundary(c)).map_or(0, |(at, _)| at + 1);
    path[start..].split('<').next().unwrap_or_default()
}

/// Blocks or structs of shaders that read the same bytes, and the host struct that fills them.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    /// Without a host struct, the shaders' declarations are compared with each other.
    pub host: Option<DeclarationRef>,
    pub shaders: Vec<DeclarationRef>,
    /// The host's names for members that the shaders call something else.
    pub members: BTreeMap<String, String>,
    /// Whether the user has said that they do not belong together, whatever their names suggest.
    pub is_rejected: bool,
}

/// Declarations of one constant, in shaders and on the host, that must have one value.
#[derive(Clone, Debug)]
pub(crate) struct ConstantCopies {
    pub copies: Vec<DeclarationRef>,
    /// Whether the user has said that they only share a name.
    pub is_rejected: bool,
}

impl ConstantCopies {
    /// Whether it lists a constant of this file and name, in any scope.
    pub fn lists(&self, file: &str, name: &str) -> bool {
        self.copies.iter().any(|copy| copy.file == file && copy.own_name() == name)
    }
}
