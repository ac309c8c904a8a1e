//! Support for the code that [`include_shaders!`](crate::include_shaders) generates. It is not part of the API.

use std::any::TypeId;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use shaderpact_build::Program;
pub use shaderpact_macro::limits;

use super::Arguments;
pub use super::{PassShader, ShaderTexture, SurfaceShader};

/// Where a shader's source was when it was built.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    /// The crate's folder.
    pub package: &'static str,
    /// The folder that the build script named, relative to the crate's.
    pub folder: &'static str,
    /// The file, relative to that folder.
    pub file: &'static str,
}

/// One compiled shader. Its only constructor is unsafe, and is in `vulkan::user` with the code that relies on it.
pub struct Shader {
    pub(crate) origin: Origin,
    pub(crate) bytes: &'static [u8],
    pub(crate) program: OnceLock<Arc<Program>>,
}

impl Shader {
    /// Panics unless this is a surface shader that takes exactly this block and these textures.
    pub fn surface<const N: usize>(
        &'static self,
        block: impl Pod,
        textures: [ShaderTexture; N],
        reach: f32,
    ) -> SurfaceShader {
        SurfaceShader { arguments: self.arguments(false, block, textures.into()), reach }
    }

    /// Panics unless this is a pass that takes exactly this block and these textures.
    pub fn pass<const N: usize>(&'static self, block: impl Pod, textures: [ShaderTexture; N]) -> PassShader {
        PassShader { arguments: self.arguments(true, block, textures.into()) }
    }

    fn arguments<B: Pod>(&'static self, is_pass: bool, block: B, textures: Arc<[ShaderTexture]>) -> Arguments {
        let wanted = &self.program().interface;
        let size = wanted.block.as_ref().map_or(0, |block| block.size as usize);
        assert_eq!((is_pass, size_of::<B>(), textures.len()), (wanted.is_pass, size, wanted.textures.len()));
        let shader = ShaderId(self);
        let block = bytemuck::bytes_of(&block).into();
        Arguments { shader, block, block_type: TypeId::of::<B>(), textures }
    }

    /// Returns the program that the build script compiled, ignoring any reload.
    pub(crate) fn program(&self) -> &Arc<Program> {
        self.program.get_or_init(|| Arc::new(Program::from_bytes(self.bytes).expect("the build script stored it")))
    }
}

/// A shader's identity, which is its address.
#[derive(Clone, Copy)]
pub(crate) struct ShaderId(pub &'static Shader);

impl PartialEq for ShaderId {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ShaderId {}

impl Hash for ShaderId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for ShaderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.0.origin.folder, self.0.origin.file)
    }
}

/// Whether the renderer reads what this version of `shaderpact-build` writes.
pub const fn is_version(version: &str) -> bool {
    let mut given = version.as_bytes();
    let mut own = shaderpact_build::VERSION.as_bytes();
    while let ([a, given_rest @ ..], [b, own_rest @ ..]) = (given, own)
        && *a == *b
    {
        (given, own) = (given_rest, own_rest);
    }
    given.is_empty() && own.is_empty()
}
