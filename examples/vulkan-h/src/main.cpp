// Fills a texture in a compute shader, draws a triangle with it, and checks the picture.
//
// All that the shaders decide comes from `pipelines.hpp`. Change a binding's type or a vertex input in a shader, and
// this file stops compiling at the line that must follow.

#include "device.hpp"

namespace stripes = gpu::stripes;
namespace triangle = gpu::triangle;

/// No multiple of the workgroup's size.
constexpr uint32_t kSide = 20;
constexpr VkRect2D kArea{{0, 0}, {kSide, kSide}};

/// The texture's type, and so its format, is the one that the compute shader asks for.
using Texture = decltype(stripes::Set0::target)::ViewType;

struct Corner {
    uint8_t tint[4];
    float position[2];
};

static void fillStripes(Device& device, Texture texture) {
    stripes::Layout layout;
    const VkDescriptorPool pool = device.create(layout);
    const auto palette = device.uniform(gpu::blocks::Palette{.even = {1, 0, 0, 1}, .odd = {0, 1, 1, 1}});
    shaderpact::Set<stripes::Set0> set;
    check(layout.createSet(device.raw, pool, stripes::Set0{.target = texture, .palette = palette}, &set));
    shaderpact::Compute<stripes::Pipeline> compute;
    check(compute.create(device.raw, VK_NULL_HANDLE, layout, {.upright = VK_TRUE, .width = 2}));
    device.keep(compute.raw, vkDestroyPipeline);

    layout.bind(device.commands, stripes::Pipeline::kBindPoint, set);
    compute.dispatch(device.commands, {kSide, kSide, 1});
    device.barrier();
}

static VkPipeline createTriangle(Device& device, const triangle::Layout& layout, const triangle::Outputs& outputs) {
    const auto [colour] = outputs.byLocation();
    const VkViewport viewport{0, 0, kSide, kSide, 0, 1};
    VkPipelineColorBlendAttachmentState unblended{};
    unblended.colorWriteMask = colour.written;

    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_FALSE};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &kArea};
    auto raster = info<VkPipelineRasterizationStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
    raster.lineWidth = 1;
    auto samples = info<VkPipelineMultisampleStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
    samples.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
    const VkPipelineColorBlendStateCreateInfo blend{
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, nullptr, 0, VK_FALSE, {}, 1, &unblended, {}};
    const VkPipelineRenderingCreateInfo rendering{
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &colour.format, {}, {}};
    VkGraphicsPipelineCreateInfo state{};
    state.pNext = &rendering;
    state.pInputAssemblyState = &assembly;
    state.pViewportState = &view;
    state.pRasterizationState = &raster;
    state.pMultisampleState = &samples;
    state.pColorBlendState = &blend;

    constexpr auto input = triangle::Pipeline::vertexInput<Corner>();
    VkPipeline pipeline;
    check(shaderpact::createGraphics(device.raw, VK_NULL_HANDLE, layout, triangle::Pipeline{}, input, state, &pipeline));
    device.keep(pipeline, vkDestroyPipeline);
    return pipeline;
}

static void drawTriangle(Device& device, Texture texture, const triangle::Outputs& outputs) {
    const VkSamplerCreateInfo nearest = shaderpact::Sampler::createInfo({});
    VkSampler sampler;
    check(vkCreateSampler(device.raw, &nearest, nullptr, &sampler));
    device.keep(sampler, vkDestroySampler);
    triangle::Layout layout;
    const VkDescriptorPool pool = device.create(layout);
    const triangle::Set1 resources{.stripes = {texture, shaderpact::Sampler(sampler), VK_IMAGE_LAYOUT_GENERAL}};
    shaderpact::Set<triangle::Set1> set;
    check(layout.createSet(device.raw, pool, resources, &set));
    const Corner corners[] = {{{255, 255, 0, 255}, {0, 0}}, {{255, 255, 0, 255}, {0, 1}}, {{255, 255, 0, 255}, {1, 1}}};
    const VkBuffer vertices = device.buffer(corners, sizeof corners, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    const VkDeviceSize start = 0;

    auto attachment = info<VkRenderingAttachmentInfo>(VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO);
    attachment.imageView = outputs.colour.attachment.view;
    attachment.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    attachment.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    const VkRenderingInfo rendering{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, kArea, 1, 0, 1, &attachment, {}, {}};
    vkCmdBeginRendering(device.commands, &rendering);
    vkCmdBindPipeline(device.commands, triangle::Pipeline::kBindPoint, createTriangle(device, layout, outputs));
    layout.bind(device.commands, triangle::Pipeline::kBindPoint, set);
    layout.push(device.commands, triangle::Push{.shift = {-1, -1}, .scale = 2});
    vkCmdBindVertexBuffers(device.commands, triangle::Pipeline::kCornersBinding, 1, &vertices, &start);
    vkCmdDraw(device.commands, uint32_t(std::size(corners)), 1, 0, 0);
    vkCmdEndRendering(device.commands);
}

static std::vector<Device::Pixel> draw(std::vector<std::string>& complaints) {
    Device device(complaints);
    const auto texture = device.image<Texture>(kSide, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
    const auto picture = device.image<Texture>(kSide, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    fillStripes(device, texture.view);
    drawTriangle(device, texture.view, {.colour = picture.view});
    return device.submitAndRead(picture.raw, kSide);
}

int main() {
    std::vector<std::string> faults;
    const auto pixels = draw(faults);
    const auto expect = [&](uint32_t x, uint32_t y, Device::Pixel colour, const char* what) {
        if (pixels[y * kSide + x] != colour) faults.push_back(std::string("the picture lacks ") + what);
    };
    expect(19, 1, {0, 0, 0, 0}, "the background");
    expect(1, 19, {255, 0, 0, 255}, "a red stripe under a yellow tint");
    expect(18, 19, {0, 255, 0, 255}, "a cyan stripe, in the last workgroup");
    for (const std::string& fault : faults) std::fprintf(stderr, "%s\n", fault.c_str());
    if (faults.empty()) std::puts("drew a striped triangle, and the validation layer had no complaint");
    return faults.empty() ? 0 : 1;
}
