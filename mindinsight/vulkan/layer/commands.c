/* Giving each dispatch, draw and trace a stretch of counters of its own. */
#include "layer.h"

#define MOST_CELLS (512 * 512)
#define UNKNOWN_SIDE 512

static const VkPipelineBindPoint BIND_POINTS[KINDS] = {
    VK_PIPELINE_BIND_POINT_COMPUTE,
    VK_PIPELINE_BIND_POINT_GRAPHICS,
    VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
};

/* ---- The life of a command buffer. ---- */

VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                VkCommandBuffer *buffers) {
    Device *device = device_of(handle);
    VkResult result = device->AllocateCommandBuffers(handle, info, buffers);
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        Recording *recording = allocated(sizeof(Recording));
        *recording = (Recording){.device = device, .pool = info->commandPool};
        remember(RECORDING, device, HANDLE(buffers[i]), recording);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static void clear(Recording *recording) {
    let_go(recording->device, &recording->stretches);
    *recording = (Recording){.device = recording->device, .pool = recording->pool};
}

static bool clear_if_in(void *recording, void *pool) {
    if (((Recording *)recording)->pool == *(VkCommandPool *)pool) clear(recording);
    return false;
}

static bool drop_if_in(void *recording, void *pool) {
    if (*(VkCommandPool *)pool && ((Recording *)recording)->pool != *(VkCommandPool *)pool)
        return false;
    clear(recording);
    free(recording);
    return true;
}

/* Those of a pool, or without one all. */
void drop_recordings(Device *device, VkCommandPool pool) {
    sweep(RECORDING, device, drop_if_in, &pool);
}

/* It takes the lock, which the caller gives back. */
static Recording *locked(VkCommandBuffer buffer) {
    pthread_mutex_lock(&lock);
    return find(RECORDING, find(LOGICAL_DEVICE, OWNER(buffer), 0), HANDLE(buffer));
}

static Device *unlocked(Recording *recording) {
    Device *device = recording->device;
    pthread_mutex_unlock(&lock);
    return device;
}

static Device *cleared(VkCommandBuffer buffer) {
    Recording *recording = locked(buffer);
    clear(recording);
    harvest(recording->device, 0);
    return unlocked(recording);
}

VkResult BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info) {
    return cleared(buffer)->BeginCommandBuffer(buffer, info);
}

VkResult ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags flags) {
    return cleared(buffer)->ResetCommandBuffer(buffer, flags);
}

VkResult ResetCommandPool(VkDevice handle, VkCommandPool pool, VkCommandPoolResetFlags flags) {
    Device *device = device_of(handle);
    pthread_mutex_lock(&lock);
    sweep(RECORDING, device, clear_if_in, &pool);
    pthread_mutex_unlock(&lock);
    return device->ResetCommandPool(handle, pool, flags);
}

void FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                        const VkCommandBuffer *buffers) {
    Device *device = device_of(handle);
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < count; i++)
        if (buffers[i]) drop_if_in(forget(RECORDING, device, HANDLE(buffers[i])), &pool);
    pthread_mutex_unlock(&lock);
    device->FreeCommandBuffers(handle, pool, count, buffers);
}

void DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                        const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    pthread_mutex_lock(&lock);
    if (pool) drop_recordings(device, pool);
    pthread_mutex_unlock(&lock);
    device->DestroyCommandPool(handle, pool, allocator);
}

void CmdExecuteCommands(VkCommandBuffer buffer, uint32_t count, const VkCommandBuffer *inner) {
    Recording *recording = locked(buffer);
    for (uint32_t i = 0; i < count; i++) {
        Recording *own = find(RECORDING, recording->device, HANDLE(inner[i]));
        for (size_t n = 0; n < own->stretches.count; n++)
            hold(&recording->stretches, own->stretches.items[n]);
    }
    unlocked(recording)->CmdExecuteCommands(buffer, count, inner);
}

/* ---- What a call needs to know. ---- */

static void bind(VkCommandBuffer buffer, Recording *recording, enum Kind kind,
                 const Stretch *counters, const Stretch *maps) {
    Device *device = recording->device;
    uint32_t offsets[] = {counters ? counters->offset : device->size - device->window,
                          maps ? maps->offset : 0};
    device->CmdBindDescriptorSets(buffer, BIND_POINTS[kind], recording->bound[kind].layout,
                                  device->set_index, 1, &device->set, 2, offsets);
}

void CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
    Recording *recording = locked(buffer);
    Planned *planned = find(PLANNED, recording->device, HANDLE(pipeline));
    for (enum Kind kind = 0; kind < KINDS; kind++) {
        if (BIND_POINTS[kind] != point) continue;
        recording->bound[kind] = planned ? *planned : (Planned){0};
        if (planned)
            bind(buffer, recording, kind, NULL, NULL); /* For a call that we do not know. */
    }
    unlocked(recording)->CmdBindPipeline(buffer, point, pipeline);
}

static Device *entering(VkCommandBuffer buffer, VkRect2D area) {
    Recording *recording = locked(buffer);
    recording->extent =
        (VkExtent2D){area.offset.x + area.extent.width, area.offset.y + area.extent.height};
    recording->device->last_extent = recording->extent;
    return unlocked(recording);
}

#define LIST(...) __VA_ARGS__
#define PASS(name, parameters, arguments)                                 \
    void name(VkCommandBuffer buffer, LIST parameters) {                  \
        entering(buffer, info->renderArea)->name(buffer, LIST arguments); \
    }
PASS(CmdBeginRenderPass, (const VkRenderPassBeginInfo *info, VkSubpassContents contents),
     (info, contents))
PASS(CmdBeginRenderPass2, (const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *first),
     (info, first))
PASS(CmdBeginRenderPass2KHR, (const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *first),
     (info, first))
PASS(CmdBeginRendering, (const VkRenderingInfo *info), (info))
PASS(CmdBeginRenderingKHR, (const VkRenderingInfo *info), (info))

/* ---- The calls. ---- */

static MapHeader grid(uint32_t width, uint32_t height) {
    MapHeader header = {.width = width ? width : UNKNOWN_SIDE,
                        .height = height ? height : UNKNOWN_SIDE};
    for (;; header.columns > header.rows ? header.column_shift++ : header.row_shift++) {
        header.columns = ((header.width - 1) >> header.column_shift) + 1;
        header.rows = ((header.height - 1) >> header.row_shift) + 1;
        if ((uint64_t)header.columns * header.rows <= MOST_CELLS) return header;
    }
}

/* Calls of one pipeline share their heat maps. A quarter of the buffer is kept for counters. */
static Stretch *maps_for(Recording *recording, enum Kind kind, uint32_t width, uint32_t height,
                         uint32_t depth) {
    Device *device = recording->device;
    const Plan *plan = &recording->bound[kind].plan;
    MapHeader header = grid(width, height);
    for (size_t i = recording->stretches.count; i-- && !plan->path_words;) {
        Stretch *known = recording->stretches.items[i];
        if (known->is_maps && known->pipeline == plan->id &&
            !memcmp(&known->header, &header, sizeof header))
            return known;
    }
    uint64_t paths = plan->path_words ? (uint64_t)width * height * depth : 0;
    uint64_t words =
        (uint64_t)plan->planes * header.columns * header.rows + paths * plan->path_words;
    Stretch *maps = claim(device, sizeof header + 4 * words, device->window);
    if (!maps) {
        note(MAPS_FULL, plan->id);
        return NULL;
    }
    header.paths = paths;
    maps->pipeline = plan->id, maps->kind = kind, maps->is_maps = true, maps->header = header;
    memcpy(device->mapped + maps->offset, &header, sizeof header);
    hold(&recording->stretches, maps);
    return maps;
}

/* The size is in workgroups for a dispatch, and 0 if only the device knows it. */
static Device *calling(VkCommandBuffer buffer, enum Kind kind, uint32_t width, uint32_t height,
                       uint32_t depth) {
    Recording *recording = locked(buffer);
    const Plan *plan = &recording->bound[kind].plan;
    if (!plan->id) return unlocked(recording);
    if (kind == GRAPHICS) {
        VkExtent2D extent =
            recording->extent.width ? recording->extent : recording->device->last_extent;
        width = extent.width, height = extent.height;
    }
    Stretch *counters = claim(recording->device, 4 * (uint64_t)plan->words, 0), *maps = NULL;
    if (counters) {
        counters->pipeline = plan->id, counters->kind = kind;
        hold(&recording->stretches, counters);
        if (plan->planes || plan->path_words)
            maps = maps_for(recording, kind, width * plan->local_size[0],
                            height * plan->local_size[1], depth);
    } else {
        note(COUNTERS_FULL, plan->id);
    }
    bind(buffer, recording, kind, counters, maps);
    return unlocked(recording);
}

#define CALL(name, kind, size, parameters, arguments)                   \
    void name(VkCommandBuffer buffer, LIST parameters) {                \
        calling(buffer, kind, LIST size)->name(buffer, LIST arguments); \
    }
#define UNKNOWN (0, 0, 0)
#define DRAW(name, parameters, arguments) CALL(name, GRAPHICS, UNKNOWN, parameters, arguments)
#define INDIRECT(name) \
    DRAW(name, (VkBuffer a, VkDeviceSize b, uint32_t c, uint32_t d), (a, b, c, d))
#define COUNTED(name)                                                                            \
    DRAW(name, (VkBuffer a, VkDeviceSize b, VkBuffer c, VkDeviceSize d, uint32_t e, uint32_t f), \
         (a, b, c, d, e, f))
#define BASED(name)                                                                \
    CALL(name, COMPUTE, (a + x, b + y, z),                                         \
         (uint32_t a, uint32_t b, uint32_t c, uint32_t x, uint32_t y, uint32_t z), \
         (a, b, c, x, y, z))
typedef const VkStridedDeviceAddressRegionKHR *Table;

CALL(CmdDispatch, COMPUTE, (x, y, z), (uint32_t x, uint32_t y, uint32_t z), (x, y, z))
CALL(CmdDispatchIndirect, COMPUTE, UNKNOWN, (VkBuffer a, VkDeviceSize b), (a, b))
BASED(CmdDispatchBase)
BASED(CmdDispatchBaseKHR)
CALL(CmdTraceRaysKHR, RAY_TRACING, (x, y, z),
     (Table a, Table b, Table c, Table d, uint32_t x, uint32_t y, uint32_t z),
     (a, b, c, d, x, y, z))
CALL(CmdTraceRaysIndirectKHR, RAY_TRACING, UNKNOWN,
     (Table a, Table b, Table c, Table d, VkDeviceAddress e), (a, b, c, d, e))
CALL(CmdTraceRaysIndirect2KHR, RAY_TRACING, UNKNOWN, (VkDeviceAddress a), (a))
DRAW(CmdDraw, (uint32_t a, uint32_t b, uint32_t c, uint32_t d), (a, b, c, d))
DRAW(CmdDrawIndexed, (uint32_t a, uint32_t b, uint32_t c, int32_t d, uint32_t e), (a, b, c, d, e))
DRAW(CmdDrawIndirectByteCountEXT,
     (uint32_t a, uint32_t b, VkBuffer c, VkDeviceSize d, uint32_t e, uint32_t f),
     (a, b, c, d, e, f))
DRAW(CmdDrawMultiEXT, (uint32_t a, const VkMultiDrawInfoEXT *b, uint32_t c, uint32_t d, uint32_t e),
     (a, b, c, d, e))
DRAW(CmdDrawMultiIndexedEXT,
     (uint32_t a, const VkMultiDrawIndexedInfoEXT *b, uint32_t c, uint32_t d, uint32_t e,
      const int32_t *f),
     (a, b, c, d, e, f))
DRAW(CmdDrawMeshTasksEXT, (uint32_t x, uint32_t y, uint32_t z), (x, y, z))
INDIRECT(CmdDrawIndirect)
INDIRECT(CmdDrawIndexedIndirect)
INDIRECT(CmdDrawMeshTasksIndirectEXT)
COUNTED(CmdDrawIndirectCount)
COUNTED(CmdDrawIndirectCountKHR)
COUNTED(CmdDrawIndexedIndirectCount)
COUNTED(CmdDrawIndexedIndirectCountKHR)
COUNTED(CmdDrawMeshTasksIndirectCountEXT)
