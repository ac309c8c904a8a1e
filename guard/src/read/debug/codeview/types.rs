//! Builds raw types from CodeView's type records.

use std::borrow::Cow;
use std::collections::HashMap;

use shaderpact_contract::Scalar;

use super::names::Name;
use super::table::*;
use crate::read::debug::Result;
use crate::read::debug::mapped::Mappings;
use crate::read::debug::raw_type::{
    Extent, Field, MAX_STEPS, RawType, Record, SourceLine, count_step, hash, member_type,
};

pub struct Types<'a> {
    pub table: &'a Table<'a>,
    /// The places of the project's types.
    pub places: HashMap<u32, SourceLine>,
    /// The indices of the definitions with each [`UserType::key`].
    definitions: HashMap<Cow<'a, str>, Vec<u32>>,
    raw_types: HashMap<u32, RawType>,
    mappings: &'a Mappings,
}

impl<'a> Types<'a> {
    pub fn new(table: &'a Table<'a>, mappings: &'a Mappings) -> Result<Self> {
        let mut definitions: HashMap<_, Vec<u32>> = HashMap::new();
        for index in table.indices() {
            mappings.record_read(table.get(index)?.1.rest().len());
            if let Some(ty) = table.user_type(index)?.filter(|ty| !ty.is_forward_reference) {
                definitions.entry(ty.key).or_default().push(index);
            }
        }
        Ok(Self { table, places: HashMap::new(), definitions, raw_types: HashMap::new(), mappings })
    }

    /// The type behind a `const` or a `volatile`. One record holds both.
    pub fn unqualified(&self, index: u32) -> u32 {
        match self.table.get(index) {
            Ok((LF_MODIFIER, mut body)) => body.u32().unwrap_or(index),
            _ => index,
        }
    }

    /// The definition of the struct or enum that a type is, or is an array of, if it has just one.
    pub fn definition_within(&self, mut index: u32) -> Option<u32> {
        for _ in 0..MAX_STEPS {
            if let Some(ty) = self.table.user_type(index).ok()? {
                let sole = || <[u32; 1]>::try_from(self.definitions.get(&ty.key)?.as_slice()).ok();
                return if ty.is_forward_reference { sole().map(|[index]| index) } else { Some(index) };
            }
            let (LF_MODIFIER | LF_ARRAY, mut body) = self.table.get(index).ok()? else { break };
            index = body.u32().ok()?;
        }
        None
    }

    pub fn raw_type(&mut self, index: u32, steps: u32) -> Result<RawType> {
        if index < FIRST_INDEX {
            return Ok(primitive(index).0);
        }
        if let Some(known) = self.raw_types.get(&index) {
            return Ok(known.clone());
        }
        let raw_type = match self.table.user_type(index)? {
            Some(UserType { underlying: Some(underlying), .. }) => self.raw_type(underlying, count_step(steps)?)?,
            Some(ty) if ty.is_forward_reference => self.definition(&ty, count_step(steps)?)?,
            Some(ty) => self.record(index, &ty, steps)?,
            None => self.derived(index, count_step(steps)?)?,
        };
        self.raw_types.insert(index, raw_type.clone());
        Ok(raw_type)
    }

    /// Builds a type that modifies, points to or repeats another.
    fn derived(&mut self, index: u32, steps: u32) -> Result<RawType> {
        let (kind, mut body) = self.table.get(index)?;
        let inner = body.u32()?;
        match kind {
            LF_MODIFIER | LF_BITFIELD | LF_ALIAS => self.raw_type(inner, steps),
            LF_POINTER => Ok(RawType::opaque("pointer", u64::from((body.u32()? >> 13) & 0x3f))),
            LF_ARRAY => Ok(RawType::array(self.raw_type(inner, steps)?, Extent::Bytes(body.skip(4)?.number()?))),
            _ => Ok(RawType::Declared(format!("CodeView type of kind {kind:#06x}").into())),
        }
    }

    /// Resolves a forward reference. A linker keeps every definition that differs at all, even if only in its methods,
    /// so their layouts are compared.
    fn definition(&mut self, reference: &UserType, steps: u32) -> Result<RawType> {
        let indices = self.definitions.get(&*reference.key).cloned().unwrap_or_default();
        let raw_types = indices.into_iter().map(|index| self.raw_type(index, steps)).collect::<Result<Vec<_>>>()?;
        let name = || Name::new(&reference.name);
        Ok(match raw_types.split_first() {
            Some((first, rest)) if rest.iter().all(|other| hash(other) == hash(first)) => first.clone(),
            Some(_) => RawType::Ambiguous(name().qualified().into()),
            None => RawType::declared(&name().scope, &name().own),
        })
    }

    fn record(&mut self, index: u32, ty: &UserType, steps: u32) -> Result<RawType> {
        // Records lie far apart, and the system maps many pages around each, so each counts as 16 KiB read.
        self.mappings.record_read(16 << 10);
        let place = self.places.get(&index).cloned();
        let mut fields = Vec::new();
        for item in self.table.items(ty.fields)? {
            let FieldItem::Member { name, ty, offset } = item else { continue };
            let raw_type = member_type(count_step(steps).and_then(|steps| self.raw_type(ty, steps)), steps)?;
            let spelling = if place.is_some() { self.spelling(ty, &raw_type)? } else { String::new() };
            fields.push(Field { name: name.into_owned(), spelling, place: None, offset, align: None, raw_type });
        }
        Ok(RawType::Record(Record::new(Name::new(&ty.name).own, place, ty.size, None, fields)))
    }

    /// The spelling of a member's type. CodeView records only the type behind a typedef, so that is what is spelled.
    /// Arrays and pointers get no spelling.
    fn spelling(&self, index: u32, raw_type: &RawType) -> Result<String> {
        if index < FIRST_INDEX {
            return Ok(if matches!(raw_type, RawType::Opaque { .. }) { "" } else { primitive(index).1 }.to_owned());
        }
        let name = self.table.user_type(index)?.map(|ty| Name::new(&ty.name));
        Ok(name.filter(|name| !name.own.is_empty()).map(|name| name.qualified()).unwrap_or_default())
    }
}

/// The raw type and the name of a primitive type. The second byte of its index says whether it is a pointer, and of
/// which size.
fn primitive(index: u32) -> (RawType, &'static str) {
    use Scalar::*;
    let scalar = |scalar, name| (RawType::Scalar(scalar), name);
    let opaque = |name, size| (RawType::opaque(name, size), name);
    match index {
        0x400..=0x5ff => opaque("pointer", 4),
        0x100.. => opaque("pointer", 8),
        0x30 => (RawType::Bool, "bool"),
        0x70 => scalar(I8, "char"),
        0x10 | 0x68 => scalar(I8, "signed char"),
        0x20 | 0x69 | 0x7c => scalar(U8, "unsigned char"),
        0x11 | 0x72 => scalar(I16, "short"),
        0x21 | 0x73 | 0x31 => scalar(U16, "unsigned short"),
        0x71 => scalar(U16, "wchar_t"),
        0x7a => scalar(U16, "char16_t"),
        0x74 => scalar(I32, "int"),
        0x12 | 0x08 => scalar(I32, "long"),
        0x75 | 0x32 => scalar(U32, "unsigned int"),
        0x22 => scalar(U32, "unsigned long"),
        0x7b => scalar(U32, "char32_t"),
        0x13 | 0x76 => scalar(I64, "long long"),
        0x23 | 0x77 | 0x33 => scalar(U64, "unsigned long long"),
        0x46 => scalar(F16, "_Float16"),
        0x40 | 0x45 => scalar(F32, "float"),
        0x41 => scalar(F64, "double"),
        0x14 | 0x24 | 0x78 | 0x79 => opaque("__int128", 16),
        0x42 => opaque("long double", 10),
        0x43 => opaque("long double", 16),
        0x50 => (RawType::array(RawType::Scalar(F32), Extent::Elements(2)), "float _Complex"),
        0x51 => (RawType::array(RawType::Scalar(F64), Extent::Elements(2)), "double _Complex"),
        _ => (RawType::Declared(format!("primitive type {index:#x}").into()), ""),
    }
}
