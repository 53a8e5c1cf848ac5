/* A place in a plain piece, which can move down and up, and be written as a smaller piece. */
#ifndef CPU_SUBTREE_H
#define CPU_SUBTREE_H

#include "core/piece.h"

struct subtree {
    struct units rest;         /* what the path leaves */
    const uint8_t *unit_text;  /* borrowed: each kind's bytes once, in order */
    struct bytes join, suffix; /* borrowed */
    unsigned depth;
    size_t prefix_bytes;
    uint16_t path[WORD_MAX_UNITS];  /* the kinds drawn so far */
    uint8_t prefix[LINE_MAX_BYTES]; /* their text, with joins */
};

void subtree_of_piece(struct subtree *tree, const struct piece *piece);

void subtree_enter(struct subtree *tree, unsigned kind);
void subtree_leave(struct subtree *tree);

/* The size of the text, given the number of lines, which must be under COUNT_HUGE. */
uint64_t subtree_text_bytes(struct subtree *tree, uint64_t lines);

/* `piece` must have room for the shape and the labels that are left. */
void subtree_to_piece(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                      struct piece *piece);

/* The same with no prefix. `text_bytes` still counts it. */
void subtree_to_tails(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                      struct piece *piece);

#endif
