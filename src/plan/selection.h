/* Which of a job's positions are wanted: a range, a sample of one, or a range of a shuffle. */
#ifndef PLAN_SELECTION_H
#define PLAN_SELECTION_H

#include "plan/sample.h"
#include "plan/shuffle.h"

struct range {
    struct big first;
    struct big lines; /* if `bounded` */
    bool bounded;
};

/* Cuts a range down to the positions that a job of `total` lines has. */
void range_fit(struct range *range, const struct big *total);

/* Narrows a fitted range to part `index` of `parts`, counting from 1. */
void range_shard(struct range *range, uint64_t index, uint64_t parts);

struct selection {
    struct range range;
    bool is_sampled; /* only the sample is selected, and not the whole range */
    struct sample sample;
    bool is_shuffled; /* the range is of the job's lines in the shuffle's order */
    struct shuffle shuffle;
    const struct catalog *catalog; /* for finding the lines of those two */
};

/* For a range that is bounded. */
static inline void selection_lines(const struct selection *selection, struct big *lines) {
    if (selection->is_sampled)
        big_set(lines, selection->sample.count);
    else
        big_copy(lines, &selection->range.lines);
}

/* Whether each line has to be found by itself. */
static inline bool selection_is_drawn(const struct selection *selection) {
    return selection->is_shuffled || selection->is_sampled;
}

/* The position in the job of the line that is `offset` lines into the selection. */
void selection_position(const struct selection *selection, const struct big *offset,
                        struct big *position);

/* Whether a drawn selection's positions can be had in batches, as 128-bit numbers. */
bool selection_is_narrow(const struct selection *selection);
/* For such a selection: the positions of up to POSITION_BATCH lines, from offset `first`. */
void selection_positions(const struct selection *selection, __uint128_t first, size_t count,
                         __uint128_t *position);

/* The position of the sample's line number `index`. */
void selection_sampled(const struct selection *selection, size_t index, struct big *position);

/* How many of the sample's lines, from number `first` on, come before the position `end`. */
size_t selection_sampled_until(const struct selection *selection, size_t first,
                               const struct big *end);

/* For lines in order: how many of the selected ones come before a position of the job. */
void selection_lines_before(const struct selection *selection, const struct big *position,
                            struct big *lines);

#endif
