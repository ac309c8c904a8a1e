//! What a host file says of its structs, without laying any out. It tells which files are worth reading further.

use serde::{Deserialize, Serialize};
use shaderpact_contract::Source;

use crate::Location;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The name and place of each struct that it seems to define. A search of the text gives no places.
    pub structs: Vec<(String, Location)>,
    /// The last part of the name of each file that it includes.
    pub includes: Vec<String>,
}

impl Outline {
    /// Takes every word that follows one of the keywords, unless its line is a comment.
    pub fn after_keywords(source: &Source, keywords: &[&str]) -> Self {
        /// A generated file may be one line, which must not be searched again for each word.
        const MAX_LINE: usize = 200;
        let text = source.text();
        let name = |(at, keyword): (usize, &str)| {
            let before = &text[text.floor_char_boundary(at.saturating_sub(MAX_LINE))..at];
            before.rsplit('\n').next().filter(|line| !line.trim_start().starts_with("//"))?;
            let rest = text[at + keyword.len()..].strip_prefix(char::is_whitespace)?.trim_start();
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
            Some((name.to_owned(), Location::default()))
        };
        let structs = keywords.iter().flat_map(|keyword| text.match_indices(keyword)).filter_map(name).collect();
        Self { structs, includes: Vec::new() }
    }
}
