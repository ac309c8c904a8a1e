//! Builds each pipeline from its generated description, when a frame first needs it.

mod graphics;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use rustc_hash::FxHashMap;
use shaderpact_build::Program as UserProgram;

pub(super) use self::graphics::{GraphicsKey, Shaders, State, shaders};
use super::commands::Commands;
use super::context::{Context, Owned};
use super::descriptors::{Layouts, PlainLayout};
use super::generated::{self, ComputePipeline, HasPush, Pipeline, PipelineLayout, Stage};
use super::user::{UserPipelines, link};
use crate::Result;

/// The largest size of one pipeline's specialization data.
const CONSTANT_BYTES: usize = 32;

/// A generated pipeline and the values of its specialization constants, with its type erased.
#[derive(Clone, Copy)]
pub(super) struct Program {
    name: &'static str,
    stages: &'static [Stage],
    constants: [u8; CONSTANT_BYTES],
}

impl Program {
    fn of<P: Pipeline>(pipeline: P) -> Self {
        const { assert!(size_of::<P::Data>() <= CONSTANT_BYTES, "raise CONSTANT_BYTES") };
        let mut constants = [0; CONSTANT_BYTES];
        constants[..size_of::<P::Data>()].copy_from_slice(pipeline.specialization_data().as_ref());
        Self { name: P::NAME, stages: P::STAGES, constants }
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.constants) == (other.name, other.constants)
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name, self.constants).hash(state);
    }
}

pub(super) struct Pipelines {
    graphics: RefCell<FxHashMap<GraphicsKey, Owned<vk::Pipeline>>>,
    compute: RefCell<FxHashMap<Program, Owned<vk::Pipeline>>>,
    /// Reloaded modules, which replace the built-in ones of the same names.
    replaced: Vec<(String, Vec<u32>)>,
    pub user: UserPipelines,
    pub layouts: Layouts,
    context: Arc<Context>,
}

impl Pipelines {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            graphics: RefCell::default(),
            compute: RefCell::default(),
            replaced: Vec::new(),
            user: UserPipelines::default(),
            layouts: Layouts::new(context),
            context: context.clone(),
        }
    }

    #[cfg(feature = "watch")]
    pub fn with_shaders(context: &Arc<Context>, shaders: super::CheckedShaders) -> Self {
        Self { replaced: shaders.into_modules(), ..Self::new(context) }
    }

    /// Binds a pipeline for the render pass that is being recorded.
    pub fn bind<L: PlainLayout>(&self, commands: &Commands, shaders: &Shaders<L>, state: State) -> Result<()> {
        let key = shaders.key(state, &commands.attachments())?;
        commands.bind_graphics(cached(&self.graphics, key, || self.build_graphics(shaders, &key, None))?);
        Ok(())
    }

    /// Dispatches enough workgroups for this many threads in X and Y, up to the 65,535 that every device allows.
    pub fn dispatch<P, B>(
        &self,
        commands: &Commands,
        pipeline: P,
        sets: <P::Layout as PipelineLayout>::Sets,
        push: &B,
        threads: [u32; 2],
    ) -> Result<()>
    where
        P: ComputePipeline<Layout: PlainLayout + HasPush<B>>,
        B: bytemuck::Pod,
    {
        let raw = cached(&self.compute, Program::of(pipeline), || self.build_compute(pipeline, None))?;
        self.layouts.get::<P::Layout>()?.bind_all(commands, vk::PipelineBindPoint::COMPUTE, sets, push);
        // SAFETY: it was built from this description, and all the sets and constants of its layout were just bound.
        unsafe { dispatch(commands, raw, pipeline, threads) };
        Ok(())
    }

    pub fn build_compute<P>(&self, pipeline: P, user: Option<&UserProgram>) -> Result<Owned<vk::Pipeline>>
    where
        P: ComputePipeline<Layout: PlainLayout>,
    {
        let layout = self.layouts.get::<P::Layout>()?.raw();
        self.build(Program::of(pipeline), user, |stages| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            // SAFETY: the layout suits the stage.
            single_pipeline(unsafe {
                self.context.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            })
        })
    }

    pub fn build_graphics<L: PlainLayout>(
        &self,
        shaders: &Shaders<L>,
        key: &GraphicsKey,
        user: Option<&UserProgram>,
    ) -> Result<Owned<vk::Pipeline>> {
        let layout = self.layouts.get::<L>()?.raw();
        // SAFETY: the stages are the program's, and the layout suits them.
        self.build(key.program, user, |stages| unsafe { shaders.create(&self.context.device, key, stages, layout) })
    }

    fn build(
        &self,
        program: Program,
        user: Option<&UserProgram>,
        create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo]) -> VkResult<vk::Pipeline>,
    ) -> Result<Owned<vk::Pipeline>> {
        let mut code: FxHashMap<&str, Cow<[u32]>> = FxHashMap::default();
        for &Stage { stage, module, .. } in program.stages {
            let replaced = self.replaced.iter().find(|(name, _)| name == module.name);
            let words = replaced.map_or_else(|| super::linked::words(module), |(_, words)| words);
            code.insert(module.name, user.map_or(Ok(words.into()), |user| link(user, stage, words))?);
        }
        let words = |module: &generated::Module| &*code[module.name];
        // SAFETY: each module is the compiler's output, and the guard has checked it against what the renderer
        // supplies.
        self.context.own(unsafe {
            generated::with_stages(&self.context.device, program.stages, &program.constants, words, create)
        })
    }
}

/// # Safety
/// `raw` must have been built from `pipeline`, and all that its shader uses must be bound.
pub(super) unsafe fn dispatch(
    commands: &Commands,
    raw: vk::Pipeline,
    pipeline: impl ComputePipeline,
    threads: [u32; 2],
) {
    let [x, y, _] = pipeline.groups_for([threads[0], threads[1], 1]).map(|groups| groups.min(u16::MAX.into()));
    // SAFETY: recording, and the caller's promise.
    unsafe {
        commands.device().cmd_bind_pipeline(commands.raw, vk::PipelineBindPoint::COMPUTE, raw);
        commands.device().cmd_dispatch(commands.raw, x, y, 1);
    }
}

fn single_pipeline(made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> VkResult<vk::Pipeline> {
    made.map(|pipelines| pipelines[0]).map_err(|(_, cause)| cause)
}

pub(super) fn cached<K: Eq + Hash>(
    cache: &RefCell<FxHashMap<K, Owned<vk::Pipeline>>>,
    key: K,
    build: impl FnOnce() -> Result<Owned<vk::Pipeline>>,
) -> Result<vk::Pipeline> {
    Ok(match cache.borrow_mut().entry(key) {
        Entry::Occupied(entry) => **entry.get(),
        Entry::Vacant(entry) => **entry.insert(build()?),
    })
}
