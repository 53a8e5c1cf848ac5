#include "run/budget.h"

#include "core/system.h"
#include "run/worker.h"
#include "text/tail_text.h"
#include "tree/chain_sums.h"
#include "tree/groups.h"
#include "tree/pieces.h"

enum {
    MOST_THREADS = 1024,
    SPARE_BUFFERS = 2, /* one being written, and one for a worker that has got ahead */
    /* Text that the CPU makes is best written while it is still in a cache. Smaller chunks than
     * this have many workers spend their time waking each other. */
    CPU_TEXT_CHUNK_BYTES = 3 << 20,
    /* The queue of plans and the cache of stamps each get 1/14 of the memory that is left after one
     * worker. With the default memory, the rest is then enough for 16 workers. */
    SPARE_MEMORY_PARTS = 14,
};

static bool refuse_memory(size_t needed_bytes, struct error *error) {
    return fail_usage(error, "--memory: too little for one thread, which needs %zuM here",
                      needed_bytes / MIB + 1);
}

unsigned budget_threads(const struct resources *resources, size_t fixed_bytes, size_t thread_bytes,
                        struct error *error) {
    if (resources->memory < fixed_bytes + thread_bytes)
        return refuse_memory(fixed_bytes + thread_bytes, error);
    const uint64_t wanted = resources->threads ? resources->threads : usable_cores();
    return (unsigned)MIN(MIN(wanted, MOST_THREADS),
                         (resources->memory - fixed_bytes) / thread_bytes);
}

static bool gpu_could_hash(const struct job *job) {
    return gpu_is_built_in && job->resources.gpu_policy != GPU_NEVER && job->output.allows_direct &&
           job->output.has_checksums;
}

/* What a node takes for the stock of a large pool. */
static size_t pool_stock_bytes(const struct job *job) {
    return job->pool ? job->pool->word.kinds * sizeof(struct kind) : 0;
}

static size_t pool_bytes(const struct job *job) {
    const struct pool *pool = job->pool ? &job->pool->pool : NULL;
    return pool ? pool_memory(pool) + groups_memory(pool->spellings) + pool_stock_bytes(job) : 0;
}

/* The enumerator, the direct encoder and a GPU's stream each walk spans and ruled pieces by
 * themselves. */
static size_t ruled_worker_bytes(const struct job *job) {
    const size_t readers =
        1U + job->output.allows_direct + (job->resources.gpu_policy == GPU_REQUIRED);
    const size_t order_bytes =
        job->lines.order == ANY_ORDER ? 0 : readers * CHAIN_MARK_BYTES + TAIL_TABLES_BYTES;
    return job_may_have_rules(job)
               ? readers * (PIECE_READER_BYTES + pool_stock_bytes(job)) + order_bytes
               : 0;
}

bool budget_plan(struct budget *budget, const struct job *job, struct held_memory held,
                 struct error *error) {
    const struct resources *resources = &job->resources;
    const bool gpu_makes_text = resources->gpu_policy == GPU_REQUIRED;
    struct output_rules output = job->output;
    output.allows_direct &= !held.is_drawn;
    if (output.form != FORM_FRAMES && !gpu_makes_text)
        output.chunk_size = MIN(output.chunk_size, CPU_TEXT_CHUNK_BYTES);

    /* What one thread cannot do without. The planner has a draft of a plan, and the queue one. */
    const size_t buffer_bytes =
        ROUND_UP(output_bound(chunk_text_bound(output.chunk_size)), 64 * KIB);
    const size_t plan_bytes = chunk_plan_limit(output.chunk_size);
    size_t fixed_bytes =
        held.bytes + pool_bytes(job) + SPARE_BUFFERS * buffer_bytes + 2 * plan_bytes;
    size_t thread_bytes = worker_memory(&output, gpu_makes_text) +
                          (held.is_drawn ? 0 : ruled_worker_bytes(job)) + held.bytes_a_worker +
                          buffer_bytes;
    if (output.form == FORM_SINGLE_FRAME) { /* one worker, and the threads are libzstd's */
        fixed_bytes += thread_bytes + libzstd_single_frame_memory(output.level);
        thread_bytes = libzstd_single_frame_memory(output.level);
    }

    /* Counting's share grows with the memory, so the least that will do grows too. */
    if (job_may_have_rules(job)) {
        const size_t least =
            (fixed_bytes + thread_bytes) / (COUNTING_MEMORY_PARTS - 1) * COUNTING_MEMORY_PARTS;
        fixed_bytes += job->lines.counting_bytes;
        if (resources->memory < fixed_bytes + thread_bytes)
            return refuse_memory(least, error);
    }

    /* What is worth having if there is room for it. A GPU that is required hashes even so. */
    const size_t spare = resources->memory - MIN(fixed_bytes + thread_bytes, resources->memory);
    const bool may_hash = gpu_could_hash(job) && (gpu_makes_text || spare >= GPU_HASHER_BYTES);
    const size_t hasher_bytes = may_hash ? MIN(GPU_HASHER_BYTES, spare) : 0;
    const size_t part = (spare - hasher_bytes) / SPARE_MEMORY_PARTS;
    size_t stamp_cache_bytes = output.allows_direct ? part : 0;
    fixed_bytes += hasher_bytes + part + stamp_cache_bytes;

    unsigned threads = budget_threads(resources, fixed_bytes, thread_bytes, error);
    /* A slow level's slices mean fewer threads, but never none: the one thread's output buffers,
     * which are sized for text that does not compress, stay mostly untouched. */
    if (threads && output.form == FORM_FRAMES) {
        thread_bytes += libzstd_slice_memory(output.level, output.chunk_size);
        threads = (unsigned)MIN(threads, MAX((resources->memory - fixed_bytes) / thread_bytes, 1));
    }
    const unsigned workers = output.form == FORM_SINGLE_FRAME ? 1 : threads;
    /* Ragged lines have many shapes, which come again far apart. So stamps get what is left too. */
    if (threads && output.allows_direct) {
        const size_t left =
            MIN(resources->memory - fixed_bytes - threads * thread_bytes, resources->memory / 4);
        stamp_cache_bytes += left;
        fixed_bytes += left;
    }
    *budget = (struct budget){
        .output = output,
        .limits = {.buffers = workers + SPARE_BUFFERS,
                   .buffer_capacity = buffer_bytes,
                   .chunks = may_hash ? 3 * (size_t)GPU_HASH_CHUNKS
                                      : 2 * (size_t)BUFFER_MAX_CHUNKS * (workers + 1),
                   .plan_bytes = plan_bytes + part,
                   .needs_checksums = output.has_checksums},
        .may_use_gpu = resources->gpu_policy != GPU_NEVER,
        .gpu = {gpu_makes_text, resources->max_blocks, output.chunk_size, workers, may_hash},
        .workers = workers,
        .single_frame_threads = threads,
        .stamp_cache_bytes = stamp_cache_bytes,
        .total_bytes = fixed_bytes + threads * thread_bytes,
    };
    return threads != 0;
}
