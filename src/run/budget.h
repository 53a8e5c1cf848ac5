/* Shares --memory and --threads out among a run's parts. */
#ifndef RUN_BUDGET_H
#define RUN_BUDGET_H

#include "cuda/gpu.h"
#include "job/job.h"
#include "run/queue.h"

struct budget {
    struct output_rules output; /* the job's, but chunks of text may be smaller */
    struct queue_limits limits;
    bool may_use_gpu;
    struct gpu_rules gpu;
    unsigned workers;
    unsigned single_frame_threads; /* libzstd's own */
    size_t stamp_cache_bytes;
    size_t total_bytes; /* the most that all this takes, for tests to hold it to */
};

/* Of the job's memory: what is in use already, and what each worker needs beyond the usual. */
struct held_memory {
    size_t bytes, bytes_a_worker;
    bool is_drawn; /* so the workers get no pieces */
};

/* Too little for one worker is a usage error. */
bool budget_plan(struct budget *budget, const struct job *job, struct held_memory held,
                 struct error *error);

/* As many threads as are wanted, and as fit into the memory after `fixed_bytes`. 0 on failure. */
unsigned budget_threads(const struct resources *resources, size_t fixed_bytes, size_t thread_bytes,
                        struct error *error);

#endif
