/* The queues between a run's threads, under one lock:
 *
 *     planner -> chunks -> (hasher) -> workers -> buffers -> writer
 *
 * Both queues are bounded. A worker is granted its chunks and an empty buffer in one step, in chunk
 * order, so work far ahead can never starve the buffer that the writer waits for. The hasher is
 * optional: while there is one, every chunk passes it before a worker may have it. */
#ifndef PIPELINE_QUEUE_H
#define PIPELINE_QUEUE_H

#include "pipeline/output_buffer.h"

#include <pthread.h>
#include <stdatomic.h>

struct queue_limits {
    size_t buffers, buffer_capacity;
    size_t chunks, plan_bytes; /* planned, and not yet made into output */
    bool needs_checksums;
};

/* A buffer, with the chunks that go into it. */
struct task {
    struct output_buffer buffer;
    struct chunk *chunks, *last_chunk;
    size_t chunk_count, plan_bytes;
    enum { TASK_FILLING, TASK_PART_READY, TASK_READY } state;
    struct task *next; /* in the order of output, or among the free ones */
};

struct work_queue {
    struct queue_limits limits;
    atomic_bool *stop;
    struct task *tasks;

    pthread_mutex_t lock; /* guards the rest, and each task's `state` and `next` */
    pthread_cond_t wake_planner, wake_hasher, wake_workers, wake_drained, wake_writer;
    bool closed, failed, has_hasher, planner_waits;
    struct error error;

    struct chunk *first, *last; /* not yet claimed */
    size_t unclaimed, claimable;
    struct chunk *unhashed;    /* the first that the hasher has not taken */
    size_t chunks, plan_bytes; /* claimed ones too, until they are delivered */
    struct chunk *spent; /* for the planner to free: other threads would fight it for the heap */
    struct output_counts last_output;

    struct task *free_tasks, *first_task, *last_task;
};

/* False if memory ran out. A failure on any thread sets `stop`. */
bool queue_init(struct work_queue *queue, struct queue_limits limits, atomic_bool *stop);
void queue_destroy(struct work_queue *queue);

/* Records the first failure, and makes every wait below end with false, NULL or 0. */
void queue_fail(struct work_queue *queue, const struct error *error);

/* ---- The planner */

/* Takes the chunk over, and then waits if the queue is full. */
bool queue_push(struct work_queue *queue, struct chunk *chunk);
void queue_close(struct work_queue *queue);

/* ---- The hasher */

/* Holds the unclaimed chunks back for a hasher, or lets them all go. */
void queue_set_hasher(struct work_queue *queue, bool has_hasher);

/* Waits for chunks, and lists up to `capacity` of them. 0 at the end. */
size_t queue_take_to_hash(struct work_queue *queue, struct chunk **chunks, size_t capacity);
void queue_hashed(struct work_queue *queue, size_t count);

/* ---- Workers */

/* NULL at the end. */
struct task *queue_claim(struct work_queue *queue);

/* Has the writer empty a buffer that filled up early, and waits for that. */
bool queue_drain(struct work_queue *queue, struct task *task);
void queue_deliver(struct work_queue *queue, struct task *task);

/* ---- The writer */

/* The next buffer in order. NULL at the end. */
const struct output_buffer *queue_collect(struct work_queue *queue);
void queue_written(struct work_queue *queue);

#endif
