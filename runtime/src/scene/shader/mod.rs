//! A crate's own shaders, with the values that they are given.

pub mod generated;
mod pass;

use std::any::{TypeId, type_name};
use std::sync::Arc;

use bytemuck::Pod;
pub use pass::Pass;

use self::generated::ShaderId;
use super::{Handle, Material, Object, Sampler, Scene, Texture, check_amounts};
use crate::{Aabb, Error, Result};

/// A texture for a user's shader, which reads it at coordinates of its own.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ShaderTexture {
    /// The image.
    pub texture: Texture,
    /// How it is filtered.
    pub sampler: Sampler,
    /// Whether its colours are decoded from sRGB. Alpha never is.
    pub srgb: bool,
}

impl ShaderTexture {
    /// A picture in sRGB, which the shader reads as linear colours.
    pub fn colour(texture: Texture) -> Self {
        Self { texture, sampler: Sampler::default(), srgb: true }
    }

    /// Data such as noise or heights, which the shader reads without sRGB decoding: 255 is 1.
    pub fn data(texture: Texture) -> Self {
        Self { srgb: false, ..Self::colour(texture) }
    }

    /// Replaces the sampler.
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }
}

/// A shader with its block and its textures. Declared public only because the sealed [`Shaded`] trait mentions it.
#[derive(Debug, Clone, PartialEq)]
pub struct Arguments {
    pub(crate) shader: ShaderId,
    /// The block's bytes, exactly as many as the shader declares.
    pub(crate) block: Arc<[u8]>,
    block_type: TypeId,
    pub(crate) textures: Arc<[ShaderTexture]>,
}

impl Arguments {
    fn block<B: Pod>(&self) -> Result<B> {
        if self.block_type != TypeId::of::<B>() {
            return Err(Error::Invalid(format!("`{}` is not the block of {:?}", type_name::<B>(), self.shader)));
        }
        Ok(bytemuck::pod_read_unaligned(&self.block))
    }
}

/// A crate's own `surface` and `displace` functions with their inputs, for [`Material::shader`].
///
/// It is made from the `Inputs` of a module of [`include_shaders!`](crate::include_shaders).
#[derive(Debug, Clone, PartialEq)]
pub struct SurfaceShader {
    pub(crate) arguments: Arguments,
    reach: f32,
}

impl SurfaceShader {
    /// How far a vertex may move, in the geometry's own units. It is 0 for a shader without `displace`.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    pub(super) fn check(&self) -> Result<()> {
        check_amounts("a shader's reach", &[self.reach])
    }
}

/// Grows bounds by the distance that a shader may displace a vertex.
pub(crate) fn within_reach(bounds: Aabb, reach: f32) -> Aabb {
    Aabb { min: bounds.min - reach, max: bounds.max + reach }
}

/// A crate's own `pass` function with its inputs, for a [`Pass`].
///
/// It is made from the `Inputs` of a module of [`include_shaders!`](crate::include_shaders).
#[derive(Debug, Clone, PartialEq)]
pub struct PassShader {
    pub(crate) arguments: Arguments,
}

/// What may have a user's shader: a [`Material`] or a [`Pass`].
pub trait Shaded: Object + sealed::HasArguments {}

impl Shaded for Material {}
impl Shaded for Pass {}

mod sealed {
    use super::{Arguments, Material, Pass};

    pub trait HasArguments {
        fn arguments(&mut self) -> Option<&mut Arguments>;
    }

    impl HasArguments for Material {
        fn arguments(&mut self) -> Option<&mut Arguments> {
            self.shader.as_mut().map(|shader| &mut shader.arguments)
        }
    }

    impl HasArguments for Pass {
        fn arguments(&mut self) -> Option<&mut Arguments> {
            Some(&mut self.shader.arguments)
        }
    }
}

impl Scene {
    /// The uniform block of a material's or a pass's shader. It fails unless `B` is that shader's own struct.
    pub fn block<B: Pod>(&self, handle: Handle<impl Shaded>) -> Result<B> {
        arguments_of(&mut self.get(handle)?.clone())?.block()
    }

    /// Changes that [block](Self::block). Shadows are redrawn only if a member that they depend on has changed.
    pub fn edit_block<B: Pod>(&mut self, handle: Handle<impl Shaded>, change: impl FnOnce(&mut B)) -> Result<()> {
        let mut object = self.get(handle)?.clone();
        let arguments = arguments_of(&mut object)?;
        let mut block = arguments.block()?;
        change(&mut block);
        arguments.block = bytemuck::bytes_of(&block).into();
        self.set(handle, object)
    }
}

fn arguments_of(object: &mut impl Shaded) -> Result<&mut Arguments> {
    object.arguments().ok_or_else(|| Error::Invalid("this material has no shader, and so no block".into()))
}
