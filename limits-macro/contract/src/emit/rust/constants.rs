//! Constants of every kind, and the modules that describe resources and specialization constants.

use super::types::{library_type, primitive};
use super::{Writer, doc};
use crate::emit::metadata::{NamedConstant, NamedValue, Section};
use crate::emit::names::{Names, rust_identifier};
use crate::emit::tables::{Column, Table};
use crate::emit::{Math, exported_scalar, indented};
use crate::shape::Shape;
use crate::{Composite, Constant, Scalar, Type, Value};

fn literal(value: Value) -> String {
    let ty = primitive(exported_scalar(value.scalar()));
    match value.stored() {
        Value::Float(_, number) if number.is_nan() => format!("{ty}::NAN"),
        Value::Float(_, f64::INFINITY) => format!("{ty}::INFINITY"),
        Value::Float(_, f64::NEG_INFINITY) => format!("{ty}::NEG_INFINITY"),
        finite => finite.to_string(),
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// The type of a composite in Rust, and the expression of its value.
fn composite(ty: &Type, values: &[Value], math: Math) -> (String, String) {
    let scalar = exported_scalar(values[0].scalar());
    let component = primitive(scalar);
    let vector = |values: &[Value]| list(values.iter().copied().map(literal));
    let (shape, array_type, array) = match *ty {
        Type::Array(ref array) => {
            let length = array.length.unwrap_or(1) as usize;
            let elements = values.chunks(values.len() / length).map(|values| composite(&array.element, values, math));
            let (types, elements): (Vec<_>, Vec<_>) = elements.unzip();
            return (format!("[{}; {length}]", types[0]), list(elements.into_iter()));
        }
        Type::Vector(_, count) => (Shape::Vector(scalar, count), format!("[{component}; {count}]"), vector(values)),
        Type::Matrix(crate::Matrix { columns, rows, .. }) => (
            Shape::Matrix(scalar, columns, rows),
            format!("[[{component}; {rows}]; {columns}]"),
            list(values.chunks(rows as usize).map(vector)),
        ),
        _ => return (component.to_owned(), literal(values[0])),
    };
    let Some(name) = library_type(math, shape) else { return (array_type, array) };
    let value = match (math, shape) {
        (Math::Glam, Shape::Vector(..)) => format!("{name}::from_array({array})"),
        (Math::Glam, _) => format!("{name}::from_cols_array_2d(&{array})"),
        // Each of the other libraries lays its types out as these arrays, and converts only at run time.
        _ => format!("unsafe {{ ::core::mem::transmute::<{array_type}, {name}>({array}) }}"),
    };
    (name, value)
}

impl Writer<'_> {
    pub(super) fn constant(&mut self, constant: &Constant, name: &str, as_usize: &mut String) {
        let scalar = constant.value.scalar();
        let literal = literal(constant.value);
        let summary = || format!("The `{}` `{}`.", scalar.glsl_name(), constant.name);
        doc(&mut self.out, "", &constant.doc, &if constant.doc.is_empty() { summary() } else { String::new() });
        if scalar.is_float() {
            put!(self.out, "#[allow(clippy::approx_constant)]");
        }
        put!(self.out, "pub const {name}: {} = {literal};\n", primitive(exported_scalar(scalar)));
        if constant.value.as_integer().is_some_and(|number| u32::try_from(number).is_ok()) {
            put!(as_usize, "/// `{}` as a length or an index.\npub const {name}: usize = {literal};", constant.name);
        }
    }

    pub(super) fn composites(&mut self, composites: &[Composite], out: &mut String) {
        // A constant in lower case would turn each variable of its name into a pattern, wherever it is imported.
        let wanted = |name: &str| match name.contains(|c: char| c.is_ascii_uppercase()) {
            true => rust_identifier(name),
            false => rust_identifier(&name.to_ascii_uppercase()),
        };
        let wanted_names: Vec<_> =
            composites.iter().map(|declared| (&*declared.name, wanted(&declared.name))).collect();
        for (declared, name) in composites.iter().zip(self.names.take_all(&wanted_names)) {
            let (ty, value) = composite(&declared.ty, &declared.values, self.types.math);
            doc(out, "", &declared.doc, &format!("The `{}` `{}`.", declared.ty, declared.name));
            put!(out, "#[allow(clippy::approx_constant, clippy::large_const_arrays)]");
            put!(out, "pub const {name}: {ty} = {value};\n");
        }
    }

    pub(super) fn section(&mut self, section: &Section<'_>) {
        let wanted_names: Vec<_> =
            section.groups.iter().map(|group| (group.name, rust_identifier(group.name))).collect();
        let mut modules = String::new();
        for (group, name) in section.groups.iter().zip(Names::default().take_all(&wanted_names)) {
            let constants = self.named_constants(&group.constants, "pub ");
            doc(&mut modules, "", group.doc, &group.summary);
            put!(modules, "pub mod {name} {{\n{constants}}}");
        }
        let name = self.names.take(section.name);
        let module = format!("/// {}\npub mod {name} {{\n{}}}\n", section.summary, indented(&modules));
        self.types.definitions.insert(name, module);
    }

    pub(super) fn table(&mut self, table: &Table, out: &mut String) {
        let row_type = self.names.take(table.row_type);
        put!(out, "/// A row of `{}`.\n#[derive(Clone, Copy, Debug)]\npub struct {row_type} {{", table.name);
        for Column { name, meaning, is_text } in &table.columns {
            put!(out, "    /// {meaning}\n    pub {name}: {},", if *is_text { "&'static str" } else { "u32" });
        }
        put!(out, "}}\n\n/// {}\npub const {}: &[{row_type}] = &[", table.summary, self.names.take(table.name));
        for row in &table.rows {
            let fields = table.columns.iter().zip(row).map(|(column, value)| format!("{}: {value}", column.name));
            put!(out, "    {row_type} {{ {} }},", fields.collect::<Vec<_>>().join(", "));
        }
        put!(out, "];\n");
    }

    /// The constants as indented items of a module or an `impl`.
    pub(super) fn named_constants(&mut self, constants: &[NamedConstant], visibility: &str) -> String {
        let mut out = String::new();
        for NamedConstant { name, meaning, value: named } in constants {
            let (ty, value) = match *named {
                NamedValue::Bytes(bytes) => ("usize".to_owned(), bytes.to_string()),
                NamedValue::Text(ref text) => ("&str".to_owned(), format!("{text:?}")),
                NamedValue::Stored(value) if matches!(value.scalar(), Scalar::Bool | Scalar::F16) => {
                    // Only a specialization constant has these types. Its module is nested two deep in that of the helpers.
                    let helper = self.types.scalar(value.scalar()).replace(&self.types.module, "super::super");
                    let value = format!("{helper}::new({})", literal(value));
                    (helper, value)
                }
                NamedValue::Stored(value) => (primitive(value.scalar()).to_owned(), literal(value)),
            };
            put!(out, "    /// {meaning}");
            if matches!(named, NamedValue::Stored(Value::Float(..))) {
                put!(out, "    #[allow(clippy::approx_constant)]");
            }
            put!(out, "    {visibility}const {name}: {ty} = {value};");
        }
        out
    }
}
