/* The queues between a run's threads, under one lock:
 *
 *     planner -> chunks -> (hasher) -> workers -> tasks -> writer
 *
 * Both queues are bounded. A worker claims its chunks and an empty buffer in one step, in the order
 * of the chunks, so work far ahead can never take the buffer that the writer is waiting for. The
 * hasher is optional: while there is one, every chunk passes it before a worker may have it. */
#ifndef RUN_QUEUE_H
#define RUN_QUEUE_H

#include "output/output_buffer.h"

#include <pthread.h>

struct queue_limits {
    size_t buffers, buffer_capacity;
    size_t chunks, plan_bytes; /* planned, and not yet made into output */
    bool needs_checksums;      /* so a chunk that lacks one must be enumerated */
};

enum task_state {
    TASK_FILLING,  /* the worker has the buffer */
    TASK_FLUSHING, /* the writer is to empty it, and give it back to the same worker */
    TASK_DONE,     /* the writer is to empty it, and free the task */
};

/* Consecutive chunks for one worker, with the buffer that they go into. */
struct task {
    struct output_buffer buffer;
    struct chunk *chunks, *last_chunk;
    size_t chunk_count, plan_bytes;
    enum task_state state;
    struct task *next; /* in the order of output, or among the free ones */
};

struct work_queue {
    struct queue_limits limits;
    struct task *tasks; /* one for each buffer */

    pthread_mutex_t lock; /* guards the rest, and each task's `state` and `next` */
    pthread_cond_t wake_planner, wake_hasher, wake_workers, wake_flushed, wake_writer;
    bool is_closed;  /* no more chunks will come */
    bool is_aborted; /* nothing more is to be done */
    bool has_hasher;
    bool planner_waits; /* for room in the queue */

    struct chunk *first, *last; /* not yet claimed */
    size_t unclaimed;
    size_t claimable;          /* how many of those, from the first, the hasher is done with */
    struct chunk *unhashed;    /* the first that the hasher has not taken */
    size_t chunks, plan_bytes; /* held against the limits: claimed ones too, until delivered */
    struct chunk *delivered;   /* freed by the planner, to avoid contention on malloc's lock */
    struct output_counts last_output; /* to guess from, when chunks are shared out */

    struct task *free_tasks;
    struct task *first_task, *last_task; /* claimed, and not yet written */
};

/* False if memory ran out. Either way it can be destroyed. */
bool queue_init(struct work_queue *queue, struct queue_limits limits);
void queue_destroy(struct work_queue *queue);

/* Makes every wait below, now or later, end with false, NULL or 0. */
void queue_abort(struct work_queue *queue);

/* ---- The planner */

/* Takes the chunk over, and then waits if the queue is full. */
bool queue_push(struct work_queue *queue, struct chunk *chunk);
void queue_close(struct work_queue *queue);

/* ---- The hasher */

/* Holds the unclaimed chunks back for a hasher, or lets them all go. */
void queue_set_hasher(struct work_queue *queue, bool has_hasher);

/* Waits for chunks, and lists up to `capacity` of them. 0 at the end. */
size_t queue_take_to_hash(struct work_queue *queue, struct chunk **chunks, size_t capacity);

/* Lets the workers have the `count` chunks that were last taken. */
void queue_hashed(struct work_queue *queue, size_t count);

/* ---- Workers */

/* NULL at the end. */
struct task *queue_claim(struct work_queue *queue);

/* For a buffer that is full before its chunks are done: waits until the writer has emptied it. */
bool queue_flush(struct work_queue *queue, struct task *task);
void queue_deliver(struct work_queue *queue, struct task *task);

/* ---- The writer */

/* The next buffer in order. NULL at the end. */
const struct output_buffer *queue_collect(struct work_queue *queue);
void queue_written(struct work_queue *queue);

#endif
