/* A variant is a piece that differs from an earlier one of its chunk only in a few bytes of its
 * prefix or suffix, as most do where a job has many of those. All else lies a constant distance
 * back, and the bytes that differ come from the line above, or are a run of literals.
 *
 *     the earlier piece      the variant
 *     ash-elm2019            [ash-elm20]20
 *     ash-tulip2019          [ash-tulip20]20 */
#ifndef ENCODE_VARIANT_H
#define ENCODE_VARIANT_H

#include "encode/blocks.h"
#include "tree/rows.h"

/* All zeros for a piece that is no variant. */
struct variant {
    uint32_t offset;
    uint32_t first_label, labels; /* that may differ */
};

/* `offset` is the distance between the two pieces' text. */
struct variant variant_of(const struct piece *piece, const struct piece *earlier, uint32_t offset);

/* Feeds the writer all of the piece. */
bool variant_parse(struct variant variant, const struct piece *piece, struct row_walker *walker,
                   struct block_writer *writer, struct error *error);

#endif
