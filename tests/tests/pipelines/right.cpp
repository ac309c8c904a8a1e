// Follows the prelude. Each expected number is what the Vulkan specification gives for the shaders' text.

constexpr bool is(VkPushConstantRange range, VkShaderStageFlags stages, uint32_t offset, uint32_t size) {
    return range.stageFlags == stages && range.offset == offset && range.size == size;
}

static_assert(is(layouts::Brush::pushWrites(shaderpact::Tag<brush::Push>{})[0], VK_SHADER_STAGE_COMPUTE_BIT, 0, 36));
static_assert(is(layouts::Mesh::kPushRanges[0], VK_SHADER_STAGE_VERTEX_BIT, 0, 8));
static_assert(is(layouts::Type::kPushRanges[0], VK_SHADER_STAGE_COMPUTE_BIT, 16, 4));

constexpr auto kConstants = mesh::Pipeline::kStages[1].mapEntries;
static_assert(kConstants[0].size == 4 && kConstants[1].constantID == 7 && kConstants[1].offset == 4);
static_assert(mesh::Pipeline{}.cut_at == 0.5f && type::Pipeline{}.self == -1.5);
static_assert(type::Pipeline{}.fitsLayout() && !type::Pipeline{0, 3}.fitsLayout());
constexpr VkExtent3D kGroups = shaderpact::groupsFor(brush::Pipeline{4}, {17, 8, 1});
static_assert(kGroups.width == 3 && kGroups.height == 2 && kGroups.depth == 1);
static_assert(brush::Pipeline::kStages[0].module->words[0] == 0x07230203);

constexpr bool is(VkVertexInputAttributeDescription it, uint32_t location, uint32_t binding, VkFormat format, uint32_t at) {
    return it.location == location && it.binding == binding && it.format == format && it.offset == at;
}

static_assert(is(kInput.attributes[0], 2, 0, VK_FORMAT_R32G32_SFLOAT, 16));
static_assert(is(kInput.attributes[1], 3, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0));
static_assert(is(kInput.attributes[2], 4, 0, VK_FORMAT_R8G8B8A8_UNORM, 24));
static_assert(is(kInput.attributes[6], 8, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 52) && kInput.attributes.size() == 7);
static_assert(kInput.bindings[0].stride == 28 && kInput.bindings[1].inputRate == VK_VERTEX_INPUT_RATE_INSTANCE);
static_assert(kOutputs.byLocation()[1].format == VK_FORMAT_UNDEFINED && kOutputs.byLocation()[2].written == 0b11);

// Other ways in which hosts write a vector.
struct Float3 { float x, y, z; };
enum class Bone : uint8_t {};
static_assert(shaderpact::holds<Float3, float>(3) && !shaderpact::holds<Float3, float>(4));
static_assert(shaderpact::holds<Bone[4], uint8_t>(4) && shaderpact::holds<uint32_t, uint8_t>(4));
static_assert(!shaderpact::holds<int32_t, uint32_t>(1) && !shaderpact::holds<void*, uint64_t>(1));

// Uses the templates that call Vulkan.
VkResult createAll(VkDevice device, VkCommandBuffer commands, type::Layout& layout, const type::Set0& resources) {
    shaderpact::Set<type::Set0> set;
    layout.push(commands, type::Push{});
    mesh::Layout{}.bind(commands, mesh::Pipeline::kBindPoint, shaderpact::Set<mesh::Set1>{}, 256);
    const VkResult result = layout.create(device, {kPlain});
    return result == VK_SUCCESS ? layout.createSet(device, VK_NULL_HANDLE, resources, &set) : result;
}

int main() {
    const shaderpact::Writes brushWrites(VK_NULL_HANDLE, kBrushSet);
    const shaderpact::Writes meshWrites(VK_NULL_HANDLE, kMeshSet);
    const bool isRight = brushWrites.raw.at(0).descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
        && brushWrites.raw.at(1).pBufferInfo->range == VK_WHOLE_SIZE
        && meshWrites.raw.at(0).descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
        && meshWrites.raw.at(0).pBufferInfo->range == 64 && meshWrites.raw.at(2).dstBinding == 2;
    return isRight ? 0 : 1;
}
