/* Finite State Entropy, for the codes of zstd's sequences (RFC 8878, section 4.1).
 * All arithmetic is in integers, so that every machine picks the same tables. */
#ifndef ZSTD_FSE_H
#define ZSTD_FSE_H

#include "core/bytes.h"

#include <endian.h>

/* ---- Writes bits from the lowest up, as zstd's table descriptions and sequences hold them. */

/* Stores whole words, so the buffer needs 8 spare bytes. */
struct bit_writer {
    uint8_t *out;
    uint64_t pending;
    size_t count;
};

/* `value` has no bits above the low `count`. At most 63 bits may be pending. */
static inline void bits_add_clean(struct bit_writer *writer, uint64_t value, size_t count) {
    writer->pending |= value << writer->count;
    writer->count += count;
}

/* Takes the low `count` bits of `value`. */
static inline void bits_add(struct bit_writer *writer, uint64_t value, size_t count) {
    bits_add_clean(writer, value & (((uint64_t)1 << count) - 1), count);
}

static inline void bits_flush(struct bit_writer *writer) {
    const uint64_t word = htole64(writer->pending);
    memcpy(writer->out, &word, sizeof word);
    writer->out += writer->count / 8;
    writer->pending >>= writer->count & 56;
    writer->count %= 8;
}

static inline void bits_put(struct bit_writer *writer, uint32_t value, unsigned count) {
    bits_add(writer, value, count);
    bits_flush(writer);
}

/* Pads the last byte with zeros, and returns the end. */
static inline uint8_t *bits_finish(struct bit_writer *writer) {
    bits_flush(writer);
    return writer->out + (writer->count != 0);
}

/* ---- Tables */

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

/* ---- FSE for a stream in which every other symbol is the same. Each lookup has to wait for the
 * one before, so here one serves two symbols. The bits are those that fse_encode() would write. */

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

struct fse_double_encoder {
    unsigned second_symbol;
    struct fse_double_step {
        size_t bits_delta;
        const struct fse_known_step *second;
    } step[FSE_SYMBOLS];
    struct fse_known_step seconds[2 << FSE_MAX_LOG]; /* laid out as `next_states` are */
};

/* The encoder must have been built from the distribution, in which the symbol must occur. */
void fse_build_double(struct fse_double_encoder *twice, const struct fse_encoder *encoder,
                      const struct fse_distribution *distribution, unsigned second_symbol);

/* Writes the first symbol's bits, and leaves those of the second to the caller. */
static inline const struct fse_known_step *fse_encode_double(const struct fse_double_encoder *twice,
                                                             size_t state, size_t first_symbol,
                                                             struct bit_writer *writer) {
    const struct fse_double_step *step = &twice->step[first_symbol];
    const size_t bits = (state + step->bits_delta) >> 16;
    bits_add(writer, state, bits);
    return &step->second[state >> bits];
}

#endif
