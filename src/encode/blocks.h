/* Packs literals and matches into zstd blocks (RFC 8878, section 3.1.1.2).
 *
 * Literals are stored raw, and are left blank: what comes out beside the blocks is the label that
 * belongs in each. The blocks assume no earlier offsets or tables, so they can follow any
 * others. */
#ifndef ENCODE_BLOCKS_H
#define ENCODE_BLOCKS_H

#include "core/frame.h"
#include "encode/sequences.h"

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
    struct buffer gaps;   /* of struct gap */
    struct buffer labels; /* of uint32_t, for all the gaps in order */
    size_t last_header;   /* its offset in `blocks` */
    bool out_of_memory;
    bool too_large; /* some block came out larger than a block may be */

    /* The open block. */
    struct buffer sequences;
    uint32_t text_bytes, literals;
    uint32_t trailing_literals;  /* those after the last match, which the next sequence will take */
    uint32_t repeated_offset[3]; /* 0 while unknown */
};

void blocks_start(struct block_writer *writer);
void blocks_free(struct block_writer *writer);

void blocks_add_literals(struct block_writer *writer, const uint32_t *labels, uint32_t count);

/* The length is at least MIN_MATCH. */
void blocks_add_match(struct block_writer *writer, struct match match);

/* Adds two matches of different offsets in turn, `times` over, at a cost that does not grow with
 * `times` until the bits are written. */
void blocks_add_pairs(struct block_writer *writer, struct match first, struct match second,
                      uint32_t times);

/* Closes the last block, without marking it as the frame's last. */
bool blocks_finish(struct block_writer *writer);

#endif
