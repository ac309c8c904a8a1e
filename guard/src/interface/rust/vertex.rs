//! `vertex_input!`, which takes a pipeline's attributes from the members of the user's structs.
//!
//! The macro finds each member by its name, so a missing one is an error that names it. Its type must implement a
//! trait that stands for the input, whose error names the input too.

use std::cmp::Reverse;

use super::{ident, module, primitive, type_names};
use crate::interface::names::identifier;
use crate::interface::{Attribute, Pipeline, VertexBuffer};

/// The macro, for the top of the file.
pub(in crate::interface) const MACRO: &str = r#"/// The vertex input of a pipeline, from structs whose members are named as the shader's inputs are.
///
/// Write `vertex_input!(sky, Vertex)`, or name the struct of each `[[vertex-buffer]]` of `guard.toml`, as in
/// `vertex_input!(sky, vertices: Vertex, instances: Instance)`. A buffer that the pipeline does not read is ignored.
macro_rules! shaderpact_vertex_input {
    ($($pipeline:ident)::+ $(, $buffer:ident: $ty:ty)* $(,)?) => {
        const { $($pipeline)::+::members!([$($pipeline)::+], [$($buffer: $ty,)*]) }
    };
    ($($pipeline:ident)::+, $ty:ty $(,)?) => {
        const { $($pipeline)::+::members!([$($pipeline)::+], only $ty) }
    };
}
pub(crate) use shaderpact_vertex_input as vertex_input;

"#;

/// The layout of a vertex buffer, as expressions that depend on the user's struct.
pub(in crate::interface) struct BufferLayout<'a> {
    pub buffer: &'a VertexBuffer,
    pub stride: String,
    pub locations: Vec<Placed<'a>>,
}

/// One location of an attribute, with its offset as an expression.
pub(in crate::interface) struct Placed<'a> {
    pub attribute: &'a Attribute,
    pub location: u32,
    pub offset: String,
}

/// The items that the macro needs in a pipeline's module.
///
/// `value` gives an expression of the type `result`, from the layout of each buffer.
pub(in crate::interface) fn items(
    pipeline: &Pipeline,
    result: &str,
    value: impl FnOnce(&[BufferLayout]) -> String,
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
                let column_offset = if column == 0 { String::new() } else { format!(" + {size} / {count} * {column}") };
                placed.push(Placed { attribute, location, offset: format!("offset{index}{column_offset}") });
            }
            index += 1;
        }
        buffers.push(BufferLayout {
            buffer,
            stride: format!("::core::mem::size_of::<V{number}>()"),
            locations: placed,
        });
    }

    let bounds: String = attributes().zip(&traits).map(|(attribute, name)| input_trait(attribute, name)).collect();
    let mut out = String::new();
    for buffer in &pipeline.vertex_buffers {
        put!(out, "/// Where the vertex buffer `{}` is bound.", buffer.name);
        put!(out, "pub const {}_BINDING: u32 = {};\n", buffer.name.to_uppercase(), buffer.binding);
    }
    let names = type_names(pipeline.vertex_buffers.iter().map(|buffer| &buffer.name));
    let structs: String =
        pipeline.vertex_buffers.iter().zip(&names).map(|(buffer, name)| vertex_struct(buffer, name)).collect();
    out += &module("structs", "A struct for each vertex buffer, for a host that has none of its own.", &structs);
    out += &module("inputs", "What a member must be to feed each vertex input.", &bounds);
    put!(out, "#[doc(hidden)]\npub const fn from_members<\n{generics}>(\n{parameters}) -> {result} {{");
    put!(out, "{checks}{}}}\n", super::indented(&value(&buffers)));
    out + &members_macro(pipeline)
}

/// Names an input in a message. It has no braces, since the message is a format string.
fn title(attribute: &Attribute) -> String {
    let name = identifier(if attribute.declared.is_empty() { &attribute.name } else { &attribute.declared }, "input");
    let ty = attribute.ty.replace(['{', '}'], "");
    format!("the vertex input `{ty} {name}` at location {}", attribute.locations[0])
}

/// The member that feeds an input.
fn member(attribute: &Attribute) -> String {
    ident(attribute.field.as_ref().unwrap_or(&attribute.name))
}

/// The number or the array that holds an attribute.
fn plain_type(attribute: &Attribute) -> String {
    let (scalar, count) = attribute.format.stored();
    let lengths = [count as usize, attribute.locations.len()].into_iter().filter(|&length| length > 1);
    lengths.fold(primitive(scalar), |element, length| format!("[{element}; {length}]"))
}

/// A struct for a vertex buffer. Its members are sorted by alignment, so that there is no gap between them.
fn vertex_struct(buffer: &VertexBuffer, name: &str) -> String {
    let mut attributes = Vec::from_iter(&buffer.attributes);
    attributes.sort_by_key(|attribute| (Reverse(alignment(attribute)), member(attribute)));
    attributes.dedup_by_key(|attribute| member(attribute));
    attributes.sort_by_key(|attribute| (Reverse(alignment(attribute)), attribute.locations[0]));
    let mut out =
        format!("/// One element of `{}`.\n#[derive(Clone, Copy, Debug, PartialEq)]\n#[repr(C)]\n", buffer.name);
    put!(out, "pub struct {name} {{");
    for attribute in &attributes {
        put!(out, "    /// For {}.\n    pub {}: {},", title(attribute), member(attribute), plain_type(attribute));
    }
    let size: u32 = attributes.iter().map(|attribute| attribute.format.size() * attribute.locations.len() as u32).sum();
    let stride = size.next_multiple_of(attributes.iter().map(|attribute| alignment(attribute)).fold(4, u32::max));
    if stride > size {
        put!(out, "    /// Padding up to the stride.\n    pub _padding: [u8; {}],", stride - size);
    }
    put!(out, "}}\n\nconst _: () = ::core::assert!(::core::mem::size_of::<{name}>() == {stride});");
    put!(out, "// SAFETY: it holds only numbers, and has no gap.");
    put!(out, "unsafe impl ::bytemuck::Zeroable for {name} {{}}\nunsafe impl ::bytemuck::Pod for {name} {{}}\n");
    out
}

/// What the offset of an attribute must be a multiple of in every API.
fn alignment(attribute: &Attribute) -> u32 {
    let whole = 1 << attribute.format.size().trailing_zeros().min(2);
    attribute.format.stored().0.size().max(whole)
}

/// The trait that the type of a member must implement to feed an input.
///
/// Its parameter `How` only keeps the `impl`s from overlapping.
fn input_trait(attribute: &Attribute, name: &str) -> String {
    let (scalar, count) = attribute.format.stored();
    let component = primitive(scalar);
    let columns = attribute.locations.len();
    let size = attribute.format.size();
    let vector = format!("[{component}; {count}]");
    // The types that the trait is implemented for, each after the generic parameters of its `impl`.
    let mut forms: Vec<(String, String)> = Vec::new();
    let into = |ty: &str| format!("<T: ::core::convert::Into<{ty}>>");
    let plain = plain_type(attribute);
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
    put!(out, "/// A member that can feed {}: `{plain}`, or a type that holds the same.", title(attribute));
    put!(out, "#[diagnostic::on_unimplemented(message = {message:?}, note = {note:?})]\npub trait {name}<How> {{}}");
    for (how, (generics, ty)) in forms.iter().enumerate() {
        put!(out, "#[diagnostic::do_not_recommend]\nimpl{generics} self::{name}<[(); {how}]> for {ty} {{}}");
    }
    out + "\n"
}

/// The macro that `vertex_input!` calls. It passes the offset and the type of each member to `from_members`.
///
/// The struct of a buffer is found in the list by matching its name. An alias of that name would hide a module, such as
/// the pipeline's.
fn members_macro(pipeline: &Pipeline) -> String {
    let call = |type_of: &dyn Fn(&VertexBuffer) -> String| {
        let mut call = "$($pipeline)::+::from_members(\n".to_owned();
        for buffer in &pipeline.vertex_buffers {
            let ty = type_of(buffer);
            for attribute in &buffer.attributes {
                let member = member(attribute);
                put!(call, "            (::core::mem::offset_of!({ty}, {member}), |it: &{ty}| it.{member}),");
            }
        }
        call + "        )"
    };
    let names: Vec<_> = pipeline.vertex_buffers.iter().map(|buffer| ident(&buffer.name)).collect();
    let usage = Vec::from_iter(names.iter().map(|name| format!("{name}: ..."))).join(", ");
    let error = format!("::core::compile_error!({:?})", format!("name the struct of each buffer: `{usage}`"));
    let with_one_type = if names.len() > 1 { error.clone() } else { call(&|_| "$ty".to_owned()) };
    let with_list =
        call(&|buffer| format!("$($pipeline)::+::members!([$($pipeline)::+], find {} in $list)", ident(&buffer.name)));
    let found: String = names
        .iter()
        .map(|name| format!("    ($path:tt, find {name} in [{name}: $ty:ty, $($rest:tt)*]) => {{ $ty }};\n"))
        .collect();
    format!(
        "macro_rules! shaderpact_members {{
{found}    ([$($pipeline:ident)::+], find $name:ident in [$other:ident: $ty:ty, $($rest:tt)*]) => {{
        $($pipeline)::+::members!([$($pipeline)::+], find $name in [$($rest)*])
    }};
    ($path:tt, find $name:ident in []) => {{
        {error}
    }};
    ([$($pipeline:ident)::+], only $ty:ty) => {{
        {with_one_type}
    }};
    ([$($pipeline:ident)::+], $list:tt) => {{
        {with_list}
    }};
}}
#[doc(hidden)]
pub(crate) use shaderpact_members as members;
"
    )
}
