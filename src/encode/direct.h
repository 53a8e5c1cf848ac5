/* Writes a chunk's blocks from stamps, and says whether libzstd might do better. */
#ifndef ENCODE_DIRECT_H
#define ENCODE_DIRECT_H

#include "core/chunk.h"
#include "core/table.h"
#include "encode/stamp.h"

/* Finds or builds a piece's stamp, as stamp_build() does. It lasts until the next call. */
struct stamp_source {
    const struct stamp *(*get)(void *self, const struct piece *piece, bool is_minor,
                               struct error *error);
    void *self;
};

/* For one thread. Set `stamps`, and leave the rest as zeros. */
struct direct_encoder {
    struct stamp_source stamps;
    struct table piece_ends;     /* by record: where in the chunk's text it last ended */
    struct block_writer repeats; /* scratch, for the match that stands for repeated pieces */
};

void direct_encoder_free(struct direct_encoder *encoder);

/* Judges by the pieces' totals alone, so it costs next to nothing. */
bool direct_is_worth_trying(const struct chunk *chunk);

enum direct_status {
    DIRECT_OK,
    DIRECT_GAVE_UP, /* a stamp is unusable, or the blocks do not fit */
    DIRECT_FAILED,
};

struct direct_blocks {
    size_t size;
    bool is_clear_win; /* libzstd would do no better, or not by much */
};

/* Writes all the blocks of the chunk's frame, in at most `capacity` bytes. The result depends on
 * the chunk and `capacity` alone. */
enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t capacity, struct direct_blocks *blocks,
                                 struct error *error);

#endif
