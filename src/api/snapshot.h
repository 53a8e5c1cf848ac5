/* All that cursors need of a job, kept apart from it and from its lists. It does not change, so
 * cursors on any threads share it, and the last of them frees it. */
#ifndef API_SNAPSHOT_H
#define API_SNAPSHOT_H

#include "preflight/preflight.h"

struct snapshot {
    atomic_size_t holders;
    struct job *job;
    struct preflight preflight;                             /* for its selection and its catalog */
    bool is_range;                                          /* not a sample or a shuffle */
    struct big bytes_before;                                /* the text before that range */
    char lines[BIG_TEXT_BYTES], text_bytes[BIG_TEXT_BYTES]; /* the second is "" if not known */
};

/* Takes the job over, even on failure, when it returns NULL. The caller is its one holder. */
struct snapshot *snapshot_new(struct job *job, struct caller *caller);

void snapshot_release(struct snapshot *snapshot);

#endif
