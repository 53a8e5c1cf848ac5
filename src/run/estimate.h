/* Estimates the size of a job's zstd file, by encoding a few of its chunks.
 *
 * A line can cost from a third of a bit to a dozen bits, mostly according to its word's length. So
 * the lines are lined up by that length, each weighted by a rough guess of its cost, and *spots*
 * are spaced evenly by that weight. The real chunk around each spot is encoded, and corrects the
 * guess for the spot's share. The order of the list therefore matters no more than it does to the
 * file. */
#ifndef RUN_ESTIMATE_H
#define RUN_ESTIMATE_H

#include "run/preflight.h"

/* The last row of a table of sizes that the job can have lines in. */
static inline uint64_t last_row(const struct job *job) {
    return !job->pool            ? job->input.max_units
           : job->lines.take_min ? job->lines.take_max
                                 : UINT64_MAX;
}

/* The preflight has measured the selection, but may have rows after the last_row() of `job`.
 * For text, the size is exact. Levels above the default are too slow to try, and are estimated as
 * the default is. It takes one pass. */
bool estimate_file_bytes(const struct job *job, const struct preflight *preflight,
                         struct big *bytes);

/* The exact text of the words of up to `length` units. */
void text_bytes_up_to(const struct sizes *sizes, uint64_t length, struct big *bytes);

/* The rough guess alone for those words, in bits. It takes no pass, and may be ten times off. */
void guess_bits_up_to(const struct job *job, const struct sizes *sizes, uint64_t length,
                      struct big *bits);

#endif
