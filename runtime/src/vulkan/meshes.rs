//! The device's copy of the meshes: vertices, indices and records.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::commands::Commands;
use super::context::Context;
use super::generated::gbuffer_textured::{FRAMES_BINDING, ITEMS_BINDING, POSITIONS_BINDING, SURFACES_BINDING};
use super::memory::Buffer;
use super::streams;
use super::upload;
use crate::contract::{VertexFrame, VertexPosition, VertexSurface};
use crate::gather::{GatheredScene, indices_of};
use crate::{Error, Result};

pub(super) const POSITION_STRIDE: u64 = size_of::<VertexPosition>() as u64;
pub(super) const FRAME_STRIDE: u64 = size_of::<VertexFrame>() as u64;
const SURFACE_STRIDE: u64 = size_of::<VertexSurface>() as u64;
const INDEX_STRIDE: u64 = size_of::<u32>() as u64;

pub(super) struct MeshBuffers {
    pub positions: Buffer,
    pub frames: Buffer,
    surfaces: Buffer,
    indices: Buffer,
    pub meshes: Buffer,
    pub materials: Buffer,
}

impl MeshBuffers {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let empty = || Buffer::new(context, 0, MemoryLocation::GpuOnly);
        Ok(Self {
            positions: empty()?,
            frames: empty()?,
            surfaces: empty()?,
            indices: empty()?,
            meshes: empty()?,
            materials: empty()?,
        })
    }

    pub fn upload(&mut self, commands: &mut Commands, gathered: &GatheredScene) -> Result<()> {
        let vertices = &gathered.classes.vertices.fresh;
        let indices = &gathered.classes.indices.fresh;
        let vertex_end = vertices.iter().map(|((geometry, _), first)| first + geometry.data().positions.len() as u64);
        let vertex_end = vertex_end.max().unwrap_or(0);
        let index_end = indices.iter().map(|(key, first)| first + indices_of(key).len() as u64).max().unwrap_or(0);
        // A draw names its first vertex and index in 32 bits.
        if vertex_end.max(index_end) > i32::MAX as u64 {
            return Err(Error::OutOfMemory);
        }
        upload::grow(commands, &mut self.positions, vertex_end * POSITION_STRIDE)?;
        upload::grow(commands, &mut self.frames, vertex_end * FRAME_STRIDE)?;
        upload::grow(commands, &mut self.surfaces, vertex_end * SURFACE_STRIDE)?;
        upload::grow(commands, &mut self.indices, index_end * INDEX_STRIDE)?;

        for ((geometry, posed_in), first) in vertices {
            let data = geometry.data();
            let count = data.positions.len();
            upload::write(commands, &self.surfaces, first * SURFACE_STRIDE, count, |vertex| {
                streams::surface(data, vertex)
            })?;
            // The pose pass writes these for a mesh that is out of its rest shape.
            if posed_in.is_none() {
                upload::write(commands, &self.positions, first * POSITION_STRIDE, count, |v| {
                    streams::position(data, v)
                })?;
                upload::write(commands, &self.frames, first * FRAME_STRIDE, count, |vertex| {
                    streams::frame(data, vertex)
                })?;
            }
        }
        for (key, first) in indices {
            let list = indices_of(key);
            upload::write(commands, &self.indices, first * INDEX_STRIDE, list.len(), |at| list[at])?;
        }
        upload::write_stale(commands, &mut self.meshes, &gathered.mesh_records)?;
        upload::write_stale(commands, &mut self.materials, &gathered.material_records)
    }

    pub fn bind(&self, commands: &Commands, items: vk::DescriptorBufferInfo) {
        // Every pipeline that reads a stream has it at the same binding.
        let streams = [
            (ITEMS_BINDING, items.buffer, items.offset),
            (POSITIONS_BINDING, *self.positions.raw, 0),
            (FRAMES_BINDING, *self.frames.raw, 0),
            (SURFACES_BINDING, *self.surfaces.raw, 0),
        ];
        // SAFETY: recording.
        unsafe {
            for (binding, buffer, offset) in streams {
                commands.device().cmd_bind_vertex_buffers(commands.raw, binding, &[buffer], &[offset]);
            }
            commands.device().cmd_bind_index_buffer(commands.raw, *self.indices.raw, 0, vk::IndexType::UINT32);
        }
    }
}
