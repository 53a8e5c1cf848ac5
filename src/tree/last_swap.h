/* The lines below a node that has one swap left, where nearly all of such a walk's time goes. Each
 * is the rest of the line as it stands, with two units exchanged. Nothing is counted there, and the
 * node does not move. */
#ifndef TREE_LAST_SWAP_H
#define TREE_LAST_SWAP_H

#include "tree/count.h"
#include "tree/tails.h"

/* Large, and not zeroed. */
struct last_swap {
    const struct node *node;
    struct row *row;
    struct row_consumer consumer;
    struct tails_draft draft;
    uint32_t size;                  /* of `rest`, with the ending */
    uint16_t start[WORD_MAX_UNITS]; /* by place: of its unit, in `rest` */
    uint8_t rest[WORD_MAX_BYTES + VECTOR_SLACK];
};

/* Whether it can walk the node, of a tree whose kinds have one spelling each. */
static inline bool last_swap_suits(const struct node *node) {
    return node_order(node)->swaps == 1 &&
           node_line_bytes(node) - node->text_bytes <= WORD_MAX_BYTES;
}

/* Gives the lines below the row's node, as tails. False if the consumer wants no more. */
bool last_swap_walk(struct last_swap *last, struct row *row, struct row_consumer consumer);

#endif
