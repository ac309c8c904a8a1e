//! Reads Slang and HLSL files as the contract.
//!
//! Constants come from the text. For layouts and bindings the compiler is asked: it compiles each file with a
//! [`probe`] at its end.

mod lower;
mod probe;

use std::collections::BTreeSet;

use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind, Location, Options};

use self::lower::Lowering;
use self::probe::Probe;
use super::compiler::Request;
use super::{Compiler, ExternalBuild, Language, Memo, Unavailable};
use crate::read::spirv::Module;
use crate::{Config, Error};

/// The prefix of the name of a contract's build in a [`Memo`].
pub(crate) const MEMO_PREFIX: &str = "<contract>";

/// Adds what a file declares, with all that it includes and imports. Files that `contract` already has are skipped.
pub(crate) fn add(
    contract: &mut Contract,
    (file, language): (&str, Language),
    config: &Config,
    options: &Options,
    memo: &Memo,
) -> Vec<Diagnostic> {
    if let Err(error) = options.files.read(file.as_ref()) {
        return vec![diagnostic(Error::unreadable(file, &error))];
    }
    let compiler = Compiler::find(config, language);
    let read = |file: &str| ExternalBuild::new(file, compiler.as_ref().ok(), options.clone());
    let build = read(file);
    let (declared, mut diagnostics) = build.declared();
    // A missing header must be reported here, since no compiler may run, and its constants would just be absent.
    let is_unread = |diagnostic: &&Diagnostic| matches!(diagnostic.kind, DiagnosticKind::Io | DiagnosticKind::Limit);
    diagnostics.extend(build.preprocessed.diagnostics.iter().filter(is_unread).cloned());
    let known: BTreeSet<_> = contract.files.iter().cloned().collect();
    let is_new = |place: &Location| !known.contains(place.file());
    for constant in declared.constants.into_iter().filter(|constant| is_new(&constant.location)) {
        match contract.constant(&constant.name) {
            Some(first) => diagnostics.push(declared_twice(&constant.name, constant.location, &first.location)),
            None => contract.constants.push(constant),
        }
    }
    contract.composites.extend(declared.composites.into_iter().filter(|own| is_new(&own.location)));
    contract.pipeline_constants.extend(declared.pipeline_constants.into_iter().filter(|own| is_new(&own.location)));
    contract.enums.extend(declared.enums.into_iter().filter(|own| is_new(&own.location)));
    contract.assertions.extend(declared.assertions.into_iter().filter(|assertion| is_new(&assertion.location)));
    contract.skipped.extend(declared.skipped.into_iter().filter(|skipped| is_new(&skipped.location)));
    contract.files.extend(declared.files.into_iter().filter(|file| !known.contains(file)));

    // A module may hide its structs from its importers, so each is compiled on its own.
    let modules: Vec<ExternalBuild> = build.modules.iter().map(|module| read(module)).collect();
    let mut lowering = Lowering::new(&contract.enums);
    for unit in [&build].into_iter().chain(&modules).filter(|unit| !known.contains(std::path::Path::new(&unit.file))) {
        if let Err(errors) = lay_out(unit, &compiler, memo, &mut lowering) {
            diagnostics.extend(errors.into_iter().map(diagnostic));
        }
    }
    diagnostics.extend(lowering.finish(contract));
    if diagnostics.is_empty() {
        diagnostics = contract.resolve_enums();
    }
    diagnostics
}

fn lay_out(
    build: &ExternalBuild,
    compiler: &Result<Compiler, Unavailable>,
    memo: &Memo,
    lowering: &mut Lowering,
) -> Result<(), Vec<Error>> {
    let text = build.text();
    let error_list = |message: String| vec![Error::in_file(&build.file, message)];
    let Some(probe) = Probe::new(&text) else { return Ok(()) };
    let compiler = compiler.as_ref().map_err(|why| error_list(why.message().to_owned()))?;
    let mut texts = build.texts()?;
    texts.entry(build.file.clone()).or_default().push_str(&probe.code);
    let entries = [probe::entry()];
    let request = Request { file: &build.file, texts, options: &build.options, entries: &entries, keeps_unused: true };
    let words = compiler.compile(&request, Some((memo, &format!("{MEMO_PREFIX}{}", build.file))))?;
    let places = build.places();
    let shader = Module::from_words(words).and_then(|module| module.located_shader(&|name| places.get(name).cloned()));
    let shader = shader.map_err(|error| error_list(error.to_string()))?;
    if let Some((block, member)) = super::blocks_that_dxc_packs_differently(compiler, &shader).next() {
        let message =
            format!("DXC would place `{member}` earlier than `slangc` does; install `dxc`, or set `[hlsl] compiler`");
        return Err(vec![Error::new(crate::Location::or_file(&block.location, &build.file), message)]);
    }
    lowering.add(&text, &probe, compiler, shader);
    Ok(())
}

fn declared_twice(name: &str, here: Location, first: &Location) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Syntax, format!("`{name}` is declared at {first} already"), here)
}

fn diagnostic(Error { location, message }: Error) -> Diagnostic {
    let place = location.line.map(|line| Location::at_line(&location.file, line));
    Diagnostic { kind: DiagnosticKind::Io, message, file: location.file.into(), location: place }
}
