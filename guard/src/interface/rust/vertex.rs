//! `vertex_input!`, which takes a pipeline's attributes from the members of the user's structs.
//!
//! The macro finds each member by its name, so a missing one is an error that names it. Its type must implement a
//! trait that stands for the input, whose error names the input too.

use super::{ident, module, primitive, type_names};
use crate::interface::names::identifier;
use crate::interface::{Attribute, Pipeline};

/// The macro, for the top of the file.
pub(in crate::interface) const MACRO: &str = r#"/// The vertex input of a pipeline, from structs whose members are named as the shader's inputs are.
///
/// Write `vertex_input!(sky, Vertex)`, or name the struct of each `[[vertex-buffer]]` of `guard.toml`, as in
/// `vertex_input!(sky, vertices: Vertex, instances: Instance)`. A buffer that the pipeline does not read is ignored.
macro_rules! shaderpact_vertex_input {
    ($($pipeline:ident)::+ $(, $buffer:ident: $ty:ty)* $(,)?) => {{
        $(#[allow(non_camel_case_types, dead_code)] type $buffer = $ty;)*
        const { $($pipeline)::+::members!([$($pipeline)::+]) }
    }};
    ($($pipeline:ident)::+, $ty:ty $(,)?) => {
        const { $($pipeline)::+::members!([$($pipeline)::+], $ty) }
    };
}
pub(crate) use shaderpact_vertex_input as vertex_input;

"#;

/// One location of an attribute, with its offset as an expression.
pub(in crate::interface) struct Placed<'a> {
    pub attribute: &'a Attribute,
    pub location: u32,
    pub offset: String,
}

/// What the macro needs in a pipeline's module.
///
/// `value` gives an expression of the type `result`, from the stride and the attributes of each buffer.
pub(in crate::interface) fn items(
    pipeline: &Pipeline,
    result: &str,
    value: impl FnOnce(&[(String, Vec<Placed>)]) -> String,
) -> String {
    let attributes = || pipeline.vertex_buffers.iter().flat_map(|buffer| &buffer.attributes);
    let traits = type_names(attributes().map(|attribute| &attribute.name));
    let mut generics = String::new();
    let mut parameters = String::new();
    let mut checks = String::new();
    let mut buffers = Vec::new();
    let mut index = 0;
    for (number, buffer) in pipeline.vertex_buffers.iter().enumerate() {
        put!(generics, "    V{number},");
        let mut placed = Vec::new();
        for attribute in &buffer.attributes {
            let size = format!("::core::mem::size_of::<M{index}>()");
            let count = attribute.locations.len();
            put!(generics, "    M{index}: inputs::{}<How{index}>, How{index},", traits[index]);
            put!(parameters, "    (offset{index}, _): (usize, fn(&V{number}) -> M{index}),");
            let message = format!("the member is too small for {}", title(attribute));
            put!(checks, "    ::core::assert!({size} >= {}, {message:?});", count * attribute.format.size() as usize);
            for (column, &location) in attribute.locations.iter().enumerate() {
                let further = if column == 0 { String::new() } else { format!(" + {size} / {count} * {column}") };
                placed.push(Placed { attribute, location, offset: format!("offset{index}{further}") });
            }
            index += 1;
        }
        buffers.push((format!("::core::mem::size_of::<V{number}>()"), placed));
    }

    let bounds: String = attributes().zip(&traits).map(|(attribute, name)| input_trait(attribute, name)).collect();
    let mut out = module("inputs", "What a member must be to feed each vertex input.", &bounds);
    put!(out, "#[doc(hidden)]\npub const fn from_members<\n{generics}>(\n{parameters}) -> {result} {{");
    put!(out, "{checks}{}}}\n", super::indented(&value(&buffers)));
    out + &members_macro(pipeline)
}

/// It holds no braces, which a format string would take for its own.
fn title(attribute: &Attribute) -> String {
    let name = identifier(if attribute.declared.is_empty() { &attribute.name } else { &attribute.declared }, "input");
    let ty = attribute.ty.replace(['{', '}'], "");
    format!("the vertex input `{ty} {name}` at location {}", attribute.locations[0])
}

fn input_trait(attribute: &Attribute, name: &str) -> String {
    let (scalar, count) = attribute.format.stored();
    let (component, columns, size) = (primitive(scalar), attribute.locations.len(), attribute.format.size());
    let vector = format!("[{component}; {count}]");
    // Each is a generic parameter and the type that it is part of.
    let mut forms: Vec<(String, String)> = Vec::new();
    let into = |ty: &str| format!("<T: ::core::convert::Into<{ty}>>");
    let plain = match (count, columns) {
        (1, 1) => component.clone(),
        (1, _) => format!("[{component}; {columns}]"),
        (_, 1) => vector.clone(),
        _ => format!("[{vector}; {columns}]"),
    };
    match (count, columns) {
        (1, _) => forms.push((String::new(), plain.clone())),
        (_, 1) => forms.push((into(&vector), "T".to_owned())),
        _ => {
            let flat = format!("[{component}; {}]", count as usize * columns);
            forms.push((into(&vector), format!("[T; {columns}]")));
            forms.push((format!("<T: ::core::convert::AsRef<{flat}>>"), "T".to_owned()));
            forms.push((String::new(), flat));
        }
    }
    // Narrow components may come packed in words, as GLSL's `packSnorm2x16` leaves them.
    match size {
        _ if scalar.size() >= 4 || columns > 1 => {}
        4 => forms.push((String::new(), "u32".to_owned())),
        8 => forms.push((into("[u32; 2]"), "T".to_owned())),
        _ => {}
    }

    let mut out = String::new();
    let message = format!("`{{Self}}` cannot feed {}", title(attribute));
    let note =
        format!("its format is `{}`, so the member must be `{plain}` or a type that holds the same", attribute.format);
    put!(out, "/// A member that can feed {}: `{plain}`, or its like.", title(attribute));
    put!(out, "#[diagnostic::on_unimplemented(message = {message:?}, note = {note:?})]\npub trait {name}<How> {{}}");
    for (how, (generics, ty)) in forms.iter().enumerate() {
        put!(out, "#[diagnostic::do_not_recommend]\nimpl{generics} self::{name}<[(); {how}]> for {ty} {{}}");
    }
    out + "\n"
}

fn members_macro(pipeline: &Pipeline) -> String {
    let call = |only: Option<&str>| {
        let mut call = "$($pipeline)::+::from_members(\n".to_owned();
        for buffer in &pipeline.vertex_buffers {
            let ty = only.map_or_else(|| ident(&buffer.name), str::to_owned);
            for attribute in &buffer.attributes {
                let member = ident(attribute.field.as_ref().unwrap_or(&attribute.name));
                put!(call, "            (::core::mem::offset_of!({ty}, {member}), |it: &{ty}| it.{member}),");
            }
        }
        call + "        )"
    };
    let with_one_type = match &pipeline.vertex_buffers[..] {
        [] | [_] => call(Some("$ty")),
        several => {
            let names: Vec<_> = several.iter().map(|buffer| format!("{}: ...", buffer.name)).collect();
            format!("::core::compile_error!({:?})", format!("name the struct of each buffer: `{}`", names.join(", ")))
        }
    };
    format!(
        "macro_rules! shaderpact_members {{
    ([$($pipeline:ident)::+]) => {{
        {}
    }};
    ([$($pipeline:ident)::+], $ty:ty) => {{
        {with_one_type}
    }};
}}
#[doc(hidden)]
pub(crate) use shaderpact_members as members;
",
        call(None)
    )
}
