//! Compiles WGSL with naga.

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use shaderpact_contract::Source;

use crate::config::Target;
use crate::paths::name_of;
use crate::read::Compilation;
use crate::{Error, Location};

/// Compiles every entry point of the file into one module.
pub(crate) fn compile(source: &Source, target: Target) -> Compilation {
    let (file, text) = (name_of(source), source.text());
    let fail = |place: Option<naga::SourceLocation>, error: &dyn std::error::Error| {
        let bytes = place.map(|place| place.offset as usize..(place.offset + place.length) as usize);
        let causes: Vec<String> =
            std::iter::successors(Some(error), |error| error.source()).map(|e| e.to_string()).collect();
        vec![Error::new(bytes.map_or(Location::file(file), |bytes| Location::within(source, bytes)), causes.join(": "))]
    };
    let module = naga::front::wgsl::parse_str(text).map_err(|error| fail(error.location(text), &error))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| fail(error.location(text), error.as_inner()))?;
    // Overridable constants take their defaults.
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())
        .map_err(|error| fail(None, &error))?;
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
