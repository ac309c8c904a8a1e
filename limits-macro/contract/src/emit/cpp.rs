//! The contract as a C++17 header.

use std::collections::HashSet;

use super::names::{Names, one_line, word_set};
use super::plan::{Host, Plan, Record, Slot};
use super::preface;
use crate::{Constant, Contract, MatrixOrder, Scalar, Type, Value};

/// Choices for the generated C++.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const int TAPS = 4;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let options = emit::CppOptions { namespace: "engine::gpu".into() };
/// assert!(emit::cpp(&contract, &options).contains("namespace engine::gpu"));
/// ```
#[derive(Clone, Debug)]
pub struct CppOptions {
    /// The namespace, such as `engine::gpu`; `contract` by default, and the global one if empty. A character that
    /// cannot be in a name becomes `_`.
    pub namespace: String,
}

impl Default for CppOptions {
    fn default() -> Self {
        Self { namespace: "contract".to_owned() }
    }
}

/// Keywords, and macros of the standard library and of `windows.h` that shaders like to use as names.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void \
    volatile wchar_t while xor xor_eq std NULL EOF NAN INFINITY HUGE_VAL MAXFLOAT TRUE FALSE errno stdin stdout \
    stderr linux unix near far small M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI \
    M_SQRT2 M_SQRT1_2 FLT_MIN FLT_MAX FLT_EPSILON DBL_MIN DBL_MAX DBL_EPSILON CHAR_BIT SHRT_MIN SHRT_MAX USHRT_MAX \
    INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX ULONG_MAX SIZE_MAX RAND_MAX INT8_MIN INT8_MAX UINT8_MAX INT16_MIN \
    INT16_MAX UINT16_MAX INT32_MIN INT32_MAX UINT32_MAX INT64_MIN INT64_MAX UINT64_MAX";

/// A header that needs only the standard library, with a `static_assert` of every size and offset.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const uint TAPS = 4u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert!(emit::cpp(&contract, &Default::default()).contains("constexpr std::uint32_t TAPS"));
/// ```
pub fn cpp(contract: &Contract, options: &CppOptions) -> String {
    let (plan, reserved) = (Plan::new(contract), word_set(RESERVED));
    let part = |text: &str| {
        let name = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        legal(&reserved, if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name })
    };
    let namespace: Vec<String> = options.namespace.split("::").filter(|text| !text.is_empty()).map(part).collect();
    let constants =
        contract.constants.iter().map(|constant| (&*constant.name, legal(&reserved, constant.name.clone())));
    let records =
        plan.records.iter().map(|record| (record.name, legal(&reserved, [record.name, &record.suffix].concat())));
    let mut names = Names::default();
    let mut constants = names.take_all(&constants.chain(records).collect::<Vec<_>>());
    let records = constants.split_off(contract.constants.len());
    // Types are named in full, since a member may share the name of one.
    let scope = namespace.iter().fold("::".to_owned(), |scope, part| scope + part + "::");
    let padded = names.take("Padded");
    let mut writer = Writer { reserved, scope, records, padded, uses_padded: false, out: String::new() };
    for (constant, name) in contract.constants.iter().zip(&constants) {
        writer.constant(constant, name);
    }
    for (index, record) in plan.records.iter().enumerate() {
        writer.record(record, index);
    }
    let helper = if writer.uses_padded { PADDED.replace("Padded", &writer.padded) } else { String::new() };
    let includes = "#include <array>\n#include <cstddef>\n#include <cstdint>\n#include <limits>";
    let (open, close) = match namespace.join("::") {
        global if global.is_empty() => (global, String::new()),
        name => (format!("namespace {name} {{\n\n"), format!("\n\n}}  // namespace {name}")),
    };
    format!("{}#pragma once\n\n{includes}\n\n{open}{helper}{}{close}\n", preface(contract), writer.out.trim_end())
}

const PADDED: &str = "/// An element of an array, followed by P bytes of padding.
template <typename T, std::size_t P>
struct Padded {
    T value{};
    std::uint8_t padding[P]{};

    constexpr Padded() = default;
    constexpr Padded(const T& from) : value(from) {}
    constexpr operator const T&() const { return value; }
    constexpr T* operator->() { return &value; }
    constexpr const T* operator->() const { return &value; }
    constexpr decltype(auto) operator[](std::size_t index) { return value[index]; }
    constexpr decltype(auto) operator[](std::size_t index) const { return value[index]; }
};

";

fn legal(reserved: &HashSet<&str>, name: String) -> String {
    if reserved.contains(&*name) { name + "_" } else { name }
}

/// How a scalar is stored: a `bool` as four bytes, and a `float16_t` as its bits.
fn storage(scalar: Scalar) -> String {
    match scalar {
        Scalar::F32 | Scalar::F64 => scalar.glsl_name().to_owned(),
        _ => format!("std::{}int{}_t", if scalar.is_signed() { "" } else { "u" }, 8 * scalar.size()),
    }
}

struct Writer {
    reserved: HashSet<&'static str>,
    scope: String,
    records: Vec<String>,
    padded: String,
    uses_padded: bool,
    out: String,
}

impl Writer {
    fn doc(&mut self, indent: &str, prose: &str, summary: &str) {
        for line in prose.lines().chain(summary.lines()).map(one_line) {
            // A backslash at the end, or its trigraph, would pull the next line into the comment.
            let stop = if line.ends_with('\\') || line.ends_with("??/") { " ." } else { "" };
            put!(self.out, "{indent}///{}{line}{stop}", if line.is_empty() { "" } else { " " });
        }
    }

    fn constant(&mut self, constant: &Constant, name: &str) {
        let value = constant.value.stored();
        let ty = match value.scalar() {
            Scalar::Bool => "bool".to_owned(),
            Scalar::F16 => storage(Scalar::F32),
            scalar => storage(scalar),
        };
        let literal = match value {
            Value::Float(_, number) if number.is_nan() => format!("std::numeric_limits<{ty}>::quiet_NaN()"),
            Value::Float(_, f64::INFINITY) => format!("std::numeric_limits<{ty}>::infinity()"),
            Value::Float(_, f64::NEG_INFINITY) => format!("-std::numeric_limits<{ty}>::infinity()"),
            Value::Float(Scalar::F16 | Scalar::F32, _) => format!("{value}f"),
            Value::Int(_, number) if number == i64::MIN.into() => format!("std::numeric_limits<{ty}>::min()"),
            Value::Int(scalar, _) if !scalar.is_signed() => format!("{value}u"),
            _ => value.to_string(),
        };
        self.doc("", &constant.doc, "");
        put!(self.out, "inline constexpr {ty} {name} = {literal};\n");
    }

    fn record(&mut self, record: &Record<'_>, index: usize) {
        let (name, numbers) = (self.records[index].clone(), record.numbers());
        let is_ours = |word: &str| {
            numbers.iter().any(|number| number.0 == word)
                || record.tail.is_some() && matches!(word, "Element" | "size_for")
        };
        let (fields, paddings) = record
            .slot_names(|glsl| if is_ours(glsl) { format!("{glsl}_") } else { legal(&self.reserved, glsl.to_owned()) });
        if let Some(align) = record.packed {
            put!(self.out, "#pragma pack(push, {align})");
        }
        self.doc("", record.doc, &record.summary);
        put!(self.out, "struct {name} {{");
        for (number, meaning, value, is_bytes) in &numbers {
            let ty = if *is_bytes { "size_t" } else { "uint32_t" };
            put!(self.out, "    /// {meaning}\n    static constexpr std::{ty} {number} = {value};");
        }
        if let Some((member, _, element)) = &record.tail {
            self.doc(
                "    ",
                &member.doc,
                &format!("An element of `{} {}`, the runtime array.", member.ty, member.name),
            );
            let element = self.name(element);
            put!(self.out, "    using Element = {element};\n    /// The size in bytes with that many elements.");
            put!(
                self.out,
                "    static constexpr std::size_t size_for(std::size_t n) {{ return TAIL_OFFSET + n * TAIL_STRIDE; }}"
            );
        }
        if !numbers.is_empty() && !record.slots.is_empty() {
            self.out.push('\n');
        }
        self.slots(record, &fields, &paddings);
        put!(self.out, "}};{}", if record.packed.is_some() { "\n#pragma pack(pop)" } else { "" });
        // An empty struct has a size of 1 in C++.
        if record.size > 0 {
            put!(self.out, "static_assert(sizeof({name}) == {});", record.size);
        }
        for (field, field_name) in record.fields().zip(&fields) {
            put!(self.out, "static_assert(offsetof({name}, {field_name}) == {});", field.offset);
        }
        if record.tail.is_some() {
            put!(self.out, "static_assert(sizeof({name}::Element) == {name}::TAIL_STRIDE);");
        }
        self.out.push('\n');
    }

    fn slots(&mut self, record: &Record<'_>, fields: &[String], paddings: &[String]) {
        for (slot, name) in record.named_slots(fields, paddings) {
            match slot {
                Slot::Padding(bytes) => put!(self.out, "    std::uint8_t {name}[{bytes}]{{}};"),
                Slot::Field(field) => {
                    let mut element = &field.member.ty;
                    while let Type::Array(array) = element {
                        element = &array.element;
                    }
                    let by_rows = matches!(element, Type::Matrix(matrix) if matrix.order == MatrixOrder::RowMajor);
                    self.doc(
                        "    ",
                        &field.member.doc,
                        &(field.summary() + if by_rows { " Indexed by row first." } else { "" }),
                    );
                    let ty = self.name(&field.ty);
                    put!(self.out, "    {ty} {name}{{}};");
                }
            }
        }
    }

    fn name(&mut self, ty: &Host) -> String {
        match *ty {
            Host::Scalar(scalar) => storage(scalar),
            Host::Vector(scalar, count, _) => format!("std::array<{}, {count}>", storage(scalar)),
            Host::Record(index) => format!("{}{}", self.scope, self.records[index]),
            Host::Array(ref element, length) => format!("std::array<{}, {length}>", self.name(element)),
            Host::Padded(ref element, 0) => self.name(element),
            Host::Padded(ref element, padding) => {
                self.uses_padded = true;
                let element = self.name(element);
                format!("{}{}<{element}, {padding}>", self.scope, self.padded)
            }
            Host::Matrix(matrix, align) => {
                let (vectors, count) = matrix.shape_in_memory();
                let vector = Box::new(Host::Vector(matrix.scalar, count, align));
                self.name(&Host::Array(
                    Box::new(Host::Padded(vector, matrix.stride - count * matrix.scalar.size())),
                    vectors,
                ))
            }
        }
    }
}
