/* Turns chunks into output. This is where each chunk gets its back end. */
#ifndef RUN_WORKER_H
#define RUN_WORKER_H

#include "cuda/gpu.h"
#include "encode/encoder.h"
#include "job/job.h"
#include "output/output_buffer.h"
#include "plan/catalog.h"
#include "text/enumerator.h"

/* For one thread. Each part is allocated when it is first needed. */
struct worker {
    const struct output_rules *output;
    const struct stop *stop;

    struct enumerator *enumerator;
    struct catalog_reader *catalog_reader; /* for drawn lines */
    struct gpu_run *gpu;                   /* NULL, unless the caller sets it */
    struct gpu_trip trip;

    uint8_t *text; /* what libzstd is to compress, or the GPU has made to be hashed */
    bool text_is_pinned;
    struct encoder encoder;
};

/* Borrows all three. */
void worker_init(struct worker *worker, const struct output_rules *output,
                 struct stamp_cache *stamps, const struct stop *stop);

/* Before the first chunk of each task. */
static inline void worker_begin_task(struct worker *worker) {
    worker->trip.count = 0;
}

/* After the GPU is closed, since it may have pinned the worker's memory. */
void worker_destroy(struct worker *worker);

/* The most memory that a worker takes, apart from its buffer. */
size_t worker_memory(const struct output_rules *output, bool uses_gpu);

/* An empty buffer of output_bound() always has room. */
enum output_status worker_add(struct worker *worker, const struct chunk *chunk,
                              struct output_buffer *buffer, struct error *error);

#endif
