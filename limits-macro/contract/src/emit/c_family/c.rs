//! The contract as a C11 header.

use std::collections::HashMap;

use super::{Dialect, doc, field_doc, hide_macros, includes, stored};
use crate::emit::metadata::{NamedConstant, NamedValue, sections};
use crate::emit::names::{Names, c_identifier, snake_case};
use crate::emit::plan::{FieldType, Part, Plan, Tail};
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
    assert_message: ", \"the layout differs from the shader's\"",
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
        contract.composites.iter().for_each(|composite| writer.composite(composite));
        contract.enums.iter().enumerate().for_each(|(index, enumeration)| writer.enumeration(enumeration, index));
        plan.written().for_each(|index| writer.record(index));
        writer.sections(contract);
        for table in self.reflection.then(|| tables(contract)).into_iter().flatten() {
            let [row_type, name] =
                [table.row_type, table.name].map(|name| writer.names.take(&format!("{prefix}{name}")));
            C.table(&mut writer.out, &table, &row_type, &name);
        }

        let mut standard = vec!["assert.h", "stdbool.h", "stddef.h", "stdint.h"];
        standard.extend([")INFINITY", ")NAN"].iter().any(|name| writer.out.contains(name)).then_some("math.h"));
        standard.extend(self.constructors.then_some("string.h"));
        let is_our_macro = |name: &str| !prefix.is_empty() && name.starts_with(&prefix);
        let code =
            hide_macros(&writer.out, |name| is_our_macro(name) || self.names_in_types().any(|word| word == name));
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

    fn array_of(self, length: u32) -> Self {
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
    /// Writes a constant as a macro, since in C nothing else is a constant expression of every type.
    ///
    /// Without a prefix a macro would collide with the host's own names, so an enumerator or a variable is used.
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

    fn named_constant(&mut self, owner: &str, constant: &NamedConstant) -> String {
        let name = self.names.take(&format!("{owner}_{}", constant.name));
        put!(self.out, "/// {}", constant.meaning);
        match constant.value {
            NamedValue::Bytes(bytes) => self.constant(&name, Value::Int(Scalar::U32, bytes.into())),
            NamedValue::Text(ref text) => put!(self.out, "static const char {name}[] = \"{text}\";"),
            // This is a variable, so that its address and its `sizeof` can be given to Vulkan.
            NamedValue::Stored(value) if constant.name == "DEFAULT" => {
                put!(self.out, "static const {} {name} = {};", C.storage(value.scalar()), C.literal(stored(value)));
            }
            NamedValue::Stored(value) => self.constant(&name, value),
        }
        name
    }

    fn composite(&mut self, composite: &Composite) {
        let mut lengths: Vec<u32> = composite.ty.arrays().filter_map(|array| array.length).collect();
        match *composite.ty.innermost() {
            Type::Vector(_, count) => lengths.push(count),
            Type::Matrix(matrix) => lengths.extend([matrix.columns, matrix.rows]),
            _ => {}
        }
        let mut ty = Declarator::of(C.constant_type(composite.values[0].scalar()));
        let mut items: Vec<String> = composite.values.iter().map(|&value| C.literal(value)).collect();
        for &length in lengths.iter().rev() {
            ty = ty.array_of(length);
            items = items.chunks(length as usize).map(|inner| format!("{{{}}}", inner.join(", "))).collect();
        }
        let name = self.names.take(&c_identifier(&format!("{}{}", self.prefix, composite.name)));
        doc(&mut self.out, "", &composite.doc, &format!("The `{}` `{}`.", composite.ty, composite.name));
        put!(self.out, "static const {} = {};\n", ty.declare(&name), items.concat());
    }

    /// C11 leaves the width of an `enum` to the compiler, so the type is an integer.
    fn enumeration(&mut self, enumeration: &Enumeration, index: usize) {
        let name = self.enums[index].clone();
        doc(&mut self.out, "", &enumeration.doc, "");
        put!(self.out, "typedef {} {name};", C.storage(enumeration.scalar));
        for variant in &enumeration.variants {
            let constant = self.names.take(&format!("{name}_{}", snake_case(&variant.name).to_ascii_uppercase()));
            doc(&mut self.out, "", &variant.doc, "");
            self.constant(&constant, Value::Int(enumeration.scalar, variant.value));
        }
        self.out.push('\n');
    }

    fn sections(&mut self, contract: &Contract) {
        let records = self.plan.records.iter().enumerate();
        let blocks: HashMap<&str, usize> =
            records.filter(|(_, record)| record.block.is_some()).map(|(index, record)| (record.name, index)).collect();
        for group in sections(contract).flat_map(|section| section.groups) {
            let block = blocks.get(group.name).copied();
            let owner = block.map_or_else(|| format!("{}{}", self.prefix, group.name), |at| self.records[at].clone());
            doc(&mut self.out, "", group.doc, &group.summary);
            // The set and the binding of a block have been written beside its struct.
            let is_new = |constant: &&NamedConstant| block.is_none() || !matches!(constant.name, "SET" | "BINDING");
            group.constants.iter().filter(is_new).for_each(|constant| _ = self.named_constant(&owner, constant));
            self.out.push('\n');
        }
    }

    fn record(&mut self, index: usize) {
        let record = &self.plan.records[index];
        let name = self.records[index].clone();
        let part_names = record.part_names(c_identifier);
        let fields = &part_names.fields;
        let mut body = String::new();
        for (part, name) in record.named_parts(&part_names) {
            match part {
                Part::Padding(bytes) => put!(body, "    uint8_t {name}[{bytes}];"),
                Part::Field(field) => {
                    field_doc(&mut body, field);
                    put!(body, "    {};", self.declarator(&field.ty).declare(name));
                }
            }
        }
        // C has no empty struct, so a block that is only a runtime array has none.
        if record.size > 0 {
            // Zig imports a header through Clang, but ignores `#pragma pack` and every `static_assert`.
            let attribute =
                |align| format!("\n#ifdef __clang__\n__attribute__((__packed__, __aligned__({align})))\n#endif\n");
            let separator = record.packed.map_or(" ".to_owned(), attribute);
            let definition = format!("typedef struct{separator}{name} {{\n{body}}} {name};");
            C.structure(&mut self.out, record, &name, fields, &definition);
        }
        for (ty, size) in self.plan.custom_types(record) {
            C.assert(&mut self.out, &format!("sizeof({ty}) == {size}"));
        }
        for constant in record.constants().iter().chain(&record.exact_size()) {
            self.named_constant(&name, constant);
        }
        let range: Vec<String> =
            record.push_range().iter().map(|constant| self.named_constant(&name, constant)).collect();
        if let [offset, size] = &range[..] {
            let function = self.names.take(&format!("{name}_push_data"));
            put!(self.out, "/// The `{size}` bytes to push at `{offset}`.");
            put!(self.out, "static inline const void* {function}(const struct {name}* block) {{");
            put!(self.out, "    return (const char*)block + {offset};\n}}");
        }
        if let Some(tail) = &record.tail {
            self.runtime_array(&name, tail);
        }
        if self.plan.style.constructors && record.size > 0 {
            self.constructor(index, fields);
        }
        self.out.push('\n');
    }

    fn runtime_array(&mut self, block: &str, Tail { member, stride, element }: &Tail<'_>) {
        let element = self.declarator(element);
        let alias = self.names.take(&format!("{block}_Element"));
        let function = self.names.take(&format!("{block}_size_for"));
        let summary = format!("An element of `{} {}`, the runtime array.", member.ty, member.name);
        doc(&mut self.out, "", &member.prose(), &summary);
        put!(self.out, "typedef {};", element.declare(&alias));
        C.assert(&mut self.out, &format!("sizeof({alias}) == {stride}"));
        put!(self.out, "/// The size in bytes with that many elements.");
        put!(self.out, "static inline size_t {function}(size_t n) {{ return {} + n * {stride}; }}", member.offset);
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

    /// The type of a field. If that needs a struct for a padded element, and none has been written, this writes it.
    fn declarator(&mut self, ty: &FieldType) -> Declarator {
        match *ty {
            FieldType::Scalar(scalar) => Declarator::of(C.storage(scalar)),
            FieldType::Enum(index, _) => Declarator::of(self.enums[index].clone()),
            FieldType::Custom(ref name, _) => Declarator::of(name.clone()),
            // The tag is used because in C++ a member may hide the name of a type.
            FieldType::Record(index) => Declarator::of(format!("struct {}", self.records[index])),
            FieldType::Vector { scalar, count, .. } => Declarator::of(C.storage(scalar)).array_of(count),
            // The padding after each vector is declared as further components, so `mat3` is `float[3][4]`.
            FieldType::Matrix { matrix, .. } => Declarator::of(C.storage(matrix.scalar))
                .array_of(matrix.stride / matrix.scalar.size())
                .array_of(matrix.shape_in_memory().0),
            FieldType::Array(ref element, length) => self.declarator(element).array_of(length),
            FieldType::Padded(ref element, padding) => {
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
            described.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let name = self.names.take(&format!("{}Padded_{}_by_{padding}", self.prefix, words.join("_")));
        put!(self.out, "/// An element of an array, followed by {padding} bytes of padding.");
        put!(self.out, "typedef struct {name} {{\n    {};", element.declare("value"));
        put!(self.out, "    uint8_t padding[{padding}];\n}} {name};\n");
        self.padded.insert((element, padding), name.clone());
        name
    }
}
