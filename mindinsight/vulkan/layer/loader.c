/* What Vulkan's loader asks of a layer. */
#include "layer.h"

static Instance *instance_of(const void *dispatchable) {
    pthread_mutex_lock(&lock);
    Instance *instance = find(INSTANCE, OWNER(dispatchable), 0);
    pthread_mutex_unlock(&lock);
    return instance;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *handle) {
    VkLayerInstanceCreateInfo *chain = (void *)info->pNext;
    while (chain->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
           chain->function != VK_LAYER_LINK_INFO)
        chain = (void *)chain->pNext;
    PFN_vkGetInstanceProcAddr address_of = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;

    /* Subgroups came with Vulkan 1.1. */
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    if (info->pApplicationInfo) application = *info->pApplicationInfo;
    if (application.apiVersion < VK_API_VERSION_1_1) application.apiVersion = VK_API_VERSION_1_1;
    VkInstanceCreateInfo own = *info;
    own.pApplicationInfo = &application;
    VkResult result =
        ((PFN_vkCreateInstance)address_of(NULL, "vkCreateInstance"))(&own, allocator, handle);
    if (result != VK_SUCCESS) return result;

#define BELOW(name) (PFN_vk##name) address_of(*handle, "vk" #name)
    Instance *instance = allocated(sizeof(Instance));
    *instance = (Instance){
        *handle,
        address_of,
        BELOW(DestroyInstance),
        BELOW(EnumerateDeviceExtensionProperties),
        BELOW(GetPhysicalDeviceFeatures),
        BELOW(GetPhysicalDeviceProperties2),
        BELOW(GetPhysicalDeviceMemoryProperties),
    };
    pthread_mutex_lock(&lock);
    remember(INSTANCE, OWNER(*handle), 0, instance);
    pthread_mutex_unlock(&lock);
    return result;
}

static void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator) {
    pthread_mutex_lock(&lock);
    Instance *instance = forget(INSTANCE, OWNER(handle), 0);
    pthread_mutex_unlock(&lock);
    instance->DestroyInstance(handle, allocator);
    free(instance);
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *handle) {
    return create_device(instance_of(physical), physical, info, allocator, handle);
}

#define OFFER(function) \
    if (!strcmp(name, "vk" #function)) return (PFN_vkVoidFunction)function;

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name) {
    Device *device = device_of(handle);
    PFN_vkVoidFunction below = device->address_of(handle, name);
    OFFER(GetDeviceProcAddr)
    OFFER(DestroyDevice)
    if (below && device->mapped) {
        INTERCEPTED(OFFER)
    }
    return below;
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name) {
    OFFER(GetInstanceProcAddr)
    OFFER(GetDeviceProcAddr)
    OFFER(CreateInstance)
    OFFER(DestroyInstance)
    OFFER(CreateDevice)
    Instance *instance = handle ? instance_of(handle) : NULL;
    return instance ? instance->address_of(handle, name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *offered) {
    offered->loaderLayerInterfaceVersion = 2;
    offered->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    offered->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    offered->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
