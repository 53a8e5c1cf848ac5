/* The handle behind the public interface, and what each call does on its way in and out. */
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "job/caller.h"
#include "job/resolve.h"

struct permgen_job {
    struct options options;
    struct buffer lists; /* of struct list */
    struct caller caller;

    /* The call in progress. Both outlast permgen_next_lines() while it has more to give. */
    struct job *resolved;
    struct line_iterator *iterator;

    char position[BIG_TEXT_BYTES]; /* permgen_rank()'s answer */
};

/* Starts a call that does work: forgets the last one, and sets `resolved`.
 * `output_path` may be NULL. */
bool call_begin(permgen_job *job, enum call call, const char *output_path);

/* Ends it, and returns its status. */
permgen_status call_end(permgen_job *job);

#endif
