/* Checks and counts all the input before anything is written, and settles the selection. */
#ifndef RUN_SURVEY_H
#define RUN_SURVEY_H

#include "plan/census.h"
#include "run/pass.h"

/* All zeros may be freed. */
struct survey {
    struct selection selection;
    struct census *census; /* NULL if the input was not surveyed */
    struct words_hash words;
    struct findings findings;
};

/* The selection cannot be settled without the total. */
static inline bool survey_is_needed(const struct options *options) {
    return options->shards || options->has_sample;
}

/* Settles the range and no more: one pass, no sample drawn, no bytes counted. */
bool survey_count(struct survey *survey, permgen_job *job, unsigned pass_flags);

/* Pipes are spooled, so that a pass can follow. */
bool survey_take(struct survey *survey, permgen_job *job);

/* Takes a survey and gives its notes, or else takes the selection as it was given, for output that
 * starts at once. */
bool survey_if(bool wanted, struct survey *survey, permgen_job *job);

void survey_free(struct survey *survey);

/* After a pass that made `lines` lines: if there was a survey, checks that the pass met the same
 * words, and otherwise gives the notes that a survey would have. */
bool survey_conclude(const struct survey *survey, permgen_job *job, struct pass *pass,
                     uint64_t lines);

void survey_notes(const struct survey *survey, const permgen_job *job);

#endif
