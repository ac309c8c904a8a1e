//! Users' shaders on the device.
//!
//! They are linked into the renderer's own shaders, and take one more descriptor set, which
//! `shaders/user_resources.glsl` declares. That is sound for any [`Program`](shaderpact_build::Program) that
//! `shaderpact_build` compiled: its hooks use nothing but that set, read no further than the block's size, and were
//! hardened. A program gets here only through [`Shader::new`], or from the watcher, which compiles it itself.

mod pipelines;
mod sets;

use std::sync::OnceLock;

pub(super) use pipelines::{UserPipelines, link};
pub(super) use sets::{PassSets, UserSets, textures_in};

use crate::generated::{Origin, Shader};

/// Declares a module that holds a module for each shader that `shaderpact_build::shaders` compiled in the build script.
///
/// Each has the constants and the block of its file, as `limits!` gives them, and a struct `Inputs` with a field for
/// the block, one for each texture and, if the file defines `displace`, one for its reach. `Inputs` converts into a
/// [`SurfaceShader`](crate::SurfaceShader) or a [`PassShader`](crate::PassShader), and nothing else makes those.
/// `docs/user-shaders.md` has a whole crate.
///
/// ```text
/// shaderpact_runtime::include_shaders!(mod shaders);
/// ```
#[macro_export]
macro_rules! include_shaders {
    ($(#[$attribute:meta])* $visibility:vis mod $name:ident) => {
        $(#[$attribute])*
        #[allow(dead_code, unused_imports)]
        $visibility mod $name {
            use $crate::generated as shaderpact_support;

            /// Private to this module, all of whose other code the build script wrote.
            const fn shaderpact_checked(
                origin: $crate::generated::Origin,
                program: &'static [u8],
            ) -> $crate::generated::Shader {
                // SAFETY: the generated code passes what `shaderpact_build` stored, and asserts that crate's version.
                unsafe { $crate::generated::Shader::new(origin, program) }
            }

            ::core::include!(::core::concat!(
                ::core::env!("OUT_DIR", "call `shaderpact_build::shaders` in this crate's build.rs"),
                "/shaderpact/shaders.rs"
            ));
        }
    };
}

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
