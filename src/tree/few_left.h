/* The rows below a node that has few spellings left, and no limit on length that could cut a line.
 *
 * Given places, several spellings for a kind, and required kinds all keep last_places.h away, and
 * they often leave rows of a line or two. Here each is a mask on a set of bits, so a step costs the
 * same however many spellings are used up. Of the node, only its text, path and counts are kept up.
 */
#ifndef TREE_FEW_LEFT_H
#define TREE_FEW_LEFT_H

#include "tree/row.h"

/* A set has a bit for each of the spellings that are left, in order. */
struct few_left {
    struct node *node;
    struct row *row;
    struct row_consumer consumer;
    unsigned row_depth;

    unsigned spellings;
    uint32_t unit[FEW_SPELLINGS], kind[FEW_SPELLINGS]; /* by bit */
    uint64_t of_same_kind[FEW_SPELLINGS];              /* by bit */
    uint64_t of_place[WORD_MAX_UNITS];                 /* by depth: those of a given place, or 0 */
    uint32_t row_unit[2 * FEW_SPELLINGS];              /* a few more may be read after a row */
};

/* For each piece. The row has all but its lines. */
void few_left_start(struct few_left *few, struct node *node, struct row *row,
                    struct row_consumer consumer, unsigned row_depth);

/* Whether it can walk the node, which is above the rows' own place. If so, it is ready to. */
bool few_left_prepare(struct few_left *few);

/* Gives the rows below the node's children in `span`. False if the consumer wants no more. */
bool few_left_walk(struct few_left *few, struct span span);

#endif
