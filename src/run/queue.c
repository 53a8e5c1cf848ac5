#include "run/queue.h"

#include <stdlib.h>

/* About the text that is worth waking a thread for. */
enum { CLAIM_TEXT_BYTES = 256 << 10 };

bool queue_init(struct work_queue *queue, struct queue_limits limits) {
    *queue = (struct work_queue){
        .limits = limits,
        .tasks = calloc(limits.buffers, sizeof(struct task)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake_planner = PTHREAD_COND_INITIALIZER,
        .wake_hasher = PTHREAD_COND_INITIALIZER,
        .wake_workers = PTHREAD_COND_INITIALIZER,
        .wake_flushed = PTHREAD_COND_INITIALIZER,
        .wake_writer = PTHREAD_COND_INITIALIZER,
        .last_output = {.text_bytes = 1, .bytes = 1},
    };
    for (size_t i = 0; queue->tasks && i < limits.buffers; i++) {
        queue->tasks[i].buffer.capacity = limits.buffer_capacity;
        queue->tasks[i].next = queue->free_tasks;
        queue->free_tasks = &queue->tasks[i];
    }
    return queue->tasks != NULL;
}

static void free_chunks(struct chunk *chunk) {
    while (chunk) {
        struct chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

void queue_destroy(struct work_queue *queue) {
    free_chunks(queue->first);
    free_chunks(queue->delivered);
    for (size_t i = 0; queue->tasks && i < queue->limits.buffers; i++) {
        free_chunks(queue->tasks[i].chunks);
        free(queue->tasks[i].buffer.data);
    }
    free(queue->tasks);
}

static void wake_all(struct work_queue *queue) {
    pthread_cond_broadcast(&queue->wake_planner);
    pthread_cond_broadcast(&queue->wake_hasher);
    pthread_cond_broadcast(&queue->wake_workers);
    pthread_cond_broadcast(&queue->wake_flushed);
    pthread_cond_broadcast(&queue->wake_writer);
}

void queue_abort(struct work_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->is_aborted = true;
    wake_all(queue);
    pthread_mutex_unlock(&queue->lock);
}

/* Unlocks, and says whether the run is still going. */
static bool unlock(struct work_queue *queue) {
    const bool going = !queue->is_aborted;
    pthread_mutex_unlock(&queue->lock);
    return going;
}

static bool is_exhausted(const struct work_queue *queue) {
    return queue->is_aborted || (queue->is_closed && !queue->unclaimed);
}

static void offer_work(struct work_queue *queue) {
    if (queue->claimable && queue->free_tasks)
        pthread_cond_signal(&queue->wake_workers);
}

/* Guesses from the last buffer whether a chunk needs neither text nor libzstd. Such a chunk takes
 * less time than waking a thread does, so workers get them in batches. */
static bool needs_only_stamping(const struct work_queue *queue, const struct chunk *chunk) {
    return !chunk->ragged && (chunk->has_checksum || !queue->limits.needs_checksums) &&
           queue->last_output.direct_text_bytes == queue->last_output.text_bytes;
}

bool queue_push(struct work_queue *queue, struct chunk *chunk) {
    pthread_mutex_lock(&queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = chunk;
    queue->last = chunk;
    queue->unclaimed++;
    queue->chunks++;
    queue->plan_bytes += chunk_memory(chunk);
    queue->planner_waits =
        queue->chunks >= queue->limits.chunks || queue->plan_bytes >= queue->limits.plan_bytes;
    if (!queue->has_hasher) {
        queue->claimable++;
        if (queue->planner_waits || queue->claimable % BUFFER_MAX_CHUNKS == 0 ||
            !needs_only_stamping(queue, chunk))
            offer_work(queue);
    } else if (!queue->unhashed) {
        queue->unhashed = chunk;
        pthread_cond_signal(&queue->wake_hasher);
    }

    while (queue->planner_waits && !queue->is_aborted)
        pthread_cond_wait(&queue->wake_planner, &queue->lock);
    struct chunk *delivered = queue->delivered;
    queue->delivered = NULL;
    const bool going = unlock(queue);
    free_chunks(delivered);
    return going;
}

void queue_close(struct work_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->is_closed = true;
    wake_all(queue);
    unlock(queue);
}

void queue_set_hasher(struct work_queue *queue, bool has_hasher) {
    pthread_mutex_lock(&queue->lock);
    queue->has_hasher = has_hasher;
    queue->unhashed = has_hasher ? queue->first : NULL;
    queue->claimable = has_hasher ? 0 : queue->unclaimed;
    offer_work(queue);
    unlock(queue);
}

/* The hasher does not wait for a full batch. A small batch takes the GPU about as long as a large
 * one, so while the GPU is behind, chunks pile up and batches grow by themselves. A batch is at
 * most half the queue, so that the workers have the other half meanwhile. */
size_t queue_take_to_hash(struct work_queue *queue, struct chunk **chunks, size_t capacity) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->unhashed && !queue->is_closed && !queue->is_aborted)
        pthread_cond_wait(&queue->wake_hasher, &queue->lock);
    size_t count = 0;
    for (size_t bytes = 0;
         queue->unhashed && count < capacity && bytes <= queue->limits.plan_bytes / 2;
         queue->unhashed = queue->unhashed->next) {
        chunks[count++] = queue->unhashed;
        bytes += chunk_memory(queue->unhashed);
    }
    return unlock(queue) ? count : 0;
}

void queue_hashed(struct work_queue *queue, size_t count) {
    pthread_mutex_lock(&queue->lock);
    queue->claimable += count;
    offer_work(queue);
    unlock(queue);
}

/* A task gets several chunks if they are small, or need only stamping. The size of their output is
 * guessed from the last buffer; if it is larger, the worker calls queue_flush(). The first lines go
 * by themselves. */
static bool may_join(const struct work_queue *queue, const struct task *task, size_t text_bytes,
                     const struct chunk *next) {
    const struct output_counts *last = &queue->last_output;
    const size_t joined_bytes = text_bytes + next->text_bytes;
    const bool keeps_reader_waiting = next->offset > 2 * task->chunks->offset;
    return task->chunk_count < BUFFER_MAX_CHUNKS && !keeps_reader_waiting &&
           (needs_only_stamping(queue, next)
                ? joined_bytes * last->bytes / last->text_bytes <= task->buffer.capacity / 2
                : joined_bytes <= CLAIM_TEXT_BYTES);
}

static void move_chunks(struct work_queue *queue, struct task *task) {
    struct chunk *chunk;
    size_t text_bytes = 0;
    task->chunks = queue->first;
    task->chunk_count = task->plan_bytes = 0;
    do {
        chunk = queue->first;
        queue->first = chunk->next;
        queue->unclaimed--;
        queue->claimable--;
        task->chunk_count++;
        task->plan_bytes += chunk_memory(chunk);
        text_bytes += chunk->text_bytes;
    } while (queue->claimable && !chunk->ends_part &&
             may_join(queue, task, text_bytes, queue->first));
    chunk->next = NULL;
    task->last_chunk = chunk;
}

struct task *queue_claim(struct work_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!is_exhausted(queue) && !(queue->claimable && queue->free_tasks))
        pthread_cond_wait(&queue->wake_workers, &queue->lock);
    struct task *task = is_exhausted(queue) ? NULL : queue->free_tasks;
    if (task) {
        queue->free_tasks = task->next;
        task->next = NULL;
        *(queue->first_task ? &queue->last_task->next : &queue->first_task) = task;
        queue->last_task = task;
        move_chunks(queue, task);
        offer_work(queue);
        if (is_exhausted(queue))
            pthread_cond_broadcast(&queue->wake_workers);
    }
    unlock(queue);
    return task;
}

bool queue_flush(struct work_queue *queue, struct task *task) {
    pthread_mutex_lock(&queue->lock);
    task->state = TASK_FLUSHING;
    pthread_cond_signal(&queue->wake_writer);
    while (task->state == TASK_FLUSHING && !queue->is_aborted)
        pthread_cond_wait(&queue->wake_flushed, &queue->lock);
    return unlock(queue);
}

void queue_deliver(struct work_queue *queue, struct task *task) {
    const struct queue_limits *limits = &queue->limits;
    pthread_mutex_lock(&queue->lock);
    task->state = TASK_DONE;
    task->last_chunk->next = queue->delivered;
    queue->delivered = task->chunks;
    task->chunks = NULL;
    queue->last_output = task->buffer.counts;
    queue->chunks -= task->chunk_count;
    queue->plan_bytes -= task->plan_bytes;
    /* The planner sleeps until it has room for more than a chunk or two. */
    if (queue->planner_waits && queue->chunks <= limits->chunks / 8 * 7 &&
        queue->plan_bytes <= limits->plan_bytes / 8 * 7) {
        queue->planner_waits = false;
        pthread_cond_signal(&queue->wake_planner);
    }
    if (task == queue->first_task)
        pthread_cond_signal(&queue->wake_writer);
    unlock(queue);
}

const struct output_buffer *queue_collect(struct work_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (queue->first_task ? queue->first_task->state == TASK_FILLING && !queue->is_aborted
                             : !is_exhausted(queue))
        pthread_cond_wait(&queue->wake_writer, &queue->lock);
    const struct task *task = queue->first_task;
    return unlock(queue) && task ? &task->buffer : NULL;
}

void queue_written(struct work_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    struct task *task = queue->first_task;
    if (task->state == TASK_DONE) {
        /* The buffer that was used last is used next, while it is still in the cache. */
        queue->first_task = task->next;
        task->next = queue->free_tasks;
        queue->free_tasks = task;
        offer_work(queue);
    } else {
        pthread_cond_broadcast(&queue->wake_flushed);
    }
    task->state = TASK_FILLING;
    task->buffer.counts = (struct output_counts){0};
    unlock(queue);
}
