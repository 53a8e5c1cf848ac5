/* A stand-in for libcuda.so.1, so that the host side of the CUDA back end runs without a GPU.
 * "Device" memory is the heap, and each kernel is a plain loop written from cuda/kernels.h.
 *
 * STANDIN_FAIL_AT=N makes call number N and all later ones fail, as after a lost device.
 * STANDIN_FREE_BYTES sets the card's free memory. */
#include "core/hash.h"
#include "cuda/kernels.h"

#include <cuda.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { GRID_LIMIT = 1000 }; /* low, so that going over it shows */

static atomic_long calls;

static CUresult outcome(void) {
    const char *fail_at = getenv("STANDIN_FAIL_AT");
    return fail_at && ++calls >= strtol(fail_at, NULL, 10) ? CUDA_ERROR_LAUNCH_FAILED
                                                           : CUDA_SUCCESS;
}

static uint8_t *at(uint64_t address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static int compare_units(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Raises the last position that can rise, and sorts what follows. */
static void step(uint32_t *units, unsigned take, unsigned count) {
    for (unsigned pivot = take; pivot--;) {
        unsigned heir = 0;
        for (unsigned i = pivot + 1; i < count; i++)
            if (units[i] > units[pivot] && (!heir || units[i] < units[heir]))
                heir = i;
        if (heir) {
            const uint32_t held = units[pivot];
            units[pivot] = units[heir];
            units[heir] = held;
            qsort(units + pivot + 1, count - pivot - 1, sizeof *units, compare_units);
            return;
        }
    }
}

static bool enumerate(const struct enumerate_params *params, unsigned block, unsigned block_x,
                      unsigned block_y) {
    const struct rank_range *range =
        (const struct rank_range *)at(params->ranges) + params->first_block + block;
    const uint8_t *labels = at(params->data + range->labels_offset);
    const uint8_t *seeds = at(params->data + range->seeds_offset);
    uint8_t *out = at(params->text + range->text_offset);
    uint32_t units[1024] = {0};
    for (uint32_t line = 0; line < range->lines; line++) {
        const size_t seed_bytes = range->units * sizeof *units;
        if (line % range->lines_per_team == 0)
            memcpy(units, seeds + line / range->lines_per_team * seed_bytes, seed_bytes);
        out = mempcpy(out, labels, range->prefix_bytes);
        for (unsigned i = 0; i < range->take; i++) {
            out = mempcpy(out, labels + range->join_label, i ? range->join_bytes : 0);
            out = mempcpy(out, labels + range->prefix_bytes + (units[i] >> 16), units[i] & 0xFFFF);
        }
        *out++ = labels[range->join_label + range->join_bytes];
        step(units, range->take, range->units);
    }
    return range->units <= block_x && range->lines <= block_y * range->lines_per_team;
}

static void checksum(const struct checksum_params *params, uint64_t index) {
    const struct frame_slot *frame = (const struct frame_slot *)at(params->frames) + index;
    const struct frame_part *part =
        (const struct frame_part *)at(params->parts) + frame->first_part;
    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    for (uint32_t done = 0; done < frame->text_bytes; done += part++->text_bytes) {
        const uint8_t *text = at(params->text + part->text_offset);
        const uint8_t *labels = at(params->labels + part->labels_offset);
        uint8_t slice[4096];
        for (uint32_t i = 0, size; i < part->text_bytes; i += size) {
            for (size = 0; size < sizeof slice && i + size < part->text_bytes; size++)
                slice[size] = part->label_count ? labels[text[i + size]] : text[i + size];
            XXH64_update(&hash, slice, size);
        }
    }
    ((uint32_t *)at(params->checksums))[index] = (uint32_t)XXH64_digest(&hash);
}

EXPORTED CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                 void **kernelParams, void **extra) {
    if (outcome())
        return CUDA_ERROR_LAUNCH_FAILED;
    const unsigned threads = blockDimX * blockDimY;
    bool valid = gridDimX && gridDimX <= GRID_LIMIT && threads <= 1024 && threads % 32 == 0;
    for (unsigned block = 0; valid && block < gridDimX; block++) {
        if (strcmp((const char *)f, "checksum_frames") != 0) {
            valid = enumerate(*kernelParams, block, blockDimX, blockDimY);
            continue;
        }
        const struct checksum_params *params = *kernelParams;
        const uint64_t frames = threads / HASH_LANES,
                       first = (params->first_block + block) * frames;
        for (uint64_t index = first; index < first + frames && index < params->frame_count; index++)
            checksum(params, index);
    }
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

EXPORTED CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    *hfunc = (CUfunction)name;
    return outcome();
}

EXPORTED CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = "the stand-in failed";
    return CUDA_SUCCESS;
}

EXPORTED CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    *pi = GRID_LIMIT;
    return outcome();
}

EXPORTED CUresult cuMemGetInfo(size_t *free, size_t *total) {
    const char *bytes = getenv("STANDIN_FREE_BYTES");
    *free = *total = bytes ? strtoul(bytes, NULL, 10) : (size_t)1 << 30;
    return outcome();
}

EXPORTED CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    if (outcome())
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = (uintptr_t)malloc(bytesize);
    return *dptr ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

EXPORTED CUresult cuMemFree(CUdeviceptr dptr) {
    free(at(dptr));
    return outcome();
}

static CUresult copy(void *to, const void *from, size_t size) {
    const CUresult result = outcome();
    if (result == CUDA_SUCCESS)
        memcpy(to, from, size);
    return result;
}

EXPORTED CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                                    CUstream hStream) {
    return copy(at(dstDevice), srcHost, ByteCount);
}

EXPORTED CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                                    CUstream hStream) {
    return copy(dstHost, at(srcDevice), ByteCount);
}

EXPORTED CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    *context = (CUcontext)&calls;
    return outcome();
}

#define DOES_NOTHING(function, ...)                                                                \
    EXPORTED CUresult function(__VA_ARGS__) {                                                      \
        return outcome();                                                                          \
    }

DOES_NOTHING(cuInit, unsigned Flags)
DOES_NOTHING(cuDeviceGet, CUdevice *device, int ordinal)
DOES_NOTHING(cuCtxDestroy, CUcontext ctx)
DOES_NOTHING(cuCtxSetCurrent, CUcontext ctx)
DOES_NOTHING(cuCtxPopCurrent, CUcontext *pctx)
DOES_NOTHING(cuModuleLoadData, CUmodule *module, const void *image)
DOES_NOTHING(cuMemHostRegister, void *p, size_t bytesize, unsigned Flags)
DOES_NOTHING(cuStreamCreate, CUstream *phStream, unsigned Flags)
DOES_NOTHING(cuStreamDestroy, CUstream hStream)
DOES_NOTHING(cuStreamSynchronize, CUstream hStream)
