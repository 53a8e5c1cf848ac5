#include "pipeline/budget.h"

#include "os/system.h"

enum {
    MOST_THREADS = 1024,
    SPARE_BUFFERS = 2, /* one being written, and one for a worker that has got ahead */
    /* Text that the CPU makes is best written while it is still in a cache. Smaller chunks than
     * this have many workers spend their time waking each other. */
    CPU_TEXT_CHUNK_BYTES = 3 << 20,
};

unsigned budget_threads(const struct options *options, size_t memory, size_t fixed,
                        size_t per_thread, struct error *error) {
    if (memory < fixed + per_thread)
        return fail_usage(error, "--memory: too little for one thread, which needs %zuM here",
                          (fixed + per_thread + options->memory - memory) / MIB + 1);
    const uint64_t wanted = options->threads ? options->threads : usable_cores();
    return (unsigned)MIN(MIN(wanted, MOST_THREADS), (memory - fixed) / per_thread);
}

static struct worker_config config_for(const struct options *options, enum format format) {
    struct worker_config config = {
        .frames = format == FORMAT_ZSTD && !options->single_frame,
        .checksums = !options->no_check,
        .level = (int)options->level,
        .chunk_size = options->chunk_size,
    };
    if (!config.frames && options->backend != BACKEND_CUDA)
        config.chunk_size = MIN(config.chunk_size, CPU_TEXT_CHUNK_BYTES);
    return config;
}

bool budget_plan(struct budget *budget, const struct options *options, enum format format,
                 size_t spent, struct error *error) {
    const struct worker_config config = config_for(options, format);
    const bool is_direct = config.frames && !config.level;
    const size_t buffer_bytes =
        ROUND_UP(output_bound(chunk_text_bound(config.chunk_size)), 64 * KIB);
    const size_t plan_bytes = chunk_plan_limit(config.chunk_size);
    const size_t memory = options->memory - spent;

    size_t fixed = SPARE_BUFFERS * buffer_bytes + 2 * plan_bytes;
    size_t per_thread = worker_memory(&config, options->backend == BACKEND_CUDA) + buffer_bytes;
    if (options->single_frame) {
        const size_t stream = libzstd_single_frame_memory(libzstd_level(config.level));
        fixed += per_thread + stream;
        per_thread = stream;
    }
    /* The queue of plans and the cache of stamps get a twelfth each, of what one thread leaves. */
    const size_t share = memory > fixed + per_thread ? (memory - fixed - per_thread) / 12 : 0;
    const unsigned threads =
        budget_threads(options, memory, fixed + (is_direct ? 2 : 1) * share, per_thread, error);

    *budget = (struct budget){
        .config = config,
        .workers = options->single_frame ? 1 : threads,
        .single_frame_threads = threads,
        .stamp_cache_bytes = share,
        .wants_hasher = is_direct && config.checksums && options->backend != BACKEND_CPU,
    };
    budget->limits = (struct queue_limits){
        .buffers = budget->workers + SPARE_BUFFERS,
        .buffer_capacity = buffer_bytes,
        .chunks = budget->wants_hasher ? 3 * (size_t)HASHER_BATCH_CHUNKS
                                       : 2 * (size_t)BUFFER_MAX_CHUNKS * (budget->workers + 1),
        .plan_bytes = plan_bytes + share,
        .needs_checksums = config.checksums,
    };
    return threads != 0;
}
