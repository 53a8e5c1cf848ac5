/* Checks and counts all the input before anything is written, and settles the selection. */
#ifndef PREFLIGHT_PREFLIGHT_H
#define PREFLIGHT_PREFLIGHT_H

#include "plan/sizes.h"
#include "preflight/pass.h"

/* All zeros may be freed. */
struct preflight {
    struct selection selection;
    struct sizes *sizes; /* NULL if the input was not counted first */
    struct words_hash words;
    struct findings findings;
};

/* The selection cannot be settled without the total. */
static inline bool preflight_is_needed(const struct options *options) {
    return options->shards || options->has_sample;
}

/* Settles the range and no more: one pass, no sample drawn, no bytes counted. */
bool preflight_count(struct preflight *preflight, permgen_job *job, unsigned pass_flags);

/* Pipes are spooled, so that a pass can follow. */
bool preflight_take(struct preflight *preflight, permgen_job *job);

/* Takes a preflight and gives its notes, or else takes the selection as it was given, for output
 * that starts at once. */
bool preflight_if(bool wanted, struct preflight *preflight, permgen_job *job);

void preflight_free(struct preflight *preflight);

/* After a pass that made `lines` lines: if there was a preflight, checks that the pass met the same
 * words, and otherwise gives the notes that a preflight would have. */
bool preflight_conclude(const struct preflight *preflight, permgen_job *job, struct pass *pass,
                        uint64_t lines);

void preflight_notes(const struct preflight *preflight, const permgen_job *job);

#endif
