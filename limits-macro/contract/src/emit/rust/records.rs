//! A struct or a block, with its traits and its asserts.

use super::{PATH_WORDS, Writer, doc, raw};
use crate::emit::names::snake_case;
use crate::emit::plan::{Record, Slot};

impl Writer<'_> {
    pub(super) fn record(&mut self, index: usize) {
        let record = &self.plan.records[index];
        let name = self.types.records[index].clone();
        let (fields, paddings) = record.slot_names(|glsl| match snake_case(glsl) {
            name if PATH_WORDS.contains(&&*name) => name + "_",
            name => name,
        });
        let fields: Vec<String> = fields.into_iter().map(|name| raw(&self.keywords, name)).collect();
        self.definition(record, &name, &fields, &paddings);
        self.numbers(record, &name);
        self.traits(record, &name, &fields);
        put!(self.out, "const _: () = {{\n    ::core::assert!(::core::mem::size_of::<{name}>() == {});", record.size);
        for (field, field_name) in record.fields().zip(&fields) {
            put!(self.out, "    ::core::assert!(::core::mem::offset_of!({name}, {field_name}) == {});", field.offset);
        }
        put!(self.out, "}};\n");
    }

    fn definition(&mut self, record: &Record<'_>, name: &str, fields: &[String], paddings: &[String]) {
        doc(&mut self.out, "", record.doc, &record.summary);
        let packed = record.packed.map_or_else(String::new, |align| format!(", packed({align})"));
        if fields.iter().chain(paddings).any(|field| field.starts_with('_')) {
            put!(self.out, "#[allow(clippy::pub_underscore_fields)]");
        }
        put!(self.out, "#[repr(C{packed})]\n#[derive(Clone, Copy)]\npub struct {name} {{");
        for (slot, name) in record.named_slots(fields, paddings) {
            let ty = match slot {
                Slot::Field(field) => {
                    doc(&mut self.out, "    ", &field.member.doc, &field.summary());
                    self.types.name(&field.ty)
                }
                Slot::Padding(bytes) => {
                    put!(self.out, "    #[doc(hidden)]");
                    self.types.padding(*bytes)
                }
            };
            put!(self.out, "    pub {name}: {ty},");
        }
        put!(self.out, "}}\n");
    }

    fn numbers(&mut self, record: &Record<'_>, name: &str) {
        if record.block.is_none() {
            return;
        }
        put!(self.out, "impl {name} {{");
        for (number, meaning, value, is_bytes) in record.numbers() {
            put!(
                self.out,
                "    /// {meaning}\n    pub const {number}: {} = {value};",
                if is_bytes { "usize" } else { "u32" }
            );
        }
        let Some((member, _, element)) = &record.tail else { return put!(self.out, "}}\n") };
        let count = &self.parameters[2];
        put!(self.out, "\n    /// The size in bytes with that many elements in the runtime array.\n    #[must_use]");
        put!(self.out, "    pub const fn size_for({count}: usize) -> usize {{");
        put!(self.out, "        Self::TAIL_OFFSET + {count} * Self::TAIL_STRIDE\n    }}\n}}\n");
        let summary =
            format!("An element of `{} {}`, the runtime array that ends `{}`.", member.ty, member.name, record.name);
        doc(&mut self.out, "", &member.doc, &summary);
        let alias = self.names.take(&format!("{}Element", record.name));
        put!(self.out, "pub type {alias} = {};\n", self.types.name(element));
    }

    fn traits(&mut self, record: &Record<'_>, name: &str, fields: &[String]) {
        let [f, other, _] = &self.parameters;
        // A field of a packed struct is copied out, since it may not be borrowed.
        let (open, close) = if record.packed.is_some() { ("{ ", " }") } else { ("", "") };
        let (mut shown, mut compared) = (String::new(), Vec::new());
        for field in fields {
            put!(shown, "            .field({:?}, &{open}self.{field}{close})", field.trim_start_matches("r#"));
            compared.push(format!("{open}self.{field}{close} == {open}{other}.{field}{close}"));
        }
        let compared = match compared.join("\n            && ") {
            _ if fields.is_empty() => "true".to_owned(),
            all if record.packed.is_some() => format!("({all})"),
            all => all,
        };
        let label = name.trim_start_matches("r#");
        put!(
            self.out,
            "{}
impl ::core::default::Default for {name} {{
    fn default() -> Self {{
        ::bytemuck::Zeroable::zeroed()
    }}
}}

impl ::core::cmp::PartialEq for {name} {{
    fn eq(&self, {other}: &Self) -> bool {{
        {compared}
    }}
}}

impl ::core::fmt::Debug for {name} {{
    fn fmt(&self, {f}: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
        {f}.debug_struct({label:?})
{shown}            .finish()
    }}
}}
",
            super::support::pod(name)
        );
    }
}
