impl NAME {
    /// The first name that this value has.
    #[must_use]
    pub fn name(self) -> ::core::option::Option<&'static str> {
        Self::named().iter().find(|named| named.1 == self).map(|named| named.0)
    }
}

impl ::core::fmt::Debug for NAME {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        match self.name() {
            ::core::option::Option::Some(name) => f.write_str(name),
            ::core::option::Option::None => f.debug_tuple("NAME").field(&self.0).finish(),
        }
    }
}
