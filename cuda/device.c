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
    return fail(error, PERMGEN_FAILED, "CUDA: %s: %s (error %d)", call, text ? text : "failed",
                (int)result);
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

static bool load_kernels(struct gpu *gpu, struct error *error) {
    static const char *const names[KERNELS] = {"enumerate_narrow", "enumerate_wide",
                                               "checksum_frames"};
    CUmodule module;
    if (!DEVICE_CALL(gpu, error, cuModuleLoadData, &module, kernels_fatbin))
        return false;
    for (size_t i = 0; i < KERNELS; i++)
        if (!DEVICE_CALL(gpu, error, cuModuleGetFunction, &gpu->kernel[i], module, names[i]))
            return false;
    return true;
}

static bool open_card(struct gpu *gpu, struct error *error) {
    CUdevice device;
    CUcontext context;
    int grid_limit;
    /* Waiting threads sleep, which leaves their cores to the compressors. */
    if (!DEVICE_CALL(gpu, error, cuDeviceGet, &device, 0) ||
        !DEVICE_CALL(gpu, error, cuDeviceGetAttribute, &grid_limit,
                     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, device) ||
        !DEVICE_CALL(gpu, error, cuCtxCreate_v2, &context, CU_CTX_SCHED_BLOCKING_SYNC, device))
        return false;
    gpu->context = context;
    gpu->grid_limit = (uint32_t)grid_limit;
    /* On failure the context is destroyed, which takes it off this thread too. */
    return load_kernels(gpu, error) && DEVICE_CALL(gpu, error, cuCtxPopCurrent, &context);
}

enum gpu_opening gpu_open(struct gpu **opened, uint64_t max_blocks, struct error *error) {
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        fail_memory(error);
        return GPU_BROKEN;
    }
    gpu->max_blocks = max_blocks;
    pthread_mutex_init(&gpu->lock, NULL);
    enum gpu_opening opening = start_driver(gpu, error);
    if (opening == GPU_OPENED && !open_card(gpu, error))
        opening = GPU_BROKEN;
    if (opening == GPU_OPENED)
        *opened = gpu;
    else
        gpu_close(gpu);
    return opening;
}

bool device_pin(struct gpu *gpu, void *memory, size_t size, struct error *error) {
    if (!DEVICE_CALL(gpu, error, cuMemHostRegister, memory, size, 0))
        return false;
    pthread_mutex_lock(&gpu->lock);
    const bool is_listed = buffer_append(&gpu->pinned, &memory, sizeof memory);
    pthread_mutex_unlock(&gpu->lock);
    if (!is_listed)
        gpu->driver.cuMemHostUnregister(memory);
    return is_listed || fail_memory(error);
}

static void unpin_all(struct gpu *gpu) {
    CUcontext context;
    if (!gpu->pinned.size || gpu->driver.cuCtxPushCurrent(gpu->context) != CUDA_SUCCESS)
        return;
    for (size_t i = 0; i < gpu->pinned.size / sizeof(void *); i++)
        gpu->driver.cuMemHostUnregister(((void **)gpu->pinned.data)[i]);
    gpu->driver.cuCtxPopCurrent(&context);
}

void gpu_close(struct gpu *gpu) {
    unpin_all(gpu);
    if (gpu->context)
        gpu->driver.cuCtxDestroy(gpu->context);
    buffer_free(&gpu->pinned);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

uint64_t gpu_launch_count(const struct gpu *gpu) {
    return gpu->launches;
}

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
