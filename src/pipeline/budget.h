/* Shares --memory and --threads out among a run's parts. */
#ifndef PIPELINE_BUDGET_H
#define PIPELINE_BUDGET_H

#include "job/options.h"
#include "pipeline/queue.h"
#include "pipeline/worker.h"

/* The most chunks that the GPU gets at once: enough frames to fill the largest card. */
enum { HASHER_BATCH_CHUNKS = 16384 };

struct budget {
    struct worker_config config; /* but for its `gpu` and `stamps` */
    struct queue_limits limits;
    unsigned workers;
    unsigned single_frame_threads; /* libzstd's own */
    size_t stamp_cache_bytes;
    bool wants_hasher; /* a GPU could work out the checksums */
};

/* `spent` is memory that is already taken. Too little for one worker is a usage error. */
bool budget_plan(struct budget *budget, const struct options *options, enum format format,
                 size_t spent, struct error *error);

/* As many threads as are wanted, and as fit into `memory` after `fixed`. 0 on failure. */
unsigned budget_threads(const struct options *options, size_t memory, size_t fixed,
                        size_t per_thread, struct error *error);

#endif
