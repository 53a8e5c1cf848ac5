/* Writes a chunk's blocks from stamps, unless libzstd would do better. */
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
    DIRECT_GAVE_UP, /* libzstd would do better, a stamp is unusable, or the blocks do not fit */
    DIRECT_FAILED,
};

/* What an encoder would take for the chunk, given its bytes for so much of the start. The first
 * line counts once: it has nothing to copy from, and a long one may be most of those bytes. */
static inline uint64_t scale_to_chunk(const struct chunk *chunk, uint64_t bytes,
                                      uint64_t text_bytes) {
    const uint64_t first_line = MIN(chunk->text_bytes / chunk->lines, bytes);
    return first_line + (bytes - first_line) * chunk->text_bytes / text_bytes;
}

/* Says DIRECT_OK unless libzstd would come close to `bytes` for the chunk in hand. That takes a
 * trial, so it is not asked while whole pieces show a clear win. */
struct rival {
    enum direct_status (*compare)(void *self, uint64_t bytes, struct error *error);
    void *self;
};

/* For one thread. Set `stamps`, and leave the rest as zeros. */
struct direct_encoder {
    struct stamp_source stamps;
    struct table piece_ends;     /* by record: where in the chunk's text it last ended */
    struct block_writer repeats; /* scratch, for the match that stands for repeated pieces */
};

void direct_encoder_free(struct direct_encoder *encoder);

/* Writes all the blocks of the chunk's frame, in at most `*size` bytes, and sets that to their
 * size. The result depends on the chunk, that room and the rival alone. `rival` may be NULL. */
enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 const struct rival *rival, uint8_t *out, size_t *size,
                                 struct error *error);

#endif
