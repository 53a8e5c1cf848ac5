#include "pipeline/gpu_owner.h"

/* For each worker, the work that repays starting and stopping CUDA. A line of a
 * shuffle takes longer if its section has to be sought, and longer still if finding it takes
 * counting. */
#define PAYING_TEXT_TO_HASH ((uint64_t)2 << 30)
enum {
    PAYING_SHUFFLED_LINES = 4000000,
    PAYING_SOUGHT_LINES = 700000,
    PAYING_COUNTED_LINES = 400000
};

static bool is_required(const struct gpu_owner *owner) {
    return owner->rules.policy == GPU_REQUIRED;
}

static enum gpu_opening open_gpu(struct gpu_owner *owner, const struct stop *stop,
                                 struct error *error) {
    const enum gpu_opening opening = gpu_open(&owner->gpu, NULL, owner->rules.max_blocks, error);
    stream_pool_init(&owner->streams, owner->gpu, owner->rules.chunk_size, stop);
    return opening;
}

static bool start_making_text(struct gpu_owner *owner, struct error *error) {
    if (!selection_is_drawn(owner->selection)) {
        owner->makes_text = true;
        return true;
    }
    struct gpu_stream *stream = stream_pool_borrow(&owner->streams, error);
    if (!stream)
        return false;
    const bool made = drawing_make(&owner->drawing, owner->selection, owner->catalog, stream,
                                   owner->streams.stop, error);
    stream_pool_return(&owner->streams, stream, !made);
    /* Without tables, workers find the lines for a kernel to spell. That saves no time, so only a
     * GPU that is required goes on. */
    owner->makes_text = made && (!owner->drawing.why_not ||
                                 (is_required(owner) && catalog_suits_gpu(owner->catalog)));
    return made;
}

bool gpu_owner_start(struct gpu_owner *owner, const struct stop *stop, struct error *error) {
    return !is_required(owner) ||
           (open_gpu(owner, stop, error) == GPU_OPENED && start_making_text(owner, error));
}

void gpu_owner_stop(struct gpu_owner *owner) {
    if (!owner->gpu)
        return;
    owner->launches = gpu_launch_count(owner->gpu);
    stream_pool_destroy(&owner->streams);
    gpu_drawing_free(owner->drawing.on_gpu);
    gpu_close(owner->gpu);
    owner->gpu = NULL;
}

bool gpu_owner_give_up(struct gpu_owner *owner, struct error *error) {
    if (is_required(owner))
        return false;
    owner->makes_text = false;
    if (error->status != PERMGEN_CANCELLED)
        stop_for_failure(&owner->stop, error);
    error_clear(error);
    return true;
}

/* ---- The GPU's thread */

static bool shuffle_pays(const struct gpu_owner *owner) {
    const struct catalog *catalog = owner->catalog;
    const uint64_t lines_a_worker = catalog->needs_counting ? PAYING_COUNTED_LINES
                                    : catalog->sections > 1 ? PAYING_SOUGHT_LINES
                                                            : PAYING_SHUFFLED_LINES;
    return gpu_is_built_in && owner->rules.policy == GPU_IF_IT_PAYS &&
           !why_not_drawing(owner->selection, catalog) &&
           big_clamp(&owner->selection->range.lines) >= lines_a_worker * owner->rules.workers;
}

bool gpu_owner_wants_thread(const struct gpu_owner *owner, uint64_t text_to_hash) {
    if (selection_is_drawn(owner->selection))
        return owner->selection->shuffled && shuffle_pays(owner);
    return owner->rules.may_hash &&
           (is_required(owner) || text_to_hash >= PAYING_TEXT_TO_HASH * owner->rules.workers);
}

/* A GPU that is required gets every chunk. Otherwise the workers go on until it is ready. */
void gpu_owner_prepare_thread(const struct gpu_owner *owner, struct work_queue *queue) {
    if (is_required(owner))
        queue_set_hasher(queue, true);
}

static bool hash_batches(struct gpu_owner *owner, struct gpu_hasher *hasher,
                         struct work_queue *queue, struct error *error) {
    struct chunk **batch = owner->batch;
    for (size_t count; (count = queue_take_to_hash(queue, batch, HASHER_BATCH_CHUNKS));) {
        size_t wanted = 0; /* workers and libzstd see to the others */
        for (size_t i = 0; i < count; i++)
            if (gpu_could_hash_chunk(batch[i]))
                batch[wanted++] = batch[i];
        if (!gpu_checksums(hasher, batch, wanted, error))
            return false;
        queue_hashed(queue, count);
    }
    return true;
}

static bool hash_all(struct gpu_owner *owner, struct work_queue *queue, struct error *error) {
    if (!gpu_enter(owner->gpu, error))
        return false;
    struct gpu_hasher *hasher = gpu_hasher_new(owner->gpu, error);
    if (hasher && !is_required(owner))
        queue_set_hasher(queue, true);
    const bool hashed = hasher && hash_batches(owner, hasher, queue, error);
    if (hasher && !hashed && !is_required(owner))
        queue_set_hasher(queue, false);
    gpu_hasher_free(hasher);
    gpu_leave(owner->gpu);
    return hashed;
}

bool gpu_owner_work(struct gpu_owner *owner, struct work_queue *queue, struct error *error) {
    if (is_required(owner))
        return hash_all(owner, queue, error);
    const enum gpu_opening opening = open_gpu(owner, &owner->stop, error);
    if (opening == GPU_ABSENT) /* most machines have none, so that deserves no note */
        return true;
    const bool is_shuffle = owner->selection->shuffled;
    if (opening != GPU_OPENED ||
        !(is_shuffle ? start_making_text(owner, error) : hash_all(owner, queue, error)))
        gpu_owner_give_up(owner, error);
    if (!is_shuffle) /* closing is slow, so do it while the writer is still busy */
        gpu_owner_stop(owner);
    return true;
}

void gpu_owner_report(const struct gpu_owner *owner, struct caller *caller) {
    const bool was_used = is_required(owner) || (owner->launches && !owner->drawing.why_not);
    caller_set_figure(caller, PERMGEN_LAUNCHES, owner->launches);
    caller_set_text_figure(caller, PERMGEN_BACKEND, was_used ? "cuda" : "cpu");
    if (owner->drawing.why_not && !owner->makes_text)
        caller_set_text_figure(caller, PERMGEN_WHY_CPU, owner->drawing.why_not);
    if (owner->stop.has_failed)
        caller_note(caller, false, "%s; went on with the CPU", owner->stop.failure.message);
}
