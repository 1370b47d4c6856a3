/* Reading counters back once their submission has finished.
 *
 * Each of the application's is followed by one of ours: a barrier, and a fence. We never wait long
 * for that, since the application's may be waiting for something that it has yet to submit. */
#include "layer.h"

#define SHORT_WAIT 2000000u
#define REUSE_WAIT 200000000u

static void send_stretch(Device *device, Stretch *stretch) {
    uint8_t *content = device->mapped + stretch->offset;
    Bytes message = {0};
    put(&message, (uint32_t[]){stretch->pipeline, stretch->frame, stretch->index, stretch->runs},
        16);
    put(&message, content, stretch->size);
    send_message(stretch->is_maps ? MAPS : COUNTERS, message, NULL);
    memset(content, 0, stretch->size);
    if (stretch->is_maps) memcpy(content, &stretch->header, sizeof stretch->header);
    stretch->runs = 0;
}

void harvest(Device *device, uint64_t nanoseconds) {
    for (Submission **place = &device->submissions, *submission; (submission = *place);) {
        if (device->WaitForFences(device->handle, 1, &submission->fence, VK_TRUE, nanoseconds) !=
            VK_SUCCESS) {
            place = &submission->next;
            nanoseconds = 0;
            continue;
        }
        /* Counters that a later submission is still adding to are sent with that one. */
        for (size_t i = 0; i < submission->stretches.count; i++)
            if (!--submission->stretches.items[i]->pending)
                send_stretch(device, submission->stretches.items[i]);
        let_go(device, &submission->stretches);
        device->DestroyFence(device->handle, submission->fence, NULL);
        *place = submission->next;
        free(submission);
    }
}

static VkResult harvested(Device *device, VkResult result) {
    pthread_mutex_lock(&lock);
    harvest(device, result == VK_SUCCESS ? SHORT_WAIT : 0);
    pthread_mutex_unlock(&lock);
    return result;
}

VkResult QueueWaitIdle(VkQueue queue) {
    return harvested(device_of(queue), device_of(queue)->QueueWaitIdle(queue));
}

VkResult DeviceWaitIdle(VkDevice handle) {
    return harvested(device_of(handle), device_of(handle)->DeviceWaitIdle(handle));
}

VkResult WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                       uint64_t timeout) {
    Device *device = device_of(handle);
    return harvested(device, device->WaitForFences(handle, count, fences, all, timeout));
}

VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    Device *device = device_of(queue);
    pthread_mutex_lock(&lock);
    device->frame++;
    memset(device->calls, 0, sizeof device->calls);
    pthread_mutex_unlock(&lock);
    return device->QueuePresentKHR(queue, info);
}

/* ---- Our own submissions. ---- */

static void know_queue(Device *device, VkQueue queue, uint32_t family) {
    pthread_mutex_lock(&lock);
    if (queue && family < MOST_FAMILIES)
        remember(QUEUE, device, HANDLE(queue), &device->barriers[family]);
    pthread_mutex_unlock(&lock);
}

void GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue) {
    device_of(handle)->GetDeviceQueue(handle, family, index, queue);
    know_queue(device_of(handle), *queue, family);
}

void GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue) {
    device_of(handle)->GetDeviceQueue2(handle, info, queue);
    know_queue(device_of(handle), *queue, info->queueFamilyIndex);
}

/* A command buffer that lets the host see what shaders wrote. NULL if there can be none. */
static VkCommandBuffer *barrier_for(Device *device, VkQueue queue) {
    VkCommandBuffer *buffer = find(QUEUE, device, HANDLE(queue));
    if (!buffer || *buffer) return buffer;
    uint32_t family = buffer - device->barriers;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, family};
    if (!device->pools[family] &&
        device->CreateCommandPool(device->handle, &pool, NULL, &device->pools[family]))
        return NULL;
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                        device->pools[family], VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    if (device->AllocateCommandBuffers(device->handle, &info, buffer)) return NULL;
    device->adopt(device->handle, *buffer);
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, NULL};
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    device->BeginCommandBuffer(*buffer, &begin);
    device->CmdPipelineBarrier(*buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
    device->EndCommandBuffer(*buffer);
    return buffer;
}

/* A command buffer that is used again gets its last counts read first, if they come soon. */
static void gather(Device *device, Submission *submission, VkCommandBuffer buffer) {
    pthread_mutex_lock(&lock);
    Stretches *own = &((Recording *)find(RECORDING, device, HANDLE(buffer)))->stretches;
    harvest(device,
            own->count && own->items[0]->pending && !submission->stretches.count ? REUSE_WAIT : 0);
    for (size_t i = 0; i < own->count; i++) {
        Stretch *stretch = own->items[i];
        hold(&submission->stretches, stretch);
        stretch->pending++;
        device->calls[stretch->kind] += !stretch->is_maps;
        if (!stretch->runs++)
            stretch->frame = device->frame, stretch->index = device->calls[stretch->kind] - 1;
    }
    pthread_mutex_unlock(&lock);
}

static VkResult follow(Device *device, VkQueue queue, Submission submission, VkResult result) {
    if (!submission.stretches.count) return result;
    pthread_mutex_lock(&lock);
    VkCommandBuffer *barrier = barrier_for(device, queue);
    pthread_mutex_unlock(&lock);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = barrier};
    bool is_followed = result == VK_SUCCESS && barrier &&
                       !device->CreateFence(device->handle, &fence, NULL, &submission.fence) &&
                       !device->QueueSubmit(queue, 1, &info, submission.fence);

    pthread_mutex_lock(&lock);
    uint32_t calls = 0;
    for (size_t i = 0; i < submission.stretches.count; i++) {
        calls += !submission.stretches.items[i]->is_maps;
        submission.stretches.items[i]->pending -= !is_followed;
    }
    Bytes message = {0};
    put_word(&message, calls);
    send_message(SUBMITTED, message, NULL);
    Submission **last = &device->submissions;
    while (*last) last = &(*last)->next;
    if (is_followed) {
        *last = memcpy(allocated(sizeof submission), &submission, sizeof submission);
    } else {
        device->DestroyFence(device->handle, submission.fence, NULL);
        let_go(device, &submission.stretches);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    Device *device = device_of(queue);
    Submission submission = {0};
    for (uint32_t batch = 0; batch < count; batch++)
        for (uint32_t i = 0; i < batches[batch].commandBufferCount; i++)
            gather(device, &submission, batches[batch].pCommandBuffers[i]);
    return follow(device, queue, submission, device->QueueSubmit(queue, count, batches, fence));
}

static VkResult submit2(PFN_vkQueueSubmit2 below, VkQueue queue, uint32_t count,
                        const VkSubmitInfo2 *batches, VkFence fence) {
    Device *device = device_of(queue);
    Submission submission = {0};
    for (uint32_t batch = 0; batch < count; batch++)
        for (uint32_t i = 0; i < batches[batch].commandBufferInfoCount; i++)
            gather(device, &submission, batches[batch].pCommandBufferInfos[i].commandBuffer);
    return follow(device, queue, submission, below(queue, count, batches, fence));
}

VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence) {
    return submit2(device_of(queue)->QueueSubmit2, queue, count, batches, fence);
}

VkResult QueueSubmit2KHR(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                         VkFence fence) {
    return submit2(device_of(queue)->QueueSubmit2KHR, queue, count, batches, fence);
}
