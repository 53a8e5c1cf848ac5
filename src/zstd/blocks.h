/* Packs literals and matches into zstd blocks (RFC 8878, section 3.1.1.2).
 *
 * Literals are left blank, for the caller to fill in. It gives a number for each, its label, and
 * gets those back in the order of the blanks. They are raw or, where a block has only a run of one
 * label, RLE. The blocks assume no offsets or tables from before them, so can follow any others. */
#ifndef ZSTD_BLOCKS_H
#define ZSTD_BLOCKS_H

#include "zstd/frame.h"
#include "zstd/sequences.h"

enum {
    BLOCK_MAX_BYTES = (128 << 10) - 1, /* some decoders refuse a block of exactly 128 KiB */
    BLOCK_MAX_SEQUENCES = BLOCK_MAX_BYTES / MIN_MATCH,
};

/* Where one block's literals go, in the blocks' bytes. */
struct gap {
    uint32_t offset, size;
};

struct match {
    uint32_t length, offset;
};

/* All zeros is ready for blocks_start(). A failure sticks, and is reported by blocks_finish(). */
struct block_writer {
    struct buffer blocks;
    struct buffer gaps;     /* of struct gap */
    struct buffer labels;   /* of uint32_t, for all the gaps in order */
    size_t last_header;     /* its offset in `blocks` */
    uint32_t earlier_bytes; /* of the text, that come before these blocks; the caller may set it */
    bool out_of_memory;
    bool too_large; /* some block came out larger than a block may be */

    /* The open block. */
    struct buffer sequences, pairs; /* of struct sequence, and of struct match_pair */
    uint32_t text_bytes, literals;
    uint32_t trailing_literals;  /* those after the last match, which the next sequence will take */
    uint32_t repeated_offset[3]; /* 0 while unknown */
    uint32_t near_length;        /* of the last entry for pairs */
    bool is_run;                 /* its literals all have one label, */
    uint32_t run_label;          /* which is stored once */
    bool has_long_far_matches;   /* as in struct block_sequences */

    struct short_matches short_matches;
    struct sequence_writer *sequence_writer; /* large, and made when it is first needed */
};

void blocks_start(struct block_writer *writer);
void blocks_free(struct block_writer *writer);

void blocks_add_literals(struct block_writer *writer, const uint32_t *labels, uint32_t count);

/* The same, for the labels from `first` on. */
void blocks_add_label_range(struct block_writer *writer, uint32_t first, uint32_t count);

/* A literal of a run, in a block that has no others. A match must come between two of them. */
void blocks_add_run_literal(struct block_writer *writer, uint32_t label);

/* After such a literal: the match, and the literal again, `times` over. */
void blocks_extend_run(struct block_writer *writer, struct match match, uint32_t times);

/* Closes the open block, which must have some text. */
void blocks_close(struct block_writer *writer);

/* Closes the open block if it holds a run, so that other sequences do not spoil its tables. */
static inline void blocks_end_run(struct block_writer *writer) {
    if (writer->is_run)
        blocks_close(writer);
}

/* The length is at least MIN_MATCH. */
void blocks_add_match(struct block_writer *writer, struct match match);

/* The same for several. */
void blocks_add_matches(struct block_writer *writer, const struct match *match, size_t count);

/* Adds `count` matches, `times` over. They are an even number, and two offsets take turns in them.
 * The cost does not grow with `times` until the bits are written. */
void blocks_add_cycles(struct block_writer *writer, const struct match *match, unsigned count,
                       uint32_t times);

/* Pairs of a far match, always at one offset, and a near match, always of one length. Each takes
 * four bytes until its bits are written. */
struct pair_series {
    uint32_t far_offset;
    uint32_t near_offset; /* or 0, for the length of the whole pair */
    uint32_t near_length; /* leaves MIN_MATCH of any pair */
    uint32_t next_bytes;  /* of the next pair */
    uint32_t base_bytes, most_size;
};

enum { PAIR_SIZE_BITS = 12 };

/* Adds `count` pairs, and returns the bytes covered. Pair i + 1 is as long as `base_bytes` and the
 * low PAIR_SIZE_BITS of size[i] together. Those bits are at most `most_size`. */
uint32_t blocks_add_pairs(struct block_writer *writer, struct pair_series *series,
                          const uint32_t *size, uint32_t count);

/* Closes the last block, without marking it as the frame's last. */
bool blocks_finish(struct block_writer *writer);

#endif
