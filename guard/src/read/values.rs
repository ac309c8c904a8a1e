//! Evaluates the constants of C, C++, Rust and WGSL from their tokens.
//!
//! An initialiser is translated to GLSL with 64-bit numbers, which the contract's evaluator then computes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Constant, Contract, HostConstant, Scalar, Source, TokenKind, Value};

use super::token::{Token, find_end, text_at, text_before};
use super::token_scan::Declared;
use super::uses::DeclarationKind;
use crate::Location;

/// An initialiser with casts nested deeper than this is not evaluated.
const MAX_NESTED_CASTS: usize = 64;

/// A declaration of a constant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ConstantValue {
    /// The name, qualified by its scopes if the reader knows them.
    pub name: String,
    pub location: Location,
    /// It is `None` if the initialiser could not be evaluated.
    pub value: Option<Value>,
}

impl From<&Constant> for ConstantValue {
    fn from(constant: &Constant) -> Self {
        Self { name: constant.name.clone(), location: (&constant.location).into(), value: Some(constant.value) }
    }
}

impl From<&HostConstant> for ConstantValue {
    fn from(constant: &HostConstant) -> Self {
        Self { name: constant.path(), location: (&constant.location).into(), value: Some(constant.value) }
    }
}

/// Whether a name is that of a numeric type.
pub(crate) fn is_number_type(name: &str) -> bool {
    const TYPES: &str = "usize isize u8 u16 u32 u64 i8 i16 i32 i64 int uint unsigned signed short long auto \
        GLint GLuint GLsizei UINT DWORD VkDeviceSize VkFlags int32 uint32 int64 uint64";
    is_float_type(name) || name.ends_with("_t") || TYPES.split(' ').any(|known| known == name)
}

fn is_float_type(name: &str) -> bool {
    const TYPES: &str = "f16 f32 f64 float double float_t double_t float16_t float32_t float64_t GLfloat GLdouble";
    TYPES.split(' ').any(|known| known == name)
}

/// Whether two constants are the same number, at the precision of the narrower.
pub(crate) fn same_value(a: Value, b: Value) -> bool {
    let number = |value| match value {
        Value::Bool(truth) => u8::from(truth).into(),
        Value::Int(_, number) => number as f64,
        Value::Float(_, number) => number,
    };
    match (a, b) {
        // `~0u` is evaluated in 64 bits.
        (Value::Int(_, x), Value::Int(_, y)) => {
            let is_narrow = a.scalar().size().min(b.scalar().size()) <= 4;
            x == y || is_narrow && x.min(y) < 0 && (x - y).abs() == 1 << 32
        }
        _ if [a, b].iter().any(|value| matches!(value.scalar(), Scalar::F32 | Scalar::F16)) => {
            number(a) as f32 == number(b) as f32
        }
        _ => number(a) == number(b),
    }
}

/// The value of an initialiser. `lookup` gives those of the names in it, without their scopes.
pub(crate) fn evaluate(tokens: &[Token], lookup: &dyn Fn(&str) -> Option<Value>) -> Option<Value> {
    let mut glsl = String::new();
    // A C cast becomes a constructor. This holds the index at which each open one needs its `)`, innermost last.
    let mut cast_ends: Vec<usize> = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let next = text_at(tokens, at + 1);
        match token.text {
            "::" => {}
            _ if token.is_name() && next == "::" => {}
            // A cast to a float changes what a later division gives.
            "as" if is_float_type(next) && at + 2 < tokens.len() => return None,
            "as" => at += 1,
            "static_cast" if next == "<" => {
                at = path_end(tokens, at + 2);
                glsl += constructor(text_before(tokens, at));
            }
            "(" => match c_cast_end(tokens, at) {
                Some(close) if cast_ends.len() < MAX_NESTED_CASTS => {
                    glsl += constructor(text_before(tokens, close));
                    glsl.push('(');
                    cast_ends.push(operand_end(tokens, close + 1));
                    at = close;
                }
                Some(_) => return None,
                None => glsl.push('('),
            },
            "{" => glsl.push('('),
            "}" => glsl.push(')'),
            "true" | "false" => glsl += token.text,
            name if token.is_name() && matches!(next, "(" | "{") && is_number_type(name) => glsl += constructor(name),
            name if token.is_name() => glsl += &widened(lookup(name)?),
            number if token.kind == TokenKind::Number => glsl += &literal(number, glsl.ends_with('.'))?,
            other => glsl += other,
        }
        at += 1;
        while cast_ends.pop_if(|end| *end <= at).is_some() {
            glsl.push(')');
        }
    }
    Contract::default().evaluate(&glsl).ok()
}

/// The 64-bit GLSL type that stands for a numeric type of the source.
fn constructor(type_name: &str) -> &'static str {
    match type_name {
        "uint64_t" | "uint64" | "u64" | "VkDeviceSize" => " uint64_t",
        _ if is_float_type(type_name) => " double",
        _ => " int64_t",
    }
}

/// The index just past the names and `::` that start at `start`, such as `std::size_t` or `unsigned int`.
fn path_end(tokens: &[Token], start: usize) -> usize {
    start + tokens.iter().skip(start).take_while(|token| token.is_name() || token.is("::")).count()
}

/// The index of the `)` of a cast such as `(float)`, if one starts at `at`.
fn c_cast_end(tokens: &[Token], at: usize) -> Option<usize> {
    let close = path_end(tokens, at + 1);
    let is_cast = text_at(tokens, at) == "(" && text_at(tokens, close) == ")";
    (is_cast && is_number_type(text_before(tokens, close))).then_some(close)
}

/// The index just past the operand of a cast, which starts at `at`. A cast binds tighter than any binary operator.
fn operand_end(tokens: &[Token], mut at: usize) -> usize {
    loop {
        at = match c_cast_end(tokens, at) {
            Some(close) => close + 1,
            None if matches!(text_at(tokens, at), "-" | "+" | "~" | "!" | ".") => at + 1,
            None => break,
        };
    }
    if tokens.get(at).is_some_and(|token| token.kind == TokenKind::Number) {
        return at + 1;
    }
    at = match text_at(tokens, at) {
        "static_cast" => path_end(tokens, at + 2) + 1,
        _ => path_end(tokens, at),
    };
    if matches!(text_at(tokens, at), "(" | "{") { find_end(tokens, at + 1, &[]) + 1 } else { at }
}

/// A value as a 64-bit GLSL literal.
fn widened(value: Value) -> String {
    let wide = match value {
        Value::Int(_, number) => {
            Value::Int(if i64::try_from(number).is_ok() { Scalar::I64 } else { Scalar::U64 }, number)
        }
        Value::Float(_, number) => Value::Float(Scalar::F64, number),
        truth => truth,
    };
    format!(" {} ", wide.to_glsl())
}

/// Translates a numeric literal of any of the languages to GLSL. The lexer splits `.5` into two tokens, and
/// `follows_point` says that this is the second.
fn literal(text: &str, follows_point: bool) -> Option<String> {
    let text = text.replace(['_', '\''], "").to_ascii_lowercase();
    let (radix, rest) = match text.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        Some(("0o", rest)) => (8, rest),
        _ => (10, &*text),
    };
    let suffixes: &[char] = if radix == 16 { &['u', 'i', 'l', 'z'] } else { &['u', 'i', 'l', 'z', 'f', 'h'] };
    let (digits, suffix) = rest.split_at(rest.find(suffixes).unwrap_or(rest.len()));
    if follows_point || radix == 10 && (digits.contains(['.', 'e']) || suffix.starts_with(['f', 'h'])) {
        let point = if follows_point || digits.contains(['.', 'e']) { "" } else { "." };
        return Some(format!("{digits}{point}lf "));
    }
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    Some(widened(Value::Int(Scalar::I64, u64::from_str_radix(digits, radix).ok()?.into())))
}

/// The constants among a file's declarations, in their order. A name in an initialiser means the nearest declaration
/// before it. If there is none it means a later one, as it may in a macro.
pub(crate) fn constants(source: &Source, declared: &[Declared]) -> Vec<ConstantValue> {
    let has_value =
        |declared: &&Declared| declared.form != DeclarationKind::Variable && !declared.initializer.is_empty();
    let mut fixed: Vec<&Declared> = declared.iter().filter(has_value).collect();
    fixed.sort_by_key(|declared| declared.name.start);
    let mut values = vec![None; fixed.len()];
    let mut known: HashMap<&str, Value> = HashMap::new();
    // The second pass resolves the names that are declared later.
    for _ in 0..2 {
        for (Declared { name, initializer, .. }, value) in fixed.iter().zip(&mut values) {
            *value = value.or_else(|| evaluate(initializer, &|name| known.get(name).copied()));
            match value {
                Some(value) => known.insert(name.text, *value),
                None => known.remove(name.text),
            };
        }
    }
    let constant = |(Declared { name, .. }, value): (&Declared, _)| ConstantValue {
        name: name.text.to_owned(),
        location: Location::within(source, name.bytes()),
        value,
    };
    fixed.into_iter().zip(values).map(constant).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::token::{Language, lex};

    fn value(text: &str) -> Option<String> {
        let four = |name: &str| (name == "FOUR").then(|| Value::from(4));
        evaluate(&lex(text, Language::Cpp), &four).map(|value| value.to_string())
    }

    #[test]
    fn the_literals_and_casts_of_every_language_are_evaluated() {
        for (text, expected) in [
            ("0xFFFF'FFFFu", "4294967295"),
            ("1ull << 40", "1099511627776"),
            ("0b101 + 010 + 1_000usize", "1013"),
            ("gpu::FOUR * .5f", "2.0"),
            ("static_cast<std::uint32_t>(2.5f * FOUR)", "10"),
            ("(unsigned int)FOUR / 8", "0"),
            ("(float)FOUR / 8", "0.5"),
            ("uint32_t{FOUR} + FOUR as usize", "8"),
            ("1e3f", "1000.0"),
        ] {
            assert_eq!(value(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_call_or_an_unknown_name_has_no_value() {
        assert_eq!(["twice(FOUR)", "FIVE", "sizeof(int)", "FOUR as f32 / 8"].map(value), [None, None, None, None]);
    }

    #[test]
    fn numbers_are_compared_at_the_precision_of_the_narrower() {
        assert!(same_value(Value::Float(Scalar::F32, 9.81), Value::Float(Scalar::F64, f64::from(9.81f32))));
        assert!(same_value(Value::Int(Scalar::U32, u32::MAX.into()), Value::Int(Scalar::I64, -1)));
        assert!(same_value(Value::from(8), Value::Float(Scalar::F32, 8.0)));
        assert!(!same_value(Value::from(8), Value::Int(Scalar::I64, 8 + (1 << 32))));
    }

    #[test]
    fn a_c_cast_applies_to_its_operand_alone() {
        for (text, expected) in [
            ("1.0f / (float)FOUR", "0.25"),
            ("1 / (double)(FOUR + 4) * 2", "0.25"),
            ("(int)2.5f * 2", "4"),
            ("(int)(2.6f * FOUR)", "10"),
            ("2 / (float)(int)-4.5f", "-0.5"),
            ("1 / (float)static_cast<int>(gpu::FOUR) + 1", "1.25"),
            ("(uint64_t)0xFFFFFFFFFFFFFFFF", "18446744073709551615"),
            ("float32_t(0.5)", "0.5"),
        ] {
            assert_eq!(value(text).as_deref(), Some(expected), "{text}");
        }
    }
}
