/* The CUDA back end: turns chunks into text, or into checksums. Addresses on the device are
 * uint64_t, so that no other stage needs CUDA's headers. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include "core/chunk.h"
#include "tree/node.h"

/* The most host memory that each takes. */
enum {
    GPU_STREAM_BYTES = 2 << 20,  /* without the row walker, which ruled and trimmed pieces need */
    GPU_HASHER_BYTES = 14 << 20, /* with its stream */
};

extern const bool gpu_is_built_in;

/* One card, for one job. Threads may share it. */
struct gpu;

struct device_span {
    uint64_t address;
    size_t size;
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

uint64_t gpu_launch_count(const struct gpu *gpu);

/* Lets the device copy straight into page-aligned memory, which must outlast the gpu. If the system
 * refuses, copies still work, but more slowly. No other thread may be using the memory. */
void gpu_pin(struct gpu *gpu, void *memory, size_t size);

/* A thread must enter before any call below, but for gpu_stream_free() and gpu_drawing_free().
 * Leaving gives it back the context and the capture mode that it had. */
bool gpu_enter(struct gpu *gpu, struct error *error);
void gpu_leave(struct gpu *gpu);

/* Refuses a CUstream of another context, or one that is capturing a graph. */
bool gpu_check_callers_stream(const struct gpu *gpu, void *stream, struct error *error);

/* 0 if it cannot be told. */
size_t gpu_free_bytes(const struct gpu *gpu);

/* ---- Text. Work is queued, and is done in the order given. */

/* For one thread at a time. After a failure it can only be freed. */
struct gpu_stream;

/* What a stream takes of the device's memory. */
struct stream_sizes {
    size_t text_bytes;  /* for text on its way to the host */
    size_t arena_bytes; /* for what pieces of one shape share; at least least_arena_bytes() */
};

static inline size_t least_arena_bytes(size_t chunk_size) {
    return 4 * chunk_text_bound(chunk_size);
}

/* NULL on failure. */
struct gpu_stream *gpu_stream_new(struct gpu *gpu, struct stream_sizes sizes,
                                  const struct stop *stop, struct error *error);

/* Waits for what was launched. Accepts NULL. */
void gpu_stream_free(struct gpu_stream *stream);

/* Has later work done on a CUstream of the caller's, which has been checked. Nothing may be queued.
 */
bool gpu_stream_follow(struct gpu_stream *stream, void *callers, struct error *error);

/* The address of its `text_bytes`. */
uint64_t gpu_stream_text(const struct gpu_stream *stream);

/* The chunk must have pieces, and no sampled ones. It may be freed at once. */
bool gpu_write_chunk(struct gpu_stream *stream, const struct chunk *chunk, uint64_t address,
                     struct error *error);

/* Writes the whole line that the node is at, and moves `address` past it. The node is unchanged. */
bool gpu_write_line(struct gpu_stream *stream, struct node *line, uint64_t *address,
                    struct error *error);

bool gpu_write_bytes(struct gpu_stream *stream, struct bytes bytes, uint64_t address,
                     struct error *error);

/* Launches all that is queued, and does not wait. */
bool gpu_launch(struct gpu_stream *stream, struct error *error);

/* Launches all that is queued, and waits for it. */
bool gpu_wait(struct gpu_stream *stream, struct error *error);

/* As gpu_wait(), and copies the first `size` bytes of the stream's text to `out`. */
bool gpu_fetch(struct gpu_stream *stream, uint8_t *out, size_t size, struct error *error);

/* ---- Lines that are found one by one: a shuffle's or a sample's */

/* A job's sections, on the device. Once it is finished, streams may share it. */
struct gpu_drawing;

enum drawing_status {
    DRAWING_OK,
    DRAWING_TOO_LARGE, /* for the kernels' tables, or for the card */
    DRAWING_FAILED,
};

enum { SHUFFLE_KEYS = 8 };

struct drawing_rules {
    uint64_t sections, lines; /* the whole job's */
    size_t line_bytes;        /* 0 if the lines may differ in width */
    size_t widest_line;
    uint64_t sampled_lines; /* 0 for a shuffle, which has the next three, as in plan/shuffle.h */
    const uint64_t *key;
    unsigned low_bits, high_bits;
};

/* It is filled through the stream, and must be freed whatever the status. */
enum drawing_status gpu_drawing_new(struct gpu_drawing **made, struct gpu_stream *stream,
                                    const struct drawing_rules *rules, struct error *error);

/* For each section in turn, with its node at the root. `word` is its word's number, since a word's
 * sections can share a unit table. */
enum drawing_status gpu_drawing_add_section(struct gpu_drawing *drawing, struct node *root,
                                            uint64_t word, uint64_t lines, struct error *error);

/* For each line of a sample in turn. */
bool gpu_drawing_add_position(struct gpu_drawing *drawing, uint64_t position, struct error *error);

/* Waits until the device has it all. */
bool gpu_drawing_finish(struct gpu_drawing *drawing, struct error *error);

/* After the streams that have used it. Accepts NULL. */
void gpu_drawing_free(struct gpu_drawing *drawing);

/* Writes `lines` from number `first` of the whole shuffle, or of the sample, and sets `size`. If
 * they may differ in width, it has to wait for that. */
bool gpu_write_drawn(struct gpu_stream *stream, const struct gpu_drawing *drawing, uint64_t first,
                     uint64_t lines, uint64_t address, size_t *size, struct error *error);

/* ---- Checksums */

struct gpu_hasher;

/* For one thread. NULL on failure. */
struct gpu_hasher *gpu_hasher_new(struct gpu *gpu, struct error *error);

/* Before the thread leaves. Accepts NULL. */
void gpu_hasher_free(struct gpu_hasher *hasher);

/* Sets the checksums of chunks that have only whole pieces. It takes thousands at once to keep the
 * device busy. */
bool gpu_checksums(struct gpu_hasher *hasher, struct chunk *const *chunks, size_t count,
                   struct error *error);

#endif
