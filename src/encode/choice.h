/* Chooses a chunk's encoder, before either starts on its frame.
 *
 * Where the plan cannot tell (odds.h), both are tried on a small part of the chunk. That starts at
 * the middle piece, since a selection's first and last chunks have odd pieces at one end. */
#ifndef ENCODE_CHOICE_H
#define ENCODE_CHOICE_H

#include "encode/direct.h"

struct trial_frame {
    size_t size;      /* 0 on failure */
    uint32_t matches; /* in its first block */
};

/* libzstd, for a trial. */
struct rival {
    /* Compresses so much text from the piece `first` on. */
    struct trial_frame (*compress_from)(void *self, const struct chunk *chunk,
                                        const struct piece *first, size_t text_bytes,
                                        struct error *error);
    void *self;
};

enum choice { CHOSE_DIRECT, CHOSE_LIBZSTD, CHOICE_FAILED };

/* It depends on the chunk and the job's `chunk_size` alone. */
enum choice choose_encoder(struct direct_encoder *encoder, struct rival rival,
                           const struct chunk *chunk, size_t chunk_size, struct error *error);

#endif
