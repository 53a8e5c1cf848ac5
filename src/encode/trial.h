/* libzstd as the direct encoder's rival: its size for a chunk is guessed from the chunk's start. */
#ifndef ENCODE_TRIAL_H
#define ENCODE_TRIAL_H

#include "encode/direct.h"

/* For one chunk. Leave the sizes as zeros. */
struct trial {
    const struct chunk *chunk;
    /* Compresses at most half of the chunk's text. Returns the frame's size; 0 on failure. */
    size_t (*compress_start)(void *self, const struct chunk *chunk, size_t text_bytes,
                             struct error *error);
    void *self;
    size_t of_short_start, of_long_start; /* found when they are first needed */
};

/* Borrows the trial. */
struct rival trial_rival(struct trial *trial);

#endif
