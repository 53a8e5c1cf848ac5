/* Finite State Entropy, for the codes of zstd's sequences (RFC 8878, section 4.1).
 * All arithmetic is in integers, so that every machine picks the same tables. */
#ifndef ENCODE_FSE_H
#define ENCODE_FSE_H

#include "encode/bits.h"

enum {
    FSE_SYMBOLS = 53,
    FSE_MIN_LOG = 5,
    FSE_MAX_LOG = 9,
    FSE_DESCRIPTION_MAX_BYTES = 96,
    FSE_LESS_THAN_ONE = -1,
};

/* The probabilities add up to 2^accuracy_log. A log of 0 is RLE mode: one symbol, and no bits. */
struct fse_distribution {
    unsigned accuracy_log;
    int16_t probability[FSE_SYMBOLS];
};

/* The symbol with the largest count. */
unsigned fse_commonest(const uint32_t *counts);

/* 2^accuracy_log must be no less than the number of symbols that occur. */
void fse_normalise(struct fse_distribution *distribution, const uint32_t *counts,
                   unsigned accuracy_log);

/* The same, a little worse and in a tenth of the time. */
void fse_normalise_roughly(struct fse_distribution *distribution, const uint32_t *counts,
                           unsigned accuracy_log);

/* What the symbols will take, in 65,536ths of a bit; UINT64_MAX if one has no probability. */
uint64_t fse_cost(const struct fse_distribution *distribution, const uint32_t *counts);

/* Writes the FSE Table Description, and returns its end. */
uint8_t *fse_describe(const struct fse_distribution *distribution, uint8_t *out);

struct fse_step {
    size_t bits_delta;          /* (state + this) >> 16 is the number of bits to write */
    const uint16_t *next_state; /* by what is left of the state without those bits */
};

/* States go from the table's size up to twice that. */
struct fse_encoder {
    unsigned accuracy_log;
    struct fse_step step[FSE_SYMBOLS];
    uint16_t first_state[FSE_SYMBOLS];
    /* Used from the table's size on, so that steps point inside it. */
    uint16_t next_states[2 << FSE_MAX_LOG];
};

void fse_build(struct fse_encoder *encoder, const struct fse_distribution *distribution);

/* Symbols go in last to first. Start from the last one's first_state, and encode the others. */
static inline size_t fse_encode(const struct fse_encoder *encoder, size_t state, size_t symbol,
                                struct bit_writer *writer) {
    const struct fse_step *step = &encoder->step[symbol];
    const size_t bits = (state + step->bits_delta) >> 16;
    bits_add(writer, state, bits);
    return step->next_state[state >> bits];
}

/* The same, and quicker if the symbol is so common that it seldom takes a bit. */
static inline size_t fse_encode_common(const struct fse_encoder *encoder, size_t state,
                                       size_t symbol, struct bit_writer *writer) {
    const struct fse_step *step = &encoder->step[symbol];
    if (__builtin_expect((state + step->bits_delta) >> 16 == 0, 1))
        return step->next_state[state];
    return fse_encode(encoder, state, symbol, writer);
}

#endif
