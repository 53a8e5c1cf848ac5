#include "run/conveyor.h"

#include <stdlib.h>

/* About the text that is worth waking a thread for. */
enum { CLAIM_TEXT_BYTES = 256 << 10 };

bool conveyor_init(struct conveyor *conveyor, struct conveyor_limits limits, atomic_bool *stop) {
    *conveyor = (struct conveyor){
        .limits = limits,
        .stop = stop,
        .tickets = calloc(limits.loads, sizeof(struct ticket)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake_planner = PTHREAD_COND_INITIALIZER,
        .wake_summer = PTHREAD_COND_INITIALIZER,
        .wake_workers = PTHREAD_COND_INITIALIZER,
        .wake_drained = PTHREAD_COND_INITIALIZER,
        .wake_writer = PTHREAD_COND_INITIALIZER,
        .last_load = {.text_bytes = 1, .bytes = 1},
    };
    for (size_t i = 0; conveyor->tickets && i < limits.loads; i++) {
        conveyor->tickets[i].load.capacity = limits.load_capacity;
        conveyor->tickets[i].next = conveyor->free_tickets;
        conveyor->free_tickets = &conveyor->tickets[i];
    }
    return conveyor->tickets != NULL;
}

static void free_chunks(struct chunk *chunk) {
    while (chunk) {
        struct chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

void conveyor_destroy(struct conveyor *conveyor) {
    free_chunks(conveyor->first);
    free_chunks(conveyor->spent);
    for (size_t i = 0; conveyor->tickets && i < conveyor->limits.loads; i++) {
        free_chunks(conveyor->tickets[i].chunks);
        free(conveyor->tickets[i].load.data);
    }
    free(conveyor->tickets);
}

static void wake_all(struct conveyor *conveyor) {
    pthread_cond_broadcast(&conveyor->wake_planner);
    pthread_cond_broadcast(&conveyor->wake_summer);
    pthread_cond_broadcast(&conveyor->wake_workers);
    pthread_cond_broadcast(&conveyor->wake_drained);
    pthread_cond_broadcast(&conveyor->wake_writer);
}

void conveyor_fail(struct conveyor *conveyor, const struct error *error) {
    pthread_mutex_lock(&conveyor->lock);
    fail_with(&conveyor->error, error);
    conveyor->failed = true;
    *conveyor->stop = true;
    wake_all(conveyor);
    pthread_mutex_unlock(&conveyor->lock);
}

/* Unlocks, and says whether the run is still going. */
static bool unlock(struct conveyor *conveyor) {
    const bool going = !conveyor->failed;
    pthread_mutex_unlock(&conveyor->lock);
    return going;
}

static bool is_exhausted(const struct conveyor *conveyor) {
    return conveyor->failed || (conveyor->closed && !conveyor->unclaimed);
}

static void offer_work(struct conveyor *conveyor) {
    if (conveyor->claimable && conveyor->free_tickets)
        pthread_cond_signal(&conveyor->wake_workers);
}

/* A guess, from the last load. Such a chunk takes less time than waking a thread does. */
static bool needs_only_stamping(const struct conveyor *conveyor, const struct chunk *chunk) {
    return (chunk->has_checksum || !conveyor->limits.needs_checksums) &&
           conveyor->last_load.direct_text_bytes == conveyor->last_load.text_bytes;
}

bool conveyor_push(struct conveyor *conveyor, struct chunk *chunk) {
    pthread_mutex_lock(&conveyor->lock);
    *(conveyor->first ? &conveyor->last->next : &conveyor->first) = chunk;
    conveyor->last = chunk;
    conveyor->unclaimed++;
    conveyor->chunks++;
    conveyor->plan_bytes += chunk_memory(chunk);
    conveyor->planner_waits = conveyor->chunks >= conveyor->limits.chunks ||
                              conveyor->plan_bytes >= conveyor->limits.plan_bytes;
    if (!conveyor->has_summer) {
        conveyor->claimable++;
        if (conveyor->planner_waits || conveyor->claimable % LOAD_MAX_CHUNKS == 0 ||
            !needs_only_stamping(conveyor, chunk))
            offer_work(conveyor);
    } else if (!conveyor->unsummed) {
        conveyor->unsummed = chunk;
        pthread_cond_signal(&conveyor->wake_summer);
    }

    while (conveyor->planner_waits && !conveyor->failed)
        pthread_cond_wait(&conveyor->wake_planner, &conveyor->lock);
    struct chunk *spent = conveyor->spent;
    conveyor->spent = NULL;
    const bool going = unlock(conveyor);
    free_chunks(spent);
    return going;
}

void conveyor_close(struct conveyor *conveyor) {
    pthread_mutex_lock(&conveyor->lock);
    conveyor->closed = true;
    wake_all(conveyor);
    unlock(conveyor);
}

void conveyor_set_summer(struct conveyor *conveyor, bool has_summer) {
    pthread_mutex_lock(&conveyor->lock);
    conveyor->has_summer = has_summer;
    conveyor->unsummed = has_summer ? conveyor->first : NULL;
    conveyor->claimable = has_summer ? 0 : conveyor->unclaimed;
    offer_work(conveyor);
    unlock(conveyor);
}

/* It takes what there is. A round on the GPU takes about as long however small it is, so batches
 * grow by themselves until the GPU keeps up. Half the queue is left for the workers to be on. */
size_t conveyor_take_to_sum(struct conveyor *conveyor, struct chunk **chunks, size_t capacity) {
    pthread_mutex_lock(&conveyor->lock);
    while (!conveyor->unsummed && !conveyor->closed && !conveyor->failed)
        pthread_cond_wait(&conveyor->wake_summer, &conveyor->lock);
    size_t count = 0;
    for (size_t bytes = 0;
         conveyor->unsummed && count < capacity && bytes <= conveyor->limits.plan_bytes / 2;
         conveyor->unsummed = conveyor->unsummed->next) {
        chunks[count++] = conveyor->unsummed;
        bytes += chunk_memory(conveyor->unsummed);
    }
    return unlock(conveyor) ? count : 0;
}

void conveyor_summed(struct conveyor *conveyor, size_t count) {
    pthread_mutex_lock(&conveyor->lock);
    conveyor->claimable += count;
    offer_work(conveyor);
    unlock(conveyor);
}

/* Small chunks go several to a load, as do those that need only stamping. Their size is a guess
 * from the last load, and conveyor_drain() makes up for a wrong one. */
static bool may_join(const struct conveyor *conveyor, const struct ticket *ticket,
                     size_t text_bytes, const struct chunk *next) {
    const struct contents *last = &conveyor->last_load;
    const size_t joined_bytes = text_bytes + next->text_bytes;

    return ticket->chunk_count < LOAD_MAX_CHUNKS &&
           (needs_only_stamping(conveyor, next)
                ? joined_bytes * last->bytes / last->text_bytes <= ticket->load.capacity / 2
                : joined_bytes <= CLAIM_TEXT_BYTES);
}

static void move_chunks(struct conveyor *conveyor, struct ticket *ticket) {
    struct chunk *chunk;
    size_t text_bytes = 0;
    ticket->chunks = conveyor->first;
    ticket->chunk_count = ticket->plan_bytes = 0;
    do {
        chunk = conveyor->first;
        conveyor->first = chunk->next;
        conveyor->unclaimed--;
        conveyor->claimable--;
        ticket->chunk_count++;
        ticket->plan_bytes += chunk_memory(chunk);
        text_bytes += chunk->text_bytes;
    } while (conveyor->claimable && may_join(conveyor, ticket, text_bytes, conveyor->first));
    chunk->next = NULL;
    ticket->last_chunk = chunk;
}

struct ticket *conveyor_claim(struct conveyor *conveyor) {
    pthread_mutex_lock(&conveyor->lock);
    while (!is_exhausted(conveyor) && !(conveyor->claimable && conveyor->free_tickets))
        pthread_cond_wait(&conveyor->wake_workers, &conveyor->lock);
    struct ticket *ticket = is_exhausted(conveyor) ? NULL : conveyor->free_tickets;
    if (ticket) {
        conveyor->free_tickets = ticket->next;
        ticket->next = NULL;
        *(conveyor->first_ticket ? &conveyor->last_ticket->next : &conveyor->first_ticket) = ticket;
        conveyor->last_ticket = ticket;
        move_chunks(conveyor, ticket);
        offer_work(conveyor);
        if (is_exhausted(conveyor))
            pthread_cond_broadcast(&conveyor->wake_workers);
    }
    unlock(conveyor);
    return ticket;
}

bool conveyor_drain(struct conveyor *conveyor, struct ticket *ticket) {
    pthread_mutex_lock(&conveyor->lock);
    ticket->state = TICKET_PART_READY;
    pthread_cond_signal(&conveyor->wake_writer);
    while (ticket->state == TICKET_PART_READY && !conveyor->failed)
        pthread_cond_wait(&conveyor->wake_drained, &conveyor->lock);
    return unlock(conveyor);
}

void conveyor_deliver(struct conveyor *conveyor, struct ticket *ticket) {
    const struct conveyor_limits *limits = &conveyor->limits;
    pthread_mutex_lock(&conveyor->lock);
    ticket->state = TICKET_READY;
    ticket->last_chunk->next = conveyor->spent;
    conveyor->spent = ticket->chunks;
    ticket->chunks = NULL;
    conveyor->last_load = ticket->load.contents;
    conveyor->chunks -= ticket->chunk_count;
    conveyor->plan_bytes -= ticket->plan_bytes;
    /* The planner sleeps until it has room for more than a chunk or two. */
    if (conveyor->planner_waits && conveyor->chunks <= limits->chunks / 8 * 7 &&
        conveyor->plan_bytes <= limits->plan_bytes / 8 * 7) {
        conveyor->planner_waits = false;
        pthread_cond_signal(&conveyor->wake_planner);
    }
    if (ticket == conveyor->first_ticket)
        pthread_cond_signal(&conveyor->wake_writer);
    unlock(conveyor);
}

const struct load *conveyor_collect(struct conveyor *conveyor) {
    pthread_mutex_lock(&conveyor->lock);
    while (conveyor->first_ticket
               ? conveyor->first_ticket->state == TICKET_FILLING && !conveyor->failed
               : !is_exhausted(conveyor))
        pthread_cond_wait(&conveyor->wake_writer, &conveyor->lock);
    const struct ticket *ticket = conveyor->first_ticket;
    return unlock(conveyor) && ticket ? &ticket->load : NULL;
}

void conveyor_written(struct conveyor *conveyor) {
    pthread_mutex_lock(&conveyor->lock);
    struct ticket *ticket = conveyor->first_ticket;
    if (ticket->state == TICKET_READY) {
        /* The buffer that was used last is used next, while it is still in the cache. */
        conveyor->first_ticket = ticket->next;
        ticket->next = conveyor->free_tickets;
        conveyor->free_tickets = ticket;
        offer_work(conveyor);
    } else {
        pthread_cond_broadcast(&conveyor->wake_drained);
    }
    ticket->state = TICKET_FILLING;
    ticket->load.contents = (struct contents){0};
    unlock(conveyor);
}
