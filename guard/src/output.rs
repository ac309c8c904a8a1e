//! Writes files atomically, so that no data is lost whatever is at the path and however the write ends.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// A file that is to be written whole or not at all.
///
/// The content goes to a temporary file beside it, which is then renamed. So no reader, crash or full disk can find or
/// leave half a file.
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
    /// A pipe or a device, which is written to directly.
    Stream,
    /// It is replaced without waiting for the disk, since the cache's reader detects damage.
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
            Err(error) if error.kind() == ErrorKind::NotFound => Self::in_folder(&follow_links(path), Mode::Replace),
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
        file.temporary().map(|_| file)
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

    /// Writes several files. None is renamed until all are on the disk. If a rename then fails, the files that were
    /// created are removed again. An error comes with the index of its file.
    pub fn write_together<'a>(files: impl IntoIterator<Item = (&'a Self, &'a [u8])>) -> Result<(), (usize, io::Error)> {
        let mut staged = Vec::new();
        for (index, (file, content)) in files.into_iter().enumerate() {
            let temporary = file.stage(content).map_err(|error| (index, error))?;
            staged.extend(temporary.map(|temporary| (index, file, temporary)));
        }
        let mut created = Vec::new();
        for (index, file, temporary) in staged {
            let is_new = file.mode == Mode::Create;
            let moved = if is_new { temporary.persist_noclobber(&file.path) } else { temporary.persist(&file.path) };
            if let Err(failure) = moved {
                created.into_iter().for_each(|path| _ = fs::remove_file(path));
                return Err((index, failure.error));
            }
            created.extend(is_new.then_some(&file.path));
        }
        Ok(())
    }

    /// Writes the temporary file that is still to be renamed. A stream is written directly, and has none.
    fn stage(&self, content: &[u8]) -> io::Result<Option<NamedTempFile>> {
        if self.is_stream() {
            return File::options().write(true).open(&self.path)?.write_all(content).map(|()| None);
        }
        let temporary = self.temporary()?;
        temporary.as_file().write_all(content)?;
        if self.mode != Mode::Cache {
            // Some file systems find out only now that they are full.
            temporary.as_file().sync_data()?;
        }
        Ok(Some(temporary))
    }

    /// Creates an empty file beside this one. It takes the permissions of the old file, if there is one.
    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().ok_or(ErrorKind::InvalidFilename)?;
        let temporary =
            tempfile::Builder::new().prefix(".shaderpact").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = self.path.symlink_metadata().ok().filter(Metadata::is_file) {
            #[cfg(unix)]
            keep_owner(temporary.as_file(), &old);
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(temporary)
    }
}

/// Either call may fail: only a member of a group may give a file to it, and only root may change the user.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    _ = fchown(file, None, Some(old.gid()));
    _ = fchown(file, Some(old.uid()), None);
}

/// The end of a chain of symbolic links whose target does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| fs::read_link(link).ok().map(|target| link.with_file_name(target));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}
