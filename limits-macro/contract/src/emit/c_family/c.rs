//! The contract as a C11 header.

use std::collections::HashMap;

use super::{Dialect, doc, field_doc, hide_macros, includes, stored};
use crate::emit::names::{Names, c_identifier, snake_case};
use crate::emit::numbers::{Number, Quantity, sections};
use crate::emit::plan::{Host, Plan, Slot};
use crate::emit::tables::tables;
use crate::emit::{Style, preface};
use crate::{Composite, Contract, Enumeration, Scalar, Type, Value};

/// Choices for the generated C.
#[derive(Clone, Debug)]
pub struct COptions {
    /// What every name starts with, before an underscore; `contract` by default. It may be empty.
    pub prefix: String,
}

impl Default for COptions {
    fn default() -> Self {
        Self { prefix: "contract".to_owned() }
    }
}

/// A header that needs only the standard library, with a `static_assert` of every size and offset. It is also C++.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const uint TAPS = 4u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert!(emit::c(&contract, &Default::default()).contains("#define contract_TAPS 4u"));
/// ```
pub fn c(contract: &Contract, options: &COptions) -> String {
    Style { namespace: Some(options.prefix.clone()), ..Style::default() }.c(contract)
}

const C: Dialect = Dialect {
    std: "",
    message: ", \"the layout differs from the shader's\"",
    constant_qualifiers: "static const",
    infinity: |ty| format!("({ty})INFINITY"),
    nan: |ty| format!("({ty})NAN"),
};

impl Style {
    /// The contract as a C11 header.
    pub fn c(&self, contract: &Contract) -> String {
        let style = Self { exact_push_blocks: true, ..self.clone() };
        let plan = Plan::new(contract, &style);
        let prefix: String = self.namespace_parts().into_iter().map(|part| part + "_").collect();
        let mut names = Names::default();
        let declared = plan.take_names(&mut names, |name| c_identifier(&format!("{prefix}{name}")));
        let mut writer = Writer {
            plan: &plan,
            prefix: &prefix,
            records: declared.records,
            enums: declared.enums,
            padded: HashMap::new(),
            names,
            out: String::new(),
        };
        for (constant, name) in contract.constants.iter().zip(&declared.constants) {
            doc(&mut writer.out, "", &constant.doc, "");
            writer.constant(name, constant.value);
            writer.out.push('\n');
        }
        contract.composites.iter().for_each(|own| writer.composite(own));
        contract.enums.iter().enumerate().for_each(|(index, own)| writer.enumeration(own, index));
        plan.written().for_each(|index| writer.record(index));
        writer.sections(contract);
        for table in self.reflection.then(|| tables(contract)).into_iter().flatten() {
            let [row_type, name] = [table.row_type, table.name].map(|own| writer.names.take(&format!("{prefix}{own}")));
            C.table(&mut writer.out, &table, &row_type, &name);
        }

        let mut standard = vec!["assert.h", "stdbool.h", "stddef.h", "stdint.h"];
        standard.extend([")INFINITY", ")NAN"].iter().any(|name| writer.out.contains(name)).then_some("math.h"));
        standard.extend(self.constructors.then_some("string.h"));
        let is_our_macro = |name: &str| !prefix.is_empty() && name.starts_with(&prefix);
        let code = hide_macros(&writer.out, |name| is_our_macro(name) || self.names_in_types().any(|own| own == name));
        format!("{}#pragma once\n\n{}\n{}\n", preface(contract, self), includes(&standard, self), code.trim_end())
    }
}

/// A type, as the parts that stand before and after the name in a declaration.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Declarator {
    base: String,
    lengths: String,
}

impl Declarator {
    fn of(base: String) -> Self {
        Self { base, lengths: String::new() }
    }

    fn times(self, length: u32) -> Self {
        Self { lengths: format!("[{length}]{}", self.lengths), ..self }
    }

    fn declare(&self, name: &str) -> String {
        format!("{} {name}{}", self.base, self.lengths)
    }
}

struct Writer<'a> {
    plan: &'a Plan<'a>,
    prefix: &'a str,
    records: Vec<String>,
    enums: Vec<String>,
    /// The name of the struct that holds each element and its padding.
    padded: HashMap<(Declarator, u32), String>,
    /// Every name in the file, since C has one scope.
    names: Names,
    out: String,
}

impl Writer<'_> {
    /// Only a macro is a constant expression of any type. Without a prefix it would collide with the host's own.
    fn constant(&mut self, name: &str, value: Value) {
        let ty = C.constant_type(value.scalar());
        let literal = C.literal(value);
        let needs_cast = value.scalar().is_integer() && (value.scalar().size() == 8 || literal.starts_with('-'));
        if !self.prefix.is_empty() {
            match literal.starts_with('-') {
                _ if needs_cast => put!(self.out, "#define {name} (({ty}){literal})"),
                true => put!(self.out, "#define {name} ({literal})"),
                false => put!(self.out, "#define {name} {literal}"),
            }
        } else if value.as_integer().is_some_and(|number| i32::try_from(number).is_ok()) {
            put!(self.out, "enum {{ {name} = {value} }};");
        } else {
            put!(self.out, "static const {ty} {name} = {literal};");
        }
    }

    fn number(&mut self, owner: &str, number: &Number) -> String {
        let name = self.names.take(&format!("{owner}_{}", number.name));
        put!(self.out, "/// {}", number.meaning);
        match number.quantity {
            Quantity::Bytes(bytes) => self.constant(&name, Value::Int(Scalar::U32, bytes.into())),
            Quantity::Text(ref text) => put!(self.out, "static const char {name}[] = \"{text}\";"),
            // An object, so that its address and its `sizeof` can go to Vulkan.
            Quantity::Stored(value) if number.name == "DEFAULT" => {
                put!(self.out, "static const {} {name} = {};", C.storage(value.scalar()), C.literal(stored(value)));
            }
            Quantity::Stored(value) => self.constant(&name, value),
        }
        name
    }

    fn composite(&mut self, own: &Composite) {
        let mut lengths: Vec<u32> = own.ty.arrays().filter_map(|array| array.length).collect();
        match *own.ty.innermost() {
            Type::Vector(_, count) => lengths.push(count),
            Type::Matrix(matrix) => lengths.extend([matrix.columns, matrix.rows]),
            _ => {}
        }
        let mut ty = Declarator::of(C.constant_type(own.values[0].scalar()));
        let mut items: Vec<String> = own.values.iter().map(|&value| C.literal(value)).collect();
        for &length in lengths.iter().rev() {
            ty = ty.times(length);
            items = items.chunks(length as usize).map(|inner| format!("{{{}}}", inner.join(", "))).collect();
        }
        let name = self.names.take(&c_identifier(&format!("{}{}", self.prefix, own.name)));
        doc(&mut self.out, "", &own.doc, &format!("The `{}` `{}`.", own.ty, own.name));
        put!(self.out, "static const {} = {};\n", ty.declare(&name), items.concat());
    }

    /// C11 leaves the width of an `enum` to the compiler, so the type is an integer.
    fn enumeration(&mut self, own: &Enumeration, index: usize) {
        let name = self.enums[index].clone();
        doc(&mut self.out, "", &own.doc, "");
        put!(self.out, "typedef {} {name};", C.storage(own.scalar));
        for variant in &own.variants {
            let constant = self.names.take(&format!("{name}_{}", snake_case(&variant.name).to_ascii_uppercase()));
            doc(&mut self.out, "", &variant.doc, "");
            self.constant(&constant, Value::Int(own.scalar, variant.value));
        }
        self.out.push('\n');
    }

    fn sections(&mut self, contract: &Contract) {
        for group in sections(contract).flat_map(|section| section.groups) {
            let block = self.plan.records.iter().position(|own| own.block.is_some() && own.name == group.name);
            let owner = block.map_or_else(|| format!("{}{}", self.prefix, group.name), |at| self.records[at].clone());
            doc(&mut self.out, "", group.doc, &group.summary);
            // A block has these two beside its struct.
            let is_new = |number: &&Number| block.is_none() || !matches!(number.name, "SET" | "BINDING");
            group.numbers.iter().filter(is_new).for_each(|number| _ = self.number(&owner, number));
            self.out.push('\n');
        }
    }

    fn record(&mut self, index: usize) {
        let record = &self.plan.records[index];
        let name = self.records[index].clone();
        let (fields, paddings) = record.slot_names(c_identifier);
        let mut body = String::new();
        for (slot, name) in record.named_slots(&fields, &paddings) {
            match slot {
                Slot::Padding(bytes) => put!(body, "    uint8_t {name}[{bytes}];"),
                Slot::Field(field) => {
                    field_doc(&mut body, field);
                    put!(body, "    {};", self.declarator(&field.ty).declare(name));
                }
            }
        }
        // C has no empty struct, so a block that is only a runtime array has none.
        if record.size > 0 {
            C.structure(&mut self.out, record, &name, &fields, &format!("typedef struct {name} {{\n{body}}} {name};"));
        }
        for (ty, size) in self.plan.own_types(record) {
            C.assert(&mut self.out, &format!("sizeof({ty}) == {size}"));
        }
        for number in record.numbers().iter().chain(&record.exact_size()) {
            self.number(&name, number);
        }
        let range: Vec<String> = record.push_range().iter().map(|number| self.number(&name, number)).collect();
        if let [offset, size] = &range[..] {
            let function = self.names.take(&format!("{name}_push_data"));
            put!(self.out, "/// The `{size}` bytes to push at `{offset}`.");
            put!(self.out, "static inline const void* {function}(const struct {name}* block) {{");
            put!(self.out, "    return (const char*)block + {offset};\n}}");
        }
        if let Some((member, array, element)) = &record.tail {
            let element = self.declarator(element);
            let alias = self.names.take(&format!("{name}_Element"));
            let function = self.names.take(&format!("{name}_size_for"));
            let summary = format!("An element of `{} {}`, the runtime array.", member.ty, member.name);
            doc(&mut self.out, "", &member.prose(), &summary);
            put!(self.out, "typedef {};", element.declare(&alias));
            C.assert(&mut self.out, &format!("sizeof({alias}) == {}", array.stride));
            put!(self.out, "/// The size in bytes with that many elements.");
            put!(
                self.out,
                "static inline size_t {function}(size_t n) {{ return {} + n * {}; }}",
                member.offset,
                array.stride
            );
        }
        if self.plan.style.constructors && record.size > 0 {
            self.constructor(index, &fields);
        }
        self.out.push('\n');
    }

    fn constructor(&mut self, index: usize, fields: &[String]) {
        let record = &self.plan.records[index];
        let name = self.records[index].clone();
        let mut parameters = Vec::new();
        let mut copies = String::new();
        for (field, member) in record.fields().zip(fields).filter(|(field, _)| !field.is_padding()) {
            let ty = self.declarator(&field.ty);
            // Before C23, an array of arrays does not convert to one of constants.
            let qualifier = if ty.lengths.matches('[').count() == 1 { "const " } else { "" };
            let address = if ty.lengths.is_empty() { "&" } else { "" };
            parameters.push(format!("\n    {qualifier}{}", ty.declare(&format!("{member}_in"))));
            put!(copies, "    memcpy(&made.{member}, {address}{member}_in, sizeof made.{member});");
        }
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(",") };
        let function = self.names.take(&format!("{name}_make"));
        put!(self.out, "/// Takes every member, in the order of memory.");
        put!(self.out, "static inline {name} {function}({parameters}) {{");
        put!(self.out, "    struct {name} made;\n    memset(&made, 0, sizeof made);\n{copies}    return made;\n}}");
    }

    /// The type of a field. This writes any struct of padding that it is the first to need.
    fn declarator(&mut self, ty: &Host) -> Declarator {
        match *ty {
            Host::Scalar(scalar) => Declarator::of(C.storage(scalar)),
            Host::Enum(index, _) => Declarator::of(self.enums[index].clone()),
            Host::Own(ref name, _) => Declarator::of(name.clone()),
            // With its tag, since in C++ a member may hide the name of a type.
            Host::Record(index) => Declarator::of(format!("struct {}", self.records[index])),
            Host::Vector(scalar, count, _) => Declarator::of(C.storage(scalar)).times(count),
            // The padding of each vector is further components, so `mat3` is `float[3][4]`.
            Host::Matrix(matrix, _) => Declarator::of(C.storage(matrix.scalar))
                .times(matrix.stride / matrix.scalar.size())
                .times(matrix.shape_in_memory().0),
            Host::Array(ref element, length) => self.declarator(element).times(length),
            Host::Padded(ref element, padding) => {
                let element = self.declarator(element);
                Declarator::of(self.padded(element, padding))
            }
        }
    }

    fn padded(&mut self, element: Declarator, padding: u32) -> String {
        if let Some(name) = self.padded.get(&(element.clone(), padding)) {
            return name.clone();
        }
        let described = element.declare("").replace("struct ", "").replace(self.prefix, "");
        let words: Vec<&str> =
            described.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let name = self.names.take(&format!("{}Padded_{}_by_{padding}", self.prefix, words.join("_")));
        put!(self.out, "/// An element of an array, followed by {padding} bytes of padding.");
        put!(self.out, "typedef struct {name} {{\n    {};", element.declare("value"));
        put!(self.out, "    uint8_t padding[{padding}];\n}} {name};\n");
        self.padded.insert((element, padding), name.clone());
        name
    }
}
