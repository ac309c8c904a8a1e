/// The members that precede a runtime array in a storage block.
pub trait RuntimeArray: ::bytemuck::Pod {
    /// An element of the array, with any padding.
    ///
    /// A type of `glam` is `Pod` only with that crate's feature `bytemuck`, and most arrays of more than 32 elements
    /// only with `min_const_generics` of `bytemuck`. So only the methods require it.
    type Element;

    /// The bytes of the whole buffer, in two parts. `.concat()` joins them.
    fn bytes_with_elements<'a>(&'a self, elements: &'a [Self::Element]) -> [&'a [u8]; 2]
    where
        Self::Element: ::bytemuck::Pod,
    {
        [::bytemuck::bytes_of(self), ::bytemuck::cast_slice(elements)]
    }

    /// Reads a buffer at any address, with each element that it has room for. Gives nothing if it ends before the array.
    #[must_use]
    fn read_with_elements(bytes: &[u8]) -> Option<(Self, impl ExactSizeIterator<Item = Self::Element>)>
    where
        Self::Element: ::bytemuck::Pod,
    {
        let (head, elements) = bytes.split_at_checked(::core::mem::size_of::<Self>())?;
        let elements = elements.chunks_exact(::core::mem::size_of::<Self::Element>());
        Some((::bytemuck::pod_read_unaligned(head), elements.map(::bytemuck::pod_read_unaligned)))
    }
}

// Imported without a name, the trait stays in scope even if another contract has one of the same name.
pub use self::RuntimeArray as _;
