//! The names that a programmer wrote, recovered from those that compilers emit.

use super::{Block, Member, Struct, Type};

/// What DXC and naga put before a type's name.
const PREFIXES: [&str; 11] = [
    "type.",
    "ConstantBuffer.",
    "TextureBuffer.",
    "PushConstant.",
    "StructuredBuffer.",
    "RWStructuredBuffer.",
    "AppendStructuredBuffer.",
    "ConsumeStructuredBuffer.",
    "RasterizerOrderedStructuredBuffer.",
    "type_",
    "std140_",
];
/// What Slang puts after it.
const SUFFIXES: [&str; 5] = ["_std140", "_std430", "_natural", "_scalar", "_default"];

/// A type's name without what a compiler added.
pub(crate) fn type_name(emitted: &str) -> &str {
    let name = PREFIXES.iter().fold(emitted, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
    SUFFIXES.iter().fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// A name in the form that `skyTint`, `SkyTint` and `sky_tint` share.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// A member's plain name, unless it has none or a compiler made it up.
pub(super) fn member_name(emitted: &str) -> Option<String> {
    let made_up = emitted.is_empty() || emitted.starts_with('@') || emitted.starts_with("__member");
    (!made_up).then(|| plain_name(emitted))
}

/// Whether a plain name says that its member only fills a gap.
pub(super) fn is_padding(name: &str) -> bool {
    matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "pad" | "padding" | "unused" | "reserved")
}

impl Block {
    /// The names by which a contract may know this block, best first: its own, and that of a struct that it only
    /// wraps. A stripped module gives none.
    pub(crate) fn type_names(&self) -> impl Iterator<Item = &str> {
        let emitted = self.body.name.as_str();
        // A GLSL block that holds one struct is a block in its own right.
        let wraps = emitted.is_empty() || type_name(emitted) != emitted;
        let wrapped = match self.body.members.as_slice() {
            [Member { ty: Type::Struct(Struct { name, .. }), .. }] if wraps => name.as_str(),
            _ => "",
        };
        [emitted, type_name(emitted), type_name(wrapped)].into_iter().filter(|name| !name.is_empty())
    }

    /// Whether its type's name is not the programmer's for the block, so that only its variable has one.
    pub(crate) fn is_named_by_instance(&self) -> bool {
        let emitted = &self.body.name;
        !self.instance.is_empty() && (emitted.is_empty() || self.is_structured() || *emitted == self.instance)
    }

    /// Whether it is a `StructuredBuffer` of HLSL or Slang.
    pub(super) fn is_structured(&self) -> bool {
        self.body.name.contains("StructuredBuffer") || self.body.members.first().is_some_and(|m| m.name == "@data")
    }

    /// The name to call it by in a message, which is empty in a stripped module.
    pub(crate) fn title(&self) -> &str {
        self.type_names().map(type_name).find(|_| !self.is_structured()).unwrap_or(&self.instance)
    }
}
