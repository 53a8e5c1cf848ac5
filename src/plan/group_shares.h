/* A quick way down a small pool's tree, for those who go down it for every line.
 *
 * Children of one group have equal shares, at every node that counts alike (tree/groups.h). Those
 * shares are remembered together, so a step is one look in a table and a sum over the spellings. */
#ifndef PLAN_GROUP_SHARES_H
#define PLAN_GROUP_SHARES_H

#include "core/table.h"
#include "tree/count.h"

/* For one pool. All zeros is ready for use. */
struct group_shares {
    struct table starts;  /* by what a node's counts depend on: its place in `shares`, from 1 */
    struct buffer shares; /* of uint64_t, by group: 1 more than the lines, or 0 if not known */
};

void group_shares_free(struct group_shares *known);

bool suits_group_shares(const struct node *node, const struct big *lines);

/* Enters the child that holds `rank`, makes the rank relative to it, and sets its `lines`. */
bool enter_by_group_shares(struct group_shares *known, struct node *node, uint64_t *rank,
                           uint64_t *lines, struct error *error);

#endif
