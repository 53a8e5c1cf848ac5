/* A stand-in for libcuda.so.1 that runs the real kernels on the host. It promises no more than
 * CUDA's documentation does: a stream does nothing until it is synchronised, and only then reads
 * the memory that it was told to copy; a call needs its context to be current on its own thread.
 *
 *   STANDIN_FAIL_AT=N       call number N and all later ones fail, as after a lost device
 *   STANDIN_FAIL_IN=NAME    N counts the calls of that function alone
 *   STANDIN_FREE_BYTES=N    the card's free memory */
#include "blocks.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define EXPORTED __attribute__((visibility("default")))
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    GRID_LIMIT = 1000, /* low, so that going over it shows */
    MOST_REGIONS = 256,
    MOST_CONTEXTS = 8,
    GUARD_BYTES = 64 << 10,
    ALIGNMENT = 256,
    MOST_PARAMS_BYTES = 128,
};

/* Device memory, or host memory that is pinned. */
struct region {
    uint8_t *start;
    size_t size;
    bool is_pinned;
};

struct CUctx_st {
    struct region regions[MOST_REGIONS];
    atomic_uint streams;
};

/* A copy, or a launch if it has a kernel. */
struct work {
    struct work *next;
    void *to;
    const void *from;
    size_t size;
    const struct host_kernel *kernel;
    unsigned blocks;
    struct place block_size;
    uint64_t params[MOST_PARAMS_BYTES / sizeof(uint64_t)];
};

struct CUstream_st {
    CUcontext context;
    struct work *first, **end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards regions, and run_blocks() */
static atomic_bool is_lost;
static _Thread_local CUcontext contexts[MOST_CONTEXTS];
static _Thread_local unsigned depth;

static CUresult outcome(const char *function) {
    static atomic_long calls;
    const char *number = getenv("STANDIN_FAIL_AT"), *name = getenv("STANDIN_FAIL_IN");
    if (number && (!name || strncmp(function, name, strlen(name)) == 0) &&
        ++calls >= strtol(number, NULL, 10))
        is_lost = true;
    return is_lost ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

static CUcontext current(void) {
    return contexts[depth];
}

static CUresult outcome_in(CUcontext context, const char *function) {
    const CUresult result = outcome(function);
    return result || (context && context == current()) ? result : CUDA_ERROR_INVALID_CONTEXT;
}

#define RETURN_IF_FAILED(result)                                                                   \
    do {                                                                                           \
        const CUresult failure = (result);                                                         \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

static uint8_t *pointer_to(CUdeviceptr address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* ---- The device, and contexts */

EXPORTED CUresult cuInit(unsigned Flags) {
    return outcome(__func__);
}

EXPORTED CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = error == CUDA_ERROR_LAUNCH_FAILED ? "the stand-in failed" : "the call is not valid";
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return outcome(__func__);
}

EXPORTED CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    *pi = GRID_LIMIT;
    return attrib == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X ? outcome(__func__)
                                                        : CUDA_ERROR_NOT_SUPPORTED;
}

EXPORTED CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    RETURN_IF_FAILED(outcome(__func__));
    *context = contexts[++depth] = calloc(1, sizeof **context);
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuCtxSetCurrent(CUcontext ctx) {
    RETURN_IF_FAILED(outcome(__func__));
    depth += !depth;
    contexts[depth] = ctx;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuCtxPushCurrent(CUcontext ctx) {
    RETURN_IF_FAILED(outcome(__func__));
    contexts[++depth] = ctx;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuCtxPopCurrent(CUcontext *pctx) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    *pctx = contexts[depth--];
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuCtxDestroy(CUcontext ctx) {
    const CUresult result = outcome(__func__);
    for (size_t i = 0; !result && i < MOST_REGIONS; i++)
        if (ctx->regions[i].start)
            misuse(ctx->regions[i].is_pinned ? "memory is left pinned" : "device memory is left");
    if (ctx->streams)
        misuse("a stream is left");
    depth -= ctx == current();
    free(ctx);
    return result;
}

EXPORTED CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    *module = NULL;
    return outcome_in(current(), __func__);
}

EXPORTED CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    const struct host_kernel *kernel = host_kernels;
    while (kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    *hfunc = (CUfunction)kernel;
    return kernel->name ? outcome_in(current(), __func__) : CUDA_ERROR_NOT_FOUND;
}

/* ---- Memory */

/* Swaps `with` into the place of the region that starts at `start`, and returns that region. */
static struct region replace_region(const uint8_t *start, struct region with) {
    pthread_mutex_lock(&lock);
    struct region *region = current()->regions;
    while (region->start != start)
        if (++region == current()->regions + MOST_REGIONS)
            misuse("no such memory, or too many regions of it");
    const struct region replaced = *region;
    *region = with;
    pthread_mutex_unlock(&lock);
    return replaced;
}

static bool is_in_region(const uint8_t *start, size_t size, bool is_pinned) {
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_REGIONS; i++) {
        const struct region *region = &current()->regions[i];
        found |= region->is_pinned == is_pinned && region->start <= start &&
                 start + size <= region->start + region->size;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

EXPORTED CUresult cuMemGetInfo(size_t *free, size_t *total) {
    const char *bytes = getenv("STANDIN_FREE_BYTES");
    *free = *total = bytes ? strtoul(bytes, NULL, 10) : (size_t)1 << 30;
    return outcome_in(current(), __func__);
}

static size_t padded(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

/* It ends at pages that cannot be touched, so a kernel that goes past it crashes. */
EXPORTED CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    const size_t usable = padded(bytesize, GUARD_BYTES);
    uint8_t *pages =
        mmap(NULL, usable + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    uint8_t *start = pages + usable - padded(bytesize, ALIGNMENT);
    replace_region(NULL, (struct region){start, bytesize, false});
    *dptr = (uintptr_t)start;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemFree(CUdeviceptr dptr) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    const struct region region = replace_region(pointer_to(dptr), (struct region){0});
    const size_t usable = padded(region.size, GUARD_BYTES);
    munmap(region.start + padded(region.size, ALIGNMENT) - usable, usable + GUARD_BYTES);
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    if (is_in_region(p, 1, true))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    replace_region(NULL, (struct region){p, bytesize, true});
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemHostUnregister(void *p) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    replace_region(p, (struct region){0});
    return CUDA_SUCCESS;
}

/* ---- Streams */

EXPORTED CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    CUstream stream = *phStream = malloc(sizeof **phStream);
    *stream = (struct CUstream_st){.context = current(), .end = &stream->first};
    current()->streams++;
    return CUDA_SUCCESS;
}

static void add_work(CUstream stream, struct work work) {
    struct work *added = *stream->end = malloc(sizeof work);
    *added = work;
    stream->end = &added->next;
}

static CUresult add_copy(CUstream stream, void *to, const void *from, size_t size,
                         CUdeviceptr device_side) {
    if (!is_in_region(pointer_to(device_side), size, false))
        return CUDA_ERROR_INVALID_VALUE;
    add_work(stream, (struct work){.to = to, .from = from, .size = size});
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                                    CUstream hStream) {
    RETURN_IF_FAILED(outcome_in(hStream->context, __func__));
    return add_copy(hStream, pointer_to(dstDevice), srcHost, ByteCount, dstDevice);
}

EXPORTED CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                                    CUstream hStream) {
    RETURN_IF_FAILED(outcome_in(hStream->context, __func__));
    return add_copy(hStream, dstHost, pointer_to(srcDevice), ByteCount, srcDevice);
}

EXPORTED CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                 void **kernelParams, void **extra) {
    RETURN_IF_FAILED(outcome_in(hStream->context, __func__));
    const struct host_kernel *kernel = (const struct host_kernel *)f;
    if (!gridDimX || gridDimX > GRID_LIMIT || blockDimX * blockDimY > kernel->most_threads ||
        gridDimY * gridDimZ * blockDimZ != 1 || kernel->params_bytes > MOST_PARAMS_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    struct work launch = {.kernel = kernel, gridDimX, {blockDimX, blockDimY}};
    memcpy(launch.params, *kernelParams, kernel->params_bytes);
    add_work(hStream, launch);
    return CUDA_SUCCESS;
}

static void carry_out(const struct work *work) {
    pthread_mutex_lock(&lock);
    if (work->kernel)
        run_blocks(work->kernel, work->params, work->blocks, work->block_size);
    else
        memcpy(work->to, work->from, work->size);
    pthread_mutex_unlock(&lock);
}

/* After a failure, the work is dropped. */
EXPORTED CUresult cuStreamSynchronize(CUstream hStream) {
    const CUresult result = outcome_in(hStream->context, __func__);
    for (struct work *work; (work = hStream->first); free(work)) {
        if (!result)
            carry_out(work);
        hStream->first = work->next;
    }
    hStream->end = &hStream->first;
    return result;
}

EXPORTED CUresult cuStreamDestroy(CUstream hStream) {
    const CUresult result = outcome_in(hStream->context, __func__);
    if (hStream->first)
        misuse("a stream is destroyed with work that may still use the host's memory");
    hStream->context->streams--;
    free(hStream);
    return result;
}
