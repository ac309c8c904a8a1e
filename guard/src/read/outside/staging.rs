//! A copy of the files that one compilation needs.
//!
//! The compiler reads the copy and not the tree. So it sees the very text that was hashed for the cache, with unsaved
//! edits and in UTF-8, and a file that the guard failed to track is an error and never an outdated result.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use spirv::Op;
use tempfile::TempDir;

use crate::paths::relative;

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
        // The root lies deep enough for every name that climbs out of it to stay in the copy.
        let climbs = |name: &String| Path::new(name).components().filter(|part| *part == Component::ParentDir).count();
        // On Windows the standard library would give `\\?\C:\…`, and the compilers name files without that prefix.
        let mut root = dunce::canonicalize(top.path())?;
        root.extend(std::iter::repeat_n("_", 1 + texts.keys().map(climbs).max().unwrap_or(0)));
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

    /// Has a module name the project's files in place of their copies, which also makes it the same in every run.
    pub fn restore_names(&self, words: &[u32]) -> Vec<u32> {
        let (header, mut rest) = words.split_at(words.len().min(5));
        let mut restored = header.to_vec();
        while let Some((instruction, after)) =
            rest.first().and_then(|first| rest.split_at_checked((*first as usize >> 16).max(1)))
        {
            let renamed = match instruction {
                [first, id, text @ ..] if first & 0xffff == Op::String as u32 => {
                    self.name(&decode(text)).map(|name| string_instruction(*id, &name))
                }
                _ => None,
            };
            restored.extend(renamed.as_deref().unwrap_or(instruction));
            rest = after;
        }
        restored.extend(rest);
        restored
    }
}

fn decode(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn string_instruction(id: u32, text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    let first = (2 + bytes.len() as u32 / 4) << 16 | Op::String as u32;
    [first, id].into_iter().chain(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))).collect()
}
