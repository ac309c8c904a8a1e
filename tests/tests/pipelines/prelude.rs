// What each program of the tests starts with: a correct use of the generated code.

pub mod contract {
    //! The contract.
    shaderpact_macro::limits!("shaders/shared.glsl");
}

/// The pipelines.
pub mod pipelines;

use ash::vk;
use glam::{Mat4, Vec2, Vec4};
use pipelines::view::{Cube, D2};
use pipelines::{ComparisonSampler, ImageView, Output, Sampler, StorageBuffer, UniformBuffer, VertexInput};
use pipelines::{blocks, brush, format, mesh, vertex_input};

#[derive(Clone, Copy)]
#[repr(C)]
struct Vertex {
    tangent: Vec4,
    uv: Vec2,
    tint: [u8; 4],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Instance {
    id: u32,
    model: Mat4,
}

const INPUT: VertexInput<mesh::Pipeline> = vertex_input!(mesh, vertices: Vertex, instances: Instance);
const OUTPUTS: mesh::Outputs =
    mesh::Outputs { colour: Output::of::<format::B10G11R11_UFLOAT_PACK32>(), ids: Output::of::<format::R32G32_UINT>() };

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
const BUFFER: vk::Buffer = vk::Buffer::null();
const PLAIN: Sampler = Sampler::new(vk::Sampler::null());
const COMPARING: ComparisonSampler = ComparisonSampler::new(vk::Sampler::null());
const COLOURS: ImageView<D2, format::R8G8B8A8_UNORM> = ImageView::from_raw(vk::ImageView::null());
const DEPTHS: ImageView<D2, format::D32_SFLOAT> = ImageView::from_raw(vk::ImageView::null());
const SKY: ImageView<Cube, format::R16G16B16A16_SFLOAT> = ImageView::from_raw(vk::ImageView::null());
const VIEW: UniformBuffer<contract::View> = UniformBuffer::new(BUFFER, 0);
const SUMS: StorageBuffer<blocks::Sums> = StorageBuffer::new(BUFFER, 0);

const BRUSH_SET: brush::Set0 = brush::Set0 { source: COLOURS.storage(), sums: SUMS };
const MESH_SET: mesh::Set1 =
    mesh::Set1 { view: VIEW, shadow: DEPTHS.compared(COMPARING, GENERAL), sky: SKY.sampled(PLAIN, GENERAL) };
