//! What headers mean, and what is said of those that mean nothing.

mod comments;
mod constants;
mod files;
mod fuzz;
mod layouts;
mod limits;
mod shaders;

use std::io;
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind, Files, Options, Source};

/// Files by name, in memory.
struct Memory(Vec<(String, Vec<u8>)>);

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        let (_, bytes) = self.0.iter().find(|(name, _)| Path::new(name) == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Arc::new(Source::new(path, bytes)))
    }
}

fn with_files(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Options {
    let files = files.iter().map(|(name, bytes)| (name.as_ref().to_owned(), bytes.as_ref().to_vec())).collect();
    Options { files: Arc::new(Memory(files)), ..Options::default() }
}

fn try_load(text: impl AsRef<[u8]>) -> (Contract, Vec<Diagnostic>) {
    Contract::load(&["a.glsl"], &with_files(&[("a.glsl", text)]))
}

#[track_caller]
fn clean((contract, diagnostics): (Contract, Vec<Diagnostic>)) -> Contract {
    assert!(diagnostics.is_empty(), "{}", diagnostics[0]);
    contract
}

#[track_caller]
fn load(text: &str) -> Contract {
    clean(try_load(text))
}

/// The constants, as `A=1 B=2.0`.
fn values(contract: &Contract) -> String {
    let each = contract.constants.iter().map(|constant| format!("{}={}", constant.name, constant.value.to_glsl()));
    each.collect::<Vec<_>>().join(" ")
}

/// Checks that there is exactly one diagnostic, and gives the text that it points at.
#[track_caller]
fn only(diagnostics: &[Diagnostic], kind: DiagnosticKind, words: &str) -> String {
    let [diagnostic] = diagnostics else { panic!("expected one diagnostic with {words:?}, found {diagnostics:#?}") };
    assert!(
        diagnostic.kind == kind && diagnostic.message.contains(words),
        "expected {kind:?} {words:?}, found {diagnostic:?}"
    );
    diagnostic.location.as_ref().map_or_else(String::new, |location| location.text().to_owned())
}

#[track_caller]
fn refused(text: &str, kind: DiagnosticKind, words: &str) -> String {
    only(&try_load(text).1, kind, words)
}
