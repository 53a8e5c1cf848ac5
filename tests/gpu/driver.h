/* A stand-in for libcuda.so.1 that runs the real kernels on the host. It promises no more than
 * CUDA's documentation does: a stream does nothing until it is waited for, and only then reads
 * the memory that it was told to copy; a call needs its context to be current on its own thread.
 * It has two cards.
 *
 *   STANDIN_FAIL_AT=N       call number N and all later ones fail, as after a lost device
 *   STANDIN_FAIL_IN=NAME    N counts the calls of that function alone
 *   STANDIN_FREE_BYTES=N    the memory of each context
 *   STANDIN_MAX_BLOCKS=N    a launch of more blocks is not valid
 *   STANDIN_NO_PINNING=1    host memory cannot be pinned */
#ifndef TESTS_GPU_DRIVER_H
#define TESTS_GPU_DRIVER_H

#include "blocks.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    CARDS = 2,
    GRID_LIMIT = 1000, /* low, so that going over it shows */
    MOST_REGIONS = 256,
};

/* Device memory, or host memory that is pinned. */
struct region {
    uint8_t *start;
    size_t size;
    bool is_pinned;
    size_t unmapped; /* at its end: addresses that are only reserved */
};

struct CUstream_st {
    CUcontext context;
    struct work *first, *last;
    CUstream next_destroyed;
    atomic_bool is_capturing;
};

struct CUctx_st {
    struct region regions[MOST_REGIONS];
    atomic_uint handles; /* streams, events and modules */
    atomic_uint holders; /* of a primary one */
    struct CUstream_st default_stream;
};

extern struct CUctx_st primary_contexts[CARDS];

CUcontext current(void);

/* Whether a call of this function is to fail. */
CUresult outcome(const char *function);

/* The same, and it fails unless the context is current. */
CUresult outcome_in(CUcontext context, const char *function);

/* The same, for a call that is unsafe while a graph is captured. Unless the thread is in the
 * relaxed mode, it then fails, and so does the capture. */
CUresult unsafe_outcome_in(CUcontext context, const char *function);

#define RETURN_IF_FAILED(result)                                                                   \
    do {                                                                                           \
        const CUresult failure = (result);                                                         \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

static inline uint8_t *pointer_to(CUdeviceptr address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Whether it is all in one allocation of the current context. */
bool is_on_device(CUdeviceptr start, size_t size);

#endif
