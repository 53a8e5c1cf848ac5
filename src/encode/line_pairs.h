/* Adds ragged lines to a block in bulk. Each is a pair of matches, kept in four bytes until the
 * block's bits are written. */
#ifndef ENCODE_LINE_PAIRS_H
#define ENCODE_LINE_PAIRS_H

#include "encode/blocks.h"

/* Lines that are `fixed_bytes` and a unit wide. */
struct ragged_lines {
    uint32_t fixed_bytes, widest_unit;
    uint32_t width_before; /* of the line before the next */
    uint32_t window;       /* leaves MIN_MATCH of any line */
    uint32_t far_offset;
};

/* For each of the units, as tree/rows.h has them: a far match, and then a near one of `window`
 * bytes from a line back. Together they are as wide as the line before that unit's. Returns the
 * bytes covered. */
uint32_t blocks_add_ragged_lines(struct block_writer *writer, struct ragged_lines *lines,
                                 const uint32_t *unit, uint32_t count);

#endif
