/* The work queue by itself: order, bounds, the hasher's turn, and aborting. */
#include "run/queue.h"
#include "support/tap.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CHUNKS = 5000, WORKERS = 4, MOST_QUEUED = 24 };

/* A chunk's number travels as its `lines`, and a buffer's as the `lines` of its counts. */
struct trial {
    struct work_queue queue;
    bool has_hasher;
    uint32_t hasher_leaves_at, abort_at; /* chunk numbers */
    atomic_uint planned, delivered, written, faults;
};

static struct chunk *chunk_numbered(uint32_t number) {
    struct chunk *chunk = calloc(1, sizeof *chunk);
    REQUIRE(chunk);
    /* Small ones share a task, and large ones do not. */
    *chunk = (struct chunk){.lines = number, .text_bytes = number % 50 < 40 ? 20000 : MIB};
    return chunk;
}

static void *hash(void *argument) {
    struct trial *trial = argument;
    struct chunk *batch[7];
    for (size_t count; (count = queue_take_to_hash(&trial->queue, batch, LENGTH_OF(batch)));) {
        if (batch[count - 1]->lines >= trial->hasher_leaves_at) {
            queue_set_hasher(&trial->queue, false);
            break;
        }
        sched_yield();
        for (size_t i = 0; i < count; i++)
            batch[i]->has_checksum = true;
        queue_hashed(&trial->queue, count);
    }
    return NULL;
}

static bool fill(struct trial *trial, struct task *task) {
    struct output_counts *counts = &task->buffer.counts;
    for (const struct chunk *chunk = task->chunks; chunk; chunk = chunk->next) {
        if (counts->chunks && chunk->lines % 11 == 0 && !queue_flush(&trial->queue, task))
            return false;
        if (!counts->chunks++)
            counts->lines = chunk->lines;
        counts->text_bytes = counts->bytes = chunk->text_bytes;
        trial->faults += chunk->lines != counts->lines + counts->chunks - 1;
        trial->faults +=
            trial->has_hasher && chunk->lines + 7 < trial->hasher_leaves_at && !chunk->has_checksum;
        if (chunk->lines % 3 == 0)
            sched_yield();
    }
    return true;
}

static void *work(void *argument) {
    struct trial *trial = argument;
    for (struct task *task; (task = queue_claim(&trial->queue)) && fill(trial, task);) {
        trial->delivered += (unsigned)task->chunk_count;
        queue_deliver(&trial->queue, task);
    }
    return NULL;
}

static void *write_out(void *argument) {
    struct trial *trial = argument;
    for (const struct output_buffer *buffer; (buffer = queue_collect(&trial->queue));) {
        trial->faults += buffer->counts.lines != trial->written;
        trial->written += (unsigned)buffer->counts.chunks;
        if (trial->written >= trial->abort_at)
            queue_abort(&trial->queue);
        else
            queue_written(&trial->queue);
    }
    return NULL;
}

/* Returns only if every thread ends. */
static void run_trial(struct trial *trial) {
    const struct queue_limits limits = {WORKERS + 2, MIB, MOST_QUEUED, SIZE_MAX / 2, true};
    pthread_t threads[WORKERS + 2];
    size_t count = 0;
    REQUIRE(queue_init(&trial->queue, limits));
    queue_set_hasher(&trial->queue, trial->has_hasher);
    if (trial->has_hasher)
        REQUIRE(pthread_create(&threads[count++], NULL, hash, trial) == 0);
    for (size_t i = 0; i <= WORKERS; i++)
        REQUIRE(pthread_create(&threads[count++], NULL, i ? work : write_out, trial) == 0);

    while (trial->planned < CHUNKS && queue_push(&trial->queue, chunk_numbered(trial->planned++)))
        trial->faults += trial->planned - trial->delivered > MOST_QUEUED;
    queue_close(&trial->queue);
    while (count)
        pthread_join(threads[--count], NULL);
    queue_destroy(&trial->queue);
}

static bool all_come_in_order(bool has_hasher, uint32_t hasher_leaves_at) {
    struct trial trial = {.has_hasher = has_hasher, hasher_leaves_at, UINT32_MAX};
    run_trial(&trial);
    return !trial.faults && trial.written == CHUNKS;
}

static bool aborts(void) {
    for (uint32_t at = 1; at < 200; at += 3) {
        struct trial trial = {.has_hasher = at % 2, UINT32_MAX, at};
        run_trial(&trial);
        if (trial.faults || trial.written >= at + BUFFER_MAX_CHUNKS || trial.planned == CHUNKS)
            return false;
    }
    return true;
}

int main(void) {
    ok(all_come_in_order(false, 0), "chunks reach the writer once each, in order, within bounds");
    ok(all_come_in_order(true, UINT32_MAX), "no worker gets a chunk before the hasher is done");
    ok(all_come_in_order(true, CHUNKS / 2),
       "a hasher that leaves loses none of the chunks it took");
    ok(aborts(), "an abort ends every thread's wait");
    return done_testing();
}
