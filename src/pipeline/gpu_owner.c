#include "pipeline/gpu_owner.h"

static enum gpu_opening open_gpu(struct gpu_owner *owner, struct error *error) {
    const enum gpu_opening opening = gpu_open(&owner->gpu, owner->rules.max_blocks, error);
    owner->is_open = opening == GPU_OPENED;
    return opening;
}

bool gpu_owner_start(struct gpu_owner *owner, struct gpu_rules rules, struct error *error) {
    owner->rules = rules;
    return rules.policy != GPU_REQUIRED || open_gpu(owner, error) == GPU_OPENED;
}

void gpu_owner_stop(struct gpu_owner *owner) {
    if (!owner->is_open)
        return;
    owner->launches = gpu_launch_count(owner->gpu);
    gpu_close(owner->gpu);
    owner->is_open = false;
}

bool gpu_owner_wants_hasher(const struct gpu_owner *owner, uint64_t text_bytes) {
    const struct gpu_rules *rules = &owner->rules;
    return rules->may_hash &&
           (rules->policy == GPU_REQUIRED || text_bytes >= rules->paying_text_bytes);
}

/* A GPU that is required gets every chunk. Otherwise the workers go on until it is ready. */
void gpu_owner_prepare_hasher(const struct gpu_owner *owner, struct work_queue *queue) {
    if (owner->rules.policy == GPU_REQUIRED)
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
    struct gpu_hasher *hasher = gpu_hasher_new(owner->gpu, error);
    const bool hashed = hasher && hash_batches(owner, hasher, queue, error);
    gpu_hasher_free(hasher);
    return hashed;
}

static void hash_while_it_works(struct gpu_owner *owner, struct work_queue *queue) {
    const enum gpu_opening opening = open_gpu(owner, &owner->failure);
    if (opening == GPU_ABSENT)
        error_clear(&owner->failure); /* most machines have none, so that deserves no note */
    if (opening != GPU_OPENED)
        return;
    struct gpu_hasher *hasher = gpu_hasher_new(owner->gpu, &owner->failure);
    if (hasher) {
        queue_set_hasher(queue, true);
        if (!hash_batches(owner, hasher, queue, &owner->failure))
            queue_set_hasher(queue, false);
    }
    gpu_hasher_free(hasher);
    gpu_owner_stop(owner); /* closing is slow, so do it while the writer is still busy */
}

bool gpu_owner_hash(struct gpu_owner *owner, struct work_queue *queue, struct error *error) {
    if (owner->rules.policy == GPU_REQUIRED)
        return hash_all(owner, queue, error);
    hash_while_it_works(owner, queue);
    return true;
}

void gpu_owner_report(const struct gpu_owner *owner, struct caller *caller) {
    const bool was_used = owner->launches || owner->rules.policy == GPU_REQUIRED;
    caller_set_figure(caller, PERMGEN_LAUNCHES, owner->launches);
    caller_set_text_figure(caller, PERMGEN_BACKEND, was_used ? "cuda" : "cpu");
    if (owner->failure.status)
        caller_note(caller, false, "%s; went on with the CPU", owner->failure.message);
}
