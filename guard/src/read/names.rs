//! The shared names, and the spellings that count for them.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Constant, Contract};

use super::token::words;

/// How a name spells a shared one, such as `MAX_LIGHTS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Exact,
    /// As only constants are named: `kMaxLights`, `k_max_lights`.
    Constant,
    /// As anything may be named: `maxLights`, `max_lights`, `MaxLights`.
    Loose,
}

/// The contract's constants, by name.
pub(crate) struct SharedNames<'a> {
    exact: HashMap<&'a str, &'a Constant>,
    by_letters: HashMap<String, &'a Constant>,
}

impl<'a> SharedNames<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        // Reversed, so that the first of two declarations is the one that is kept.
        let constants = || contract.constants.iter().rev();
        Self {
            exact: constants().map(|constant| (&*constant.name, constant)).collect(),
            by_letters: constants().map(|constant| (letters(stem(&constant.name).0), constant)).collect(),
        }
    }

    pub fn exact(&self, name: &str) -> Option<&'a Constant> {
        self.exact.get(name).copied()
    }

    /// Whether any word of a text, in code or not, stands for a constant.
    pub fn are_mentioned_in(&self, text: &str) -> bool {
        // Few words have as many letters as a shared name, and counting them is much cheaper than looking them up.
        let lengths: HashSet<usize> = self.by_letters.keys().map(String::len).collect();
        let may_match = |word: &str| lengths.contains(&stem(word).0.bytes().filter(|&byte| byte != b'_').count());
        !self.exact.is_empty() && words(text).any(|word| may_match(word) && self.find(word).is_some())
    }

    /// The constant that `name` stands for.
    pub fn find(&self, name: &str) -> Option<(&'a Constant, Spelling)> {
        if let Some(constant) = self.exact(name) {
            return Some((constant, Spelling::Exact));
        }
        let (words, has_k) = stem(name);
        let constant = *self.by_letters.get(&letters(words))?;
        let shared = stem(&constant.name).0;
        if has_k || !name.contains(char::is_lowercase) {
            Some((constant, Spelling::Constant))
        } else {
            // One word, such as `pi` or `Count`, matches by chance too often.
            let has_hump =
                shared.chars().zip(shared.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
            (shared.contains('_') || has_hump).then_some((constant, Spelling::Loose))
        }
    }
}

/// A name without a prefix such as `k` or `s_`, and whether that prefix marks a constant.
fn stem(name: &str) -> (&str, bool) {
    match name.as_bytes() {
        [b'k' | b'c', b'A'..=b'Z' | b'_', ..] | [b'K', b'_', ..] => (&name[1..], true),
        [b'g' | b's' | b'm', b'A'..=b'Z' | b'_', ..] => (&name[1..], false),
        _ => (name, false),
    }
}

fn letters(name: &str) -> String {
    name.chars().filter(|&c| c != '_').map(|c| c.to_ascii_uppercase()).collect()
}

/// What all spellings of a constant share, unless it is spelt as a variable might be.
pub(crate) fn constant_key(name: &str) -> Option<String> {
    let (words, has_k) = stem(name);
    (has_k || !name.contains(char::is_lowercase)).then(|| letters(words))
}
