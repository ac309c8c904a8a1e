//! Users' shaders on the device.
//!
//! They run in the renderer's own shaders, with one more descriptor set whose layout is the same for all of them. That
//! is sound for any [`Program`](shaderpact_build::Program) that `shaderpact_build` compiled: its hooks use nothing but
//! that set, read no further than the block's size, and were hardened. A program gets here only through
//! [`Shader::new`], or from the watcher, which compiles it itself.

mod pipelines;
mod sets;

use std::sync::OnceLock;

pub(super) use pipelines::{Linkage, UserPipelines};
pub(super) use sets::{PassSets, UserSets, textures_in};

use crate::generated::{Origin, Shader};

impl Shader {
    /// # Safety
    /// `program` must be what this version of `shaderpact_build` stored of a shader, compiled with this crate's headers.
    pub const unsafe fn new(origin: Origin, program: &'static [u8]) -> Self {
        Self { origin, bytes: program, program: OnceLock::new() }
    }
}

#[cfg(test)]
impl Shader {
    /// Compiles a shader as a build script would. `package` holds the folder.
    pub(crate) fn compile(package: &'static str, folder: &'static str, file: &'static str) -> &'static Self {
        let compiler = shaderpact_build::Compiler::new(format!("{package}/{folder}"), env!("SHADERPACT_INCLUDE"));
        let program = compiler.compile(file).unwrap_or_else(|error| panic!("{error}"));
        // SAFETY: it was just compiled.
        Box::leak(Box::new(unsafe { Self::new(Origin { package, folder, file }, program.to_bytes().leak()) }))
    }
}
