/* The stand-in's streams and events. */
#include "driver.h"

enum { MOST_PARAMS_BYTES = 512 };

/* A launch, if it has a kernel; or a wait, if it has another stream; or else a copy. */
struct work {
    struct work *next;
    uint64_t number; /* among all work, in the order given */
    void *to;
    const void *from;
    size_t size;
    struct CUevent_st {
        CUstream stream; /* NULL if it has not been recorded */
        uint64_t after;  /* the number of the last work that it waits for */
    } awaited;
    const struct host_kernel *kernel;
    unsigned blocks;
    struct place block_size;
    uint64_t params[MOST_PARAMS_BYTES / sizeof(uint64_t)];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all work, and run_blocks() */
static atomic_uint_fast64_t last_number;
static _Atomic(CUstream) destroyed; /* a list, so that they do not count as leaks */

static CUstream stream_named(CUstream handle) {
    if (handle || !current())
        return handle;
    current()->default_stream.context = current();
    return &current()->default_stream;
}

static CUresult add_work(CUstream handle, struct work work, const char *function) {
    CUstream stream = stream_named(handle);
    RETURN_IF_FAILED(outcome_in(stream ? stream->context : NULL, function));
    struct work *added = malloc(sizeof work);
    *added = work;
    pthread_mutex_lock(&lock);
    added->number = ++last_number;
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

/* After a failure, the work is dropped. NOLINTNEXTLINE(misc-no-recursion) */
static void carry_out(struct CUevent_st until, bool has_failed) {
    for (struct work *work;
         until.stream && (work = until.stream->first) && work->number <= until.after; free(work)) {
        until.stream->first = work->next;
        if (work->awaited.stream)
            carry_out(work->awaited, has_failed);
        else if (work->kernel && !has_failed)
            run_blocks(work->kernel, work->params, work->blocks, work->block_size);
        else if (work->size && !has_failed)
            memcpy(work->to, work->from, work->size);
    }
}

static CUresult wait_for(struct CUevent_st event, CUresult result) {
    pthread_mutex_lock(&lock);
    carry_out(event, result);
    pthread_mutex_unlock(&lock);
    return result;
}

/* ---- Capturing, of one stream at a time. It records nothing, so the stream must have no work. */

static atomic_bool is_capturing, capture_is_spoiled;
static _Thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult unsafe_outcome_in(CUcontext context, const char *function) {
    if (!is_capturing || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return outcome_in(context, function);
    capture_is_spoiled = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

EXPORTED CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    const CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
    hStream->is_capturing = is_capturing = true;
    capture_is_spoiled = false;
    return outcome_in(hStream->context, __func__);
}

EXPORTED CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
    *captureStatus = stream_named(hStream)->is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                         : CU_STREAM_CAPTURE_STATUS_NONE;
    return outcome_in(current(), __func__);
}

EXPORTED CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
    hStream->is_capturing = is_capturing = false;
    return capture_is_spoiled || hStream->first ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                                                : outcome_in(hStream->context, __func__);
}

EXPORTED CUresult cuGraphDestroy(CUgraph hGraph) {
    return outcome(__func__);
}

/* ---- Streams */

EXPORTED CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    *pctx = stream_named(hStream)->context;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    *phStream = calloc(1, sizeof **phStream);
    (*phStream)->context = current();
    current()->handles++;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                                    CUstream hStream) {
    const struct work copy = {.to = pointer_to(dstDevice), srcHost, ByteCount};
    return is_on_device(dstDevice, ByteCount) ? add_work(hStream, copy, __func__)
                                              : CUDA_ERROR_INVALID_VALUE;
}

EXPORTED CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                                    CUstream hStream) {
    const struct work copy = {.to = dstHost, pointer_to(srcDevice), ByteCount};
    return is_on_device(srcDevice, ByteCount) ? add_work(hStream, copy, __func__)
                                              : CUDA_ERROR_INVALID_VALUE;
}

EXPORTED CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                 void **kernelParams, void **extra) {
    const struct host_kernel *kernel = (const struct host_kernel *)f;
    const char *most_blocks = getenv("STANDIN_MAX_BLOCKS");
    if (!gridDimX || gridDimX > (most_blocks ? strtoul(most_blocks, NULL, 10) : GRID_LIMIT) ||
        blockDimX * blockDimY > kernel->most_threads || gridDimY * gridDimZ * blockDimZ != 1 ||
        kernel->params_bytes > MOST_PARAMS_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    struct work launch = {.kernel = kernel, gridDimX, {blockDimX, blockDimY}};
    memcpy(launch.params, *kernelParams, kernel->params_bytes);
    return add_work(hStream, launch, __func__);
}

EXPORTED CUresult cuStreamSynchronize(CUstream hStream) {
    CUstream stream = stream_named(hStream);
    return wait_for((struct CUevent_st){stream, UINT64_MAX},
                    unsafe_outcome_in(stream->context, __func__));
}

/* It is not freed, since events may still name it. */
EXPORTED CUresult cuStreamDestroy(CUstream hStream) {
    if (hStream->first)
        misuse("a stream is destroyed with work that may still use the host's memory");
    hStream->context->handles--;
    hStream->next_destroyed = atomic_exchange(&destroyed, hStream);
    return outcome_in(hStream->context, __func__);
}

/* ---- Events */

EXPORTED CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    RETURN_IF_FAILED(outcome_in(current(), __func__));
    *phEvent = calloc(1, sizeof **phEvent);
    current()->handles++;
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    *hEvent = (struct CUevent_st){stream_named(hStream), last_number};
    return outcome_in(hEvent->stream->context, __func__);
}

EXPORTED CUresult cuEventSynchronize(CUevent hEvent) {
    return wait_for(*hEvent, outcome(__func__));
}

EXPORTED CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
    return add_work(hStream, (struct work){.awaited = *hEvent}, __func__);
}

EXPORTED CUresult cuEventDestroy(CUevent hEvent) {
    current()->handles--;
    free(hEvent);
    return outcome(__func__);
}
