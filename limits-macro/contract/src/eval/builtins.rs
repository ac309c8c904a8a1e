//! The built-in functions that constant expressions use.

use super::fold::{ConstantFolder, common_type, promotes, to_float, type_error, wrap};
use super::value::ConstValue;
use crate::{Scalar, Value};

impl ConstantFolder {
    /// Calls a built-in function. Gives `None` if no function of that name takes that many arguments.
    pub fn call(&mut self, name: &str, arguments: &[ConstValue]) -> Option<Result<ConstValue, String>> {
        if matches!((name, arguments.len()), ("dot" | "distance", 2) | ("length" | "normalize", 1)) {
            return Some(self.geometric(name, arguments));
        }
        match (name, arguments) {
            ("cross", [a, b]) => return Some(self.cross(a, b)),
            ("outerProduct", [column, row]) => return Some(self.outer_product(column, row)),
            ("matrixCompMult", [_, _]) => {
                return Some(self.componentwise(arguments, |folder, x| folder.binary("*", x[0], x[1])));
            }
            _ => {}
        }
        let is_bit_cast = matches!(
            (name, arguments.len()),
            ("floatBitsToInt" | "floatBitsToUint" | "intBitsToFloat" | "uintBitsToFloat", 1)
        );
        (is_bit_cast || on_floats(name, &vec![1.0; arguments.len()]).is_some())
            .then(|| self.componentwise(arguments, |folder, values| folder.on_scalars(name, values)))
    }

    fn geometric(&mut self, name: &str, arguments: &[ConstValue]) -> Result<ConstValue, String> {
        let first = self
            .componentwise(&arguments[..1], |folder, x| Ok(folder.convert(x[0], float_type(name, x[0].scalar())?)))?;
        let left = if name == "distance" { self.operate("-", &arguments[1], &first)? } else { first };
        let products = self.operate("*", &left, if name == "dot" { &arguments[1] } else { &left })?;
        let products = products.components()?;
        let scalar = products[0].scalar();
        let sum = products.iter().fold(0.0, |sum, &product| sum + to_float(product));
        let length = ConstValue::Scalar(Value::Float(scalar, sum.sqrt()));
        match name {
            _ if sum.is_nan() => Ok(ConstValue::Scalar(self.undefined(scalar, format!("`{name}` of infinities")))),
            "dot" => Ok(ConstValue::Scalar(Value::Float(scalar, sum))),
            "normalize" => self.operate("/", &left, &length),
            _ => Ok(length),
        }
    }

    fn on_scalars(&mut self, name: &str, values: &[Value]) -> Result<Value, String> {
        let bits = |value| i128::from((to_float(value) as f32).to_bits());
        match (name, values) {
            ("mix", &[a, b, Value::Bool(pick)]) => {
                return Ok(self.convert(if pick { b } else { a }, common_type(a.scalar(), b.scalar())?));
            }
            ("floatBitsToInt", &[x]) => return Ok(wrap(Scalar::I32, bits(x))),
            ("floatBitsToUint", &[x]) => return Ok(wrap(Scalar::U32, bits(x))),
            // A NaN that is made from bits is well defined, so it is accepted.
            ("intBitsToFloat" | "uintBitsToFloat", &[Value::Int(_, n)]) => {
                return Ok(Value::Float(Scalar::F32, f32::from_bits(n as u32).into()));
            }
            _ => {}
        }
        let scalar = values.iter().try_fold(values[0].scalar(), |scalar, value| common_type(scalar, value.scalar()))?;
        let shown = || format!("{name}({})", values.iter().map(Value::to_string).collect::<Vec<_>>().join(", "));
        let integers: Option<Vec<i128>> =
            values.iter().map(|&value| self.convert(value, scalar).as_integer()).collect();
        match (name, integers.as_deref()) {
            ("abs", Some([x])) if scalar.is_signed() => return Ok(wrap(scalar, x.abs())),
            ("sign", Some([x])) if scalar.is_signed() => return Ok(wrap(scalar, x.signum())),
            ("min", Some([x, y])) => return Ok(wrap(scalar, *x.min(y))),
            ("max", Some([x, y])) => return Ok(wrap(scalar, *x.max(y))),
            ("clamp", Some([_, low, high])) if low > high => return Ok(self.undefined(scalar, shown())),
            ("clamp", Some([x, low, high])) => return Ok(wrap(scalar, *x.clamp(low, high))),
            _ => {}
        }
        let scalar = float_type(name, scalar)?;
        let numbers: Vec<f64> = values.iter().map(|&value| to_float(value)).collect();
        let number = on_floats(name, &numbers).ok_or_else(|| type_error(name, scalar))?;
        Ok(if number.is_nan() { self.undefined(scalar, shown()) } else { Value::Float(scalar, number) })
    }
}

/// The floating-point type in which a function takes a `scalar`.
fn float_type(name: &str, scalar: Scalar) -> Result<Scalar, String> {
    let mut candidates = [scalar, Scalar::F32, Scalar::F64].into_iter();
    candidates.find(|&to| to.is_float() && promotes(scalar, to)).ok_or_else(|| type_error(name, scalar))
}

/// Uses glslang's formulas, so that the results have the same bits. NaN stands for a result that GLSL leaves undefined.
///
/// `asinh`, `acosh` and `atanh` are missing because Rust's differ from the C library's in the last bit.
fn on_floats(name: &str, arguments: &[f64]) -> Option<f64> {
    use std::f64::consts::PI;
    let min = |x: f64, y: f64| if y < x { y } else { x };
    let max = |x: f64, y: f64| if x < y { y } else { x };
    Some(match (name, arguments) {
        ("log" | "log2" | "inversesqrt", &[x]) if x <= 0.0 => f64::NAN,
        ("pow", &[x, y]) if x < 0.0 || x == 0.0 && y <= 0.0 => f64::NAN,
        ("atan", [0.0, 0.0]) => f64::NAN,
        ("clamp", [_, low, high]) if low > high => f64::NAN,
        ("smoothstep", [low, high, _]) if low >= high => f64::NAN,
        ("radians", [x]) => x * PI / 180.0,
        ("degrees", [x]) => x * 180.0 / PI,
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan", &[y, x]) => y.atan2(x),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("pow", &[x, y]) => x.powf(y),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("exp2", [x]) => x.exp2(),
        ("log2", [x]) => x.log2(),
        ("sqrt", [x]) => x.sqrt(),
        ("inversesqrt", [x]) => 1.0 / x.sqrt(),
        ("abs", [x]) => x.abs(),
        ("sign", [0.0]) => 0.0,
        ("sign", [x]) => x.signum(),
        ("floor", [x]) => x.floor(),
        ("trunc", [x]) => x.trunc(),
        ("round", [x]) => (x + 0.5).floor(),
        ("roundEven", [x]) if x.floor() % 2.0 == 0.0 => (x - 0.5).ceil(),
        ("roundEven", [x]) => (x + 0.5).floor(),
        ("ceil", [x]) => x.ceil(),
        ("fract", [x]) => x - x.floor(),
        ("mod", [x, y]) => x - y * (x / y).floor(),
        ("min", &[x, y]) => min(x, y),
        ("max", &[x, y]) => max(x, y),
        ("clamp", &[x, low, high]) => min(max(x, low), high),
        ("mix", [x, y, a]) => x * (1.0 - a) + y * a,
        ("step", [edge, x]) => f64::from(x >= edge),
        ("smoothstep", [low, high, x]) => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}
