/// An element of an array, followed by `P` bytes of padding. Make one with `.into()`; it dereferences to its value.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Padded<T, const P: usize>(T, Padding<P>);

impl<T: Copy, const P: usize> Padded<T, P> {
    /// Pads a value with zeros.
    #[must_use]
    pub const fn new(value: T) -> Self {
        Self(value, Padding([0; P]))
    }

    /// The value.
    #[must_use]
    pub const fn get(self) -> T {
        self.0
    }
}

impl<T: Copy, const P: usize> From<T> for Padded<T, P> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T, const P: usize> ::core::ops::Deref for Padded<T, P> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, const P: usize> ::core::ops::DerefMut for Padded<T, P> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: PartialEq, const P: usize> PartialEq for Padded<T, P> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: ::core::fmt::Debug, const P: usize> ::core::fmt::Debug for Padded<T, P> {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        self.0.fmt(f)
    }
}
