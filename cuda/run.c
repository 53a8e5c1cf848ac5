/* A write's GPU: when it is opened, what it is given, and what follows if it fails. */
#include "cuda/hasher.h"
#include "cuda/trips.h"
#include "plan/catalog.h"

#include <stdlib.h>

/* For each worker, the work that repays starting and stopping CUDA. A line of a shuffle takes
 * longer if its section has to be sought, and longer still if finding it takes counting. */
#define PAYING_TEXT_TO_HASH ((uint64_t)2 << 30)
enum {
    PAYING_SHUFFLED_LINES = 4000000,
    PAYING_SOUGHT_LINES = 700000,
    PAYING_COUNTED_LINES = 400000
};

struct gpu_run {
    struct gpu_rules rules;
    const struct selection *selection;
    struct stop *stop;
    uint64_t text_to_hash; /* planned so far; for the planner's thread alone */

    atomic_bool makes_text; /* once it is set, workers may use the next three */
    struct gpu *gpu;        /* NULL unless it is open */
    struct stream_pool streams;
    struct drawing drawing;
    struct gpu_hasher *hasher; /* for the GPU's thread, which has entered the gpu while it exists */
    uint64_t launches;         /* counted when it is closed */
};

/* ---- Opening and closing */

static enum gpu_opening open_gpu(struct gpu_run *run, struct error *error) {
    const enum gpu_opening opening = gpu_open(&run->gpu, NULL, run->rules.max_blocks, error);
    stream_pool_init(&run->streams, run->gpu, run->rules.chunk_size, run->stop);
    return opening;
}

static void close_gpu(struct gpu_run *run) {
    if (!run->gpu)
        return;
    run->launches = run->gpu->launches;
    stream_pool_destroy(&run->streams);
    drawing_free(&run->drawing);
    gpu_close(run->gpu);
    run->gpu = NULL;
}

static bool start_making_text(struct gpu_run *run, struct error *error) {
    if (selection_is_drawn(run->selection)) {
        struct gpu_stream *stream = stream_pool_borrow(&run->streams, error);
        const bool made = stream && drawing_make(&run->drawing, run->selection, stream, error);
        if (stream)
            stream_pool_return(&run->streams, stream, !made);
        if (!made)
            return false;
    }
    run->makes_text = !run->drawing.why_not;
    return true;
}

bool gpu_run_new(struct gpu_run **made, const struct gpu_rules *rules,
                 const struct selection *selection, struct stop *stop, struct error *error) {
    struct gpu_run *run = *made = malloc(sizeof *run);
    if (!run)
        return fail_memory(error);
    *run = (struct gpu_run){*rules, selection, .stop = stop};
    return !rules->is_required ||
           (open_gpu(run, error) == GPU_OPENED && start_making_text(run, error));
}

struct gpu_report gpu_run_end(struct gpu_run *run) {
    close_gpu(run);
    const char *why_not = run->drawing.why_not;
    const struct gpu_report report = {run->rules.is_required || (run->launches && !why_not),
                                      run->launches, why_not};
    free(run);
    return report;
}

/* After any failure on the GPU. If the CPU is to go on, the error moves to the stop. */
static enum gpu_outcome give_up(struct gpu_run *run, struct error *error) {
    if (run->rules.is_required)
        return GPU_FAILED;
    run->makes_text = false;
    if (error->status != PERMGEN_CANCELLED)
        stop_for_failure(run->stop, error);
    error_clear(error);
    return GPU_DECLINED;
}

/* ---- The GPU's thread */

/* Workers and libzstd see to the other chunks' checksums. */
static bool suits_hasher(const struct chunk *chunk) {
    return !chunk->has_spans && chunk_has_large_pieces(chunk);
}

static bool shuffle_pays(const struct gpu_run *run) {
    const struct catalog *catalog = run->selection->catalog;
    const uint64_t lines_a_worker = catalog->needs_counting ? PAYING_COUNTED_LINES
                                    : catalog->sections > 1 ? PAYING_SOUGHT_LINES
                                                            : PAYING_SHUFFLED_LINES;
    return !why_not_drawing(run->selection) &&
           big_clamp(&run->selection->range.lines) >= lines_a_worker * run->rules.workers;
}

bool gpu_wants_thread(struct gpu_run *run, const struct chunk *chunk) {
    if (chunk->is_drawn)
        return !run->rules.is_required && run->selection->is_shuffled && shuffle_pays(run);
    run->text_to_hash += suits_hasher(chunk) ? chunk->text_bytes : 0;
    return run->rules.may_hash && (run->rules.is_required ||
                                   run->text_to_hash >= PAYING_TEXT_TO_HASH * run->rules.workers);
}

static bool start_hashing(struct gpu_run *run, struct error *error) {
    if (!gpu_enter(run->gpu, error))
        return false;
    run->hasher = gpu_hasher_new(run->gpu, error);
    if (!run->hasher)
        gpu_leave(run->gpu);
    return run->hasher != NULL;
}

enum gpu_outcome gpu_prepare(struct gpu_run *run, struct error *error) {
    const enum gpu_opening opening = run->gpu ? GPU_OPENED : open_gpu(run, error);
    if (opening == GPU_ABSENT) /* most machines have none, so that deserves no note */
        return GPU_DECLINED;
    const bool is_shuffle = run->selection->is_shuffled;
    if (opening != GPU_OPENED || !(is_shuffle ? start_making_text : start_hashing)(run, error))
        return give_up(run, error);
    return is_shuffle ? GPU_DECLINED : GPU_DONE;
}

enum gpu_outcome gpu_hash(struct gpu_run *run, struct chunk **chunks, size_t count,
                          struct error *error) {
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++)
        if (suits_hasher(chunks[i]))
            chunks[wanted++] = chunks[i];
    const bool hashed = gpu_checksums(run->hasher, chunks, wanted, error);
    if (hashed && count)
        return GPU_DONE;
    gpu_hasher_free(run->hasher);
    gpu_leave(run->gpu);
    if (!run->rules.is_required) /* closing is slow, so do it while the writer is still busy */
        close_gpu(run);
    return hashed ? GPU_DONE : give_up(run, error);
}

/* ---- Workers */

enum gpu_outcome gpu_make_text(struct gpu_run *run, struct gpu_trip *trip,
                               const struct chunk *chunk, struct text_buffer buffer,
                               struct bytes *text, struct error *error) {
    if (!run->makes_text)
        return GPU_DECLINED;
    size_t index = 0;
    while (index < trip->count && trip->of[index].chunk != chunk)
        index++;
    const bool is_there = index < trip->count;
    if (!is_there && !make_trip(trip, &run->streams, &run->drawing, chunk, buffer, error))
        return give_up(run, error);
    *text = trip->of[is_there ? index : 0].text;
    return GPU_DONE;
}
