//! The vertex streams: how a geometry is packed into them, and how a pipeline reads them.

use glam::{UVec2, Vec3, Vec4};

use crate::GeometryData;
use crate::contract::{VertexFrame, VertexPosition, VertexSurface};

/// The vertex input of a generated pipeline. Each of its inputs is the member of that name in its stream's struct.
macro_rules! input_of {
    ($pipeline:ident) => {
        $crate::vulkan::generated::vertex_input!(
            $pipeline,
            items: $crate::contract::DrawItem,
            positions: $crate::contract::VertexPosition,
            frames: $crate::contract::VertexFrame,
            surfaces: $crate::contract::VertexSurface,
        )
    };
}
pub(super) use input_of;

/// Returns a vertex's entry in a list, or zero if the list is empty.
pub(super) fn entry<T: Copy + Default>(list: &[T], vertex: usize) -> T {
    list.get(vertex).copied().unwrap_or_default()
}

pub(super) fn position(data: &GeometryData, vertex: usize) -> VertexPosition {
    VertexPosition { position: data.positions[vertex].into() }
}

/// Packs a vertex's tangent frame: its normal and its tangent.
pub(super) fn frame(data: &GeometryData, vertex: usize) -> VertexFrame {
    let tangent = entry(&data.tangents, vertex);
    pack_frame(
        entry(&data.normals, vertex).normalize_or_zero(),
        tangent.truncate().normalize_or_zero().extend(tangent.w),
    )
}

pub(super) fn pack_frame(normal: Vec3, tangent: Vec4) -> VertexFrame {
    let pack =
        |v: Vec4| -> UVec2 { bytemuck::cast(scaled_for_rounding(v, f32::from(i16::MAX)).map(|steps| steps as i16)) };
    VertexFrame { normal: pack(normal.extend(0.0)), tangent: pack(tangent) }
}

pub(super) fn surface(data: &GeometryData, vertex: usize) -> VertexSurface {
    let colour = data.colours.get(vertex).copied().unwrap_or(Vec4::ONE);
    let colour = bytemuck::cast(scaled_for_rounding(colour, f32::from(u16::MAX)).map(|steps| steps as u16));
    VertexSurface { uvs: bytemuck::cast(data.uvs.each_ref().map(|uvs| entry(uvs, vertex))), colour }
}

/// Scales and offsets values so that a cast, which truncates and saturates, rounds them to the nearest step.
fn scaled_for_rounding(fractions: Vec4, steps: f32) -> [f32; 4] {
    (fractions * steps + Vec4::splat(0.5).copysign(fractions)).to_array()
}
