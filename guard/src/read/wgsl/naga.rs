//! Compiles WGSL with naga.

use std::borrow::Cow;

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use serde::{Deserialize, Serialize};
use shaderpact_contract::{Source, TokenKind};

use crate::config::Target;
use crate::paths::name_of;
use crate::read::{Compilation, expression, token};
use crate::{Error, Location, isolation};

/// Compiles every entry point of the file into one module.
pub(crate) fn compile(source: &Source, target: Target) -> Compilation {
    let tokens = token::lex(source.text(), token::Language::Wgsl);
    let punctuation = tokens.iter().filter(|token| token.kind == TokenKind::Punctuation);
    if let Some((token, message)) = expression::find_too_long(punctuation.map(|token| (token.text, token))) {
        return Err(vec![Error::new(Location::within(source, token.bytes()), message)]);
    }
    let request = Request { file: name_of(source).to_owned(), text: source.text().to_owned(), target };
    isolation::run("naga", compile_here, request).map_err(|crash| vec![Error::in_file(name_of(source), crash)])?
}

#[derive(Serialize, Deserialize)]
struct Request {
    file: String,
    text: String,
    target: Target,
}

fn compile_here(Request { file, text, target }: Request) -> Compilation {
    let source = &Source::new(&file, text);
    let (file, text) = (&*file, source.text());
    let fail = |place: Option<naga::SourceLocation>, error: &dyn std::error::Error| {
        let bytes = place.map(|place| place.offset as usize..(place.offset + place.length) as usize);
        let causes: Vec<String> =
            std::iter::successors(Some(error), |error| error.source()).map(|e| e.to_string()).collect();
        vec![Error::new(bytes.map_or(Location::file(file), |bytes| Location::within(source, bytes)), causes.join(": "))]
    };
    let module = naga::front::wgsl::parse_str(text).map_err(|error| fail(error.location(text), &error))?;
    let validate = |module: &naga::Module| {
        let validated = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module);
        validated.map_err(|error| fail(error.location(text), error.as_inner()))
    };
    let info = validate(&module)?;
    // Overridable constants take their defaults.
    let (mut module, mut info) =
        naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())
            .map_err(|error| fail(None, &error))?;
    // A file may hold only declarations, and a module without a function would look as if it had been cut short.
    if module.entry_points.is_empty() && module.functions.is_empty() {
        let mut empty = naga::Function::default();
        empty.body.push(naga::Statement::Return { value: None }, naga::Span::UNDEFINED);
        module.to_mut().functions.append(empty, naga::Span::UNDEFINED);
        info = Cow::Owned(validate(&module)?);
    }
    let options = spv::Options {
        lang_version: match target {
            Target::Vulkan10 => (1, 0),
            Target::Vulkan11 => (1, 3),
            Target::Vulkan12 => (1, 5),
            Target::Vulkan13 | Target::Vulkan14 => (1, 6),
        },
        flags: spv::Options::default().flags | spv::WriterFlags::DEBUG,
        debug_info: Some(spv::DebugInfo { source_code: text, file_name: file, language: spv::SourceLanguage::WGSL }),
        ..spv::Options::default()
    };
    spv::write_vec(&module, &info, &options, None).map_err(|error| fail(None, &error))
}
