/* Writes a chunk's blocks from stamps. */
#ifndef ENCODE_DIRECT_H
#define ENCODE_DIRECT_H

#include "core/chunk.h"
#include "core/table.h"
#include "encode/stamp.h"

/* Finds or builds a piece's stamp, as stamp_build() does. It lasts until the next call. */
struct stamp_source {
    const struct stamp *(*get)(void *self, struct stamp_request request, struct error *error);
    void *self;
};

enum direct_status {
    DIRECT_OK,
    DIRECT_GAVE_UP, /* a stamp is unusable, or the blocks do not fit */
    DIRECT_FAILED,
};

/* For one thread. Set `stamps`, and leave the rest as zeros. */
struct direct_encoder {
    struct stamp_source stamps;
    struct table piece_ends;     /* scratch, by record: where in the text it last ended */
    struct buffer opening;       /* scratch, for the block of a frame's long first prefix */
    struct buffer bare_piece;    /* scratch, for a piece without its common ends */
    struct block_writer repeats; /* scratch, for the match that stands for repeated pieces */
};

void direct_encoder_free(struct direct_encoder *encoder);

/* Writes all the blocks of the chunk's frame, in at most `*size` bytes, and sets that to their
 * size. The blocks depend on the chunk alone. */
enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t *size, struct error *error);

/* What some of a chunk's text takes. */
struct probe {
    uint32_t pieces, text_bytes;
    size_t block_bytes;
    uint64_t rival_bits; /* the least that libzstd would take for it: see least_bits_a_line() */
};

/* Measures `enough` text or a little more, from the piece `first` on, and writes nothing. It also
 * gives up where the parse would be slower than libzstd. */
enum direct_status direct_probe(struct direct_encoder *encoder, const struct chunk *chunk,
                                const struct piece *first, uint32_t enough, struct probe *probe,
                                struct error *error);

#endif
