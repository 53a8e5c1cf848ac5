/* The CUDA back end of a build without CUDA: it cannot be opened, so nothing else is reached. */
#include "cuda/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const bool gpu_is_built_in = false;

static bool refuse(struct error *error) {
    return fail(error, PERMGEN_FAILED, "this permgen was built without CUDA");
}

enum gpu_opening gpu_open(struct gpu **opened, uint64_t max_blocks, struct error *error) {
    refuse(error);
    return GPU_ABSENT;
}

void gpu_close(struct gpu *gpu) {
}

uint64_t gpu_launch_count(const struct gpu *gpu) {
    return 0;
}

struct gpu_stream *gpu_stream_new(struct gpu *gpu, size_t text_bytes, struct error *error) {
    refuse(error);
    return NULL;
}

void gpu_stream_free(struct gpu_stream *stream) {
}

bool gpu_pin(struct gpu_stream *stream, void *memory, size_t size, struct error *error) {
    return refuse(error);
}

bool gpu_text(struct gpu_stream *stream, const struct chunk *chunk, uint8_t *out,
              struct error *error) {
    return refuse(error);
}

struct gpu_hasher *gpu_hasher_new(struct gpu *gpu, struct error *error) {
    refuse(error);
    return NULL;
}

void gpu_hasher_free(struct gpu_hasher *hasher) {
}

bool gpu_checksums(struct gpu_hasher *hasher, struct chunk *const *chunks, size_t count,
                   struct error *error) {
    return refuse(error);
}
