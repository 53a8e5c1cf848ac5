/* The earlier pieces of a chunk that a piece may borrow from. */
#ifndef ENCODE_LENDERS_H
#define ENCODE_LENDERS_H

#include "encode/variant.h"

/* A piece copies its prefix from an earlier one in steps of so many bytes, since a copy takes a
 * block, and each length another stamp. */
enum { PREFIX_STEP = 64 };

/* Pieces that share a slot only lose a chance to lend. */
enum { TAKE_SLOTS = 16, LABEL_SLOTS = 1024 };

struct placed_piece {
    const struct piece *piece; /* NULL if there is none */
    uint32_t position;         /* in the chunk's text */
};

/* Starts as zeros, but for `varies_affixes`, which is the chunk's. */
struct lenders {
    bool varies_affixes;
    struct placed_piece last, last_with_take[TAKE_SLOTS];
    /* Where affixes vary, a piece comes again for each, and many others may lie between: those of
     * other suffixes, and the rest of a large ragged section. So it is also kept by its shape and
     * units, and by those and its suffix. */
    struct placed_piece last_with_labels[LABEL_SLOTS];
};

void lenders_add(struct lenders *lenders, struct placed_piece placed);

/* From the lender that differs in the fewest bytes; all zeros if it is no variant of any. */
struct variant lend_variant(const struct lenders *lenders, struct placed_piece placed);

/* The start of the piece's prefix, as a copy from a lender. Its length may be 0. */
struct match lend_prefix(const struct lenders *lenders, struct placed_piece placed);

#endif
