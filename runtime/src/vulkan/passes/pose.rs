//! Morphs and skins the meshes whose pose changed, into their own ranges of the vertex streams.

use std::collections::hash_map::Entry;

use ash::vk;
use glam::Vec4;
use gpu_allocator::MemoryLocation;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::contract::{self as c, InfluenceRecord, MorphUBO, RestVertex};
use crate::gather::{Classes, Mirror, Pose};
use crate::vulkan::commands::{BLOCK_ALIGNMENT, Commands};
use crate::vulkan::constants::Constants;
use crate::vulkan::descriptors::Write;
use crate::vulkan::memory::Buffer;
use crate::vulkan::meshes::MeshBuffers;
use crate::vulkan::pipelines::{Compute, Pipelines};
use crate::vulkan::streams::{self, entry};
use crate::vulkan::upload;
use crate::{Geometry, GeometryData, Result};

/// A geometry's rest vertices, morph offsets and joint influences.
struct Source {
    buffer: Buffer,
    parts: [vk::DescriptorBufferInfo; 3],
}

#[derive(Default)]
pub(in crate::vulkan) struct PoseSources(FxHashMap<Geometry, Source>);

impl PoseSources {
    pub fn upload(&mut self, commands: &mut Commands, classes: &Classes) -> Result<()> {
        if !classes.changed {
            return Ok(());
        }
        let posed = classes.in_order().filter(|(_, class)| class.key.vertices.1.is_some());
        let live: FxHashSet<_> = posed.map(|(_, class)| class.key.geometry()).collect();
        commands.retire(self.0.extract_if(|geometry, _| !live.contains(geometry)).collect::<Vec<_>>());
        for geometry in live {
            if let Entry::Vacant(place) = self.0.entry(geometry.clone()) {
                place.insert(Source::new(commands, geometry.data())?).fill(commands, geometry.data())?;
            }
        }
        Ok(())
    }

    pub fn record(
        &self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        buffers: &MeshBuffers,
        mirror: &Mirror,
    ) -> Result<()> {
        let deform = Compute { shader: "deform.comp", constants: Constants { group: [64, 1], ..Constants::default() } };
        for &slot in &mirror.reposed {
            let class = mirror.classes.get(mirror.placed[slot as usize].class);
            let Some(Pose { joints, morph_weights }) = mirror.tracked(slot).and_then(|mesh| mesh.shape.pose.as_deref())
            else {
                continue;
            };
            let (geometry, data) = (class.key.geometry(), class.key.geometry().data());
            let mut block = MorphUBO {
                target_count: morph_weights.len() as u32,
                vertex_count: data.positions.len() as u32,
                influence_sets: joints.as_ref().map_or(0, |_| data.influences.len() as u32),
                ..MorphUBO::default()
            };
            bytemuck::cast_slice_mut(&mut block.weights)[..morph_weights.len()].copy_from_slice(morph_weights);
            let joints = joints.as_ref().map_or(&[][..], |joints| &joints[..geometry.joint_count()]);

            let [_, position, frame, _] = streams::STRIDES.map(|stride| stride as u64);
            let (first, count) = (u64::from(class.first_vertex), u64::from(block.vertex_count));
            let [rest, offsets, influences] = self.0[geometry].parts;
            let writes = [
                Write::Block(MorphUBO::BINDING, commands.stage(&[block])?),
                Write::Block(c::SkinJoints::BINDING, commands.stage_start_of(joints, c::SkinJoints::SIZE)?),
                Write::Block(c::RestVertices::BINDING, rest),
                Write::Block(c::MorphOffsets::BINDING, offsets),
                Write::Block(c::JointInfluences::BINDING, influences),
                Write::Block(c::PosedPositions::BINDING, buffers.positions.span(first * position, count * position)),
                Write::Block(c::PosedFrames::BINDING, buffers.frames.span(first * frame, count * frame)),
            ];
            let set = commands.sets.allocate(&pipelines.layouts, c::DEFORM_SET)?;
            pipelines.layouts.bind(
                commands.raw,
                vk::PipelineBindPoint::COMPUTE,
                pipelines.layouts.write(set, &writes)?,
            );
            pipelines.dispatch(commands, deform, [block.vertex_count, 1])?;
        }
        Ok(())
    }
}

impl Source {
    fn new(commands: &Commands, data: &GeometryData) -> Result<Self> {
        let (vertex, influence) = (size_of::<RestVertex>(), size_of::<InfluenceRecord>());
        let sizes = [vertex, vertex * data.morph_targets.len(), influence * data.influences.len()];
        let [a, b, c] =
            sizes.map(|size| ((size * data.positions.len()).max(1) as u64).next_multiple_of(BLOCK_ALIGNMENT));
        let buffer = Buffer::new(&commands.context, a + b + c, MemoryLocation::GpuOnly)?;
        Ok(Self { parts: [buffer.span(0, a), buffer.span(a, b), buffer.span(a + b, c)], buffer })
    }

    fn fill(&self, commands: &mut Commands, data: &GeometryData) -> Result<()> {
        let (count, [rest, offsets, influences]) = (data.positions.len(), self.parts.map(|part| part.offset));
        let vertex = |position, frame| RestVertex { position, frame, ..RestVertex::default() };
        upload::write(commands, &self.buffer, rest, count, |at| vertex(data.positions[at], streams::frame(data, at)))?;
        upload::write(commands, &self.buffer, offsets, count * data.morph_targets.len(), |at| {
            let (target, at) = (&data.morph_targets[at / count], at % count);
            let [normal, tangent] =
                [&target.normals, &target.tangents].map(|list| entry(list, at) / c::MORPH_FRAME_RANGE);
            vertex(entry(&target.positions, at), streams::pack_frame(normal, Vec4::from((tangent, 0.0))))
        })?;
        upload::write(commands, &self.buffer, influences, count * data.influences.len(), |at| {
            let (set, at) = (&data.influences[at / count], at % count);
            InfluenceRecord { joints: set.joints[at].map(u32::from).into(), weights: set.weights[at] }
        })
    }
}
