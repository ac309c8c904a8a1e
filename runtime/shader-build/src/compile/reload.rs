//! Checks whether an edited shader can replace the one that a running program was built with.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::{Compiler, Error};
use crate::{Interface, Program};

impl Compiler {
    /// Compiles a shader again, and refuses it unless the code that was generated from `built` still fits it.
    ///
    /// A constant may change, unless its name appears in a Rust file under `host`.
    pub fn recompile(&self, file: &str, built: &Program, host: &Path) -> Result<Program, Error> {
        let program = self.compile(file)?;
        let changed = built.constants.iter().filter(|&(name, value)| program.constants.get(name) != Some(value));
        let constant = || {
            let (name, value) = changed.clone().find(|(name, _)| is_named_in(host, name))?;
            Some(format!("`{name}` is no longer {value}, which the program's own code has"))
        };
        let header = || (program.header != built.header).then(|| "the renderer's header has changed".to_owned());
        match difference(&built.interface, &program.interface).or_else(header).or_else(constant) {
            Some(what) => Err(Error::in_file(&self.folder.join(file), format!("{what}; build the program again"))),
            None => Ok(program),
        }
    }
}

fn difference(built: &Interface, now: &Interface) -> Option<String> {
    let built = describe(built);
    let now = describe(now);
    let added = now.iter().find(|need| !built.contains(need));
    let added = added.map(|need| format!("it now has {need}, which the running program does not supply"));
    let removed = || built.iter().find(|need| !now.contains(need));
    added.or_else(|| removed().map(|need| format!("it no longer has {need}, which the running program supplies")))
}

/// Describes every part of an interface, as text for a message.
fn describe(Interface { is_pass, displaces, block, textures }: &Interface) -> Vec<String> {
    let mut parts = vec![if *is_pass { "a pass" } else { "a surface" }.to_owned()];
    parts.extend(displaces.then(|| "a reach for `displace`".to_owned()));
    parts.extend(block.iter().flat_map(|block| block.members.clone()));
    parts.extend(block.iter().map(|block| format!("the block `{}` of {} bytes", block.name, block.size)));
    parts.extend(textures.iter().map(|name| format!("the texture `{name}`")));
    parts
}

fn is_named_in(folder: &Path, name: &str) -> bool {
    // This skips cargo's build folders, which hold the generated copy of every constant.
    let walk = WalkDir::new(folder).into_iter().filter_entry(|entry| !entry.path().join("CACHEDIR.TAG").exists());
    let files = walk.flatten().filter(|entry| entry.path().extension().is_some_and(|extension| extension == "rs"));
    let mut texts = files.flat_map(|file| fs::read_to_string(file.path()));
    texts.any(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name))
}
