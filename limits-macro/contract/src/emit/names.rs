//! Turns the names in shaders into names that a host language takes.
//!
//! ```
//! use shaderpact_contract::emit::names::{c_identifier, cpp_identifier, rust_field, rust_identifier};
//!
//! assert_eq!([rust_identifier("type"), rust_identifier("u32"), rust_field("Self")], ["r#type", "u32_", "self_"]);
//! assert_eq!([cpp_identifier("near"), c_identifier("restrict")], ["near_", "restrict_"]);
//! ```

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

const RUST_KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";
/// Keywords that cannot be raw.
const PATH_KEYWORDS: [&str; 5] = ["_", "crate", "self", "Self", "super"];
/// Names that the generated code relies on.
const RUST_RESERVED: &str = "bool u8 i8 u16 i16 u32 i32 u64 i64 usize f32 f64 as_usize";

/// Keywords, and macros of the standard library and of `windows.h` that shaders like to use as names.
const CPP_RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void \
    volatile wchar_t while xor xor_eq std NULL EOF NAN INFINITY HUGE_VAL MAXFLOAT TRUE FALSE errno stdin stdout \
    stderr linux unix near far small M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI \
    M_SQRT2 M_SQRT1_2 FLT_MIN FLT_MAX FLT_EPSILON DBL_MIN DBL_MAX DBL_EPSILON CHAR_BIT SHRT_MIN SHRT_MAX USHRT_MAX \
    INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX ULONG_MAX SIZE_MAX RAND_MAX INT8_MIN INT8_MAX UINT8_MAX INT16_MIN \
    INT16_MAX UINT16_MAX INT32_MIN INT32_MAX UINT32_MAX INT64_MIN INT64_MAX UINT64_MAX";

/// The further words that C reserves. The C header is also valid C++, so it avoids the words of both.
const C_RESERVED: [&str; 7] = ["restrict", "complex", "imaginary", "noreturn", "offsetof", "memcpy", "memset"];

fn word_set(words: &'static str) -> HashSet<&'static str> {
    words.split_ascii_whitespace().collect()
}

/// The name of an item in Rust. A keyword is escaped as in [`escape_rust_keyword`], and a primitive type gets a `_`.
pub fn rust_identifier(name: &str) -> String {
    static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| word_set(RUST_RESERVED));
    if RESERVED.contains(name) { format!("{name}_") } else { escape_rust_keyword(name) }
}

/// The name of a field or a variable in Rust, in snake case.
pub fn rust_field(name: &str) -> String {
    escape_rust_keyword(&snake_case(name))
}

/// Makes a keyword of Rust a raw identifier. A keyword that cannot be raw gets a `_`.
pub fn escape_rust_keyword(name: &str) -> String {
    static KEYWORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| word_set(RUST_KEYWORDS));
    match name {
        _ if PATH_KEYWORDS.contains(&name) => format!("{name}_"),
        _ if KEYWORDS.contains(name) => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

/// The name in C++. A keyword or a well-known macro gets a `_`.
pub fn cpp_identifier(name: &str) -> String {
    static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| word_set(CPP_RESERVED));
    if RESERVED.contains(name) { format!("{name}_") } else { name.to_owned() }
}

/// The name in a C header, which C++ may include too.
pub fn c_identifier(name: &str) -> String {
    if C_RESERVED.contains(&name) { format!("{name}_") } else { cpp_identifier(name) }
}

/// The names that are taken in one scope.
#[derive(Debug, Default)]
pub struct Names {
    taken: HashSet<String>,
    /// The last number tried after each name.
    constants: HashMap<String, usize>,
}

impl Names {
    /// Takes `wanted`, or else the first free one of `wanted_2`, `wanted_3` and so on.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.constants.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{}_{number}", wanted.strip_suffix('_').unwrap_or(wanted).trim_start_matches("r#"));
        }
        name
    }

    /// Whether the name is taken.
    pub fn contains(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// Takes a name for each pair of a name in the shader and the name wanted for it.
    ///
    /// If two collide, the one that did not have to change keeps its name.
    pub fn take_all(&mut self, wanted_names: &[(&str, String)]) -> Vec<String> {
        let kept = |(glsl, wanted): &(&str, String)| {
            (*glsl == wanted.trim_start_matches("r#") && self.taken.insert(wanted.clone())).then(|| wanted.clone())
        };
        let kept: Vec<Option<String>> = wanted_names.iter().map(kept).collect();
        kept.into_iter()
            .zip(wanted_names)
            .map(|(kept, (_, wanted))| kept.unwrap_or_else(|| self.take(wanted)))
            .collect()
    }
}

/// `shadowViewProj` becomes `shadow_view_proj`, `UVScale` `uv_scale`, `is3D` `is3d` and `numLODs` `num_lods`.
pub fn snake_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let mut snake = String::with_capacity(name.len() + 4);
    for (at, letter) in name.char_indices() {
        if at > 0 && letter.is_ascii_uppercase() && bytes[at - 1] != b'_' {
            let is_plural = bytes.get(at + 1) == Some(&b's') && !is_lower(at + 2);
            if is_lower(at - 1) || is_lower(at + 1) && !is_plural {
                snake.push('_');
            }
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// The word with its first letter in upper case.
pub fn capitalized(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// `shadowMap` and `SHADOW_MAP` become `ShadowMap`. A name that would start with a digit, or be empty, stays.
pub fn pascal_case(name: &str) -> String {
    let joined: String = snake_case(name).split('_').map(capitalized).collect();
    if joined.starts_with(char::is_alphabetic) { joined } else { name.to_owned() }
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
        let wanted_names = ["fooBar", "foo_bar", "foo_bar_2"].map(|name| (name, snake_case(name)));
        assert_eq!(Names::default().take_all(&wanted_names), ["foo_bar_3", "foo_bar", "foo_bar_2"]);
    }
}
