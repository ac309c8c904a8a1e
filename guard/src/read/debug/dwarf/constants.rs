//! The values of enumerators and of constant variables.

use gimli::constants::*;
use gimli::{AttributeValue, Endianity, Operation, Reader};

use super::Image;
use super::tree::Entry;
use super::types::{Types, is_qualifier, single_operation};
use super::unit::ParsedUnit;
use crate::read::debug::Result;
use crate::read::debug::found::FoundConstant;
use crate::read::debug::raw_type::MAX_STEPS;

pub fn enumerators<'a>(types: &mut Types<'a>, enumeration: &Entry<'a>) -> Result<Vec<FoundConstant>> {
    let mut found = Vec::new();
    let raw_type = types.raw_type(enumeration)?;
    // Compilers record no line for an enumerator.
    let place = types.tree.place(enumeration)?;
    for child in types.tree.children(enumeration.id)?.iter().filter(|child| child.tag == DW_TAG_enumerator) {
        let enumerator = types.tree.entry(child.id)?;
        let name = enumerator.name()?;
        if types.tree.search.wants(&name)
            && let Some(value) = recorded_bits(&enumerator).and_then(|bits| raw_type.value(bits))
        {
            let scope = types.names.qualified(&mut types.tree, enumeration)?.to_string();
            found.push(FoundConstant { scope, name: name.into_owned(), place: place.clone(), value });
        }
    }
    Ok(found)
}

/// Reads a variable or a static member, if it is a constant number. For a split unit, `skeleton` has the addresses.
pub fn variable<'a>(
    types: &mut Types<'a>,
    variable: &Entry<'a>,
    image: &Image,
    skeleton: Option<&ParsedUnit>,
) -> Result<Option<FoundConstant>> {
    let recorded = recorded_bits(variable);
    let address = match variable.value(DW_AT_location).and_then(|location| single_operation(variable, location)) {
        Some(Operation::Address { address }) => Some(address),
        Some(Operation::AddressIndex { index }) => {
            Some(skeleton.map_or_else(|| variable.unit.indexed_address(index), |unit| unit.indexed_address(index))?)
        }
        _ => None,
    };
    // In an inlined or specialised copy of a function, a value may hold for that copy alone.
    if address.is_none() && (recorded.is_none() || variable.has(DW_AT_abstract_origin)) {
        return Ok(None);
    }
    let name = types.tree.name(variable)?;
    if name.is_empty() || !types.tree.search.wants(&name) {
        return Ok(None);
    }
    let Some(ty) = constant_number_type(types, variable)? else { return Ok(None) };
    let raw_type = types.raw_type(&ty)?;
    let stored = || {
        let mut endian = gimli::Section::reader(&variable.unit.dwarf.debug_info).endian();
        Some(endian.read_uint(image.read_only_bytes(address?, raw_type.number_size()?)?))
    };
    let Some(value) = recorded.or_else(stored).and_then(|bits| raw_type.value(bits)) else { return Ok(None) };
    let declaration = types.tree.find_origin(variable, |_| false)?;
    Ok(Some(FoundConstant {
        scope: types.names.scope(&mut types.tree, variable)?.to_string(),
        name: name.into_owned(),
        place: types.tree.place(&declaration)?,
        value,
    }))
}

/// The base type or enum of a variable that is `const`.
fn constant_number_type<'a>(types: &mut Types<'a>, variable: &Entry<'a>) -> Result<Option<Entry<'a>>> {
    let mut entry = types.tree.entry_with(variable, DW_AT_type)?;
    let mut is_const = false;
    for _ in 0..MAX_STEPS {
        let Some(ty) = types.tree.type_of(&entry)? else { break };
        match ty.tag() {
            DW_TAG_base_type | DW_TAG_enumeration_type => return Ok(is_const.then_some(ty)),
            DW_TAG_const_type => is_const = true,
            tag if tag == DW_TAG_typedef || is_qualifier(tag) => {}
            _ => break,
        }
        entry = ty;
    }
    Ok(None)
}

/// GCC writes a float as a block, and Clang as an integer with the same bits. Both write a negative integer as signed.
fn recorded_bits(entry: &Entry) -> Option<u64> {
    match entry.value(DW_AT_const_value)? {
        AttributeValue::Sdata(number) => Some(number as u64),
        AttributeValue::Block(bytes) => (1..=8).contains(&bytes.len()).then(|| bytes.endian().read_uint(&bytes)),
        other => other.udata_value(),
    }
}
