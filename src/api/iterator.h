/* Hands a job's lines out in batches, which it makes on the calling thread. */
#ifndef API_ITERATOR_H
#define API_ITERATOR_H

#include "job/caller.h"
#include "job/job.h"

struct line_iterator;

/* Borrows both. NULL on failure. */
struct line_iterator *iterator_new(const struct job *job, struct caller *caller);

/* Accepts NULL. */
void iterator_free(struct line_iterator *iterator);

/* The batch lasts until the next call. False at the end, and on failure. */
bool iterator_next(struct line_iterator *iterator, struct bytes *batch);

#endif
