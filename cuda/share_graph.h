/* The shares of every node of a section, in a form that a kernel can follow with no counting.
 *
 * Nodes that count alike are one *state*. Children that count alike share an *edge*, which has
 * their lines and their state: those of one class and tier (tree/groups.h) whose kinds have as many
 * units left. For 3 of "aabcd", where b, c and d are a class:
 *
 *     [a a b c d] -+- a, with 2 left:      12 lines -> [a b c d] ...
 *                  `- b, c or d, 1 left:    7 each  -> [a a x x] ...
 *
 * To take a step, a thread goes along the children, and takes each one's lines off its rank until
 * one holds it. So that a large pool needs no long walk, the children are cut into slices, and a
 * state's edges are followed by the lines before each slice. */
#ifndef CUDA_SHARE_GRAPH_H
#define CUDA_SHARE_GRAPH_H

#include "core/table.h"
#include "cuda/kernels.h"
#include "tree/node.h"

enum drawing_status {
    DRAWING_OK,
    DRAWING_TOO_LARGE, /* for the kernels' tables, or for the card */
    DRAWING_FAILED,
};

/* All zeros is ready for use, and it may be built many times. */
struct share_graph {
    struct graph_layout layout;
    struct buffer children; /* of struct graph_child, by spelling */
    struct buffer states;   /* the root's is the first */

    /* While it is built. */
    struct node *node;
    struct table known;               /* first the edges, and then the states */
    uint64_t key[1 + WORD_MAX_UNITS]; /* too large for the stack of a recursion */
    uint64_t steps;
    struct error *error;
};

void share_graph_free(struct share_graph *graph);

/* For a section with under 2^64 lines, with its node at the root. The node is left there. */
enum drawing_status share_graph_build(struct share_graph *graph, struct node *root,
                                      struct error *error);

#endif
