//! When two names are the same name.

/// A name in the form that `skyTint`, `SkyTint` and `sky_tint` share.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// The plain name of a member, without a prefix that only says what it is part of, as in `m_near` and `uNear`.
pub(crate) fn member_key(name: &str) -> String {
    match name.as_bytes() {
        [b'm' | b'u' | b'g', b'_' | b'A'..=b'Z', b'a'..=b'z', ..] => plain_name(&name[1..]),
        _ => plain_name(name),
    }
}

/// Whether a member's name says that it only fills a gap: `pad`, `reserved2`, `pad_a`, `_pad_after_tint`.
pub(crate) fn is_padding(name: &str) -> bool {
    const WORDS: [&str; 7] = ["pad", "padding", "unused", "reserved", "dummy", "filler", "alignment"];
    let plain = plain_name(name);
    let is_lettered = matches!(name.as_bytes(), [.., b'_', b'a'..=b'z']);
    let stem = plain[..plain.len() - usize::from(is_lettered)].trim_end_matches(|c: char| c.is_ascii_digit());
    WORDS.iter().any(|word| stem == *word || name.starts_with('_') && (stem.starts_with(word) || stem.ends_with(word)))
}
