// A libvulkan.so.1 that keeps Godot's window off the screen, for a GPU that has no display.
// It answers the calls about surfaces and swapchains itself, and passes the rest to the system's loader.
#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define REAL(name) ((PFN_##name)real(instance, #name))

enum { IMAGE_COUNT = 3, SIDE = 64 };

static PFN_vkGetInstanceProcAddr real;
static VkInstance instance;
static VkImage images[IMAGE_COUNT];
static uint32_t next_image;

static void destroy(void) {}

static VkResult create_surface(VkInstance owner, const void *info, const void *allocator, VkSurfaceKHR *out) {
    *out = (VkSurfaceKHR)&instance;
    return VK_SUCCESS;
}

static VkResult support(VkPhysicalDevice device, uint32_t family, VkSurfaceKHR surface, VkBool32 *out) {
    *out = family == 0;
    return VK_SUCCESS;
}

static VkResult capabilities(VkPhysicalDevice device, VkSurfaceKHR surface, VkSurfaceCapabilitiesKHR *out) {
    *out = (VkSurfaceCapabilitiesKHR){
        .minImageCount = IMAGE_COUNT,
        .maxImageCount = IMAGE_COUNT,
        .currentExtent = {SIDE, SIDE},
        .minImageExtent = {SIDE, SIDE},
        .maxImageExtent = {SIDE, SIDE},
        .maxImageArrayLayers = 1,
        .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
    };
    return VK_SUCCESS;
}

static VkResult formats(VkPhysicalDevice device, VkSurfaceKHR surface, uint32_t *count, VkSurfaceFormatKHR *out) {
    *count = 1;
    if (out) *out = (VkSurfaceFormatKHR){VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR};
    return VK_SUCCESS;
}

static VkResult modes(VkPhysicalDevice device, VkSurfaceKHR surface, uint32_t *count, VkPresentModeKHR *out) {
    *count = 2;
    if (out) {
        out[0] = VK_PRESENT_MODE_IMMEDIATE_KHR;
        out[1] = VK_PRESENT_MODE_FIFO_KHR;
    }
    return VK_SUCCESS;
}

// The images last until the process ends.
static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info, const void *allocator,
                                 VkSwapchainKHR *out) {
    const VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = info->imageFormat,
        .extent = {SIDE, SIDE, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = info->imageUsage,
    };
    for (int i = 0; i < IMAGE_COUNT; i++) {
        VkResult result = REAL(vkCreateImage)(device, &image, NULL, &images[i]);
        if (result != VK_SUCCESS) return result;
        VkMemoryRequirements needs;
        REAL(vkGetImageMemoryRequirements)(device, images[i], &needs);
        const VkMemoryAllocateInfo allocation = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .allocationSize = needs.size,
            .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits),
        };
        VkDeviceMemory memory = VK_NULL_HANDLE;
        result = REAL(vkAllocateMemory)(device, &allocation, NULL, &memory);
        if (result == VK_SUCCESS) result = REAL(vkBindImageMemory)(device, images[i], memory, 0);
        if (result != VK_SUCCESS) return result;
    }
    *out = (VkSwapchainKHR)images;
    return VK_SUCCESS;
}

static VkResult get_images(VkDevice device, VkSwapchainKHR swapchain, uint32_t *count, VkImage *out) {
    *count = IMAGE_COUNT;
    for (int i = 0; out && i < IMAGE_COUNT; i++) out[i] = images[i];
    return VK_SUCCESS;
}

static VkResult acquire(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore ready, VkFence fence,
                        uint32_t *out) {
    VkQueue queue = VK_NULL_HANDLE;
    REAL(vkGetDeviceQueue)(device, 0, 0, &queue);
    *out = next_image++ % IMAGE_COUNT;
    const VkSubmitInfo signal = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &ready,
    };
    return REAL(vkQueueSubmit)(queue, 1, &signal, fence);
}

// Godot presents one swapchain, after one semaphore.
static VkResult present(VkQueue queue, const VkPresentInfoKHR *info) {
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT;
    if (info->waitSemaphoreCount > 1) return VK_ERROR_UNKNOWN;
    if (info->pResults) info->pResults[0] = VK_SUCCESS;
    const VkSubmitInfo wait = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = info->waitSemaphoreCount,
        .pWaitSemaphores = info->pWaitSemaphores,
        .pWaitDstStageMask = &stage,
    };
    return REAL(vkQueueSubmit)(queue, 1, &wait, VK_NULL_HANDLE);
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name);

static PFN_vkVoidFunction own_function(const char *name) {
    static const struct {
        const char *name;
        void *function;
    } table[] = {
        {"vkCreateXlibSurfaceKHR", create_surface},
        {"vkDestroySurfaceKHR", destroy},
        {"vkDestroySwapchainKHR", destroy},
        {"vkGetPhysicalDeviceSurfaceSupportKHR", support},
        {"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", capabilities},
        {"vkGetPhysicalDeviceSurfaceFormatsKHR", formats},
        {"vkGetPhysicalDeviceSurfacePresentModesKHR", modes},
        {"vkCreateSwapchainKHR", create_swapchain},
        {"vkGetSwapchainImagesKHR", get_images},
        {"vkAcquireNextImageKHR", acquire},
        {"vkQueuePresentKHR", present},
        {"vkGetDeviceProcAddr", device_function},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (strcmp(name, table[i].name) == 0) return table[i].function;
    }
    return NULL;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name) {
    const PFN_vkVoidFunction own = own_function(name);
    return own ? own : REAL(vkGetDeviceProcAddr)(device, name);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance given, const char *name) {
    if (!real) real = dlsym(dlopen("/usr/lib/x86_64-linux-gnu/libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
    if (given) instance = given;
    const PFN_vkVoidFunction own = own_function(name);
    return own ? own : real(given, name);
}
