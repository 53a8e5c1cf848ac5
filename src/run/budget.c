#include "run/budget.h"

#include "run/system.h"

enum {
    MOST_THREADS = 1024,
    SPARE_LOADS = 2, /* one being written, and one for a worker that has got ahead */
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

static struct orders orders_for(const struct options *options, enum format format) {
    struct orders orders = {
        .frames = format == FORMAT_ZSTD && !options->single_frame,
        .checksums = !options->no_check,
        .level = (int)options->level,
        .chunk_size = options->chunk_size,
    };
    if (!orders.frames && options->backend != BACKEND_CUDA)
        orders.chunk_size = MIN(orders.chunk_size, CPU_TEXT_CHUNK_BYTES);
    return orders;
}

bool budget_plan(struct budget *budget, const struct options *options, enum format format,
                 size_t spent, struct error *error) {
    const struct orders orders = orders_for(options, format);
    const bool is_direct = orders.frames && !orders.level;
    const size_t load_bytes = ROUND_UP(load_bound(chunk_text_bound(orders.chunk_size)), 64 * KIB);
    const size_t plan_bytes = chunk_plan_limit(orders.chunk_size);
    const size_t memory = options->memory - spent;

    size_t fixed = SPARE_LOADS * load_bytes + 2 * plan_bytes;
    size_t per_thread = worker_memory(&orders, options->backend == BACKEND_CUDA) + load_bytes;
    if (options->single_frame) {
        const size_t stream = libzstd_single_frame_memory(libzstd_level(orders.level));
        fixed += per_thread + stream;
        per_thread = stream;
    }
    /* The queue of plans and the cache of shapes get a twelfth each, of what one thread leaves. */
    const size_t share = memory > fixed + per_thread ? (memory - fixed - per_thread) / 12 : 0;
    const unsigned threads =
        budget_threads(options, memory, fixed + (is_direct ? 2 : 1) * share, per_thread, error);

    *budget = (struct budget){
        .orders = orders,
        .workers = options->single_frame ? 1 : threads,
        .single_frame_threads = threads,
        .shape_cache_bytes = share,
        .wants_summer = is_direct && orders.checksums && options->backend != BACKEND_CPU,
    };
    budget->limits = (struct conveyor_limits){
        .loads = budget->workers + SPARE_LOADS,
        .load_capacity = load_bytes,
        .chunks = budget->wants_summer ? 3 * (size_t)SUMMER_BATCH_CHUNKS
                                       : 2 * (size_t)LOAD_MAX_CHUNKS * (budget->workers + 1),
        .plan_bytes = plan_bytes + share,
        .needs_checksums = orders.checksums,
    };
    return threads != 0;
}
