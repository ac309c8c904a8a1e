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
use super::descriptors::Set;
use super::pipelines::{Graphics, Pipelines};
use super::streams::Attribute;
use super::targets::{DEPTH_FORMAT, Targets};
use super::textures::Textures;
use super::user::UserSets;
use crate::contract::CameraUBO;
use crate::gather::{Class, Classes, Programs, RasterState};
use crate::plan::Draw;
use crate::scene::ShaderId;
use crate::{Result, Settings, Topology};

/// What the passes after posing record with.
pub(super) struct Recorder<'a> {
    pub commands: &'a Commands,
    pub pipelines: &'a Pipelines,
    pub classes: &'a Classes,
    pub programs: &'a Programs,
    pub textures: &'a Textures,
    pub user_sets: &'a UserSets,
    pub targets: &'a Targets,
    pub settings: Settings,
}

/// How a pass draws one class.
#[derive(Clone, Copy, PartialEq)]
struct Style {
    pipeline: Graphics,
    cull: vk::CullModeFlags,
    textured: bool,
    /// The shader to link into the pipeline's modules, and the slot of its material.
    shader: Option<(ShaderId, u32)>,
}

impl Recorder<'_> {
    /// For both graphics and compute.
    pub fn bind(&self, set: Set) {
        for point in [vk::PipelineBindPoint::GRAPHICS, vk::PipelineBindPoint::COMPUTE] {
            self.pipelines.layouts.bind(self.commands.raw, point, set);
        }
    }

    /// Records draws, setting only the state that differs from the draw before.
    fn draw(&self, draws: &[Draw], style: impl Fn(&Class) -> Style) -> Result<()> {
        self.draw_styled(draws.iter().map(|draw| (draw, style(self.classes.get(draw.class)))))
    }

    fn draw_styled<'d>(&self, draws: impl Iterator<Item = (&'d Draw, Style)>) -> Result<()> {
        let (mut last_pipeline, mut last_faces, mut last_textures) = (None, None, None);
        for (Draw { class, piece, level, items }, Style { pipeline, cull, textured, shader }) in draws {
            let class = self.classes.get(*class);
            let (shader, material) = shader.unzip();
            if last_pipeline.replace((pipeline, shader)) != Some((pipeline, shader)) {
                match shader {
                    Some(shader) => {
                        self.pipelines.bind_linked(self.commands, pipeline, shader, self.programs.get(shader))?
                    }
                    None => self.pipelines.bind(self.commands, pipeline)?,
                }
            }
            if let Some(material) = material {
                self.user_sets.surfaces[&material].bind(self.commands, vk::PipelineBindPoint::GRAPHICS);
            }
            let faces = (cull, class.key.state.mirrored);
            if last_faces.replace(faces) != Some(faces) {
                self.commands.set_faces(faces.0, faces.1);
            }
            let textures = &class.key.textures;
            if textured && last_textures.replace(textures) != Some(textures) {
                self.pipelines.layouts.bind(
                    self.commands.raw,
                    vk::PipelineBindPoint::GRAPHICS,
                    self.textures.set(textures),
                );
            }
            let (indices, first_vertex) = (class.indices(*piece, *level), class.first_vertex as i32);
            let (count, instances) = (indices.len() as u32, items.len() as u32);
            // SAFETY: recording, in a render pass. A geometry's indices were checked against its vertices when it was
            // made, and all ranges come from the plan that filled the buffers.
            unsafe {
                self.commands.device().cmd_draw_indexed(
                    self.commands.raw,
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
}

fn own_culling(state: RasterState) -> vk::CullModeFlags {
    if state.double_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK }
}

/// The vertex stage and depth state of a camera's draw of a mesh with all its attributes.
fn textured_mesh(topology: Topology) -> Graphics {
    use Attribute::{Colour, Mesh, Normal, Position, Tangent, Uvs};
    Graphics {
        vertex: "mesh.vert#textured",
        fragment: None,
        attributes: &[Mesh, Position, Normal, Tangent, Uvs, Colour],
        topology: match topology {
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        },
        outputs: &[],
        depth_format: DEPTH_FORMAT,
        depth_write: true,
        depth_clamp: false,
        viewports: 1,
        constants: Default::default(),
    }
}

/// The same for a class, whose material may have a user's shader.
fn mesh_of(class: &Class) -> Graphics {
    let textured = textured_mesh(class.key.state.topology);
    if class.key.shader.is_some() { Graphics { vertex: "mesh.vert#user", ..textured } } else { textured }
}

fn area(min: glam::UVec2, size: glam::UVec2) -> vk::Rect2D {
    let offset = vk::Offset2D { x: min.x as i32, y: min.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
}

fn viewport(camera: &CameraUBO) -> vk::Rect2D {
    area(camera.origin.as_uvec2(), camera.size.as_uvec2())
}
