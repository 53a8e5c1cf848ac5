/* Writes a block's Sequences Section (RFC 8878, section 3.1.1.3.2). */
#ifndef ENCODE_SEQUENCES_H
#define ENCODE_SEQUENCES_H

#include <stddef.h>
#include <stdint.h>

enum { MIN_MATCH = 3 };

/* One entry: a sequence, with zstd's three fields. A band's lines, however many, take two
 * entries. */
struct sequence {
    uint32_t literals_length, match_length, offset_value;
    uint32_t pair_repeats; /* this entry and the one before it then follow this many more times */
};

/* The most that a section of `count` sequences takes, with room for the bit writer. */
#define SEQUENCES_BOUND(count) (320 + 11 * (size_t)(count))

/* Returns the end of the section. `count` is at least 1. */
uint8_t *sequences_write(const struct sequence *entries, size_t count, uint8_t *out);

#endif
