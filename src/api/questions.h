/* Answers questions about a job, and writes nothing. */
#ifndef API_QUESTIONS_H
#define API_QUESTIONS_H

#include "job/caller.h"
#include "job/job.h"

/* Sets the figure LINES. */
bool count_lines(const struct job *job, struct caller *caller);

/* Sets the figures LINES, TEXT_BYTES or ESTIMATED_TEXT_BYTES, FILE_BYTES and, for a split, PARTS.
 * `on_row` may be NULL. */
bool measure_job(const struct job *job, struct caller *caller, permgen_row_fn *on_row,
                 void *context);

#endif
