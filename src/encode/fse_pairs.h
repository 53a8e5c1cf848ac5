/* FSE for a stream in which every other symbol is the same. Each lookup has to wait for the one
 * before, so here one serves two symbols. The bits are those that fse_encode() would write. */
#ifndef ENCODE_FSE_PAIRS_H
#define ENCODE_FSE_PAIRS_H

#include "encode/fse.h"

/* What encoding one known symbol does, from `state`. */
struct fse_known_step {
    uint16_t state, next_state, bits, bit_count;
};

static inline struct fse_known_step fse_look_ahead(const struct fse_encoder *encoder, size_t state,
                                                   size_t symbol) {
    struct bit_writer writer = {0};
    const size_t next_state = fse_encode(encoder, state, symbol, &writer);
    return (struct fse_known_step){(uint16_t)state, (uint16_t)next_state, (uint16_t)writer.pending,
                                   (uint16_t)writer.count};
}

static inline size_t fse_encode_known(const struct fse_known_step *step,
                                      struct bit_writer *writer) {
    bits_add_clean(writer, step->bits, step->bit_count);
    return step->next_state;
}

struct fse_pair_encoder {
    unsigned second_symbol;
    struct fse_pair_step {
        size_t bits_delta;
        const struct fse_known_step *second;
    } step[FSE_SYMBOLS];
    struct fse_known_step seconds[2 << FSE_MAX_LOG]; /* laid out as `next_states` are */
};

/* The encoder must have been built from the distribution, in which the symbol must occur. */
void fse_build_pairs(struct fse_pair_encoder *pairs, const struct fse_encoder *encoder,
                     const struct fse_distribution *distribution, unsigned second_symbol);

/* Writes the first symbol's bits, and leaves those of the second to the caller. */
static inline const struct fse_known_step *fse_encode_pair(const struct fse_pair_encoder *pairs,
                                                           size_t state, size_t first_symbol,
                                                           struct bit_writer *writer) {
    const struct fse_pair_step *step = &pairs->step[first_symbol];
    const size_t bits = (state + step->bits_delta) >> 16;
    bits_add(writer, state, bits);
    return &step->second[state >> bits];
}

#endif
