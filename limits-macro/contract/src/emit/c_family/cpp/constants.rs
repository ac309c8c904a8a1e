//! Constants of every kind, enumerations, and the namespaces of named numbers.

use super::{CPP, Writer, glm_type, in_namespace};
use crate::emit::c_family::{doc, stored};
use crate::emit::exported_scalar;
use crate::emit::names::{Names, cpp_identifier, pascal_case};
use crate::emit::numbers::{Number, Quantity, Section, sections};
use crate::emit::tables::tables;
use crate::shape::Shape;
use crate::{Constant, Contract, Enumeration, Type, Value};

/// Macros of `windows.h` that shaders like to use as names. No code that follows it can spell them, so a constant of
/// such a name gets a second one.
const WINDOWS_MACROS: &str = "ABSOLUTE ALTERNATE CALLBACK DELETE DIFFERENCE DUPLICATE ERROR FAR HALFTONE IGNORE IN \
    INFINITE MAX_PATH NEAR NO_ERROR OPAQUE OPTIONAL OUT PASSTHROUGH PLANES PURE RELATIVE STRICT TRANSPARENT VOID WINDING";

pub(super) fn constant(out: &mut String, constant: &Constant, name: &str) {
    doc(out, "", &constant.doc, "");
    let ty = CPP.constant_type(constant.value.scalar());
    put!(out, "inline constexpr {ty} {name} = {};\n", CPP.literal(constant.value));
}

pub(super) fn number(out: &mut String, indent: &str, linkage: &str, name: &str, number: &Number) {
    let (ty, value) = match number.quantity {
        Quantity::Bytes(bytes) => ("std::size_t".to_owned(), bytes.to_string()),
        Quantity::Text(ref text) => ("const char*".to_owned(), format!("\"{text}\"")),
        Quantity::Stored(value) => (CPP.storage(value.scalar()), CPP.literal(stored(value))),
    };
    put!(out, "{indent}/// {}\n{indent}{linkage} constexpr {ty} {name} = {value};", number.meaning);
}

impl Writer<'_> {
    /// The enumerations, the composite constants, the sections and the tables.
    pub(super) fn additions(&mut self, contract: &Contract, enums: &[String]) -> String {
        let mut out = String::new();
        for (own, name) in contract.enums.iter().zip(enums) {
            enumeration(&mut out, own, name);
        }
        for own in &contract.composites {
            let name = self.names.take(&cpp_identifier(&own.name));
            let (ty, value) = self.composite(&own.ty, &own.values);
            doc(&mut out, "", &own.doc, &format!("The `{}` `{}`.", own.ty, own.name));
            // GLM's constructors are not `constexpr` where it uses SIMD.
            let qualifier = if ty.contains("::glm::") { "const" } else { "constexpr" };
            put!(out, "inline {qualifier} {ty} {name} = {value};\n");
        }
        for own in contract.constants.iter().filter(|own| WINDOWS_MACROS.split(' ').any(|name| name == own.name)) {
            constant(&mut out, own, &self.names.take(&format!("{}_", own.name)));
        }
        for own in sections(contract) {
            section(&mut out, &own, &self.names.take(own.name));
        }
        for table in self.plan.style.reflection.then(|| tables(contract)).into_iter().flatten() {
            CPP.table(&mut out, &table, &self.names.take(table.row_type), &self.names.take(table.name));
        }
        out
    }

    /// The type of a composite in C++, and its initializer.
    fn composite(&self, ty: &Type, values: &[Value]) -> (String, String) {
        let scalar = exported_scalar(values[0].scalar());
        let (shape, element, length) = match *ty {
            Type::Array(ref array) => (None, array.element.clone(), array.length.unwrap_or(1)),
            Type::Vector(_, count) => (Some(Shape::Vector(scalar, count)), Type::Scalar(scalar), count),
            Type::Matrix(crate::Matrix { columns, rows, .. }) => {
                (Some(Shape::Matrix(scalar, columns, rows)), Type::Vector(scalar, rows), columns)
            }
            _ => return (CPP.constant_type(scalar), CPP.literal(values[0])),
        };
        let elements = values.chunks(values.len() / length as usize).map(|own| self.composite(&element, own));
        let (types, elements): (Vec<_>, Vec<_>) = elements.unzip();
        match shape.and_then(glm_type).filter(|_| self.uses_glm) {
            Some(name) => (name.clone(), format!("{name}({})", elements.join(", "))),
            None => (format!("std::array<{}, {length}>", types[0]), format!("{{{{{}}}}}", elements.join(", "))),
        }
    }
}

/// With its type fixed, an `enum class` holds any number of that type.
fn enumeration(out: &mut String, own: &Enumeration, name: &str) {
    let integer = CPP.storage(own.scalar);
    doc(out, "", &own.doc, "");
    put!(out, "enum class {name} : {integer} {{");
    // In upper case they would meet the macros of `windows.h`, such as `OPAQUE`.
    let wanted_names: Vec<_> = own.variants.iter().map(|v| (&*v.name, cpp_identifier(&pascal_case(&v.name)))).collect();
    for (variant, name) in own.variants.iter().zip(Names::default().take_all(&wanted_names)) {
        doc(out, "    ", &variant.doc, "");
        put!(out, "    {name} = {},", CPP.literal(Value::Int(own.scalar, variant.value)));
    }
    put!(out, "}};\n");
    if !own.is_flags {
        return;
    }
    let bits = |operand: &str| format!("static_cast<{integer}>({operand})");
    let flags = |bits_of: String| format!("static_cast<{name}>({})", bits(&bits_of));
    for operator in ["|", "&", "^"] {
        let result = flags(format!("{} {operator} {}", bits("left"), bits("right")));
        put!(out, "constexpr {name} operator{operator}({name} left, {name} right) {{\n    return {result};\n}}");
        put!(out, "constexpr {name}& operator{operator}=({name}& left, {name} right) {{");
        put!(out, "    return left = left {operator} right;\n}}");
    }
    put!(out, "constexpr {name} operator~({name} flags) {{\n    return {};\n}}", flags(format!("~{}", bits("flags"))));
    put!(out, "/// Whether every bit of `wanted` is set.");
    put!(out, "constexpr bool has_flags({name} flags, {name} wanted) {{\n    return (flags & wanted) == wanted;\n}}\n");
}

fn section(out: &mut String, section: &Section<'_>, name: &str) {
    let wanted_names: Vec<_> = section.groups.iter().map(|group| (group.name, cpp_identifier(group.name))).collect();
    let mut groups = String::new();
    for (group, name) in section.groups.iter().zip(Names::default().take_all(&wanted_names)) {
        doc(&mut groups, "", group.doc, &group.summary);
        put!(groups, "namespace {name} {{");
        group.numbers.iter().for_each(|own| number(&mut groups, "", "inline", own.name, own));
        put!(groups, "}}\n");
    }
    put!(out, "/// {}\n{}", section.summary, in_namespace(name, &groups));
}
