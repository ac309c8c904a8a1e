//! The types of single numbers.

/// A GLSL scalar type.
///
/// ```
/// # use shaderpact_contract::*;
/// assert_eq!((Scalar::F16.glsl_name(), Scalar::F16.size()), ("float16_t", 2));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scalar {
    /// `bool`, which a block stores as a `uint`.
    Bool,
    /// `int8_t`.
    I8,
    /// `uint8_t`.
    U8,
    /// `int16_t`.
    I16,
    /// `uint16_t`.
    U16,
    /// `int`.
    I32,
    /// `uint`.
    U32,
    /// `int64_t`.
    I64,
    /// `uint64_t`.
    U64,
    /// `float16_t`.
    F16,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

/// How GLSL spells a scalar type.
struct Spellings {
    name: &'static str,
    vector_prefix: &'static str,
    literal_suffix: &'static str,
}

impl Scalar {
    pub(crate) const ALL: [Self; 12] = {
        use Scalar::*;
        [F32, I32, U32, Bool, F64, F16, I8, U8, I16, U16, I64, U64]
    };

    /// The size, which is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is an integer type.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    /// Whether it is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The name in GLSL.
    pub fn glsl_name(self) -> &'static str {
        self.spellings().name
    }

    pub(crate) fn vector_prefix(self) -> &'static str {
        self.spellings().vector_prefix
    }

    pub(crate) fn literal_suffix(self) -> &'static str {
        self.spellings().literal_suffix
    }

    fn spellings(self) -> Spellings {
        let [name, vector_prefix, literal_suffix] = match self {
            Self::Bool => ["bool", "b", ""],
            Self::I8 => ["int8_t", "i8", ""],
            Self::U8 => ["uint8_t", "u8", ""],
            Self::I16 => ["int16_t", "i16", "s"],
            Self::U16 => ["uint16_t", "u16", "us"],
            Self::I32 => ["int", "i", ""],
            Self::U32 => ["uint", "u", "u"],
            Self::I64 => ["int64_t", "i64", "l"],
            Self::U64 => ["uint64_t", "u64", "ul"],
            Self::F16 => ["float16_t", "f16", "hf"],
            Self::F32 => ["float", "", ""],
            Self::F64 => ["double", "d", "lf"],
        };
        Spellings { name, vector_prefix, literal_suffix }
    }
}
