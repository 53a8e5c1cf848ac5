/* A variant is a piece that differs from an earlier one of its chunk only in some bytes of its
 * prefix, or of its suffix, as most do where a job has many affixes of one length. All else lies a
 * constant distance back. Those bytes come from the line above or, if there is just one, are a
 * run of literals.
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
    uint32_t first_label, label_count; /* from the first that differs to the last */
};

/* `offset` is the distance between the two pieces' text. */
struct variant variant_of(const struct piece *piece, const struct piece *earlier, uint32_t offset);

/* Feeds the writer all of the piece. */
bool variant_parse(struct variant variant, const struct piece *piece, struct row_walker *walker,
                   struct block_writer *writer, struct error *error);

#endif
