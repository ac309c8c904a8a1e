//! What the generators of Rust share, whatever their API: names, literals, the blocks and the checks of vertex structs.

pub(super) mod pipeline;
pub(super) mod sets;
pub(super) mod vertex;
mod writer;

// No name of the description ends with an underscore, so an escaped keyword collides with none.
pub(super) use shaderpact_contract::emit::names::escape_rust_keyword as ident;
use shaderpact_contract::emit::names::{one_line, rust_identifier};
use shaderpact_contract::{Scalar, Value};

pub(super) use self::writer::{Parts, Writer, module_static, words};
use super::names::type_names;
pub(super) use super::text::indented;
use super::{Generator, Interface};
use crate::read::generated::PIPELINES_BANNER as BANNER;

/// A user's text as a code span of a doc comment, so that rustdoc does not interpret it.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'"))
}

/// The type that holds a scalar. A half is held as its bits.
pub(super) fn primitive(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".to_owned(),
        Scalar::F16 => "u16".to_owned(),
        _ => format!("{scalar:?}").to_lowercase(),
    }
}

/// A value of the [`primitive`] type of its scalar.
pub(super) fn literal(value: Value) -> String {
    match value {
        Value::Float(Scalar::F16, number) => format!("{:#06x}", half::f16::from_f64(number).to_bits()),
        Value::Float(scalar, number) if number.is_nan() => format!("{}::NAN", primitive(scalar)),
        Value::Float(scalar, f64::INFINITY) => format!("{}::INFINITY", primitive(scalar)),
        Value::Float(scalar, f64::NEG_INFINITY) => format!("{}::NEG_INFINITY", primitive(scalar)),
        finite => finite.to_string(),
    }
}

/// A public module with a doc comment.
pub(super) fn module(name: &str, doc: &str, items: &str) -> String {
    format!("/// {doc}\npub mod {name} {{\n{}}}\n\n", indented(items))
}

/// An array of some expressions, for an item that is indented by `depth` levels.
pub(super) fn list(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    format!("[{}]", super::text::lines(items, depth))
}

/// A whole file, to be a module or to be `include!`d.
pub(super) fn file(items: &str) -> String {
    let lints = "clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction, missing_debug_implementations, \
        nonstandard_style, unreachable_pub, unsafe_code, unused";
    let reexport = "#[allow(unused_imports, unreachable_pub)]\npub use self::generated_pipelines::*;";
    let items = indented(items);
    format!("{BANNER}\n\n{reexport}\n\n#[rustfmt::skip]\n#[allow({lints})]\nmod generated_pipelines {{\n{items}}}\n")
}

/// The items of the module `blocks`: a struct for each of [`Interface::blocks`], under its name there.
pub(super) fn blocks(interface: &Interface, generator: &Generator) -> String {
    let structs = interface.structs(generator.contract.is_none());
    let mut items = generator.style.rust_for_macro(&structs);
    if let Some(path) = &generator.contract {
        for block in &interface.blocks {
            if let Some(name) = &block.in_contract {
                put!(items, "pub use {path}::{} as {};", rust_identifier(name), block.block.name);
            }
        }
    }
    items
}
