/// A matrix of `C` columns and `R` rows, with `P` bytes of padding after each column. Make one with `.into()`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnMajor<T, const C: usize, const R: usize, const P: usize>([Padded<[T; R], P>; C]);

impl<T: Copy, const C: usize, const R: usize, const P: usize> ColumnMajor<T, C, R, P> {
    /// The columns.
    #[must_use]
    pub fn columns(self) -> [[T; R]; C] {
        self.0.map(Padded::get)
    }
}

impl<T: Copy, const C: usize, const R: usize, const P: usize> From<[[T; R]; C]> for ColumnMajor<T, C, R, P> {
    /// Takes the columns.
    fn from(columns: [[T; R]; C]) -> Self {
        Self(columns.map(Padded::new))
    }
}
