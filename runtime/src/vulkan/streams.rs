//! The vertex streams: how a geometry is packed into them, and how a pipeline reads them.

use std::mem::offset_of;

use ash::vk;
use glam::{UVec2, Vec3, Vec4};

use crate::GeometryData;
use crate::contract::{self as c, DrawItem, VertexFrame, VertexPosition, VertexSurface};

/// In the order of their vertex bindings. The first advances by instance.
pub(super) const STRIDES: [usize; 4] =
    [size_of::<DrawItem>(), size_of::<VertexPosition>(), size_of::<VertexFrame>(), size_of::<VertexSurface>()];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Attribute {
    Mesh,
    Job,
    Position,
    Normal,
    Tangent,
    Uvs,
    Colour,
}

pub(super) fn describe(
    attributes: &[Attribute],
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    use vk::Format;
    let attribute = |attribute: &Attribute| {
        let (location, binding, format, offset) = match attribute {
            Attribute::Mesh => (c::MESH_LOCATION, 0, Format::R32_UINT, offset_of!(DrawItem, mesh)),
            Attribute::Job => (c::JOB_LOCATION, 0, Format::R32_UINT, offset_of!(DrawItem, job)),
            Attribute::Position => (c::POSITION_LOCATION, 1, Format::R32G32B32_SFLOAT, offset_of!(VertexPosition, x)),
            Attribute::Normal => (c::NORMAL_LOCATION, 2, Format::R16G16B16A16_SNORM, offset_of!(VertexFrame, normal)),
            Attribute::Tangent => {
                (c::TANGENT_LOCATION, 2, Format::R16G16B16A16_SNORM, offset_of!(VertexFrame, tangent))
            }
            Attribute::Uvs => (c::UV_LOCATION, 3, Format::R32G32B32A32_SFLOAT, offset_of!(VertexSurface, uv)),
            Attribute::Colour => (c::COLOUR_LOCATION, 3, Format::R16G16B16A16_UNORM, offset_of!(VertexSurface, colour)),
        };
        vk::VertexInputAttributeDescription { location: location as u32, binding, format, offset: offset as u32 }
    };
    let attributes: Vec<_> = attributes.iter().map(attribute).collect();
    let used = (0..STRIDES.len() as u32).filter(|&binding| attributes.iter().any(|a| a.binding == binding));
    let bindings = used.map(|binding| vk::VertexInputBindingDescription {
        binding,
        stride: STRIDES[binding as usize] as u32,
        input_rate: if binding == 0 { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX },
    });
    (bindings.collect(), attributes)
}

/// A vertex's entry in a list that may be empty.
pub(super) fn entry<T: Copy + Default>(list: &[T], vertex: usize) -> T {
    list.get(vertex).copied().unwrap_or_default()
}

pub(super) fn position(data: &GeometryData, vertex: usize) -> VertexPosition {
    let Vec3 { x, y, z } = data.positions[vertex];
    VertexPosition { x, y, z }
}

pub(super) fn frame(data: &GeometryData, vertex: usize) -> VertexFrame {
    let tangent = entry(&data.tangents, vertex);
    pack_frame(
        entry(&data.normals, vertex).normalize_or_zero(),
        tangent.truncate().normalize_or_zero().extend(tangent.w),
    )
}

pub(super) fn pack_frame(normal: Vec3, tangent: Vec4) -> VertexFrame {
    let pack = |v: Vec4| -> UVec2 { bytemuck::cast(nearest(v, f32::from(i16::MAX)).map(|steps| steps as i16)) };
    VertexFrame { normal: pack(normal.extend(0.0)), tangent: pack(tangent) }
}

pub(super) fn surface(data: &GeometryData, vertex: usize) -> VertexSurface {
    let colour = data.colours.get(vertex).copied().unwrap_or(Vec4::ONE);
    let colour = bytemuck::cast(nearest(colour, f32::from(u16::MAX)).map(|steps| steps as u16));
    VertexSurface { uv: data.uvs.each_ref().map(|uvs| entry(uvs, vertex)), colour }
}

/// Scaled so that a cast, which truncates and saturates, gives the nearest step.
fn nearest(fractions: Vec4, steps: f32) -> [f32; 4] {
    (fractions * steps + Vec4::splat(0.5).copysign(fractions)).to_array()
}
