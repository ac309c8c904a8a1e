//! The passes of a frame, each with the description of its pipelines.

pub(super) mod blend;
pub(super) mod filter;
pub(super) mod finish;
pub(super) mod gbuffer;
pub(super) mod lighting;
pub(super) mod pose;
pub(super) mod present;
pub(super) mod pyramid;
pub(super) mod shadow;
pub(super) mod user;

use ash::vk;

use super::commands::Commands;
use super::descriptors::PlainLayout;
use super::generated::{HasPush, HasSet, Set, layouts, sets};
use super::pipelines::{Pipelines, Shaders, State};
use super::targets::Targets;
use super::textures::Textures;
use super::user::UserSets;
use crate::contract::{self as c, CameraUBO};
use crate::gather::{Class, Classes, Programs, RasterState};
use crate::plan::Draw;
use crate::scene::ShaderId;
use crate::{DebugView, Result, Settings, Topology};

/// What every pass after the pose pass needs to record its commands.
pub(super) struct Recorder<'a> {
    pub commands: &'a Commands,
    pub pipelines: &'a Pipelines,
    pub classes: &'a Classes,
    pub programs: &'a Programs,
    pub textures: &'a Textures,
    pub user_sets: &'a UserSets,
    pub frame_set: Set<sets::Frame>,
    pub targets: &'a Targets,
    pub settings: Settings,
    /// Whether this draws the matte: the fraction of the background that shows through, in place of light.
    pub matte: bool,
}

/// The layout of a group of pipelines that draw meshes.
trait MeshLayout: PlainLayout + HasSet<sets::Material> + HasPush<()> + Copy {
    /// The same sets and one more, for the pipelines that users' functions are linked into.
    type ForUsers: PlainLayout + HasSet<sets::UserSurface> + Copy;
}

impl MeshLayout for layouts::Scene {
    type ForUsers = layouts::UserScene;
}

impl MeshLayout for layouts::Shadow {
    type ForUsers = layouts::UserShadow;
}

#[derive(Clone, Copy)]
enum MeshShaders<L: MeshLayout> {
    BuiltIn(Shaders<L>),
    /// Shaders into which a user's shader is linked.
    Linked(Shaders<L::ForUsers>, ShaderId),
}

impl<L: MeshLayout> PartialEq for MeshShaders<L> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::BuiltIn(ours), Self::BuiltIn(theirs)) => ours == theirs,
            (Self::Linked(ours, our_user), Self::Linked(theirs, their_user)) => {
                ours == theirs && our_user == their_user
            }
            _ => false,
        }
    }
}

/// The pipeline and dynamic state with which a pass draws one class.
#[derive(Clone, Copy)]
struct DrawState<L: MeshLayout> {
    shaders: MeshShaders<L>,
    state: State,
    cull: vk::CullModeFlags,
    textured: bool,
}

impl Recorder<'_> {
    /// Records draws, setting only the state that differs from the draw before.
    ///
    /// `sets` takes a material's descriptor set, and returns all the sets of the layout.
    fn draw<'d, L: MeshLayout>(
        &self,
        sets: impl Fn(Set<sets::Material>) -> L::Sets,
        draws: impl Iterator<Item = (&'d Draw, DrawState<L>)>,
    ) -> Result<()> {
        let Self { commands, pipelines, .. } = self;
        let layout = pipelines.layouts.get::<L>()?;
        let mut last_pipeline = None;
        let mut last_culling = None;
        let mut last_textures = None;
        for (Draw { class, piece, level, runs, items }, DrawState { shaders, state, cull, textured }) in draws {
            let class = self.classes.get(*class);
            if last_pipeline != Some((shaders, state)) {
                last_pipeline = Some((shaders, state));
                match &shaders {
                    MeshShaders::BuiltIn(own) => pipelines.bind(commands, own, state)?,
                    MeshShaders::Linked(linked, shader) => {
                        pipelines.bind_linked::<L, _>(commands, linked, state, *shader, self.programs.get(*shader))?;
                    }
                }
            }
            let mirrored = class.key.state.mirrored;
            if last_culling.replace((cull, mirrored)) != Some((cull, mirrored)) {
                commands.set_culling(cull, mirrored);
            }
            let textures = &class.key.textures;
            if last_textures.is_none() || textured && last_textures != Some(textures) {
                let set = self.textures.set(textures);
                match last_textures.replace(textures) {
                    None => layout.bind_all(commands, vk::PipelineBindPoint::GRAPHICS, sets(set), &()),
                    Some(_) => layout.bind_set(commands, set),
                }
            }
            if let (MeshShaders::Linked(..), Some((_, material))) = (shaders, class.key.shader) {
                pipelines.layouts.get::<L::ForUsers>()?.bind_set(commands, self.user_sets.surfaces[&material]);
            }
            let indices = class.indices_in_runs(*piece, *level, runs.clone());
            let first_vertex = class.first_vertex as i32;
            let count = indices.len() as u32;
            let instances = items.len() as u32;
            // SAFETY: recording, in a render pass. A geometry's indices were checked against its vertices when it was
            // made, and all ranges come from the plan that filled the buffers.
            unsafe {
                commands.device().cmd_draw_indexed(
                    commands.raw,
                    count,
                    instances,
                    indices.start,
                    first_vertex,
                    items.start,
                )
            };
        }
        Ok(())
    }

    /// Pairs each draw with the state for its class.
    fn with_states<'d, L: MeshLayout>(
        &'d self,
        draws: &'d [Draw],
        draw_state: impl Fn(&Class) -> DrawState<L> + 'd,
    ) -> impl Iterator<Item = (&'d Draw, DrawState<L>)> {
        draws.iter().map(move |draw| (draw, draw_state(self.classes.get(draw.class))))
    }

    /// Records draws with a camera's descriptor set.
    fn draw_for<'d>(
        &self,
        camera: Set<sets::Camera>,
        draws: impl Iterator<Item = (&'d Draw, DrawState<layouts::Scene>)>,
    ) -> Result<()> {
        self.draw(|material| (self.frame_set, material, camera), draws)
    }
}

fn cull_mode(state: RasterState) -> vk::CullModeFlags {
    if state.double_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK }
}

/// Returns the fixed-function state of a camera's opaque draws.
fn mesh_state(topology: Topology) -> State {
    let topology = match topology {
        Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        Topology::Points => vk::PrimitiveTopology::POINT_LIST,
    };
    State { topology, ..State::OPAQUE }
}

/// Returns the value of the specialization constant `DEBUG_VIEW`.
fn debug_view(settings: &Settings) -> i32 {
    match settings.debug_view {
        None => c::DEBUG_NONE,
        Some(DebugView::RawDepth) => c::DEBUG_RAW_DEPTH,
        Some(DebugView::Cascades) => c::DEBUG_CASCADES,
        Some(DebugView::ShadowVisibility) => c::DEBUG_SHADOW_VISIBILITY,
        Some(DebugView::Normals) => c::DEBUG_NORMALS,
        Some(DebugView::Ssao) => c::DEBUG_SSAO,
    }
}

pub(super) fn area(min: glam::UVec2, size: glam::UVec2) -> vk::Rect2D {
    let offset = vk::Offset2D { x: min.x as i32, y: min.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
}

fn viewport(camera: &CameraUBO) -> vk::Rect2D {
    area(camera.origin.as_uvec2(), camera.size.as_uvec2())
}
