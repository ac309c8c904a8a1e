//! Enumerations and flags. Each is an integer with named values, since a shader may write any number.

use super::types::primitive;
use super::{doc, fill};
use crate::Enumeration;
use crate::emit::names::{Names, snake_case};

pub(super) fn enumeration(out: &mut String, enumeration: &Enumeration, name: &str, has_serde: bool) {
    let integer = primitive(enumeration.scalar);
    let kind = if enumeration.is_flags { "A set of flags" } else { "An enumeration" };
    doc(out, "", &enumeration.doc, &format!("{kind}. It can hold any `{integer}`, named or not."));
    put!(out, "#[repr(transparent)]\n#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]");
    if has_serde {
        put!(out, "#[derive(::serde::Serialize, ::serde::Deserialize)]\n#[serde(transparent)]");
    }
    put!(out, "pub struct {name}(pub {integer});\n\nimpl {name} {{");
    let wanted_names: Vec<_> = enumeration
        .variants
        .iter()
        .map(|variant| (&*variant.name, snake_case(&variant.name).to_ascii_uppercase()))
        .collect();
    let names = Names::default().take_all(&wanted_names);
    for (variant, name) in enumeration.variants.iter().zip(&names) {
        doc(out, "    ", &variant.doc, &format!("The value {}.", variant.value));
        put!(out, "    pub const {name}: Self = Self({});", variant.value);
    }
    put!(out, "\n    /// Each named value, in the order declared.\n    #[must_use]");
    put!(out, "    pub const fn named() -> &'static [(&'static str, Self)] {{\n        &[");
    names.iter().for_each(|name| put!(out, "            ({name:?}, Self::{name}),"));
    put!(out, "        ]\n    }}\n}}\n");
    let specific =
        if enumeration.is_flags { include_str!("helpers/flags.rs") } else { include_str!("helpers/enumeration.rs") };
    let all = enumeration.variants.iter().fold(0, |all, variant| all | variant.value);
    let template = [specific, include_str!("helpers/named_integer.rs")].join("\n");
    put!(out, "{}", fill(&template, &[("NAME", &name), ("INTEGER", &integer), ("ALL_BITS", &all)]));
}
