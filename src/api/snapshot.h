/* All that cursors need of a job, kept apart from it and from its lists. It does not change, so
 * cursors on any threads share it, and the last of them frees it. */
#ifndef API_SNAPSHOT_H
#define API_SNAPSHOT_H

#include "plan/numbered.h"
#include "run/preflight.h"

struct snapshot {
    atomic_size_t holders;
    struct selection selection; /* with the catalog that its cursors read */
    struct big bytes_before;    /* the text before a selection that is not drawn */
    char lines[BIG_TEXT_BYTES], text_bytes[BIG_TEXT_BYTES]; /* the second is "" if not known */

    /* What the selection borrows. One of text has the first two, and one of numbers the others. */
    struct job *job;
    struct preflight preflight;
    struct snapshot *text;
    struct numbered numbered;
};

/* Both return NULL on failure. The caller is the new snapshot's one holder. */

/* Takes the job over, even on failure. */
struct snapshot *snapshot_new(struct job *job, struct caller *caller);

/* The same lines as another's, as rows of numbers. */
struct snapshot *snapshot_as_numbers(struct snapshot *other, struct numbering numbering,
                                     const struct stop *stop, struct error *error);

void snapshot_release(struct snapshot *snapshot);

static inline struct snapshot *snapshot_of_text(struct snapshot *snapshot) {
    return snapshot->text ? snapshot->text : snapshot;
}

#endif
