/// A matrix of `C` columns and `R` rows, stored row by row with `P` bytes of padding after each. Make one with
/// `.into()`, which transposes: `m[c][r]` is the same number on both sides.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowMajor<T, const C: usize, const R: usize, const P: usize>([Padded<[T; C], P>; R]);

impl<T: Copy, const C: usize, const R: usize, const P: usize> RowMajor<T, C, R, P> {
    /// The columns.
    #[must_use]
    pub fn columns(self) -> [[T; R]; C] {
        ::core::array::from_fn(|column| self.0.map(|row| row[column]))
    }
}

impl<T: Copy, const C: usize, const R: usize, const P: usize> From<[[T; R]; C]> for RowMajor<T, C, R, P> {
    /// Takes the columns.
    fn from(columns: [[T; R]; C]) -> Self {
        Self(::core::array::from_fn(|row| Padded::new(columns.map(|column| column[row]))))
    }
}
