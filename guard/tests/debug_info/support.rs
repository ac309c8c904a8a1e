//! A folder in which tools are run, and short ways to ask what was read.

use std::path::{Path, PathBuf};
use std::process::Command;

use shaderpact_contract::{HostConstant, HostStruct, Type};
use shaderpact_guard::debug_info::{self, DebugError, DebugInfo, Wanted};
use tempfile::TempDir;

pub const CLANG_CL: &str = "clang++ --target=x86_64-pc-windows-msvc -g -gcodeview -fno-rtti";
pub const LINK: &str = "lld-link /debug /dll /noentry /nodefaultlib /force:unresolved";

/// Commands that each make the file `out` from `main.cpp`.
pub fn compilers() -> [String; 4] {
    [
        "g++ -g -c main.cpp -o out".to_owned(),
        "g++ -gdwarf-4 -O2 -c main.cpp -o out".to_owned(),
        "clang++ -g -c main.cpp -o out".to_owned(),
        format!("{CLANG_CL} -c main.cpp -o main.obj && {LINK} main.obj /out:main.dll /pdb:out"),
    ]
}

pub struct Project {
    _folder: TempDir,
    root: PathBuf,
}

impl Project {
    /// The reader is told that the files under `vendor/` do not belong to the project.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("débug info").tempdir().unwrap();
        let project = Self { root: folder.path().canonicalize().unwrap(), _folder: folder };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Runs a shell command, with LLVM's unversioned tools on the path, and returns what it prints.
    pub fn run(&self, command: &str) -> String {
        let script = format!("PATH=$PATH:$(llvm-config --bindir); {command}");
        let output = Command::new("sh").args(["-ec", &script]).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{command}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn try_read(&self, name: &str, wants: impl Fn(&str) -> bool + Sync) -> Result<DebugInfo, DebugError> {
        let file = |path: &str| {
            let within = Path::new(path).strip_prefix(&self.root).ok().filter(|path| !path.starts_with("vendor"))?;
            Some(within.to_str()?.to_owned())
        };
        debug_info::read(&self.path(name), &Wanted { file: &file, name: &wants })
    }

    pub fn read(&self, name: &str) -> DebugInfo {
        self.try_read(name, |_| true).unwrap()
    }

    /// Runs a command and reads the file `out`.
    pub fn build(&self, command: &str) -> DebugInfo {
        println!("{command}");
        self.run(command);
        self.read("out")
    }
}

pub fn structs(info: &DebugInfo) -> impl Iterator<Item = &HostStruct> {
    info.units.iter().flat_map(|unit| &unit.structs)
}

pub fn constants(info: &DebugInfo) -> impl Iterator<Item = &HostConstant> {
    info.units.iter().flat_map(|unit| &unit.constants)
}

pub fn paths(info: &DebugInfo) -> Vec<String> {
    let mut paths: Vec<String> = structs(info).map(HostStruct::path).collect();
    paths.sort();
    paths
}

#[track_caller]
pub fn only<'a>(info: &'a DebugInfo, path: &str) -> &'a HostStruct {
    let found: Vec<_> = structs(info).filter(|found| found.path() == path).collect();
    assert_eq!(found.len(), 1, "{path} among {:?}", paths(info));
    found[0]
}

#[track_caller]
pub fn value(info: &DebugInfo, path: &str) -> String {
    let values: Vec<_> = constants(info).filter(|found| found.path() == path).map(|found| found.value).collect();
    assert_eq!(values.len(), 1, "{path} among {:?}", Vec::from_iter(constants(info).map(HostConstant::path)));
    values[0].to_string()
}

/// The path, type and offset of each scalar in a struct whose layout is known, such as `eye.x float@0`.
#[track_caller]
pub fn leaves(found: &HostStruct) -> Vec<String> {
    assert_eq!(found.unknown, None);
    let mut leaves = Vec::new();
    add_leaves(&Type::Struct(found.body.clone()), "", 0, &mut leaves);
    leaves
}

fn add_leaves(ty: &Type, path: &str, offset: u32, leaves: &mut Vec<String>) {
    match ty {
        Type::Struct(inner) => {
            for member in &inner.members {
                let dot = if path.is_empty() || member.name.is_empty() { "" } else { "." };
                add_leaves(&member.ty, &format!("{path}{dot}{}", member.name), offset + member.offset, leaves);
            }
        }
        // The last element shows both the length and the stride.
        Type::Array(array) => {
            let last = array.length.map(|length| length - 1);
            let index = last.map(|last| last.to_string()).unwrap_or_default();
            add_leaves(&array.element, &format!("{path}[{index}]"), offset + last.unwrap_or(0) * array.stride, leaves);
        }
        Type::Opaque { size, .. } => leaves.push(format!("{path} opaque{size}@{offset}")),
        scalar => leaves.push(format!("{path} {scalar}@{offset}")),
    }
}
