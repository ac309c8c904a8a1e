//! Walks one compilation unit, and builds the structs and constants that the search asks for.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use gimli::constants::*;

use super::index::EntryId;
use super::tree::{Child, Entry, EntryTree, MAX_SCOPES, is_record, too_many_scopes};
use super::types::{Types, is_qualifier};
use super::unit::ParsedUnit;
use super::{Image, constants};
use crate::read::debug::found::{FoundStruct, FoundUnit};
use crate::read::debug::raw_type::{MAX_STEPS, RawType};
use crate::read::debug::search::{Goal, join};
use crate::read::debug::{Result, SourceFile};

/// Reads a compilation unit, which is the first of `units`, together with its type units.
pub fn read(mut tree: EntryTree, units: &[usize], image: &Image, skeleton: Option<&ParsedUnit>) -> Result<FoundUnit> {
    let mut found = FoundUnit::default();
    let main = tree.unit(units[0])?;
    if let Some(directory) = main.root_string(DW_AT_comp_dir)? {
        tree.compilation_directory = directory.into_owned();
    }
    if let Some(name) = main.root_string(DW_AT_name)?.filter(|name| !name.starts_with('<')) {
        // rustc appends the name of the codegen unit.
        let path = name.split_once("/@/").or_else(|| name.split_once("\\@\\")).map_or(&*name, |(path, _)| path);
        let name = tree.search.project_name(&join(&tree.compilation_directory, path));
        found.add_sources(name.map(|name| SourceFile { name: name.to_string(), md5: None }));
    }

    let mut walk = Walk { tree, entered: HashSet::new(), candidates: Vec::new(), name_candidates: BTreeMap::new() };
    let mut tables = HashSet::new();
    for &unit in units {
        let files = walk.tree.files(unit)?;
        if tables.insert(Rc::as_ptr(&files)) {
            found.add_sources(files.sources.iter().cloned());
        }
        let is_foreign = files.sources.is_empty() && !main.is_rust();
        if !is_foreign || matches!(walk.tree.search.goal, Goal::Definitions { .. }) {
            walk.unit(unit, 0)?;
        }
    }

    // The types are built only after the walk, since an unnamed struct comes before the declaration that names it.
    let mut types = Types::new(walk.tree);
    types.names.inferred = walk.name_candidates.into_iter().map(|(id, candidate)| (id, candidate.name)).collect();
    for id in walk.candidates {
        let entry = types.tree.entry(id)?;
        match entry.tag() {
            tag if is_record(tag) => found.structs.extend(record(&mut types, &entry)?),
            DW_TAG_typedef => found.structs.extend(record_under_typedef(&mut types, &entry)?),
            DW_TAG_enumeration_type => found.constants.extend(constants::enumerators(&mut types, &entry)?),
            _ => found.constants.extend(constants::variable(&mut types, &entry, image, skeleton)?),
        }
    }
    Ok(found)
}

fn record<'a>(types: &mut Types<'a>, entry: &Entry<'a>) -> Result<Option<FoundStruct>> {
    let name = types.names.own(&mut types.tree, entry)?;
    let search = types.tree.search;
    let is_asked_for = match &search.goal {
        // GCC names some closure types `<lambda()>`, and rustc names them `{closure_env#0}`.
        Goal::Wanted => name.starts_with(|first| !"<{(&*".contains(first)) && search.wants(&name),
        Goal::Definitions { names, .. } => names.contains(&*types.names.qualified(&mut types.tree, entry)?),
    };
    if !is_asked_for {
        return Ok(None);
    }
    let RawType::Record(record) = types.raw_type(entry)?.with_default_name(&name) else { return Ok(None) };
    Ok(Some(FoundStruct { scope: types.names.scope(&mut types.tree, entry)?.to_string(), record, alias_of: None }))
}

/// The project's struct that a wanted typedef names, as in C's `typedef struct camera_s { … } Camera;`.
fn record_under_typedef<'a>(types: &mut Types<'a>, typedef: &Entry<'a>) -> Result<Option<FoundStruct>> {
    let Some(target) = behind_typedefs(&mut types.tree, typedef)?.filter(|ty| is_record(ty.tag()) && is_definition(ty))
    else {
        return Ok(None);
    };
    let name = typedef.name()?;
    let own_name = types.names.own(&mut types.tree, &target)?.to_string();
    if types.tree.place(&target)?.is_none() || own_name == name {
        return Ok(None);
    }
    let RawType::Record(record) = types.raw_type(&target)? else { return Ok(None) };
    let scope = types.names.scope(&mut types.tree, &target)?.to_string();
    Ok(Some(FoundStruct {
        scope,
        record: record.renamed(&name),
        alias_of: Some(own_name).filter(|own| !own.is_empty()),
    }))
}

fn behind_typedefs<'a>(tree: &mut EntryTree<'a>, typedef: &Entry<'a>) -> Result<Option<Entry<'a>>> {
    let mut next = tree.type_of(typedef)?;
    for _ in 0..MAX_STEPS {
        match next {
            Some(ty) if ty.tag() == DW_TAG_typedef || is_qualifier(ty.tag()) => next = tree.type_of(&ty)?,
            _ => return Ok(next),
        }
    }
    Ok(None)
}

/// A declaration that can give its name to an unnamed type.
struct NameCandidate {
    name: String,
    /// The lowest rank is chosen: a typedef first, and then the declaration that follows the type most closely.
    rank: (bool, u32),
}

struct Walk<'a> {
    tree: EntryTree<'a>,
    /// The units that have been walked.
    entered: HashSet<usize>,
    /// The records, typedefs, enums and variables that may be asked for.
    candidates: Vec<EntryId>,
    name_candidates: BTreeMap<EntryId, NameCandidate>,
}

impl<'a> Walk<'a> {
    fn unit(&mut self, unit: usize, depth: usize) -> Result<()> {
        if self.entered.insert(unit) { self.scope(self.tree.root(unit), depth) } else { Ok(()) }
    }

    fn scope(&mut self, parent: EntryId, depth: usize) -> Result<()> {
        if depth > MAX_SCOPES {
            return Err(too_many_scopes());
        }
        for child in self.tree.children(parent)?.iter() {
            let is_entered = match (child.tag, &self.tree.search.goal) {
                (DW_TAG_imported_unit, _) => {
                    self.import(child.id, depth + 1)?;
                    false
                }
                (_, Goal::Wanted) => self.visit_for_wanted(child)?,
                (_, Goal::Definitions { parts, .. }) => self.visit_for_definitions(child, parts)?,
            };
            if is_entered && child.has_children {
                self.scope(child.id, depth + 1)?;
            }
        }
        Ok(())
    }

    /// `dwz` moves what several units share into partial units. A whole unit that LTO imports is read on its own.
    fn import(&mut self, id: EntryId, depth: usize) -> Result<()> {
        let import = self.tree.entry(id)?;
        match self.tree.reference(&import, DW_AT_import)? {
            Some(root) if self.tree.entry(root)?.tag() == DW_TAG_partial_unit => self.unit(root.unit, depth),
            _ => Ok(()),
        }
    }

    /// Returns whether to visit its children.
    fn visit_for_definitions(&mut self, child: &Child, parts: &HashSet<String>) -> Result<bool> {
        if child.tag != DW_TAG_namespace && !is_record(child.tag) {
            return Ok(false);
        }
        let entry = self.tree.entry(child.id)?;
        let name = self.tree.name(&entry)?;
        let is_part = parts.contains(&*name);
        if is_part && is_record(child.tag) && is_definition(&entry) {
            self.candidates.push(child.id);
        }
        Ok(is_part || name.is_empty())
    }

    /// Returns whether to visit its children.
    fn visit_for_wanted(&mut self, child: &Child) -> Result<bool> {
        match child.tag {
            DW_TAG_namespace | DW_TAG_module | DW_TAG_lexical_block => Ok(true),
            DW_TAG_subprogram if child.has_children => {
                let entry = self.tree.entry(child.id)?;
                if entry.has(DW_AT_declaration) {
                    // A declaration has children other than parameters only if it is the stub of a function around a
                    // local type.
                    return Ok(!entry.has(DW_AT_decl_file) || self.tree.place(&entry)?.is_some());
                }
                let holder = self.tree.entry_with(&entry, DW_AT_decl_file)?;
                Ok(!holder.has(DW_AT_decl_file) || self.tree.place(&holder)?.is_some())
            }
            tag if is_record(tag) || tag == DW_TAG_enumeration_type => {
                let entry = self.tree.entry(child.id)?;
                if !is_definition(&entry) {
                    // A class that is only declared here may still hold the definitions of its nested types.
                    return Ok(true);
                }
                let is_in_project = entry.unit.is_rust() || self.tree.place(&entry)?.is_some();
                self.candidates.extend(is_in_project.then_some(child.id));
                // The structs within a Rust type are the variants of an enum.
                Ok(is_in_project && !entry.unit.is_rust())
            }
            DW_TAG_typedef | DW_TAG_variable | DW_TAG_member | DW_TAG_constant => {
                let entry = self.tree.entry(child.id)?;
                if let Some(place) = self.tree.place(&entry)? {
                    let has_value = entry.has(DW_AT_const_value) || entry.has(DW_AT_location);
                    let is_wanted_typedef = child.tag == DW_TAG_typedef && self.tree.search.wants(&entry.name()?);
                    self.candidates.extend((has_value || is_wanted_typedef).then_some(child.id));
                    self.offer_name(&entry, place.line)?;
                }
                Ok(false)
            }
            _ => Ok(false),
        }
    }

    /// If a declaration has an unnamed type, offers its own name for that type.
    fn offer_name(&mut self, declaration: &Entry<'a>, line: u32) -> Result<()> {
        let Some(ty) = self.unnamed_type(declaration)? else { return Ok(()) };
        let is_typedef = declaration.tag() == DW_TAG_typedef;
        let name = declaration.name()?;
        // In `enum { A } variable`, the variable is not the scope of `A`.
        if name.is_empty() || (!is_typedef && !is_record(ty.tag())) || self.is_closure(&ty)? {
            return Ok(());
        }
        let Some(place) = self.tree.place(&ty)? else { return Ok(()) };
        let is_same_file = self.tree.place(declaration)?.is_some_and(|own| own.file == place.file);
        let distance = line.checked_sub(place.line).filter(|_| is_same_file).unwrap_or(u32::MAX);
        let candidate =
            NameCandidate { name: name.into_owned(), rank: (!is_typedef || distance == u32::MAX, distance) };
        if self.name_candidates.get(&ty.id).is_none_or(|known| candidate.rank < known.rank) {
            self.name_candidates.insert(ty.id, candidate);
        }
        Ok(())
    }

    /// The unnamed struct or enum that it declares, or declares an array of.
    fn unnamed_type(&mut self, declaration: &Entry<'a>) -> Result<Option<Entry<'a>>> {
        let mut next = self.tree.type_of(declaration)?;
        for _ in 0..MAX_STEPS {
            let Some(ty) = next else { break };
            if ty.tag() != DW_TAG_array_type && !is_qualifier(ty.tag()) {
                let can_be_unnamed = is_record(ty.tag()) || ty.tag() == DW_TAG_enumeration_type;
                return Ok((can_be_unnamed && self.tree.name(&ty)?.is_empty()).then_some(ty));
            }
            next = self.tree.type_of(&ty)?;
        }
        Ok(None)
    }

    /// Whether a type is that of a lambda, which is an unnamed class too.
    fn is_closure(&mut self, ty: &Entry<'a>) -> Result<bool> {
        for child in self.tree.children(ty.id)?.iter().filter(|child| child.tag == DW_TAG_subprogram) {
            if self.tree.entry(child.id)?.name()?.starts_with("operator()") {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_definition(entry: &Entry) -> bool {
    !entry.has(DW_AT_declaration) && !entry.has(DW_AT_signature)
}
