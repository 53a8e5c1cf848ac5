/* Describes a job for its file's trailer, and compares that with what a file says. */
#ifndef OUTPUT_DESCRIPTION_H
#define OUTPUT_DESCRIPTION_H

#include "format/trailer.h"
#include "input/reader.h"
#include "job/job.h"

/* Fills in all but what ending_write() does, and the lines that are due. `range` is the selection,
 * once it is settled. */
void describe_job(struct trailer *trailer, const struct job *job, const struct range *range,
                  struct words_hash words);

/* Makes that a journal's description: with no totals, and with the versions that an unfinished file
 * must keep to. A finished one does without those, so that equal frames make equal files. */
void describe_unfinished(struct trailer *trailer);

/* Refuses a file that another job wrote. A finished one may come from another version, if it has
 * the lines that are due. */
bool check_same_job(const struct trailer *ours, const struct trailer *theirs, bool finished,
                    const char *name, struct error *error);

#endif
