/// The types of image view that shaders tell apart. `Any` is for an array that shaders declare with several.
enum class View { D1, D1Array, D2, D2Array, D2Multisampled, D2MultisampledArray, D3, Cube, CubeArray, Any };

/// What a shader reads from a texel, or writes to it. Normalised formats give floats.
enum class Numbers { Float, Sint, Uint, Depth, Any };

constexpr VkImageViewType viewType(View view) {
    switch (view) {
    case View::D1: return VK_IMAGE_VIEW_TYPE_1D;
    case View::D1Array: return VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    case View::D2Array: case View::D2MultisampledArray: return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    case View::D3: return VK_IMAGE_VIEW_TYPE_3D;
    case View::Cube: return VK_IMAGE_VIEW_TYPE_CUBE;
    case View::CubeArray: return VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    default: return VK_IMAGE_VIEW_TYPE_2D;
    }
}

constexpr bool isBetween(VkFormat format, VkFormat first, VkFormat last) { return first <= format && format <= last; }

/// The core formats come in runs, in which one layout of components has each of its encodings in a fixed order.
struct FormatRun {
    VkFormat first, last, firstUnsigned;
    int encodings;
};

constexpr Numbers numbersOf(VkFormat format) {
    constexpr FormatRun runs[] = {
        {VK_FORMAT_R8_UNORM, VK_FORMAT_A8B8G8R8_SRGB_PACK32, VK_FORMAT_R8_UINT, 7},
        {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_A2B10G10R10_SINT_PACK32, VK_FORMAT_A2R10G10B10_UINT_PACK32, 6},
        {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16_UINT, 7},
        {VK_FORMAT_R32_UINT, VK_FORMAT_R64G64B64A64_SFLOAT, VK_FORMAT_R32_UINT, 3},
    };
    for (const FormatRun& run : runs) {
        const int encoding = (format - run.firstUnsigned + run.encodings) % run.encodings;
        if (isBetween(format, run.first, run.last) && encoding < 2) return encoding == 0 ? Numbers::Uint : Numbers::Sint;
    }
    if (format == VK_FORMAT_S8_UINT) return Numbers::Uint;
    return isBetween(format, VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT_S8_UINT) ? Numbers::Depth : Numbers::Float;
}

/// How many components a colour output needs to fill a format that can be rendered to.
constexpr uint32_t componentsOf(VkFormat format) {
    const auto nth = [format](VkFormat first, int encodings) { return uint32_t((format - first) / encodings % 4 + 1); };
    if (isBetween(format, VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8B8_SRGB)) return nth(VK_FORMAT_R8_UNORM, 7);
    if (isBetween(format, VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT)) return nth(VK_FORMAT_R16_UNORM, 7);
    if (isBetween(format, VK_FORMAT_R32_UINT, VK_FORMAT_R64G64B64A64_SFLOAT)) return nth(VK_FORMAT_R32_UINT, 3);
    if (format == VK_FORMAT_R4G4_UNORM_PACK8) return 2;
    const bool hasThree = isBetween(format, VK_FORMAT_B8G8R8_UNORM, VK_FORMAT_B8G8R8_SRGB)
        || isBetween(format, VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_B5G6R5_UNORM_PACK16)
        || isBetween(format, VK_FORMAT_B10G11R11_UFLOAT_PACK32, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32);
    return hasThree ? 3 : 4;
}

/// Whether a shader may read a format as these numbers. Depths may be read as floats too.
constexpr bool isReadAs(VkFormat format, Numbers numbers) {
    const Numbers stored = numbersOf(format);
    return numbers == stored || numbers == Numbers::Any || (numbers == Numbers::Float && stored == Numbers::Depth);
}
