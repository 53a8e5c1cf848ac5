/* Shares --memory and --threads out among a run's parts. */
#ifndef PIPELINE_BUDGET_H
#define PIPELINE_BUDGET_H

#include "pipeline/gpu_owner.h"

struct budget {
    struct output_rules output; /* the job's, but chunks of text may be smaller */
    struct queue_limits limits;
    struct gpu_rules gpu;
    unsigned workers;
    unsigned single_frame_threads; /* libzstd's own */
    size_t stamp_cache_bytes;
    size_t total_bytes; /* the most that all this takes, for tests to hold it to */
};

/* `taken_bytes` of the job's memory are in use already. Too little for one worker is a usage
 * error. */
bool budget_plan(struct budget *budget, const struct job *job, size_t taken_bytes,
                 struct error *error);

/* As many threads as are wanted, and as fit into the memory after `fixed_bytes`. 0 on failure. */
unsigned budget_threads(const struct resources *resources, size_t fixed_bytes, size_t thread_bytes,
                        struct error *error);

#endif
