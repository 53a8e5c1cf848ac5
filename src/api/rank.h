/* Finds a line's first position. The line is split as a word is. Only if no word has a line of
 * those units is it taken as the text of a line, with its joins. */
#ifndef API_RANK_H
#define API_RANK_H

#include "job/caller.h"
#include "job/job.h"

bool rank_line(const struct job *job, struct caller *caller, const char *line,
               struct big *position);

#endif
