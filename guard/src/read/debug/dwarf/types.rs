//! Builds raw types from their entries.

use foldhash::HashMap;
use gimli::constants::*;
use gimli::{AttributeValue, Expression, Operation};
use shaderpact_contract::Scalar;

use super::Slice;
use super::index::EntryId;
use super::names::Names;
use super::tree::{Entry, EntryTree, is_record};
use crate::read::debug::raw_type::{Extent, Field, RawType, Record, count_step, member_type};
use crate::read::debug::{ReadError, Result};

pub struct Types<'a> {
    pub tree: EntryTree<'a>,
    pub names: Names,
    raw_types: HashMap<EntryId, RawType>,
}

impl<'a> Types<'a> {
    pub fn new(tree: EntryTree<'a>) -> Self {
        Self { tree, names: Names::default(), raw_types: HashMap::default() }
    }

    pub fn raw_type(&mut self, ty: &Entry<'a>) -> Result<RawType> {
        self.raw_type_at(ty, 0)
    }

    fn raw_type_at(&mut self, ty: &Entry<'a>, steps: u32) -> Result<RawType> {
        if let Some(known) = self.raw_types.get(&ty.id) {
            return Ok(known.clone());
        }
        let raw_type = self.build(ty, steps)?;
        self.raw_types.insert(ty.id, raw_type.clone());
        Ok(raw_type)
    }

    fn type_of(&mut self, entry: &Entry<'a>, steps: u32) -> Result<RawType> {
        if let Some(known) = self.tree.reference(entry, DW_AT_type)?.and_then(|id| self.raw_types.get(&id)) {
            return Ok(known.clone());
        }
        match self.tree.type_of(entry)? {
            Some(ty) => self.raw_type_at(&ty, count_step(steps)?),
            None => Err(ReadError::new("a member has no type")),
        }
    }

    fn build(&mut self, ty: &Entry<'a>, steps: u32) -> Result<RawType> {
        let size = ty.number(DW_AT_byte_size);
        let address_size = u64::from(ty.unit.header.address_size());
        Ok(match ty.tag() {
            DW_TAG_base_type => base_type(ty)?,
            DW_TAG_typedef | DW_TAG_template_alias => self.type_of(ty, steps)?.with_default_name(&ty.name()?),
            tag if is_qualifier(tag) => self.type_of(ty, steps)?,
            DW_TAG_enumeration_type if ty.has(DW_AT_type) => self.enumeration(ty, steps)?,
            DW_TAG_enumeration_type if size.is_some() => self.untyped_enumeration(ty)?,
            DW_TAG_array_type => self.array(ty, steps)?,
            tag if is_record(tag) && size.is_some() && !ty.has(DW_AT_declaration) => self.record(ty, steps)?,
            DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type | DW_TAG_unspecified_type => {
                RawType::opaque("pointer", size.unwrap_or(address_size))
            }
            DW_TAG_ptr_to_member_type => {
                // In the Itanium ABI, a pointer to a method comes with an adjustment of `this`.
                let is_method = self.tree.type_of(ty)?.is_some_and(|target| target.tag() == DW_TAG_subroutine_type);
                RawType::opaque("pointer", size.unwrap_or(if is_method { 2 * address_size } else { address_size }))
            }
            _ => match size.filter(|_| !ty.has(DW_AT_declaration)) {
                Some(size) => RawType::opaque(&ty.name()?, size),
                None => self.declared(ty)?,
            },
        })
    }

    fn declared(&mut self, ty: &Entry<'a>) -> Result<RawType> {
        let mut name = self.tree.name(ty)?.into_owned();
        // With `-gsimple-template-names`, the name alone would match another instance of the template.
        let is_parameter = |tag| {
            matches!(
                tag,
                DW_TAG_template_type_parameter | DW_TAG_template_value_parameter | DW_TAG_GNU_template_parameter_pack
            )
        };
        if !name.ends_with('>') && self.tree.children(ty.id)?.iter().any(|child| is_parameter(child.tag)) {
            name += "<...>";
        }
        Ok(RawType::declared(&self.names.scope(&mut self.tree, ty)?, &name))
    }

    /// `packed` and `mode` make an enum smaller than the type that some compilers record for it.
    fn enumeration(&mut self, ty: &Entry<'a>, steps: u32) -> Result<RawType> {
        let underlying = self.type_of(ty, steps)?;
        Ok(match (&underlying, ty.number(DW_AT_byte_size)) {
            (RawType::Scalar(scalar), Some(size)) => RawType::integer(scalar.is_signed(), size).unwrap_or(underlying),
            _ => underlying,
        })
    }

    /// Builds an enum without a recorded underlying type. GCC and Clang choose an unsigned one unless a value is
    /// negative.
    fn untyped_enumeration(&mut self, ty: &Entry<'a>) -> Result<RawType> {
        let mut signed = false;
        for child in self.tree.children(ty.id)?.iter() {
            signed |= matches!(self.tree.entry(child.id)?.value(DW_AT_const_value), Some(AttributeValue::Sdata(..0)));
        }
        let size = ty.number(DW_AT_byte_size).unwrap_or(0);
        Ok(RawType::integer(signed, size).unwrap_or_else(|| RawType::opaque("enum", size)))
    }

    fn array(&mut self, ty: &Entry<'a>, steps: u32) -> Result<RawType> {
        let element = self.type_of(ty, steps)?;
        let extent = if ty.has(DW_AT_GNU_vector) { Extent::Lanes } else { Extent::Elements };
        let lengths = dimensions(&mut self.tree, ty)?.into_iter();
        Ok(lengths.rfold(element, |element, length| RawType::array(element, length.map_or(Extent::Flexible, extent))))
    }

    fn record(&mut self, ty: &Entry<'a>, steps: u32) -> Result<RawType> {
        let name = self.tree.name(ty)?.into_owned();
        let size = ty.number(DW_AT_byte_size).unwrap_or(0);
        let place = self.tree.place(ty)?;
        // No message shows the members of a struct from outside the project, and the standard library's names are long,
        // so their spellings are not built.
        let is_shown = place.is_some() || ty.unit.is_rust();
        let mut fields = Vec::new();
        for child in self.tree.children(ty.id)?.iter() {
            match child.tag {
                DW_TAG_member | DW_TAG_inheritance => fields.extend(self.field(child.id, is_shown, steps)?),
                // Which bytes of a Rust enum hold what depends on the variant.
                DW_TAG_variant_part => return Ok(RawType::opaque(&name, size)),
                _ => {}
            }
        }
        Ok(RawType::Record(Record::new(name, place, size, ty.number(DW_AT_alignment), fields)))
    }

    fn field(&mut self, id: EntryId, is_shown: bool, steps: u32) -> Result<Option<Field>> {
        let member = self.tree.entry(id)?;
        let is_static = member.has(DW_AT_declaration) || member.has(DW_AT_external);
        if is_static {
            return Ok(None);
        }
        let raw_type = member_type(self.type_of(&member, steps), steps)?;
        Ok(Some(Field {
            name: member.name()?.into_owned(),
            spelling: if is_shown { self.names.spelling(&mut self.tree, &member)? } else { String::new() },
            place: if is_shown { self.tree.place(&member)? } else { None },
            offset: offset(&member, &raw_type),
            align: member.number(DW_AT_alignment),
            raw_type,
        }))
    }
}

pub fn is_qualifier(tag: DwTag) -> bool {
    matches!(tag, DW_TAG_const_type | DW_TAG_volatile_type | DW_TAG_restrict_type | DW_TAG_atomic_type)
}

fn base_type(ty: &Entry) -> Result<RawType> {
    let name = ty.name()?;
    let size = ty.number(DW_AT_byte_size).unwrap_or(0);
    let float = |size| match size {
        2 if !name.contains("bf16") => Some(RawType::Scalar(Scalar::F16)),
        4 => Some(RawType::Scalar(Scalar::F32)),
        8 => Some(RawType::Scalar(Scalar::F64)),
        _ => None,
    };
    let raw_type = match ty.number(DW_AT_encoding).and_then(|encoding| encoding.try_into().ok()).map(DwAte) {
        Some(DW_ATE_boolean) if size == 1 => Some(RawType::Bool),
        Some(DW_ATE_signed | DW_ATE_signed_char) => RawType::integer(true, size),
        Some(DW_ATE_unsigned | DW_ATE_unsigned_char | DW_ATE_UTF | DW_ATE_boolean) => RawType::integer(false, size),
        Some(DW_ATE_float) => float(size),
        Some(DW_ATE_complex_float) => float(size / 2).map(|part| RawType::array(part, Extent::Elements(2))),
        _ => None,
    };
    Ok(raw_type.unwrap_or_else(|| RawType::opaque(&name, size)))
}

/// The length of each dimension, outermost first, or `None` where it is not a constant.
pub fn dimensions<'a>(tree: &mut EntryTree<'a>, array: &Entry<'a>) -> Result<Vec<Option<u64>>> {
    let mut lengths = Vec::new();
    for child in tree.children(array.id)?.iter().filter(|child| child.tag == DW_TAG_subrange_type) {
        let range = tree.entry(child.id)?;
        // GCC gives an array of no elements the upper bound -1, in as many bits as an address has.
        let all_ones = u64::MAX >> (64 - 8 * u32::from(range.unit.header.address_size().clamp(1, 8)));
        let from_bounds = || {
            let last = range.number(DW_AT_upper_bound)?;
            Some(last.wrapping_sub(range.number(DW_AT_lower_bound).unwrap_or(0)).wrapping_add(1) & all_ones)
        };
        lengths.push(range.number(DW_AT_count).filter(|&count| count != u64::MAX).or_else(from_bounds));
    }
    Ok(if lengths.is_empty() { vec![None] } else { lengths })
}

/// The offset of a member, or of the storage unit of a bit-field.
fn offset(member: &Entry, raw_type: &RawType) -> Option<u64> {
    if let Some(bit) = member.number(DW_AT_data_bit_offset) {
        let unit = raw_type.number_size().unwrap_or(1);
        return Some(bit / 8 / unit * unit);
    }
    match member.value(DW_AT_data_member_location) {
        None => Some(0),
        Some(AttributeValue::SecOffset(offset)) => Some(offset as u64),
        Some(value) => match single_operation(member, value) {
            Some(Operation::PlusConstant { value }) => Some(value),
            _ => value.udata_value(),
        },
    }
}

/// The operation of an expression that has only one.
pub fn single_operation<'a>(entry: &Entry, value: AttributeValue<Slice<'a>>) -> Option<Operation<Slice<'a>>> {
    let Expression(mut bytes) = value.exprloc_value()?;
    Operation::parse(&mut bytes, entry.unit.header.encoding()).ok().filter(|_| bytes.is_empty())
}
