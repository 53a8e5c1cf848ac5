/* The job's own cursor, behind permgen_next_lines(). */
#ifndef API_ITERATOR_H
#define API_ITERATOR_H

#include "job/caller.h"
#include "job/job.h"
#include "text/cursor.h"

struct line_iterator;

/* Borrows all three. NULL on failure. */
struct line_iterator *iterator_new(const struct job *job, struct caller *caller,
                                   uint8_t batch[CURSOR_BATCH_CAPACITY]);

/* Accepts NULL. */
void iterator_free(struct line_iterator *iterator);

/* Fills the batch, and returns its size: 0 at the end, and on failure. */
size_t iterator_next(struct line_iterator *iterator);

#endif
