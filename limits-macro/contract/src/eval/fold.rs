//! Conversions and operators on scalars.

use crate::{Scalar, Value};

/// Keeps the low bits, as GLSL's integer arithmetic does.
pub(super) fn wrap(scalar: Scalar, number: i128) -> Value {
    let unused = 128 - 8 * scalar.size();
    let high = number << unused;
    Value::Int(scalar, if scalar.is_signed() { high >> unused } else { (high as u128 >> unused) as i128 })
}

/// Whether GLSL has an implicit conversion from `from` to `to`.
pub(super) fn promotes(from: Scalar, to: Scalar) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Scalar::Bool, _) | (_, Scalar::Bool) => false,
        _ if from.is_float() => to.is_float() && to.size() > from.size(),
        _ if to.is_float() => to.size() >= from.size(),
        _ => to.size() > from.size() || to.size() == from.size() && from.is_signed(),
    }
}

/// The type to which two operands are converted.
pub(super) fn common_type(a: Scalar, b: Scalar) -> Result<Scalar, String> {
    match (promotes(a, b), promotes(b, a)) {
        (true, _) => Ok(b),
        (_, true) => Ok(a),
        _ => Err(format!("`{}` and `{}` have no common type", a.glsl_name(), b.glsl_name())),
    }
}

pub(super) fn to_float(value: Value) -> f64 {
    match value {
        Value::Bool(truth) => f64::from(truth),
        Value::Int(_, number) => number as f64,
        Value::Float(_, number) => number,
    }
}

/// Folds operations on constants. Its errors are misuses of types.
///
/// An undefined result is only recorded. It does no harm in a branch that is not taken, where its type still counts.
#[derive(Default)]
pub(super) struct ConstantFolder {
    /// The message for the first undefined result.
    pub undefined: Option<String>,
}

impl ConstantFolder {
    /// Records that `what` is undefined, and gives a zero in its place.
    pub fn undefined(&mut self, scalar: Scalar, what: String) -> Value {
        self.undefined.get_or_insert(what + " is undefined in GLSL");
        self.convert(Value::Bool(false), scalar)
    }

    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        match value {
            _ if to == Scalar::Bool => Value::Bool(to_float(value) != 0.0),
            _ if to.is_float() => Value::Float(to, to_float(value)),
            Value::Bool(truth) => Value::Int(to, truth.into()),
            Value::Int(_, number) => wrap(to, number),
            Value::Float(_, number) => {
                let whole = Value::Int(to, number as i128);
                if wrap(to, number as i128) == whole && (to.is_signed() || number >= 0.0) {
                    return whole;
                }
                self.undefined(to, format!("converting {number:?} to `{}`, which cannot hold it,", to.glsl_name()))
            }
        }
    }

    pub fn unary(&mut self, operator: &str, value: Value) -> Result<Value, String> {
        Ok(match (operator, value) {
            ("!", Value::Bool(truth)) => Value::Bool(!truth),
            ("+", Value::Int(..) | Value::Float(..)) => value,
            ("-", Value::Int(scalar, number)) => wrap(scalar, -number),
            ("-", Value::Float(scalar, number)) => Value::Float(scalar, -number),
            ("~", Value::Int(scalar, number)) => wrap(scalar, !number),
            _ => return Err(type_error(operator, value.scalar())),
        })
    }

    pub fn binary(&mut self, operator: &str, left: Value, right: Value) -> Result<Value, String> {
        if matches!(operator, "<<" | ">>") {
            return self.shift(operator, left, right);
        }
        let scalar = common_type(left.scalar(), right.scalar())?;
        let result = match (self.convert(left, scalar), self.convert(right, scalar)) {
            (Value::Int(_, a), Value::Int(_, b)) => {
                compare(operator, a, b).or_else(|| self.integer(operator, scalar, a, b))
            }
            (Value::Float(_, a), Value::Float(_, b)) => {
                compare(operator, a, b).or_else(|| self.float(operator, scalar, a, b))
            }
            (Value::Bool(a), Value::Bool(b)) => match operator {
                "&&" => Some(Value::Bool(a && b)),
                "||" => Some(Value::Bool(a || b)),
                "^^" | "!=" => Some(Value::Bool(a != b)),
                "==" => Some(Value::Bool(a == b)),
                _ => None,
            },
            _ => None,
        };
        result.ok_or_else(|| type_error(operator, scalar))
    }

    fn shift(&mut self, operator: &str, left: Value, right: Value) -> Result<Value, String> {
        let Value::Int(scalar, number) = left else { return Err(type_error(operator, left.scalar())) };
        let Value::Int(_, count) = right else { return Err(type_error(operator, right.scalar())) };
        let bits = 8 * scalar.size();
        if !(0..bits.into()).contains(&count) {
            return Ok(self.undefined(scalar, format!("shifting a {bits}-bit value by {count}")));
        }
        Ok(wrap(scalar, if operator == "<<" { number << count } else { number >> count }))
    }

    fn integer(&mut self, operator: &str, scalar: Scalar, a: i128, b: i128) -> Option<Value> {
        let number = match operator {
            "/" | "%" if b == 0 => return Some(self.undefined(scalar, format!("dividing {a} by zero"))),
            "%" if a < 0 || b < 0 => {
                return Some(self.undefined(scalar, format!("{a} % {b}, with a negative operand,")));
            }
            "/" if wrap(scalar, a / b) != Value::Int(scalar, a / b) => {
                return Some(self.undefined(scalar, format!("{a} / {b}, which overflows,")));
            }
            "%" if b as u32 == 0 && a >= b => {
                let why = "since glslang takes a divisor whose low 32 bits are zero for zero";
                self.undefined.get_or_insert(format!("compilers disagree on {a} % {b}, {why}"));
                a
            }
            "+" => a + b,
            "-" => a - b,
            "*" => a.wrapping_mul(b),
            "/" => a / b,
            "%" => a % b,
            "&" => a & b,
            "|" => a | b,
            "^" => a ^ b,
            _ => return None,
        };
        Some(wrap(scalar, number))
    }

    fn float(&mut self, operator: &str, scalar: Scalar, a: f64, b: f64) -> Option<Value> {
        let number = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            // glslang takes the sign of an infinity from the dividend alone.
            "/" if b == 0.0 => a / 0.0,
            "/" => a / b,
            _ => return None,
        };
        Some(if number.is_nan() {
            self.undefined(scalar, format!("{a:?} {operator} {b:?}"))
        } else {
            Value::Float(scalar, number)
        })
    }
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Value> {
    Some(Value::Bool(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        _ => return None,
    }))
}

pub(super) fn type_error(operation: &str, scalar: Scalar) -> String {
    format!("`{operation}` does not apply to `{}`", scalar.glsl_name())
}
