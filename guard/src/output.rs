//! Writes files so that nothing is lost, whatever stands at the path and however the write ends.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that is to be written whole or not at all.
///
/// The content goes to a new file beside it, which takes its place in one step. So neither a reader, a crash nor a full
/// disk meets half of it.
///
/// ```
/// use shaderpact_guard::OutputFile;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// OutputFile::create(&path)?.write(b"first")?;
/// assert!(OutputFile::create(&path).is_err());
/// OutputFile::replace(&path)?.write(b"second")?;
/// assert_eq!(std::fs::read(&path)?, b"second");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Replace,
    Create,
    Stream,
    /// Replaced without waiting for the disk, since its reader notices damage.
    Cache,
}

impl OutputFile {
    /// A file that may exist. It keeps its permissions, a link to it stays a link, and a pipe or a device is written
    /// to and never replaced. Fails now if the file is read-only, or no file can be made beside it.
    pub fn replace(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Ok(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Ok(old) if !old.is_file() => Ok(Self { path: path.to_owned(), mode: Mode::Stream }),
            Ok(old) if old.permissions().readonly() => {
                Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
            }
            Ok(_) => Self::in_folder(&fs::canonicalize(path)?, Mode::Replace),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::in_folder(&end_of_links(path), Mode::Replace),
            Err(error) => Err(error),
        }
    }

    /// A file that must be new. Whatever has its name, now or when it is written, is left alone.
    pub fn create(path: &Path) -> io::Result<Self> {
        match path.symlink_metadata() {
            Ok(_) => Err(ErrorKind::AlreadyExists.into()),
            Err(_) => Self::in_folder(path, Mode::Create),
        }
    }

    /// A file of the cache. A link of that name is replaced, and what it leads to is left alone.
    pub(crate) fn in_cache(path: &Path) -> io::Result<Self> {
        Self::in_folder(path, Mode::Cache)
    }

    fn in_folder(path: &Path, mode: Mode) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidFilename)?;
        let file = Self { path: fs::canonicalize(folder)?.join(name), mode };
        file.scratch().map(|_| file)
    }

    /// Where the content goes. Unless it is a stream, this is absolute and has no links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is a pipe or a device.
    pub fn is_stream(&self) -> bool {
        self.mode == Mode::Stream
    }

    /// Writes the file.
    pub fn write(&self, content: &[u8]) -> io::Result<()> {
        Self::write_together([(self, content)]).map_err(|(_, error)| error)
    }

    /// Writes several files. None takes its place until all are on the disk, and if one then cannot, the files that
    /// had to be new are removed again. A failure comes with the index of its file.
    pub fn write_together<'a>(files: impl IntoIterator<Item = (&'a Self, &'a [u8])>) -> Result<(), (usize, io::Error)> {
        let mut staged = Vec::new();
        for (index, (file, content)) in files.into_iter().enumerate() {
            let scratch = file.stage(content).map_err(|error| (index, error))?;
            staged.extend(scratch.map(|scratch| (index, file, scratch)));
        }
        let mut created = Vec::new();
        for (index, file, scratch) in staged {
            let is_new = file.mode == Mode::Create;
            let moved = if is_new { scratch.persist_noclobber(&file.path) } else { scratch.persist(&file.path) };
            if let Err(failure) = moved {
                created.into_iter().for_each(|path| _ = fs::remove_file(path));
                return Err((index, failure.error));
            }
            created.extend(is_new.then_some(&file.path));
        }
        Ok(())
    }

    /// Gives the file that is still to be moved into place. A stream has none.
    fn stage(&self, content: &[u8]) -> io::Result<Option<NamedTempFile>> {
        if self.is_stream() {
            return File::options().write(true).open(&self.path)?.write_all(content).map(|()| None);
        }
        let scratch = self.scratch()?;
        scratch.as_file().write_all(content)?;
        if self.mode != Mode::Cache {
            // Some file systems find out only now that they are full.
            scratch.as_file().sync_data()?;
        }
        Ok(Some(scratch))
    }

    /// An empty file beside this one, with the permissions of the old one or else the usual ones.
    fn scratch(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().ok_or(ErrorKind::InvalidFilename)?;
        let scratch = tempfile::Builder::new().prefix(".shaderpact").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = self.path.symlink_metadata().ok().filter(Metadata::is_file) {
            #[cfg(unix)]
            keep_owner(scratch.as_file(), &old);
            scratch.as_file().set_permissions(old.permissions())?;
        }
        Ok(scratch)
    }
}

/// Only a member may give a file to a group, and only root to a user, so either may fail.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    _ = fchown(file, None, Some(old.gid()));
    _ = fchown(file, Some(old.uid()), None);
}

/// Where a path leads, although nothing is there yet.
fn end_of_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| fs::read_link(link).ok().map(|target| link.with_file_name(target));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}
