//! The struct that fills a descriptor set.

use super::{ident, quoted};
use crate::interface::{Access, Binding, Count, SetLayout};

/// Writes a struct with a field for each binding that the host writes. `resource` gives the type of one descriptor.
pub fn set_struct(set: &SetLayout, name: &str, derives: &str, resource: impl Fn(&Binding) -> String, out: &mut String) {
    put!(out, "/// Set {}.\n#[derive({derives})]\npub struct {name} {{", set.number);
    for binding in set.written() {
        let access = match binding.access {
            Access::Read => "",
            Access::Write => ", which shaders write",
            Access::ReadWrite => ", which shaders may read and write",
        };
        let capacity =
            if let Count::Runtime(capacity) = binding.count { format!(" At most {capacity}.") } else { String::new() };
        put!(
            out,
            "    /// The {} {} at binding {}{access}.{capacity}",
            binding.kind,
            quoted(binding.display_name()),
            binding.number
        );
        put!(out, "    pub {}: {},", ident(&binding.name), array_of(&resource(binding), binding.count));
    }
    put!(out, "}}\n");
}

pub fn array_of(element: &str, count: Count) -> String {
    match count {
        Count::One => element.to_owned(),
        Count::Fixed(count) | Count::Specialized(count) => format!("[{element}; {count}]"),
        Count::Runtime(_) => format!("::std::vec::Vec<{element}>"),
    }
}

/// A field as a slice.
pub fn slice_of(field: &str, count: Count) -> String {
    if count == Count::One { format!("::core::slice::from_ref(&{field})") } else { format!("&{field}[..]") }
}
