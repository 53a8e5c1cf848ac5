/* Where the CPU back end puts its text: into a buffer, or through a hash a slice at a time. */
#ifndef TEXT_TEXT_OUTPUT_H
#define TEXT_TEXT_OUTPUT_H

#include "core/bounds.h"
#include "core/bytes.h"
#include "text/text_hash.h"

#include <stdbool.h>

/* After so much text, the hash catches up and the slice starts again. */
enum { SLICE_BYTES = 8 << 10 };

typedef uint8_t text_block __attribute__((vector_size(BLOCK_COPY_BYTES)));

struct text_position {
    uint8_t *next;         /* has room for the longest line, or a table's text, and VECTOR_SLACK */
    const uint8_t *enough; /* unless NULL, no more is wanted once `next` has got here */
    bool is_hashing;       /* if so, `next` points into the slice */
};

struct text_output {
    _Alignas(VECTOR_ALIGNMENT)
        uint8_t memory[HASH_PRODUCTS_BYTES + SLICE_BYTES + LINE_MAX_BYTES + VECTOR_SLACK];
    struct text_position at;
    struct text_hash hash;
    bool uses_avx2;
};

/* For a writer that can hash earlier text as it goes. NULL if no hash is wanted. */
static inline struct text_hash *text_output_hash(struct text_output *output) {
    return output->at.is_hashing ? &output->hash : NULL;
}

/* How many whole stripes have been written and are still to be hashed. */
static inline size_t text_output_stripes_due(const struct text_output *output) {
    return output->at.is_hashing ? (size_t)(output->at.next - output->hash.next) / STRIPE_BYTES : 0;
}

/* Where text goes to be hashed. The hash's products come before it. */
static inline uint8_t *text_output_slice(struct text_output *output) {
    return output->memory + HASH_PRODUCTS_BYTES;
}

static inline void text_output_rewind(struct text_output *output) {
    output->at.next = text_hash_rewind(&output->hash, output->at.next, text_output_slice(output),
                                       output->uses_avx2);
}

static inline bool text_output_is_full(const struct text_output *output) {
    return output->at.enough && output->at.next >= output->at.enough;
}

/* Takes the text from `next` up to `end`. */
static inline void text_output_advance(struct text_output *output, uint8_t *end) {
    output->at.next = end;
    if (output->at.is_hashing && end >= text_output_slice(output) + SLICE_BYTES)
        text_output_rewind(output);
}

#endif
