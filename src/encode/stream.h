/* Writes the bit stream of a block's sequences (RFC 8878, section 3.1.1.3.2.1.2). */
#ifndef ENCODE_STREAM_H
#define ENCODE_STREAM_H

#include "encode/fse_pairs.h"
#include "encode/sequences.h"

enum { KNOWN_BATCH_BITS = 11, BATCH_MAX_BYTES = 7 * BATCH_PAIRS };

/* Its bits depend only on the first two members. */
struct known_batch {
    uint64_t lines[BATCH_PAIRS * sizeof(struct line_pair) / sizeof(uint64_t)];
    uint64_t context; /* the tables' number, the near match's code, and the states before it */
    uint16_t offset_state, match_state; /* after it */
    uint16_t bit_count;
    uint8_t bits[BATCH_MAX_BYTES + sizeof(uint64_t)];
};

/* Long rows repeat the same widths. Under the same tables the coder's states soon fall into step
 * too, and then the bits can be copied. This changes no byte of the stream. Starts as all zeros. */
struct batch_memory {
    uint32_t tables; /* their number, which is never 0 */
    struct known_batch known[1 << KNOWN_BATCH_BITS];
};

/* A line's far match always has offset code 0, and its near match mostly has the usual length. */
struct line_encoders {
    struct fse_pair_encoder offsets, lengths;
};

struct stream_coding {
    const struct fse_encoder *encoders; /* by field */
    bool has_long_windows;              /* some lines' near matches have lengths with extra bits */

    /* Shortcuts, for a block with no long windows and no literals. Either may be NULL. */
    struct batch_memory *memory;
    const struct line_encoders *line_encoders;
};

/* Returns the end. */
uint8_t *stream_write(const struct block_sequences *block, const struct stream_coding *coding,
                      uint8_t *out);

#endif
