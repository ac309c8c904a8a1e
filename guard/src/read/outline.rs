//! The names of a host file's structs, without their layouts. They tell which files are worth reading in full.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shaderpact_contract::Source;

use super::token::is_in_word;
use crate::Location;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The name and place of each struct that the file seems to define. [`Self::after_keywords`] leaves the places
    /// empty.
    pub structs: Vec<(String, Location)>,
    /// The tag behind each name that is declared as in `typedef struct camera_s { … } Camera;`.
    pub tags: BTreeMap<String, String>,
    /// The name of each file that it includes, without its folders.
    pub includes: Vec<String>,
}

impl Outline {
    /// Takes every word that follows one of the keywords, unless its line is a comment.
    pub fn after_keywords(source: &Source, keywords: &[&str]) -> Self {
        /// How far back the start of a line is sought. A generated file may be a single line.
        const MAX_LINE: usize = 200;
        let text = source.text();
        let name = |(at, keyword): (usize, &str)| {
            let before = &text[text.floor_char_boundary(at.saturating_sub(MAX_LINE))..at];
            before.rsplit('\n').next().filter(|line| !line.trim_start().starts_with("//"))?;
            let rest = text[at + keyword.len()..].strip_prefix(char::is_whitespace)?.trim_start();
            let name = rest.split(|c| !is_in_word(c)).next()?;
            Some((name.to_owned(), Location::default()))
        };
        let structs = keywords.iter().flat_map(|keyword| text.match_indices(keyword)).filter_map(name).collect();
        Self { structs, ..Self::default() }
    }
}
