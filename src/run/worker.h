/* Turns chunks into output. This is where each chunk gets its back end and its encoder. */
#ifndef RUN_WORKER_H
#define RUN_WORKER_H

#include "cpu/enumerator.h"
#include "cuda/gpu.h"
#include "encode/libzstd.h"
#include "run/load.h"
#include "run/shape_cache.h"

/* What all the workers of a run are to make. */
struct orders {
    bool frames; /* or else text */
    bool checksums;
    int level; /* 0: direct encoding, wherever it wins */
    size_t chunk_size;
    struct gpu *gpu; /* if not NULL, it makes all the text that it can */
    struct shape_cache *shapes;
};

/* For one thread. It takes its memory as it comes to need it. */
struct worker {
    const struct orders *orders;
    struct enumerator *enumerator;
    struct gpu_stream *stream;
    uint8_t *text;
    bool text_pinned;
    ZSTD_CCtx *compressor;
    struct shape_user shapes;
    struct direct_encoder direct;
};

void worker_init(struct worker *worker, const struct orders *orders);

/* On the worker's thread, before the GPU is closed. */
void worker_leave_gpu(struct worker *worker);

/* After the GPU is closed, since it may have pinned the worker's memory. */
void worker_destroy(struct worker *worker);

/* The most memory that a worker takes, apart from its load. */
size_t worker_memory(const struct orders *orders, bool on_gpu);

enum fit { FIT_ADDED, FIT_NO_ROOM, FIT_FAILED };

/* An empty load of load_bound() always has room. */
enum fit worker_add(struct worker *worker, const struct chunk *chunk, struct load *load,
                    struct error *error);

#endif
