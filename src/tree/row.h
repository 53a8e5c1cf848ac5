/* Any piece as rows: lines that follow each other, and differ only in their last open place
 * or, where they have couples (couples.h), in their last two.
 *
 *     start       unit     ending
 *     "red-fox-"  "ash"    "!\n"
 *                 "elm"
 *                 "up"
 *
 * Text and the parse of ragged lines are both made a row at a time. Unless a piece has short rows
 * (walker.h), two nodes whose paths differ only in order have the same rows below. */
#ifndef TREE_ROW_H
#define TREE_ROW_H

#include "core/piece.h"
#include "tree/node.h"

enum {
    /* A node with more children gives a row for each such block of spellings. */
    ROW_MAX_LINES = 1024,
    ROW_WIDTH_BITS = 12,
    FEW_SPELLINGS = 64, /* so few fit the bits of one number */
    /* The parse remembers at most so many rows. A ragged shape with more would lose its sources
     * part of the way through, so the planner takes its children instead, where it can tell. */
    RAGGED_PIECE_ROWS = 1 << 14,
};

/* A line's last unit as one number, which sorts as its spelling does. */
static inline uint32_t row_unit(uint32_t spelling, unsigned width) {
    return spelling << ROW_WIDTH_BITS | (width - 1);
}

static inline uint32_t unit_spelling(uint32_t unit) {
    return unit >> ROW_WIDTH_BITS;
}

static inline uint32_t unit_width(uint32_t unit) {
    return unit % (1 << ROW_WIDTH_BITS) + 1;
}

/* The same for a couple: two spellings, with the join between them. Its unit_spelling() sorts
 * rightly, but is none of the tree's. */
static inline uint32_t couple_unit(uint32_t first, uint32_t second, unsigned width) {
    return row_unit(first * FEW_SPELLINGS + second, width);
}

static inline uint32_t couple_first(uint32_t unit) {
    return unit_spelling(unit) / FEW_SPELLINGS;
}

static inline uint32_t couple_second(uint32_t unit) {
    return unit_spelling(unit) % FEW_SPELLINGS;
}

/* Returns how many. Which kinds are left cannot be predicted, so there is no branch on it. */
static inline unsigned list_in_stock(const struct kind *kind, struct span span, uint32_t *unit) {
    unsigned lines = 0;
#pragma GCC unroll 4
    for (uint32_t k = span.first; k < span.end; k++) {
        unit[lines] = row_unit(k, kind[k].width);
        lines += kind[k].count != 0;
    }
    return lines;
}

/* The same for a set of few spellings, which has a bit for each. */
static inline unsigned list_in_set(uint64_t set, const uint32_t *unit_of, uint32_t *unit) {
    unsigned lines = 0;
    for (; set; set &= set - 1)
        unit[lines++] = unit_of[__builtin_ctzll(set)];
    return lines;
}

/* The lines below a node, without their start (tails.h). A unit is that of the line's last open
 * place, but its width is of all that comes before the ending. */
struct tails {
    uint32_t lines, widest;
    uint64_t number; /* from 1, and never used for others by the same walker; or 0 */
    const uint32_t *unit;
    struct bytes text; /* with each line's ending */
};

/* All texts have VECTOR_SLACK after them. */
struct row {
    const struct node *node; /* for its tree, path and text, which is the lines' start */
    unsigned piece_depth;    /* of the node at which the piece starts */
    unsigned depth;          /* of the last open place */
    struct bytes ending;     /* with the newline; the same for the whole piece */
    unsigned lines;
    const uint32_t *unit; /* a few more may be read after the last */
    /* If set, each of the piece's rows has couples for units, and a row may have more than
     * ROW_MAX_LINES. Each spelling fits BLOCK_COPY_BYTES together with the join, or with the
     * ending. */
    bool has_couples;
    const struct tails *tails; /* unless NULL, the row is all the lines of a higher node */
};

static inline void row_set_tails(struct row *row, const struct tails *tails) {
    row->tails = tails;
    row->lines = tails->lines;
    row->unit = tails->unit;
}

/* Of a couple's first spelling, and the join after it. */
static inline uint32_t couple_first_bytes(const struct row *row, uint32_t unit) {
    const struct tree *tree = row->node->tree;
    return tree->spelling[couple_first(unit)].width + (uint32_t)row->node->join.size;
}

struct row_consumer {
    bool (*take)(void *self, const struct row *row); /* false if it wants no more */
    void *self;
    bool accepts_couples, accepts_tails;
    /* Unless NULL, it is offered each node above the rows, if the piece has short ones (walker.h).
     * It returns whether it has taken all the node's lines. */
    bool (*take_node)(void *self, const struct row *row);
};

#endif
