// What each C++ program of the tests starts with: a correct use of the generated header.

// Macros that a host may have, from `windows.h`, from Xlib or of its own.
#define near
#define Any 0
#define Depth 1
#include <array>
#include <glm/glm.hpp>
#include <vulkan/vulkan.h>

#include "contract.hpp"
#include "pipelines.hpp"
#undef Any
#undef Depth

using namespace engine::gpu;
using shaderpact::ImageView, shaderpact::View;

struct Vertex {
    glm::vec4 tangent;
    float uv[2];
    std::array<uint8_t, 4> tint;
};

struct Instance {
    uint32_t id;
    glm::mat4 model;
};

constexpr auto kInput = mesh::Pipeline::vertexInput<Vertex, Instance>();

constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
constexpr shaderpact::Sampler kPlain(VK_NULL_HANDLE);
constexpr shaderpact::ComparisonSampler kComparing(VK_NULL_HANDLE);
constexpr ImageView<View::D2, VK_FORMAT_R8G8B8A8_UNORM> kColours(VK_NULL_HANDLE);
constexpr ImageView<View::D2, VK_FORMAT_B10G11R11_UFLOAT_PACK32> kLight(VK_NULL_HANDLE);
constexpr ImageView<View::D2, VK_FORMAT_R32G32_UINT> kIds(VK_NULL_HANDLE);
constexpr ImageView<View::D2, VK_FORMAT_D32_SFLOAT> kDepths(VK_NULL_HANDLE);
constexpr ImageView<View::Cube, VK_FORMAT_R16G16B16A16_SFLOAT> kSky(VK_NULL_HANDLE);
constexpr shaderpact::UniformBuffer<contract::View> kView(VK_NULL_HANDLE);
constexpr shaderpact::StorageBuffer<blocks::Sums> kSums(VK_NULL_HANDLE);

constexpr brush::Set0 kBrushSet{kColours, kSums};
constexpr mesh::Set1 kMeshSet{kView, {kDepths, kComparing, kGeneral}, {kSky, kPlain, kGeneral}};
constexpr mesh::Outputs kOutputs{kLight, kIds};

