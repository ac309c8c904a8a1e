//! The derives that users ask for, and what each needs beside its attribute.

use crate::emit::Style;
use crate::emit::plan::Record;
use crate::emit::style::OPTIONAL_TRAITS;

/// The traits that every struct has. A list that comes from another generator may name them.
const GIVEN: [&str; 6] = ["Clone", "Copy", "Pod", "Zeroable", "AnyBitPattern", "NoUninit"];

#[derive(Default)]
pub(super) struct Derives<'a> {
    /// What goes into the attribute.
    pub paths: Vec<&'a str>,
    pub has_serde: bool,
    /// Whether `Eq`, `Hash` or an ordering is among them.
    pub has_ordering: bool,
    /// Whether encase's `ShaderType` is asked for. Its derive would lay the padding out as members.
    pub has_encase: bool,
}

impl<'a> Derives<'a> {
    /// Those of one struct, or with `None` those of any.
    pub fn new(style: &'a Style, record: Option<&Record<'_>>) -> Self {
        let is_owner = |name: &str| record.is_none_or(|record| record.is_called(name));
        let mut derives = Self::default();
        for path in style.derives(is_owner) {
            let name = path.rsplit("::").next().unwrap_or(path);
            derives.has_serde |= matches!(name, "Serialize" | "Deserialize");
            derives.has_ordering |= matches!(name, "Eq" | "Hash" | "PartialOrd" | "Ord");
            derives.has_encase |= name == "ShaderType";
            let is_written = GIVEN.contains(&name) || OPTIONAL_TRAITS.contains(&name) || name == "ShaderType";
            if !is_written && !derives.paths.contains(&path) {
                derives.paths.push(path);
            }
        }
        derives
    }
}
