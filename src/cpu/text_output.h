/* Where the CPU back end puts its text: into a buffer, or through a hash a slice at a time. */
#ifndef CPU_TEXT_OUTPUT_H
#define CPU_TEXT_OUTPUT_H

#include "core/bounds.h"
#include "core/hash.h"

#include <stdbool.h>

enum { SLICE_BYTES = 2 << 10 }; /* the least text that is worth a call to the hash */

struct text_output {
    uint8_t *next;   /* has room for the longest line, or a table's text, and VECTOR_SLACK */
    bool is_hashing; /* if so, `next` points into `slice` */
    XXH64_state_t hash;
    uint8_t slice[SLICE_BYTES + LINE_MAX_BYTES + VECTOR_SLACK];
};

static inline void text_output_hash(struct text_output *output) {
    XXH64_update(&output->hash, output->slice, (size_t)(output->next - output->slice));
    output->next = output->slice;
}

/* Takes the text from `next` up to `end`. */
static inline void text_output_advance(struct text_output *output, uint8_t *end) {
    output->next = end;
    if (output->is_hashing && end >= output->slice + SLICE_BYTES)
        text_output_hash(output);
}

#endif
