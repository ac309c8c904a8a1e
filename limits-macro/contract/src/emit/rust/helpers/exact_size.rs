/// The size that a shader declares for a block.
pub trait ExactSize {
    /// Where the last member ends, or the runtime array starts. `SIZE` also counts the padding after that.
    const EXACT_SIZE: usize;
}

// Imported without a name, the trait stays in scope even if another contract has one of the same name.
pub use self::ExactSize as _;
