//! Recognises the kinds of binary, and finds the debug information of each, either inside it or in a companion file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use object::read::archive::{ArchiveFile, ArchiveMember};
use object::read::macho::{FatArch, MachOFatFile};
use object::{BinaryFormat, FileKind, Object};

use super::dwarf::{self, Image};
use super::found::Found;
use super::search::{Search, recorded_or_beside};
use super::{ReadError, Result, codeview};

/// A universal binary may hold archives, and those hold objects.
const MAX_NESTING: u32 = 4;

/// Whether the file is an object, archive, library, program or PDB, judging by its first bytes.
pub fn is_binary(path: &Path) -> bool {
    // This many bytes reach past the MS-DOS stub of a Windows program.
    const HEAD: u64 = 1024;
    let mut head = Vec::with_capacity(HEAD as usize);
    path.is_file()
        && File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_ok()
        && kind(&head).is_some()
}

enum Kind {
    Object,
    Archive,
    Universal32,
    Universal64,
    Pdb,
}

fn kind(data: &[u8]) -> Option<Kind> {
    if data.starts_with(codeview::PDB_MAGIC) {
        return Some(Kind::Pdb);
    }
    if data == object::archive::MAGIC || data == object::archive::THIN_MAGIC {
        return Some(Kind::Archive);
    }
    match FileKind::parse(data).ok()? {
        FileKind::Archive => Some(Kind::Archive),
        // A Java class has the same magic number, followed by a version from 45 up instead of a count.
        FileKind::MachOFat32 => (data[4..8] < [0, 0, 0, 45][..]).then_some(Kind::Universal32),
        FileKind::MachOFat64 => Some(Kind::Universal64),
        // COFF has no magic number but its machine type, so also require that it has no optional header, as objects do
        // not.
        FileKind::Coff => (data.get(16..18)? == [0, 0]).then_some(Kind::Object),
        FileKind::CoffImport => None,
        _ => Some(Kind::Object),
    }
}

pub fn read(path: &Path, search: &Search) -> Result<Found> {
    let data = search.open(path)?;
    match kind(&data) {
        Some(Kind::Pdb) => codeview::read_pdb(data, search),
        Some(_) => Container { path, search, nesting: 0 }.read(&data),
        None => Err(ReadError::new("it is not an object, archive, library, program or PDB")),
    }
}

/// A file, an archive member or a slice of a universal binary.
#[derive(Clone, Copy)]
struct Container<'a> {
    path: &'a Path,
    search: &'a Search<'a>,
    nesting: u32,
}

impl Container<'_> {
    fn read(self, data: &[u8]) -> Result<Found> {
        if self.nesting > MAX_NESTING {
            return Err(ReadError::new(format!("its archives are nested more than {MAX_NESTING} deep")));
        }
        let inner = Self { nesting: self.nesting + 1, ..self };
        match kind(data) {
            Some(Kind::Object) => inner.object(data),
            Some(Kind::Archive) => inner.archive(data, |_| true),
            Some(Kind::Universal32 | Kind::Universal64) => Found::from_parts(&slices(data)?, |slice| inner.read(slice)),
            // An archive may hold anything, such as bitcode or rustc's metadata.
            Some(Kind::Pdb) | None => Ok(Found::default()),
        }
    }

    fn archive(self, data: &[u8], is_chosen: impl Fn(&[u8]) -> bool) -> Result<Found> {
        let mut members = Vec::new();
        for member in ArchiveFile::parse(data)?.members() {
            let member = member?;
            self.search.mappings.record_read(member.size().min(data.len() as u64) as usize);
            members.extend(is_chosen(member.name()).then_some(member));
        }
        Found::from_parts(&members, |member| self.member(member, data))
    }

    fn member(self, member: &ArchiveMember, archive: &[u8]) -> Result<Found> {
        let name = String::from_utf8_lossy(member.name());
        if member.is_thin() {
            return self.companion([self.path.with_file_name("").join(&*name)], |member, data| member.read(data));
        }
        let data = member.data(archive)?;
        let found = self.read(data);
        self.search.mappings.record_read(data.len());
        found.map_err(|error| ReadError { reason: format!("{} (in the member {name})", error.reason), ..error })
    }

    /// Reads the first of the paths that exists.
    fn companion(
        self,
        paths: impl IntoIterator<Item = PathBuf>,
        read: impl Fn(Container, &[u8]) -> Result<Found>,
    ) -> Result<Found> {
        let found = self.search.companion(paths, |path, data| read(Container { path, ..self }, &data).map(Some))?;
        Ok(found.unwrap_or_default())
    }

    fn object(self, data: &[u8]) -> Result<Found> {
        let file = object::File::parse(data)?;
        if dwarf::has_dwarf(&file) {
            return dwarf::read(&file, &Image::new(&file), self.path, self.search);
        }
        match file.format() {
            BinaryFormat::MachO => self.dsym(&file)?.map_or_else(|| self.debug_map(&file), Ok),
            BinaryFormat::Coff => codeview::read_object(&file, self.path, self.search),
            BinaryFormat::Pe if file.gnu_debuglink()?.is_none() => {
                codeview::read_program(&file, self.path, self.search)
            }
            _ => self.debug_link(&file),
        }
    }

    /// Reads the file that `objcopy --add-gnu-debuglink` named, if it belongs to this build of the program.
    fn debug_link(self, program: &object::File) -> Result<Found> {
        let Some((name, checksum)) = program.gnu_debuglink()? else { return Ok(Found::default()) };
        let name = String::from_utf8_lossy(name);
        let folder = self.path.with_file_name("");
        let found =
            self.search.companion([folder.join(&*name), folder.join(".debug").join(&*name)], |path, data| {
                let mut actual = flate2::Crc::new();
                for chunk in data.chunks(1 << 20) {
                    actual.update(chunk);
                    self.search.mappings.record_read(chunk.len());
                }
                if actual.sum() != checksum {
                    return Ok(None);
                }
                dwarf::read(&object::File::parse(&data[..])?, &Image::new(program), path, self.search).map(Some)
            })?;
        Ok(found.unwrap_or_default())
    }

    /// Reads the bundle that `dsymutil` made, which lies beside the program or beside the program's own bundle.
    fn dsym(self, program: &object::File) -> Result<Option<Found>> {
        let (Some(uuid), Some(name)) = (program.mach_uuid()?, self.path.file_name()) else { return Ok(None) };
        let is_bundle = |folder: &&Path| folder.extension().is_some_and(|end| end == "app" || end == "framework");
        let owners = [self.path].into_iter().chain(self.path.ancestors().skip(1).find(is_bundle));
        let paths = owners.map(|owner| owner.with_added_extension("dSYM").join("Contents/Resources/DWARF").join(name));
        self.search.companion(paths, |path, data| {
            for slice in slices(&data)? {
                let file = object::File::parse(slice)?;
                if file.mach_uuid()? == Some(uuid) {
                    return dwarf::read(&file, &Image::new(program), path, self.search).map(Some);
                }
            }
            Ok(None)
        })
    }

    /// Apple's linker leaves the debug information in the objects, and lists them in the symbol table.
    fn debug_map(self, program: &object::File) -> Result<Found> {
        let map = program.object_map();
        let mut members_by_path: BTreeMap<&[u8], Vec<&[u8]>> = BTreeMap::new();
        for object in map.objects() {
            members_by_path.entry(object.path()).or_default().extend(object.member());
        }
        Found::from_parts(&Vec::from_iter(members_by_path), |(path, members)| {
            self.companion(recorded_or_beside(&String::from_utf8_lossy(path), self.path), |container, data| {
                Found::from_parts(&slices(data)?, |slice| match kind(slice) {
                    Some(Kind::Archive) => container.archive(slice, |name| members.contains(&name)),
                    _ => container.read(slice),
                })
            })
        })
    }
}

/// The file for each architecture of a universal binary, or else the file itself.
fn slices(data: &[u8]) -> Result<Vec<&[u8]>> {
    fn of<Arch: FatArch>(data: &[u8]) -> Result<Vec<&[u8]>> {
        MachOFatFile::<Arch>::parse(data)?.arches().iter().map(|arch| Ok(arch.data(data)?)).collect()
    }
    match kind(data) {
        Some(Kind::Universal32) => of::<object::macho::FatArch32>(data),
        Some(Kind::Universal64) => of::<object::macho::FatArch64>(data),
        _ => Ok(vec![data]),
    }
}
