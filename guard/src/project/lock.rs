//! `guard.lock`: what was true when the tree was last blessed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Source};

use super::contexts::{self, AllContexts};
use crate::paths::name_of;
use crate::project::tree::{Digest, Tree};
use crate::read::uses::Counts;
use crate::{Error, Location, OutputFile};

/// Raised only for a change that an earlier release would misread. Every later release reads every earlier version.
const VERSION: u32 = 2;

// The lines that open the sections of a merge conflict, and the one that ends it.
const OURS: &str = "<<<<<<<";
const BASE: &str = "|||||||";
const THEIRS: &str = "=======";
const END: &str = ">>>>>>>";

/// By file, the identity of each thing that may stay unverified.
pub(crate) type Accepted = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lock {
    version: u32,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub uses: Counts,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub modules: BTreeMap<String, ModuleRecord>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unverified: Accepted,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub contexts: AllContexts,
}

/// A prebuilt module, and what went into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModuleRecord {
    pub digest: Digest,
    /// A digest of the tokens of its source, if that was known. Version 1 did not have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Digest>,
    /// Whether the guard's own compiler produced exactly its code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reproduced: bool,
    /// Whether it differed from its source, and was approved by name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
    /// The value, as GLSL, of each shared constant that its source used.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, String>,
}

impl ModuleRecord {
    /// The present values of these constants.
    pub fn values<'a>(names: impl Iterator<Item = &'a String>, contract: &Contract) -> BTreeMap<String, String> {
        names.filter_map(|name| Some((name.clone(), contract.constant(name)?.value.to_glsl()))).collect()
    }
}

impl Lock {
    pub fn new(
        uses: Counts,
        contexts: AllContexts,
        modules: BTreeMap<String, ModuleRecord>,
        unverified: Accepted,
    ) -> Self {
        Self { version: VERSION, uses, modules, unverified, contexts }
    }

    /// Whether it lists all that was unverified, which version 1 did not.
    pub fn records_unverified(&self) -> bool {
        self.version >= 2
    }

    /// Reads the lock, if there is one.
    pub fn read(tree: &Tree, name: &str) -> Result<Option<Self>, Error> {
        let Some(source) = source(tree, name)? else { return Ok(None) };
        match source.text().lines().position(|line| line.starts_with(OURS)) {
            None => Self::parse(&source).map(Some),
            Some(line) => Err(Error::new(
                Location::line(name, line as u32 + 1),
                "the lock has a merge conflict; leave it as it is and run `guard bless`, which merges both sides",
            )),
        }
    }

    /// Reads the lock, and merges the two sides of any conflict so that the result demands all that either side does.
    ///
    /// Of two records for one module, the one with the higher `strictness` is kept.
    pub fn read_merged(tree: &Tree, name: &str, strictness: impl Fn(&str, &ModuleRecord) -> u8) -> Result<Self, Error> {
        let Some(source) = source(tree, name)? else { return Ok(Self::default()) };
        let [ours, theirs] = [OURS, THEIRS].map(|marker| Self::parse(&Source::new(name, side(source.text(), marker))));
        let mut merged = ours?;
        let theirs = theirs?;
        raise(&mut merged.uses, theirs.uses);
        contexts::merge(&mut merged.contexts, theirs.contexts);
        for (file, record) in theirs.modules {
            if merged.modules.get(&file).is_none_or(|own| strictness(&file, own) < strictness(&file, &record)) {
                merged.modules.insert(file, record);
            }
        }
        for (file, identities) in theirs.unverified {
            merged.unverified.entry(file).or_default().extend(identities);
        }
        Ok(merged)
    }

    fn parse(source: &Source) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let name = name_of(source);
        let parsed = toml::from_str::<Self>(source.text());
        // A newer lock may not parse, and its version then tells why.
        let version = match &parsed {
            Ok(lock) => Ok(lock.version),
            Err(_) => toml::from_str(source.text()).map(|Header { version }| version),
        };
        if let Some(version) = version.ok().filter(|&version| version > VERSION) {
            let message = format!("it has version {version}, and this guard reads up to {VERSION}: update the guard");
            return Err(Error::in_file(name, message));
        }
        parsed.map_err(|error| {
            let location = error.span().map_or_else(|| Location::file(name), |span| Location::within(source, span));
            Error::new(location, format!("{}; restore the file from version control", error.message()))
        })
    }

    pub fn write(&self, tree: &Tree, name: &str) -> Result<(), Error> {
        let body = toml::to_string_pretty(self).map_err(|error| Error::in_file(name, error))?;
        let text = format!("# Written by `guard bless`. Commit it, and do not edit it.\n{body}");
        OutputFile::replace(&tree.root.path(name))
            .and_then(|file| file.write(text.as_bytes()))
            .map_err(|error| Error::unwritable(name, &error))
    }
}

/// Merges `more` into `counts`, keeping the higher of two counts for one key.
pub(super) fn raise(counts: &mut Counts, more: Counts) {
    for (key, more) in more {
        let own = counts.entry(key).or_default();
        for (name, count) in more {
            own.entry(name).and_modify(|own| *own = count.max(*own)).or_insert(count);
        }
    }
}

fn source(tree: &Tree, name: &str) -> Result<Option<Arc<Source>>, Error> {
    match tree.source(name) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        source => source.map(Some).map_err(|error| Error::unreadable(name, &error)),
    }
}

/// The text with every conflict resolved for the side that `marker` opens. Each line keeps its number.
fn side(text: &str, marker: &str) -> String {
    let mut section = END;
    let mut kept = String::new();
    for line in text.lines() {
        match [OURS, BASE, THEIRS, END].into_iter().find(|marker| line.starts_with(marker)) {
            Some(next) => section = next,
            None if section == END || section == marker => kept.push_str(line),
            None => {}
        }
        kept.push('\n');
    }
    kept
}
