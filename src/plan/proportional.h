/* The line at a rank, below a node whose children have shares in proportion to their weights
 * (tree/count.h), or in a mask. That takes no counting, and the node does not move. */
#ifndef PLAN_PROPORTIONAL_H
#define PLAN_PROPORTIONAL_H

#include "tree/count.h"

static inline bool proportion_suits(const struct node *node) {
    return node_is_proportional(node) || node_is_mask(node);
}

enum { LANES = 4 };

/* One place of a few lines, which are found side by side. */
typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

struct proportion {
    const struct node *node;
    const struct big *lines;        /* that the node has */
    __uint128_t reciprocal;         /* 2^128 over those; 0 if they are 2^63 or more */
    uint32_t radix[WORD_MAX_UNITS]; /* by place: its choices, unless some units are equal */
    lanes spelling[WORD_MAX_UNITS]; /* by place */
};

/* Borrows the node and its lines. */
void proportion_start(struct proportion *proportion, const struct node *node,
                      const struct big *lines);

/* Finds up to LANES lines, in about the time of one. */
void proportion_find(struct proportion *proportion, const struct big *rank, size_t count);

/* For one of those: writes what follows the node's own text, and returns the end. `out` needs
 * VECTOR_SLACK after that. */
uint8_t *proportion_spell(const struct proportion *proportion, size_t lane, uint8_t *out);

#endif
