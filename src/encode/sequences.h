/* A block's sequences, as codes that are ready to be written (RFC 8878, section 3.1.1.3.2.1). */
#ifndef ENCODE_SEQUENCES_H
#define ENCODE_SEQUENCES_H

#include "encode/bits.h"

enum { MIN_MATCH = 3, LEAST_MATCH_WITH_EXTRA_BITS = 35 };

/* A match at a new offset takes about 25 bits, so fewer bytes are better as literals. */
enum { LEAST_COPIED_BYTES = 4 };

/* In the order of their tables. */
enum field { LITERALS_LENGTH, OFFSET, MATCH_LENGTH, FIELDS };

/* One entry: a sequence, with zstd's three fields as codes and extra bits. A band's lines, however
 * many, take a few entries. Those in a cycle of two or more have no literals, and offset code 0. */
struct sequence {
    uint64_t extra; /* from the lowest bit: of the literals' length, the match's, and the offset */
    uint8_t code[FIELDS], extra_bits;
    uint8_t cycle;    /* this many entries, of which this is the last, */
    uint16_t repeats; /* then follow this many more times */
};

/* An entry with this `cycle` stands for the block's next `repeats` lines. Each is a far match at
 * the offset before last, and then a near one that has the entry's length. */
enum { LINES_ENTRY = UINT8_MAX };

struct line_pair {
    uint16_t far_length, near_offset_value;
};

enum { SHORT_MATCHES = 512 }; /* a line is narrower than this */

/* By length, with no literals before it. All zeros has to be filled in first. */
struct short_matches {
    bool is_filled;
    struct {
        uint8_t code, extra_bits;
        uint16_t extra;
    } of[SHORT_MATCHES];
    uint8_t offset_code[SHORT_MATCHES]; /* by Offset_Value; quicker than counting zeros */
};

void short_matches_fill(struct short_matches *matches);

struct block_sequences {
    const struct sequence *entry;
    size_t entries; /* at least 1, and the last is not for lines */
    const struct line_pair *line;
    size_t lines;
    const struct short_matches *short_matches; /* filled in, if there are lines */
    bool has_long_far_matches; /* those of some lines may have lengths with extra bits */
};

/* Appends the extra bits of a length that is not its own code. */
void sequence_add_long_length(struct sequence *sequence, enum field field, uint32_t value);

/* With an Offset_Value of 1, which has code 0 and no extra bits. */
static inline void sequence_set_lengths(struct sequence *sequence, uint32_t literals_length,
                                        uint32_t match_length) {
    enum { LEAST_LITERALS_WITH_EXTRA_BITS = 16 };
    memset(sequence, 0, sizeof *sequence);
    sequence->code[LITERALS_LENGTH] = (uint8_t)literals_length;
    sequence->code[MATCH_LENGTH] = (uint8_t)(match_length - MIN_MATCH);
    if (literals_length >= LEAST_LITERALS_WITH_EXTRA_BITS)
        sequence_add_long_length(sequence, LITERALS_LENGTH, literals_length);
    if (match_length >= LEAST_MATCH_WITH_EXTRA_BITS)
        sequence_add_long_length(sequence, MATCH_LENGTH, match_length - MIN_MATCH);
}

/* After the lengths. */
static inline void sequence_set_offset(struct sequence *sequence, uint32_t offset_value) {
    const unsigned code = floor_log2(offset_value);
    sequence->extra |= (uint64_t)(offset_value ^ 1U << code) << sequence->extra_bits;
    sequence->code[OFFSET] = (uint8_t)code;
    sequence->extra_bits = (uint8_t)(sequence->extra_bits + code);
}

#endif
