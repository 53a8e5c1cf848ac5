/* Writes a chunk's blocks from stamps. A piece that repeats an earlier one is one long match. */
#ifndef ENCODE_DIRECT_H
#define ENCODE_DIRECT_H

#include "core/chunk.h"
#include "encode/stamp_cache.h"

/* For one thread. Set `stamps` as its type says, and leave the rest as zeros. */
struct direct_encoder {
    struct stamp_user stamps;
    /* Scratch. */
    struct table piece_ends;     /* by record: where in the chunk's text the piece last ended */
    struct buffer bare_piece;    /* a piece without its common ends */
    struct block_writer repeats; /* a match of earlier pieces */
};

void direct_encoder_free(struct direct_encoder *encoder);

enum direct_status {
    DIRECT_OK,
    DIRECT_GAVE_UP, /* no parse suits some piece, or the blocks do not fit */
    DIRECT_FAILED,
};

/* Writes all the blocks of the chunk's frame, in at most `*size` bytes, and sets that to their
 * size. The blocks depend on the chunk alone. */
enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t *size, struct error *error);

#endif
