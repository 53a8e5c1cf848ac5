/* How a node's lines and bytes, of any size, are shared among its children. */
#ifndef PLAN_SHARES_H
#define PLAN_SHARES_H

#include "core/table.h"
#include "tree/count.h"

/* ---- A quick way down a small pool's tree, for those who go down it for every line.
 *
 * Children of one group have equal shares, at every node that counts alike (tree/groups.h). Those
 * shares are remembered together, so a step is one look in a table and a sum over the spellings. */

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

/* ---- Descents */

/* A way down a tree. Set `node`, and leave the rest as zeros. */
struct descent {
    struct node *node;
    struct big lines;     /* below the node */
    bool is_proportional; /* as tree/count.h has it */

    /* The shares of this node's children so far, since many are equal. */
    struct table share_starts; /* by what a share depends on: its place in `shares`, from 1 */
    struct buffer shares;
    struct buffer exceptions; /* of uint32_t, by group; all 0 between calls */

    struct group_shares group_shares; /* of other nodes too, for unrank() */
};

void descent_free(struct descent *descent);

/* Starts from where the node is now. */
void descent_start(struct descent *descent, const struct big *lines);

/* Enters a child, which must have lines. Fails if counting has, or if a stop is due. */
bool descent_step(struct descent *descent, uint32_t child, struct error *error);

/* Adds the lines of the children before `end`, and their bytes if those are asked for. */
void descent_add_children(struct descent *descent, uint32_t end, bool with_bytes,
                          struct amount *sum);

/* Returns the child that holds `rank`, and makes the rank relative to it. If counting fails, the
 * result is of no use. */
uint32_t descent_locate(struct descent *descent, struct big *rank);

/* The same for the byte at `offset`. It adds the lines before that child to `lines`. */
uint32_t descent_locate_byte(struct descent *descent, struct big *offset, struct big *lines);

#endif
