/* A random job, with random options, and its lines as a plain reference gives them: it lists every
 * arrangement, and then leaves out those that the options do not allow. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "jobs.h"

enum trial_size {
    TRIAL_SMALL,
    TRIAL_WIDE,    /* a pool of up to a hundred lines, or with a hundred spellings on one */
    TRIAL_VAST,    /* a pool of more units than a line can have */
    TRIAL_LONG,    /* a pool of words, with so many lines that its pieces are large */
    TRIAL_TIGHT,   /* a pool of up to 64 words, most of whose lines a limit on length cuts */
    TRIAL_SPELLED, /* a few pieces with spellings, and so many lines that they get shapes */
    TRIAL_ORDERED, /* as many, of a mask, of combinations, or within some swaps */
};

struct trial {
    permgen_job *job;
    struct text all; /* the lines */
    /* Each line as a word in a list would have it, or "" if no word could; each ends with NUL. */
    struct text phrases;
    size_t *line_start, lines;
    bool has_affixes;

    struct text ranks;                   /* of uint32_t: those of each line's spellings */
    size_t least_take, most_take, words; /* of the lines that there are */
};

/* Draws from random_below(). */
void trial_draw(struct trial *trial, enum trial_size size);
void trial_free(struct trial *trial);

/* Prints the last trial's options and list. */
void trial_describe(void);

/* A view of the lines from `first` up to `end`. */
struct text trial_slice(const struct trial *trial, size_t first, size_t end);

/* Whether a property holds for so many seeded trials, of all sizes but long and tight. */
bool trial_holds(bool (*property)(const struct trial *, permgen_job *), uint64_t rounds);

#endif
