//! Navigates the tree of debugging information entries: to children, to parents, and along references into other units.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use gimli::constants::*;
use gimli::{Abbreviations, AttributeValue, UnitOffset};

use super::Slice;
use super::index::{EntryId, Index};
use super::unit::{FileTable, ParsedUnit};
use crate::read::debug::raw_type::SourceLine;
use crate::read::debug::search::Search;
use crate::read::debug::{ReadError, Result};

/// How many namespaces, classes, functions and blocks may lie within one another.
pub const MAX_SCOPES: usize = 256;

/// How many references are followed from an entry to its declaration. Valid DWARF needs at most three.
const MAX_ORIGINS: usize = 8;

/// A debugging information entry.
#[derive(Clone)]
pub struct Entry<'a> {
    pub id: EntryId,
    pub unit: Rc<ParsedUnit<'a>>,
    raw: gimli::DebuggingInformationEntry<Slice<'a>>,
}

impl<'a> Entry<'a> {
    pub fn tag(&self) -> DwTag {
        self.raw.tag()
    }

    pub fn has(&self, name: DwAt) -> bool {
        self.raw.attr(name).is_some_and(|attribute| attribute.raw_value() != AttributeValue::Flag(false))
    }

    pub fn value(&self, name: DwAt) -> Option<AttributeValue<Slice<'a>>> {
        self.raw.attr_value_raw(name)
    }

    pub fn number(&self, name: DwAt) -> Option<u64> {
        self.raw.attr(name)?.udata_value()
    }

    /// The entry's own name, which is empty if it has none.
    pub fn name(&self) -> Result<Cow<'a, str>> {
        self.value(DW_AT_name).map_or(Ok(Cow::Borrowed("")), |name| self.unit.string(name))
    }
}

pub fn is_record(tag: DwTag) -> bool {
    matches!(tag, DW_TAG_structure_type | DW_TAG_class_type | DW_TAG_union_type)
}

#[derive(Clone, Copy)]
pub struct Child {
    pub id: EntryId,
    pub tag: DwTag,
    pub has_children: bool,
}

/// One thread's view of an index. It caches what it has parsed, and is dropped after one compilation unit.
pub struct EntryTree<'a> {
    pub search: &'a Search<'a>,
    index: &'a Index<'a>,
    /// The directory for the units that do not record their own, such as type units and split units.
    pub compilation_directory: String,
    /// The files of a split unit are listed by its skeleton.
    pub skeleton_files: Rc<FileTable>,
    units: HashMap<usize, Rc<ParsedUnit<'a>>>,
    /// This and `files` are keyed by the index of the set of sections and the offset in the section.
    abbreviations: HashMap<(usize, usize), Arc<Abbreviations>>,
    files: HashMap<(usize, usize), Rc<FileTable>>,
    children: HashMap<EntryId, Rc<[Child]>>,
}

impl<'a> EntryTree<'a> {
    pub fn new(index: &'a Index<'a>, search: &'a Search<'a>) -> Self {
        Self {
            search,
            index,
            compilation_directory: String::new(),
            skeleton_files: Rc::default(),
            units: HashMap::default(),
            abbreviations: HashMap::default(),
            files: HashMap::default(),
            children: HashMap::default(),
        }
    }

    pub fn unit(&mut self, unit: usize) -> Result<Rc<ParsedUnit<'a>>> {
        if let Some(known) = self.units.get(&unit) {
            return Ok(known.clone());
        }
        let indexed = &self.index.units[unit];
        let key = (indexed.sections, indexed.header.debug_abbrev_offset().0);
        let abbreviations = match self.abbreviations.get(&key) {
            Some(known) => known.clone(),
            None => self.index.sections[indexed.sections].abbreviations(&indexed.header)?,
        };
        self.abbreviations.insert(key, abbreviations.clone());
        self.search.mappings.record_read(indexed.header.unit_length());
        let open = Rc::new(ParsedUnit::new(self.index, unit, abbreviations)?);
        self.units.insert(unit, open.clone());
        Ok(open)
    }

    pub fn files(&mut self, unit: usize) -> Result<Rc<FileTable>> {
        let open = self.unit(unit)?;
        let Some(offset) = open.line_table() else { return Ok(self.skeleton_files.clone()) };
        let key = (self.index.units[unit].sections, offset.0);
        if let Some(known) = self.files.get(&key) {
            return Ok(known.clone());
        }
        let directory = open.root_string(DW_AT_comp_dir)?;
        let directory = directory.as_deref().unwrap_or(&self.compilation_directory);
        let table = Rc::new(FileTable::read(&open, directory, self.search)?);
        self.files.insert(key, table.clone());
        Ok(table)
    }

    pub fn root(&self, unit: usize) -> EntryId {
        EntryId { unit, offset: self.index.units[unit].header.root_offset() }
    }

    pub fn entry(&mut self, id: EntryId) -> Result<Entry<'a>> {
        let unit = self.unit(id.unit)?;
        Ok(Entry { id, raw: unit.header.entry(&unit.abbreviations, id.offset)?, unit })
    }

    pub fn reference(&self, entry: &Entry<'a>, name: DwAt) -> Result<Option<EntryId>> {
        entry.value(name).map(|value| self.index.resolve(entry.id.unit, value)).transpose()
    }

    /// The type that an attribute refers to. A stub for a type unit is replaced by the type in that unit.
    pub fn type_of(&mut self, entry: &Entry<'a>) -> Result<Option<Entry<'a>>> {
        let Some(id) = self.reference(entry, DW_AT_type)? else { return Ok(None) };
        let target = self.entry(id)?;
        match self.reference(&target, DW_AT_signature)? {
            Some(definition) => self.entry(definition).map(Some),
            None => Ok(Some(target)),
        }
    }

    /// The entry that this one completes, is an instance of, or is a stub for.
    pub fn origin(&mut self, entry: &Entry<'a>) -> Result<Option<Entry<'a>>> {
        for name in [DW_AT_specification, DW_AT_abstract_origin, DW_AT_signature] {
            if let Some(id) = self.reference(entry, name)? {
                return self.entry(id).map(Some);
            }
        }
        Ok(None)
    }

    /// The first of the entry and its origins that satisfies `is_found`, or else the last of them.
    pub fn find_origin(&mut self, entry: &Entry<'a>, is_found: impl Fn(&Entry) -> bool) -> Result<Entry<'a>> {
        let mut entry = entry.clone();
        for _ in 0..MAX_ORIGINS {
            if is_found(&entry) {
                return Ok(entry);
            }
            match self.origin(&entry)? {
                Some(origin) => entry = origin,
                None => return Ok(entry),
            }
        }
        Err(ReadError::new("an entry is its own declaration"))
    }

    /// The entry itself if it has the attribute, or else the origin from which it inherits it.
    pub fn entry_with(&mut self, entry: &Entry<'a>, name: DwAt) -> Result<Entry<'a>> {
        self.find_origin(entry, |entry| entry.has(name))
    }

    pub fn name(&mut self, entry: &Entry<'a>) -> Result<Cow<'a, str>> {
        if entry.has(DW_AT_name) { entry.name() } else { self.entry_with(entry, DW_AT_name)?.name() }
    }

    /// Where it is declared, if that is in a project file.
    pub fn place(&mut self, entry: &Entry<'a>) -> Result<Option<SourceLine>> {
        let holder = if entry.has(DW_AT_decl_file) { entry } else { &self.entry_with(entry, DW_AT_decl_file)? };
        let Some(index) = holder.number(DW_AT_decl_file) else { return Ok(None) };
        let Some(file) = self.files(holder.id.unit)?.project_name(index).cloned() else { return Ok(None) };
        let line = entry.number(DW_AT_decl_line).or(holder.number(DW_AT_decl_line)).unwrap_or(0);
        Ok(Some(SourceLine { file, line: line.try_into().unwrap_or(0) }))
    }

    pub fn children(&mut self, parent: EntryId) -> Result<Rc<[Child]>> {
        if let Some(known) = self.children.get(&parent) {
            return Ok(known.clone());
        }
        let children: Rc<[Child]> = read_children(&*self.unit(parent.unit)?, parent)?.into();
        self.children.insert(parent, children.clone());
        Ok(children)
    }

    /// The entries between the root and this one, outermost first.
    pub fn ancestors(&mut self, id: EntryId) -> Result<Vec<Child>> {
        let mut ancestors = Vec::new();
        let mut parent = self.root(id.unit);
        while ancestors.len() <= MAX_SCOPES {
            let children = self.children(parent)?;
            match children[..children.partition_point(|child| child.id <= id)].last() {
                Some(child) if child.id == id => return Ok(ancestors),
                Some(child) => {
                    ancestors.push(*child);
                    parent = child.id;
                }
                None => return Err(ReadError::new("a reference points into the middle of an entry")),
            }
        }
        Err(too_many_scopes())
    }
}

pub fn too_many_scopes() -> ReadError {
    ReadError::new(format!("its scopes are nested more than {MAX_SCOPES} deep"))
}

/// Lists the children without parsing their attributes. It skips their own children wherever `DW_AT_sibling` allows.
fn read_children(unit: &ParsedUnit, parent: EntryId) -> Result<Vec<Child>> {
    let mut children = Vec::new();
    let mut entries = unit.header.entries_raw(&unit.abbreviations, Some(parent.offset))?;
    let Some(own) = entries.read_abbreviation()?.filter(|own| own.has_children()) else { return Ok(children) };
    entries.skip_attributes(own.attributes())?;
    let mut depth = 1_usize;
    while depth > 0 && !entries.is_empty() {
        let offset = entries.next_offset();
        let Some(abbreviation) = entries.read_abbreviation()? else {
            depth -= 1;
            continue;
        };
        let has_children = abbreviation.has_children();
        if depth == 1 {
            children.push(Child { id: EntryId { offset, ..parent }, tag: abbreviation.tag(), has_children });
        }
        let attributes = abbreviation.attributes();
        // GCC puts the sibling last.
        if let Some((last, others)) = attributes.split_last().filter(|(last, _)| last.name() == DW_AT_sibling) {
            entries.skip_attributes(others)?;
            if let AttributeValue::UnitRef(sibling) = entries.read_attribute(*last)?.raw_value()
                && sibling >= entries.next_offset()
                && UnitOffset::is_in_bounds(&sibling, unit.header)
            {
                entries = unit.header.entries_raw(&unit.abbreviations, Some(sibling))?;
                continue;
            }
        } else {
            entries.skip_attributes(attributes)?;
        }
        depth += usize::from(has_children);
    }
    Ok(children)
}
