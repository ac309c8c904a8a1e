//! The pipelines that users' functions are linked into.

use std::borrow::Cow;
use std::cell::RefCell;

use ash::vk;
use rustc_hash::FxHashMap;
use shaderpact_build::{Hook, Program};

use crate::scene::ShaderId;
use crate::vulkan::commands::Commands;
use crate::vulkan::context::Owned;
use crate::vulkan::descriptors::PlainLayout;
use crate::vulkan::generated::{DescriptorSet, PipelineLayout, Set, layouts, pass, sets};
use crate::vulkan::pipelines::{GraphicsKey, Pipelines, Shaders, State, cached, dispatch};
use crate::{Error, Result};

/// One of the renderer's modules, with the user's function for that stage linked in if the program has one.
pub(in crate::vulkan) fn link<'w>(
    program: &Program,
    stage: vk::ShaderStageFlags,
    words: &'w [u32],
) -> Result<Cow<'w, [u32]>> {
    let hook = match stage {
        vk::ShaderStageFlags::VERTEX => Hook::Displace,
        vk::ShaderStageFlags::FRAGMENT => Hook::Surface,
        _ => Hook::Pass,
    };
    let Some(function) = program.hooks.get(&hook) else { return Ok(words.into()) };
    shaderpact_build::link(words, function).map(Cow::from).map_err(|cause| Error::Unsupported(cause.to_string()))
}

#[derive(Default)]
pub(in crate::vulkan) struct UserPipelines {
    graphics: RefCell<FxHashMap<(GraphicsKey, ShaderId), Owned<vk::Pipeline>>>,
    compute: RefCell<FxHashMap<ShaderId, Owned<vk::Pipeline>>>,
}

impl UserPipelines {
    /// Drops the pipelines of a shader whose program has changed. No frame may be pending.
    #[cfg(feature = "watch")]
    pub fn forget(&mut self, shader: ShaderId) {
        self.graphics.get_mut().retain(|(_, other), _| *other != shader);
        self.compute.get_mut().remove(&shader);
    }
}

/// Whether the sets of `Bound` and a user's set are all that the layout `L` needs.
///
/// Push constants are ruled out because they would make the two layouts incompatible.
const fn adds_only_user_set<Bound: PipelineLayout, L: PipelineLayout>() -> bool {
    let mut number = Bound::SETS.len();
    while number < L::SETS.len() {
        if number != sets::UserSurface::LAYOUT.number as usize && !L::SETS[number].bindings.is_empty() {
            return false;
        }
        number += 1;
    }
    Bound::PUSH_RANGES.is_empty() && L::PUSH_RANGES.is_empty()
}

impl Pipelines {
    /// Binds a pipeline with a user's functions linked in. The pass binds the sets of `Bound`, and the user's set.
    pub fn bind_linked<Bound: PlainLayout, L: PlainLayout>(
        &self,
        commands: &Commands,
        shaders: &Shaders<L>,
        state: State,
        shader: ShaderId,
        program: &Program,
    ) -> Result<()> {
        const { assert!(adds_only_user_set::<Bound, L>()) };
        let key = shaders.key(state, &commands.attachments())?;
        let build = || self.build_graphics(shaders, &key, Some(program));
        commands.bind_graphics(cached(&self.user.graphics, (key, shader), build)?);
        Ok(())
    }

    /// Runs a user's pass with a thread for each pixel.
    pub fn dispatch_linked(
        &self,
        commands: &Commands,
        shader: ShaderId,
        program: &Program,
        set: Set<sets::UserPass>,
        pixels: [u32; 2],
    ) -> Result<()> {
        let raw = cached(&self.user.compute, shader, || self.build_compute(pass::Pipeline, Some(program)))?;
        self.layouts.get::<layouts::UserPass>()?.bind_all(commands, vk::PipelineBindPoint::COMPUTE, (set,), &());
        // SAFETY: the pipeline was built from this description, and everything in its layout was just supplied.
        unsafe { dispatch(commands, raw, pass::Pipeline, pixels) };
        Ok(())
    }
}
