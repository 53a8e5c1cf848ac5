/* Checks and counts all the input before anything is written, and settles the selection. */
#ifndef PREFLIGHT_PREFLIGHT_H
#define PREFLIGHT_PREFLIGHT_H

#include "plan/sizes.h"
#include "preflight/notes.h"

struct preflight {
    const struct job *job;
    struct caller *caller;
    struct selection selection; /* as the job gives it, until a pass has fitted it to the total */

    bool has_read_input; /* a pass has gone through it all, and set the next two */
    struct words_hash words;
    struct findings findings;

    struct sizes *sizes; /* set by preflight_measure() */
};

/* Reads nothing. Output that starts at once uses the selection as it is now. */
void preflight_init(struct preflight *preflight, const struct job *job, struct caller *caller);
void preflight_free(struct preflight *preflight);

/* Settles the range, in one pass. It draws no sample, and leaves nothing to free. */
bool preflight_count(struct preflight *preflight, enum pass_kind kind);

/* Settles the whole selection, and finds its sizes. Another pass may follow. */
bool preflight_measure(struct preflight *preflight);

/* Gives the notes on what either of those two found. */
void preflight_notes(const struct preflight *preflight);

/* After the pass that made `lines` lines. If the input was read before, checks that this pass met
 * the same words; if not, gives the notes now. */
bool preflight_conclude(const struct preflight *preflight, struct pass *pass, uint64_t lines);

/* Reads only as far as the first line of the whole job. Another pass may follow. */
bool preflight_any_line(const struct job *job, struct caller *caller, bool *has_lines);

#endif
