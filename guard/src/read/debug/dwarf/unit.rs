//! The attributes of a unit's root entry, and the unit's table of source files.

use std::borrow::Cow;
use std::sync::Arc;

use gimli::constants::*;
use gimli::{Abbreviations, AttributeValue, DebugAddrBase, DebugLineOffset, DebugStrOffsetsBase, Dwarf, UnitType};

use super::Slice;
use super::index::Index;
use crate::read::debug::search::{Search, join};
use crate::read::debug::{Result, SourceFile};

/// A unit whose root entry has been parsed. Unlike `gimli::Unit` it does not parse the line table, which many type
/// units share.
pub struct ParsedUnit<'a> {
    pub dwarf: &'a Dwarf<Slice<'a>>,
    pub header: &'a gimli::UnitHeader<Slice<'a>>,
    pub abbreviations: Arc<Abbreviations>,
    pub root: gimli::DebuggingInformationEntry<Slice<'a>>,
    string_offsets: DebugStrOffsetsBase,
}

impl<'a> ParsedUnit<'a> {
    pub fn new(index: &'a Index<'a>, unit: usize, abbreviations: Arc<Abbreviations>) -> Result<Self> {
        let header = &index.units[unit].header;
        let dwarf = &index.sections[index.units[unit].sections];
        let root = header.entry(&abbreviations, header.root_offset())?;
        let string_offsets = match root.attr_value(DW_AT_str_offsets_base) {
            Some(AttributeValue::DebugStrOffsetsBase(base)) => base,
            _ => DebugStrOffsetsBase::default_for_encoding_and_file(header.encoding(), dwarf.file_type),
        };
        Ok(Self { dwarf, header, abbreviations, root, string_offsets })
    }

    pub fn string(&self, mut value: AttributeValue<Slice<'a>>) -> Result<Cow<'a, str>> {
        if let AttributeValue::DebugStrOffsetsIndex(index) = value {
            let offset =
                self.dwarf.debug_str_offsets.get_str_offset(self.header.format(), self.string_offsets, index)?;
            value = AttributeValue::DebugStrRef(offset);
        }
        Ok(self.dwarf.attr_line_string(value)?.to_string_lossy())
    }

    pub fn root_string(&self, name: DwAt) -> Result<Option<Cow<'a, str>>> {
        self.root.attr_value(name).map(|value| self.string(value)).transpose()
    }

    pub fn is_rust(&self) -> bool {
        self.root.attr_value(DW_AT_language) == Some(AttributeValue::Language(DW_LANG_Rust))
    }

    pub fn line_table(&self) -> Option<DebugLineOffset> {
        match self.root.attr_value(DW_AT_stmt_list)? {
            AttributeValue::DebugLineRef(offset) => Some(offset),
            _ => None,
        }
    }

    /// The id that links a skeleton unit to its split unit.
    pub fn split_id(&self) -> Option<gimli::DwoId> {
        match (self.header.type_(), self.root.attr_value(DW_AT_GNU_dwo_id)) {
            (UnitType::Skeleton(id) | UnitType::SplitCompilation(id), _) | (_, Some(AttributeValue::DwoId(id))) => {
                Some(id)
            }
            _ => None,
        }
    }

    pub fn indexed_address(&self, index: gimli::DebugAddrIndex) -> Result<u64> {
        let base = match self.root.attr_value(DW_AT_addr_base).or_else(|| self.root.attr_value(DW_AT_GNU_addr_base)) {
            Some(AttributeValue::DebugAddrBase(base)) => base,
            _ => DebugAddrBase(0),
        };
        Ok(self.dwarf.debug_addr.get_address(self.header.address_size(), base, index)?)
    }
}

/// The project's files among those that `DW_AT_decl_file` can name.
#[derive(Default)]
pub struct FileTable {
    names: Vec<Option<Arc<str>>>,
    pub sources: Vec<SourceFile>,
}

impl FileTable {
    pub fn read(unit: &ParsedUnit, compilation_directory: &str, search: &Search) -> Result<Self> {
        let mut table = Self::default();
        let Some(offset) = unit.line_table() else { return Ok(table) };
        let program = unit.dwarf.debug_line.program(offset, unit.header.address_size(), None, None)?;
        let header = program.header();
        search.mappings.record_read(header.unit_length());
        // Before DWARF 5, files are numbered from 1.
        if header.version() < 5 {
            table.names.push(None);
        }
        for file in header.file_names() {
            let directory = match file.directory(header) {
                // Directory 0 is the compilation directory itself, which must not be joined twice if it is relative.
                Some(directory) if file.directory_index() == 0 => unit.string(directory)?.into_owned(),
                Some(directory) => join(compilation_directory, &unit.string(directory)?),
                None => String::new(),
            };
            let directory = if directory.is_empty() { compilation_directory } else { &directory };
            let path = unit.string(file.path_name())?;
            // GCC lists `<built-in>` and `<artificial>` as if they were files.
            let name = if path.starts_with('<') { None } else { search.project_name(&join(directory, &path)) };
            let md5 = Some(*file.md5()).filter(|md5| header.file_has_md5() && *md5 != [0; 16]);
            table.sources.extend(name.as_ref().map(|name| SourceFile { name: name.to_string(), md5 }));
            table.names.push(name);
        }
        Ok(table)
    }

    pub fn project_name(&self, index: u64) -> Option<&Arc<str>> {
        self.names.get(usize::try_from(index).ok()?)?.as_ref()
    }
}
