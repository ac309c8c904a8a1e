//! When two names are the same name.

/// A name in the form that `skyTint`, `SkyTint` and `sky_tint` share.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// Whether a member's name says that it only fills a gap.
pub(crate) fn is_padding(name: &str) -> bool {
    let plain = plain_name(name);
    matches!(plain.trim_end_matches(|c: char| c.is_ascii_digit()), "pad" | "padding" | "unused" | "reserved")
}
