//! The patterns under `exclude`.

use std::collections::BTreeSet;

use glob::Pattern;

use super::variants::matches;

/// `guard init` may list hundreds of single files, so plain names are kept in a set and only patterns are tried in
/// turn.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusions {
    names: BTreeSet<String>,
    patterns: Vec<Pattern>,
}

impl Exclusions {
    pub fn push(&mut self, pattern: Pattern) {
        match pattern.as_str().contains(['*', '?', '[']) {
            true => self.patterns.push(pattern),
            false => _ = self.names.insert(pattern.as_str().to_owned()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.patterns.is_empty()
    }

    /// Whether this exact name is excluded. The folders that hold it are not looked at.
    pub fn matches(&self, name: &str) -> bool {
        self.names.contains(name) || self.patterns.iter().any(|pattern| matches(pattern, name))
    }

    /// Whether a build such as `sum.comp#wide` is excluded on its own, and not with its whole file.
    pub fn matches_build(&self, name: &str) -> bool {
        self.names.contains(name)
            || self.patterns.iter().any(|pattern| pattern.as_str().contains('#') && matches(pattern, name))
    }
}

impl FromIterator<Pattern> for Exclusions {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        let mut exclusions = Self::default();
        patterns.into_iter().for_each(|pattern| exclusions.push(pattern));
        exclusions
    }
}
