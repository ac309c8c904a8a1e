//! Constructors that take every member, so that a new member is an error wherever a struct is made.

use super::{Writer, doc};
use crate::emit::plan::Record;

impl Writer<'_> {
    /// Writes `new`, which takes the members in order, and `<Struct>Members`, which takes them by name.
    pub(super) fn constructors(&mut self, record: &Record<'_>, name: &str, fields: &[String]) {
        let mut declarations = String::new();
        let mut parameters = String::new();
        let mut assignments = String::new();
        let mut arguments = Vec::new();
        for (field, field_name) in record.fields().zip(fields).filter(|(field, _)| !field.is_padding()) {
            let ty = self.types.name(&field.ty);
            // A parameter with the name of a constant would be a pattern.
            let mut parameter = field_name.clone();
            while self.names.contains(&parameter) || parameter != *field_name && fields.contains(&parameter) {
                parameter.push('_');
            }
            doc(&mut declarations, "    ", &field.member.prose(), &field.summary());
            put!(declarations, "    pub {field_name}: {ty},");
            put!(parameters, "        {parameter}: {ty},");
            put!(assignments, "            {field_name}: {parameter},");
            arguments.push(format!("self.{field_name}"));
        }
        if arguments.len() < record.parts.len() {
            put!(assignments, "            // SAFETY: any bits are valid in each field.");
            put!(assignments, "            ..unsafe {{ ::core::mem::zeroed() }}");
        }
        let members = self.names.take(&format!("{}Members", record.full_name()));
        let arguments = arguments.join(", ");
        let value = &self.parameters.other;
        put!(
            self.out,
            "impl {name} {{
    /// Takes every member, in the order of memory.
    #[must_use]
    #[allow(clippy::too_many_arguments, clippy::redundant_field_names)]
    pub const fn new(
{parameters}    ) -> Self {{
        Self {{
{assignments}        }}
    }}
}}

/// The members of [`{name}`] without its padding, so that a literal must name them all.
#[allow(clippy::pub_underscore_fields)]
#[derive(Clone, Copy)]
pub struct {members} {{
{declarations}}}

impl {members} {{
    /// The struct that a shader reads.
    #[must_use]
    pub const fn build(self) -> {name} {{
        {name}::new({arguments})
    }}
}}

impl ::core::convert::From<{members}> for {name} {{
    fn from({value}: {members}) -> Self {{
        {value}.build()
    }}
}}
"
        );
    }
}
