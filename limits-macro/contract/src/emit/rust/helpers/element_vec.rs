// encase needs an allocator too, so this asks nothing more of a `no_std` crate.
extern crate alloc;

/// The elements of a runtime array.
pub type ElementVec<T> = alloc::vec::Vec<T>;
