/// One binding of a set's layout.
struct Binding {
    VkDescriptorSetLayoutBinding raw;
    /// Whether it is an array without a length. The device needs `descriptorBindingPartiallyBound` for that.
    bool isPartiallyBound;
};

/// The description of a set's layout.
struct SetLayout {
    uint32_t number;
    const Binding* bindings;
    uint32_t bindingCount;
    /// What one set takes from a pool.
    const VkDescriptorPoolSize* poolSizes;
    uint32_t poolSizeCount;
};

/// The type of the immutable samplers of a layout that has none.
struct NoSamplers {
    std::vector<VkSampler> samplersAt(uint32_t, uint32_t) const { return {}; }
};

template <class Resource> std::vector<VkSampler> samplersOf(Span<Resource> all) {
    std::vector<VkSampler> samplers;
    for (std::size_t index = 0; index < all.size; ++index) samplers.push_back(all.data[index].info.sampler);
    return samplers;
}

template <class Samplers = NoSamplers>
VkResult createSetLayout(VkDevice device, const SetLayout& set, VkDescriptorSetLayout* created,
    VkDescriptorSetLayoutCreateFlags flags = 0, const Samplers& samplers = {}) {
    std::vector<VkDescriptorSetLayoutBinding> bindings(set.bindingCount);
    std::vector<VkDescriptorBindingFlags> bindingFlags(set.bindingCount);
    std::vector<std::vector<VkSampler>> immutable(set.bindingCount);
    VkDescriptorSetLayoutBindingFlagsCreateInfo flagsInfo{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, set.bindingCount, bindingFlags.data()};
    VkDescriptorSetLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, flags, set.bindingCount, bindings.data()};
    for (uint32_t index = 0; index < set.bindingCount; ++index) {
        bindings[index] = set.bindings[index].raw;
        immutable[index] = samplers.samplersAt(set.number, bindings[index].binding);
        if (!immutable[index].empty()) bindings[index].pImmutableSamplers = immutable[index].data();
        if (set.bindings[index].isPartiallyBound) {
            bindingFlags[index] = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
            info.pNext = &flagsInfo;
        }
    }
    return SHADERPACT_VK(vkCreateDescriptorSetLayout)(device, &info, nullptr, created);
}

/// The writes that fill one set. They point into this object and into the resources.
class Writes {
public:
    template <class Resources> Writes(VkDescriptorSet set, const Resources& resources) : target(set) {
        resources.addWrites(*this);
    }
    Writes(const Writes&) = delete;
    Writes& operator=(const Writes&) = delete;

    /// As `vkUpdateDescriptorSets` and `vkCmdPushDescriptorSetKHR` take them.
    std::vector<VkWriteDescriptorSet> raw;
    /// Whether no array without a length has more descriptors than its `count` in guard.toml.
    bool fits = true;

    template <class Resource> void add(const Binding& binding, Span<Resource> all) {
        using Info = decltype(Resource::info);
        static_assert(sizeof(Resource) == sizeof(Info), "Vulkan reads an array of resources as one of their infos");
        fits = fits && all.size <= binding.raw.descriptorCount;
        if (all.size == 0 || !fits) return;
        const uint32_t count = uint32_t(all.size);
        VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, target, binding.raw.binding, 0,
            count, binding.raw.descriptorType, nullptr, nullptr, nullptr};
        if constexpr (std::is_same_v<Resource, AccelerationStructure>) {
            structures.push_front(
                {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, count, &all.data->info});
            write.pNext = &structures.front();
        } else if constexpr (std::is_same_v<Info, VkDescriptorBufferInfo>) {
            write.pBufferInfo = &all.data->info;
        } else if constexpr (std::is_same_v<Info, VkDescriptorImageInfo>) {
            write.pImageInfo = &all.data->info;
        } else {
            write.pTexelBufferView = &all.data->info;
        }
        raw.push_back(write);
    }

private:
    VkDescriptorSet target;
    std::forward_list<VkWriteDescriptorSetAccelerationStructureKHR> structures;
};

/// A descriptor set that is filled with `Resources`.
template <class Resources> struct Set {
    VkDescriptorSet raw = VK_NULL_HANDLE;

    /// Fills it. It fails, and writes nothing, if an array without a length is longer than the layout allows.
    [[nodiscard]] VkResult write(VkDevice device, const Resources& resources) const {
        const Writes writes(raw, resources);
        if (!writes.fits) return VK_ERROR_TOO_MANY_OBJECTS;
        SHADERPACT_VK(vkUpdateDescriptorSets)(device, uint32_t(writes.raw.size()), writes.raw.data(), 0, nullptr);
        return VK_SUCCESS;
    }
};

/// Selects an overload by a type.
template <class> struct Tag {};

template <class L, class Resources, class = void> inline constexpr bool hasSet = false;
template <class L, class Resources>
inline constexpr bool hasSet<L, Resources, decltype(L::hasSet(Tag<Resources>{}))> = true;

template <class L, class Block, class = void> inline constexpr bool hasPush = false;
template <class L, class Block>
inline constexpr bool hasPush<L, Block, std::void_t<decltype(L::pushWrites(Tag<Block>{}))>> = true;

/// A pipeline layout on a device, with the layouts of its sets. The caller destroys it.
template <class L> struct Layout {
    VkPipelineLayout raw = VK_NULL_HANDLE;
    /// The layouts of its sets, by number.
    std::array<VkDescriptorSetLayout, L::kSets.size()> sets{};

    [[nodiscard]] VkResult create(VkDevice device, const typename L::ImmutableSamplers& samplers = {}) {
        VkResult result = VK_SUCCESS;
        for (std::size_t index = 0; index != sets.size() && result == VK_SUCCESS; ++index) {
            VkDescriptorSetLayout created = VK_NULL_HANDLE;
            result = createSetLayout(device, L::kSets[index], &created, 0, samplers);
            if (result == VK_SUCCESS) sets[index] = created;
        }
        const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
            uint32_t(sets.size()), sets.data(), uint32_t(L::kPushRanges.size()), L::kPushRanges.data()};
        if (result == VK_SUCCESS) result = SHADERPACT_VK(vkCreatePipelineLayout)(device, &info, nullptr, &raw);
        if (result != VK_SUCCESS) {
            raw = VK_NULL_HANDLE;
            destroy(device);
        }
        return result;
    }

    void destroy(VkDevice device) {
        SHADERPACT_VK(vkDestroyPipelineLayout)(device, raw, nullptr);
        for (VkDescriptorSetLayout set : sets) SHADERPACT_VK(vkDestroyDescriptorSetLayout)(device, set, nullptr);
        *this = {};
    }

    /// Creates a pool with room for `count` of each of its sets.
    [[nodiscard]] static VkResult createPool(VkDevice device, uint32_t count, VkDescriptorPool* pool) {
        static_assert(!L::kSets.empty(), "this layout has no set");
        std::vector<VkDescriptorPoolSize> sizes;
        for (const SetLayout& set : L::kSets) sizes.insert(sizes.end(), set.poolSizes, set.poolSizes + set.poolSizeCount);
        for (VkDescriptorPoolSize& size : sizes) size.descriptorCount *= count;
        const VkDescriptorPoolCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0,
            count * uint32_t(L::kSets.size()), uint32_t(sizes.size()), sizes.data()};
        return SHADERPACT_VK(vkCreateDescriptorPool)(device, &info, nullptr, pool);
    }

    /// Allocates one of its sets, and fills it.
    template <class Resources>
    [[nodiscard]] VkResult createSet(
        VkDevice device, VkDescriptorPool pool, const Resources& resources, Set<Resources>* set) const {
        static_assert(hasSet<L, Resources>, "this layout has no such set");
        const VkDescriptorSetAllocateInfo info{
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &sets[Resources::kLayout.number]};
        const VkResult result = SHADERPACT_VK(vkAllocateDescriptorSets)(device, &info, &set->raw);
        return result == VK_SUCCESS ? set->write(device, resources) : result;
    }

    /// Binds a set, with an offset for each of its dynamic buffers in the order of their bindings.
    template <class Resources, class... Offsets>
    void bind(VkCommandBuffer commands, VkPipelineBindPoint point, Set<Resources> set, Offsets... offsets) const {
        static_assert(hasSet<L, Resources>, "this layout has no such set");
        static_assert(sizeof...(Offsets) == Resources::kDynamicOffsets, "give one offset for each dynamic buffer");
        const std::array<uint32_t, sizeof...(Offsets)> all{{uint32_t(offsets)...}};
        SHADERPACT_VK(vkCmdBindDescriptorSets)(
            commands, point, raw, Resources::kLayout.number, 1, &set.raw, uint32_t(all.size()), all.data());
    }

    /// Sends the bytes of a block that the shaders declare, to the stages that see them.
    template <class Block> void push(VkCommandBuffer commands, const Block& block) const {
        static_assert(hasPush<L, Block>, "no shader of this layout takes these push constants");
        for (const VkPushConstantRange& write : L::pushWrites(Tag<Block>{})) {
            const char* bytes = reinterpret_cast<const char*>(&block) + write.offset;
            SHADERPACT_VK(vkCmdPushConstants)(commands, raw, write.stageFlags, write.offset, write.size, bytes);
        }
    }
};
