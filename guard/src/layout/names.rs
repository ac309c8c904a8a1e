//! Rules for deciding that two sides mean the same name.

/// A name in lower case and without underscores, so that `skyTint`, `SkyTint` and `sky_tint` are equal.
pub(crate) fn normalized_name(name: &str) -> String {
    name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect()
}

/// The [`normalized_name`] of a member, without a prefix of a naming convention, as in `m_near` and `uNear`.
pub(crate) fn member_key(name: &str) -> String {
    match name.as_bytes() {
        [b'm' | b'u' | b'g', b'_' | b'A'..=b'Z', b'a'..=b'z', ..] => normalized_name(&name[1..]),
        _ => normalized_name(name),
    }
}

/// Whether a member's name says that it only fills a gap: `pad`, `reserved2`, `pad_a`, `_pad_after_tint`.
pub(crate) fn is_padding(name: &str) -> bool {
    const WORDS: [&str; 7] = ["pad", "padding", "unused", "reserved", "dummy", "filler", "alignment"];
    let plain = normalized_name(name);
    let has_letter_suffix = matches!(name.as_bytes(), [.., b'_', b'a'..=b'z']);
    let stem = plain[..plain.len() - usize::from(has_letter_suffix)].trim_end_matches(|c: char| c.is_ascii_digit());
    let matches =
        |word: &str| stem == word || name.starts_with('_') && (stem.starts_with(word) || stem.ends_with(word));
    WORDS.into_iter().any(matches)
}

/// Whether two paths of member names may mean the same member. Wrapper structs add names to a path, so it is enough
/// that one is a subsequence of the other.
pub(super) fn paths_agree(a: &[String], b: &[String]) -> bool {
    let is_subsequence = |short: &[String], long: &[String]| {
        let mut rest = long.iter();
        short.iter().all(|name| rest.any(|candidate| candidate == name))
    };
    is_subsequence(a, b) || is_subsequence(b, a)
}
