/* The CUDA back end of a build without CUDA: it cannot be opened, so nothing else is reached. */
#include "cuda/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const bool gpu_is_built_in = false;

static bool refuse(struct error *error) {
    return fail(error, PERMGEN_FAILED, "this permgen was built without CUDA");
}

enum gpu_opening gpu_open(struct gpu **opened, const struct device_span *buffer,
                          uint64_t max_blocks, struct error *error) {
    refuse(error);
    return GPU_ABSENT;
}

void gpu_close(struct gpu *gpu) {
}

bool gpu_check_span(const struct gpu *gpu, struct device_span span, bool *is_its_own,
                    struct error *error) {
    return refuse(error);
}

uint64_t gpu_launch_count(const struct gpu *gpu) {
    return 0;
}

bool gpu_enter(struct gpu *gpu, struct error *error) {
    return refuse(error);
}

void gpu_leave(struct gpu *gpu) {
}

bool gpu_check_callers_stream(const struct gpu *gpu, void *stream, struct error *error) {
    return refuse(error);
}

size_t gpu_free_bytes(const struct gpu *gpu) {
    return 0;
}

void gpu_pin(struct gpu *gpu, void *memory, size_t size) {
}

struct gpu_stream *gpu_stream_new(struct gpu *gpu, struct stream_sizes sizes,
                                  const struct stop *stop, struct error *error) {
    refuse(error);
    return NULL;
}

void gpu_stream_free(struct gpu_stream *stream) {
}

bool gpu_stream_follow(struct gpu_stream *stream, void *callers, struct error *error) {
    return refuse(error);
}

uint64_t gpu_stream_text(const struct gpu_stream *stream) {
    return 0;
}

bool gpu_write_chunk(struct gpu_stream *stream, const struct chunk *chunk, uint64_t address,
                     struct error *error) {
    return refuse(error);
}

bool gpu_write_line(struct gpu_stream *stream, struct node *line, uint64_t *address,
                    struct error *error) {
    return refuse(error);
}

bool gpu_write_bytes(struct gpu_stream *stream, struct bytes bytes, uint64_t address,
                     struct error *error) {
    return refuse(error);
}

bool gpu_launch(struct gpu_stream *stream, struct error *error) {
    return refuse(error);
}

bool gpu_wait(struct gpu_stream *stream, struct error *error) {
    return refuse(error);
}

bool gpu_fetch(struct gpu_stream *stream, uint8_t *out, size_t size, struct error *error) {
    return refuse(error);
}

enum drawing_status gpu_drawing_new(struct gpu_drawing **made, struct gpu_stream *stream,
                                    const struct drawing_rules *rules, struct error *error) {
    refuse(error);
    return DRAWING_FAILED;
}

enum drawing_status gpu_drawing_add_section(struct gpu_drawing *drawing, struct node *root,
                                            uint64_t word, uint64_t lines, struct error *error) {
    refuse(error);
    return DRAWING_FAILED;
}

bool gpu_drawing_add_position(struct gpu_drawing *drawing, uint64_t position, struct error *error) {
    return refuse(error);
}

bool gpu_drawing_finish(struct gpu_drawing *drawing, struct error *error) {
    return refuse(error);
}

void gpu_drawing_free(struct gpu_drawing *drawing) {
}

bool gpu_write_drawn(struct gpu_stream *stream, const struct gpu_drawing *drawing, uint64_t first,
                     uint64_t lines, uint64_t address, size_t *size, struct error *error) {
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
