/* The earlier pieces of a chunk that a piece may borrow from. */
#ifndef ENCODE_LENDERS_H
#define ENCODE_LENDERS_H

#include "encode/variant.h"

/* A piece copies its prefix from an earlier one in steps of so many bytes, since a copy takes a
 * block, and each length another stamp. */
enum { PREFIX_STEP = 64 };

/* Pieces that share a place only lose a chance to lend. */
enum { REMEMBERED_TAKES = 16, REMEMBERED_STOCKS = 256 };

struct placed_piece {
    const struct piece *piece; /* NULL if there is none */
    uint32_t position;         /* in the chunk's text */
};

/* All zeros at the start of a chunk. A job's sections go through their takes for each affix, so the
 * piece for the last affix is mostly the last one with the same take. But a large ragged section is
 * cut into many pieces, which only their stocks tell apart. */
struct lenders {
    struct placed_piece last, last_with_take[REMEMBERED_TAKES];
    struct placed_piece last_with_stock[REMEMBERED_STOCKS]; /* of the ragged ones */
};

void lenders_add(struct lenders *lenders, struct placed_piece placed);

/* All zeros if the piece is no variant of a lender. */
struct variant lend_variant(const struct lenders *lenders, struct placed_piece placed);

/* The start of the piece's prefix, as a copy from a lender. Its length may be 0. */
struct match lend_prefix(const struct lenders *lenders, struct placed_piece placed);

#endif
