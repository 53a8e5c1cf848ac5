/* The one owner of a run's GPU: it opens and closes it, and applies the job's policy.
 *
 *     policy           opened                    used for                   if it fails
 *     GPU_REQUIRED     before the output file    text and checksums         the run fails
 *     GPU_IF_IT_PAYS   while the CPU works       checksums, or a shuffle    the CPU goes on
 *
 * The GPU's own thread does the opening in the second case, and the hashing in both. */
#ifndef PIPELINE_GPU_OWNER_H
#define PIPELINE_GPU_OWNER_H

#include "encode/encoder.h"
#include "job/caller.h"
#include "job/job.h"
#include "pipeline/drawing.h"
#include "pipeline/queue.h"
#include "pipeline/stream_pool.h"

/* The most chunks that the GPU gets at once: enough frames to fill the largest card. */
enum { HASHER_BATCH_CHUNKS = 16384 };

struct gpu_rules {
    enum gpu_policy policy;
    uint64_t max_blocks;
    size_t chunk_size;
    unsigned workers; /* that the GPU has to beat */
    bool may_hash;    /* the run has checksums for it, and memory for a hasher */
};

struct gpu_owner {
    struct gpu_rules rules;
    const struct selection *selection;
    const struct catalog *catalog; /* may be NULL, unless the GPU is to draw the lines */

    /* Once `makes_text` is set, workers may use `gpu`, `streams` and `drawing`. */
    atomic_bool makes_text;
    struct gpu *gpu; /* NULL unless it is open */
    struct stream_pool streams;
    struct drawing drawing;

    /* With GPU_IF_IT_PAYS, this stops the GPU's work alone. It is cancelled when the workers are
     * done, and holds the failure if the GPU was given up. */
    struct stop stop;
    uint64_t launches; /* counted when it is closed */
    struct chunk *batch[HASHER_BATCH_CHUNKS];
};

/* For an owner that is all zeros past its first three fields. Opens a GPU that is required. */
bool gpu_owner_start(struct gpu_owner *owner, const struct stop *stop, struct error *error);

/* Closes the GPU, if it is open. No other thread may be using it. */
void gpu_owner_stop(struct gpu_owner *owner);

/* After any failure on the GPU. True, with the error cleared, if the CPU is to go on. */
bool gpu_owner_give_up(struct gpu_owner *owner, struct error *error);

/* Whether the chunk is likely to need a checksum by itself, and is one that the hasher takes. */
static inline bool gpu_could_hash_chunk(const struct chunk *chunk) {
    return !chunk->is_cut && chunk_suits_stamps(chunk);
}

/* Whether the GPU's thread should be running, now that so much text to hash has been planned. */
bool gpu_owner_wants_thread(const struct gpu_owner *owner, uint64_t text_to_hash);

/* On the planner's thread, just before it starts that one. */
void gpu_owner_prepare_thread(const struct gpu_owner *owner, struct work_queue *queue);

/* That thread's work. False if the run has to fail. */
bool gpu_owner_work(struct gpu_owner *owner, struct work_queue *queue, struct error *error);

/* Once the workers are done: stops that thread, if it is still making a shuffle's tables. */
static inline void gpu_owner_dismiss_thread(struct gpu_owner *owner) {
    owner->stop.is_cancelled = true;
}

/* After gpu_owner_stop(): sets the figures of the back end, and notes a failure. */
void gpu_owner_report(const struct gpu_owner *owner, struct caller *caller);

#endif
