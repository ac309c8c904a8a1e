//! `guard.lock`: what was true when the tree was last blessed.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use shaderpact_contract::Contract;

use crate::project::tree::{Digest, Tree, write_atomically};
use crate::read::uses::Counts;
use crate::{Error, Location};

/// Raised only for a change that an earlier release would misread. Every later release reads every earlier version.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lock {
    version: u32,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub uses: Counts,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub modules: BTreeMap<String, Built>,
}

/// A prebuilt module, and the values that went into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Built {
    pub digest: Digest,
    /// Each value as GLSL.
    pub constants: BTreeMap<String, String>,
}

impl Built {
    /// A module that holds the present values of these constants.
    pub fn new<'a>(digest: Digest, names: impl Iterator<Item = &'a String>, contract: &Contract) -> Self {
        let value = |name: &String| Some((name.clone(), contract.constant(name)?.value.to_glsl()));
        Self { digest, constants: names.filter_map(value).collect() }
    }
}

impl Lock {
    pub fn new(uses: Counts, modules: BTreeMap<String, Built>) -> Self {
        Self { version: VERSION, uses, modules }
    }

    /// Reads the lock, if there is one.
    pub fn read(tree: &Tree, name: &str) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let source = match tree.source(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            source => source.map_err(|error| Error::unreadable(name, &error))?,
        };
        let parsed = toml::from_str::<Self>(source.text());
        let version = parsed
            .as_ref()
            .map(|lock| lock.version)
            .or_else(|_| toml::from_str(source.text()).map(|Header { version }| version));
        if let Some(version) = version.ok().filter(|&version| version > VERSION) {
            return Err(Error::in_file(
                name,
                format!("it has version {version}, and this guard reads up to {VERSION}: update the guard"),
            ));
        }
        parsed.map(Some).map_err(|error| {
            let location = error.span().map_or_else(|| Location::file(name), |span| Location::within(&source, span));
            Error::new(location, format!("{}; restore the file, or delete it and run `guard bless`", error.message()))
        })
    }

    pub fn write(&self, tree: &Tree, name: &str) -> Result<(), Error> {
        let body = toml::to_string(self).map_err(|error| Error::in_file(name, error))?;
        let text = format!("# Written by `guard bless`. Commit it, and do not edit it.\n{body}");
        write_atomically(&tree.root.path(name), text.as_bytes()).map_err(|error| Error::unwritable(name, &error))
    }
}
