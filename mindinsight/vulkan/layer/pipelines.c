/* Making each pipeline from instrumented shaders. The application keeps its own modules. */
#include "layer.h"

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

void DestroyShaderModule(VkDevice handle, VkShaderModule module,
                         const VkAllocationCallbacks *allocator) {
    Device *device = device_of(handle);
    discard(MODULE, device, HANDLE(module));
    device->DestroyShaderModule(handle, module, allocator);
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
    VkPipelineLayout twin = twin_of(device, layout);
    uint32_t obstacle = is_part ? IS_LIBRARY : twin ? 0 : NO_ROOM;
    put(&message, (uint32_t[]){device->id, kind, 0}, 12);
    for (uint32_t i = 0; i < count && !obstacle; i++)
        if (!put_stage(&message, device, &stages[i])) obstacle = NO_CODE;
    memcpy(message.bytes + 8, &obstacle, sizeof obstacle);
    pthread_mutex_unlock(&lock);
    send_message(PIPELINE, message, &answer);
    if (answer.size) {
        draft = (Draft){{*(Plan *)answer.bytes, twin},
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
    discard(PLANNED, device, HANDLE(pipeline));
    device->DestroyPipeline(handle, pipeline, allocator);
}

void drop_pipelines(Device *device) {
    sweep(MODULE, device, freed, NULL);
    sweep(PLANNED, device, freed, NULL);
}
