/// Selects a constructor that does not check what a handle is.
inline constexpr struct Unchecked {} unchecked{};

/// The bytes of a uniform or storage block that are bound. It is specialized for each.
template <class Block> struct BlockRange;

/// A range of a buffer that holds a block. A runtime array reaches to the end of the buffer, unless a range is given.
template <class Block, VkBufferUsageFlags Usage> struct Buffer {
    static constexpr VkBufferUsageFlags kUsage = Usage;
    VkDescriptorBufferInfo info;

    constexpr explicit Buffer(VkBuffer buffer, VkDeviceSize offset = 0, VkDeviceSize range = BlockRange<Block>::value)
        : info{buffer, offset, range} {}
};

template <class Block> using UniformBuffer = Buffer<Block, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT>;
template <class Block> using StorageBuffer = Buffer<Block, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT>;

template <bool Compares> struct BasicSampler {
    VkDescriptorImageInfo info;

    /// Wraps a handle without a check. The caller must be right about whether the sampler compares.
    constexpr explicit BasicSampler(VkSampler sampler) : info{sampler, VK_NULL_HANDLE, VK_IMAGE_LAYOUT_UNDEFINED} {}

    /// What a sampler of this type is created from.
    static constexpr VkSamplerCreateInfo createInfo(VkSamplerCreateInfo info) {
        info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
        info.compareEnable = Compares;
        return info;
    }
};

using Sampler = BasicSampler<false>;
using ComparisonSampler = BasicSampler<true>;

/// An image view, whose type and format are known to the compiler.
template <View V, VkFormat F> struct ImageView {
    static constexpr VkFormat kFormat = F;
    VkImageView raw;

    /// The view must have been created from `createInfo`. That is not checked.
    constexpr explicit ImageView(VkImageView view) : raw(view) {}

    static constexpr VkImageViewCreateInfo createInfo(VkImage image, VkImageSubresourceRange range) {
        return {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image, viewType(V), F, {}, range};
    }
};

template <View Wanted, Numbers N, View Given, VkFormat F> constexpr VkImageView checked(ImageView<Given, F> view) {
    static_assert(Wanted == Given || Wanted == View::Any, "the shader declares another type of image view");
    static_assert(isReadAs(F, N), "the shader reads another kind of number than this format holds");
    return view.raw;
}

/// For a `sampler2D`, a `sampler2DShadow` or a similar type.
template <View V, Numbers N> struct CombinedImageSampler {
    VkDescriptorImageInfo info;

    template <View Given, VkFormat F, bool Compares>
    constexpr CombinedImageSampler(ImageView<Given, F> view, BasicSampler<Compares> sampler, VkImageLayout layout)
        : info{sampler.info.sampler, checked<V, N>(view), layout} {
        static_assert(N == Numbers::Any || Compares == (N == Numbers::Depth),
            "a shadow sampler takes a ComparisonSampler, and no other does");
    }
    constexpr CombinedImageSampler(Unchecked, VkDescriptorImageInfo raw) : info(raw) {}
};

/// For a `texture2D`, a `subpassInput` or a similar type, and for a binding whose samplers are immutable.
template <View V, Numbers N> struct SampledImage {
    VkDescriptorImageInfo info;

    template <View Given, VkFormat F>
    constexpr SampledImage(ImageView<Given, F> view, VkImageLayout layout)
        : info{VK_NULL_HANDLE, checked<V, N>(view), layout} {}
    constexpr SampledImage(Unchecked, VkDescriptorImageInfo raw) : info(raw) {}
};

/// For an `image2D` or a similar type, in the general layout. `Declared` is undefined if the shader names no format.
template <View V, Numbers N, VkFormat Declared> struct StorageImage {
    /// The view that fills it.
    using ViewType = ImageView<V, Declared>;
    VkDescriptorImageInfo info;

    template <View Given, VkFormat F>
    constexpr StorageImage(ImageView<Given, F> view) : info{VK_NULL_HANDLE, checked<V, N>(view), VK_IMAGE_LAYOUT_GENERAL} {
        static_assert(Declared == F || Declared == VK_FORMAT_UNDEFINED, "the shader declares another format");
    }
    constexpr StorageImage(Unchecked, VkDescriptorImageInfo raw) : info(raw) {}
};

/// A view of a buffer, whose format is known to the compiler.
template <VkFormat F> struct BufferView {
    VkBufferView raw;

    constexpr explicit BufferView(VkBufferView view) : raw(view) {}
};

template <Numbers N, VkFormat Declared> struct TexelBuffer {
    VkBufferView info;

    template <VkFormat F> constexpr TexelBuffer(BufferView<F> view) : info(view.raw) {
        static_assert(isReadAs(F, N), "the shader reads another kind of number than this format holds");
        static_assert(Declared == F || Declared == VK_FORMAT_UNDEFINED, "the shader declares another format");
    }
};

struct AccelerationStructure {
    VkAccelerationStructureKHR info;

    constexpr explicit AccelerationStructure(VkAccelerationStructureKHR structure) : info(structure) {}
};

/// The descriptors of an array without a length. The caller keeps them until the set is written.
template <class Resource> struct Span {
    const Resource* data;
    std::size_t size;

    constexpr Span(const Resource* first, std::size_t count) : data(first), size(count) {}
    template <class Container, class = decltype(std::data(std::declval<const Container&>()))>
    constexpr Span(const Container& all) : Span(std::data(all), std::size(all)) {}
};
