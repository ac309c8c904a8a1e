//! The names of the contract's constants, and the other spellings that count as the same name.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Constant, Contract};

use super::token::words;

/// How a name spells a shared one, such as `MAX_LIGHTS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Exact,
    /// In a style that only constants have: `kMaxLights`, `k_max_lights`.
    Constant,
    /// In a style that a variable or a type may have too: `maxLights`, `max_lights`, `MaxLights`.
    Loose,
}

/// The contract's constants, by name.
pub(crate) struct SharedNames<'a> {
    exact: HashMap<&'a str, &'a Constant>,
    by_letters: HashMap<String, &'a Constant>,
}

impl<'a> SharedNames<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        // The order is reversed so that the first of two declarations is the one that is kept.
        let constants = || contract.constants.iter().rev();
        Self {
            exact: constants().map(|constant| (&*constant.name, constant)).collect(),
            by_letters: constants().map(|constant| (letters(stem(&constant.name)), constant)).collect(),
        }
    }

    pub fn exact(&self, name: &str) -> Option<&'a Constant> {
        self.exact.get(name).copied()
    }

    /// Whether any word of a text, in code or not, stands for a constant.
    pub fn are_mentioned_in(&self, text: &str) -> bool {
        // Few words have as many letters as a shared name, and counting them is much cheaper than looking them up.
        let lengths: HashSet<usize> = self.by_letters.keys().map(String::len).collect();
        let may_match = |word: &str| lengths.contains(&stem(word).bytes().filter(|&byte| byte != b'_').count());
        !self.exact.is_empty() && words(text).any(|word| may_match(word) && self.find(word).is_some())
    }

    /// The constant that `name` stands for, and how it is spelled.
    pub fn find(&self, name: &str) -> Option<(&'a Constant, Spelling)> {
        if let Some(constant) = self.exact(name) {
            return Some((constant, Spelling::Exact));
        }
        let constant = *self.by_letters.get(&letters(stem(name)))?;
        if is_spelled_as_constant(name) {
            return Some((constant, Spelling::Constant));
        }
        // A name of one word, such as `pi` or `Count`, matches by chance too often.
        has_several_words(stem(&constant.name)).then_some((constant, Spelling::Loose))
    }
}

/// A name without the letter that a naming convention puts first, as in `kMaxLights` and `s_count`.
fn stem(name: &str) -> &str {
    let has_scope_prefix = matches!(name.as_bytes(), [b'g' | b's' | b'm', b'A'..=b'Z' | b'_', ..]);
    if has_scope_prefix || has_constant_prefix(name) { &name[1..] } else { name }
}

fn has_constant_prefix(name: &str) -> bool {
    matches!(name.as_bytes(), [b'k' | b'c', b'A'..=b'Z' | b'_', ..] | [b'K', b'_', ..])
}

fn is_spelled_as_constant(name: &str) -> bool {
    has_constant_prefix(name) || !name.contains(char::is_lowercase)
}

fn has_several_words(name: &str) -> bool {
    let is_camel_case = name.chars().zip(name.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    name.contains('_') || is_camel_case
}

/// A name in upper case and without underscores.
fn letters(name: &str) -> String {
    name.chars().filter(|&c| c != '_').map(|c| c.to_ascii_uppercase()).collect()
}

/// A key that is equal for all spellings of a constant's name. A name that could be a variable's has none.
pub(crate) fn constant_key(name: &str) -> Option<String> {
    is_spelled_as_constant(name).then(|| letters(stem(name)))
}
