/// A GLSL `bool`: four bytes, true unless all are zero. Make one with `.into()`.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Bool32(u32);

impl Bool32 {
    /// Stores 1 or 0.
    #[must_use]
    pub const fn new(value: bool) -> Self {
        Self(value as u32)
    }

    /// The value.
    #[must_use]
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool32 {
    fn from(value: bool) -> Self {
        Self::new(value)
    }
}

impl From<Bool32> for bool {
    fn from(value: Bool32) -> Self {
        value.get()
    }
}

impl PartialEq for Bool32 {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl ::core::fmt::Debug for Bool32 {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        ::core::fmt::Debug::fmt(&self.get(), f)
    }
}

// SAFETY: it is a `u32`, and every value has a meaning.
unsafe impl ::bytemuck::Zeroable for Bool32 {}
unsafe impl ::bytemuck::Pod for Bool32 {}
