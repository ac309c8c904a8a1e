//! Reads WGSL and WESL.
//!
//! A [`Linker`] makes one text of a file and its imports, whether they are written as in WESL, naga_oil or vello. It
//! works on tokens, so that every byte of that text leads back to the user's files. naga does all the rest.

mod comments;
mod composites;
mod conditions;
mod constants;
mod contract;
mod declaration;
mod directives;
mod imports;
mod link;
mod locate_error;
mod overrides;
mod resolve;
mod resources;
mod search;
mod token;
mod types;

use std::path::Path;

pub use self::conditions::Fault;
pub use self::contract::{Complaint, compile};
pub use self::link::{Item, Keep, Linked, Linker};
pub use self::overrides::Override;
pub use self::search::Catalog;
use crate::load::has_extension;
use crate::{Source, TokenKind};

/// How deep imports, their lists and conditions may be nested.
const MAX_DEPTH: usize = 64;

/// Whether a file has an entry point, under any conditions.
pub fn has_entry_point(source: &Source) -> bool {
    attributes(source).any(|(name, _)| declaration::STAGES.contains(&name))
}

/// The offset of each `@binding` and each stage attribute in a file, under any conditions.
fn interface_offsets(source: &Source) -> impl Iterator<Item = usize> {
    attributes(source).filter(|(name, _)| *name == "binding" || declaration::STAGES.contains(name)).map(|(_, at)| at)
}

/// The name and the offset of each attribute.
fn attributes(source: &Source) -> impl Iterator<Item = (&str, usize)> {
    let code = token::lex(source.text()).filter(|(kind, _)| !matches!(kind, TokenKind::Comment | TokenKind::Newline));
    let mut previous = "";
    code.filter_map(move |(_, bytes)| {
        let word = &source.text()[bytes.clone()];
        (std::mem::replace(&mut previous, word) == "@").then_some((word, bytes.start))
    })
}

fn is_wesl(path: &Path) -> bool {
    has_extension(path, "wesl")
}
