//! Turns GLSL names into names that a host language takes.

use std::collections::{HashMap, HashSet};

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// The last number tried after each name.
    numbers: HashMap<String, usize>,
}

impl Names {
    /// Takes `wanted`, or else the first free one of `wanted_2`, `wanted_3` and so on.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{}_{number}", wanted.strip_suffix('_').unwrap_or(wanted));
        }
        name
    }

    /// Takes a name for each pair of a spelling in GLSL and a wanted name. Those that need no change choose first.
    pub fn take_all(&mut self, wishes: &[(&str, String)]) -> Vec<String> {
        let kept = |(glsl, wanted): &(&str, String)| {
            (glsl == wanted && self.taken.insert(wanted.clone())).then(|| wanted.clone())
        };
        let kept: Vec<Option<String>> = wishes.iter().map(kept).collect();
        kept.into_iter().zip(wishes).map(|(kept, (_, wanted))| kept.unwrap_or_else(|| self.take(wanted))).collect()
    }
}

/// `shadowViewProj` becomes `shadow_view_proj`, `UVScale` `uv_scale`, `is3D` `is3d` and `numLODs` `num_lods`.
pub fn snake_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let mut snake = String::with_capacity(name.len() + 4);
    for (at, byte) in bytes.iter().enumerate() {
        if at > 0 && byte.is_ascii_uppercase() && bytes[at - 1] != b'_' {
            let is_plural = bytes.get(at + 1) == Some(&b's') && !is_lower(at + 2);
            if is_lower(at - 1) || is_lower(at + 1) && !is_plural {
                snake.push('_');
            }
        }
        snake.push(byte.to_ascii_lowercase().into());
    }
    snake
}

/// A set of words, written with spaces between them.
pub(super) fn word_set(words: &'static str) -> HashSet<&'static str> {
    words.split_ascii_whitespace().collect()
}

/// Drops the characters that would end a comment or reorder it on screen, and folds white space.
pub fn one_line(text: &str) -> String {
    let breaks =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.split(breaks).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_where_a_reader_would_split_them() {
        let cases = [
            ("shadowViewProj", "shadow_view_proj"),
            ("UVScale", "uv_scale"),
            ("MVP", "mvp"),
            ("is3D", "is3d"),
            ("world2Local", "world2_local"),
            ("numLODs", "num_lods"),
            ("texCoord0", "tex_coord0"),
            ("u_Time", "u_time"),
            ("sizeX", "size_x"),
            ("_pad0", "_pad0"),
        ];
        for (glsl, rust) in cases {
            assert_eq!(snake_case(glsl), rust);
        }
    }

    #[test]
    fn a_name_that_needs_no_change_wins_a_collision() {
        let wishes = ["fooBar", "foo_bar", "foo_bar_2"].map(|name| (name, snake_case(name)));
        assert_eq!(Names::default().take_all(&wishes), ["foo_bar_3", "foo_bar", "foo_bar_2"]);
    }
}
