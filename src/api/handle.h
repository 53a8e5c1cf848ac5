/* The handle behind the public interface, and what each call does on its way in and out. */
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "api/iterator.h"
#include "job/resolve.h"

struct permgen_job {
    struct options options;
    struct buffer lists; /* of struct list */
    struct caller caller;

    /* The call in progress. Both outlast permgen_next_lines() while it has more to give. */
    struct job *resolved;
    struct line_iterator *iterator;

    /* All that the caller is given pointers into. These change only as a call ends, when it is done
     * with its arguments, so one call's results can be the next one's arguments. */
    char message[MESSAGE_MAX_BYTES];
    struct figures figures;
    char position[BIG_TEXT_BYTES];
    uint8_t batch[CURSOR_BATCH_CAPACITY];
};

/* Starts a call that does work: forgets the last one, and sets `resolved`.
 * `output_path` may be NULL. */
bool call_begin(permgen_job *job, enum call call, const char *output_path);

/* Shows the caller the message and the figures so far, and returns the status. */
permgen_status call_publish(permgen_job *job);

/* Ends the call, and publishes its results. */
permgen_status call_end(permgen_job *job);

#endif
