//! The macros by which glslang announces its extensions, for desktop GLSL 4.60 and Vulkan.

/// The names of the macros, without their prefix `GL_`.
const EXTENSIONS: &str = "\
    AMD_gcn_shader AMD_gpu_shader_half_float AMD_gpu_shader_half_float_fetch AMD_gpu_shader_int16 AMD_shader_ballot \
    AMD_shader_explicit_vertex_parameter AMD_shader_fragment_mask AMD_shader_image_load_store_lod \
    AMD_shader_trinary_minmax AMD_texture_gather_bias_lod ARB_compute_shader ARB_conservative_depth \
    ARB_derivative_control ARB_draw_instanced ARB_enhanced_layouts ARB_explicit_attrib_location \
    ARB_explicit_uniform_location ARB_fragment_coord_conventions ARB_fragment_shader_interlock ARB_gpu_shader5 \
    ARB_gpu_shader_fp64 ARB_gpu_shader_int64 ARB_post_depth_coverage ARB_sample_shading ARB_separate_shader_objects \
    ARB_shader_atomic_counters ARB_shader_ballot ARB_shader_bit_encoding ARB_shader_draw_parameters \
    ARB_shader_group_vote ARB_shader_image_load_store ARB_shader_image_size ARB_shader_stencil_export \
    ARB_shader_storage_buffer_object ARB_shader_texture_image_samples ARB_shader_texture_lod \
    ARB_shading_language_420pack ARB_shading_language_packing ARB_sparse_texture2 ARB_sparse_texture_clamp \
    ARB_tessellation_shader ARB_texture_cube_map_array ARB_texture_gather ARB_texture_multisample \
    ARB_texture_query_lod ARB_texture_rectangle ARB_uniform_buffer_object ARB_vertex_attrib_64bit ARB_viewport_array \
    ARM_tensors ARM_tensors_bfloat16 ARM_tensors_float_e4m3 ARM_tensors_float_e5m2 EXT_abort EXT_bfloat16 \
    EXT_buffer_reference EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_control_flow_attributes \
    EXT_control_flow_attributes2 EXT_cooperative_matrix_maintenance1 EXT_debug_printf \
    EXT_demote_to_helper_invocation EXT_descriptor_heap EXT_device_group EXT_float_e2m1 EXT_float_e2m3 \
    EXT_float_e3m2 EXT_float_e4m3 EXT_float_e5m2 EXT_float_mxint8 EXT_float_ue8m0 EXT_fragment_invocation_density \
    EXT_fragment_shader_barycentric EXT_fragment_shading_rate EXT_function_control_attributes \
    EXT_integer_dot_product EXT_maximal_reconvergence EXT_mesh_shader EXT_multiview EXT_nontemporal_keyword \
    EXT_nonuniform_qualifier EXT_null_initializer EXT_optional_input_attachment_index EXT_post_depth_coverage \
    EXT_ray_cull_mask EXT_ray_flags_primitive_culling EXT_ray_query EXT_ray_tracing EXT_ray_tracing_position_fetch \
    EXT_samplerless_texture_functions EXT_scalar_block_layout EXT_shader_16bit_storage EXT_shader_64bit_indexing \
    EXT_shader_8bit_storage EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64 \
    EXT_shader_explicit_arithmetic_types EXT_shader_explicit_arithmetic_types_float16 \
    EXT_shader_explicit_arithmetic_types_float32 EXT_shader_explicit_arithmetic_types_float64 \
    EXT_shader_explicit_arithmetic_types_int16 EXT_shader_explicit_arithmetic_types_int32 \
    EXT_shader_explicit_arithmetic_types_int64 EXT_shader_explicit_arithmetic_types_int8 EXT_shader_image_int64 \
    EXT_shader_image_load_formatted EXT_shader_integer_mix EXT_shader_invocation_reorder \
    EXT_shader_non_constant_global_initializers EXT_shader_quad_control EXT_shader_realtime_clock \
    EXT_shader_subgroup_extended_types_float16 EXT_shader_subgroup_extended_types_int16 \
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_int8 EXT_shared_memory_block \
    EXT_spec_constant_composites EXT_spirv_intrinsics EXT_split_barrier EXT_structured_descriptor_heap \
    EXT_subgroup_uniform_control_flow EXT_terminate_invocation EXT_texture_array EXT_texture_offset_non_const \
    EXT_uniform_buffer_unsized_array FRAGMENT_PRECISION_HIGH GOOGLE_cpp_style_line_directive \
    GOOGLE_include_directive INTEL_shader_integer_functions2 KHR_blend_equation_advanced \
    KHR_compute_shader_derivatives KHR_cooperative_matrix KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot \
    KHR_shader_subgroup_basic KHR_shader_subgroup_clustered KHR_shader_subgroup_quad KHR_shader_subgroup_shuffle \
    KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_vote NV_compute_shader_derivatives \
    NV_conservative_raster_underestimation NV_cooperative_matrix NV_cooperative_matrix2 \
    NV_cooperative_matrix_decode_vector NV_desktop_lowp_mediump NV_explicit_typecast NV_fragment_shader_barycentric \
    NV_geometry_shader_passthrough NV_gpu_shader5 NV_integer_cooperative_matrix NV_mesh_shader NV_ray_tracing \
    NV_ray_tracing_motion_blur NV_sample_mask_override_coverage NV_shader_atomic_int64 NV_shader_invocation_reorder \
    NV_shader_sm_builtins NV_shader_subgroup_partitioned NV_shader_texture_footprint NV_shading_rate_image \
    NV_viewport_array2 OVR_multiview OVR_multiview2 QCOM_cooperative_matrix_conversion QCOM_image_processing \
    QCOM_image_processing2 QCOM_image_processing3 QCOM_multiple_wait_queues QCOM_tile_shading";

/// Whether the compiler defines `name` as 1.
pub(super) fn is_extension(name: &str) -> bool {
    name.strip_prefix("GL_").is_some_and(|name| EXTENSIONS.split(' ').any(|known| known == name))
}
