//! The renderer's SPIR-V. The build script puts it in a separate object file, so that editing a shader does not make
//! rustc optimise this crate again.

const MODULE_NAMES: &[&str] = include!(concat!(env!("OUT_DIR"), "/module_names.rs"));

unsafe extern "C" {
    /// The words of each module in turn, followed by the description of what the renderer supplies to them.
    static SHADERPACT_BYTES: [u32; 0];
    /// The byte offset of each of those parts, followed by the total length.
    safe static SHADERPACT_BOUNDS: [usize; MODULE_NAMES.len() + 2];
}

fn part(index: usize) -> &'static [u8] {
    let start = SHADERPACT_BOUNDS[index];
    let length = SHADERPACT_BOUNDS[index + 1] - start;
    // SAFETY: the build script wrote these bounds with the bytes, which never change.
    unsafe { std::slice::from_raw_parts((&raw const SHADERPACT_BYTES).cast::<u8>().add(start), length) }
}

/// The SPIR-V of a generated module.
pub(super) fn words(module: &super::generated::Module) -> &'static [u32] {
    let index = MODULE_NAMES.iter().position(|&name| name == module.name);
    bytemuck::cast_slice(part(index.expect("the names come from the same description")))
}

/// The description of what the renderer supplies to its pipelines. The guard checks edited shaders against it.
#[cfg(feature = "watch")]
pub(super) fn supplies() -> &'static [u8] {
    part(MODULE_NAMES.len())
}
