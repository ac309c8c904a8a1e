//! The contract as Rust.

mod records;
mod support;
mod types;

use std::collections::HashSet;

use self::types::Types;
use super::names::{Names, one_line, word_set};
use super::plan::Plan;
use super::{indented, preface};
use crate::{Constant, Contract, Scalar, Value};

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
    let items = indented(items(contract, options, "support").trim_end());
    let lints = "clippy::all, clippy::pedantic, clippy::restriction, nonstandard_style, unsafe_code, unused";
    let reexport = "#[allow(unused_imports)]\npub use self::generated::*;";
    format!("{}\n{reexport}\n\n#[rustfmt::skip]\n#[allow({lints})]\nmod generated {{\n{items}\n}}\n", preface(contract))
}

/// The same items as [`rust`], bare, for a macro to place among the user's own. rustc's lints pass over a macro's
/// output, so the items `allow` none of them, which a user's `forbid` would refuse.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "const uint TAPS = 4u;";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let items = emit::rust_for_macro(&contract, &Default::default());
/// assert!(items.contains("pub const TAPS") && !items.contains("mod generated"));
/// ```
pub fn rust_for_macro(contract: &Contract, options: &RustOptions) -> String {
    // Two expansions in one module cannot share their first item, so its name keeps their helpers apart.
    let constants = contract.constants.iter().map(|constant| &constant.name);
    let mut names =
        constants.chain(contract.structs.iter().map(|s| &s.name)).chain(contract.blocks.iter().map(|b| &b.name));
    names.next().map_or_else(String::new, |first| items(contract, options, &format!("shaderpact_{first}")))
}

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";
/// Keywords that cannot be raw.
const PATH_WORDS: [&str; 5] = ["_", "crate", "self", "Self", "super"];
/// Names that the generated code relies on.
const RESERVED: &str = "bool u8 i8 u16 i16 u32 i32 u64 i64 usize f32 f64 as_usize";

struct Writer<'a> {
    plan: &'a Plan<'a>,
    types: Types<'a>,
    keywords: HashSet<&'static str>,
    /// The names for a formatter, the other side of `==`, and a count: a parameter must not share a constant's name.
    parameters: [String; 3],
    /// Every name at the level of the module.
    names: Names,
    out: String,
}

fn items(contract: &Contract, options: &RustOptions, support: &str) -> String {
    let plan = Plan::new(contract);
    let (keywords, reserved) = (word_set(KEYWORDS), word_set(RESERVED));
    let wanted =
        |name: String| if PATH_WORDS.contains(&&*name) || reserved.contains(&*name) { name + "_" } else { name };
    let constants = contract.constants.iter().map(|constant| (&*constant.name, wanted(constant.name.clone())));
    let records = plan.records.iter().map(|record| (record.name, wanted([record.name, &record.suffix].concat())));
    let mut names = Names::default();
    let taken = names.take_all(&constants.chain(records).collect::<Vec<_>>());
    let mut constants: Vec<String> = taken.into_iter().map(|name| raw(&keywords, name)).collect();
    let records = constants.split_off(contract.constants.len());
    let types = Types::new(&plan, records, names.take(support), !options.plain_arrays);
    let parameters = ["f", "other", "count"].map(|name| names.take(name));
    let mut writer = Writer { plan: &plan, types, keywords, parameters, names, out: String::new() };
    let mut as_usize = String::new();
    for (constant, name) in contract.constants.iter().zip(&constants) {
        writer.constant(constant, name, &mut as_usize);
    }
    (0..plan.records.len()).for_each(|index| writer.record(index));
    writer.out + &writer.types.support(&as_usize)
}

fn raw(keywords: &HashSet<&str>, name: String) -> String {
    if keywords.contains(&*name) { format!("r#{name}") } else { name }
}

impl Writer<'_> {
    fn constant(&mut self, constant: &Constant, name: &str, as_usize: &mut String) {
        let value = constant.value.stored();
        let ty = types::primitive(if value.scalar() == Scalar::F16 { Scalar::F32 } else { value.scalar() });
        let literal = match value {
            Value::Float(_, number) if number.is_nan() => format!("{ty}::NAN"),
            Value::Float(_, f64::INFINITY) => format!("{ty}::INFINITY"),
            Value::Float(_, f64::NEG_INFINITY) => format!("{ty}::NEG_INFINITY"),
            finite => finite.to_string(),
        };
        let summary = || format!("The `{}` `{}`.", value.scalar().glsl_name(), constant.name);
        doc(&mut self.out, "", &constant.doc, &if constant.doc.is_empty() { summary() } else { String::new() });
        if value.scalar().is_float() {
            put!(self.out, "#[allow(clippy::approx_constant)]");
        }
        put!(self.out, "pub const {name}: {ty} = {literal};\n");
        if value.as_integer().is_some_and(|number| u32::try_from(number).is_ok()) {
            put!(as_usize, "/// `{}` as a length or an index.\npub const {name}: usize = {literal};", constant.name);
        }
    }
}

/// Writes a doc comment: the user's prose, which stays text and is never a link, a tag or a doctest, and then a
/// paragraph of our own.
fn doc(out: &mut String, indent: &str, prose: &str, summary: &str) {
    for line in prose.lines().map(one_line) {
        let has_code_spans = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let (mut escaped, mut in_code) = (String::with_capacity(line.len() + 1), false);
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
