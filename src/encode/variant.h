/* A variant is a piece that differs from an earlier one of its chunk, its original, only in some
 * bytes of its prefix, or of its suffix, as most do where a job has many affixes of one length. All
 * else lies a constant distance back. Those bytes come from the line above or, if there is just
 * one, are a run of literals.
 *
 *     the original           the variant
 *     ash-elm2019            [ash-elm20]20
 *     ash-tulip2019          [ash-tulip20]20 */
#ifndef ENCODE_VARIANT_H
#define ENCODE_VARIANT_H

#include "tree/walker.h"
#include "zstd/blocks.h"

/* All zeros for a piece that is no variant. */
struct variant {
    uint32_t offset;                   /* back to the original's text */
    uint32_t first_label, label_count; /* from the first that differs to the last */
};

struct placed_piece {
    const struct piece *piece; /* NULL if there is none */
    uint32_t position;         /* in the chunk's text */
};

/* The earlier pieces of a chunk that may be originals. It starts as zeros, but for
 * `varies_affixes`. Pieces that share a slot only lose a chance. */
struct originals {
    bool varies_affixes; /* as in the chunk */
    struct placed_piece last_with_take[16];
    /* Where affixes vary, a piece comes again for each, and many others may lie between. So it is
     * also kept by its shape and units, and by those and its suffix. */
    struct placed_piece last_with_labels[1024];
};

void originals_add(struct originals *originals, struct placed_piece placed);
/* From the original that differs in the fewest bytes. */
struct variant find_variant(const struct originals *originals, struct placed_piece placed);

/* Feeds the writer all of the piece. */
bool variant_parse(struct variant variant, const struct piece *piece, struct row_walker *walker,
                   struct block_writer *writer, struct error *error);

#endif
