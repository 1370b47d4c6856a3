/* The layer only intercepts, binds a buffer of counters, and reads it back. All else is done by
 * the `mindinsight vulkan run` that started the application, at the other end of a socket. */
#pragma once

#define VK_NO_PROTOTYPES
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

#if VK_HEADER_VERSION < 230
#error "The layer needs the headers of Vulkan 1.3.230 or later."
#endif

/* ---- What is said over the socket. protocol.py has the other side. ---- */

enum Message { DEVICE = 1, PIPELINE, SUBMITTED, COUNTERS, MAPS, NOTE };
enum Kind { COMPUTE, GRAPHICS, RAY_TRACING, KINDS };
enum Note {
    NO_BUFFER = 1,
    NO_ROOM,
    IS_LIBRARY,
    NO_CODE,
    WAS_REJECTED,
    COUNTERS_FULL,
    MAPS_FULL,
    SHADER_OBJECTS,
};

/* The first words of a stretch of heat maps and ray paths. */
typedef struct {
    uint32_t columns, rows, column_shift, row_shift, outside, width, height, paths;
} MapHeader;

typedef struct {
    uint32_t id, words, planes, path_words, local_size[2];
} Plan;

typedef struct {
    uint8_t *bytes;
    size_t size;
} Bytes;

bool link_open(void);
void put(Bytes *message, const void *content, size_t size);
void put_word(Bytes *message, uint32_t word);
/* Frees the message. With `answer`, waits for one, which stays empty if the other end is gone. */
void send_message(enum Message type, Bytes message, Bytes *answer);
void note(enum Note what, uint32_t pipeline);

/* ---- What is known of each object. `lock` guards all of it. ---- */

extern pthread_mutex_t lock;

enum Sort { INSTANCE, LOGICAL_DEVICE, QUEUE, MODULE, DEMAND, TWIN, PLANNED, RECORDING };
#define HANDLE(object) ((uint64_t)(uintptr_t)(object))
/* The loader gives a device, its queues and its command buffers the same first word. */
#define OWNER(object) (*(void **)(object))

void *find(enum Sort sort, const void *owner, uint64_t handle);
void remember(enum Sort sort, const void *owner, uint64_t handle, void *value);
void *forget(enum Sort sort, const void *owner, uint64_t handle);
/* Forgets and frees. Unlike the others, it takes the lock. */
void discard(enum Sort sort, const void *owner, uint64_t handle);
/* Forgets each for which `visit` is true. */
void sweep(enum Sort sort, const void *owner, bool (*visit)(void *value, void *context),
           void *context);
/* A `visit` that frees each. */
bool freed(void *value, void *context);
void *allocated(size_t size);

/* ---- The functions of the layers below. ---- */

/* clang-format off */
#define USED(F) \
    F(CreateBuffer) F(DestroyBuffer) F(GetBufferMemoryRequirements) F(BindBufferMemory) \
    F(AllocateMemory) F(FreeMemory) F(MapMemory) \
    F(CreateDescriptorPool) F(DestroyDescriptorPool) F(AllocateDescriptorSets) \
    F(UpdateDescriptorSets) F(CmdBindDescriptorSets) \
    F(CreateCommandPool) F(CmdPipelineBarrier) F(EndCommandBuffer) F(CreateFence) F(DestroyFence)

#define DRAWS(F) \
    F(CmdDraw) F(CmdDrawIndexed) F(CmdDrawIndirect) F(CmdDrawIndexedIndirect) \
    F(CmdDrawIndirectCount) F(CmdDrawIndirectCountKHR) F(CmdDrawIndexedIndirectCount) \
    F(CmdDrawIndexedIndirectCountKHR) F(CmdDrawIndirectByteCountEXT) F(CmdDrawMultiEXT) \
    F(CmdDrawMultiIndexedEXT) F(CmdDrawMeshTasksEXT) F(CmdDrawMeshTasksIndirectEXT) \
    F(CmdDrawMeshTasksIndirectCountEXT)

#define INTERCEPTED(F) \
    F(DestroyDevice) F(GetDeviceQueue) F(GetDeviceQueue2) \
    F(CreateDescriptorSetLayout) F(DestroyDescriptorSetLayout) \
    F(CreatePipelineLayout) F(DestroyPipelineLayout) \
    F(CreateShaderModule) F(DestroyShaderModule) \
    F(CreateComputePipelines) F(CreateGraphicsPipelines) F(CreateRayTracingPipelinesKHR) \
    F(DestroyPipeline) F(CmdBindPipeline) \
    F(AllocateCommandBuffers) F(BeginCommandBuffer) F(ResetCommandBuffer) F(FreeCommandBuffers) \
    F(ResetCommandPool) F(DestroyCommandPool) F(CmdExecuteCommands) \
    F(CmdBeginRenderPass) F(CmdBeginRenderPass2) F(CmdBeginRenderPass2KHR) F(CmdBeginRendering) \
    F(CmdBeginRenderingKHR) DRAWS(F) \
    F(CmdDispatch) F(CmdDispatchBase) F(CmdDispatchBaseKHR) F(CmdDispatchIndirect) \
    F(CmdTraceRaysKHR) F(CmdTraceRaysIndirectKHR) F(CmdTraceRaysIndirect2KHR) \
    F(QueueSubmit) F(QueueSubmit2) F(QueueSubmit2KHR) F(QueuePresentKHR) \
    F(QueueWaitIdle) F(DeviceWaitIdle) F(WaitForFences)
/* clang-format on */

#define OURS(name) extern __typeof__(*(PFN_vk##name)0) name;
INTERCEPTED(OURS)

typedef struct {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr address_of;
    PFN_vkDestroyInstance DestroyInstance;
    PFN_vkEnumerateDeviceExtensionProperties extensions;
    PFN_vkGetPhysicalDeviceFeatures features;
    PFN_vkGetPhysicalDeviceProperties2 properties;
    PFN_vkGetPhysicalDeviceMemoryProperties memory;
} Instance;

/* A part of the buffer: one call's counters, or heat maps and ray paths. It lives for as long
 * as a command buffer or a submission holds it. */
typedef struct Stretch {
    struct Stretch *next, *previous; /* by rising offset */
    uint32_t offset, size, pipeline, holders, pending, runs, frame, index;
    enum Kind kind;
    bool is_maps;
    MapHeader header;
} Stretch;

typedef struct {
    Stretch **items;
    size_t count;
} Stretches;

typedef struct Submission {
    struct Submission *next;
    VkFence fence;
    Stretches stretches;
} Submission;

#define MOST_FAMILIES 16
/* Our set has two windows onto the buffer, which each call moves: to its counters and its maps. */
#define WINDOWS 2

typedef struct Device {
    struct Device *next;
    VkDevice handle;
    PFN_vkGetDeviceProcAddr address_of;
    PFN_vkSetDeviceLoaderData adopt;
#define MEMBER(name) PFN_vk##name name;
    USED(MEMBER)
    INTERCEPTED(MEMBER)

    VkPhysicalDeviceLimits limits;
    uint32_t id, set_index, alignment;
    VkDescriptorSetLayout empty_layout, set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint8_t *mapped; /* NULL if nothing is counted on this device */
    /* The last `window` bytes take the counts of calls for which there is no room. */
    uint32_t size, window, used;
    Stretch first, *cursor; /* `first` is a header of zeros, for calls without maps */

    VkCommandPool pools[MOST_FAMILIES];
    VkCommandBuffer barriers[MOST_FAMILIES];
    Submission *submissions;
    uint32_t frame, calls[KINDS];
    VkExtent2D last_extent;
} Device;

typedef struct {
    Plan plan;
    VkPipelineLayout layout; /* the application's, with our set added */
} Planned;

typedef struct {
    Device *device;
    VkCommandPool pool;
    Planned bound[KINDS];
    VkExtent2D extent;
    Stretches stretches;
} Recording;

Device *device_of(const void *dispatchable);
VkResult create_device(Instance *, VkPhysicalDevice, const VkDeviceCreateInfo *,
                       const VkAllocationCallbacks *, VkDevice *);

bool open_buffer(Device *device, const VkPhysicalDeviceMemoryProperties *memory);
void close_buffer(Device *device);
/* NULL if it would leave fewer than `spare` bytes free. */
Stretch *claim(Device *device, uint64_t size, uint32_t spare);
void hold(Stretches *list, Stretch *stretch);
void let_go(Device *device, Stretches *list);

/* Sends what has finished, waiting so long for each submission. The caller has the lock. */
void harvest(Device *device, uint64_t nanoseconds);
/* The layout with our set added, or none. The caller has the lock. */
VkPipelineLayout twin_of(const Device *device, VkPipelineLayout layout);
void drop_layouts(Device *device);
void drop_pipelines(Device *device);
void drop_recordings(Device *device, VkCommandPool pool);
