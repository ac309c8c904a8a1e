//! Reads DWARF 2 to 5, one compilation unit to a thread.

#![expect(non_upper_case_globals, reason = "gimli spells its constants as the DWARF standard does")]

mod constants;
mod image;
mod index;
mod names;
mod sections;
mod tree;
mod types;
mod unit;
mod walk;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::CStr;
use std::path::Path;

use gimli::constants::*;
use gimli::{DwoId, SectionId};
use object::{Object, ObjectKind, ObjectSection};
use rayon::prelude::*;

use super::found::Found;
use super::search::{Search, join, recorded_or_beside};
use super::{ReadError, Result};
pub use image::Image;
use index::Index;
use sections::{SectionSet, Sections};
use tree::EntryTree;

type Slice<'a> = gimli::EndianSlice<'a, gimli::RunTimeEndian>;

/// How many units one thread takes at a time, when it groups units and when it reads the type units of a package.
const BATCH: usize = 256;

pub fn has_dwarf(file: &object::File) -> bool {
    file.sections().any(|section| sections::identify(&section, SectionSet::Main) == Some(SectionId::DebugInfo))
}

/// Reads the DWARF in `file`, which describes the program in `image`.
pub fn read(file: &object::File, image: &Image, path: &Path, search: &Search) -> Result<Found> {
    let sections = Sections::load(file, SectionSet::Main, image, search)?;
    let read = |supplementary: Option<&Sections>| {
        let index = Index::of_program(&sections, supplementary, search)?;
        let is_linked = file.kind() != ObjectKind::Relocatable;
        Program { index: &index, image, path, search }.read(is_linked).map_err(|error| error.in_file(path))
    };
    let Some(Supplement { name, build_id }) = supplementary_file(file)? else { return read(None) };
    let found = search.companion(recorded_or_beside(&name, path), |_, data| {
        let file = object::File::parse(&data[..])?;
        if build_id.is_some() && file.build_id()? != build_id {
            return Ok(None);
        }
        read(Some(&Sections::load(&file, SectionSet::Main, image, search)?)).map(Some)
    })?;
    found.ok_or_else(|| ReadError::new(format!("a part of it is in {name}, which is missing or from another build")))
}

/// The file into which `dwz -m` moved what several programs share.
struct Supplement<'a> {
    name: Cow<'a, str>,
    build_id: Option<&'a [u8]>,
}

fn supplementary_file<'a>(file: &object::File<'a>) -> Result<Option<Supplement<'a>>> {
    if let Some((name, build_id)) = file.gnu_debugaltlink()? {
        return Ok(Some(Supplement { name: String::from_utf8_lossy(name), build_id: Some(build_id) }));
    }
    // DWARF 5 has a version, a flag that is set in the supplementary file itself, and the name.
    let Some(section) = file.section_by_name(".debug_sup") else { return Ok(None) };
    let [_, _, 0, rest @ ..] = section.data()? else { return Ok(None) };
    Ok(Some(Supplement { name: CStr::from_bytes_until_nul(rest)?.to_string_lossy(), build_id: None }))
}

/// A compilation unit and the type units that were compiled with it.
struct Group {
    units: Vec<usize>,
    split_id: Option<DwoId>,
}

struct GroupedUnits {
    groups: Vec<Group>,
    /// The type units that belong to no group.
    ungrouped: Vec<usize>,
}

/// Groups each compilation unit with its type units, which share its line table unless they are in a split file.
fn group_units(index: &Index, search: &Search) -> Result<GroupedUnits> {
    struct Root {
        tag: DwTag,
        line_table: Option<usize>,
        split_id: Option<DwoId>,
    }
    let read_roots = |units: &[usize]| {
        let mut tree = EntryTree::new(index, search);
        let mut root = |unit| {
            let open = tree.unit(unit)?;
            let line_table = open.line_table().filter(|_| open.dwarf.file_type == gimli::DwarfFileType::Main);
            Ok(Root { tag: open.root.tag(), line_table: line_table.map(|offset| offset.0), split_id: open.split_id() })
        };
        units.iter().map(|&unit| root(unit)).collect::<Result<Vec<Root>>>()
    };
    let units = Vec::from_iter(0..index.units.len());
    let roots: Vec<Vec<Root>> = units.par_chunks(BATCH).map(read_roots).collect::<Result<_>>()?;
    let roots = || roots.iter().flatten().enumerate();

    let mut groups = Vec::new();
    let mut by_line_table = HashMap::new();
    for (unit, root) in roots().filter(|(_, root)| matches!(root.tag, DW_TAG_compile_unit | DW_TAG_skeleton_unit)) {
        by_line_table.extend(root.line_table.map(|offset| (offset, groups.len())));
        groups.push(Group { units: vec![unit], split_id: root.split_id });
    }
    let mut ungrouped = Vec::new();
    for (unit, root) in roots().filter(|(unit, _)| index.units[*unit].is_type_unit()) {
        match root.line_table.and_then(|offset| by_line_table.get(&offset)) {
            Some(&group) => groups[group].units.push(unit),
            None => ungrouped.push(unit),
        }
    }
    Ok(GroupedUnits { groups, ungrouped })
}

/// The units of a `.dwo` file, or of a package of them.
struct SplitUnits<'a> {
    index: Index<'a>,
    by_id: HashMap<DwoId, usize>,
    type_units: Vec<usize>,
}

impl<'a> SplitUnits<'a> {
    fn new(sections: &'a Sections, search: &Search) -> Result<Self> {
        let index = Index::of_split(sections, search)?;
        let GroupedUnits { groups, ungrouped: type_units } = group_units(&index, search)?;
        let by_id = groups.iter().filter_map(|group| Some((group.split_id?, group.units[0]))).collect();
        Ok(Self { index, by_id, type_units })
    }
}

/// The DWARF of one file, which may be an object or a linked program.
struct Program<'a> {
    index: &'a Index<'a>,
    image: &'a Image<'a>,
    path: &'a Path,
    search: &'a Search<'a>,
}

impl Program<'_> {
    fn read(&self, is_linked: bool) -> Result<Found> {
        let GroupedUnits { groups, ungrouped } = group_units(self.index, self.search)?;
        if is_linked
            && groups.iter().any(|group| group.split_id.is_some())
            && let Some(found) = self.read_with_package(&groups)?
        {
            return Ok(found);
        }
        let found = Found::from_parts(&groups, |group| self.read_group(group))?;
        Ok(found
            .followed_by(Found::from_parts(&Vec::from_iter(ungrouped.chunks(BATCH)), |units| self.read_units(units))?))
    }

    fn read_units(&self, units: &[usize]) -> Result<Found> {
        Ok(Found::from_units([walk::read(EntryTree::new(self.index, self.search), units, self.image, None)?]))
    }

    fn read_group(&self, group: &Group) -> Result<Found> {
        let Some(id) = group.split_id else { return self.read_units(&group.units) };
        let skeleton = EntryTree::new(self.index, self.search).unit(group.units[0])?;
        let name = skeleton.root_string(DW_AT_dwo_name)?.or(skeleton.root_string(DW_AT_GNU_dwo_name)?);
        let directory = skeleton.root_string(DW_AT_comp_dir)?.unwrap_or_default();
        let paths = recorded_or_beside(&join(&directory, &name.unwrap_or_default()), self.path);
        let found = self.search.companion(paths, |_, data| {
            self.with_split_units(&data, |split| {
                // A file with another id is from another build, and is ignored.
                let Some(&unit) = split.by_id.get(&id) else { return Ok(None) };
                self.read_split_units(group, split, &[&[unit], &split.type_units[..]].concat()).map(Some)
            })
        })?;
        Ok(found.unwrap_or_default())
    }

    /// Reads the program with the package that `dwp` made, if there is one.
    fn read_with_package(&self, groups: &[Group]) -> Result<Option<Found>> {
        self.search.companion([self.path.with_added_extension("dwp")], |_, data| {
            self.with_split_units(&data, |package| {
                let unit_of = |group: &Group| package.by_id.get(&group.split_id?).copied();
                // A package that holds units of an older build may hold that build's type units too, and is ignored.
                let packaged: Vec<&Group> = groups.iter().filter(|group| unit_of(group).is_some()).collect();
                let Some(first) = packaged.first().filter(|_| packaged.len() >= package.by_id.len()) else {
                    return Ok(None);
                };
                let found = Found::from_parts(groups, |group| match unit_of(group) {
                    Some(unit) => self.read_split_units(group, package, &[unit]),
                    None => self.read_group(group),
                })?;
                // A package does not say where a type unit came from, so the directory of the first unit is used.
                let batches = Vec::from_iter(package.type_units.chunks(BATCH));
                let types = Found::from_parts(&batches, |units| self.read_split_units(first, package, units))?;
                Ok(Some(found.followed_by(types)))
            })
        })
    }

    fn with_split_units<T>(&self, data: &[u8], read: impl FnOnce(&SplitUnits) -> Result<T>) -> Result<T> {
        let sections = Sections::load(&object::File::parse(data)?, SectionSet::Split, self.image, self.search)?;
        read(&SplitUnits::new(&sections, self.search)?)
    }

    fn read_split_units(&self, skeleton: &Group, split: &SplitUnits, units: &[usize]) -> Result<Found> {
        let mut outer = EntryTree::new(self.index, self.search);
        let mut tree = EntryTree::new(&split.index, self.search);
        tree.skeleton_files = outer.files(skeleton.units[0])?;
        let skeleton = outer.unit(skeleton.units[0])?;
        tree.compilation_directory = skeleton.root_string(DW_AT_comp_dir)?.unwrap_or_default().into_owned();
        Ok(Found::from_units([walk::read(tree, units, self.image, Some(&skeleton))?]))
    }
}
