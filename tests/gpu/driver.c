/* The stand-in's cards, contexts and kernels. */
#include "driver.h"

enum { MOST_CONTEXTS = 8 };

struct CUctx_st primary_contexts[CARDS];

static atomic_bool is_lost;
static _Thread_local CUcontext contexts[MOST_CONTEXTS];
static _Thread_local unsigned depth;

CUresult outcome(const char *function) {
    static atomic_long calls;
    const char *number = getenv("STANDIN_FAIL_AT"), *name = getenv("STANDIN_FAIL_IN");
    if (number && (!name || strncmp(function, name, strlen(name)) == 0) &&
        ++calls >= strtol(number, NULL, 10))
        is_lost = true;
    return is_lost ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUcontext current(void) {
    return contexts[depth];
}

CUresult outcome_in(CUcontext context, const char *function) {
    const CUresult result = outcome(function);
    return result || (context && context == current()) ? result : CUDA_ERROR_INVALID_CONTEXT;
}

EXPORTED CUresult cuInit(unsigned Flags) {
    return outcome(__func__);
}

EXPORTED CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = error == CUDA_ERROR_LAUNCH_FAILED   ? "the stand-in failed"
            : error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
                                                : "the call is not valid";
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return ordinal < CARDS ? outcome(__func__) : CUDA_ERROR_INVALID_DEVICE;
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

EXPORTED CUresult cuCtxGetCurrent(CUcontext *pctx) {
    *pctx = current();
    return CUDA_SUCCESS;
}

/* These two still work when the device is lost. */

EXPORTED CUresult cuCtxPushCurrent(CUcontext ctx) {
    if (depth + 1 == MOST_CONTEXTS)
        misuse("contexts are pushed, and not popped");
    contexts[++depth] = ctx;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuCtxPopCurrent(CUcontext *pctx) {
    if (!depth)
        misuse("there is no context to pop");
    *pctx = contexts[depth--];
    return CUDA_SUCCESS;
}

static void check_nothing_is_left(CUcontext context) {
    for (size_t i = 0; !is_lost && i < MOST_REGIONS; i++)
        if (context->regions[i].start)
            misuse(context->regions[i].is_pinned ? "memory is left pinned"
                                                 : "device memory is left");
    if (context->handles)
        misuse("a stream, an event or a module is left");
}

EXPORTED CUresult cuCtxDestroy(CUcontext ctx) {
    check_nothing_is_left(ctx);
    depth -= ctx == current();
    free(ctx);
    return outcome(__func__);
}

EXPORTED CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    RETURN_IF_FAILED(outcome(__func__));
    *pctx = &primary_contexts[dev];
    primary_contexts[dev].holders++;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    if (!--primary_contexts[dev].holders)
        check_nothing_is_left(&primary_contexts[dev]);
    return outcome(__func__);
}

EXPORTED CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    *module = (CUmodule)current();
    current()->handles++;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuModuleUnload(CUmodule hmod) {
    ((CUcontext)hmod)->handles--;
    return outcome_in((CUcontext)hmod, __func__);
}

EXPORTED CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    const struct host_kernel *kernel = host_kernels;
    while (kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    *hfunc = (CUfunction)kernel;
    return kernel->name ? outcome_in(current(), __func__) : CUDA_ERROR_NOT_FOUND;
}
