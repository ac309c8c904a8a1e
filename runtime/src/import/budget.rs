//! A limit on decoded memory in proportion to the input's size, so that a small file cannot exhaust the machine.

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
    /// The budget for vertices, keyframes and nodes. `stored` is the size of the file and its buffers.
    pub fn for_data(stored: usize) -> Self {
        Self::new("vertices, keyframes and nodes", 256 * MIB + 64 * stored as u64)
    }

    /// The budget for pixels. `stored` is the size of the encoded images. One image of the largest size always fits.
    pub fn for_images(stored: usize) -> Self {
        Self::new("images", 1024 * MIB + 256 * stored as u64)
    }

    fn new(what: &'static str, limit: u64) -> Self {
        Self { what, limit: limit.min(CEILING), spent: AtomicU64::new(0) }
    }

    /// Charges the budget. Call it before allocating `count` elements of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.could_hold(count, size)?;
        let bytes = count as u64 * size as u64;
        self.check(count, self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// The bytes that may still be spent.
    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    /// Checks that the elements would fit in an unspent budget, without charging it.
    pub fn could_hold(&self, count: usize, size: usize) -> Result<()> {
        self.check(count, (count as u64).saturating_mul(size as u64))
    }

    fn check(&self, count: usize, total: u64) -> Result<()> {
        let what = self.what;
        let limit = self.limit / MIB;
        refuse_unless!(
            total <= self.limit,
            TooLarge,
            "with a count of {count}, the {what} exceed {limit} MiB, the limit for a file of this size"
        );
        Ok(())
    }
}
