/* Writes lines that share a prefix, and hashes them as it goes. The rest of a line is its tail.
 *
 *     ash elm fig | oak up yew      Where a shuffle takes a step for every 16 labels, it pays to
 *     ash elm fig | oak yew up      relabel only the tails, and to copy the prefix. The same tails
 *     ash elm fig | up oak yew      then serve "ash fig elm", and the prefix's other orders. */
#ifndef TEXT_TAILS_H
#define TEXT_TAILS_H

#include "text/text_output.h"

enum { TAIL_MAX_BYTES = 64, TAILS_MAX_PREFIX_BYTES = 64 };

/* The size of each tail, with its newline. */
struct tail_sizes {
    uint8_t largest;
    uint8_t of[];
};

static inline size_t tail_sizes_bytes(size_t lines) {
    return sizeof(struct tail_sizes) + lines;
}

/* Each tail in `table` ends with `newline_label`. */
void tails_measure(struct bytes table, uint8_t newline_label, struct tail_sizes *sizes);

/* The prefix and the tails need VECTOR_SLACK after them, and `output` must be hashing, with room
 * for all the lines. */
void tails_write(struct text_output *output, struct bytes prefix, struct bytes tails,
                 const struct tail_sizes *sizes);

#endif
