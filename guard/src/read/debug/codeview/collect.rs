//! Picks the wanted structs and constants from a table of types, and assigns each to the module that it came from.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::cursor::Cursor;
use super::module::{Constant, Module, ModuleReader};
use super::names::Name;
use super::table::{FieldItem, LF_UDT_MOD_SRC_LINE, LF_UDT_SRC_LINE, Table};
use super::types::Types;
use crate::read::debug::found::{Found, FoundConstant, FoundStruct, FoundUnit};
use crate::read::debug::raw_type::{RawType, Record, SourceLine};
use crate::read::debug::search::{Goal, Search};
use crate::read::debug::{Result, SourceFile};

/// Which modules a table of types belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum TableOwner {
    /// The table of an object, which is its only module.
    Object,
    /// The table of a linked program. Its last module holds the global symbols, and gets the definitions that cannot be
    /// assigned to another.
    Program,
    /// A PDB that `/Zi` shares between several objects, of which only one is being read.
    TypeServer,
}

/// A definition in a project file.
struct Definition {
    index: u32,
    /// It is `None` for rustc's types, which have no place.
    place: Option<SourceLine>,
    /// The module that it came from, which only Microsoft's linker records.
    module: Option<usize>,
}

pub struct Tables<'a> {
    pub types: &'a Table<'a>,
    /// In an object, this is the table of types again.
    pub ids: &'a Table<'a>,
    /// The strings of a PDB.
    pub strings: &'a [u8],
    pub owner: TableOwner,
}

pub fn collect(
    tables: Tables,
    search: &Search,
    read_modules: impl FnOnce(ModuleReader) -> Result<Vec<Module>>,
) -> Result<Found> {
    let mut types = Types::new(tables.types, &search.mappings)?;
    let definitions = project_definitions(&tables, search)?;
    types.places = definitions.iter().rev().filter_map(|found| Some((found.index, found.place.clone()?))).collect();
    if let Goal::Definitions { names, .. } = &search.goal {
        return definitions_of(names, &mut types);
    }

    let mut unnamed = HashSet::new();
    for &index in types.places.keys() {
        let name = tables.types.user_type(index)?.map(|ty| Name::new(&ty.name));
        unnamed.extend(name.filter(|name| name.own.is_empty() && !name.is_closure).map(|_| index));
    }
    let is_unnamed = |ty| !unnamed.is_empty() && types.definition_within(ty).is_some_and(|ty| unnamed.contains(&ty));
    let modules = read_modules(ModuleReader { ids: tables.ids, search, is_unnamed: &is_unnamed })?;
    let mut inferred_names = infer_names(&types, &definitions, &modules, &unnamed)?;
    add_typedef_names(&types, &modules, &mut inferred_names)?;

    let mut units: Vec<FoundUnit> = modules.iter().map(|_| FoundUnit::default()).collect();
    let mut module_of_file = HashMap::new();
    for (number, module) in modules.iter().enumerate().rev() {
        units[number].add_sources(module.sources.iter().cloned());
        module_of_file.extend(module.sources.iter().map(|source| (source.name.as_str(), number)));
    }
    let mut collector = Collector { types, search, inferred_names };
    let last = units.len() - 1;
    for definition in &definitions {
        let listing_module = definition.place.as_ref().and_then(|place| module_of_file.get(&*place.file).copied());
        if tables.owner != TableOwner::TypeServer || listing_module.is_some() {
            let module = definition.module.filter(|&module| module < last).or(listing_module).unwrap_or(last);
            collector.definition(definition, &mut units[module])?;
        }
    }
    collector.constants(&modules, &mut units)?;

    // Clang lists only the files that hold code, so those that hold types are added.
    units.iter_mut().for_each(add_files_of_structs);
    if tables.owner != TableOwner::TypeServer {
        let places = definitions.iter().filter_map(|definition| definition.place.as_ref());
        units[last].add_sources(modules.iter().flat_map(|module| &module.sources).cloned().chain(places.map(source)));
    }
    Ok(Found::from_units(units))
}

fn source(place: &SourceLine) -> SourceFile {
    SourceFile { name: place.file.to_string(), md5: None }
}

fn add_files_of_structs(unit: &mut FoundUnit) {
    let records = Record::with_nested(unit.structs.iter().map(|found| &*found.record));
    let sources: Vec<SourceFile> = records.iter().filter_map(|record| record.place.as_ref()).map(source).collect();
    unit.add_sources(sources);
}

/// The file in which a type is defined.
enum RecordedFile {
    Project(Arc<str>),
    Foreign,
    Unknown,
}

fn project_definitions(tables: &Tables, search: &Search) -> Result<Vec<Definition>> {
    let mut definitions = Vec::new();
    // The files by record kind and string index.
    let mut files: HashMap<(u16, u32), RecordedFile> = HashMap::new();
    for id in tables.ids.indices() {
        let (kind, mut body) = tables.ids.get(id)?;
        search.mappings.record_read(body.rest().len());
        if kind != LF_UDT_SRC_LINE && kind != LF_UDT_MOD_SRC_LINE {
            continue;
        }
        let index = body.u32()?;
        let string = body.u32()?;
        let line = body.u32()?;
        let file = match files.entry((kind, string)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => {
                let path = match kind {
                    LF_UDT_SRC_LINE => tables.ids.string(string)?,
                    _ => Cursor::new(tables.strings).skip(string as usize)?.string()?.into_owned(),
                };
                vacant.insert(match path {
                    // This is what rustc gives for every type.
                    _ if path.ends_with("<unknown>") => RecordedFile::Unknown,
                    // MSVC puts its own types in a file that does not exist, beside the source.
                    _ if path.ends_with("(compiler internal)") => RecordedFile::Foreign,
                    _ => search.project_name(&path).map_or(RecordedFile::Foreign, RecordedFile::Project),
                })
            }
        };
        let place = match file {
            RecordedFile::Foreign => continue,
            RecordedFile::Unknown => None,
            RecordedFile::Project(file) => Some(SourceLine { file: file.clone(), line }),
        };
        let module = if kind == LF_UDT_MOD_SRC_LINE { usize::from(body.u16()?).checked_sub(1) } else { None };
        definitions.push(Definition { index, place, module });
    }
    Ok(definitions)
}

/// The definitions of the types with these qualified names, from any file.
fn definitions_of(names: &HashSet<String>, types: &mut Types) -> Result<Found> {
    let mut unit = FoundUnit::default();
    for index in types.table.indices() {
        let Some(ty) = types.table.user_type(index)?.filter(|ty| !ty.is_forward_reference) else { continue };
        let name = Name::new(&ty.name);
        if names.contains(&name.qualified())
            && let RawType::Record(record) = types.raw_type(index, 0)?
        {
            unit.structs.push(FoundStruct { scope: name.scope, record, alias_of: None });
        }
    }
    Ok(Found::from_units([unit]))
}

/// The names by which the unnamed types are known. A type gets the name of every typedef, since a linker merges equal
/// types. Without a typedef it gets the name of one member or variable.
fn infer_names(
    types: &Types,
    definitions: &[Definition],
    modules: &[Module],
    unnamed: &HashSet<u32>,
) -> Result<BTreeMap<u32, Vec<String>>> {
    let mut names: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    let mut give_name = |ty, name: &str, is_typedef: bool| {
        let name = Name::new(name).own;
        if let Some(index) = types.definition_within(ty).filter(|index| unnamed.contains(index) && !name.is_empty()) {
            let known = names.entry(index).or_default();
            if known.is_empty() || (is_typedef && !known.contains(&name)) {
                known.push(name);
            }
        }
    };
    let declarations = || modules.iter().flat_map(|module| &module.declarations);
    declarations().filter(|found| found.is_typedef).for_each(|found| give_name(found.ty, &found.name, true));
    for definition in definitions.iter().filter(|_| !unnamed.is_empty()) {
        let Some(ty) = types.table.user_type(definition.index)? else { continue };
        for item in types.table.items(ty.fields)? {
            if let FieldItem::Member { name, ty, .. } = item {
                give_name(ty, &name, false);
            }
        }
    }
    declarations().for_each(|found| give_name(found.ty, &found.name, false));
    Ok(names)
}

/// Gives a struct the wanted names of its typedefs, as in C's `typedef struct camera_s { … } Camera;`.
fn add_typedef_names(types: &Types, modules: &[Module], names: &mut BTreeMap<u32, Vec<String>>) -> Result<()> {
    for typedef in modules.iter().flat_map(|module| &module.declarations).filter(|found| found.is_typedef) {
        let Some(target) = types.table.user_type(types.unqualified(typedef.ty))? else { continue };
        let tag = Name::new(&target.name).own;
        let name = Name::new(&typedef.name).own;
        if !tag.is_empty()
            && tag != name
            && let Some(index) = types.definition_within(typedef.ty)
        {
            let known = names.entry(index).or_default();
            if !known.contains(&name) {
                known.push(name);
            }
        }
    }
    Ok(())
}

struct Collector<'a> {
    types: Types<'a>,
    search: &'a Search<'a>,
    inferred_names: BTreeMap<u32, Vec<String>>,
}

impl Collector<'_> {
    fn definition(&mut self, Definition { index, place, .. }: &Definition, unit: &mut FoundUnit) -> Result<()> {
        let Some(ty) = self.types.table.user_type(*index)?.filter(|ty| !ty.is_forward_reference) else { return Ok(()) };
        let name = Name::new(&ty.name);
        if ty.underlying.is_some() {
            let raw_type = self.types.raw_type(*index, 0)?;
            let scope = name.qualified();
            for item in self.types.table.items(ty.fields)? {
                if let FieldItem::Enumerator { name, bits } = item
                    && let Some(value) = raw_type.value(bits).filter(|_| self.search.wants(&name))
                {
                    let name = name.into_owned();
                    unit.constants.push(FoundConstant { scope: scope.clone(), name, place: place.clone(), value });
                }
            }
            return Ok(());
        }
        let tag = Some(&name.own).filter(|own| !own.is_empty());
        for own in tag.into_iter().chain(self.inferred_names.get(index).into_iter().flatten()) {
            if self.search.wants(own)
                && let RawType::Record(record) = self.types.raw_type(*index, 0)?
            {
                let mut record = record.renamed(own);
                Arc::make_mut(&mut record).place = place.clone();
                let alias_of = tag.filter(|&tag| tag != own).cloned();
                unit.structs.push(FoundStruct { scope: name.scope.clone(), record, alias_of });
            }
        }
        Ok(())
    }

    /// Collects the wanted constants. CodeView records no place for them, so a static member takes that of its class,
    /// and any other has none.
    fn constants(&mut self, modules: &[Module], units: &mut [FoundUnit]) -> Result<()> {
        // A linker pools the constants of all modules, so if one module may have truncated its constants, none can be
        // trusted.
        let may_be_truncated = modules.iter().any(|module| module.may_truncate_constants);
        let mut wanted = Vec::new();
        for (number, module) in modules.iter().enumerate() {
            for constant in module.constants.iter().filter(|constant| !(may_be_truncated && constant.is_one_byte)) {
                let name = Name::new(&constant.name);
                let is_standard = name.scope == "std" || name.scope.starts_with("std::");
                if !is_standard && self.search.wants(&name.own) && !self.is_enumerator(constant, &name.own)? {
                    wanted.push((number, name, constant));
                }
            }
        }
        let classes = self.classes_named(wanted.iter().map(|(_, name, _)| name.scope.clone()).collect())?;
        for (number, name, constant) in wanted {
            let class = classes.get(&name.scope);
            // A class without a place is not the project's.
            if class != Some(&None)
                && let Some(value) = self.types.raw_type(constant.ty, 0)?.value(constant.bits)
            {
                let place = class.cloned().flatten();
                units[number].constants.push(FoundConstant { scope: name.scope, name: name.own, place, value });
            }
        }
        Ok(())
    }

    /// Whether a constant only repeats an enumerator, as compilers do for each one that code uses.
    fn is_enumerator(&self, constant: &Constant, own: &str) -> Result<bool> {
        let Some(index) = self.types.definition_within(constant.ty) else { return Ok(false) };
        let items = self.types.table.items(self.types.table.user_type(index)?.map_or(0, |ty| ty.fields))?;
        Ok(items.iter().any(|item| matches!(item, FieldItem::Enumerator { name, .. } if name == own)))
    }

    /// Those of the scopes that are classes, each with its place if it is the project's.
    fn classes_named(&self, mut scopes: HashSet<String>) -> Result<HashMap<String, Option<SourceLine>>> {
        scopes.remove("");
        let mut classes: HashMap<String, Option<SourceLine>> = HashMap::new();
        for index in self.types.table.indices().take_while(|_| !scopes.is_empty()) {
            self.search.mappings.record_read(self.types.table.get(index)?.1.rest().len());
            let Some(ty) = self.types.table.user_type(index)?.filter(|ty| !ty.is_forward_reference) else { continue };
            let name = Name::new(&ty.name);
            if !name.own.is_empty() && scopes.contains(&name.qualified()) {
                let place = classes.entry(name.qualified()).or_default();
                *place = place.take().or_else(|| self.types.places.get(&index).cloned());
            }
        }
        Ok(classes)
    }
}
