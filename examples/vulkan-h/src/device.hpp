// What any Vulkan program has, whatever its shaders: a device under the validation layer, memory and a command buffer.
#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "pipelines.hpp"

inline void check(VkResult result) {
    if (result < VK_SUCCESS) {
        std::fprintf(stderr, "Vulkan failed with %d\n", result);
        std::exit(1);
    }
}

/// A struct of Vulkan's with nothing but its type set.
template <class Info> Info info(VkStructureType type) {
    Info made{};
    made.sType = type;
    return made;
}

class Device {
public:
    using Pixel = std::array<uint8_t, 4>;

    /// A square image in the general layout.
    template <class View> struct Image {
        VkImage raw;
        View view;
    };

    VkDevice raw{};
    /// It is recording.
    VkCommandBuffer commands{};

    /// Adds what the validation layer says to `complaints`.
    explicit Device(std::vector<std::string>& complaints) {
        createInstance(complaints);
        uint32_t count = 1;
        check(vkEnumeratePhysicalDevices(instance, &count, &physical));
        check(count == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
        std::array<VkQueueFamilyProperties, 16> families{};
        vkGetPhysicalDeviceQueueFamilyProperties(physical, &(count = families.size()), families.data());
        while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) ++family;

        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
        auto features = info<VkPhysicalDeviceVulkan13Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
        features.dynamicRendering = features.maintenance4 = VK_TRUE;
        const VkDeviceCreateInfo device{
            VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue, 0, nullptr, 0, nullptr, nullptr};
        check(vkCreateDevice(physical, &device, nullptr, &raw));

        VkCommandPool pool;
        const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
        check(vkCreateCommandPool(raw, &poolInfo, nullptr, &pool));
        keep(pool, vkDestroyCommandPool);
        const VkCommandBufferAllocateInfo one{
            VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        check(vkAllocateCommandBuffers(raw, &one, &commands));
        const auto begin = info<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        check(vkBeginCommandBuffer(commands, &begin));
    }

    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    ~Device() {
        for (; !cleanups.empty(); cleanups.pop_back()) cleanups.back()();
        vkDestroyDevice(raw, nullptr);
        const auto destroy = vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT");
        reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(destroy)(instance, messenger, nullptr);
        vkDestroyInstance(instance, nullptr);
    }

    /// Destroys a handle with the device.
    template <class Handle, class Destroy> void keep(Handle handle, Destroy destroy) {
        cleanups.push_back([=, this] { destroy(raw, handle, nullptr); });
    }

    /// Creates a layout, and gives a pool for one of each of its sets.
    template <class Layout> VkDescriptorPool create(Layout& layout) {
        check(layout.create(raw));
        cleanups.push_back([layout, this]() mutable { layout.destroy(raw); });
        VkDescriptorPool pool;
        check(layout.createPool(raw, 1, &pool));
        keep(pool, vkDestroyDescriptorPool);
        return pool;
    }

    /// A buffer that holds a copy of `data`. If `mapped` is given, it receives the buffer's bytes.
    VkBuffer buffer(const void* data, VkDeviceSize size, VkBufferUsageFlags usage, void** mapped = nullptr) {
        const VkBufferCreateInfo create{
            VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, usage, VK_SHARING_MODE_EXCLUSIVE, 0, nullptr};
        VkBuffer buffer;
        check(vkCreateBuffer(raw, &create, nullptr, &buffer));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(raw, buffer, &needs);
        const auto memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
        keep(buffer, vkDestroyBuffer);
        check(vkBindBufferMemory(raw, buffer, memory, 0));
        void* bytes;
        check(vkMapMemory(raw, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
        std::memcpy(bytes, data, size);
        if (mapped) *mapped = bytes;
        return buffer;
    }

    template <class Block> shaderpact::UniformBuffer<Block> uniform(const Block& block) {
        using Typed = shaderpact::UniformBuffer<Block>;
        return Typed(buffer(&block, sizeof block, Typed::kUsage));
    }

    template <class View> Image<View> image(uint32_t side, VkImageUsageFlags usage) {
        const VkImageCreateInfo create{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr, 0, VK_IMAGE_TYPE_2D, View::kFormat,
            {side, side, 1}, 1, 1, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_OPTIMAL, usage, VK_SHARING_MODE_EXCLUSIVE, 0,
            nullptr, VK_IMAGE_LAYOUT_UNDEFINED};
        VkImage image;
        check(vkCreateImage(raw, &create, nullptr, &image));
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(raw, image, &needs);
        check(vkBindImageMemory(raw, image, allocate(needs, 0), 0));
        keep(image, vkDestroyImage);
        const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        const VkImageViewCreateInfo viewInfo = View::createInfo(image, all);
        VkImageView view;
        check(vkCreateImageView(raw, &viewInfo, nullptr, &view));
        keep(view, vkDestroyImageView);
        const VkImageMemoryBarrier toGeneral{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, 0, kAnyAccess,
            VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL, family, family, image, all};
        vkCmdPipelineBarrier(commands, kAnyStage, kAnyStage, 0, 0, nullptr, 0, nullptr, 1, &toGeneral);
        return {image, View(view)};
    }

    /// Makes all that has been written visible to all that follows.
    void barrier() const {
        const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, kAnyAccess};
        vkCmdPipelineBarrier(commands, kAnyStage, kAnyStage | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0, nullptr);
    }

    /// Runs the commands, and gives the pixels of an image.
    std::vector<Pixel> submitAndRead(VkImage image, uint32_t side) {
        std::vector<Pixel> pixels(side * side);
        const std::size_t size = pixels.size() * sizeof(Pixel);
        void* mapped;
        const VkBuffer copy = buffer(pixels.data(), size, VK_BUFFER_USAGE_TRANSFER_DST_BIT, &mapped);
        const VkBufferImageCopy whole{0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {side, side, 1}};
        barrier();
        vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, copy, 1, &whole);
        barrier();
        check(vkEndCommandBuffer(commands));
        VkQueue queue;
        vkGetDeviceQueue(raw, family, 0, &queue);
        const VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands, 0, nullptr};
        check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
        std::memcpy(pixels.data(), mapped, size);
        return pixels;
    }

private:
    static constexpr VkPipelineStageFlags kAnyStage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    static constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

    VkInstance instance{};
    VkDebugUtilsMessengerEXT messenger{};
    VkPhysicalDevice physical{};
    uint32_t family = 0;
    std::vector<std::function<void()>> cleanups;

    static VKAPI_ATTR VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
        const VkDebugUtilsMessengerCallbackDataEXT* data, void* complaints) {
        static_cast<std::vector<std::string>*>(complaints)->push_back(data->pMessage);
        return VK_FALSE;
    }

    void createInstance(std::vector<std::string>& complaints) {
        const char* layer = "VK_LAYER_KHRONOS_validation";
        const char* extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
        const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
        const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &hazards, 0, nullptr};
        auto application = info<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
        application.apiVersion = VK_API_VERSION_1_3;
        const VkInstanceCreateInfo create{
            VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &features, 0, &application, 1, &layer, 2, extensions};
        check(vkCreateInstance(&create, nullptr, &instance));
        const VkDebugUtilsMessengerCreateInfoEXT listen{VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT, nullptr, 0,
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, complain, &complaints};
        const auto function = vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT");
        check(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(function)(instance, &listen, nullptr, &messenger));
    }

    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
        VkPhysicalDeviceMemoryProperties kinds;
        vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
        // Vulkan guarantees a type for each of the two sets of flags that are asked for.
        uint32_t type = 0;
        while (!(needs.memoryTypeBits >> type & 1) || (kinds.memoryTypes[type].propertyFlags & flags) != flags) ++type;
        const VkMemoryAllocateInfo create{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
        VkDeviceMemory memory;
        check(vkAllocateMemory(raw, &create, nullptr, &memory));
        keep(memory, vkFreeMemory);
        return memory;
    }
};
