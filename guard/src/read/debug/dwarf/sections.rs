//! The DWARF sections of a file, as they would be after linking: decompressed, joined and relocated.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};

use gimli::{EndianSlice, Endianity, RunTimeEndian, SectionId};
use object::{
    BinaryFormat, CompressedData, CompressionFormat, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationKind,
    RelocationTarget, SectionIndex,
};

use super::{Image, Slice};
use crate::read::debug::mapped::Bytes;
use crate::read::debug::search::Search;
use crate::read::debug::{ReadError, Result};

/// The highest compression ratio that is believed. It is the limit of zlib, and far above what Zstandard reaches on
/// DWARF.
const MAX_COMPRESSION_RATIO: u64 = 1032;

const NEEDED: [SectionId; 10] = {
    use SectionId::*;
    [
        DebugInfo,
        DebugTypes,
        DebugAbbrev,
        DebugStr,
        DebugStrOffsets,
        DebugLine,
        DebugLineStr,
        DebugAddr,
        DebugCuIndex,
        DebugTuIndex,
    ]
};

/// Which of the two sets of sections to take. With `-gsplit-dwarf=single`, one object has both.
#[derive(Clone, Copy, PartialEq)]
pub enum SectionSet {
    Main,
    Split,
}

/// Which of the needed DWARF sections this is, if any.
pub fn identify(section: &object::Section, set: SectionSet) -> Option<SectionId> {
    let name = section.name_bytes().ok()?;
    // GCC's LTO objects have their types under another prefix.
    let name = name.strip_prefix(b".gnu.debuglto_").unwrap_or(name);
    let name = [&b".debug_"[..], b".zdebug_", b"__debug_"].iter().find_map(|prefix| name.strip_prefix(*prefix))?;
    // Mach-O truncates a section's name to 16 bytes.
    let name = if name == b"str_offs" { b"str_offsets" } else { name };
    NEEDED.into_iter().find(|id| {
        let full_name = if set == SectionSet::Split { id.dwo_name() } else { Some(id.name()) };
        full_name.is_some_and(|full_name| full_name.as_bytes().strip_prefix(b".debug_") == Some(name))
    })
}

pub struct Sections<'a> {
    bytes: HashMap<SectionId, Bytes<'a>>,
    endian: RunTimeEndian,
}

impl<'a> Sections<'a> {
    pub fn load(file: &object::File<'a>, set: SectionSet, image: &Image, search: &Search) -> Result<Self> {
        let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let mut parts = Vec::new();
        let mut starts = HashMap::new();
        let mut sizes: HashMap<SectionId, u64> = HashMap::new();
        let needed: Vec<_> = file.sections().filter_map(|section| Some((identify(&section, set)?, section))).collect();
        check_no_overlaps(needed.iter().filter_map(|(_, section)| section.file_range()).collect())?;
        for (id, section) in needed {
            // An object has a section of the same name for each type unit.
            let bytes = decompress(section.compressed_data()?, search)?;
            let size = sizes.entry(id).or_default();
            starts.insert(section.index(), *size);
            *size += bytes.len() as u64;
            parts.push((id, section, bytes));
        }

        let relocator = Relocator { file, image, starts, endian };
        let mut joined: HashMap<SectionId, Bytes> = HashMap::new();
        for (id, section, mut bytes) in parts {
            if file.kind() == ObjectKind::Relocatable && section.relocations().next().is_some() {
                bytes = Bytes::Owned(relocator.relocate(&section, bytes.into_vec())?);
            }
            if let Some(earlier) = joined.remove(&id) {
                let mut all = earlier.into_vec();
                all.extend_from_slice(&bytes);
                bytes = Bytes::Owned(all);
            }
            joined.insert(id, bytes);
        }
        Ok(Self { bytes: joined, endian })
    }

    pub fn get(&self, id: SectionId) -> Slice<'_> {
        EndianSlice::new(self.bytes.get(&id).map_or(&[], |bytes| bytes), self.endian)
    }

    pub fn dwarf(&self) -> Result<gimli::Dwarf<Slice<'_>>> {
        gimli::Dwarf::load(|id| Ok(self.get(id)))
    }
}

/// Sections that shared their bytes could be joined into something far larger than the file.
fn check_no_overlaps(mut starts_and_sizes: Vec<(u64, u64)>) -> Result<()> {
    starts_and_sizes.retain(|&(_, size)| size > 0);
    starts_and_sizes.sort_unstable();
    let overlaps = starts_and_sizes.windows(2).any(|pair| pair[0].0.saturating_add(pair[0].1) > pair[1].0);
    if overlaps { Err(ReadError::new("two of its sections overlap")) } else { Ok(()) }
}

fn decompress<'a>(section: CompressedData<'a>, search: &Search) -> Result<Bytes<'a>> {
    if section.format == CompressionFormat::None {
        return Ok(Bytes::Borrowed(section.data));
    }
    if section.uncompressed_size / MAX_COMPRESSION_RATIO > section.data.len() as u64 {
        return Err(ReadError::new("a compressed section claims an impossible size"));
    }
    search.decompressed(section.data, section.uncompressed_size, |output| decompress_into(section, output, search))
}

fn decompress_into(section: CompressedData, output: &mut dyn Write, search: &Search) -> Result<()> {
    let mut input = section.data;
    let mut remaining = section.uncompressed_size;
    // A linker that compresses in parallel writes several Zstandard frames.
    while remaining > 0 && !input.is_empty() {
        let decoder: Box<dyn Read> = match section.format {
            CompressionFormat::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(&mut input)),
            CompressionFormat::Zstandard => Box::new(ruzstd::decoding::StreamingDecoder::new(&mut input)?),
            _ => return Err(ReadError::new("a section is compressed with neither zlib nor Zstandard")),
        };
        let mut decoder = io::BufReader::with_capacity(1 << 18, decoder.take(remaining));
        while let chunk @ [_, ..] = decoder.fill_buf()? {
            let size = chunk.len();
            output.write_all(chunk)?;
            decoder.consume(size);
            search.mappings.record_read(size);
            remaining -= size as u64;
        }
    }
    if remaining > 0 { Err(ReadError::new("a compressed section is shorter than it claims")) } else { Ok(()) }
}

struct Relocator<'a, 'data> {
    file: &'a object::File<'data>,
    image: &'a Image<'a>,
    /// Where each DWARF section starts among those of its name.
    starts: HashMap<SectionIndex, u64>,
    endian: RunTimeEndian,
}

impl Relocator<'_, '_> {
    fn relocate(&self, section: &object::Section, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        // Nearly every relocation has the symbol of the one before it.
        let mut last = None;
        for (offset, relocation) in section.relocations() {
            // Other kinds describe code, and a Mach-O relocation against a section is already applied.
            let (RelocationKind::Absolute | RelocationKind::SectionOffset, RelocationTarget::Symbol(symbol), None) =
                (relocation.kind(), relocation.target(), relocation.subtractor())
            else {
                continue;
            };
            let address = match last {
                Some((known, address)) if known == symbol => address,
                _ => last.insert((symbol, self.address(symbol)?)).1,
            };
            let size = usize::from(relocation.size() / 8);
            if size != 4 && size != 8 {
                continue;
            }
            let target = usize::try_from(offset).ok().and_then(|offset| bytes.get_mut(offset..)?.get_mut(..size));
            let target = target.ok_or_else(|| ReadError::new("a relocation lies outside its section"))?;
            let mut endian = self.endian;
            let implicit = if relocation.has_implicit_addend() { endian.read_uint(target) } else { 0 };
            let value = address.wrapping_add(implicit).wrapping_add_signed(relocation.addend());
            if endian.is_big_endian() {
                target.copy_from_slice(&value.to_be_bytes()[8 - size..]);
            } else {
                target.copy_from_slice(&value.to_le_bytes()[..size]);
            }
        }
        Ok(bytes)
    }

    fn address(&self, symbol: object::SymbolIndex) -> Result<u64> {
        let symbol = self.file.symbol_by_index(symbol)?;
        let Some(index) = symbol.section_index() else { return Ok(0) };
        let within_section = match self.file.format() {
            BinaryFormat::Elf => symbol.address(),
            _ => symbol.address().wrapping_sub(self.file.section_by_index(index)?.address()),
        };
        Ok(within_section.wrapping_add(self.starts.get(&index).copied().unwrap_or_else(|| self.image.address(index))))
    }
}
