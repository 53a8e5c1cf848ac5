/* How a node's lines and bytes, of any size, are shared among its children. It counts afresh at
 * each node, which suits a single jump; tree/jump.h is for many. */
#ifndef PLAN_SHARES_H
#define PLAN_SHARES_H

#include "core/table.h"
#include "tree/count.h"

/* A way down a tree. Set `node`, and leave the rest as zeros. */
struct descent {
    struct node *node;
    struct big lines;     /* below the node */
    bool is_proportional; /* as tree/count.h has it */

    /* The shares of this node's children so far, since many are equal. */
    struct table share_starts; /* by what a share depends on: its place in `shares`, from 1 */
    struct buffer shares;
    struct buffer exceptions; /* of uint32_t, by group; all 0 between calls */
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
