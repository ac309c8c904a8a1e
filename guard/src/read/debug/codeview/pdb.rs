//! The streams of a PDB.

use std::io;
use std::ops::Deref;
use std::sync::Arc;

use memmap2::Mmap;
use pdb2::{FallibleIterator, SourceSlice, SourceView, StreamIndex};

use super::cursor::Cursor;
use super::module::{Module, ModuleReader};
use crate::read::debug::mapped::{Bytes, Mappings};
use crate::read::debug::{ReadError, Result};

const INFORMATION_STREAM: u16 = 1;
pub const TYPE_STREAM: u16 = 2;
const MODULE_STREAM: u16 = 3;
pub const ID_STREAM: u16 = 4;

/// The bytes of a stream, or of a part of one.
pub struct Stream<'a> {
    whole: Option<Box<dyn Deref<Target = [u8]> + 'a>>,
    start: usize,
}

impl Stream<'_> {
    pub fn bytes(&self) -> &[u8] {
        self.whole.as_ref().and_then(|whole| whole.get(self.start..)).unwrap_or_default()
    }
}

pub struct Pdb<'a>(pdb2::PDB<'a, MappedSource<'a>>);

impl<'a> Pdb<'a> {
    pub fn open(file: Arc<Mmap>, mappings: &'a Mappings) -> Result<Self> {
        Ok(Self(pdb2::PDB::open(MappedSource { file, mappings })?))
    }

    /// The GUID, which the program or the objects of the same build record too.
    pub fn guid(&mut self) -> Result<[u8; 16]> {
        Ok(self.0.pdb_information()?.guid.to_bytes_le())
    }

    /// A stream that does not exist is empty.
    fn stream(&mut self, number: u16) -> Result<Stream<'a>> {
        match self.0.raw_stream(StreamIndex(number)) {
            Err(pdb2::Error::StreamNotFound(_)) => Ok(Stream { whole: None, start: 0 }),
            whole => Ok(Stream { whole: whole?.map(|stream| Box::new(stream) as _), start: 0 }),
        }
    }

    /// The records of the type stream or the ID stream, after a header whose size is its second field.
    pub fn records(&mut self, number: u16) -> Result<Stream<'a>> {
        let stream = self.stream(number)?;
        let start = if stream.bytes().is_empty() { 0 } else { Cursor::new(stream.bytes()).skip(4)?.u32()? as usize };
        Cursor::new(stream.bytes()).skip(start)?;
        Ok(Stream { start, ..stream })
    }

    /// The strings of the stream `/names`. It is looked up here, since `pdb2` panics on a damaged list of names.
    pub fn strings(&mut self) -> Result<Stream<'a>> {
        let information = self.stream(INFORMATION_STREAM)?;
        let mut cursor = Cursor::new(information.bytes());
        let size = cursor.skip(28)?.u32()?;
        let names = cursor.take(size as usize)?;
        let count = cursor.u32()?;
        cursor.skip(4)?;
        // The hash table marks its present and its deleted entries in two bit vectors.
        for _ in 0..2 {
            let words = cursor.u32()? as usize;
            cursor.skip(words.saturating_mul(4))?;
        }
        for _ in 0..count {
            let name = Cursor::new(names).skip(cursor.u32()? as usize)?.string()?;
            let number = cursor.u32()?;
            if name == "/names" {
                return Ok(Stream { start: 12, ..self.stream(number as u16)? });
            }
        }
        Ok(Stream { whole: None, start: 0 })
    }

    /// Reads each module, followed by one more for the global symbols.
    pub fn modules(&mut self, reader: ModuleReader, strings: &[u8]) -> Result<Vec<Module>> {
        let header = self.stream(MODULE_STREAM)?;
        // The PDB that a compiler shares between objects has types only.
        if header.bytes().is_empty() {
            return Ok(vec![Module::default()]);
        }
        let globals = Cursor::new(header.bytes()).skip(20)?.u16()?;
        drop(header);
        let mut modules = Vec::new();
        let information = self.0.debug_information()?;
        let mut listed = information.modules()?;
        while let Some(module) = listed.next()? {
            let sizes = module.info();
            let stream = self.stream(sizes.stream.0)?;
            let mut cursor = Cursor::new(stream.bytes());
            // The symbols start with a signature.
            let symbols = cursor.take(sizes.symbols_size as usize)?.get(4..).unwrap_or_default();
            let subsections = cursor.skip(sizes.lines_size as usize)?.take(sizes.c13_lines_size as usize)?;
            modules.push(reader.read(symbols, &[subsections], strings)?);
        }
        modules.push(reader.read(self.stream(globals)?.bytes(), &[], strings)?);
        Ok(modules)
    }
}

/// Gives `pdb2` the pages of a mapped file. Its own `Source` would copy them, and trusts whatever size the file claims.
#[derive(Debug)]
struct MappedSource<'a> {
    file: Arc<Mmap>,
    mappings: &'a Mappings,
}

impl MappedSource<'_> {
    fn join(&self, slices: &[SourceSlice]) -> Result<Bytes<'static>> {
        let range = |slice: &SourceSlice| {
            let start = usize::try_from(slice.offset).ok()?;
            Some(start..start.checked_add(slice.size).filter(|&end| end <= self.file.len())?)
        };
        let size: u64 = slices.iter().map(|slice| slice.size as u64).sum();
        let ranges = slices.iter().map(range).collect::<Option<Vec<_>>>().filter(|_| size <= self.file.len() as u64);
        match &ranges.ok_or_else(|| ReadError::new("a stream lies outside the file"))?[..] {
            [only] => Ok(Bytes::Mapped(self.file.clone(), only.clone())),
            ranges => self.mappings.collect_bytes(size, |output| {
                for chunk in ranges.iter().flat_map(|range| self.file[range.clone()].chunks(1 << 20)) {
                    output.write_all(chunk)?;
                    self.mappings.record_read(chunk.len());
                }
                Ok(())
            }),
        }
    }
}

impl<'a> pdb2::Source<'a> for MappedSource<'a> {
    fn view(&mut self, slices: &[SourceSlice]) -> io::Result<Box<dyn SourceView<'a> + Send + Sync>> {
        Ok(Box::new(self.join(slices).map_err(|error| io::Error::other(error.reason))?))
    }
}

impl SourceView<'_> for Bytes<'static> {
    fn as_slice(&self) -> &[u8] {
        self
    }
}
