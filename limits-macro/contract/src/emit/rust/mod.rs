//! The contract as Rust.

mod constants;
mod constructors;
mod derives;
mod encase;
mod enums;
mod records;
mod support;
mod types;

use std::fmt::{Display, Write};

use self::derives::Derives;
use self::types::Types;
use super::metadata::sections;
use super::names::{Names, one_line, rust_identifier};
use super::plan::Plan;
use super::tables::tables;
use super::{Math, Style, first_name, indented, preface};
use crate::Contract;

/// Choices for the generated Rust.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "uniform Tint { vec4 colour; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let options = emit::RustOptions { plain_arrays: true };
/// assert!(emit::rust(&contract, &options).contains("pub colour: [f32; 4]"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct RustOptions {
    /// Use `[f32; 4]` and the like for vectors and matrices, so that the code needs no `glam`.
    pub plain_arrays: bool,
}

/// A file of Rust, to be a module or to be `include!`d. It needs `bytemuck`, and `glam` unless it has plain arrays.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const uint TAPS = 4u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert!(emit::rust(&contract, &Default::default()).contains("pub const TAPS: u32 = 4;"));
/// ```
pub fn rust(contract: &Contract, options: &RustOptions) -> String {
    Style::from(options).rust(contract)
}

/// The same items as [`rust`], without a module around them, for a macro to place among the user's own.
///
/// rustc does not lint a macro's output, so there is no `allow(unsafe_code)`, which a user's `forbid` would refuse.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const uint TAPS = 4u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let items = emit::rust_for_macro(&contract, &Default::default());
/// assert!(items.contains("pub const TAPS") && !items.contains("mod generated"));
/// ```
pub fn rust_for_macro(contract: &Contract, options: &RustOptions) -> String {
    Style::from(options).rust_for_macro(contract)
}

impl From<&RustOptions> for Style {
    fn from(options: &RustOptions) -> Self {
        Self { math: options.plain_arrays.then_some(Math::Arrays), ..Self::default() }
    }
}

impl Style {
    /// What [`rust`] gives, in this style.
    pub fn rust(&self, contract: &Contract) -> String {
        let items = indented(items(contract, self, "support").trim_end());
        let lints = "clippy::all, clippy::pedantic, clippy::restriction, nonstandard_style, unsafe_code, unused";
        let reexport = "#[allow(unused_imports)]\npub use self::generated::*;";
        let preface = preface(contract, self);
        format!("{preface}\n{reexport}\n\n#[rustfmt::skip]\n#[allow({lints})]\nmod generated {{\n{items}\n}}\n")
    }

    /// What [`rust_for_macro`] gives, in this style.
    pub fn rust_for_macro(&self, contract: &Contract) -> String {
        first_name(contract).map_or_else(String::new, |first| items(contract, self, &format!("shaderpact_{first}")))
    }
}

/// The names of the generated functions' parameters. A name that a constant has would be read as a pattern.
struct Parameters {
    formatter: String,
    other: String,
    count: String,
    elements: String,
}

struct Writer<'a> {
    plan: &'a Plan<'a>,
    types: Types<'a>,
    parameters: Parameters,
    /// Every name at the level of the module.
    names: Names,
    out: String,
}

/// Scalar constants and structs stand among the user's items. All else comes in by a glob import, so that an
/// item of the user's with the same name hides it and is no error.
fn items(contract: &Contract, style: &Style, support: &str) -> String {
    let plan = Plan::new(contract, style);
    let mut names = Names::default();
    let declared = plan.take_names(&mut names, rust_identifier);
    let module = names.take(support);
    let secondary_module = names.take(&format!("{support}_additions"));
    let enums = declared.enums.iter().map(|name| format!("{secondary_module}::{name}")).collect();
    let types = Types::new(&plan, declared.records, enums, module);
    let parameters = Parameters {
        formatter: names.take("f"),
        other: names.take("other"),
        count: names.take("count"),
        elements: names.take("elements"),
    };
    let mut writer = Writer { plan: &plan, types, parameters, names, out: String::new() };
    let mut as_usize = String::new();
    for (constant, name) in contract.constants.iter().zip(&declared.constants) {
        writer.constant(constant, name, &mut as_usize);
    }
    plan.written().for_each(|index| writer.record(index));

    let derives = Derives::new(style, None);
    let mut secondary_items = String::new();
    for (enumeration, name) in contract.enums.iter().zip(&declared.enums) {
        enums::enumeration(&mut secondary_items, enumeration, name, derives.has_serde);
    }
    writer.composites(&contract.composites, &mut secondary_items);
    sections(contract).for_each(|section| writer.section(&section));
    if style.reflection {
        tables(contract).for_each(|table| writer.table(&table, &mut secondary_items));
    }
    if !secondary_items.is_empty() {
        let items = indented(secondary_items.trim_end());
        put!(writer.out, "pub use {secondary_module}::*;\n\nmod {secondary_module} {{\n{items}\n}}\n");
    }
    writer.out + &writer.types.support(&as_usize, &derives)
}

/// Replaces each word of a template that is a key of `values`. The values themselves are not searched.
fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut out = String::with_capacity(template.len());
    for piece in template.split_inclusive(is_separator) {
        let (word, separator) = piece.split_at(piece.find(is_separator).unwrap_or(piece.len()));
        match values.iter().find(|(key, _)| *key == word) {
            Some((_, value)) => _ = write!(out, "{value}{separator}"),
            None => out.push_str(piece),
        }
    }
    out
}

/// Writes a doc comment: the user's prose and then `summary`.
///
/// The prose is escaped, so that rustdoc never reads it as a link, a tag or a doctest.
fn doc(out: &mut String, indent: &str, prose: &str, summary: &str) {
    for line in prose.lines().map(one_line) {
        let has_code_spans = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let mut escaped = String::with_capacity(line.len() + 1);
        let mut in_code = false;
        escaped.extend((!line.is_empty()).then_some(' '));
        for c in line.chars() {
            if c == '`' && has_code_spans {
                in_code = !in_code;
            } else if !in_code && matches!(c, '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '~' | '#' | '&' | '|') {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        put!(out, "{indent}///{escaped}");
    }
    if !summary.is_empty() {
        if !prose.is_empty() {
            put!(out, "{indent}///");
        }
        put!(out, "{indent}/// {summary}");
    }
}
