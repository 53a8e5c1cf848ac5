/* Hands a job's lines out in batches, which it makes on the calling thread. */
#ifndef API_ITERATOR_H
#define API_ITERATOR_H

#include "job/caller.h"
#include "job/job.h"

enum {
    ITERATOR_BATCH_BYTES = 256 << 10, /* stays in the cache while the caller goes through it */
    ITERATOR_BATCH_CAPACITY = ITERATOR_BATCH_BYTES + LINE_MAX_BYTES + VECTOR_SLACK,
};

struct line_iterator;

/* Borrows both. NULL on failure. */
struct line_iterator *iterator_new(const struct job *job, struct caller *caller);

/* Accepts NULL. */
void iterator_free(struct line_iterator *iterator);

/* Returns the size of the batch: 0 at the end, and on failure. */
size_t iterator_next(struct line_iterator *iterator, uint8_t batch[ITERATOR_BATCH_CAPACITY]);

#endif
