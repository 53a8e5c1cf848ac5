/* The one owner of a run's GPU: it opens and closes it, and applies the job's policy.
 *
 *     policy           opened                           used for           if it fails
 *     GPU_REQUIRED     before the output file           text, checksums    the run fails
 *     GPU_IF_IT_PAYS   once enough text is planned      checksums          the CPU goes on
 *
 * While the hasher thread runs, only that thread changes the owner. */
#ifndef PIPELINE_GPU_OWNER_H
#define PIPELINE_GPU_OWNER_H

#include "cuda/gpu.h"
#include "encode/odds.h"
#include "job/caller.h"
#include "job/job.h"
#include "pipeline/queue.h"

/* The most chunks that the GPU gets at once: enough frames to fill the largest card. */
enum { HASHER_BATCH_CHUNKS = 16384 };

struct gpu_rules {
    enum gpu_policy policy;
    uint64_t max_blocks;
    bool may_hash;              /* the run has checksums for it, and memory for a hasher */
    uint64_t paying_text_bytes; /* with GPU_IF_IT_PAYS, the text to hash that repays starting it */
};

struct gpu_owner {
    struct gpu_rules rules;
    bool is_open;
    struct gpu *gpu;
    uint64_t launches;    /* counted when it is closed */
    struct error failure; /* why GPU_IF_IT_PAYS gave the GPU up; reported as a note */
    struct chunk *batch[HASHER_BATCH_CHUNKS];
};

/* For an owner that is all zeros. Opens the GPU if it is required. */
bool gpu_owner_start(struct gpu_owner *owner, struct gpu_rules rules, struct error *error);

/* Closes the GPU, if it is open. The workers must have left it. */
void gpu_owner_stop(struct gpu_owner *owner);

/* Whether the workers are to have their text made by `gpu`. */
static inline bool gpu_owner_makes_text(const struct gpu_owner *owner) {
    return owner->rules.policy == GPU_REQUIRED;
}

/* Whether the chunk is likely to need a checksum by itself, and is one that the GPU takes. */
static inline bool gpu_could_hash_chunk(const struct chunk *chunk) {
    return !chunk->ragged && direct_is_worth_trying(chunk);
}

/* Whether the hasher thread should be running, now that so much text to hash has been planned. */
bool gpu_owner_wants_hasher(const struct gpu_owner *owner, uint64_t text_bytes);

/* On the planner's thread, just before it starts the hasher's. */
void gpu_owner_prepare_hasher(const struct gpu_owner *owner, struct work_queue *queue);

/* The hasher thread's work: gives chunks their checksums until the queue ends. False if the run has
 * to fail. */
bool gpu_owner_hash(struct gpu_owner *owner, struct work_queue *queue, struct error *error);

/* After gpu_owner_stop(): sets the figures of the back end, and notes a failure. */
void gpu_owner_report(const struct gpu_owner *owner, struct caller *caller);

#endif
