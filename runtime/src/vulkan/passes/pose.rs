//! Morphs and skins the meshes that the plan names, into their own ranges of the vertex streams.

use std::collections::hash_map::Entry;

use ash::vk;
use gpu_allocator::MemoryLocation;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::contract::{self as c, InfluenceRecord, MorphOffset, MorphUBO, RestVertex};
use crate::gather::{Classes, GatheredScene, Pose};
use crate::scene::Handedness;
use crate::vulkan::commands::{BLOCK_ALIGNMENT, Commands};
use crate::vulkan::descriptors::storage;
use crate::vulkan::generated::deform;
use crate::vulkan::memory::Buffer;
use crate::vulkan::meshes::{FRAME_STRIDE, MeshBuffers, POSITION_STRIDE};
use crate::vulkan::pipelines::Pipelines;
use crate::vulkan::streams::{self, entry};
use crate::vulkan::upload;
use crate::{Geometry, GeometryData, Result};

/// A geometry's rest vertices, morph offsets and joint influences.
struct Source {
    buffer: Buffer,
    rest_vertices: vk::DescriptorBufferInfo,
    morph_offsets: vk::DescriptorBufferInfo,
    influences: vk::DescriptorBufferInfo,
    /// Where each morph target's offsets start, and then where the last one's end.
    first_offsets: Vec<usize>,
}

#[derive(Default)]
pub(in crate::vulkan) struct PoseSources(FxHashMap<Geometry, Source>);

impl PoseSources {
    #[expect(clippy::mutable_key_type, reason = "a geometry hashes by its serial number alone")]
    pub fn upload(&mut self, commands: &mut Commands, classes: &Classes) -> Result<()> {
        if !classes.changed {
            return Ok(());
        }
        let posed = classes.in_order().filter(|(_, class)| class.key.vertices.1.is_some());
        let live: FxHashSet<_> = posed.map(|(_, class)| class.key.geometry()).collect();
        commands.retire(self.0.extract_if(|geometry, _| !live.contains(geometry)).collect::<Vec<_>>());
        for geometry in live {
            if let Entry::Vacant(place) = self.0.entry(geometry.clone()) {
                place.insert(Source::new(commands, geometry.data())?).upload(commands, geometry.data())?;
            }
        }
        Ok(())
    }

    pub fn record(
        &self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        buffers: &MeshBuffers,
        gathered: &GatheredScene,
        slots: &[u32],
    ) -> Result<()> {
        for &slot in slots {
            let class = gathered.classes.get(gathered.cull_data[slot as usize].class);
            let Some(Pose { joints, morph_weights }) = gathered.mesh(slot).and_then(|mesh| mesh.shape.pose.as_deref())
            else {
                continue;
            };
            let geometry = class.key.geometry();
            let source = &self.0[geometry];
            let joints = joints.as_ref().map_or(&[][..], |joints| &joints[..geometry.joint_count()]);
            let block = source.block(geometry, joints, morph_weights);

            let first = u64::from(class.first_vertex);
            let count = u64::from(block.vertex_count);
            let positions = buffers.positions.span(first * POSITION_STRIDE, count * POSITION_STRIDE);
            let frames = buffers.frames.span(first * FRAME_STRIDE, count * FRAME_STRIDE);
            let blocks = deform::Set3 {
                pose: commands.stage_uniform(&block)?,
                skin_joints: commands.stage_storage::<c::SkinJoints, _>(joints)?,
                rest_vertices: storage::<c::RestVertices>(&commands.context, source.rest_vertices)?,
                morph_offsets: storage::<c::MorphOffsets>(&commands.context, source.morph_offsets)?,
                joint_influences: storage::<c::JointInfluences>(&commands.context, source.influences)?,
                posed_positions: storage::<c::PosedPositions>(&commands.context, positions)?,
                posed_frames: storage::<c::PosedFrames>(&commands.context, frames)?,
            };
            let sets = (commands.sets.create(&blocks)?,);
            pipelines.dispatch(commands, deform::Pipeline, sets, &(), [block.vertex_count, 1])?;
        }
        Ok(())
    }
}

impl Source {
    fn new(commands: &Commands, data: &GeometryData) -> Result<Self> {
        let mut first_offsets = vec![0];
        let mut offset_count = 0;
        for target in &data.morph_targets {
            offset_count += target.entry_count();
            first_offsets.push(offset_count);
        }
        let aligned = |bytes: usize| (bytes.max(1) as u64).next_multiple_of(BLOCK_ALIGNMENT);
        let rest_bytes = aligned(size_of::<RestVertex>() * data.positions.len());
        let morph_bytes = aligned(size_of::<MorphOffset>() * offset_count);
        let influence_bytes = aligned(size_of::<InfluenceRecord>() * data.positions.len() * data.influences.len());
        let buffer =
            Buffer::new(&commands.context, rest_bytes + morph_bytes + influence_bytes, MemoryLocation::GpuOnly)?;
        Ok(Self {
            rest_vertices: buffer.span(0, rest_bytes),
            morph_offsets: buffer.span(rest_bytes, morph_bytes),
            influences: buffer.span(rest_bytes + morph_bytes, influence_bytes),
            buffer,
            first_offsets,
        })
    }

    /// Returns the uniform block for one pose. `joints` is empty for a mesh without a skin.
    fn block(&self, geometry: &Geometry, joints: &[glam::Mat4], morph_weights: &[f32]) -> MorphUBO {
        let data = geometry.data();
        let mut block = MorphUBO {
            vertex_count: data.positions.len() as u32,
            influence_sets: if joints.is_empty() { 0 } else { data.influences.len() as u32 },
            mixed_handedness: (geometry.handedness(joints) == Handedness::Mixed).into(),
            ..MorphUBO::default()
        };
        let targets = morph_weights.iter().zip(self.first_offsets.windows(2));
        let active = targets.filter(|&(&weight, ends)| weight != 0.0 && ends[0] < ends[1]);
        for (index, (&weight, ends)) in active.enumerate() {
            bytemuck::cast_slice_mut(&mut block.weights)[index] = weight;
            bytemuck::cast_slice_mut(&mut block.first_offsets)[index] = ends[0] as u32;
            bytemuck::cast_slice_mut(&mut block.offset_counts)[index] = (ends[1] - ends[0]) as u32;
            block.target_count += 1;
        }
        block
    }

    fn upload(&self, commands: &mut Commands, data: &GeometryData) -> Result<()> {
        let count = data.positions.len();
        upload::write(commands, &self.buffer, self.rest_vertices.offset, count, |at| RestVertex {
            position: data.positions[at],
            frame: streams::frame(data, at),
            ..RestVertex::default()
        })?;
        for (target, first) in data.morph_targets.iter().zip(&self.first_offsets) {
            let start = self.morph_offsets.offset + (first * size_of::<MorphOffset>()) as u64;
            upload::write(commands, &self.buffer, start, target.entry_count(), |at| {
                let [normal, tangent] =
                    [&target.normals, &target.tangents].map(|list| entry(list, at) / c::MORPH_FRAME_RANGE);
                MorphOffset {
                    position: entry(&target.positions, at),
                    vertex: target.vertex_of(at) as u32,
                    frame: streams::pack_frame(normal, tangent.extend(0.0)),
                }
            })?;
        }
        upload::write(commands, &self.buffer, self.influences.offset, count * data.influences.len(), |at| {
            let set = &data.influences[at / count];
            let vertex = at % count;
            InfluenceRecord { joints: set.joints[vertex].map(u32::from).into(), weights: set.weights[vertex] }
        })
    }
}
