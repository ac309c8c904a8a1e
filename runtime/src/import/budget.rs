//! A cap on memory, in proportion to the input, so that a small file cannot ask for the whole machine.

use std::sync::atomic::{AtomicU64, Ordering};

use super::refuse_unless;
use crate::Result;

const MIB: u64 = 1 << 20;
const CEILING: u64 = 8192 * MIB;

pub struct Budget {
    what: &'static str,
    limit: u64,
    spent: AtomicU64,
}

impl Budget {
    /// For vertices, keyframes and nodes, from the size of the file and its buffers.
    pub fn for_data(stored: usize) -> Self {
        Self::new("vertices, keyframes and nodes", 256 * MIB + 64 * stored as u64)
    }

    /// For pixels, from the size of the encoded images. The base is one image of the largest size.
    pub fn for_images(stored: usize) -> Self {
        Self::new("images", 1024 * MIB + 256 * stored as u64)
    }

    fn new(what: &'static str, limit: u64) -> Self {
        Self { what, limit: limit.min(CEILING), spent: AtomicU64::new(0) }
    }

    /// To be called before `count` things of `size` bytes are allocated.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.could_hold(count, size)?;
        let bytes = count as u64 * size as u64;
        self.check(count, self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// The bytes that may still be spent.
    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    /// Whether that many things would fit if nothing else were spent.
    pub fn could_hold(&self, count: usize, size: usize) -> Result<()> {
        self.check(count, (count as u64).saturating_mul(size as u64))
    }

    fn check(&self, count: usize, total: u64) -> Result<()> {
        let within = total <= self.limit;
        let what = self.what;
        let limit = self.limit / MIB;
        refuse_unless!(
            within,
            TooLarge,
            "with a count of {count}, the {what} exceed {limit} MiB, the limit for a file of this size"
        );
        Ok(())
    }
}
