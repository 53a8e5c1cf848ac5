/* Turns chunks into output. This is where each chunk gets its back end and its encoder. */
#ifndef PIPELINE_WORKER_H
#define PIPELINE_WORKER_H

#include "cpu/enumerator.h"
#include "cuda/gpu.h"
#include "encode/libzstd.h"
#include "pipeline/output_buffer.h"
#include "pipeline/stamp_cache.h"

/* What all the workers of a run are to make. */
struct worker_config {
    bool frames; /* or else text */
    bool checksums;
    int level; /* 0: direct encoding, wherever it wins */
    size_t chunk_size;
    struct gpu *gpu; /* if not NULL, it makes all the text that it can */
    struct stamp_cache *stamps;
};

/* For one thread. It takes its memory as it comes to need it. */
struct worker {
    const struct worker_config *config;
    struct enumerator *enumerator;
    struct gpu_stream *stream;
    uint8_t *text;
    bool text_pinned;
    ZSTD_CCtx *compressor;
    struct stamp_user stamps;
    struct direct_encoder direct;
};

void worker_init(struct worker *worker, const struct worker_config *config);

/* On the worker's thread, before the GPU is closed. */
void worker_leave_gpu(struct worker *worker);

/* After the GPU is closed, since it may have pinned the worker's memory. */
void worker_destroy(struct worker *worker);

/* The most memory that a worker takes, apart from its buffer. */
size_t worker_memory(const struct worker_config *config, bool on_gpu);

enum fit { FIT_ADDED, FIT_NO_ROOM, FIT_FAILED };

/* An empty buffer of output_bound() always has room. */
enum fit worker_add(struct worker *worker, const struct chunk *chunk, struct output_buffer *buffer,
                    struct error *error);

#endif
