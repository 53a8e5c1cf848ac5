/* The host side of checksum.cuh. Each shape is enumerated once, with label indices for letters,
 * into an arena in device memory. A frame then costs a few bytes of upload and 4 of download. */
#ifndef CUDA_HASHER_H
#define CUDA_HASHER_H

#include "cuda/device.h"

struct gpu_hasher;

/* For one thread. NULL on failure. */
struct gpu_hasher *gpu_hasher_new(struct gpu *gpu, struct error *error);

/* With the gpu entered. Accepts NULL. */
void gpu_hasher_free(struct gpu_hasher *hasher);

/* Sets the checksums of chunks that have only plain pieces. It takes thousands at once to keep the
 * device busy. */
bool gpu_checksums(struct gpu_hasher *hasher, struct chunk *const *chunks, size_t count,
                   struct error *error);

#endif
