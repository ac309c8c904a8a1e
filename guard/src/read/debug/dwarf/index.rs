//! The units of one file, and the ways in which one unit refers to another.

use std::collections::HashMap;

use gimli::{
    DebugCuIndex, DebugTuIndex, DebugTypeSignature, Dwarf, DwarfFileType, Reader, SectionId, UnitHeader,
    UnitIndexSection, UnitOffset, UnitType,
};

use super::Slice;
use super::sections::Sections;
use crate::read::debug::search::Search;
use crate::read::debug::{ReadError, Result};

/// Where a debugging information entry is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntryId {
    pub unit: usize,
    pub offset: UnitOffset,
}

pub struct IndexedUnit<'a> {
    /// Which of [`Index::sections`] it belongs to.
    pub sections: usize,
    pub header: UnitHeader<Slice<'a>, usize>,
}

impl IndexedUnit<'_> {
    pub fn is_type_unit(&self) -> bool {
        matches!(self.header.type_(), UnitType::Type { .. } | UnitType::SplitType { .. })
    }

    fn sort_key(&self) -> (usize, bool, usize) {
        (self.sections, self.header.section() == SectionId::DebugTypes, self.header.offset().0)
    }
}

#[derive(Default)]
pub struct Index<'a> {
    /// The file's own sections, followed by those of its supplementary file. A `.dwp` package has one set for each
    /// unit.
    pub sections: Vec<Dwarf<Slice<'a>>>,
    pub units: Vec<IndexedUnit<'a>>,
    /// The type that each type unit defines, by its signature.
    signatures: HashMap<DebugTypeSignature, EntryId>,
}

impl<'a> Index<'a> {
    pub fn of_program(own: &'a Sections, supplementary: Option<&'a Sections>, search: &Search) -> Result<Self> {
        let mut index = Self::default();
        let mut dwarf = own.dwarf()?;
        if let Some(supplementary) = supplementary {
            dwarf.set_sup(supplementary.dwarf()?);
        }
        index.add(dwarf, search)?;
        if let Some(supplementary) = supplementary {
            index.add(supplementary.dwarf()?, search)?;
        }
        Ok(index)
    }

    /// Indexes a `.dwo` file or a package of them.
    pub fn of_split(sections: &'a Sections, search: &Search) -> Result<Self> {
        let mut index = Self::default();
        let compilation_units = sections.get(SectionId::DebugCuIndex);
        if compilation_units.is_empty() {
            index.add(Dwarf { file_type: DwarfFileType::Dwo, ..sections.dwarf()? }, search)?;
            return Ok(index);
        }
        let type_units = DebugTuIndex::from(sections.get(SectionId::DebugTuIndex));
        for table in [DebugCuIndex::from(compilation_units).index()?, type_units.index()?] {
            for row in 1..=table.unit_count() {
                index.add(packaged_unit(sections, table.sections(row)?.collect())?, search)?;
            }
        }
        Ok(index)
    }

    fn add(&mut self, dwarf: Dwarf<Slice<'a>>, search: &Search) -> Result<()> {
        for header in dwarf.units().chain(dwarf.type_units()) {
            let header = header?;
            search.mappings.record_read(header.unit_length());
            if let UnitType::Type { type_signature, type_offset }
            | UnitType::SplitType { type_signature, type_offset } = header.type_()
            {
                self.signatures
                    .entry(type_signature)
                    .or_insert(EntryId { unit: self.units.len(), offset: type_offset });
            }
            self.units.push(IndexedUnit { sections: self.sections.len(), header });
        }
        self.sections.push(dwarf);
        Ok(())
    }

    /// The entry that an attribute of an entry in `unit` refers to.
    pub fn resolve(&self, unit: usize, reference: gimli::AttributeValue<Slice>) -> Result<EntryId> {
        use gimli::AttributeValue::*;
        let target = match reference {
            UnitRef(offset) => Some(EntryId { unit, offset }),
            DebugInfoRef(offset) => self.at_offset(self.units[unit].sections, offset),
            DebugInfoRefSup(offset) => self.at_offset(1, offset),
            DebugTypesRef(signature) => self.signatures.get(&signature).copied(),
            _ => None,
        };
        target.ok_or_else(|| ReadError::new("an entry refers to one that does not exist"))
    }

    fn at_offset(&self, sections: usize, offset: gimli::DebugInfoOffset) -> Option<EntryId> {
        let unit = self.units.partition_point(|unit| unit.sort_key() <= (sections, false, offset.0)).checked_sub(1)?;
        let indexed = Some(&self.units[unit]).filter(|unit| unit.sections == sections)?;
        Some(EntryId { unit, offset: offset.to_unit_offset(&indexed.header)? })
    }
}

/// The parts of a package's sections that belong to one unit. gimli's `DwarfPackage` would need every section to be
/// loaded.
fn packaged_unit<'a>(package: &'a Sections, parts: Vec<UnitIndexSection>) -> Result<Dwarf<Slice<'a>>> {
    if !parts.iter().any(|part| matches!(part.section.section_id(), SectionId::DebugInfo | SectionId::DebugTypes)) {
        return Err(ReadError::new("the index of a package lists no units"));
    }
    let dwarf = Dwarf::load(|id| {
        let mut section = package.get(id);
        if id != SectionId::DebugStr && !section.is_empty() {
            let part = parts.iter().find(|part| part.section.section_id() == id);
            section.skip(part.map_or(0, |part| part.offset as usize))?;
            section.truncate(part.map_or(0, |part| part.size as usize))?;
        }
        Ok::<_, ReadError>(section)
    })?;
    Ok(Dwarf { file_type: DwarfFileType::Dwo, ..dwarf })
}
