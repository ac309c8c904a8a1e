impl<T: Copy, const C: usize, const R: usize, const P: usize> ColumnMajor<T, C, R, P> {
    /// Takes the columns, as `.into()` does outside a constant.
    #[must_use]
    pub const fn from_columns(columns: [[T; R]; C]) -> Self {
        let mut stored = [Padded::new(columns[0]); C];
        let mut column = 0;
        while column < C {
            stored[column].0 = columns[column];
            column += 1;
        }
        Self(stored)
    }
}

impl<T: Copy, const C: usize, const R: usize, const P: usize> RowMajor<T, C, R, P> {
    /// Takes the columns, as `.into()` does outside a constant.
    #[must_use]
    pub const fn from_columns(columns: [[T; R]; C]) -> Self {
        let mut stored = [Padded::new([columns[0][0]; C]); R];
        let mut at = 0;
        while at < C * R {
            stored[at % R].0[at / R] = columns[at / R][at % R];
            at += 1;
        }
        Self(stored)
    }
}
