//! Caches what has been read of the host, for the next check and for each mutant of `guard mutate`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::binaries::BinaryReading;
use super::sources::SourceReading;
use crate::project::cache;
use crate::project::tree::Digest;

const FILE: &str = "host";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Readings {
    /// What was read from sources, with a digest of the names that were looked for.
    pub sources: Option<(Digest, Arc<SourceReading>)>,
    pub binaries: HashMap<String, Arc<BinaryReading>>,
    #[serde(skip)]
    pub has_changed: bool,
}

/// Each reading records what it depends on, so the clones of a project may share one cache.
#[derive(Clone, Default)]
pub(crate) struct HostCache(Arc<Mutex<Readings>>);

impl HostCache {
    pub(super) fn readings(&self) -> MutexGuard<'_, Readings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn load(&self, folder: &Path) {
        *self.readings() = cache::load(folder, FILE).unwrap_or_default();
    }

    pub fn save(&self, folder: &Path) {
        let readings = self.readings();
        if readings.has_changed {
            cache::store(folder, FILE, &*readings);
        }
    }
}
