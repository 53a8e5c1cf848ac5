#include "cuda/device.h"

#include "cuda/launches.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Generated from kernels.cu. */
extern const unsigned char kernels_fatbin[];

const bool gpu_is_built_in = true;

bool device_check(const struct gpu *gpu, CUresult result, const char *call, struct error *error) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *text = NULL;
    gpu->driver.cuGetErrorString(result, &text);
    return fail(error, PERMGEN_FAILED, "CUDA: %s: %s (error %d)%s", call, text ? text : "failed",
                (int)result,
                result == CUDA_ERROR_OUT_OF_MEMORY ? "; too little of the GPU's memory is free"
                                                   : "");
}

static bool look_up(void *library, const char *name, void *function, struct error *error) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address || fail(error, PERMGEN_FAILED, "CUDA: the driver is too old to have %s", name);
}

static bool look_up_all(void *library, struct driver *driver, struct error *error) {
/* cuda.h renames functions by macro, so a name has to be expanded before it is quoted. */
#define QUOTE(name) #name
#define LOOK_UP(function) look_up(library, QUOTE(function), &driver->function, error) &&
    return DRIVER_FUNCTIONS(LOOK_UP) true;
}

/* The library stays loaded: the driver leaves threads behind that would crash without it. */
static enum gpu_opening start_driver(struct gpu *gpu, struct error *error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fail(error, PERMGEN_FAILED, "CUDA: no driver: %s", dlerror());
        return GPU_ABSENT;
    }
    if (!look_up_all(library, &gpu->driver, error))
        return GPU_BROKEN;
    const CUresult result = gpu->driver.cuInit(0);
    if (device_check(gpu, result, "cuInit", error))
        return GPU_OPENED;
    return result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY ? GPU_ABSENT
                                                                               : GPU_BROKEN;
}

/* While any thread captures a graph, CUDA's default mode has an allocation or a wait on another
 * thread fail, and spoil that graph. None of this work belongs to a graph, so a thread is in the
 * relaxed mode from its first entry to its last leaving. */
static _Thread_local unsigned entries;
static _Thread_local CUstreamCaptureMode other_capture_mode;

static CUresult enter(struct gpu *gpu) {
    const CUresult result = gpu->driver.cuCtxPushCurrent(gpu->context);
    if (result == CUDA_SUCCESS && !entries++) {
        other_capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        gpu->driver.cuThreadExchangeStreamCaptureMode(&other_capture_mode);
    }
    return result;
}

bool gpu_try_enter(struct gpu *gpu) {
    return enter(gpu) == CUDA_SUCCESS;
}

bool gpu_enter(struct gpu *gpu, struct error *error) {
    return device_check(gpu, enter(gpu), "cuCtxPushCurrent", error);
}

void gpu_leave(struct gpu *gpu) {
    if (!--entries)
        gpu->driver.cuThreadExchangeStreamCaptureMode(&other_capture_mode);
    gpu->driver.cuCtxPopCurrent(&(CUcontext){0});
}

/* ---- Opening */

static bool load_kernels(struct gpu *gpu, struct error *error) {
    static const char *const names[KERNELS] = {[ENUMERATE_NARROW] = "enumerate_narrow",
                                               [ENUMERATE_WIDE] = "enumerate_wide",
                                               [CHECKSUM_FRAMES] = "checksum_frames",
                                               [RELABEL_PIECES] = "relabel_pieces",
                                               [MEASURE_ORDERS] = "measure_orders",
                                               [SPELL_ORDERS] = "spell_orders",
                                               [MEASURE_RULED] = "measure_ruled",
                                               [SPELL_RULED] = "spell_ruled",
                                               [SPELL_ROWS] = "spell_rows",
                                               [MEASURE_DRAWN] = "measure_drawn",
                                               [SPELL_DRAWN] = "spell_drawn",
                                               [MEASURE_DRAWN_WIDE] = "measure_drawn_wide",
                                               [SPELL_DRAWN_WIDE] = "spell_drawn_wide"};
    int grid_limit;
    if (!DEVICE_CALL(gpu, error, cuDeviceGetAttribute, &grid_limit,
                     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, gpu->device) ||
        !gpu_enter(gpu, error))
        return false;
    gpu->grid_limit = (uint32_t)grid_limit;
    bool loaded = DEVICE_CALL(gpu, error, cuModuleLoadData, &gpu->module, kernels_fatbin);
    for (size_t i = 0; loaded && i < KERNELS; i++)
        loaded =
            DEVICE_CALL(gpu, error, cuModuleGetFunction, &gpu->kernel[i], gpu->module, names[i]);
    gpu_leave(gpu);
    return loaded;
}

/* Waiting threads sleep, which leaves their cores to the compressors. */
static bool create_context(struct gpu *gpu, struct error *error) {
    CUcontext context;
    if (!DEVICE_CALL(gpu, error, cuDeviceGet, &gpu->device, 0) ||
        !DEVICE_CALL(gpu, error, cuCtxCreate_v2, &context, CU_CTX_SCHED_BLOCKING_SYNC, gpu->device))
        return false;
    gpu->context = context;
    gpu->driver.cuCtxPopCurrent(&context);
    return true;
}

/* What the driver knows of the allocation around an address. */
struct allocation {
    CUcontext context; /* NULL if it belongs to none, as the memory of a pool does */
    CUdevice device;
};

/* The driver's range may be only reserved addresses, of which an allocator has mapped the start. */
static bool check_mapped(const struct gpu *gpu, struct device_span span, struct error *error) {
    CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MAPPED;
    unsigned is_mapped = 0;
    return DEVICE_CALL(gpu, error, cuPointerGetAttributes, 1, &asked, (void *[]){&is_mapped},
                       span.address + span.size - 1) &&
           (is_mapped ||
            fail_usage(error, "the buffer's allocation ends before its %zu bytes do", span.size));
}

static bool find_allocation(const struct gpu *gpu, struct device_span span,
                            struct allocation *found, struct error *error) {
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_CONTEXT,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    int ordinal = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    found->context = NULL;
    void *answers[] = {&type, &found->context, &ordinal, &start, &size};
    if (!DEVICE_CALL(gpu, error, cuPointerGetAttributes, LENGTH_OF(asked), asked, answers,
                     span.address))
        return false;
    if (type != CU_MEMORYTYPE_DEVICE)
        return fail_usage(error, "the buffer is not in a GPU's memory");
    if (span.size > start + size - span.address)
        return fail_usage(error, "the buffer's allocation ends after %llu bytes, not %zu",
                          start + size - span.address, span.size);
    return check_mapped(gpu, span, error) &&
           DEVICE_CALL(gpu, error, cuDeviceGet, &found->device, ordinal);
}

static bool retain_primary_context(struct gpu *gpu, struct device_span span, struct error *error) {
    struct allocation allocation;
    CUcontext context;
    if (!find_allocation(gpu, span, &allocation, error) ||
        !DEVICE_CALL(gpu, error, cuDevicePrimaryCtxRetain, &context, allocation.device))
        return false;
    gpu->device = allocation.device;
    gpu->context = context;
    gpu->context_is_primary = true;
    return !allocation.context || allocation.context == context ||
           fail_usage(error, "the buffer is not in its device's primary context");
}

enum gpu_opening gpu_open(struct gpu **opened, const struct device_span *buffer,
                          uint64_t max_blocks, struct error *error) {
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        fail_memory(error);
        return GPU_BROKEN;
    }
    gpu->max_blocks = max_blocks;
    pthread_mutex_init(&gpu->lock, NULL);
    enum gpu_opening opening = start_driver(gpu, error);
    if (opening == GPU_OPENED &&
        !((buffer ? retain_primary_context(gpu, *buffer, error) : create_context(gpu, error)) &&
          load_kernels(gpu, error)))
        opening = GPU_BROKEN;
    if (opening == GPU_OPENED)
        *opened = gpu;
    else
        gpu_close(gpu);
    return opening;
}

bool gpu_check_span(const struct gpu *gpu, struct device_span span, bool *is_its_own,
                    struct error *error) {
    struct allocation allocation;
    if (!find_allocation(gpu, span, &allocation, error))
        return false;
    *is_its_own = allocation.device == gpu->device &&
                  (!allocation.context || allocation.context == gpu->context);
    return true;
}

bool gpu_check_callers_stream(const struct gpu *gpu, void *stream, struct error *error) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = gpu->driver.cuStreamIsCapturing(stream, &status);
    /* The legacy stream waits for all blocking streams, so it fails if one of those captures. */
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status != CU_STREAM_CAPTURE_STATUS_NONE)
        return fail_usage(error, "the stream is capturing a graph, or waits for one that is");
    CUcontext context;
    return device_check(gpu, result, "cuStreamIsCapturing", error) &&
           DEVICE_CALL(gpu, error, cuStreamGetCtx, stream, &context) &&
           (context == gpu->context ||
            fail_usage(error, "the stream is not in the primary context of the buffer's GPU"));
}

void gpu_close(struct gpu *gpu) {
    if (gpu->context && gpu_try_enter(gpu)) {
        for (size_t i = 0; i < gpu->pinned.size / sizeof(void *); i++)
            gpu->driver.cuMemHostUnregister(((void **)gpu->pinned.data)[i]);
        device_free(gpu, gpu->pool_units);
        if (gpu->module)
            gpu->driver.cuModuleUnload(gpu->module);
        gpu_leave(gpu);
    }
    if (gpu->context_is_primary)
        gpu->driver.cuDevicePrimaryCtxRelease(gpu->device);
    else if (gpu->context)
        gpu->driver.cuCtxDestroy(gpu->context);
    buffer_free(&gpu->pinned);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

/* ---- Memory */

size_t gpu_free_bytes(const struct gpu *gpu) {
    size_t free_bytes, total_bytes;
    return gpu->driver.cuMemGetInfo(&free_bytes, &total_bytes) == CUDA_SUCCESS ? free_bytes : 0;
}

void device_free(const struct gpu *gpu, CUdeviceptr memory) {
    if (memory)
        gpu->driver.cuMemFree(memory);
}

/* The driver would do this under its lock, while other threads wait to launch. */
static void touch_pages(volatile uint8_t *memory, size_t size) {
    for (size_t i = 0; i < size; i += 4 * KIB)
        memory[i] = memory[i];
}

void gpu_pin(struct gpu *gpu, void *memory, size_t size) {
    touch_pages(memory, size);
    if (!gpu_try_enter(gpu))
        return;
    if (gpu->driver.cuMemHostRegister(memory, size, 0) == CUDA_SUCCESS) {
        pthread_mutex_lock(&gpu->lock);
        if (!buffer_append(&gpu->pinned, &memory, sizeof memory))
            gpu->driver.cuMemHostUnregister(memory);
        pthread_mutex_unlock(&gpu->lock);
    }
    gpu_leave(gpu);
}

/* ---- Launches */

bool device_launch(struct gpu *gpu, CUstream stream, struct grid grid, uint64_t *params,
                   struct error *error) {
    struct launches launch = launches_of(grid.blocks, gpu->grid_limit, gpu->max_blocks);
    while (launches_next(&launch)) {
        *params = launch.first_block;
        if (!DEVICE_CALL(gpu, error, cuLaunchKernel, gpu->kernel[grid.kernel], launch.blocks, 1, 1,
                         grid.block_x, grid.block_y, 1, 0, stream, (void *[]){params}, NULL))
            return false;
        gpu->launches++;
    }
    return true;
}
