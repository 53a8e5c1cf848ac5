/* The queues between a run's threads, under one lock:
 *
 *     planner -> chunks -> (summer) -> workers -> loads -> writer
 *
 * Both queues are bounded. A worker is granted its chunks and an empty load in one step, in chunk
 * order, so work far ahead can never starve the load that the writer waits for. The summer is
 * optional: while there is one, every chunk passes it before a worker may have it. */
#ifndef RUN_CONVEYOR_H
#define RUN_CONVEYOR_H

#include "run/load.h"

#include <pthread.h>
#include <stdatomic.h>

struct conveyor_limits {
    size_t loads, load_capacity;
    size_t chunks, plan_bytes; /* planned, and not yet made into output */
    bool needs_checksums;
};

/* A load, with the chunks that go into it. */
struct ticket {
    struct load load;
    struct chunk *chunks, *last_chunk;
    size_t chunk_count, plan_bytes;
    enum { TICKET_FILLING, TICKET_PART_READY, TICKET_READY } state;
    struct ticket *next; /* in the order of output, or among the free ones */
};

struct conveyor {
    struct conveyor_limits limits;
    atomic_bool *stop;
    struct ticket *tickets;

    pthread_mutex_t lock; /* guards the rest, and each ticket's `state` and `next` */
    pthread_cond_t wake_planner, wake_summer, wake_workers, wake_drained, wake_writer;
    bool closed, failed, has_summer, planner_waits;
    struct error error;

    struct chunk *first, *last; /* not yet claimed */
    size_t unclaimed, claimable;
    struct chunk *unsummed;    /* the first that the summer has not taken */
    size_t chunks, plan_bytes; /* claimed ones too, until they are delivered */
    struct chunk *spent; /* for the planner to free: other threads would fight it for the heap */
    struct contents last_load;

    struct ticket *free_tickets, *first_ticket, *last_ticket;
};

/* False if memory ran out. A failure on any thread sets `stop`. */
bool conveyor_init(struct conveyor *conveyor, struct conveyor_limits limits, atomic_bool *stop);
void conveyor_destroy(struct conveyor *conveyor);

/* Records the first failure, and makes every wait below end with false, NULL or 0. */
void conveyor_fail(struct conveyor *conveyor, const struct error *error);

/* ---- The planner */

/* Takes the chunk over, and then waits if the queue is full. */
bool conveyor_push(struct conveyor *conveyor, struct chunk *chunk);
void conveyor_close(struct conveyor *conveyor);

/* ---- The summer */

/* Holds the unclaimed chunks back for a summer, or lets them all go. */
void conveyor_set_summer(struct conveyor *conveyor, bool has_summer);

/* Waits for chunks, and lists up to `capacity` of them. 0 at the end. */
size_t conveyor_take_to_sum(struct conveyor *conveyor, struct chunk **chunks, size_t capacity);
void conveyor_summed(struct conveyor *conveyor, size_t count);

/* ---- Workers */

/* NULL at the end. */
struct ticket *conveyor_claim(struct conveyor *conveyor);

/* Has the writer empty a load that filled up early, and waits for that. */
bool conveyor_drain(struct conveyor *conveyor, struct ticket *ticket);
void conveyor_deliver(struct conveyor *conveyor, struct ticket *ticket);

/* ---- The writer */

/* The next load in order. NULL at the end. */
const struct load *conveyor_collect(struct conveyor *conveyor);
void conveyor_written(struct conveyor *conveyor);

#endif
