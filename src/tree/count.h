/* How many lines are below a node, and how many bytes of text.
 *
 * Each count is made in the cheapest way that the node allows: from its stock in 64 bits, from a
 * formula, from an earlier node that counts alike, or with series (counter.h). If that last way
 * fails, the node's `has_failed` is set, and all its counts are 0 from then on. */
#ifndef TREE_COUNT_H
#define TREE_COUNT_H

#include "tree/counter.h"

enum { COUNTS_MEMO_BYTES = 1 << 20 };

/* Frees what the node holds, which is mostly its counts. */
void node_destroy(struct node *node);

/* Up to COUNT_HUGE. */
uint64_t node_lines(struct node *node);

void node_exact_lines(struct node *node, struct big *lines);

bool node_has_lines(struct node *node);

/* Given the node's lines, which must be under COUNT_HUGE. */
uint64_t node_text_bytes(struct node *node, uint64_t lines);

/* The size of each line, or 0 if that is not known to be one size. */
uint64_t node_line_bytes(const struct node *node);

/* Exact at any size. The bytes are of the whole text, and are 0 unless they are asked for. Unless
 * `first_link` is NO_KIND, a chain counts only its children of that kind and later ones. */
void node_count_from_link(struct node *node, uint32_t first_link, bool with_bytes,
                          struct amount *amount);

static inline void node_count(struct node *node, bool with_bytes, struct amount *amount) {
    node_count_from_link(node, NO_KIND, with_bytes, amount);
}

/* Whether the lines that start with each child are in proportion to its weight, at this node and at
 * all below. A child's weight is its kind's count, or 1 with --repeat. */
bool node_is_proportional(const struct node *node);

/* Whether it is a root whose lines each have all of a chain's units, in any spellings. */
static inline bool node_is_mask(const struct node *node) {
    const struct tree *tree = node->tree;
    return tree->rules->order == IN_ORDER && !tree->rules->repeat && !node->depth &&
           !node_order(node)->loose && node->section.take == tree->kinds &&
           node_fit(node) == FIT_ALL;
}

/* The weight of all the children of such a node, if its next place is free. */
static inline unsigned node_weight(const struct node *node) {
    return node->tree->rules->repeat ? node->tree->spellings : node->stock.units;
}

/* The text of such a node, given its lines. */
void node_proportional_bytes(const struct node *node, const struct big *lines, struct big *bytes);

#endif
