// Padding takes no part in a comparison or a hash, as it takes none in `==`.
impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize> Eq for Padding<N> {}

impl<const N: usize> PartialOrd for Padding<N> {
    fn partial_cmp(&self, other: &Self) -> Option<::core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<const N: usize> Ord for Padding<N> {
    fn cmp(&self, _: &Self) -> ::core::cmp::Ordering {
        ::core::cmp::Ordering::Equal
    }
}

impl<const N: usize> ::core::hash::Hash for Padding<N> {
    fn hash<H: ::core::hash::Hasher>(&self, _: &mut H) {}
}

impl<T: Copy + Eq, const P: usize> Eq for Padded<T, P> {}

impl<T: Copy + PartialOrd, const P: usize> PartialOrd for Padded<T, P> {
    fn partial_cmp(&self, other: &Self) -> Option<::core::cmp::Ordering> {
        self.get().partial_cmp(&other.get())
    }
}

impl<T: Copy + Ord, const P: usize> Ord for Padded<T, P> {
    fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
        self.get().cmp(&other.get())
    }
}

impl<T: Copy + ::core::hash::Hash, const P: usize> ::core::hash::Hash for Padded<T, P> {
    fn hash<H: ::core::hash::Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl Eq for Bool32 {}

impl PartialOrd for Bool32 {
    fn partial_cmp(&self, other: &Self) -> Option<::core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Bool32 {
    fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
        self.get().cmp(&other.get())
    }
}

impl ::core::hash::Hash for Bool32 {
    fn hash<H: ::core::hash::Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}
