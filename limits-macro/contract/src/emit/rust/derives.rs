//! The derives that users ask for, and what each needs beside its attribute.

use crate::emit::Style;
use crate::emit::plan::Record;
use crate::emit::style::OPTIONAL_TRAITS;

/// The traits that every struct has. A list of derives may name them, since it may come from another generator.
const ALWAYS_IMPLEMENTED: [&str; 6] = ["Clone", "Copy", "Pod", "Zeroable", "AnyBitPattern", "NoUninit"];

#[derive(Default)]
pub(super) struct Derives<'a> {
    /// The paths that go into the `derive` attribute.
    pub paths: Vec<&'a str>,
    pub has_serde: bool,
    /// Whether `Eq`, `Hash` or an ordering is among them.
    pub has_ordering: bool,
    /// Whether encase's `ShaderType` is asked for.
    pub has_encase: bool,
}

impl<'a> Derives<'a> {
    /// The derives of one struct or, with `None`, all that any struct has.
    pub fn new(style: &'a Style, record: Option<&Record<'_>>) -> Self {
        let has_name = |name: &str| record.is_none_or(|record| record.has_name(name));
        let mut derives = Self::default();
        for path in style.derives(has_name) {
            let name = last_segment(path);
            derives.has_serde |= is_serde(path);
            derives.has_ordering |= matches!(name, "Eq" | "Hash" | "PartialOrd" | "Ord");
            derives.has_encase |= name == "ShaderType";
            let is_implemented =
                ALWAYS_IMPLEMENTED.contains(&name) || OPTIONAL_TRAITS.contains(&name) || name == "ShaderType";
            if !is_implemented && !derives.paths.contains(&path) {
                derives.paths.push(path);
            }
        }
        derives
    }

    pub fn serde_paths(&self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().copied().filter(|path| is_serde(path))
    }
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn is_serde(path: &str) -> bool {
    matches!(last_segment(path), "Serialize" | "Deserialize")
}
