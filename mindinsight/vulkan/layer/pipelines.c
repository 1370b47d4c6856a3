/* Making each pipeline from instrumented shaders, with a layout that also has our set.
 *
 * The application keeps its own layouts and modules. Our set has the device's last number, so
 * that whatever the application binds stays compatible. */
#include "layer.h"

/* Its pipelines may outlive the application's layout, so ours stays until the device goes. */
typedef struct {
    Device *device;
    VkPipelineLayout handle;
} Layout;

VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    Device *device = device_of(handle);
    VkResult result = device->CreateShaderModule(handle, info, allocator, module);
    if (result != VK_SUCCESS) return result;
    Bytes *code = allocated(sizeof(Bytes) + info->codeSize);
    *code = (Bytes){memcpy(code + 1, info->pCode, info->codeSize), info->codeSize};
    pthread_mutex_lock(&lock);
    remember(MODULE, device, HANDLE(*module), code);
    pthread_mutex_unlock(&lock);
    return result;
}

static void *taken(enum Sort sort, Device *device, uint64_t handle) {
    pthread_mutex_lock(&lock);
    void *value = forget(sort, device, handle);
    pthread_mutex_unlock(&lock);
    return value;
}

void DestroyShaderModule(VkDevice handle, VkShaderModule module,
                         const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    free(taken(MODULE, device, HANDLE(module)));
    device->DestroyShaderModule(handle, module, allocator);
}

/* A set in a descriptor buffer cannot share a layout with ours. */
VkResult CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                   const VkAllocationCallbacks *allocator,
                                   VkDescriptorSetLayout *layout) {
    const VkFlags in_buffer = 0x10;
    Device *device = device_of(handle);
    VkResult result = device->CreateDescriptorSetLayout(handle, info, allocator, layout);
    pthread_mutex_lock(&lock);
    if (result == VK_SUCCESS && info->flags & in_buffer)
        remember(BUFFER_SET, device, HANDLE(*layout), device);
    pthread_mutex_unlock(&lock);
    return result;
}

void DestroyDescriptorSetLayout(VkDevice handle, VkDescriptorSetLayout layout,
                                const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    taken(BUFFER_SET, device, HANDLE(layout));
    device->DestroyDescriptorSetLayout(handle, layout, allocator);
}

VkResult CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkPipelineLayout *layout) {
    Device *device = device_of(handle);
    VkResult result = device->CreatePipelineLayout(handle, info, allocator, layout);
    if (result != VK_SUCCESS || info->setLayoutCount > device->set_index) return result;
    VkDescriptorSetLayout sets[device->set_index + 1];
    bool is_plain = true;
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < device->set_index; i++) {
        sets[i] = i < info->setLayoutCount ? info->pSetLayouts[i] : device->empty_layout;
        is_plain &= !find(BUFFER_SET, device, HANDLE(sets[i]));
    }
    sets[device->set_index] = device->set_layout;
    VkPipelineLayoutCreateInfo own = *info;
    own.setLayoutCount = device->set_index + 1;
    own.pSetLayouts = sets;
    Layout made = {device, VK_NULL_HANDLE};
    if (is_plain && device->CreatePipelineLayout(handle, &own, NULL, &made.handle) == VK_SUCCESS)
        remember(LAYOUT, device, HANDLE(*layout),
                 memcpy(allocated(sizeof made), &made, sizeof made));
    pthread_mutex_unlock(&lock);
    return result;
}

void DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout,
                           const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    pthread_mutex_lock(&lock);
    Layout *own = forget(LAYOUT, device, HANDLE(layout));
    if (own) remember(LAYOUT, device, HANDLE(own->handle), own);
    pthread_mutex_unlock(&lock);
    device->DestroyPipelineLayout(handle, layout, allocator);
}

/* ---- One pipeline on its way to being made. ---- */

typedef struct {
    Planned planned;
    uint32_t count;
    VkPipelineShaderStageCreateInfo *stages;
    VkShaderModule *modules; /* ours, or none where a stage runs as it is */
} Draft;

static const void *chained(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) link = link->pNext;
    return link;
}

static bool put_stage(Bytes *message, Device *device,
                      const VkPipelineShaderStageCreateInfo *stage) {
    const VkShaderModuleCreateInfo *inline_code =
        chained(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const Bytes *code = stage->module ? find(MODULE, device, HANDLE(stage->module)) : NULL;
    if (!code && !inline_code) return false;
    const VkSpecializationInfo *constants = stage->pSpecializationInfo;
    uint32_t count = constants ? constants->mapEntryCount : 0,
             size = code ? code->size : inline_code->codeSize;
    put(message, (uint32_t[]){stage->stage, strlen(stage->pName), count, size}, 16);
    put(message, stage->pName, strlen(stage->pName));
    for (uint32_t i = 0; i < count; i++) {
        const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
        uint32_t pair[2] = {entry->constantID, 0};
        memcpy(&pair[1], (const uint8_t *)constants->pData + entry->offset,
               entry->size < 4 ? entry->size : 4);
        put(message, pair, sizeof pair);
    }
    put(message, code ? code->bytes : (const void *)inline_code->pCode, size);
    return true;
}

/* VkPipelineCreateFlags2CreateInfo, which older headers lack. Its flags replace the usual ones. */
#define WIDE_FLAGS ((VkStructureType)1000470005)
typedef struct {
    VkBaseInStructure link;
    uint64_t flags;
} WideFlags;

static bool is_library(const void *chain, uint64_t flags,
                       const VkPipelineLibraryCreateInfoKHR *parts) {
    const WideFlags *wide = chained(chain, WIDE_FLAGS);
    if (wide) flags = wide->flags;
    if (!parts) parts = chained(chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR || (parts && parts->libraryCount) ||
           chained(chain, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
}

/* Asks for instrumented shaders. Its plan has the id 0 if the pipeline stays as it is. */
static Draft drafted(Device *device, enum Kind kind, bool is_part, VkPipelineLayout layout,
                     const VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    Draft draft = {0};
    Bytes message = {0}, answer = {0};
    pthread_mutex_lock(&lock);
    Layout *own = find(LAYOUT, device, HANDLE(layout));
    uint32_t obstacle = is_part ? IS_LIBRARY : own ? 0 : NO_FREE_SET;
    put(&message, (uint32_t[]){device->id, kind, 0}, 12);
    for (uint32_t i = 0; i < count && !obstacle; i++)
        if (!put_stage(&message, device, &stages[i])) obstacle = NO_CODE;
    memcpy(message.bytes + 8, &obstacle, sizeof obstacle);
    pthread_mutex_unlock(&lock);
    send_message(PIPELINE, message, &answer);
    if (answer.size) {
        draft = (Draft){{*(Plan *)answer.bytes, own->handle},
                        count,
                        allocated(count * sizeof *stages),
                        allocated(count * sizeof(VkShaderModule))};
        const uint32_t *words = (const uint32_t *)(answer.bytes + sizeof(Plan));
        for (uint32_t i = 0; i < count; i++, words += 1 + *words / 4) {
            VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                             *words, words + 1};
            draft.stages[i] = stages[i];
            if (!*words) continue;
            if (device->CreateShaderModule(device->handle, &info, NULL, &draft.modules[i]) ==
                VK_SUCCESS)
                draft.stages[i].module = draft.modules[i];
            else
                note(WAS_REJECTED, draft.planned.plan.id);
        }
    }
    free(answer.bytes);
    return draft;
}

/* True if the application's own pipelines must be made in place of these. */
static bool finish(Device *device, Draft *drafts, uint32_t count, VkResult result,
                   VkPipeline *pipelines, const VkAllocationCallbacks *allocator) {
    for (uint32_t i = 0; i < count; i++) {
        Draft *draft = &drafts[i];
        for (uint32_t stage = 0; stage < draft->count; stage++)
            device->DestroyShaderModule(device->handle, draft->modules[stage], NULL);
        free(draft->modules);
        free(draft->stages);
        if (result < 0) {
            device->DestroyPipeline(device->handle, pipelines[i], allocator);
            if (draft->planned.plan.id) note(WAS_REJECTED, draft->planned.plan.id);
        } else if (draft->planned.plan.id && pipelines[i]) {
            pthread_mutex_lock(&lock);
            remember(PLANNED, device, HANDLE(pipelines[i]),
                     memcpy(allocated(sizeof(Planned)), &draft->planned, sizeof(Planned)));
            pthread_mutex_unlock(&lock);
        }
    }
    free(drafts);
    return result < 0;
}

#define COPY(infos, count) memcpy(allocated(count * sizeof *infos), infos, count * sizeof *infos)

VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    Device *device = device_of(handle);
    VkComputePipelineCreateInfo *own = COPY(infos, count);
    Draft *drafts = allocated(count * sizeof(Draft));
    for (uint32_t i = 0; i < count; i++) {
        drafts[i] = drafted(device, COMPUTE, false, own[i].layout, &own[i].stage, 1);
        if (drafts[i].count)
            own[i].stage = *drafts[i].stages, own[i].layout = drafts[i].planned.layout;
    }
    VkResult result =
        device->CreateComputePipelines(handle, cache, count, own, allocator, pipelines);
    free(own);
    if (!finish(device, drafts, count, result, pipelines, allocator)) return result;
    return device->CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
}

VkResult CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    Device *device = device_of(handle);
    VkGraphicsPipelineCreateInfo *own = COPY(infos, count);
    Draft *drafts = allocated(count * sizeof(Draft));
    for (uint32_t i = 0; i < count; i++) {
        bool is_part = is_library(own[i].pNext, own[i].flags, NULL);
        drafts[i] =
            drafted(device, GRAPHICS, is_part, own[i].layout, own[i].pStages, own[i].stageCount);
        if (drafts[i].count)
            own[i].pStages = drafts[i].stages, own[i].layout = drafts[i].planned.layout;
    }
    VkResult result =
        device->CreateGraphicsPipelines(handle, cache, count, own, allocator, pipelines);
    free(own);
    if (!finish(device, drafts, count, result, pipelines, allocator)) return result;
    return device->CreateGraphicsPipelines(handle, cache, count, infos, allocator, pipelines);
}

/* Nothing is deferred, since our modules must outlive the making. */
VkResult CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR deferred,
                                      VkPipelineCache cache, uint32_t count,
                                      const VkRayTracingPipelineCreateInfoKHR *infos,
                                      const VkAllocationCallbacks *allocator,
                                      VkPipeline *pipelines) {
    Device *device = device_of(handle);
    VkRayTracingPipelineCreateInfoKHR *own = COPY(infos, count);
    Draft *drafts = allocated(count * sizeof(Draft));
    for (uint32_t i = 0; i < count; i++) {
        bool is_part = is_library(own[i].pNext, own[i].flags, own[i].pLibraryInfo);
        drafts[i] =
            drafted(device, RAY_TRACING, is_part, own[i].layout, own[i].pStages, own[i].stageCount);
        if (drafts[i].count)
            own[i].pStages = drafts[i].stages, own[i].layout = drafts[i].planned.layout;
    }
    VkResult result = device->CreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, cache, count,
                                                           own, allocator, pipelines);
    free(own);
    if (finish(device, drafts, count, result, pipelines, allocator))
        return device->CreateRayTracingPipelinesKHR(handle, deferred, cache, count, infos,
                                                    allocator, pipelines);
    return deferred && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

void DestroyPipeline(VkDevice handle, VkPipeline pipeline, const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    free(taken(PLANNED, device, HANDLE(pipeline)));
    device->DestroyPipeline(handle, pipeline, allocator);
}

static bool drop(void *value, void *is_layout) {
    Layout *layout = value;
    if (is_layout)
        layout->device->DestroyPipelineLayout(layout->device->handle, layout->handle, NULL);
    free(value);
    return true;
}

void drop_pipelines(Device *device) {
    sweep(MODULE, device, drop, NULL);
    sweep(PLANNED, device, drop, NULL);
    sweep(LAYOUT, device, drop, device);
}
