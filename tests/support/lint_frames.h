/* Looks through zstd frames for valid constructs that released decoders reject. It reads the
 * format afresh, and shares no code with the encoder. */
#ifndef TESTS_LINT_FRAMES_H
#define TESTS_LINT_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct frame_facts {
    size_t blocks;
    size_t rle_literal_blocks;
    size_t repeated_tables;
    size_t sequences;
    size_t most_sequences;   /* in one block */
    bool block_exceeds_text; /* a fault too, but one that the encoder leaves to its caller */
};

/* NULL if the one frame is clean, else the first fault. The frame must decode. */
const char *lint_frame(const uint8_t *frame, struct frame_facts *facts);

#endif
