/* Making a device with the features that counting needs, and taking it down. */
#include <unistd.h>

#include "layer.h"

#define BALLOT VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME
#define MOST_SETS 32
#define LAST_WAIT 5000000000u

static Device *devices;
static uint32_t device_count;
static pid_t maker;

/* For an application that ends without destroying its devices. */
static void harvest_all(void) {
    if (maker != getpid()) return;
    pthread_mutex_lock(&lock);
    for (Device *device = devices; device; device = device->next) harvest(device, LAST_WAIT);
    pthread_mutex_unlock(&lock);
}

static bool offers(Instance *instance, VkPhysicalDevice physical, const char *extension) {
    uint32_t count = 0;
    instance->extensions(physical, NULL, &count, NULL);
    VkExtensionProperties *all = allocated(count * sizeof *all);
    instance->extensions(physical, NULL, &count, all);
    while (count && strcmp(all[count - 1].extensionName, extension)) count--;
    free(all);
    return count;
}

static bool enables(const VkDeviceCreateInfo *info, const char *extension) {
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (!strcmp(info->ppEnabledExtensionNames[i], extension)) return true;
    return false;
}

static VkLayerDeviceCreateInfo *loader_link(const VkDeviceCreateInfo *info,
                                            VkLayerFunction function) {
    VkLayerDeviceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != function)
        link = (void *)link->pNext;
    return link;
}

/* Features may be in a chain of structures that we cannot copy, since we do not know all their
 * sizes. Those are changed in place, and put back. */
static VkResult create_with_features(PFN_vkCreateDevice create, VkPhysicalDevice physical,
                                     VkDeviceCreateInfo info,
                                     const VkPhysicalDeviceFeatures *offered,
                                     const VkAllocationCallbacks *allocator, VkDevice *handle) {
    VkPhysicalDeviceFeatures2 *chained = (void *)info.pNext;
    while (chained && chained->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
        chained = chained->pNext;
    VkPhysicalDeviceFeatures copy = {0}, *features = chained ? &chained->features : &copy;
    if (info.pEnabledFeatures) copy = *info.pEnabledFeatures;
    if (!chained) info.pEnabledFeatures = &copy;
    VkPhysicalDeviceFeatures before = *features, wanted = before;
    wanted.fragmentStoresAndAtomics |= offered->fragmentStoresAndAtomics;
    wanted.vertexPipelineStoresAndAtomics |= offered->vertexPipelineStoresAndAtomics;
    bool differs = memcmp(&before, &wanted, sizeof wanted);
    if (differs) *features = wanted;
    VkResult result = create(physical, &info, allocator, handle);
    if (differs) *features = before;
    return result;
}

static void introduce(Device *device, Instance *instance, VkPhysicalDevice physical,
                      const VkPhysicalDeviceFeatures *features, bool has_ballot) {
    VkPhysicalDeviceSubgroupSizeControlProperties control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroup = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroup};
    if (offers(instance, physical, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        subgroup.pNext = &control;
    instance->properties(physical, &all);
    device->limits = all.properties.limits;
    const VkPhysicalDeviceLimits *limits = &device->limits;
    device->set_index =
        (limits->maxBoundDescriptorSets < MOST_SETS ? limits->maxBoundDescriptorSets : MOST_SETS) -
        1;
    device->alignment =
        limits->minStorageBufferOffsetAlignment < 64 ? 64 : limits->minStorageBufferOffsetAlignment;
    const char *size = getenv("MINDINSIGHT_VULKAN_BUFFER");
    device->size = size ? strtoul(size, NULL, 10) : 0;
    device->window = device->size / 4 < limits->maxStorageBufferRange
                         ? device->size / 4
                         : limits->maxStorageBufferRange;
    device->window -= device->window % device->alignment;

    Bytes message = {0};
    uint32_t facts[] = {
        device->id,
        all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
        subgroup.subgroupSize,
        control.maxSubgroupSize > subgroup.subgroupSize ? control.maxSubgroupSize
                                                        : subgroup.subgroupSize,
        subgroup.supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT ? subgroup.supportedStages
                                                                      : 0,
        has_ballot,
        features->vertexPipelineStoresAndAtomics,
        features->fragmentStoresAndAtomics,
        device->set_index,
        device->window / 4,
    };
    put(&message, facts, sizeof facts);
    put(&message, all.properties.deviceName, strlen(all.properties.deviceName));
    send_message(DEVICE, message, NULL);

    VkPhysicalDeviceMemoryProperties memory;
    instance->memory(physical, &memory);
    if (!open_buffer(device, &memory)) note(NO_BUFFER, 0);
}

VkResult create_device(Instance *instance, VkPhysicalDevice physical,
                       const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                       VkDevice *handle) {
    VkLayerDeviceCreateInfo *link = loader_link(info, VK_LAYER_LINK_INFO);
    PFN_vkGetDeviceProcAddr address_of = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        instance->handle, "vkCreateDevice");
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    bool is_linked = link_open(), has_ballot = is_linked && offers(instance, physical, BALLOT);
    VkPhysicalDeviceFeatures features = {0};
    if (is_linked) instance->features(physical, &features);
    VkDeviceCreateInfo own = *info;
    const char **extensions = allocated((info->enabledExtensionCount + 1) * sizeof *extensions);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        extensions[i] = info->ppEnabledExtensionNames[i];
    if (has_ballot && !enables(info, BALLOT)) extensions[own.enabledExtensionCount++] = BALLOT;
    own.ppEnabledExtensionNames = extensions;
    VkResult result = create_with_features(create, physical, own, &features, allocator, handle);
    free(extensions);
    if (result != VK_SUCCESS) return result;

    Device *device = allocated(sizeof(Device));
    device->handle = *handle;
    device->address_of = address_of;
    device->adopt = loader_link(info, VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
#define LOAD(name) device->name = (PFN_vk##name)address_of(*handle, "vk" #name);
    USED(LOAD)
    INTERCEPTED(LOAD)

    pthread_mutex_lock(&lock);
    device->id = device_count++;
    if (is_linked) introduce(device, instance, physical, &features, has_ballot);
    if (is_linked && enables(info, "VK_EXT_shader_object")) note(SHADER_OBJECTS, 0);
    remember(LOGICAL_DEVICE, OWNER(*handle), 0, device);
    device->next = devices;
    devices = device;
    maker = getpid();
    pthread_mutex_unlock(&lock);
    atexit(harvest_all); /* After the driver's own, so that it runs before those. */
    return result;
}

static bool always(void *value, void *context) {
    (void)value, (void)context;
    return true;
}

void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
    pthread_mutex_lock(&lock);
    Device *device = forget(LOGICAL_DEVICE, OWNER(handle), 0), **place = &devices;
    while (*place != device) place = &(*place)->next;
    *place = device->next;
    harvest(device, LAST_WAIT);
    drop_recordings(device, VK_NULL_HANDLE);
    drop_pipelines(device);
    drop_layouts(device);
    sweep(QUEUE, device, always, NULL);
    pthread_mutex_unlock(&lock);
    for (int family = 0; family < MOST_FAMILIES; family++)
        if (device->pools[family]) device->DestroyCommandPool(handle, device->pools[family], NULL);
    close_buffer(device);
    device->DestroyDevice(handle, allocator);
    free(device);
}
