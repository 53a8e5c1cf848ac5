/* All that the rest of permgen knows of a GPU. A build without CUDA has absent.c in its place. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include "core/chunk.h"
#include "plan/selection.h"

extern const bool gpu_is_built_in;

/* The most host memory that each takes. */
enum {
    GPU_STREAM_BYTES = 2 << 20,  /* without the row walker, which spans and ruled pieces need */
    GPU_HASHER_BYTES = 14 << 20, /* with its stream */
};

/* ---- A write's GPU
 *
 *                  opened                    used for                   if it fails
 *     required     before the output file    text and checksums         the write fails
 *     otherwise    while the CPU works       checksums, or a shuffle    the CPU goes on
 *
 * A thread of its own does the opening in the second case, and the hashing in both. */

struct gpu_run;

struct gpu_rules {
    bool is_required;
    uint64_t max_blocks;
    size_t chunk_size;
    unsigned workers; /* that the GPU has to beat */
    bool may_hash;    /* the write has checksums for it, and memory for a hasher */
};

/* Borrows the selection and the stop. For a GPU that is not required, the stop must be its own,
 * since a failure is left there. Unless `*run` is NULL, call gpu_run_end(), whatever happens. */
bool gpu_run_new(struct gpu_run **run, const struct gpu_rules *rules,
                 const struct selection *selection, struct stop *stop, struct error *error);

struct gpu_report {
    bool was_used;
    uint64_t launches;
    const char *why_not; /* NULL, unless it was opened and then left the lines to the CPU */
};

/* No other thread may be using it. Unpins all that was pinned. */
struct gpu_report gpu_run_end(struct gpu_run *run);

enum gpu_outcome {
    GPU_DONE,
    GPU_DECLINED, /* the CPU is to do this, and all such work after it */
    GPU_FAILED,
};

/* The planner shows it each chunk, until the GPU's thread is worth starting. */
bool gpu_wants_thread(struct gpu_run *run, const struct chunk *chunk);

/* The GPU's thread starts here. GPU_DONE means that it is to hash. */
enum gpu_outcome gpu_prepare(struct gpu_run *run, struct error *error);

/* The most chunks to hash at once: enough frames to fill the largest card. */
enum { GPU_HASH_CHUNKS = 16384 };

/* Sets the checksums of the chunks that are likely to become direct frames, and may reorder the
 * list. While it gives GPU_DONE, the last call must have a `count` of 0, which frees the hasher. */
enum gpu_outcome gpu_hash(struct gpu_run *run, struct chunk **chunks, size_t count,
                          struct error *error);

/* Memory that text goes into, from `used` on. It is page-aligned, and outlasts the run. */
struct text_buffer {
    uint8_t *data;
    size_t used, capacity;
    bool *is_pinned;
};

/* Small chunks travel together: one trip to the GPU also brings the text of those that follow by
 * `next`. It starts as zeros, and must be emptied when its chunks are freed or its text changed. */
struct gpu_trip {
    size_t count;
    struct {
        const struct chunk *chunk;
        struct bytes text;
    } of[64];
};

/* For any thread. The text may be further on in the buffer, if an earlier trip has brought it. */
enum gpu_outcome gpu_make_text(struct gpu_run *run, struct gpu_trip *trip,
                               const struct chunk *chunk, struct text_buffer buffer,
                               struct bytes *text, struct error *error);

/* ---- A cursor's reads into the caller's memory on a GPU */

struct cursor;
struct gpu_reader;

struct device_span {
    uint64_t address;
    size_t size;
};

struct device_read {
    struct device_span buffer;
    void *stream; /* the caller's CUstream */
    bool whole_lines;
    uint64_t max_blocks;
};

/* As cursor_read(), for a cursor with a catalog. `reader` starts as NULL, and is kept from one read
 * to the next. On failure the cursor does not move, and `size` is 0. */
bool gpu_read(struct gpu_reader **reader, struct cursor *cursor, const struct device_read *read,
              size_t *size, struct error *error);
/* Waits for the work that it has queued. Accepts NULL. */
void gpu_reader_free(struct gpu_reader *reader);

#endif
