//! Turns sources into SPIR-V, in process and with line information.

#[cfg(feature = "glsl")]
mod glslang;
#[cfg(feature = "glsl")]
mod splice;
mod stage;
#[cfg(feature = "wgsl")]
mod wgsl;

pub(crate) use stage::Stage;

#[cfg(feature = "glsl")]
pub(crate) use splice::glsl;
#[cfg(feature = "wgsl")]
pub(crate) use wgsl::wgsl;

/// A module's words, or why there are none.
pub(crate) type Compilation = Result<Vec<u32>, Vec<crate::Error>>;

#[cfg(not(feature = "glsl"))]
pub(crate) fn glsl(
    preprocessed: &shaderpact_contract::Preprocessed,
    _: Stage,
    _: &[(String, String)],
    _: crate::config::Target,
) -> Compilation {
    missing_feature(&preprocessed.sources[0], "glsl")
}

#[cfg(not(feature = "wgsl"))]
pub(crate) fn wgsl(source: &shaderpact_contract::Source, _: crate::config::Target) -> Compilation {
    missing_feature(source, "wgsl")
}

#[cfg(not(all(feature = "glsl", feature = "wgsl")))]
fn missing_feature(source: &shaderpact_contract::Source, feature: &str) -> Compilation {
    let message = format!("cannot compile it: the guard was built without its `{feature}` feature");
    Err(vec![crate::Error::in_file(crate::tree::name_of(source), message)])
}
