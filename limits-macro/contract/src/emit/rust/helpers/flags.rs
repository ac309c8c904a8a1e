impl NAME {
    /// No flag.
    #[must_use]
    pub const fn empty() -> Self {
        Self(0)
    }

    /// Every named flag.
    #[must_use]
    pub const fn all() -> Self {
        Self(ALL_BITS)
    }

    /// Whether no bit is set.
    #[must_use]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether every bit of `other` is set.
    #[must_use]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any bit of `other` is set.
    #[must_use]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The bits of both, as `|` gives them outside a constant.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Sets or clears the bits of `other`.
    pub const fn set(&mut self, other: Self, on: bool) {
        self.0 = if on { self.0 | other.0 } else { self.0 & !other.0 };
    }
}

impl ::core::ops::BitOr for NAME {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl ::core::ops::BitOrAssign for NAME {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl ::core::ops::BitAnd for NAME {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl ::core::ops::BitAndAssign for NAME {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl ::core::ops::BitXor for NAME {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl ::core::ops::BitXorAssign for NAME {
    fn bitxor_assign(&mut self, other: Self) {
        self.0 ^= other.0;
    }
}

impl ::core::ops::Not for NAME {
    type Output = Self;

    /// Inverts every bit, so that `a & !b` keeps the bits of `a` that have no name.
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl ::core::fmt::Debug for NAME {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        let mut rest = *self;
        let mut separator = "";
        for &(name, flag) in Self::named() {
            if self.contains(flag) && rest.intersects(flag) {
                ::core::write!(f, "{separator}{name}")?;
                rest &= !flag;
                separator = " | ";
            }
        }
        if rest.is_empty() && !self.is_empty() {
            return ::core::result::Result::Ok(());
        }
        ::core::write!(f, "{separator}{:#x}", rest.0)
    }
}
