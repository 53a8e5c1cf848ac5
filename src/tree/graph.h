/* The graph of counts: the shares of every node's children, in a form that a jump can follow with
 * no counting, on the CPU (jump.h) or in a kernel.
 *
 * Nodes that have as many lines below each class of child are one *state*. Spellings of one class
 * and length (groups.h) are a *column*, which has an *edge* for each number of units that a kind of
 * it may have left. An edge has a child's lines, and its state. For 3 of "aabcd":
 *
 *     [a a b c d] -+- a, with 2 left:      12 lines -> [a b c d] ...
 *                  `- b, c or d, 1 left:    7 each  -> [a a x x] ...
 *
 * A step goes along the children, and takes each one's lines off the rank until one holds it. So
 * that a large pool needs no long walk, the spellings are cut into *blocks*, and each column's
 * members are counted up to each block. The lines before a block are then a dot product, which a
 * state keeps for each *slice* of a few blocks. Such sums take no kind to have been drawn, and are
 * corrected for the few that have. A draw never adds to a child's lines, so no sum is too small.
 *
 * In a chain with no filter, a node's lines are the last lines of the first node at its depth. All
 * the nodes at a depth then *share* that one's state, and a jump that enters it passes the lines
 * that its own node lacks. */
#ifndef TREE_GRAPH_H
#define TREE_GRAPH_H

#include "core/table.h"
#include "tree/count.h"

enum {
    GRAPH_MAX_DRAWS = 32, /* from a node that it is used for, unless no draw moves an edge */
    GRAPH_MAX_LIMBS = 11, /* of a sum, which may need one more than that node's lines */
    LEAST_BLOCK_BITS = 5, /* going along so many spellings costs about as much as a dot product */
};

#define NEVER_MOVES UINT32_MAX

/* A state's number is its offset in `states`, in words. None is 0. Its first word is the limbs that
 * each of its numbers has. These follow: its lines, those of each edge, and those before each
 * slice. Last come the edges' states, as uint32_t, which are 0 until they are known.
 *
 * Set `most_bytes`, for the states, and leave the rest as zeros. */
struct graph {
    const struct tree *tree;
    uint64_t loads; /* the node's, when the columns were laid out */
    size_t most_bytes;

    enum likeness likeness; /* of a state's nodes. SAME_TAILS makes each kind a class. */
    bool is_shared;         /* as a chain's states may be */
    uint32_t columns, edges, blocks, slices;
    unsigned block_bits, slice_bits; /* a block has 2^n spellings, and a slice 2^n blocks */
    struct buffer full_edges;        /* of uint32_t, by column: that of a kind not yet drawn from */
    struct buffer edge_of;           /* of uint32_t, by spelling: the same */
    struct buffer next_of_kind;      /* of uint32_t, by spelling: a ring, or else NEVER_MOVES */
    struct buffer members_before;    /* of uint32_t, by block and column, and for all; or none */

    struct table known; /* by node_key(): the state */
    struct buffer states;
    uint64_t clearings; /* each makes all the states' numbers void */
    struct node_key key;
};

void graph_free(struct graph *graph);

/* What a graph takes for a tree, beside its states. */
static inline size_t graph_layout_bytes(size_t spellings) {
    return 3 * spellings * sizeof(uint32_t);
}

static inline bool graph_suits(const struct node *node, const struct big *lines) {
    return lines->size < GRAPH_MAX_LIMBS &&
           (node->stock.take <= GRAPH_MAX_DRAWS || node->tree->rules->repeat || node->is_ordered);
}

/* In an ordered tree, each kind is a column, and the states may be too many to be worth keeping. */
bool graph_has_room_for(const struct graph *graph, const struct node *node);

/* How many edges lie below a kind's full one, from which each draw moves it down one. None do if it
 * cannot run out, or if every state knows how many of it are left. */
static inline unsigned graph_most_draws(const struct graph *graph, uint32_t kind) {
    const struct tree *tree = graph->tree;
    return tree->rules->repeat || graph->likeness == SAME_TAILS || is_set_apart(tree, kind)
               ? 0
               : MIN(tree->kind[kind].count, (unsigned)GRAPH_MAX_DRAWS);
}

static inline uint32_t graph_full_edge(const struct graph *graph, uint32_t spelling) {
    return ((const uint32_t *)graph->edge_of.data)[spelling];
}

static inline uint32_t graph_next_of_kind(const struct graph *graph, uint32_t spelling) {
    return ((const uint32_t *)graph->next_of_kind.data)[spelling];
}

/* The edge of a child, as its kind is at the node. */
static inline uint32_t graph_edge_now(const struct graph *graph, const struct node *node,
                                      uint32_t spelling) {
    const uint32_t kind = node->tree->spelling[spelling].kind;
    const unsigned most_draws = graph_most_draws(graph, kind);
    return graph_full_edge(graph, spelling) - most_draws +
           MIN(node->stock.kind[kind].count, most_draws);
}

/* The node's state, which is added if it is new. Past `most_bytes`, all others are forgotten first.
 * Returns 0, with the node failed, if counting fails or memory runs out. */
uint32_t graph_state_of(struct graph *graph, struct node *node);

/* Makes the graph just the states below a node of under 2^64 lines, with all their edges, and
 * returns that node's. Each state's lines are the sum of its children's, so no series is needed. A
 * sum that takes no kind as drawn may wrap around, and is right again once it is corrected. 0 if
 * the states would be too large, or if the node has failed. */
uint32_t graph_fill(struct graph *graph, struct node *root);

/* ---- The parts of a state, for those who follow the graph */

static inline uint64_t *state_lines(const struct graph *graph, uint32_t state) {
    return (uint64_t *)graph->states.data + state + 1;
}

static inline size_t state_limbs(const struct graph *graph, uint32_t state) {
    return state_lines(graph, state)[-1];
}

static inline uint64_t *state_edge_lines(const struct graph *graph, uint32_t state, size_t limbs) {
    return state_lines(graph, state) + limbs;
}

static inline uint64_t *state_slices(const struct graph *graph, uint32_t state, size_t limbs) {
    return state_edge_lines(graph, state, limbs) + graph->edges * limbs;
}

static inline uint32_t *state_edge_states(const struct graph *graph, uint32_t state, size_t limbs) {
    return (uint32_t *)(state_slices(graph, state, limbs) + graph->slices * limbs);
}

static inline const uint32_t *members_before_block(const struct graph *graph, uint32_t block) {
    return (const uint32_t *)graph->members_before.data +
           (size_t)MIN(block, graph->blocks) * graph->columns;
}

/* The lines of the children before a block, or of them all for any past the last, if none had been
 * drawn. */
static ALWAYS_INLINE void lines_before_block(const struct graph *graph, const uint64_t *edge_lines,
                                             size_t limbs, uint32_t block, uint64_t *sum) {
    const uint32_t *full_edge = (const uint32_t *)graph->full_edges.data;
    const uint32_t *members = members_before_block(graph, block);
    for (size_t i = 0; i < limbs; i++)
        sum[i] = 0;
#pragma GCC unroll 4
    for (uint32_t column = 0; column < graph->columns; column++)
        limbs_add_scaled(sum, edge_lines + full_edge[column] * limbs, members[column], limbs);
}

#endif
