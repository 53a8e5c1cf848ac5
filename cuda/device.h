/* The CUDA driver and one card. The driver is loaded at run time, so that the same binary runs
 * where there is none. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include "cuda/gpu.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>

/* cuda.h gives this name another signature in each major version. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit)                                                                                      \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuPointerGetAttributes)                                                                      \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxCreate_v2)                                                                              \
    X(cuCtxDestroy)                                                                                \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunction)                                                                         \
    X(cuMemGetInfo)                                                                                \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemHostRegister)                                                                           \
    X(cuMemHostUnregister)                                                                         \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamIsCapturing)                                                                         \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamWaitEvent)                                                                           \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuLaunchKernel)

struct driver {
#define DECLARE(function) __typeof__(function) *(function);
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
};

enum kernel {
    ENUMERATE_NARROW,
    ENUMERATE_WIDE,
    CHECKSUM_FRAMES,
    RELABEL_PIECES,
    MEASURE_ORDERS,
    SPELL_ORDERS,
    SPELL_ROWS,
    MEASURE_DRAWN,
    SPELL_DRAWN,
    KERNELS,
};

struct gpu {
    struct driver driver;
    CUdevice device;
    CUcontext context;
    bool context_is_primary; /* or else its own, so that a fault cannot spoil the caller's */
    CUmodule module;
    CUfunction kernel[KERNELS];
    uint32_t grid_limit; /* the most blocks that the device takes in a launch */
    uint64_t max_blocks; /* the most that the job allows */
    atomic_uint_fast64_t launches;

    pthread_mutex_t lock;   /* guards the rest */
    struct buffer pinned;   /* of pointers to host memory, to be unpinned at the close */
    CUdeviceptr pool_units; /* the unit table of the job's pool, once a row has needed it */
};

bool device_check(const struct gpu *gpu, CUresult result, const char *call, struct error *error);

#define DEVICE_CALL(gpu, error, function, ...)                                                     \
    device_check(gpu, (gpu)->driver.function(__VA_ARGS__), #function, error)

/* As gpu_enter(), for tidying up, where a failure has nobody to tell. */
bool gpu_try_enter(struct gpu *gpu);

/* Accepts 0. Failures are ignored, since there is nothing more to be done with the memory. */
void device_free(const struct gpu *gpu, CUdeviceptr memory);

struct grid {
    enum kernel kernel;
    uint64_t blocks;
    unsigned block_x, block_y;
};

/* Launches as many times as it takes. `params` is a kernel's struct, which starts with
 * `first_block`. */
bool device_launch(struct gpu *gpu, CUstream stream, struct grid grid, uint64_t *params,
                   struct error *error);

#endif
