//! Memory-mapped files, whose pages are released during reading so that a large binary takes little memory.

use std::fs::File;
use std::io::{self, Write};
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use memmap2::Mmap;

use super::Result;

/// How many bytes are read between two releases.
const RELEASE_INTERVAL: usize = 32 << 20;

/// Generated data larger than this goes to a temporary file, whose pages can be released.
pub const MAX_IN_MEMORY: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub enum Bytes<'a> {
    Borrowed(&'a [u8]),
    Owned(Vec<u8>),
    Mapped(Arc<Mmap>, Range<usize>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Owned(bytes) => bytes,
            Self::Mapped(map, range) => &map[range.clone()],
        }
    }
}

impl Bytes<'_> {
    pub fn into_vec(self) -> Vec<u8> {
        if let Self::Owned(bytes) = self { bytes } else { self.to_vec() }
    }
}

/// The mappings of one search.
#[derive(Debug, Default)]
pub struct Mappings {
    live: Mutex<Vec<Weak<Mmap>>>,
    bytes_read: AtomicUsize,
}

impl Mappings {
    #[expect(unsafe_code, reason = "no safe call maps a file")]
    pub fn map(&self, file: &File) -> io::Result<Arc<Mmap>> {
        // SAFETY: The mapping is read-only, and every parser checks its bounds against a length that cannot change.
        // Like a linker, we rely on the build not rewriting its output while we read it.
        let map = Arc::new(unsafe { Mmap::map(file)? });
        let mut live = self.live.lock().expect("no reader panics");
        live.retain(|map| map.strong_count() > 0);
        live.push(Arc::downgrade(&map));
        Ok(map)
    }

    /// Collects the `size` bytes that `write` produces, in memory or in a temporary file.
    pub fn collect_bytes(&self, size: u64, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Bytes<'static>> {
        if size <= MAX_IN_MEMORY {
            let mut bytes = Vec::with_capacity(size as usize);
            write(&mut bytes)?;
            return Ok(Bytes::Owned(bytes));
        }
        let mut file = tempfile::tempfile()?;
        write(&mut file)?;
        let map = self.map(&file)?;
        Ok(Bytes::Mapped(map.clone(), 0..map.len()))
    }

    /// Records that some mapped bytes were read. After every [`RELEASE_INTERVAL`], it releases the pages of all
    /// mappings.
    pub fn record_read(&self, bytes: usize) {
        let before = self.bytes_read.fetch_add(bytes, Ordering::Relaxed);
        if before % RELEASE_INTERVAL + bytes >= RELEASE_INTERVAL {
            self.live.lock().expect("no reader panics").iter().filter_map(Weak::upgrade).for_each(|map| release(&map));
        }
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call releases pages")]
fn release(map: &Mmap) {
    // SAFETY: The mapping is shared and never written, so a page that is touched again comes back with the same bytes.
    // A refusal costs only memory.
    let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}

/// Windows trims clean pages from the working set by itself.
#[cfg(not(unix))]
fn release(_: &Mmap) {}
