//! Reads CodeView, which MSVC and `clang-cl` write: in a PDB, or in an object.

mod collect;
mod cursor;
mod module;
mod names;
mod pdb;
mod table;
mod types;

use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use object::{Object, ObjectSection};

use super::found::Found;
use super::search::{Search, recorded_or_beside};
use super::{ReadError, Result};
use collect::{TableOwner, Tables, collect};
use cursor::Cursor;
use pdb::{ID_STREAM, Pdb, TYPE_STREAM};
use table::{FIRST_INDEX, LF_ENDPRECOMP, LF_PRECOMP, LF_TYPESERVER2, Table};

pub const PDB_MAGIC: &[u8] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS";

pub fn read_pdb(file: Arc<Mmap>, search: &Search) -> Result<Found> {
    read_streams(Pdb::open(file, &search.mappings)?, None, search)
}

/// Reads the PDB that a program or DLL names.
pub fn read_program(program: &object::File, path: &Path, search: &Search) -> Result<Found> {
    let Some(link) = program.pdb_info()? else { return Ok(Found::default()) };
    read_named_pdb(&String::from_utf8_lossy(link.path()), &link.guid(), None, path, search)
}

pub fn read_object(object: &object::File, path: &Path, search: &Search) -> Result<Found> {
    let Some(records) = type_records(object)? else { return Ok(Found::default()) };
    let symbols = sections(object, ".debug$S")?;
    let read = |table: &Table| {
        let tables = Tables { types: table, ids: table, strings: &[], owner: TableOwner::Object };
        collect(tables, search, |reader| Ok(vec![reader.read(&[], &symbols, &[])?]))
    };
    let mut rest = Cursor::new(records);
    match rest.record()? {
        // With `/Zi`, the types are in a PDB.
        (LF_TYPESERVER2, mut body) => {
            let guid = body.take(16)?;
            read_named_pdb(&body.skip(4)?.string()?, guid, Some(&symbols), path, search)
        }
        // With `/Z7` and `/Yu`, the first types are in the object of the precompiled header.
        (LF_PRECOMP, mut body) => {
            let count = body.skip(4)?.u32()?;
            let signature = body.u32()?;
            let found = search.companion(recorded_or_beside(&body.string()?, path), |_, data| {
                let precompiled = type_records(&object::File::parse(&data[..])?)?;
                let mut table = Table::new(precompiled.unwrap_or_default(), &search.mappings)?;
                let Ok((LF_ENDPRECOMP, mut end)) = table.get(FIRST_INDEX.saturating_add(count)) else {
                    return Ok(None);
                };
                if end.u32()? != signature {
                    return Ok(None);
                }
                table.truncate(count);
                table.extend(rest.rest(), &search.mappings)?;
                read(&table).map(Some).map_err(|error| error.in_file(path))
            })?;
            Ok(found.unwrap_or_default())
        }
        _ => read(&Table::new(records, &search.mappings)?),
    }
}

/// Reads the PDB that `holder` refers to, unless its GUID shows that it is from another build.
fn read_named_pdb(name: &str, guid: &[u8], object: Option<&[&[u8]]>, holder: &Path, search: &Search) -> Result<Found> {
    let found = search.companion(recorded_or_beside(name, holder), |_, data| {
        let mut pdb = Pdb::open(data, &search.mappings)?;
        if pdb.guid()? == guid { read_streams(pdb, object, search).map(Some) } else { Ok(None) }
    })?;
    Ok(found.unwrap_or_default())
}

/// Reads the types of a PDB. The modules are the PDB's own or, if `object` has its symbol sections, one object.
fn read_streams(mut pdb: Pdb, object: Option<&[&[u8]]>, search: &Search) -> Result<Found> {
    let types = pdb.records(TYPE_STREAM)?;
    let ids = pdb.records(ID_STREAM)?;
    let strings = pdb.strings()?;
    let tables = Tables {
        types: &Table::new(types.bytes(), &search.mappings)?,
        ids: &Table::new(ids.bytes(), &search.mappings)?,
        strings: strings.bytes(),
        owner: if object.is_some() { TableOwner::TypeServer } else { TableOwner::Program },
    };
    collect(tables, search, |reader| match object {
        Some(symbols) => Ok(vec![reader.read(&[], symbols, &[])?]),
        None => pdb.modules(reader, strings.bytes()),
    })
}

fn type_records<'a>(object: &object::File<'a>) -> Result<Option<&'a [u8]>> {
    let mut all = sections(object, ".debug$T")?.into_iter().chain(sections(object, ".debug$P")?);
    Ok(all.find(|records| !records.is_empty()))
}

/// The contents of each section with this name, without the leading version number.
fn sections<'a>(object: &object::File<'a>, name: &str) -> Result<Vec<&'a [u8]>> {
    let named = object.sections().filter(|section| section.name() == Ok(name));
    let bodies = named.map(|section| match section.data()? {
        [4, 0, 0, 0, body @ ..] => Ok(body),
        _ => Err(ReadError::new(format!("its {name} section is of an unknown version of CodeView"))),
    });
    bodies.collect()
}
