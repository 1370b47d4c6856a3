/* A device's buffer of counters, and handing out stretches of it. */
#include "layer.h"

#define READABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

/* Atomics are far quicker in the device's own memory, where the host can reach that. */
static bool allocate(Device *device, const VkPhysicalDeviceMemoryProperties *memory) {
    VkMemoryRequirements needs;
    device->GetBufferMemoryRequirements(device->handle, device->buffer, &needs);
    const VkMemoryPropertyFlags wishes[] = {READABLE | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                            READABLE};
    for (int wish = 0; wish < 2; wish++)
        for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         type};
            bool fits = needs.memoryTypeBits >> type & 1 &&
                        (memory->memoryTypes[type].propertyFlags & wishes[wish]) == wishes[wish];
            if (fits &&
                device->AllocateMemory(device->handle, &info, NULL, &device->memory) == VK_SUCCESS)
                return true;
            device->memory = VK_NULL_HANDLE;
        }
    return false;
}

static bool describe(Device *device) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    VkDescriptorSetLayoutBinding bindings[WINDOWS] = {{0, type, 1, VK_SHADER_STAGE_ALL, NULL},
                                                      {1, type, 1, VK_SHADER_STAGE_ALL, NULL}};
    VkDescriptorSetLayoutCreateInfo
        empty = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO},
        layout = empty;
    layout.bindingCount = WINDOWS;
    layout.pBindings = bindings;
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 1,
                                       &(VkDescriptorPoolSize){type, WINDOWS}};
    if (device->CreateDescriptorSetLayout(device->handle, &empty, NULL, &device->empty_layout) ||
        device->CreateDescriptorSetLayout(device->handle, &layout, NULL, &device->set_layout) ||
        device->CreateDescriptorPool(device->handle, &pool, NULL, &device->pool))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       device->pool, 1, &device->set_layout};
    if (device->AllocateDescriptorSets(device->handle, &set, &device->set)) return false;
    VkDescriptorBufferInfo window = {device->buffer, 0, device->window};
    for (uint32_t binding = 0; binding < WINDOWS; binding++) {
        VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      NULL,
                                      device->set,
                                      binding,
                                      0,
                                      1,
                                      type,
                                      NULL,
                                      &window,
                                      NULL};
        device->UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    }
    return true;
}

bool open_buffer(Device *device, const VkPhysicalDeviceMemoryProperties *memory) {
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = device->size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    void *mapped;
    if (!device->window || device->CreateBuffer(device->handle, &info, NULL, &device->buffer) ||
        !allocate(device, memory) ||
        device->BindBufferMemory(device->handle, device->buffer, device->memory, 0) ||
        !describe(device) ||
        device->MapMemory(device->handle, device->memory, 0, VK_WHOLE_SIZE, 0, &mapped))
        return false;
    device->mapped = memset(mapped, 0, device->alignment);
    device->first.size = device->used = device->alignment;
    device->cursor = &device->first;
    return true;
}

void close_buffer(Device *device) {
    device->DestroyDescriptorPool(device->handle, device->pool, NULL);
    device->DestroyDescriptorSetLayout(device->handle, device->set_layout, NULL);
    device->DestroyDescriptorSetLayout(device->handle, device->empty_layout, NULL);
    device->DestroyBuffer(device->handle, device->buffer, NULL);
    device->FreeMemory(device->handle, device->memory, NULL);
}

/* The search goes on from the last claim, so that a ring of frames finds room at once. */
Stretch *claim(Device *device, uint64_t size, uint32_t spare) {
    uint32_t end = device->size - device->window;
    size = (size + device->alignment - 1) / device->alignment * device->alignment;
    if (size > device->window || device->used + size + spare > end) return NULL;
    Stretch *before = device->cursor;
    while ((before->next ? before->next->offset : end) - (before->offset + before->size) < size) {
        before = before->next ? before->next : &device->first;
        if (before == device->cursor) return NULL;
    }
    Stretch *stretch = device->cursor = allocated(sizeof(Stretch));
    *stretch = (Stretch){.next = before->next,
                         .previous = before,
                         .offset = before->offset + before->size,
                         .size = size};
    if (before->next) before->next->previous = stretch;
    before->next = stretch;
    device->used += size;
    memset(device->mapped + stretch->offset, 0, size);
    return stretch;
}

void hold(Stretches *list, Stretch *stretch) {
    bool is_full = !(list->count & (list->count - 1)); /* Its room is a power of two. */
    if (is_full &&
        !(list->items = realloc(list->items, (list->count ? 2 * list->count : 1) * sizeof stretch)))
        abort();
    list->items[list->count++] = stretch;
    stretch->holders++;
}

void let_go(Device *device, Stretches *list) {
    for (size_t i = 0; i < list->count; i++) {
        Stretch *stretch = list->items[i];
        if (--stretch->holders) continue;
        stretch->previous->next = stretch->next;
        if (stretch->next) stretch->next->previous = stretch->previous;
        if (device->cursor == stretch) device->cursor = stretch->previous;
        device->used -= stretch->size;
        free(stretch);
    }
    free(list->items);
    *list = (Stretches){0};
}
