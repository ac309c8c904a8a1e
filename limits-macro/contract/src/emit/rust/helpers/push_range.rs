/// A block of push constants. Its range has no padding before its first member or after its last.
pub trait PushRange: ::bytemuck::Pod {
    /// The offset of its push-constant range.
    const PUSH_OFFSET: u32;
    /// The size of its push-constant range.
    const PUSH_SIZE: u32;

    /// The bytes to push at [`PUSH_OFFSET`](Self::PUSH_OFFSET).
    fn push_bytes(&self) -> &[u8] {
        &::bytemuck::bytes_of(self)[Self::PUSH_OFFSET as usize..][..Self::PUSH_SIZE as usize]
    }
}

// Imported without a name, the trait stays in scope even if another contract has one of the same name.
pub use self::PushRange as _;
