/* The line at a rank, below a node whose children have shares in proportion to their weights
 * (tree/count.h). That takes no counting, and the node does not move. */
#ifndef PLAN_PROPORTIONAL_H
#define PLAN_PROPORTIONAL_H

#include "tree/count.h"

/* Whether such a node's lines are few enough for this, which works in 128 bits. */
static inline bool may_spell_in_proportion(const struct node *node, const struct big *lines) {
    __uint128_t product;
    return lines->size <= 2 && multiply_wide(big_to_wide(lines), node_weight(node), &product);
}

/* Writes what follows the node's own text, without the newline, and returns the end. `out` needs
 * VECTOR_SLACK after that. */
uint8_t *spell_in_proportion(const struct node *node, __uint128_t lines, __uint128_t rank,
                             uint8_t *out);

/* The same for whole lines, with the node's text and their newlines. Several are quicker together.
 */
uint8_t *write_lines_in_proportion(const struct node *node, __uint128_t lines,
                                   const __uint128_t *rank, size_t count, uint8_t *out);

#endif
