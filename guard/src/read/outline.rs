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
    /// Takes every word that follows one of the keywords, even in a comment or a string.
    pub fn after_keywords(source: &Source, keywords: &[&str]) -> Self {
        let text = source.text();
        let name = |(at, keyword): (usize, &str)| {
            let rest = text[at + keyword.len()..].strip_prefix(char::is_whitespace)?.trim_start();
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
            Some((name.to_owned(), Location::default()))
        };
        let structs = keywords.iter().flat_map(|keyword| text.match_indices(keyword)).filter_map(name).collect();
        Self { structs, includes: Vec::new() }
    }
}
