/* A block's Sequences Section (RFC 8878, section 3.1.1.3.2): its codes, tables and bits. */
#ifndef ZSTD_SEQUENCES_H
#define ZSTD_SEQUENCES_H

#include "zstd/fse.h"

enum { MIN_MATCH = 3, LEAST_MATCH_WITH_EXTRA_BITS = 35 };

/* A match at a new offset takes about 25 bits, so fewer bytes are better as literals. */
enum { LEAST_COPIED_BYTES = 4 };

/* In the order of their tables. */
enum field { LITERALS_LENGTH, OFFSET, MATCH_LENGTH, FIELDS };

/* One entry: a sequence, with zstd's three fields as codes and extra bits. Repeats take no more
 * entries. Those in a cycle of two or more have no literals, and offset code 0. */
struct sequence {
    uint64_t extra; /* from the lowest bit: of the literals' length, the match's, and the offset */
    uint8_t code[FIELDS], extra_bits;
    uint8_t cycle;    /* this many entries, of which this is the last, */
    uint16_t repeats; /* then follow this many more times */
};

/* An entry with this `cycle` stands for the block's next `repeats` pairs. Each is a far match at
 * the offset before last, and then a near one that has the entry's length. */
enum { PAIRS_ENTRY = UINT8_MAX };

struct match_pair {
    uint16_t far_length, near_offset_value;
};

enum { SHORT_MATCHES = 512 }; /* a pair is shorter than this */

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
    size_t entries; /* at least 1, and the last is not for pairs */
    const struct match_pair *pair;
    size_t pairs;
    const struct short_matches *short_matches; /* filled in, if there are pairs */
    bool has_long_far_matches; /* those of some pairs may have lengths with extra bits */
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

/* ---- The bit stream (section 3.1.1.3.2.1.2), which is written in bitstream.c */

/* A pair's far match always has offset code 0, and its near match mostly has the usual length. */
struct pair_encoders {
    struct fse_double_encoder offsets, lengths;
};

struct stream_coding {
    const struct fse_encoder *encoders; /* by field */
    bool has_long_near_matches;         /* some pairs' near matches have lengths with extra bits */

    /* A shortcut, for pairs with no extra bits in their near matches. It may be NULL. */
    const struct pair_encoders *pair_encoders;
};

/* Returns the end. */
uint8_t *bitstream_write(const struct block_sequences *block, const struct stream_coding *coding,
                         uint8_t *out);

/* ---- Choosing the tables, and writing the section */

/* The most that a section of `count` sequences takes, with room for the bit writer. */
#define SECTION_BOUND(count) (320 + 11 * (size_t)(count))

/* Blocks of many pairs keep their tables for offsets and matches, in Repeat_Mode. That saves
 * counting codes. Those tables have every code. Starts as all zeros. */
struct sequence_writer {
    bool has_kept_tables;
    /* Of a sequence, in 256ths of a byte; 0 if there is no such block yet. */
    uint32_t last_cost, kept_cost; /* in the last block, and in the first with the kept tables */
    struct fse_distribution distribution[FIELDS];
    struct fse_encoder encoder[FIELDS];
    struct pair_encoders pair_encoders;
};

/* Before blocks that must not depend on those before them. */
static inline void sequence_writer_forget_tables(struct sequence_writer *writer) {
    writer->has_kept_tables = false;
    writer->last_cost = 0;
}

/* Returns the end of the section. */
uint8_t *write_sequences_section(struct sequence_writer *writer,
                                 const struct block_sequences *block, uint8_t *out);

#endif
