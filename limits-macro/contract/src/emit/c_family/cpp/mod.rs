//! The contract as a C++17 header.

mod constants;

use super::{Dialect, doc, field_doc, hide_macros, includes};
use crate::emit::names::{Names, cpp_identifier};
use crate::emit::plan::{FieldType, Part, Plan, Record, Tail};
use crate::emit::{Math, Style, first_name, preface};
use crate::shape::Shape;
use crate::{Contract, Matrix, MatrixOrder, Scalar, Value};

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

/// A header that needs only the standard library, with a `static_assert` of every size and offset.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const uint TAPS = 4u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert!(emit::cpp(&contract, &Default::default()).contains("constexpr std::uint32_t TAPS"));
/// ```
pub fn cpp(contract: &Contract, options: &CppOptions) -> String {
    Style { namespace: Some(options.namespace.clone()), ..Style::default() }.cpp(contract)
}

const CPP: Dialect = Dialect {
    std: "std::",
    assert_message: "",
    constant_qualifiers: "inline constexpr",
    infinity: |ty| format!("std::numeric_limits<{ty}>::infinity()"),
    nan: |ty| format!("std::numeric_limits<{ty}>::quiet_NaN()"),
};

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

/// A value as an expression of C++. A half is written as a `float`.
pub fn cpp_literal(value: Value) -> String {
    CPP.literal(value)
}

impl Style {
    /// The names of the nested namespaces that hold the C++, outermost first.
    pub fn cpp_namespace(&self) -> Vec<String> {
        self.namespace_parts().iter().map(|part| cpp_identifier(part)).collect()
    }

    /// The contract as a C++17 header.
    pub fn cpp(&self, contract: &Contract) -> String {
        let plan = Plan::new(contract, self);
        let namespace = self.cpp_namespace();
        let mut names = Names::default();
        let declared = plan.take_names(&mut names, cpp_identifier);
        let beside = namespace.iter().map(String::as_str).chain(first_name(contract));
        let beside = beside.fold("shaderpact".to_owned(), |name, part| name + "_" + part);
        let mut writer = Writer {
            plan: &plan,
            uses_glm: self.math == Some(Math::Glm),
            // Types are named in full, since a member may share the name of one.
            scope: namespace.iter().fold("::".to_owned(), |scope, part| scope + part + "::"),
            records: declared.records,
            enums: declared.enums.iter().map(|name| format!("::{beside}::{name}")).collect(),
            padded: names.take("Padded"),
            uses_padded: false,
            names,
            out: String::new(),
        };
        let secondary_items = writer.secondary_items(contract, &declared.enums);
        for (constant, name) in contract.constants.iter().zip(&declared.constants) {
            constants::constant(&mut writer.out, constant, name);
        }
        plan.written().for_each(|index| writer.record(index));
        let mut items = if writer.uses_padded { PADDED.replace("Padded", &writer.padded) } else { String::new() };
        let mut code = String::new();
        if !secondary_items.is_empty() {
            put!(code, "// The host's own declarations of these names hide them, since they lie in another namespace.");
            put!(code, "{}", in_namespace(&beside, &secondary_items));
            put!(items, "using namespace ::{beside};\n");
        }
        code += &in_namespace(&namespace.join("::"), &(items + &writer.out));
        let mut standard = vec!["array", "cstddef", "cstdint", "limits"];
        standard.extend(writer.uses_glm.then_some("glm/glm.hpp"));
        let code = hide_macros(&code, |name| self.names_in_types().any(|word| word == name));
        format!("{}#pragma once\n\n{}\n{code}", preface(contract, self), includes(&standard, self))
    }
}

fn in_namespace(name: &str, items: &str) -> String {
    match name {
        "" => format!("{}\n", items.trim_end()),
        _ => format!("namespace {name} {{\n\n{}\n\n}}  // namespace {name}\n", items.trim_end()),
    }
}

/// A type of GLM. Its qualifier is named, since `GLM_FORCE_DEFAULT_ALIGNED_GENTYPES` gives `glm::vec3` 16 bytes.
fn glm_type(shape: Shape) -> Option<String> {
    let dimensions = match shape {
        Shape::Scalar(_) => return None,
        Shape::Vector(_, count) => format!("vec<{count}"),
        Shape::Matrix(_, columns, rows) => format!("mat<{columns}, {rows}"),
    };
    let scalar = shape.scalar();
    let has_scalar = !matches!(scalar, Scalar::Bool | Scalar::F16);
    has_scalar.then(|| format!("::glm::{dimensions}, {}, ::glm::packed_highp>", CPP.storage(scalar)))
}

struct Writer<'a> {
    plan: &'a Plan<'a>,
    uses_glm: bool,
    /// The namespace as the start of a name, such as `::gpu::`.
    scope: String,
    records: Vec<String>,
    enums: Vec<String>,
    /// The name of the template `Padded`.
    padded: String,
    uses_padded: bool,
    /// Every name in the namespace.
    names: Names,
    out: String,
}

impl Writer<'_> {
    fn record(&mut self, index: usize) {
        let record = &self.plan.records[index];
        let name = self.records[index].clone();
        let described = record.constants();
        let mut reserved: Vec<&str> = described.iter().map(|constant| constant.name).collect();
        reserved.extend(record.tail.iter().flat_map(|_| ["Element", "size_for"]));
        let part_names =
            record.part_names(|glsl| if reserved.contains(&glsl) { format!("{glsl}_") } else { cpp_identifier(glsl) });
        let fields = &part_names.fields;
        // The members choose their names first, so any other item that collides with one gets a number.
        let mut taken = Names::default();
        fields.iter().chain(&part_names.paddings).for_each(|field| _ = taken.take(field));

        let mut body = String::new();
        let mut names = Vec::new();
        for constant in described.iter().chain(&record.exact_size()).chain(&record.push_range()) {
            names.push(taken.take(constant.name));
            constants::named_constant(&mut body, "    ", "static", &names[names.len() - 1], constant);
        }
        if let (false, [.., offset, size]) = (record.push_range().is_empty(), &names[..]) {
            put!(body, "    /// The `{size}` bytes to push at `{offset}`.");
            put!(body, "    const void* {}() const {{", taken.take("push_data"));
            put!(body, "        return reinterpret_cast<const char*>(this) + {offset};\n    }}");
        }
        self.tail(record, &mut body);
        if !body.is_empty() && !record.parts.is_empty() {
            body.push('\n');
        }
        for (part, name) in record.named_parts(&part_names) {
            match part {
                Part::Padding(bytes) => put!(body, "    std::uint8_t {name}[{bytes}]{{}};"),
                Part::Field(field) => {
                    field_doc(&mut body, field);
                    put!(body, "    {} {name}{{}};", self.name(&field.ty));
                }
            }
        }
        if self.plan.style.constructors {
            self.constructor(index, fields, &mut taken, &mut body);
        }
        CPP.structure(&mut self.out, record, &name, fields, &format!("struct {name} {{\n{body}}};"));
        if record.tail.is_some() {
            CPP.assert(&mut self.out, &format!("sizeof({name}::Element) == {name}::TAIL_STRIDE"));
        }
        for (ty, size) in self.plan.custom_types(record) {
            CPP.assert(&mut self.out, &format!("sizeof({ty}) == {size}"));
        }
        self.out.push('\n');
    }

    fn tail(&mut self, record: &Record<'_>, body: &mut String) {
        let Some(Tail { member, element, .. }) = &record.tail else { return };
        let summary = format!("An element of `{} {}`, the runtime array.", member.ty, member.name);
        doc(body, "    ", &member.prose(), &summary);
        put!(body, "    using Element = {};\n    /// The size in bytes with that many elements.", self.name(element));
        put!(
            body,
            "    static constexpr std::size_t size_for(std::size_t n) {{ return TAIL_OFFSET + n * TAIL_STRIDE; }}"
        );
    }

    /// The constructor is a static function, so that the struct stays an aggregate.
    fn constructor(&mut self, index: usize, fields: &[String], taken: &mut Names, body: &mut String) {
        let record = &self.plan.records[index];
        let ty = self.name(&FieldType::Record(index));
        let function = taken.take("make");
        let made = taken.take("made");
        let mut parameters = Vec::new();
        let mut assignments = String::new();
        for (field, name) in record.fields().zip(fields).filter(|(field, _)| !field.is_padding()) {
            let parameter = taken.take(&format!("{}_in", name.trim_end_matches('_')));
            parameters.push(format!("\n        const {}& {parameter}", self.name(&field.ty)));
            put!(assignments, "        {made}.{name} = {parameter};");
        }
        // Whether a type of GLM or of the host's can be made at compile time depends on how it is built.
        let is_plain = !self.uses_glm && self.plan.style.names_in_types().next().is_none();
        put!(body, "\n    /// Takes every member, in the order of memory.");
        put!(
            body,
            "    static {}{ty} {function}({}) {{",
            if is_plain { "constexpr " } else { "" },
            parameters.join(",")
        );
        put!(body, "        {ty} {made}{{}};\n{assignments}        return {made};\n    }}");
    }

    fn name(&mut self, ty: &FieldType) -> String {
        match *ty {
            FieldType::Scalar(scalar) => CPP.storage(scalar),
            FieldType::Enum(index, _) => self.enums[index].clone(),
            FieldType::Custom(ref name, _) => name.clone(),
            FieldType::Vector { scalar, count, .. } => glm_type(Shape::Vector(scalar, count))
                .filter(|_| self.uses_glm)
                .unwrap_or_else(|| format!("std::array<{}, {count}>", CPP.storage(scalar))),
            FieldType::Record(index) => format!("{}{}", self.scope, self.records[index]),
            FieldType::Array(ref element, length) => format!("std::array<{}, {length}>", self.name(element)),
            FieldType::Padded(ref element, 0) => self.name(element),
            FieldType::Padded(ref element, padding) => {
                self.uses_padded = true;
                let element = self.name(element);
                format!("{}{}<{element}, {padding}>", self.scope, self.padded)
            }
            FieldType::Matrix { matrix, align } => self.glm_matrix(matrix).unwrap_or_else(|| {
                let (vectors, count) = matrix.shape_in_memory();
                let vector = Box::new(FieldType::Vector { scalar: matrix.scalar, count, align });
                let padded = FieldType::Padded(vector, matrix.stride - count * matrix.scalar.size());
                self.name(&FieldType::Array(Box::new(padded), vectors))
            }),
        }
    }

    /// The padding after each column is declared as further rows, so `mat3` is a `glm::mat3x4`, which a `glm::mat3` converts to.
    /// A row-major matrix has no such type, since nothing would transpose what is assigned to it.
    fn glm_matrix(&self, Matrix { scalar, columns, order, stride, .. }: Matrix) -> Option<String> {
        let rows = stride / scalar.size();
        glm_type(Shape::Matrix(scalar, columns, rows))
            .filter(|_| self.uses_glm && order == MatrixOrder::ColumnMajor && rows <= 4)
    }
}
