/// One build of a shader.
struct Module {
    /// What guard.toml calls it.
    const char* name;
    const uint32_t* words;
    /// In bytes.
    std::size_t size;
};

/// One stage of a pipeline.
struct Stage {
    VkShaderStageFlagBits stage;
    const Module* module;
    const char* entryPoint;
    /// Where its constants lie in the pipeline's struct.
    const VkSpecializationMapEntry* mapEntries;
    uint32_t mapEntryCount;
};

/// Creates the modules of a pipeline, calls `take` with the create infos of its stages, and destroys the modules.
template <class P, class Take> [[nodiscard]] VkResult withStages(VkDevice device, const P& pipeline, Take take) {
    if (!pipeline.fitsLayout()) return VK_ERROR_TOO_MANY_OBJECTS;
    std::array<VkSpecializationInfo, P::kStages.size()> constants{};
    std::array<VkPipelineShaderStageCreateInfo, P::kStages.size()> infos{};
    VkResult result = VK_SUCCESS;
    for (std::size_t index = 0; index < infos.size() && result == VK_SUCCESS; ++index) {
        const Stage& stage = P::kStages[index];
        const VkShaderModuleCreateInfo code{
            VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, stage.module->size, stage.module->words};
        VkShaderModule created = VK_NULL_HANDLE;
        result = SHADERPACT_VK(vkCreateShaderModule)(device, &code, nullptr, &created);
        if (result != VK_SUCCESS) break;
        constants[index] = {stage.mapEntryCount, stage.mapEntries, sizeof pipeline, &pipeline};
        infos[index] = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage.stage, created,
            stage.entryPoint, &constants[index]};
    }
    if (result == VK_SUCCESS) result = take(std::as_const(infos));
    for (const auto& info : infos) SHADERPACT_VK(vkDestroyShaderModule)(device, info.module, nullptr);
    return result;
}

/// The fewest groups that give an invocation to each element of an extent.
template <class P> constexpr VkExtent3D groupsFor(const P& pipeline, VkExtent3D extent) {
    const VkExtent3D size = pipeline.workgroupSize();
    const auto groups = [](uint32_t length, uint32_t side) { return length / side + (length % side != 0); };
    return {groups(extent.width, size.width), groups(extent.height, size.height), groups(extent.depth, size.depth)};
}

/// A compute pipeline on a device. The caller destroys `raw`.
template <class P> struct Compute {
    static_assert(P::kBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE, "this is no compute pipeline");
    VkPipeline raw = VK_NULL_HANDLE;
    /// What it was created from.
    P description{};

    [[nodiscard]] VkResult create(
        VkDevice device, VkPipelineCache cache, const Layout<typename P::LayoutType>& layout, const P& pipeline = {}) {
        description = pipeline;
        return withStages(device, pipeline, [&](const auto& stages) {
            const VkComputePipelineCreateInfo info{
                VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stages[0], layout.raw, VK_NULL_HANDLE, -1};
            return SHADERPACT_VK(vkCreateComputePipelines)(device, cache, 1, &info, nullptr, &raw);
        });
    }

    /// Binds it, and runs at least one invocation for each element of an extent, such as each pixel.
    void dispatch(VkCommandBuffer commands, VkExtent3D extent) const {
        const VkExtent3D groups = groupsFor(description, extent);
        SHADERPACT_VK(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, raw);
        SHADERPACT_VK(vkCmdDispatch)(commands, groups.width, groups.height, groups.depth);
    }
};

/// Creates a graphics pipeline from an `info` that lacks only its type, the stages, the layout and the vertex input.
template <class P>
[[nodiscard]] VkResult createGraphics(VkDevice device, VkPipelineCache cache, const Layout<typename P::LayoutType>& layout,
    const P& pipeline, const VertexInput<P>& input, VkGraphicsPipelineCreateInfo info, VkPipeline* created) {
    const VkPipelineVertexInputStateCreateInfo vertices = input.state();
    return withStages(device, pipeline, [&](const auto& stages) {
        info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
        info.stageCount = uint32_t(stages.size());
        info.pStages = stages.data();
        info.layout = layout.raw;
        info.pVertexInputState = &vertices;
        return SHADERPACT_VK(vkCreateGraphicsPipelines)(device, cache, 1, &info, nullptr, created);
    });
}

/// One colour attachment of a pipeline or of a render pass. The default is for a location that the shader skips.
struct ColourAttachment {
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkImageView view = VK_NULL_HANDLE;
    /// The components that the shader writes: the `colorWriteMask`.
    VkColorComponentFlags written = 0;
};

/// Where a colour output of `Count` numbers of the kind `N` goes. For creating a pipeline, the view may be null.
template <Numbers N, uint32_t Count> struct Output {
    ColourAttachment attachment;

    template <View V, VkFormat F> constexpr Output(ImageView<V, F> view) : Output(unchecked, F, view.raw) {
        static_assert(numbersOf(F) == N, "the shader writes another kind of number than this format holds");
        static_assert(componentsOf(F) <= Count, "the shader would leave a component of this format undefined");
    }
    /// For a format that is not known until the program runs, such as a swapchain's.
    constexpr Output(Unchecked, VkFormat format, VkImageView view) : attachment{format, view, (1u << Count) - 1} {}
};
