/* A Vulkan application that knows nothing of MindInsight. It writes its results to standard output.
 *
 *   compute SHADER GROUPS [submits=N] [threads=N] [devices=N] [calls=N] [overlap=1] [inner=1]
 *           [local=N]
 *   draw VERTEX FRAGMENT SIDE
 *   trace GENERATION MISS HIT CALLABLE SIDE [linked=1]
 *
 * With status=N it ends with that status, and with tidy=0 without destroying anything. Its layout
 * takes all the device's sets with every_set=1, and all but N dynamic storage buffers with spare=N.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define TRY(call) \
    if (call) fprintf(stderr, "%s failed\n", #call), exit(99)
#define INFO(type, ...) {.sType = VK_STRUCTURE_TYPE_##type, __VA_ARGS__}
#define EXTENSION(name) ((PFN_##name)vkGetDeviceProcAddr(work->device, #name))
#define RESULT_BYTES (1 << 20)

static char **words;
static VkPhysicalDevice physical;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static int option(const char *name, int otherwise) {
    for (char **word = words; *word; word++)
        if (!strncmp(*word, name, strlen(name)) && (*word)[strlen(name)] == '=')
            return atoi(*word + strlen(name) + 1);
    return otherwise;
}

typedef struct {
    VkBuffer handle;
    void *bytes;
    VkDeviceAddress address;
} Buffer;

/* One thread's. `undo` destroys what it made, the latest first. */
typedef struct {
    VkDevice device;
    Buffer result;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkCommandBuffer commands, inner;
    struct {
        void (*destroy)(VkDevice, void *, const void *);
        void *handle;
    } undo[64];
    int made;
} Work;

static int is_tracing(void) { return !strcmp(words[1], "trace"); }

static void keep(Work *work, void *destroy, void *handle) {
    work->undo[work->made].destroy = destroy;
    work->undo[work->made++].handle = handle;
}
#define MAKE(kind, info, handle)                             \
    TRY(vkCreate##kind(work->device, &info, NULL, &handle)); \
    keep(work, vkDestroy##kind, handle)

static VkDeviceMemory memory_for(Work *work, VkMemoryRequirements needs, VkFlags wanted) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(physical, &all);
    VkMemoryAllocateFlagsInfo flags =
        INFO(MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
    VkMemoryAllocateInfo info = INFO(MEMORY_ALLOCATE_INFO, .pNext = is_tracing() ? &flags : NULL,
                                     .allocationSize = needs.size);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           ~all.memoryTypes[info.memoryTypeIndex].propertyFlags & wanted)
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    TRY(vkAllocateMemory(work->device, &info, NULL, &memory));
    keep(work, vkFreeMemory, memory);
    return memory;
}

static Buffer buffer(Work *work, size_t size, VkFlags usage, const void *content) {
    Buffer made = {0};
    VkBufferCreateInfo info =
        INFO(BUFFER_CREATE_INFO, .size = size,
             .usage = usage | is_tracing() * VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    MAKE(Buffer, info, made.handle);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(work->device, made.handle, &needs);
    VkDeviceMemory memory = memory_for(
        work, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    TRY(vkBindBufferMemory(work->device, made.handle, memory, 0) ||
        vkMapMemory(work->device, memory, 0, size, 0, &made.bytes));
    content ? memcpy(made.bytes, content, size) : memset(made.bytes, 0, size);
    VkBufferDeviceAddressInfo address = INFO(BUFFER_DEVICE_ADDRESS_INFO, .buffer = made.handle);
    if (is_tracing()) made.address = vkGetBufferDeviceAddress(work->device, &address);
    return made;
}

static VkPipelineShaderStageCreateInfo stage(Work *work, VkShaderStageFlagBits bit,
                                             const char *path) {
    uint32_t *code = malloc(1 << 20);
    FILE *file = fopen(path, "rb");
    VkShaderModuleCreateInfo info =
        INFO(SHADER_MODULE_CREATE_INFO, .codeSize = fread(code, 1, 1 << 20, file), .pCode = code);
    VkPipelineShaderStageCreateInfo result =
        INFO(PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bit, .pName = "main");
    MAKE(ShaderModule, info, result.module);
    fclose(file);
    free(code);
    return result;
}

static void bind(Work *work, VkCommandBuffer commands, VkPipelineBindPoint point,
                 VkPipeline pipeline) {
    keep(work, vkDestroyPipeline, pipeline);
    vkCmdBindDescriptorSets(commands, point, work->layout, 0, 1, &work->set, 0, NULL);
    vkCmdBindPipeline(commands, point, pipeline);
}

static void barrier(VkCommandBuffer commands) {
    VkMemoryBarrier all =
        INFO(MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, NULL, 0, NULL);
}

static void compute(Work *work) {
    uint32_t local = option("local", 0);
    VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &local};
    VkComputePipelineCreateInfo info =
        INFO(COMPUTE_PIPELINE_CREATE_INFO,
             .stage = stage(work, VK_SHADER_STAGE_COMPUTE_BIT, words[2]), .layout = work->layout);
    if (local) info.stage.pSpecializationInfo = &constants;
    VkPipeline pipeline;
    TRY(vkCreateComputePipelines(work->device, NULL, 1, &info, NULL, &pipeline));
    VkCommandBuffer commands = option("inner", 0) ? work->inner : work->commands;
    VkCommandBufferInheritanceInfo inherited = INFO(COMMAND_BUFFER_INHERITANCE_INFO);
    VkCommandBufferBeginInfo begin =
        INFO(COMMAND_BUFFER_BEGIN_INFO, .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
             .pInheritanceInfo = &inherited);
    if (commands == work->inner) vkBeginCommandBuffer(commands, &begin);
    bind(work, commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    for (int call = 0; call < option("calls", 1); call++) {
        vkCmdDispatch(commands, atoi(words[3]) << (call == 1), 1,
                      1); /* The second is twice as large. */
        barrier(commands);
    }
    if (commands == work->inner && !vkEndCommandBuffer(commands))
        vkCmdExecuteCommands(work->commands, 1, &commands);
}

static void draw(Work *work) {
    uint32_t side = atoi(words[4]);
    VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
    VkImage image;
    VkImageCreateInfo picture =
        INFO(IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
             .extent = {side, side, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1,
             .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    MAKE(Image, picture, image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(work->device, image, &needs);
    TRY(vkBindImageMemory(work->device, image, memory_for(work, needs, 0), 0));
    VkImageView view;
    VkImageViewCreateInfo viewed =
        INFO(IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
             .format = format, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    MAKE(ImageView, viewed, view);
    VkAttachmentDescription colour = {0,
                                      format,
                                      1,
                                      VK_ATTACHMENT_LOAD_OP_CLEAR,
                                      VK_ATTACHMENT_STORE_OP_STORE,
                                      .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkRenderPass pass;
    VkRenderPassCreateInfo passed =
        INFO(RENDER_PASS_CREATE_INFO, .attachmentCount = 1, .pAttachments = &colour,
             .subpassCount = 1, .pSubpasses = &subpass);
    MAKE(RenderPass, passed, pass);
    VkFramebuffer frame;
    VkFramebufferCreateInfo framed =
        INFO(FRAMEBUFFER_CREATE_INFO, .renderPass = pass, .attachmentCount = 1,
             .pAttachments = &view, .width = side, .height = side, .layers = 1);
    MAKE(Framebuffer, framed, frame);

    VkRect2D area = {{0, 0}, {side, side}};
    VkPipelineShaderStageCreateInfo stages[] = {
        stage(work, VK_SHADER_STAGE_VERTEX_BIT, words[2]),
        stage(work, VK_SHADER_STAGE_FRAGMENT_BIT, words[3])};
    VkPipelineVertexInputStateCreateInfo input = INFO(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
    VkPipelineInputAssemblyStateCreateInfo assembly = INFO(
        PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    VkPipelineViewportStateCreateInfo viewport = INFO(
        PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, side, side, 0, 1}, .scissorCount = 1, .pScissors = &area);
    VkPipelineRasterizationStateCreateInfo raster =
        INFO(PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1);
    VkPipelineMultisampleStateCreateInfo samples =
        INFO(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1);
    VkPipelineColorBlendStateCreateInfo blend =
        INFO(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
             .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15});
    VkGraphicsPipelineCreateInfo info =
        INFO(GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, stages, &input, &assembly, NULL,
             &viewport, &raster, &samples, NULL, &blend, NULL, work->layout, pass);
    VkPipeline pipeline;
    TRY(vkCreateGraphicsPipelines(work->device, NULL, 1, &info, NULL, &pipeline));

    VkRenderPassBeginInfo begin =
        INFO(RENDER_PASS_BEGIN_INFO, .renderPass = pass, frame, area, 1, &(VkClearValue){0});
    vkCmdBeginRenderPass(work->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    bind(work, work->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    for (int call = 0; call < option("calls", 1); call++) vkCmdDraw(work->commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(work->commands);
    barrier(work->commands);
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = picture.extent};
    if (16 * side * side <= RESULT_BYTES)
        vkCmdCopyImageToBuffer(work->commands, image, VK_IMAGE_LAYOUT_GENERAL, work->result.handle,
                               1, &all);
}

static VkAccelerationStructureKHR structure(Work *work, VkAccelerationStructureTypeKHR type,
                                            VkAccelerationStructureGeometryKHR geometry) {
    VkAccelerationStructureBuildGeometryInfoKHR build =
        INFO(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR, .type = type, .geometryCount = 1,
             .pGeometries = &geometry);
    VkAccelerationStructureBuildSizesInfoKHR sizes =
        INFO(ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR);
    EXTENSION(vkGetAccelerationStructureBuildSizesKHR)(
        work->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build, &(uint32_t){1},
        &sizes);
    Buffer storage = buffer(work, sizes.accelerationStructureSize,
                            VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, NULL);
    VkAccelerationStructureCreateInfoKHR info =
        INFO(ACCELERATION_STRUCTURE_CREATE_INFO_KHR, .buffer = storage.handle,
             .size = sizes.accelerationStructureSize, .type = type);
    TRY(EXTENSION(vkCreateAccelerationStructureKHR)(work->device, &info, NULL,
                                                    &build.dstAccelerationStructure));
    keep(work, EXTENSION(vkDestroyAccelerationStructureKHR), build.dstAccelerationStructure);
    build.scratchData.deviceAddress =
        (buffer(work, sizes.buildScratchSize + 256, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL)
             .address +
         255) &
        ~255ul;
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){1};
    EXTENSION(vkCmdBuildAccelerationStructuresKHR)(work->commands, 1, &build, &range);
    barrier(work->commands);
    return build.dstAccelerationStructure;
}

/* The scene is one triangle at z = 1, around the z axis. */
static void trace(Work *work) {
    const VkFlags input = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    float corners[] = {-1, -1, 1, 3, -1, 1, -1, 3, 1};
    VkAccelerationStructureGeometryKHR triangle =
        INFO(ACCELERATION_STRUCTURE_GEOMETRY_KHR, .flags = VK_GEOMETRY_OPAQUE_BIT_KHR);
    triangle.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR)INFO(
        ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        {buffer(work, sizeof corners, input, corners).address}, 12, 2, VK_INDEX_TYPE_NONE_KHR);
    VkAccelerationStructureDeviceAddressInfoKHR bottom =
        INFO(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
             .accelerationStructure =
                 structure(work, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, triangle));
    VkAccelerationStructureInstanceKHR placed = {
        {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .mask = 255,
        .accelerationStructureReference =
            EXTENSION(vkGetAccelerationStructureDeviceAddressKHR)(work->device, &bottom)};
    VkAccelerationStructureGeometryKHR instances =
        INFO(ACCELERATION_STRUCTURE_GEOMETRY_KHR, .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR);
    instances.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR)INFO(
        ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data = {buffer(work, sizeof placed, input, &placed).address});
    VkAccelerationStructureKHR scene =
        structure(work, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, instances);
    VkWriteDescriptorSetAccelerationStructureKHR own = INFO(
        WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, .accelerationStructureCount = 1, &scene);
    VkWriteDescriptorSet write = INFO(WRITE_DESCRIPTOR_SET, .pNext = &own, work->set, 1, 0, 1,
                                      VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR);
    vkUpdateDescriptorSets(work->device, 1, &write, 0, NULL);

    const VkShaderStageFlagBits bits[] = {
        VK_SHADER_STAGE_RAYGEN_BIT_KHR, VK_SHADER_STAGE_MISS_BIT_KHR,
        VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, VK_SHADER_STAGE_CALLABLE_BIT_KHR};
    VkPipelineShaderStageCreateInfo stages[4];
    VkRayTracingShaderGroupCreateInfoKHR groups[4];
    for (uint32_t i = 0; i < 4; i++) {
        stages[i] = stage(work, bits[i], words[2 + i]);
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR)INFO(
            RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, .type = i == 2, i == 2 ? ~0u : i,
            i == 2 ? i : ~0u, ~0u, ~0u);
    }
    VkRayTracingPipelineCreateInfoKHR info =
        INFO(RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = 4, stages, 4, groups, 1,
             .layout = work->layout);
    VkPipeline library, pipeline;
    VkPipelineCreateFlags2CreateInfoKHR as_library =
        INFO(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    VkRayTracingPipelineInterfaceCreateInfoKHR sizes =
        INFO(RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, .maxPipelineRayPayloadSize = 32, 32);
    VkPipelineLibraryCreateInfoKHR parts =
        INFO(PIPELINE_LIBRARY_CREATE_INFO_KHR, .libraryCount = 1, &library);
    if (option("linked", 0)) {
        info.pNext = &as_library, info.pLibraryInterface = &sizes;
        TRY(EXTENSION(vkCreateRayTracingPipelinesKHR)(work->device, NULL, NULL, 1, &info, NULL,
                                                      &library));
        keep(work, vkDestroyPipeline, library);
        info.pNext = NULL, info.pLibraryInfo = &parts, info.stageCount = info.groupCount = 0;
    }
    TRY(EXTENSION(vkCreateRayTracingPipelinesKHR)(work->device, NULL, NULL, 1, &info, NULL,
                                                  &pipeline));
    Buffer table = buffer(work, 4 * 256, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, NULL);
    VkStridedDeviceAddressRegionKHR rows[4];
    for (int i = 0; i < 4; i++) {
        TRY(EXTENSION(vkGetRayTracingShaderGroupHandlesKHR)(work->device, pipeline, i, 1, 32,
                                                            (char *)table.bytes + 256 * i));
        rows[i] = (VkStridedDeviceAddressRegionKHR){table.address + 256 * i, 32, 32};
    }
    bind(work, work->commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    EXTENSION(vkCmdTraceRaysKHR)(work->commands, &rows[0], &rows[1], &rows[2], &rows[3],
                                 atoi(words[6]), atoi(words[6]), 1);
}

static void prepare(Work *work) {
    uint32_t count = 1 + is_tracing();
    work->result =
        buffer(work, RESULT_BYTES,
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL);
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                    {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1}};
    VkDescriptorSetLayoutBinding bindings[] = {{0, sizes[0].type, 1, VK_SHADER_STAGE_ALL},
                                               {1, sizes[1].type, 1, VK_SHADER_STAGE_ALL}};
    VkDescriptorSetLayout sets[32];
    VkDescriptorSetLayoutCreateInfo described =
        INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = count, bindings);
    MAKE(DescriptorSetLayout, described, sets[0]);
    for (int i = 1; i < 32; i++) sets[i] = sets[0];
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    VkPipelineLayoutCreateInfo layout = INFO(
        PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = option("every_set", 0) ? properties.limits.maxBoundDescriptorSets : 1,
        sets);
    if (option("spare", 0)) {
        VkDescriptorSetLayoutBinding crowd = {
            0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
            properties.limits.maxDescriptorSetStorageBuffersDynamic - option("spare", 0),
            VK_SHADER_STAGE_COMPUTE_BIT};
        VkDescriptorSetLayoutCreateInfo crowded =
            INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, &crowd);
        MAKE(DescriptorSetLayout, crowded, sets[1]);
        layout.setLayoutCount = 2;
    }
    MAKE(PipelineLayout, layout, work->layout);
    VkDescriptorPool pool;
    VkDescriptorPoolCreateInfo pooled =
        INFO(DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, count, sizes);
    MAKE(DescriptorPool, pooled, pool);
    VkDescriptorSetAllocateInfo set =
        INFO(DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool, 1, sets);
    TRY(vkAllocateDescriptorSets(work->device, &set, &work->set));
    VkWriteDescriptorSet write =
        INFO(WRITE_DESCRIPTOR_SET, .dstSet = work->set, 0, 0, 1, sizes[0].type, NULL,
             &(VkDescriptorBufferInfo){work->result.handle, 0, VK_WHOLE_SIZE});
    vkUpdateDescriptorSets(work->device, 1, &write, 0, NULL);
    VkCommandPool commands;
    VkCommandPoolCreateInfo commanded = INFO(COMMAND_POOL_CREATE_INFO);
    MAKE(CommandPool, commanded, commands);
    VkCommandBufferAllocateInfo outer = INFO(COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = commands,
                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1),
                                inner = outer;
    inner.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    TRY(vkAllocateCommandBuffers(work->device, &outer, &work->commands) ||
        vkAllocateCommandBuffers(work->device, &inner, &work->inner));
}

static void *perform(void *given) {
    Work *work = given;
    prepare(work);
    VkCommandBufferBeginInfo begin =
        INFO(COMMAND_BUFFER_BEGIN_INFO, .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    vkBeginCommandBuffer(work->commands, &begin);
    (is_tracing() ? trace : strcmp(words[1], "draw") ? compute : draw)(work);
    barrier(work->commands);
    TRY(vkEndCommandBuffer(work->commands));
    VkQueue queue;
    vkGetDeviceQueue(work->device, 0, 0, &queue);
    VkFence fence;
    VkFenceCreateInfo fenced = INFO(FENCE_CREATE_INFO);
    MAKE(Fence, fenced, fence);
    VkCommandBuffer twice[] = {work->commands, work->commands};
    VkSubmitInfo submit =
        INFO(SUBMIT_INFO, .commandBufferCount = 1 + option("overlap", 0), .pCommandBuffers = twice);
    for (int round = 0; round < option("submits", 1); round++) {
        pthread_mutex_lock(&queue_lock);
        TRY(vkQueueSubmit(queue, 1, &submit, fence));
        pthread_mutex_unlock(&queue_lock);
        TRY(vkWaitForFences(work->device, 1, &fence, VK_TRUE, UINT64_MAX) ||
            vkResetFences(work->device, 1, &fence));
    }
    return NULL;
}

static VkDevice new_device(void) {
    const char *extensions[] = {"VK_KHR_ray_tracing_pipeline",     "VK_KHR_acceleration_structure",
                                "VK_KHR_deferred_host_operations", "VK_KHR_pipeline_library",
                                "VK_KHR_dynamic_rendering",        "VK_KHR_maintenance5"};
    VkPhysicalDeviceMaintenance5FeaturesKHR wide_flags =
        INFO(PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, .maintenance5 = VK_TRUE);
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays =
        INFO(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, .rayTracingPipeline = VK_TRUE);
    VkPhysicalDeviceAccelerationStructureFeaturesKHR scenes =
        INFO(PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, .pNext = &rays, VK_TRUE);
    VkPhysicalDeviceVulkan12Features addresses =
        INFO(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &scenes, .bufferDeviceAddress = VK_TRUE);
    VkPhysicalDeviceFeatures2 features = INFO(PHYSICAL_DEVICE_FEATURES_2, .pNext = &addresses);
    VkDeviceQueueCreateInfo queue = INFO(DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, &(float){1});
    VkDeviceCreateInfo info = INFO(DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, &queue);
    if (is_tracing())
        info.pNext = &features, info.enabledExtensionCount = 3,
        info.ppEnabledExtensionNames = extensions;
    if (option("linked", 0)) rays.pNext = &wide_flags, info.enabledExtensionCount = 6;
    VkDevice device;
    VkResult result = vkCreateDevice(physical, &info, NULL, &device);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) exit(77);
    TRY(result);
    return device;
}

int main(int count, char **given) {
    words = given;
    VkInstance instance;
    VkApplicationInfo application = INFO(
        APPLICATION_INFO, .apiVersion = is_tracing() ? VK_API_VERSION_1_2 : VK_API_VERSION_1_0);
    VkInstanceCreateInfo info = INFO(INSTANCE_CREATE_INFO, .pApplicationInfo = &application);
    TRY(count < 4 || vkCreateInstance(&info, NULL, &instance) ||
        vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) < 0);
    int threads = option("threads", 1), total = threads * option("devices", 1);
    Work *works = calloc(total, sizeof(Work));
    pthread_t running[total];
    for (int i = 0; i < total; i++)
        works[i].device = i % threads ? works[i - 1].device : new_device();
    for (int i = 0; i < total; i++) pthread_create(&running[i], NULL, perform, &works[i]);
    for (int i = 0; i < total; i++) pthread_join(running[i], NULL);
    for (int i = 0; i < total; i++) fwrite(works[i].result.bytes, 1, RESULT_BYTES, stdout);
    if (!option("tidy", 1)) return option("status", 0);
    for (Work *work = works; work < works + total; work++) {
        while (work->made--)
            work->undo[work->made].destroy(work->device, work->undo[work->made].handle, NULL);
        if ((work - works + 1) % threads == 0) vkDestroyDevice(work->device, NULL);
    }
    vkDestroyInstance(instance, NULL);
    return option("status", 0);
}
