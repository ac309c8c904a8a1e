//! A struct or a block, with its traits and its asserts.

use super::derives::Derives;
use super::encase::Head;
use super::support::{Helper, pod};
use super::{Writer, doc};
use crate::emit::names::rust_field;
use crate::emit::plan::{Field, FieldType, Part, PartNames, Record, Tail};

/// The longest array that serde has an implementation for.
const SERDE_MAX_LENGTH: u32 = 32;

impl Writer<'_> {
    pub(super) fn record(&mut self, index: usize) {
        let record = &self.plan.records[index];
        let name = self.types.records[index].clone();
        let part_names = record.part_names(rust_field);
        let fields = &part_names.fields;
        let derives = Derives::new(self.plan.style, Some(record));
        self.definition(record, &name, &part_names, &derives);
        self.block_items(record, &name);
        if self.plan.style.constructors {
            self.constructors(record, &name, fields);
        }
        self.traits(record, &name, fields);
        match &record.tail {
            _ if !derives.has_encase => {}
            Some(tail) => self.owned_block(&Head { record, name: &name, fields }, tail, &derives),
            None => self.encase_traits(record, &name),
        }
        for (ty, size) in self.plan.custom_types(record) {
            self.types.require_plain_data(&mut self.out, ty, size);
        }
        put!(self.out, "const _: () = {{\n    ::core::assert!(::core::mem::size_of::<{name}>() == {});", record.size);
        for (field, field_name) in record.fields().zip(fields) {
            put!(self.out, "    ::core::assert!(::core::mem::offset_of!({name}, {field_name}) == {});", field.offset);
        }
        put!(self.out, "}};\n");
    }

    fn definition(&mut self, record: &Record<'_>, name: &str, part_names: &PartNames, derives: &Derives<'_>) {
        doc(&mut self.out, "", record.doc, &record.summary);
        let packed = record.packed.map_or_else(String::new, |align| format!(", packed({align})"));
        if part_names.fields.iter().chain(&part_names.paddings).any(|field| field.starts_with('_')) {
            put!(self.out, "#[allow(clippy::pub_underscore_fields)]");
        }
        if derives.has_ordering || derives.has_serde {
            put!(self.out, "#[allow(clippy::derived_hash_with_manual_eq, clippy::unsafe_derive_deserialize)]");
        }
        let derived: String = derives.paths.iter().map(|path| format!(", {path}")).collect();
        put!(self.out, "#[repr(C{packed})]\n#[derive(Clone, Copy{derived})]\npub struct {name} {{");
        for (part, name) in record.named_parts(part_names) {
            match part {
                Part::Field(field) => {
                    let declaration = self.field(field, name, derives);
                    self.out += &declaration;
                }
                Part::Padding(bytes) => {
                    put!(self.out, "    #[doc(hidden)]");
                    if derives.has_serde {
                        put!(self.out, "    #[serde(skip)]");
                    }
                    put!(self.out, "    pub {name}: {},", self.types.padding(*bytes));
                }
            }
        }
        put!(self.out, "}}\n");
    }

    /// The declaration of a field, with its comment and its attributes.
    pub(super) fn field(&mut self, field: &Field<'_>, name: &str, derives: &Derives<'_>) -> String {
        let mut out = String::new();
        doc(&mut out, "    ", &field.member.prose(), &field.summary());
        if derives.has_serde && matches!(field.ty, FieldType::Array(_, length) if length > SERDE_MAX_LENGTH) {
            put!(out, "    #[serde(with = \"{}::long_array\")]", self.types.module);
        }
        put!(out, "    pub {name}: {},", self.types.name(&field.ty));
        out
    }

    fn block_items(&mut self, record: &Record<'_>, name: &str) {
        if record.block.is_none() {
            return;
        }
        // These are items of traits, so that they leave the user's own `impl` of the block free to use their names.
        for (helper, constants) in [(Helper::ExactSize, record.exact_size()), (Helper::PushRange, record.push_range())]
        {
            if !constants.is_empty() {
                let items = self.named_constants(&constants, "");
                put!(self.out, "impl {} for {name} {{\n{items}}}\n", self.types.helper(helper));
            }
        }
        let items = self.named_constants(&record.constants(), "pub ");
        put!(self.out, "impl {name} {{\n{}", items.trim_end());
        let Some(Tail { member, element, .. }) = &record.tail else { return put!(self.out, "}}\n") };
        let count = &self.parameters.count;
        put!(self.out, "\n    /// The size in bytes with that many elements in the runtime array.\n    #[must_use]");
        put!(self.out, "    pub const fn size_for({count}: usize) -> usize {{");
        put!(self.out, "        Self::TAIL_OFFSET + {count} * Self::TAIL_STRIDE\n    }}\n}}\n");
        let summary =
            format!("An element of `{} {}`, the runtime array that ends `{}`.", member.ty, member.name, record.name);
        doc(&mut self.out, "", &member.prose(), &summary);
        let alias = self.names.take(&format!("{}Element", record.name));
        put!(self.out, "pub type {alias} = {};\n", self.types.element(element));
        let helper = self.types.helper(Helper::RuntimeArray);
        put!(self.out, "impl {helper} for {name} {{\n    type Element = {alias};\n}}\n");
    }

    fn traits(&mut self, record: &Record<'_>, name: &str, fields: &[String]) {
        let super::Parameters { formatter: f, other, .. } = &self.parameters;
        // A field of a packed struct is copied out, since it may not be borrowed.
        let (open, close) = if record.packed.is_some() { ("{ ", " }") } else { ("", "") };
        let mut debug_fields = String::new();
        let mut comparisons = Vec::new();
        for field in fields {
            put!(debug_fields, "            .field({:?}, &{open}self.{field}{close})", field.trim_start_matches("r#"));
            comparisons.push(format!("{open}self.{field}{close} == {open}{other}.{field}{close}"));
        }
        let comparisons = match comparisons.join("\n            && ") {
            _ if fields.is_empty() => "true".to_owned(),
            all if record.packed.is_some() => format!("({all})"),
            all => all,
        };
        let label = name.trim_start_matches("r#");
        let default = "    fn default() -> Self {\n        ::bytemuck::Zeroable::zeroed()\n    }".to_owned();
        let equality = format!("    fn eq(&self, {other}: &Self) -> bool {{\n        {comparisons}\n    }}");
        let debug = format!(
            "    fn fmt(&self, {f}: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
        {f}.debug_struct({label:?})
{debug_fields}            .finish()
    }}"
        );
        put!(self.out, "{}", pod(name));
        let all = [("default", "Default", default), ("cmp", "PartialEq", equality), ("fmt", "Debug", debug)];
        for (module, trait_name, body) in all {
            if !self.plan.style.omits(|owner| record.has_name(owner), trait_name) {
                put!(self.out, "impl ::core::{module}::{trait_name} for {name} {{\n{body}\n}}\n");
            }
        }
    }
}
