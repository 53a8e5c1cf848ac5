/* Finds lines by their ranks, following the graph of counts (graph.h), which grows as it is needed.
 * In a large pool most of a step is spent waiting for memory, so several lines go side by side. */
#ifndef TREE_JUMP_H
#define TREE_JUMP_H

#include "tree/graph.h"

enum { JUMP_LANES = 16 };

/* One line on its way down. */
struct lane {
    uint32_t state, block, edge;
    uint64_t rank[GRAPH_MAX_LIMBS];   /* within the state */
    uint64_t before[GRAPH_MAX_LIMBS]; /* the state's sum before `block` */
    struct buffer moves;              /* of struct move: the draws so far */
    /* The edges of one block's spellings, after so many of those moves. */
    struct buffer edges;
    uint32_t edges_block;
    size_t edges_moves;
    struct buffer path; /* of uint32_t: the spellings below the node */
};

/* For one thread. Set the graph's `most_bytes`, and leave the rest as zeros. */
struct jumper {
    struct graph graph;
    struct lane lane[JUMP_LANES];
};

void jumper_free(struct jumper *jumper);

/* Both write whole lines. They are for a node that is no line, and that suits the graph; it ends
 * where it began. `out` needs VECTOR_SLACK after the text. They return the end, or NULL with the
 * node failed. */
uint8_t *jump_to_line(struct jumper *jumper, struct node *node, const struct big *rank,
                      uint8_t *out);
uint8_t *jump_to_lines(struct jumper *jumper, struct node *node, const __uint128_t *rank,
                       size_t count, uint8_t *out);

#endif
