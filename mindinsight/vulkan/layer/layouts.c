/* Giving each of the application's pipeline layouts a twin that also has our set.
 *
 * Our set has the device's last number, so that whatever the application binds stays compatible.
 * A layout that has no room for it gets no twin, and its pipelines run as they are. */
#include "layer.h"

#define STAGES 16
/* VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, which older headers lack. */
#define IN_BUFFER 0x10

/* What a set takes of the device's limits on storage buffers. */
typedef struct {
    bool is_in_buffer;
    uint64_t all, dynamic, in_stage[STAGES];
} Demand;

/* Its pipelines may outlive the application's layout, so a twin stays until the device goes. */
typedef struct {
    Device *device;
    VkPipelineLayout handle;
} Twin;

static Demand *demand_of(const VkDescriptorSetLayoutCreateInfo *info) {
    Demand *demand = allocated(sizeof(Demand));
    demand->is_in_buffer = info->flags & IN_BUFFER;
    /* Such a set counts against other limits, of at least half a million. */
    if (info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) return demand;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        bool is_dynamic = binding->descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
        if (!is_dynamic && binding->descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) continue;
        demand->all += binding->descriptorCount;
        if (is_dynamic) demand->dynamic += binding->descriptorCount;
        for (int stage = 0; stage < STAGES; stage++)
            if (binding->stageFlags >> stage & 1)
                demand->in_stage[stage] += binding->descriptorCount;
    }
    return demand;
}

VkResult CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator,
                                   VkDescriptorSetLayout *layout) {
    Device *device = device_of(handle);
    VkResult result = device->CreateDescriptorSetLayout(handle, info, allocator, layout);
    pthread_mutex_lock(&lock);
    if (result == VK_SUCCESS) remember(DEMAND, device, HANDLE(*layout), demand_of(info));
    pthread_mutex_unlock(&lock);
    return result;
}

void DestroyDescriptorSetLayout(VkDevice handle, VkDescriptorSetLayout layout,
                                const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    discard(DEMAND, device, HANDLE(layout));
    device->DestroyDescriptorSetLayout(handle, layout, allocator);
}

/* A driver need not notice a layout that is past its limits. And a set in a descriptor buffer
 * cannot share a layout with ours. */
static bool has_room(const Device *device, const VkPipelineLayoutCreateInfo *info) {
    const VkPhysicalDeviceLimits *limits = &device->limits;
    Demand sum = {0};
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const Demand *set = find(DEMAND, device, HANDLE(info->pSetLayouts[i]));
        if (!set) continue;
        if (set->is_in_buffer) return false;
        sum.all += set->all;
        sum.dynamic += set->dynamic;
        for (int stage = 0; stage < STAGES; stage++) sum.in_stage[stage] += set->in_stage[stage];
    }
    for (int stage = 0; stage < STAGES; stage++)
        if (sum.in_stage[stage] + WINDOWS > limits->maxPerStageDescriptorStorageBuffers)
            return false;
    return info->setLayoutCount <= device->set_index &&
           sum.all + WINDOWS <= limits->maxDescriptorSetStorageBuffers &&
           sum.dynamic + WINDOWS <= limits->maxDescriptorSetStorageBuffersDynamic;
}

static void make_twin(Device *device, VkPipelineLayoutCreateInfo info, VkPipelineLayout layout) {
    VkDescriptorSetLayout sets[device->set_index + 1];
    for (uint32_t i = 0; i < device->set_index; i++)
        sets[i] = i < info.setLayoutCount ? info.pSetLayouts[i] : device->empty_layout;
    sets[device->set_index] = device->set_layout;
    info.setLayoutCount = device->set_index + 1;
    info.pSetLayouts = sets;
    Twin twin = {device, VK_NULL_HANDLE};
    if (device->CreatePipelineLayout(device->handle, &info, NULL, &twin.handle) == VK_SUCCESS)
        remember(TWIN, device, HANDLE(layout), memcpy(allocated(sizeof twin), &twin, sizeof twin));
}

VkResult CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkPipelineLayout *layout) {
    Device *device = device_of(handle);
    VkResult result = device->CreatePipelineLayout(handle, info, allocator, layout);
    pthread_mutex_lock(&lock);
    if (result == VK_SUCCESS && has_room(device, info)) make_twin(device, *info, *layout);
    pthread_mutex_unlock(&lock);
    return result;
}

void DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout,
                           const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    pthread_mutex_lock(&lock);
    Twin *twin = forget(TWIN, device, HANDLE(layout));
    if (twin) remember(TWIN, device, HANDLE(twin->handle), twin);
    pthread_mutex_unlock(&lock);
    device->DestroyPipelineLayout(handle, layout, allocator);
}

VkPipelineLayout twin_of(const Device *device, VkPipelineLayout layout) {
    const Twin *twin = find(TWIN, device, HANDLE(layout));
    return twin ? twin->handle : VK_NULL_HANDLE;
}

static bool destroy_twin(void *value, void *context) {
    const Twin *twin = value;
    twin->device->DestroyPipelineLayout(twin->device->handle, twin->handle, NULL);
    return freed(value, context);
}

void drop_layouts(Device *device) {
    sweep(DEMAND, device, freed, NULL);
    sweep(TWIN, device, destroy_twin, NULL);
}
