// Follows the prelude. Each line that has a comment must fail to compile, with the words of that comment.

#[derive(Clone, Copy)]
struct Narrow { tangent: glam::Vec3, uv: Vec2, tint: [u8; 4] }
#[derive(Clone, Copy)]
struct Whole { tangent: Vec4, uv: [u32; 2], tint: [u8; 4] }
#[derive(Clone, Copy)]
struct Lacking { tangent: Vec4, uv: Vec2 }
#[derive(Clone, Copy)]
#[repr(C)]
struct PaddedBrush([f32; 12]);

const HALVES: ImageView<D2, format::R16G16B16A16_SFLOAT> = ImageView::from_raw(vk::ImageView::null());
const WORDS: ImageView<Cube, format::R32_UINT> = ImageView::from_raw(vk::ImageView::null());

fn a_sampled_image_for_a_storage_image() { brush::Set0 { source: COLOURS.texture(GENERAL), ..BRUSH_SET }; } // expected `StorageImage<
fn another_storage_format() { brush::Set0 { source: HALVES.storage(), ..BRUSH_SET }; } // found `StorageImage<D2, R16G16B16A16_SFLOAT>`
fn a_missing_resource() { brush::Set0 { sums: SUMS }; } // missing field `source`
fn a_uniform_buffer_for_a_storage_buffer() { brush::Set0 { sums: VIEW, ..BRUSH_SET }; } // expected `StorageBuffer<Sums>`
fn a_buffer_of_another_block(other: UniformBuffer<blocks::Default>) { mesh::Set1 { view: other, ..MESH_SET }; } // expected `UniformBuffer<View>`
fn a_flat_view_for_a_cube() { mesh::Set1 { sky: COLOURS.sampled(PLAIN, GENERAL), ..MESH_SET }; } // expected `CombinedImageSampler<Cube, Float>`
fn integers_for_floats() { mesh::Set1 { sky: WORDS.sampled(PLAIN, GENERAL), ..MESH_SET }; } // found `CombinedImageSampler<Cube, Uint>`
fn a_plain_sampler_for_a_shadow() { mesh::Set1 { shadow: DEPTHS.sampled(PLAIN, GENERAL), ..MESH_SET }; } // expected `CombinedImageSampler<D2, Depth>`
fn comparing_colours() { COLOURS.compared(COMPARING, GENERAL); } // holds no depths
fn a_tangent_of_three_floats() { vertex_input!(mesh, vertices: Narrow, instances: Instance); } // cannot feed the vertex input `vec4 tangent` at location 3
fn integers_for_a_float_input() { vertex_input!(mesh, vertices: Whole, instances: Instance); } // cannot feed the vertex input `vec2 inUv` at location 2
fn a_missing_member() { vertex_input!(mesh, vertices: Lacking, instances: Instance); } // no field `tint`
fn a_missing_buffer() { vertex_input!(mesh, vertices: Vertex); } // name the struct of each buffer: `vertices: ..., instances: ...`
fn a_float_target_for_integers() { mesh::Outputs { ids: Output::of::<format::R32G32_SFLOAT>(), ..OUTPUTS }; } // expected `Output<Uint, 2>`
fn a_target_that_is_too_wide() { mesh::Outputs { colour: COLOURS.output(), ..OUTPUTS }; } // expected `3`, found `4`
fn a_byte_for_a_bool() { mesh::Pipeline { cut_out: 1_u8, cut_at: 0.0 }; } // expected `bool`
unsafe fn a_padded_push(it: &brush::Layout, device: &ash::Device, commands: vk::CommandBuffer) { unsafe { it.push(device, commands, &PaddedBrush([0.0; 12])) } } // expected `&Brush`
unsafe fn a_layout_without_the_push_range(device: &ash::Device, raw: vk::PipelineLayout) { unsafe { pipelines::ComputePipeline::create(brush::Pipeline::default(), device, vk::PipelineCache::null(), &raw) }; } // expected `&Layout<Brush>`
unsafe fn a_set_of_another_layout(it: &brush::Layout, device: &ash::Device, pool: vk::DescriptorPool) { unsafe { it.create_set(device, pool, &MESH_SET) }; } // BrushSet0
unsafe fn no_dynamic_offset(it: &mesh::Layout, device: &ash::Device, commands: vk::CommandBuffer, set: pipelines::Set<mesh::Set1>) { unsafe { it.bind(device, commands, vk::PipelineBindPoint::GRAPHICS, set) } } // Offsets == [u32; 0]

fn main() {}
