//! Reads the fields of CodeView's records.

use std::borrow::Cow;

use gimli::{EndianSlice, LittleEndian, Reader};

use crate::read::debug::{ReadError, Result};

// A numeric leaf below the first of these is its own value.
pub const LF_CHAR: u16 = 0x8000;
const LF_SHORT: u16 = 0x8001;
const LF_USHORT: u16 = 0x8002;
const LF_LONG: u16 = 0x8003;
const LF_ULONG: u16 = 0x8004;
const LF_REAL32: u16 = 0x8005;
const LF_REAL64: u16 = 0x8006;
const LF_QUADWORD: u16 = 0x8009;
const LF_UQUADWORD: u16 = 0x800a;

/// Reads little-endian fields, and fails at the end of its bytes.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(EndianSlice<'a, LittleEndian>);

fn cut_short(_: gimli::Error) -> ReadError {
    ReadError::new("a CodeView record is cut short")
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(EndianSlice::new(bytes, LittleEndian))
    }

    pub fn rest(&self) -> &'a [u8] {
        self.0.slice()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, size: usize) -> Result<&'a [u8]> {
        Ok(self.0.split(size).map_err(cut_short)?.slice())
    }

    pub fn skip(&mut self, size: usize) -> Result<&mut Self> {
        self.take(size)?;
        Ok(self)
    }

    /// Skips what pads an item of this size to four bytes. The last item may lack it.
    pub fn skip_padding_after(&mut self, size: usize) -> Result<&mut Self> {
        self.skip((size.next_multiple_of(4) - size).min(self.0.len()))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.0.read_u8().map_err(cut_short)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.0.read_u16().map_err(cut_short)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.0.read_u32().map_err(cut_short)
    }

    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        Ok(self.0.read_null_terminated_slice().map_err(cut_short)?.to_string_lossy())
    }

    /// The bits of a numeric leaf, sign-extended to 64 if it is signed. It is `None` if the leaf is wider or is not a
    /// number.
    pub fn any_number(&mut self) -> Result<Option<u64>> {
        let leaf = self.u16()?;
        let bits = match leaf {
            ..LF_CHAR => Ok(leaf.into()),
            LF_CHAR => self.0.read_i8().map(|number| number as u64),
            LF_SHORT => self.0.read_i16().map(|number| number as u64),
            LF_USHORT => self.0.read_u16().map(u64::from),
            LF_LONG => self.0.read_i32().map(|number| number as u64),
            LF_ULONG | LF_REAL32 => self.0.read_u32().map(u64::from),
            LF_QUADWORD | LF_UQUADWORD | LF_REAL64 => self.0.read_u64(),
            _ => return Ok(None),
        };
        bits.map(Some).map_err(cut_short)
    }

    pub fn number(&mut self) -> Result<u64> {
        self.any_number()?.ok_or_else(|| ReadError::new("a CodeView size or offset is not an integer"))
    }

    /// The kind and the body of a type or symbol record.
    pub fn record(&mut self) -> Result<(u16, Self)> {
        let size = self.u16()?;
        let mut body = Self::new(self.take(size.into())?);
        Ok((body.u16()?, body))
    }
}
