//! What the reader makes of valid headers, and what it reports of invalid ones.

mod comments;
mod composites;
mod constants;
mod enums;
mod files;
mod fuzz;
mod layouts;
mod limits;
mod options;
mod shaders;
#[cfg(feature = "wgsl")]
mod wgsl;

use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind, Options};

fn try_load(text: impl AsRef<[u8]>) -> (Contract, Vec<Diagnostic>) {
    Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]))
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
