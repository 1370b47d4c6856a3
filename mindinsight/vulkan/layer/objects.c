/* A hash table from Vulkan's handles to what we know of them. */
#include <stdio.h>

#include "layer.h"

#define BUCKETS (1 << 14)

typedef struct Entry {
    struct Entry *next;
    enum Sort sort;
    const void *owner;
    uint64_t handle;
    void *value;
} Entry;

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Entry *buckets[BUCKETS];

void *allocated(size_t size) {
    void *memory = calloc(size ? size : 1, 1);
    if (!memory) {
        fputs("MindInsight's Vulkan layer is out of memory.\n", stderr);
        abort();
    }
    return memory;
}

static Entry **place_of(enum Sort sort, const void *owner, uint64_t handle) {
    Entry **place = &buckets[(handle + HANDLE(owner)) * 0x9E3779B97F4A7C15u >> 50];
    while (*place &&
           ((*place)->sort != sort || (*place)->owner != owner || (*place)->handle != handle))
        place = &(*place)->next;
    return place;
}

static void *unlink_entry(Entry **place) {
    Entry *entry = *place;
    void *value = entry->value;
    *place = entry->next;
    free(entry);
    return value;
}

void *find(enum Sort sort, const void *owner, uint64_t handle) {
    Entry *entry = *place_of(sort, owner, handle);
    return entry ? entry->value : NULL;
}

void remember(enum Sort sort, const void *owner, uint64_t handle, void *value) {
    Entry **place = place_of(sort, owner, handle);
    if (!*place) *place = allocated(sizeof(Entry));
    **place = (Entry){(*place)->next, sort, owner, handle, value};
}

void *forget(enum Sort sort, const void *owner, uint64_t handle) {
    Entry **place = place_of(sort, owner, handle);
    return *place ? unlink_entry(place) : NULL;
}

void discard(enum Sort sort, const void *owner, uint64_t handle) {
    pthread_mutex_lock(&lock);
    free(forget(sort, owner, handle));
    pthread_mutex_unlock(&lock);
}

bool freed(void *value, void *context) {
    (void)context;
    free(value);
    return true;
}

void sweep(enum Sort sort, const void *owner, bool (*visit)(void *value, void *context),
           void *context) {
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        for (Entry **place = &buckets[bucket]; *place;)
            if ((*place)->sort == sort && (*place)->owner == owner &&
                visit((*place)->value, context))
                unlink_entry(place);
            else
                place = &(*place)->next;
}

Device *device_of(const void *dispatchable) {
    pthread_mutex_lock(&lock);
    Device *device = find(LOGICAL_DEVICE, OWNER(dispatchable), 0);
    pthread_mutex_unlock(&lock);
    return device;
}
