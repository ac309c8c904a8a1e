//! Reads one module, which is CodeView's term for an object: its source files, and the symbols that name types or give
//! constants.

use super::cursor::{Cursor, LF_CHAR};
use super::table::{LF_BUILDINFO, Table};
use crate::read::debug::search::{Search, join};
use crate::read::debug::{Result, SourceFile};

const DEBUG_S_SYMBOLS: u32 = 0xf1;
const DEBUG_S_STRINGTABLE: u32 = 0xf3;
const DEBUG_S_FILECHKSMS: u32 = 0xf4;

const S_END: u16 = 0x0006;
const S_THUNK32: u16 = 0x1102;
const S_BLOCK32: u16 = 0x1103;
const S_CONSTANT: u16 = 0x1107;
const S_UDT: u16 = 0x1108;
const S_BPREL32: u16 = 0x110b;
const S_LDATA32: u16 = 0x110c;
const S_GDATA32: u16 = 0x110d;
const S_LPROC32: u16 = 0x110f;
const S_GPROC32: u16 = 0x1110;
const S_REGREL32: u16 = 0x1111;
const S_SEPCODE: u16 = 0x1132;
const S_COMPILE3: u16 = 0x113c;
const S_LOCAL: u16 = 0x113e;
const S_LPROC32_ID: u16 = 0x1146;
const S_GPROC32_ID: u16 = 0x1147;
const S_BUILDINFO: u16 = 0x114c;
const S_PROC_ID_END: u16 = 0x114f;

pub struct Constant {
    /// The qualified name.
    pub name: String,
    pub ty: u32,
    pub bits: u64,
    /// Whether it is stored as a signed byte.
    pub is_one_byte: bool,
}

/// A typedef with a wanted name, or a typedef or a variable whose type has no name of its own.
pub struct Declaration {
    pub name: String,
    pub ty: u32,
    pub is_typedef: bool,
}

#[derive(Default)]
pub struct Module {
    /// The main file comes first.
    pub sources: Vec<SourceFile>,
    pub constants: Vec<Constant>,
    pub declarations: Vec<Declaration>,
    /// Whether it is from LLVM before version 16. LLVM 14 stores only the lowest byte of a signed constant above -129.
    pub may_truncate_constants: bool,
}

/// The context that reading a module needs.
#[derive(Clone, Copy)]
pub struct ModuleReader<'a> {
    pub ids: &'a Table<'a>,
    pub search: &'a Search<'a>,
    /// Whether a type is one of the project's that has no name.
    pub is_unnamed: &'a dyn Fn(u32) -> bool,
}

impl ModuleReader<'_> {
    /// Reads a module from its symbol records and its sequences of subsections. A PDB passes its shared string table in
    /// `strings`, while an object has its own in a subsection.
    pub fn read<'a>(self, symbols: &[u8], sequences: &[&'a [u8]], mut strings: &'a [u8]) -> Result<Module> {
        let mut module = Module::default();
        self.symbols(symbols, &mut module)?;
        let mut checksums = Vec::new();
        for sequence in sequences {
            let mut cursor = Cursor::new(sequence);
            while !cursor.is_empty() {
                let kind = cursor.u32()?;
                let size = cursor.u32()? as usize;
                let body = cursor.take(size)?;
                cursor.skip_padding_after(size)?;
                match kind {
                    DEBUG_S_SYMBOLS => self.symbols(body, &mut module)?,
                    DEBUG_S_STRINGTABLE => strings = body,
                    DEBUG_S_FILECHKSMS => checksums.push(body),
                    _ => {}
                }
            }
        }
        for table in checksums {
            self.files(table, strings, &mut module)?;
        }
        Ok(module)
    }

    fn files(self, table: &[u8], strings: &[u8], module: &mut Module) -> Result<()> {
        const MD5: u8 = 1;
        let mut cursor = Cursor::new(table);
        while !cursor.is_empty() {
            let path = Cursor::new(strings).skip(cursor.u32()? as usize)?.string()?;
            let size = usize::from(cursor.u8()?);
            let algorithm = cursor.u8()?;
            let md5 = cursor.take(size)?.try_into().ok().filter(|_| algorithm == MD5);
            cursor.skip_padding_after(6 + size)?;
            module
                .sources
                .extend(self.search.project_name(&path).map(|name| SourceFile { name: name.to_string(), md5 }));
        }
        Ok(())
    }

    fn symbols(self, records: &[u8], module: &mut Module) -> Result<()> {
        let mut cursor = Cursor::new(records);
        let mut function = "".into();
        let mut depth = 0_usize;
        while !cursor.is_empty() {
            let (kind, mut body) = cursor.record()?;
            self.search.mappings.record_read(body.rest().len());
            match kind {
                S_LPROC32 | S_GPROC32 | S_LPROC32_ID | S_GPROC32_ID => {
                    function = body.skip(35)?.string()?;
                    depth += 1;
                }
                S_THUNK32 | S_BLOCK32 | S_SEPCODE => depth += 1,
                S_END | S_PROC_ID_END => depth = depth.saturating_sub(1),
                S_BUILDINFO => module.sources.splice(..0, self.main_file(body.u32()?)?).for_each(drop),
                // LLVM records a thousand times its version as the back end's major version, and MSVC's is below 100.
                S_COMPILE3 => module.may_truncate_constants = (1000..16000).contains(&body.skip(14)?.u16()?),
                S_CONSTANT => {
                    let ty = body.u32()?;
                    let is_one_byte = body.rest().starts_with(&LF_CHAR.to_le_bytes());
                    let Some(bits) = body.any_number()? else { continue };
                    let name = body.string()?;
                    let is_local = depth > 0 && !name.contains("::");
                    let name = if is_local { format!("{function}::{name}") } else { name.into_owned() };
                    module.constants.push(Constant { name, ty, bits, is_one_byte });
                }
                _ => module.declarations.extend(self.declaration(kind, body)?),
            }
        }
        Ok(())
    }

    fn declaration(self, kind: u16, mut body: Cursor) -> Result<Option<Declaration>> {
        // The bytes to skip before the type index, and between that and the name.
        let (before_type, before_name) = match kind {
            S_UDT => (0, 0),
            S_LOCAL => (0, 2),
            S_LDATA32 | S_GDATA32 => (0, 6),
            S_BPREL32 => (4, 0),
            S_REGREL32 => (4, 2),
            _ => return Ok(None),
        };
        let ty = body.skip(before_type)?.u32()?;
        let is_typedef = kind == S_UDT;
        let is_unnamed = (self.is_unnamed)(ty);
        if !is_unnamed && !is_typedef {
            return Ok(None);
        }
        let name = body.skip(before_name)?.string()?;
        let is_needed = is_unnamed || self.search.wants(name.rsplit("::").next().unwrap_or_default());
        Ok(is_needed.then(|| Declaration { name: name.into_owned(), ty, is_typedef }))
    }

    /// The build information lists the directory, the compiler and the source file, in that order.
    fn main_file(self, id: u32) -> Result<Option<SourceFile>> {
        // A linker writes 0 where it could not find the object's types.
        let Some((LF_BUILDINFO, mut body)) = (id != 0).then(|| self.ids.get(id)).transpose()? else { return Ok(None) };
        if body.u16()? < 3 {
            return Ok(None);
        }
        let string = |id| if id == 0 { Ok(String::new()) } else { self.ids.string(id) };
        let directory = string(body.u32()?)?;
        let path = join(&directory, &string(body.skip(4)?.u32()?)?);
        Ok(self.search.project_name(&path).map(|name| SourceFile { name: name.to_string(), md5: None }))
    }
}
