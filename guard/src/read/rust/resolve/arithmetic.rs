//! The values of constants, and Rust's arithmetic on them.

use shaderpact_contract::{Scalar, Value};

use super::Resolved;
use crate::read::rust::syntax::Operator;

/// The value of a constant. A number has no type as long as it comes from literals alone. A newtype, a flag or a
/// variant is represented by the number in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Constant {
    Bool(bool),
    Integer(i128, Option<Scalar>),
    Float(f64, Option<Scalar>),
    /// An array or a slice of that length.
    Array(u32),
}

fn bits(scalar: Scalar) -> u32 {
    8 * scalar.size()
}

/// Truncates a number to an integer type, as `as` does.
fn wrap(number: i128, scalar: Scalar) -> i128 {
    let high = number << (128 - bits(scalar));
    if scalar.is_signed() { high >> (128 - bits(scalar)) } else { (high as u128 >> (128 - bits(scalar))) as i128 }
}

/// The least and the greatest value of an integer type.
fn range(scalar: Scalar) -> (i128, i128) {
    let greatest = (1 << (bits(scalar) - u32::from(scalar.is_signed()))) - 1;
    (if scalar.is_signed() { -greatest - 1 } else { 0 }, greatest)
}

fn mismatch<T>() -> Resolved<T> {
    Err("an operation does not fit the types of its operands".to_owned())
}

impl Constant {
    /// An integer literal, which takes the expected type if that is an integer type.
    pub fn literal(number: i128, expected: Option<Scalar>) -> Self {
        Self::Integer(number, expected.filter(|scalar| !scalar.is_float() && *scalar != Scalar::Bool))
    }

    pub fn float_literal(digits: &str, expected: Option<Scalar>) -> Resolved<Self> {
        let scalar = expected.filter(|scalar| scalar.is_float());
        let number = if scalar == Some(Scalar::F32) { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
        number.map(|number| Self::Float(number, scalar)).map_err(|_| format!("`{digits}` is not a number"))
    }

    fn float(number: f64, scalar: Option<Scalar>) -> Self {
        Self::Float(if scalar == Some(Scalar::F32) { f64::from(number as f32) } else { number }, scalar)
    }

    /// The result of an operation, which rustc refuses if it overflows.
    fn checked(number: Option<i128>, scalar: Option<Scalar>) -> Resolved<Self> {
        let fits = |&number: &i128| scalar.is_none_or(|scalar| wrap(number, scalar) == number);
        let number = number.filter(fits).ok_or_else(|| "an operation overflows or divides by zero".to_owned())?;
        Ok(Self::Integer(number, scalar))
    }

    /// An associated constant of a primitive, such as `u32::MAX`.
    pub fn of_primitive(scalar: Scalar, name: &str) -> Option<Self> {
        let float = |single: f32, double: f64| {
            Self::Float(if scalar == Scalar::F32 { single.into() } else { double }, Some(scalar))
        };
        Some(match (scalar, name) {
            (Scalar::Bool | Scalar::F16, _) => return None,
            (Scalar::F32 | Scalar::F64, _) => match name {
                "MAX" => float(f32::MAX, f64::MAX),
                "MIN" => float(f32::MIN, f64::MIN),
                "MIN_POSITIVE" => float(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
                "EPSILON" => float(f32::EPSILON, f64::EPSILON),
                "INFINITY" => float(f32::INFINITY, f64::INFINITY),
                "NEG_INFINITY" => float(f32::NEG_INFINITY, f64::NEG_INFINITY),
                _ => return None,
            },
            (_, "MIN") => Self::Integer(range(scalar).0, Some(scalar)),
            (_, "MAX") => Self::Integer(range(scalar).1, Some(scalar)),
            (_, "BITS") => Self::Integer(bits(scalar).into(), Some(Scalar::U32)),
            _ => return None,
        })
    }

    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Bool(_) => Some(Scalar::Bool),
            Self::Integer(_, scalar) | Self::Float(_, scalar) => scalar,
            Self::Array(_) => None,
        }
    }

    pub fn integer(self) -> Resolved<i128> {
        if let Self::Integer(number, _) = self { Ok(number) } else { Err("a value is not an integer".to_owned()) }
    }

    pub fn to_model(self) -> Option<Value> {
        match self {
            Self::Bool(truth) => Some(Value::Bool(truth)),
            Self::Integer(number, scalar) => scalar.map(|scalar| Value::Int(scalar, wrap(number, scalar))),
            Self::Float(number, scalar) => scalar.map(|scalar| Value::Float(scalar, number)),
            Self::Array(_) => None,
        }
    }

    /// Gives a number that has no type yet the one that is inferred for it.
    pub fn or_of_type(self, inferred: Option<Scalar>) -> Self {
        match (self, inferred) {
            (Self::Integer(number, None), Some(scalar)) => Self::literal(wrap(number, scalar), inferred),
            (Self::Float(number, None), Some(scalar)) if scalar.is_float() => Self::float(number, inferred),
            _ => self,
        }
    }

    pub fn with_default_type(self) -> Self {
        self.or_of_type(Some(if matches!(self, Self::Float(..)) { Scalar::F64 } else { Scalar::I32 }))
    }

    /// Rust's `as`.
    pub fn cast(self, to: Scalar) -> Resolved<Self> {
        Ok(match (self, to) {
            (Self::Array(_), _) | (_, Scalar::Bool | Scalar::F16) => return mismatch(),
            (Self::Bool(truth), _) => Self::literal(truth.into(), Some(to)),
            (Self::Integer(number, _), Scalar::F32) => Self::Float((number as f32).into(), Some(to)),
            (Self::Integer(number, _), Scalar::F64) => Self::Float(number as f64, Some(to)),
            (Self::Integer(number, _), _) => Self::Integer(wrap(number, to), Some(to)),
            (Self::Float(number, _), Scalar::F32 | Scalar::F64) => Self::float(number, Some(to)),
            (Self::Float(number, _), _) => Self::Integer((number as i128).clamp(range(to).0, range(to).1), Some(to)),
        })
    }

    pub fn negate(self) -> Resolved<Self> {
        match self {
            Self::Integer(number, scalar) => Self::checked(number.checked_neg(), scalar),
            Self::Float(number, scalar) => Ok(Self::Float(-number, scalar)),
            _ => mismatch(),
        }
    }

    pub fn not(self) -> Resolved<Self> {
        match self {
            Self::Bool(truth) => Ok(Self::Bool(!truth)),
            Self::Integer(number, scalar) => Ok(Self::Integer(!number, None).or_of_type(scalar)),
            _ => mismatch(),
        }
    }

    pub fn combine(self, operator: Operator, right: Self) -> Resolved<Self> {
        if let (Self::Integer(number, scalar), Operator::ShiftLeft | Operator::ShiftRight) = (self, operator) {
            let distance = right.integer()?;
            let is_in_range = (0..scalar.map_or(64, bits).into()).contains(&distance);
            let shift = || if operator == Operator::ShiftLeft { number << distance } else { number >> distance };
            return Ok(Self::checked(is_in_range.then(shift), None)?.or_of_type(scalar));
        }
        match (self.or_of_type(right.scalar()), operator, right.or_of_type(self.scalar())) {
            (left, Operator::Compare(comparison), right) => {
                let order = match (left, right) {
                    (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(&b)),
                    (Self::Integer(a, _), Self::Integer(b, _)) => Some(a.cmp(&b)),
                    (Self::Float(a, _), Self::Float(b, _)) => a.partial_cmp(&b),
                    _ => None,
                };
                order.map_or_else(mismatch, |order| Ok(Self::Bool(comparison.holds_for(order))))
            }
            (Self::Bool(a), Operator::And, Self::Bool(b)) => Ok(Self::Bool(a & b)),
            (Self::Bool(a), Operator::Or, Self::Bool(b)) => Ok(Self::Bool(a | b)),
            (Self::Bool(a), Operator::Xor, Self::Bool(b)) => Ok(Self::Bool(a ^ b)),
            (Self::Integer(a, scalar), _, Self::Integer(b, _)) => {
                let result = match operator {
                    Operator::Add => a.checked_add(b),
                    Operator::Subtract => a.checked_sub(b),
                    Operator::Multiply => a.checked_mul(b),
                    Operator::Divide => a.checked_div(b),
                    Operator::Remainder => a.checked_rem(b),
                    Operator::And => Some(a & b),
                    Operator::Or => Some(a | b),
                    Operator::Xor => Some(a ^ b),
                    _ => return mismatch(),
                };
                Self::checked(result, scalar)
            }
            // An `f64` has more than twice the digits of an `f32`, so computing in `f64` and then rounding gives the
            // exact `f32` result.
            (Self::Float(a, scalar), _, Self::Float(b, _)) => {
                let result = match operator {
                    Operator::Add => a + b,
                    Operator::Subtract => a - b,
                    Operator::Multiply => a * b,
                    Operator::Divide => a / b,
                    Operator::Remainder => a % b,
                    _ => return mismatch(),
                };
                Ok(Self::float(result, scalar))
            }
            _ => mismatch(),
        }
    }

    /// The `const` methods of numbers, arrays, `NonZero` and flags.
    pub fn method(self, name: &str, arguments: &[Self], usize: Scalar) -> Resolved<Self> {
        let count = |count: u32| Ok(Self::Integer(count.into(), Some(Scalar::U32)));
        match (self, name, arguments) {
            (Self::Array(length), "len", []) => Ok(Self::Integer(length.into(), Some(usize))),
            (Self::Integer(..), "bits" | "get" | "new" | "new_unchecked" | "unwrap", []) => Ok(self),
            (Self::Integer(..), "union", &[other]) => self.combine(Operator::Or, other),
            (Self::Integer(..), "intersection", &[other]) => self.combine(Operator::And, other),
            (Self::Integer(..), "difference", &[other]) => self.combine(Operator::And, other.not()?),
            (Self::Integer(a, Some(scalar)), _, []) => {
                let unsigned = a as u64 & (u64::MAX >> (64 - bits(scalar)));
                match name {
                    "abs" => Self::checked(a.checked_abs(), Some(scalar)),
                    "next_power_of_two" => {
                        Self::checked(unsigned.checked_next_power_of_two().map(i128::from), Some(scalar))
                    }
                    "is_power_of_two" => Ok(Self::Bool(unsigned.is_power_of_two())),
                    "ilog2" if a > 0 => count(a.ilog2()),
                    "count_ones" => count(unsigned.count_ones()),
                    "trailing_zeros" => count(unsigned.trailing_zeros().min(bits(scalar))),
                    "leading_zeros" => count(unsigned.leading_zeros() - (64 - bits(scalar))),
                    _ => Err(format!("the method `{name}` is not evaluated")),
                }
            }
            (Self::Integer(a, Some(scalar)), _, &[Self::Integer(b, _)]) => {
                let (least, greatest) = range(scalar);
                let quotient = a.checked_add(b.saturating_sub(1)).and_then(|sum| sum.checked_div(b));
                let result = match name {
                    "pow" => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
                    "div_ceil" => quotient,
                    "next_multiple_of" => quotient.and_then(|quotient| quotient.checked_mul(b)),
                    "saturating_add" => Some(a.saturating_add(b).clamp(least, greatest)),
                    "saturating_sub" => Some(a.saturating_sub(b).clamp(least, greatest)),
                    "wrapping_add" => Some(wrap(a.wrapping_add(b), scalar)),
                    "wrapping_sub" => Some(wrap(a.wrapping_sub(b), scalar)),
                    "wrapping_mul" => Some(wrap(a.wrapping_mul(b), scalar)),
                    _ => return Err(format!("the method `{name}` is not evaluated")),
                };
                Self::checked(result, Some(scalar))
            }
            (Self::Float(a, scalar), "abs", []) => Ok(Self::Float(a.abs(), scalar)),
            (Self::Float(a, scalar), "recip", []) => Ok(Self::float(a.recip(), scalar)),
            (Self::Float(a, Some(Scalar::F32)), "to_radians", []) => {
                Ok(Self::Float((a as f32).to_radians().into(), self.scalar()))
            }
            (Self::Float(a, Some(Scalar::F64)), "to_radians", []) => Ok(Self::Float(a.to_radians(), self.scalar())),
            (Self::Float(a, scalar), "min", &[Self::Float(b, _)]) => Ok(Self::float(a.min(b), scalar)),
            (Self::Float(a, scalar), "max", &[Self::Float(b, _)]) => Ok(Self::float(a.max(b), scalar)),
            _ => Err(format!("the method `{name}` is not evaluated")),
        }
    }
}
