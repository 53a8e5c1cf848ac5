/* Chooses the tables for a block's sequences, and writes its Sequences Section (RFC 8878, section
 * 3.1.1.3.2). */
#ifndef ENCODE_SEQUENCE_WRITER_H
#define ENCODE_SEQUENCE_WRITER_H

#include "encode/stream.h"

/* The most that a section of `count` sequences takes, with room for the bit writer. */
#define SECTION_BOUND(count) (320 + 11 * (size_t)(count))

/* Blocks of many ragged lines keep their tables for offsets and matches. That saves counting codes.
 * Those tables have every code. Starts as all zeros. */
struct sequence_writer {
    bool has_kept_tables;
    /* Of a sequence, in 256ths of a byte; 0 if there is no such block yet. */
    uint32_t last_cost, kept_cost; /* in the last block, and in the first with the kept tables */
    struct fse_distribution distribution[FIELDS];
    struct fse_encoder encoder[FIELDS];
    struct line_encoders line_encoders;
};

/* Before each piece, whose bytes must not depend on the pieces before. */
static inline void sequence_writer_forget_tables(struct sequence_writer *writer) {
    writer->has_kept_tables = false;
    writer->last_cost = 0;
}

/* Returns the end of the section. */
uint8_t *write_sequences_section(struct sequence_writer *writer,
                                 const struct block_sequences *block, uint8_t *out);

#endif
