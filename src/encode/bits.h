/* Writes bits from the lowest up, as zstd's table descriptions and sequence streams hold them. */
#ifndef ENCODE_BITS_H
#define ENCODE_BITS_H

#include "core/bytes.h"

#include <endian.h>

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

#endif
