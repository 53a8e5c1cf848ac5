/* Writes the bit stream of a block's sequences (RFC 8878, section 3.1.1.3.2.1.2). */
#ifndef ENCODE_STREAM_H
#define ENCODE_STREAM_H

#include "encode/fse_pairs.h"
#include "encode/sequences.h"

/* A line's far match always has offset code 0, and its near match mostly has the usual length. */
struct line_encoders {
    struct fse_pair_encoder offsets, lengths;
};

struct stream_coding {
    const struct fse_encoder *encoders; /* by field */
    bool has_long_windows;              /* some lines' near matches have lengths with extra bits */

    /* A shortcut, for a block with no long windows and no literals. It may be NULL. */
    const struct line_encoders *line_encoders;
};

/* Returns the end. */
uint8_t *stream_write(const struct block_sequences *block, const struct stream_coding *coding,
                      uint8_t *out);

#endif
