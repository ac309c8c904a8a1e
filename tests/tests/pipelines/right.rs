// Follows the prelude. Each expected number is what the Vulkan specification gives for the shaders' text.

use pipelines::{ColourOutputs, DescriptorSet, HasPush, Pipeline, PipelineLayout, Workgroups, layouts};

mod vertices {
    pub(crate) type Vertex = crate::Vertex;
}

/// A buffer may have the name of a module, such as the pipeline's. `mesh` reads no buffer of its own name.
const NAMED_LIKE_MODULES: VertexInput<mesh::Pipeline> =
    vertex_input!(mesh, instances: Instance, mesh: u8, vertices: vertices::Vertex);

fn ranges(all: &[vk::PushConstantRange]) -> Vec<(vk::ShaderStageFlags, u32, u32)> {
    all.iter().map(|range| (range.stage_flags, range.offset, range.size)).collect()
}

fn writes(set: &impl DescriptorSet) -> Vec<(u32, vk::DescriptorType)> {
    let mut found = Vec::new();
    set.with_writes(vk::DescriptorSet::null(), |all| {
        found.extend(all.iter().map(|it| (it.dst_binding, it.descriptor_type)));
    });
    found
}

fn main() {
    use vk::{DescriptorType as Type, Format, ShaderStageFlags as Stage};

    assert_eq!(writes(&BRUSH_SET), [(0, Type::STORAGE_IMAGE), (1, Type::STORAGE_BUFFER)]);
    assert_eq!(writes(&MESH_SET)[0], (0, Type::UNIFORM_BUFFER_DYNAMIC));
    assert_eq!(ranges(<layouts::Brush as HasPush<blocks::Brush>>::WRITES), [(Stage::COMPUTE, 0, 36)]);
    assert_eq!(ranges(layouts::Mesh::PUSH_RANGES), [(Stage::VERTEX, 0, 8)]);
    assert_eq!(ranges(layouts::Type::PUSH_RANGES), [(Stage::COMPUTE, 16, 4)]);

    let entries = mesh::Pipeline::STAGES[1].map_entries.iter().map(|it| (it.constant_id, it.offset, it.size));
    assert_eq!(entries.collect::<Vec<_>>(), [(0, 0, 4), (7, 4, 4)]);
    let data = mesh::Pipeline { cut_out: true, ..mesh::Pipeline::default() }.specialization_data();
    assert_eq!(data[..], [1_u32.to_ne_bytes(), 0.5_f32.to_ne_bytes()].concat());
    assert_eq!(brush::Pipeline { workgroup_height: 4 }.groups_for([17, 8, 1]), [3, 2, 1]);
    assert_eq!(brush::Pipeline::STAGES[0].module.words[0], 0x0723_0203);

    let attributes = INPUT.attributes().iter().map(|it| (it.location, it.binding, it.format, it.offset));
    let columns = (0..4).map(|column| (5 + column, 1, Format::R32G32B32A32_SFLOAT, 16 + 16 * column));
    let of_vertices =
        [(2, 0, Format::R32G32_SFLOAT, 16), (3, 0, Format::R32G32B32A32_SFLOAT, 0), (4, 0, Format::R8G8B8A8_UNORM, 24)];
    assert_eq!(attributes.collect::<Vec<_>>(), of_vertices.into_iter().chain(columns).collect::<Vec<_>>());
    let bindings = INPUT.bindings().iter().map(|it| (it.stride, it.input_rate));
    assert_eq!(bindings.collect::<Vec<_>>(), [(32, vk::VertexInputRate::VERTEX), (80, vk::VertexInputRate::INSTANCE)]);
    assert_eq!(NAMED_LIKE_MODULES.bindings().iter().map(|it| it.stride).collect::<Vec<_>>(), [32, 80]);
    let formats = OUTPUTS.attachments().map(|attachment| attachment.format);
    assert_eq!(formats, [Format::B10G11R11_UFLOAT_PACK32, Format::UNDEFINED, Format::R32G32_UINT]);
}
