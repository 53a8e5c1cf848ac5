/* Checks and counts all the input before anything is written, and settles the selection. */
#ifndef RUN_PREFLIGHT_H
#define RUN_PREFLIGHT_H

#include "plan/sizes.h"
#include "run/notes.h"

struct preflight {
    const struct job *job;
    struct caller *caller;
    struct selection selection; /* as the job gives it, until a pass has fitted it to the total */

    bool first_line_is_too_large; /* for --limit-bytes */

    bool wants_catalog; /* a shuffle, a sample and a split do; counting then makes one */
    struct catalog *catalog;

    bool has_read_input; /* a pass has gone through it all, and set the next two */
    struct words_hash words;
    struct findings findings;

    /* Set by preflight_measure(). */
    struct sizes *sizes;
    struct split_parts split;
};

/* Reads nothing. */
void preflight_init(struct preflight *preflight, const struct job *job, struct caller *caller);
void preflight_free(struct preflight *preflight);

/* Settles the range, and reads all the input. It draws no sample. */
bool preflight_count(struct preflight *preflight, enum pass_kind kind);

/* Settles the whole selection, and reads no more than that takes, which is most often nothing.
 * Another pass may follow. */
bool preflight_select(struct preflight *preflight);

/* Does that, reads all the input, and finds the sizes and the parts. Another pass may follow. */
bool preflight_measure(struct preflight *preflight);

/* Whether the size of the text is only an estimate, as it is for part of a shuffle. */
static inline bool preflight_estimates_text(const struct preflight *preflight) {
    return preflight->sizes->is_scaled && !preflight->catalog->line_bytes &&
           !big_is_zero(&preflight->sizes->lines);
}

/* After that: refuses a job that cannot fit the disk, and says what would. `name` is the output's.
 * `free_bytes` is UINT64_MAX if not known. */
bool check_space(const struct preflight *preflight, const char *name, uint64_t free_bytes);

/* Opens the pass that makes the lines, with a planner. It reads the catalog, if there is one. */
bool preflight_open_last_pass(const struct preflight *preflight, struct pass *pass,
                              enum pass_kind kind, size_t chunk_size);

/* Gives the notes on what was found in all the input. */
void preflight_notes(const struct preflight *preflight);

/* After the pass that made `lines` lines. If the input was read before, checks that this pass met
 * the same words; if not, gives the notes now. */
bool preflight_conclude(const struct preflight *preflight, struct pass *pass, uint64_t lines);

#endif
