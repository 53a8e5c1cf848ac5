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
    MEASURE_RULED,
    SPELL_RULED,
    SPELL_ROWS,
    MEASURE_DRAWN,
    SPELL_DRAWN,
    MEASURE_DRAWN_WIDE,
    SPELL_DRAWN_WIDE,
    KERNELS,
};

/* One card, for one job. Threads may share it. */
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

enum gpu_opening {
    GPU_OPENED,
    GPU_ABSENT, /* there is no driver, or no card */
    GPU_BROKEN,
};

/* Opens the first card, in a context of its own; or, unless `buffer` is NULL, the card that has
 * that memory, in its primary context. Unless it is opened, the error says why. */
enum gpu_opening gpu_open(struct gpu **opened, const struct device_span *buffer,
                          uint64_t max_blocks, struct error *error);

/* All that was made for it must be freed first. Unpins all that was pinned. */
void gpu_close(struct gpu *gpu);

/* Fails unless the span is within one allocation on some card, and its last byte is mapped.
 * `is_its_own` says whether that is this gpu's card and context. */
bool gpu_check_span(const struct gpu *gpu, struct device_span span, bool *is_its_own,
                    struct error *error);

/* Lets the device copy straight into page-aligned memory, which must outlast the gpu. If the system
 * refuses, copies still work, but more slowly. No other thread may be using the memory. */
void gpu_pin(struct gpu *gpu, void *memory, size_t size);

/* A thread must enter before it gives the card work.
 * Leaving gives it back the context and the capture mode that it had. */
bool gpu_enter(struct gpu *gpu, struct error *error);
void gpu_leave(struct gpu *gpu);

/* Refuses a CUstream of another context, or one that is capturing a graph. */
bool gpu_check_callers_stream(const struct gpu *gpu, void *stream, struct error *error);

/* 0 if it cannot be told. */
size_t gpu_free_bytes(const struct gpu *gpu);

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
