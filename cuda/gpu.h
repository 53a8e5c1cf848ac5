/* The CUDA back end: turns chunks into text, or into checksums. It takes no ragged chunks. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include "core/chunk.h"

/* The most host memory that a stream takes, and a hasher with its stream. */
enum { GPU_STREAM_BYTES = 2 << 20, GPU_HASHER_BYTES = 14 << 20 };

extern const bool gpu_is_built_in;

/* Threads may share a gpu, each with a stream or a hasher of its own. */
struct gpu;

enum gpu_opening {
    GPU_OPENED,
    GPU_ABSENT, /* there is no driver, or no card */
    GPU_BROKEN,
};

/* Unless it is opened, the error says why. */
enum gpu_opening gpu_open(struct gpu **opened, uint64_t max_blocks, struct error *error);

/* Streams and hashers must be freed first. Unpins all that was pinned. */
void gpu_close(struct gpu *gpu);

uint64_t gpu_launch_count(const struct gpu *gpu);

/* ---- Text */

struct gpu_stream;

/* For the calling thread, and for chunks of up to `text_bytes`. NULL on failure. */
struct gpu_stream *gpu_stream_new(struct gpu *gpu, size_t text_bytes, struct error *error);
void gpu_stream_free(struct gpu_stream *stream);

/* Lets the device copy straight into page-aligned memory, which must outlast the gpu. */
bool gpu_pin(struct gpu_stream *stream, void *memory, size_t size, struct error *error);

/* Returns when the text has arrived. Other threads' streams run meanwhile. */
bool gpu_text(struct gpu_stream *stream, const struct chunk *chunk, uint8_t *out,
              struct error *error);

/* ---- Checksums */

struct gpu_hasher;

/* For the calling thread. NULL on failure. */
struct gpu_hasher *gpu_hasher_new(struct gpu *gpu, struct error *error);
void gpu_hasher_free(struct gpu_hasher *hasher);

/* Sets each chunk's checksum. It takes thousands of chunks at once to keep the device busy. */
bool gpu_checksums(struct gpu_hasher *hasher, struct chunk *const *chunks, size_t count,
                   struct error *error);

#endif
