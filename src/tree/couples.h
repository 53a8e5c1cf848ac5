/* Tight limits on length leave only a few lines in a row, and the work on each row then counts for
 * most. So the rows of such a piece start a level higher, and each of their units is a
 * couple: two spellings, with the join between them.
 *
 *     start        unit              start      couple
 *     "ash-elm-"   "up"              "ash-"     "elm-up"
 *     "ash-oak-"   "up"       -->               "oak-up"
 *     "ash-up-"    "elm"                        "up-elm"
 *                  "oak"                        "up-oak"
 *
 * The same few limits come again and again, so the couples that fit each are listed once, and a row
 * only leaves out those that its path has used. */
#ifndef TREE_COUPLES_H
#define TREE_COUPLES_H

#include "tree/row.h"

enum {
    MOST_COUPLES = FEW_SPELLINGS * FEW_SPELLINGS,
    KEPT_COUPLES = 4 * MOST_COUPLES,
    /* Two limits, each on two spellings that are shorter than a block. */
    COUPLE_LISTS = 2 * 2 * BLOCK_COPY_BYTES,
};

struct couple_list {
    bool is_filled;
    uint16_t first, end; /* among the kept couples */
};

struct couples {
    const struct tree *tree;
    unsigned join_bytes;
    const uint64_t *shorter_than;

    /* By the sum of the two limits on length. A piece has one pair of limits, shifted by the length
     * of a path and then cut to what a couple can have, so no two have the same sum. */
    struct couple_list list[COUPLE_LISTS];
    uint16_t kept;
    uint32_t unit[KEPT_COUPLES];
    uint64_t spellings[KEPT_COUPLES]; /* the two of each unit, as bits */

    uint32_t row[MOST_COUPLES + BLOCK_COPY_BYTES];
};

/* Whether couples can be had, and would pay, for a piece that has this row's node and ending. Its
 * tree has at most FEW_SPELLINGS, one for each kind. */
bool couples_suit(const struct row *row);

/* For each such piece. `shorter_than[n]` has the spellings that are shorter than n, as bits, for
 * any n that is a limit less a length. Both are borrowed. */
void couples_start(struct couples *couples, const struct node *node, const uint64_t *shorter_than);

/* Puts into `row` the couples that are in stock and fit the limits, and returns how many. */
unsigned couples_fill_row(struct couples *couples, uint64_t in_stock, struct length_limits limits);

#endif
