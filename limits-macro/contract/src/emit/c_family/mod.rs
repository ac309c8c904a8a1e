//! What the C and the C++ header have in common.

mod c;
mod cpp;

use std::collections::BTreeSet;

pub use self::c::{COptions, c};
pub use self::cpp::{CppOptions, cpp, cpp_literal};
use super::names::{cpp_identifier, one_line};
use super::plan::{Field, Record};
use super::tables::{Column, Table};
use super::{Style, exported_scalar};
use crate::{MatrixOrder, Scalar, TokenKind, Type, Value, lexer};

/// The spellings that differ between C and C++.
struct Dialect {
    /// The prefix of a type of the standard library.
    std: &'static str,
    /// What follows the condition of a `static_assert`, which in C11 needs a message.
    assert_message: &'static str,
    constant_qualifiers: &'static str,
    infinity: fn(&str) -> String,
    nan: fn(&str) -> String,
}

impl Dialect {
    /// How a scalar is stored: a `bool` as four bytes, and a `float16_t` as its bits.
    fn storage(&self, scalar: Scalar) -> String {
        match scalar {
            Scalar::F32 | Scalar::F64 => scalar.glsl_name().to_owned(),
            _ => format!("{}{}int{}_t", self.std, if scalar.is_signed() { "" } else { "u" }, 8 * scalar.size()),
        }
    }

    fn constant_type(&self, scalar: Scalar) -> String {
        if scalar == Scalar::Bool { "bool".to_owned() } else { self.storage(exported_scalar(scalar)) }
    }

    fn literal(&self, value: Value) -> String {
        let ty = self.constant_type(value.scalar());
        match value.stored() {
            Value::Float(_, number) if number.is_nan() => (self.nan)(&ty),
            Value::Float(_, f64::INFINITY) => (self.infinity)(&ty),
            Value::Float(_, f64::NEG_INFINITY) => format!("-{}", (self.infinity)(&ty)),
            Value::Float(Scalar::F16 | Scalar::F32, _) => format!("{value}f"),
            // The literal would be the negation of a number that the type does not hold.
            Value::Int(_, number) if number == i64::MIN.into() => format!("({} - 1)", number + 1),
            Value::Int(scalar, _) if !scalar.is_signed() => format!("{value}u"),
            _ => value.to_string(),
        }
    }

    /// Writes the definition of a struct with its comment and its packing, and asserts its size and its offsets.
    fn structure(&self, out: &mut String, record: &Record<'_>, name: &str, fields: &[String], definition: &str) {
        if let Some(align) = record.packed {
            put!(out, "#pragma pack(push, {align})");
        }
        doc(out, "", record.doc, &record.summary);
        put!(out, "{definition}{}", if record.packed.is_some() { "\n#pragma pack(pop)" } else { "" });
        // An empty struct has a size of 1 in C++.
        if record.size > 0 {
            self.assert(out, &format!("sizeof({name}) == {}", record.size));
        }
        for (field, field_name) in record.fields().zip(fields) {
            self.assert(out, &format!("offsetof({name}, {field_name}) == {}", field.offset));
        }
    }

    /// Writes a table as an array of structs.
    fn table(&self, out: &mut String, table: &Table, row_type: &str, name: &str) {
        put!(out, "/// A row of `{name}`.\ntypedef struct {row_type} {{");
        for Column { name, meaning, is_text } in &table.columns {
            let ty = if *is_text { "const char*".to_owned() } else { self.storage(Scalar::U32) };
            put!(out, "    /// {meaning}\n    {ty} {name};");
        }
        put!(out, "}} {row_type};\n\n/// {}\n{} {row_type} {name}[] = {{", table.summary, self.constant_qualifiers);
        table.rows.iter().for_each(|row| put!(out, "    {{{}}},", row.join(", ")));
        put!(out, "}};\n");
    }

    fn assert(&self, out: &mut String, condition: &str) {
        put!(out, "static_assert({condition}{});", self.assert_message);
    }
}

/// The value as [`Dialect::storage`] holds it.
fn stored(value: Value) -> Value {
    match value.stored() {
        Value::Bool(truth) => Value::Int(Scalar::U32, truth.into()),
        Value::Float(Scalar::F16, number) => Value::Int(Scalar::U16, half_bits(number as f32).into()),
        other => other,
    }
}

/// The bits of a half-precision number. It must hold `number` exactly.
fn half_bits(number: f32) -> u32 {
    let magnitude = match number.abs() {
        nan if nan.is_nan() => 0x7e00,
        f32::INFINITY => 0x7c00,
        subnormal if subnormal < 1.0 / 16384.0 => (subnormal * 16_777_216.0) as u32,
        normal => (normal.to_bits() - (112 << 23)) >> 13,
    };
    (number.to_bits() >> 16) & 0x8000 | magnitude
}

fn doc(out: &mut String, indent: &str, prose: &str, summary: &str) {
    for line in prose.lines().chain(summary.lines()).map(one_line) {
        // A backslash at the end, or its trigraph, would pull the next line into the comment.
        let stop = if line.ends_with('\\') || line.ends_with("??/") { " ." } else { "" };
        put!(out, "{indent}///{}{line}{stop}", if line.is_empty() { "" } else { " " });
    }
}

fn field_doc(out: &mut String, field: &Field<'_>) {
    let by_rows = matches!(field.member.ty.innermost(), Type::Matrix(matrix) if matrix.order == MatrixOrder::RowMajor);
    doc(out, "    ", &field.member.prose(), &(field.summary() + if by_rows { " Indexed by row first." } else { "" }));
}

fn includes(standard: &[&str], style: &Style) -> String {
    let standard = standard.iter().map(|name| format!("#include <{name}>\n"));
    standard.chain(style.headers.iter().map(|name| format!("#include \"{name}\"\n"))).collect()
}

/// Wraps C or C++ so that each name in it is undefined as a macro before it, and restored after it.
///
/// `windows.h` and the host's own `#define`s may then be included first. The names for which `is_needed` holds are left
/// alone, as are keywords and the macros of the standard library.
///
/// ```
/// let code = shaderpact_contract::emit::hide_macros("int OPAQUE = VK_TRUE;", |name| name.starts_with("VK_"));
/// assert!(code.contains("#undef OPAQUE\n") && !code.contains("#undef VK_TRUE"));
/// ```
pub fn hide_macros(code: &str, is_needed: impl Fn(&str) -> bool) -> String {
    const STANDARD: [&str; 9] =
        ["assert", "define", "defined", "endif", "ifdef", "memcpy", "memset", "offsetof", "pragma"];
    let lexemes = lexer::lex(code);
    let names = lexemes.iter().filter(|lexeme| lexeme.kind == TokenKind::Identifier).map(|name| &code[name.range()]);
    let mut names: BTreeSet<&str> = names.collect();
    names.retain(|name| {
        let is_standard = STANDARD.contains(name) || name.starts_with("__") || name.ends_with("_t");
        !is_standard && cpp_identifier(name) == *name && !is_needed(name)
    });
    if names.is_empty() {
        return code.to_owned();
    }
    let mut out = "// Macros of these names are put aside until the end of this code.\n".to_owned();
    names.iter().for_each(|name| put!(out, "#pragma push_macro(\"{name}\")\n#undef {name}"));
    put!(out, "\n{}\n", code.trim_end());
    names.iter().for_each(|name| put!(out, "#pragma pop_macro(\"{name}\")"));
    out
}
