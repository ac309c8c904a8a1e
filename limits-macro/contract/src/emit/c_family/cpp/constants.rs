//! Constants of every kind, enumerations, and the namespaces that describe resources and specialization constants.

use super::{CPP, Writer, glm_type, in_namespace};
use crate::emit::c_family::{doc, stored};
use crate::emit::exported_scalar;
use crate::emit::metadata::{NamedConstant, NamedValue, Section, sections};
use crate::emit::names::{Names, cpp_identifier, pascal_case};
use crate::emit::tables::tables;
use crate::shape::Shape;
use crate::{Constant, Contract, Enumeration, Type, Value};

/// Macros of `windows.h` that shaders often use as names. Code that includes it cannot write these names, so such a
/// constant also gets a name that ends in `_`.
const WINDOWS_MACROS: &str = "ABSOLUTE ALTERNATE CALLBACK DELETE DIFFERENCE DUPLICATE ERROR FAR HALFTONE IGNORE IN \
    INFINITE MAX_PATH NEAR NO_ERROR OPAQUE OPTIONAL OUT PASSTHROUGH PLANES PURE RELATIVE STRICT TRANSPARENT VOID WINDING";

pub(super) fn constant(out: &mut String, constant: &Constant, name: &str) {
    doc(out, "", &constant.doc, "");
    let ty = CPP.constant_type(constant.value.scalar());
    put!(out, "inline constexpr {ty} {name} = {};\n", CPP.literal(constant.value));
}

pub(super) fn named_constant(out: &mut String, indent: &str, linkage: &str, name: &str, constant: &NamedConstant) {
    let (ty, value) = match constant.value {
        NamedValue::Bytes(bytes) => ("std::size_t".to_owned(), bytes.to_string()),
        NamedValue::Text(ref text) => ("const char*".to_owned(), format!("\"{text}\"")),
        NamedValue::Stored(value) => (CPP.storage(value.scalar()), CPP.literal(stored(value))),
    };
    put!(out, "{indent}/// {}\n{indent}{linkage} constexpr {ty} {name} = {value};", constant.meaning);
}

impl Writer<'_> {
    /// The items that the host's own declarations may hide: enumerations, composite constants, sections and tables.
    pub(super) fn secondary_items(&mut self, contract: &Contract, enums: &[String]) -> String {
        let mut out = String::new();
        for (declared, name) in contract.enums.iter().zip(enums) {
            enumeration(&mut out, declared, name);
        }
        for composite in &contract.composites {
            let name = self.names.take(&cpp_identifier(&composite.name));
            let (ty, value) = self.composite(&composite.ty, &composite.values);
            doc(&mut out, "", &composite.doc, &format!("The `{}` `{}`.", composite.ty, composite.name));
            // GLM's constructors are not `constexpr` where it uses SIMD.
            let qualifier = if ty.contains("::glm::") { "const" } else { "constexpr" };
            put!(out, "inline {qualifier} {ty} {name} = {value};\n");
        }
        for hidden in contract.constants.iter().filter(|it| WINDOWS_MACROS.split(' ').any(|name| name == it.name)) {
            constant(&mut out, hidden, &self.names.take(&format!("{}_", hidden.name)));
        }
        for section in sections(contract) {
            section_namespace(&mut out, &section, &self.names.take(section.name));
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
        let elements = values.chunks(values.len() / length as usize).map(|values| self.composite(&element, values));
        let (types, elements): (Vec<_>, Vec<_>) = elements.unzip();
        match shape.and_then(glm_type).filter(|_| self.uses_glm) {
            Some(name) => (name.clone(), format!("{name}({})", elements.join(", "))),
            None => (format!("std::array<{}, {length}>", types[0]), format!("{{{{{}}}}}", elements.join(", "))),
        }
    }
}

/// An `enum class` with a fixed underlying type can hold any number of that type, named or not.
fn enumeration(out: &mut String, enumeration: &Enumeration, name: &str) {
    let integer = CPP.storage(enumeration.scalar);
    doc(out, "", &enumeration.doc, "");
    put!(out, "enum class {name} : {integer} {{");
    // In upper case the names would collide with the macros of `windows.h`, such as `OPAQUE`.
    let wanted_names: Vec<_> = enumeration
        .variants
        .iter()
        .map(|variant| (&*variant.name, cpp_identifier(&pascal_case(&variant.name))))
        .collect();
    for (variant, name) in enumeration.variants.iter().zip(Names::default().take_all(&wanted_names)) {
        doc(out, "    ", &variant.doc, "");
        put!(out, "    {name} = {},", CPP.literal(Value::Int(enumeration.scalar, variant.value)));
    }
    put!(out, "}};\n");
    if !enumeration.is_flags {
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

fn section_namespace(out: &mut String, section: &Section<'_>, name: &str) {
    let wanted_names: Vec<_> = section.groups.iter().map(|group| (group.name, cpp_identifier(group.name))).collect();
    let mut groups = String::new();
    for (group, name) in section.groups.iter().zip(Names::default().take_all(&wanted_names)) {
        doc(&mut groups, "", group.doc, &group.summary);
        put!(groups, "namespace {name} {{");
        group.constants.iter().for_each(|named| named_constant(&mut groups, "", "inline", named.name, named));
        put!(groups, "}}\n");
    }
    put!(out, "/// {}\n{}", section.summary, in_namespace(name, &groups));
}
