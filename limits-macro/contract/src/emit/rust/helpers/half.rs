/// A GLSL `float16_t`, as its bits. Make one from an `f32` with `.into()`.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Half(pub u16);

impl Half {
    /// The nearest half-precision number. A tie goes to the even one.
    #[must_use]
    pub const fn new(value: f32) -> Self {
        let sign = (value.to_bits() >> 16) & 0x8000;
        let size = value.to_bits() & 0x7fff_ffff;
        let bits = if value.is_nan() {
            0x7e00
        } else if size >= 65520_f32.to_bits() {
            0x7c00
        } else if size < 0x3880_0000 {
            // Subnormal: next to 0.5, an `f32` is rounded to the same step of 2^-24.
            (f32::from_bits(size) + 0.5).to_bits() - 0.5_f32.to_bits()
        } else {
            (size - (112 << 23) + 0xfff + ((size >> 13) & 1)) >> 13
        };
        Self((sign | bits) as u16)
    }

    /// The value, exactly.
    #[must_use]
    pub const fn get(self) -> f32 {
        let sign = (self.0 as u32 & 0x8000) << 16;
        let size = self.0 as u32 & 0x7fff;
        let bits = match size >> 10 {
            0 => (size as f32 / 16_777_216.0).to_bits(),
            31 => (size << 13) | 0x7f80_0000,
            _ => (size << 13) + (112 << 23),
        };
        f32::from_bits(sign | bits)
    }
}

impl From<f32> for Half {
    fn from(value: f32) -> Self {
        Self::new(value)
    }
}

impl From<Half> for f32 {
    fn from(value: Half) -> Self {
        value.get()
    }
}

impl PartialEq for Half {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl ::core::fmt::Debug for Half {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        ::core::fmt::Debug::fmt(&self.get(), f)
    }
}

// SAFETY: it is a `u16`, and every value has a meaning.
unsafe impl ::bytemuck::Zeroable for Half {}
unsafe impl ::bytemuck::Pod for Half {}
