//! Parses a stream of type or ID records.
//!
//! `pdb2` parses these too, but only within a PDB, and it panics on some damaged ones.

use std::borrow::Cow;

use super::cursor::Cursor;
use crate::read::debug::mapped::Mappings;
use crate::read::debug::{ReadError, Result};

/// Lower indices stand for primitive types.
pub const FIRST_INDEX: u32 = 0x1000;

pub const LF_ENDPRECOMP: u16 = 0x0014;
pub const LF_MODIFIER: u16 = 0x1001;
pub const LF_POINTER: u16 = 0x1002;
const LF_FIELDLIST: u16 = 0x1203;
pub const LF_BITFIELD: u16 = 0x1205;
const LF_BCLASS: u16 = 0x1400;
const LF_VBCLASS: u16 = 0x1401;
const LF_IVBCLASS: u16 = 0x1402;
const LF_INDEX: u16 = 0x1404;
const LF_VFUNCTAB: u16 = 0x1409;
const LF_FRIENDCLS: u16 = 0x140a;
const LF_VFUNCOFF: u16 = 0x140c;
const LF_ENUMERATE: u16 = 0x1502;
pub const LF_ARRAY: u16 = 0x1503;
const LF_CLASS: u16 = 0x1504;
const LF_STRUCTURE: u16 = 0x1505;
const LF_UNION: u16 = 0x1506;
const LF_ENUM: u16 = 0x1507;
pub const LF_PRECOMP: u16 = 0x1509;
pub const LF_ALIAS: u16 = 0x150a;
const LF_FRIENDFCN: u16 = 0x150c;
const LF_MEMBER: u16 = 0x150d;
const LF_STMEMBER: u16 = 0x150e;
const LF_METHOD: u16 = 0x150f;
const LF_NESTTYPE: u16 = 0x1510;
const LF_ONEMETHOD: u16 = 0x1511;
const LF_NESTTYPEEX: u16 = 0x1512;
pub const LF_TYPESERVER2: u16 = 0x1515;
const LF_INTERFACE: u16 = 0x1519;
const LF_BINTERFACE: u16 = 0x151a;
pub const LF_BUILDINFO: u16 = 0x1603;
const LF_STRING_ID: u16 = 0x1605;
pub const LF_UDT_SRC_LINE: u16 = 0x1606;
pub const LF_UDT_MOD_SRC_LINE: u16 = 0x1607;
const LF_CLASS2: u16 = 0x1608;
const LF_STRUCTURE2: u16 = 0x1609;
const LF_UNION2: u16 = 0x160a;
const LF_INTERFACE2: u16 = 0x160b;

/// A class, struct, union or enum.
pub struct UserType<'a> {
    /// The qualified name.
    pub name: Cow<'a, str>,
    /// Links a forward reference to its definition. It is the decorated name if there is one, and else the name.
    pub key: Cow<'a, str>,
    pub is_forward_reference: bool,
    /// The index of its field list.
    pub fields: u32,
    pub size: u64,
    /// The underlying type, if it is an enum.
    pub underlying: Option<u32>,
}

/// An item of a field list that takes space or has a value.
pub enum FieldItem<'a> {
    /// A base class has no name, and a virtual one no offset.
    Member {
        name: Cow<'a, str>,
        ty: u32,
        offset: Option<u64>,
    },
    Enumerator {
        name: Cow<'a, str>,
        bits: u64,
    },
}

#[derive(Default)]
pub struct Table<'a> {
    /// The bytes from the start of each record, which is its length field.
    records: Vec<&'a [u8]>,
}

impl<'a> Table<'a> {
    pub fn new(bytes: &'a [u8], mappings: &Mappings) -> Result<Self> {
        let mut table = Self::default();
        table.extend(bytes, mappings)?;
        Ok(table)
    }

    pub fn extend(&mut self, bytes: &'a [u8], mappings: &Mappings) -> Result<()> {
        let mut cursor = Cursor::new(bytes);
        while !cursor.is_empty() {
            self.records.push(cursor.rest());
            mappings.record_read(cursor.record()?.1.rest().len());
        }
        Ok(())
    }

    pub fn truncate(&mut self, count: u32) {
        self.records.truncate(count as usize);
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> + use<> {
        (FIRST_INDEX..=u32::MAX).take(self.records.len())
    }

    pub fn get(&self, index: u32) -> Result<(u16, Cursor<'a>)> {
        let record = index.checked_sub(FIRST_INDEX).and_then(|position| self.records.get(position as usize));
        Cursor::new(record.ok_or_else(|| ReadError::new("a CodeView record refers to one that does not exist"))?)
            .record()
    }

    /// The text of a string record. A long string begins with a list of other string records.
    pub fn string(&self, index: u32) -> Result<String> {
        let piece = |index| match self.get(index)? {
            (LF_STRING_ID, mut body) => Ok((body.u32()?, body.string()?)),
            _ => Err(ReadError::new("a CodeView record refers to something that is not a string")),
        };
        let (list, end) = piece(index)?;
        let mut text = String::new();
        if list != 0 {
            let mut list = self.get(list)?.1;
            // No path has more pieces than this.
            for _ in 0..list.u32()?.min(256) {
                text += &piece(list.u32()?)?.1;
            }
        }
        Ok(text + &end)
    }

    pub fn user_type(&self, index: u32) -> Result<Option<UserType<'a>>> {
        const FORWARD_REFERENCE: u32 = 0x80;
        const HAS_UNIQUE_NAME: u32 = 0x200;
        if index < FIRST_INDEX {
            return Ok(None);
        }
        let (kind, mut body) = self.get(index)?;
        let properties = match kind {
            LF_CLASS | LF_STRUCTURE | LF_INTERFACE | LF_UNION | LF_ENUM => body.skip(2)?.u16()?.into(),
            LF_CLASS2 | LF_STRUCTURE2 | LF_INTERFACE2 | LF_UNION2 => body.u32()?,
            _ => return Ok(None),
        };
        let underlying = (kind == LF_ENUM).then(|| body.u32()).transpose()?;
        let fields = body.u32()?;
        // The skipped fields are the list of derived classes and the shape of the vtable. The newer records also have a
        // count.
        let size = match kind {
            LF_ENUM => 0,
            LF_UNION => body.number()?,
            LF_UNION2 => body.skip(2)?.number()?,
            LF_CLASS | LF_STRUCTURE | LF_INTERFACE => body.skip(8)?.number()?,
            _ => body.skip(10)?.number()?,
        };
        let name = body.string()?;
        let key = if properties & HAS_UNIQUE_NAME == 0 { name.clone() } else { body.string()? };
        let is_forward_reference = properties & FORWARD_REFERENCE != 0;
        Ok(Some(UserType { name, key, is_forward_reference, fields, size, underlying }))
    }

    pub fn items(&self, field_list: u32) -> Result<Vec<FieldItem<'a>>> {
        let mut items = Vec::new();
        let mut visited = Vec::new();
        let mut next = Some(field_list).filter(|&index| index != 0);
        while let Some(index) = next.take() {
            let (kind, mut body) = self.get(index)?;
            if kind != LF_FIELDLIST || visited.contains(&index) {
                return Err(ReadError::new("a CodeView type has no proper list of fields"));
            }
            visited.push(index);
            while let Some(&first) = body.rest().first() {
                if first >= 0xf0 {
                    // Bytes from `LF_PAD0` up are padding between items.
                    body.skip(1)?;
                    continue;
                }
                match body.u16()? {
                    LF_INDEX => next = Some(body.skip(2)?.u32()?),
                    kind => items.extend(item(kind, &mut body)?),
                }
            }
        }
        Ok(items)
    }
}

/// Reads one item of a field list. Items do not record their length, so even the unused kinds must be parsed.
fn item<'a>(kind: u16, body: &mut Cursor<'a>) -> Result<Option<FieldItem<'a>>> {
    let attributes = body.u16()?;
    if kind == LF_ENUMERATE {
        let bits = body.number()?;
        return Ok(Some(FieldItem::Enumerator { name: body.string()?, bits }));
    }
    let ty = body.u32()?;
    let member = |name, offset| Ok(Some(FieldItem::Member { name, ty, offset }));
    match kind {
        LF_MEMBER => {
            let offset = body.number()?;
            return member(body.string()?, Some(offset));
        }
        LF_BCLASS | LF_BINTERFACE => return member("".into(), Some(body.number()?)),
        LF_VFUNCTAB => return member("__vfptr".into(), Some(0)),
        LF_VBCLASS | LF_IVBCLASS => {
            body.skip(4)?.number()?;
            body.number()?;
            return member("".into(), None);
        }
        LF_ONEMETHOD => {
            let introduces_virtual = matches!((attributes >> 2) & 7, 4 | 6);
            body.skip(if introduces_virtual { 4 } else { 0 })?.string()?;
        }
        LF_STMEMBER | LF_METHOD | LF_NESTTYPE | LF_NESTTYPEEX | LF_FRIENDFCN => drop(body.string()?),
        LF_VFUNCOFF => drop(body.u32()?),
        LF_FRIENDCLS => {}
        _ => return Err(ReadError::new(format!("a CodeView type has a field of the unknown kind {kind:#06x}"))),
    }
    Ok(None)
}
