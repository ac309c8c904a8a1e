//! Selects the constants of the contract that may set the length of a shader's arrays.

use std::collections::BTreeSet;
use std::ops::Range;

use shaderpact_contract::{Constant, Contract, Member, Type};

use crate::paths::name_of;
use crate::read::token::{self, Token, find_end, text_at};
use crate::rules::context::ModuleSource;

/// The layout qualifiers of GLSL, and the attributes of WGSL and HLSL, whose value identifies something.
const IDENTIFYING_KEYS: [&str; 13] = [
    "constant_id",
    "id",
    "local_size_x_id",
    "local_size_y_id",
    "local_size_z_id",
    "set",
    "group",
    "binding",
    "location",
    "component",
    "index",
    "input_attachment_index",
    "xfb_buffer",
];

/// A positive integer constant that derives from no other constant. Only such a constant can be changed alone.
#[derive(Clone, Copy)]
pub(super) struct Limit<'a> {
    pub constant: &'a Constant,
    pub value: i128,
}

impl<'a> Limit<'a> {
    fn new(constant: &'a Constant) -> Option<Self> {
        Some(Self { constant, value: constant.value.as_integer().filter(|&value| value > 0)? })
    }
}

/// The limits that may decide one of the array `lengths`.
pub(super) fn limits<'a>(contract: &'a Contract, source: &ModuleSource, lengths: &BTreeSet<u32>) -> Vec<Limit<'a>> {
    let usage = Usage::new(contract, source);
    let identifiers = contract.dependencies(usage.as_identifier.iter().copied());
    let mut names = length_dependencies(contract, lengths);
    for Limit { constant, value } in contract.constants.iter().filter_map(Limit::new) {
        let name = constant.name.as_str();
        let is_identifier =
            || !usage.as_value.contains(name) && !contract.dependencies([name]).is_disjoint(&identifiers);
        let equals_a_length = u32::try_from(value).is_ok_and(|value| lengths.contains(&value));
        if equals_a_length && !is_identifier() || usage.as_value_outside_contract.contains(name) {
            names.push(name);
        }
    }
    let names = contract.dependencies(names);
    let is_root = |constant: &&Constant| constant.depends_on.is_empty() && names.contains(constant.name.as_str());
    contract.constants.iter().filter(is_root).filter_map(Limit::new).collect()
}

/// The constants that give one of the `lengths` to an array in a block or a struct of the contract.
fn length_dependencies<'a>(contract: &'a Contract, lengths: &BTreeSet<u32>) -> Vec<&'a str> {
    let block_members = contract.blocks.iter().flat_map(|block| &block.members);
    let struct_members = contract.structs.iter().flat_map(|declared| &declared.members);
    let mut names = Vec::new();
    for Member { ty, .. } in block_members.chain(struct_members) {
        let mut ty = ty;
        while let Type::Array(array) = ty {
            if array.length.is_some_and(|length| lengths.contains(&length)) {
                names.extend(array.depends_on.iter().map(String::as_str));
            }
            ty = &array.element;
        }
    }
    names
}

/// How one build uses the constants of the contract, apart from their uses in each other's initialisers.
#[derive(Default)]
struct Usage<'a> {
    /// Used as an ID, a set, a binding, a location or a `case` label. Another value might clash, and sizes no array.
    as_identifier: BTreeSet<&'a str>,
    /// Used in any other way.
    as_value: BTreeSet<&'a str>,
    /// Those of `as_value` that have such a use in a file which is not the contract's.
    as_value_outside_contract: BTreeSet<&'a str>,
}

impl<'a> Usage<'a> {
    fn new(contract: &Contract, source: &'a ModuleSource) -> Self {
        let mut usage = Self::default();
        for (file, constants) in &source.uses.0 {
            let text = source.files.iter().find(|text| name_of(text) == file);
            let identifiers = text.map(|text| identifier_ranges(&token::glsl(text))).unwrap_or_default();
            let initializers = initializer_ranges(contract, file);
            let is_contract_file = contract.files.iter().any(|shared| shared == file);
            for (name, uses) in constants {
                for offset in uses.iter().map(|used| used.bytes().start) {
                    if lies_in(&identifiers, offset) {
                        usage.as_identifier.insert(name);
                    } else if !lies_in(&initializers, offset) {
                        usage.as_value.insert(name);
                        usage.as_value_outside_contract.extend((!is_contract_file).then_some(name.as_str()));
                    }
                }
            }
        }
        usage
    }
}

/// Whether an offset lies in one of some disjoint ranges, which are in ascending order.
fn lies_in(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.contains(&offset))
}

/// The bytes of the initialisers that the contract's constants have in a file, in ascending order.
fn initializer_ranges(contract: &Contract, file: &str) -> Vec<Range<usize>> {
    let initializers = contract.constants.iter().map(|constant| &constant.initializer);
    let in_file = initializers.filter(|initializer| name_of(&initializer.source) == file);
    let mut ranges: Vec<_> = in_file.map(|initializer| initializer.span.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// The bytes of each expression that gives an ID, a set, a binding, a location or a `case` label, in ascending order.
fn identifier_ranges(tokens: &[Token]) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    // The index of the parenthesis that closes the latest `layout`.
    let mut layout_end = 0;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let is_key = IDENTIFYING_KEYS.contains(&token.text);
        let is_attribute = matches!(text_at(tokens, at.wrapping_sub(1)), "@" | ":" | "::");
        let end = match (token.text, text_at(tokens, at + 1)) {
            ("layout", "(") if at >= layout_end => {
                layout_end = find_end(tokens, at + 2, &[";"]);
                None
            }
            ("case", _) => Some(find_end(tokens, at + 1, &[":", "{", ";"])),
            (_, "=") if is_key && at < layout_end => Some(find_end(tokens, at + 2, &[","])),
            (_, "(") if is_key && is_attribute => Some(find_end(tokens, at + 2, &[";"])),
            _ => None,
        };
        at = end.unwrap_or(at + 1);
        ranges.extend(end.map(|end| token.start..tokens[end - 1].bytes().end));
    }
    ranges
}
