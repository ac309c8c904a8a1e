impl ::core::convert::From<NAME> for INTEGER {
    fn from(value: NAME) -> Self {
        value.0
    }
}

// SAFETY: it is an integer, and may have any value.
unsafe impl ::bytemuck::Zeroable for NAME {}
unsafe impl ::bytemuck::Pod for NAME {}
