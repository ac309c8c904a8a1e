//! Full-screen passes.

use super::PassShader;
use crate::non_exhaustive::NonExhaustive;
use crate::scene::sealed::Checked;
use crate::{Handle, RenderLayers, Result, Scene};

/// A user's function over each pixel of a camera's viewport, after blending and before bloom and tone mapping.
#[derive(Debug, Clone, PartialEq)]
pub struct Pass {
    /// The function, with its block and textures.
    pub shader: PassShader,
    /// Passes run in ascending order, and each reads the output of the one before. Those with equal values run in the
    /// order in which they were added.
    pub order: i32,
    /// It runs for each camera that shares one of these layers.
    pub layers: RenderLayers,
    /// A disabled pass does not run, and costs nothing.
    pub enabled: bool,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Pass {
    /// An enabled pass on layer 0.
    pub fn new(shader: impl Into<PassShader>) -> Self {
        Self {
            shader: shader.into(),
            order: 0,
            layers: RenderLayers::default(),
            enabled: true,
            _non_exhaustive: NonExhaustive,
        }
    }
}

impl Checked for Pass {
    fn check(&self, _: &Scene, _: Option<Handle<Self>>) -> Result<()> {
        Ok(())
    }
}

impl Scene {
    /// Returns the passes that run for a camera with these layers, in order.
    pub(crate) fn passes_for(&self, layers: &RenderLayers) -> Vec<PassShader> {
        let mut passes: Vec<_> =
            self.passes.iter().filter(|(_, it)| it.enabled && it.layers.intersects(layers)).collect();
        passes.sort_unstable_by_key(|&(handle, pass)| (pass.order, handle));
        passes.into_iter().map(|(_, pass)| pass.shader.clone()).collect()
    }
}
