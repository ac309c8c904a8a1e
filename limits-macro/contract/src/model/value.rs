//! The values of constants.

use std::fmt;

use crate::Scalar;

/// A scalar with its GLSL type. It displays as a plain number, `true` or `false`.
///
/// ```
/// # use shaderpact_contract::*;
/// let value = Value::Int(Scalar::U32, 8);
/// assert_eq!([value.to_string(), value.to_glsl()], ["8", "8u"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An integer of the given type, within that type's range.
    Int(Scalar, i128),
    /// A floating-point number of the given type. It keeps double precision until it is stored, as in glslang.
    Float(Scalar, f64),
}

impl Value {
    /// The GLSL type.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(scalar, _) | Self::Float(scalar, _) => scalar,
        }
    }

    /// The number, if it is an integer.
    pub fn as_integer(self) -> Option<i128> {
        if let Self::Int(_, number) = self { Some(number) } else { None }
    }

    /// The value as a module stores it: a floating-point number is cut to the precision of its type.
    pub fn stored(self) -> Self {
        match self {
            Self::Float(Scalar::F32, number) => Self::Float(Scalar::F32, f64::from(number as f32)),
            Self::Float(Scalar::F16, number) => {
                // glslang rounds to `float`, and from there toward zero.
                let single = number as f32;
                let half = match single.abs() {
                    65536.0.. => f32::INFINITY.copysign(single),
                    tiny if tiny < 1.0 / 16384.0 => (single * 16777216.0).trunc() / 16777216.0,
                    _ => f32::from_bits(single.to_bits() & !0x1fff),
                };
                Self::Float(Scalar::F16, half.into())
            }
            exact => exact,
        }
    }

    /// The value as a GLSL expression of the same type, such as `8u` or `0.5`.
    pub fn to_glsl(self) -> String {
        let text = match self {
            Self::Bool(truth) => return truth.to_string(),
            Self::Int(scalar @ (Scalar::I8 | Scalar::U8), number) => {
                return format!("{}({number})", scalar.glsl_name());
            }
            Self::Int(_, number) => number.to_string(),
            Self::Float(_, number) if number.is_infinite() => format!("{:?}e999", number.signum()),
            Self::Float(_, number) => format!("{number:?}"),
        };
        let text = text + self.scalar().literal_suffix();
        if text.starts_with('-') { format!("({text})") } else { text }
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Int(Scalar::I32, number.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stored() {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(_, number) => write!(f, "{number}"),
            Self::Float(Scalar::F64, number) => write!(f, "{number:?}"),
            Self::Float(_, number) => write!(f, "{:?}", number as f32),
        }
    }
}
