//! Numbers as GLSL spells them.

use super::fold::wrap;
use crate::{Scalar, Value};

pub(super) fn parse(text: &str) -> Result<Value, String> {
    let lower = text.to_ascii_lowercase();
    let invalid = || format!("`{text:.40}` is not a number in GLSL");
    let type_of_suffix = |suffix: &str, float: bool| {
        let matches = |scalar: &Scalar| scalar.is_float() == float && scalar.literal_suffix() == suffix;
        Scalar::ALL.into_iter().find(matches).ok_or_else(invalid)
    };
    let hex = lower.strip_prefix("0x");
    if hex.is_none() && lower.contains(['.', 'e']) {
        let (digits, suffix) = lower.split_at(lower.find(['f', 'l', 'h']).unwrap_or(lower.len()));
        let scalar = if suffix == "f" { Scalar::F32 } else { type_of_suffix(suffix, true)? };
        return Ok(Value::Float(scalar, digits.parse().map_err(|_| invalid())?));
    }
    let radix = if hex.is_some() {
        16
    } else if lower.starts_with('0') {
        8
    } else {
        10
    };
    let body = hex.unwrap_or(&lower);
    let (digits, suffix) = body.split_at(body.find(|c: char| !c.is_digit(radix)).unwrap_or(body.len()));
    let scalar = type_of_suffix(suffix, false)?;
    if digits.is_empty() {
        return Err(invalid());
    }
    // The bits must fit; a signed type may then read them as negative.
    match i128::from_str_radix(digits, radix) {
        Ok(number) if number >> (8 * scalar.size()) == 0 => Ok(wrap(scalar, number)),
        _ => Err(format!("`{text:.40}` is too large for `{}`", scalar.glsl_name())),
    }
}

/// Whether glslang reads a literal wrongly.
///
/// It drops the trailing zeros of a number such as `100e-1` if there are more of them than the exponent removes.
pub(super) fn is_misread(text: &str) -> bool {
    let Some((mantissa, exponent)) = text.split_once("e-").or(text.split_once("E-")) else { return false };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let significant = whole.trim_end_matches('0');
    let exponent = exponent.trim_end_matches(char::is_alphabetic).parse::<usize>();
    let is_whole = !significant.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    is_whole && exponent.is_ok_and(|exponent| whole.len() - significant.len() > exponent)
}
