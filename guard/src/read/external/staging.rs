//! A temporary copy of the files that one compilation needs.
//!
//! The compiler reads the copy and not the tree. So it sees exactly the text that was hashed for the cache, with
//! unsaved edits and in UTF-8. A file that the guard failed to track then causes an error, and never an outdated
//! result.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use spirv::Op;
use tempfile::TempDir;

use crate::paths::relative;
use crate::read::spirv::{HEADER_WORDS, Instruction, encode, encode_string};

/// The text of each file, by its name.
pub(super) type Texts = BTreeMap<String, String>;

pub(super) struct Staging<'a> {
    top: TempDir,
    /// The copy of the configuration's folder.
    pub root: PathBuf,
    texts: &'a Texts,
}

impl<'a> Staging<'a> {
    pub fn new(texts: &'a Texts) -> io::Result<Self> {
        let top = tempfile::tempdir()?;
        // The root is nested deep enough that every path with `..` stays inside the temporary folder.
        let parent_steps =
            |name: &String| Path::new(name).components().filter(|part| *part == Component::ParentDir).count();
        // On Windows the standard library would give `\\?\C:\…`, and the compilers name files without that prefix.
        let mut root = dunce::canonicalize(top.path())?;
        root.extend(std::iter::repeat_n("_", 1 + texts.keys().map(parent_steps).max().unwrap_or(0)));
        fs::create_dir_all(&root)?;
        // A file on another drive has no relative name, and is read where it is.
        for (name, text) in texts.iter().filter(|(name, _)| Path::new(name).is_relative()) {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&root))?;
            fs::write(path, text)?;
        }
        Ok(Self { top, root, texts })
    }

    pub fn output(&self) -> PathBuf {
        self.top.path().join("module.spv")
    }

    /// The name of the file that the compiler means by a path.
    pub fn name(&self, path: &str) -> Option<String> {
        Some(relative(&self.root, &self.root.join(path))).filter(|name| self.texts.contains_key(name))
    }

    /// Replaces the paths of the copies in a module with the project's names, so that the module is the same in every
    /// run.
    pub fn restore_names(&self, words: &[u32]) -> Vec<u32> {
        let mut restored = Vec::with_capacity(words.len());
        let mut copied = 0;
        for string in Instruction::all(words, HEADER_WORDS).filter(|instruction| instruction.is(Op::String)) {
            let Some(name) = self.name(&string.string(1)) else { continue };
            restored.extend(&words[copied..string.at]);
            restored.extend(encode(Op::String, &[vec![string.word(0)], encode_string(&name)].concat()));
            copied = string.end();
        }
        restored.extend(&words[copied..]);
        restored
    }
}
