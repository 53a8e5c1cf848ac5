#include "card.h"

#include "tap.h"

#include <dlfcn.h>
#include <string.h>

/* The driver's calls are declared here, so that this builds without CUDA's headers. Addresses on
 * the card are passed as pointers, which they are the size of. */
#define CALL(name, parameters, ...)                                                                \
    REQUIRE(((int(*) parameters)function_named(name))(__VA_ARGS__) == 0)

enum { NON_BLOCKING = 1, GLOBAL_MODE = 0, PINNED = 1, ON_DEVICE = 1, READ_WRITE = 3 };

typedef void any_function(void);

/* NULL if there is no driver. */
static any_function *function_named(const char *name) {
    static void *library;
    any_function *function;
    if (!library)
        library = dlopen("libcuda.so.1", RTLD_NOW);
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(&function, &address, sizeof function);
    return function;
}

bool card_use(int ordinal) {
    int device;
    void *context;
    if (!function_named("cuInit") || ((int (*)(unsigned))function_named("cuInit"))(0) != 0 ||
        ((int (*)(int *, int))function_named("cuDeviceGet"))(&device, ordinal) != 0)
        return false;
    card_leave();
    CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device);
    CALL("cuCtxPushCurrent_v2", (void *), context);
    return true;
}

void card_leave(void) {
    for (void *context; card_current_context();)
        CALL("cuCtxPopCurrent_v2", (void **), &context);
}

void *card_current_context(void) {
    void *context;
    CALL("cuCtxGetCurrent", (void **), &context);
    return context;
}

char *card_memory_new(size_t size) {
    char *memory;
    CALL("cuMemAlloc_v2", (char **, size_t), &memory, size);
    return memory;
}

void card_memory_free(char *memory) {
    CALL("cuMemFree_v2", (char *), memory);
}

size_t card_free_bytes(void) {
    size_t free_bytes, total_bytes;
    CALL("cuMemGetInfo_v2", (size_t *, size_t *), &free_bytes, &total_bytes);
    return free_bytes;
}

char *card_segment_new(void) {
    const size_t size = CARD_MAPPED_BYTES;
    /* A CUmemAllocationProp and a CUmemAccessDesc, whose other fields are 0. */
    _Alignas(void *) const int properties[8] = {[0] = PINNED, [2] = ON_DEVICE};
    const int access[3] = {[0] = ON_DEVICE, [2] = READ_WRITE};
    char *segment;
    uint64_t memory = 0;
    CALL("cuMemAddressReserve", (char **, size_t, size_t, char *, uint64_t), &segment, 2 * size, 0,
         NULL, 0);
    CALL("cuMemCreate", (uint64_t *, size_t, const int *, uint64_t), &memory, size, properties, 0);
    CALL("cuMemMap", (char *, size_t, size_t, uint64_t, uint64_t), segment, size, 0, memory, 0);
    CALL("cuMemRelease", (uint64_t), memory);
    CALL("cuMemSetAccess", (char *, size_t, const int *, size_t), segment, size, access, 1);
    return segment;
}

void card_segment_free(char *segment) {
    CALL("cuMemUnmap", (char *, size_t), segment, CARD_MAPPED_BYTES);
    CALL("cuMemAddressFree", (char *, size_t), segment, 2 * (size_t)CARD_MAPPED_BYTES);
}

void *card_stream_new(void) {
    void *stream;
    CALL("cuStreamCreate", (void **, unsigned), &stream, NON_BLOCKING);
    return stream;
}

void card_stream_free(void *stream) {
    CALL("cuStreamDestroy_v2", (void *), stream);
}

void card_begin_capture(void *stream) {
    CALL("cuStreamBeginCapture_v2", (void *, int), stream, GLOBAL_MODE);
}

bool card_end_capture(void *stream) {
    void *graph = NULL;
    if (((int (*)(void *, void **))function_named("cuStreamEndCapture"))(stream, &graph) != 0)
        return false;
    CALL("cuGraphDestroy", (void *), graph);
    return true;
}

bool card_capture_mode_is_global(void) {
    int mode = GLOBAL_MODE;
    CALL("cuThreadExchangeStreamCaptureMode", (int *), &mode);
    return mode == GLOBAL_MODE;
}

void card_wait(void *stream) {
    CALL("cuStreamSynchronize", (void *), stream);
}

void card_put(char *to, const void *from, size_t size, void *stream) {
    CALL("cuMemcpyHtoDAsync_v2", (char *, const void *, size_t, void *), to, from, size, stream);
    card_wait(stream);
}

void card_get(void *to, const char *from, size_t size, void *stream) {
    CALL("cuMemcpyDtoHAsync_v2", (void *, const char *, size_t, void *), to, from, size, stream);
    card_wait(stream);
}
