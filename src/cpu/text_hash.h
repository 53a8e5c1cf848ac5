/* XXH64, a stripe at a time. The hash waits for the multiplier, and text waits for the vector
 * units, so a loop that does both takes little longer than the hash alone. */
#ifndef CPU_TEXT_HASH_H
#define CPU_TEXT_HASH_H

#include "core/xxh64.h"

#include <endian.h>
#include <string.h>

/* A loop that writes text keeps the hash about this far behind, so that it never waits for a store.
 */
enum { HASH_LAG_BYTES = 512 };

/* A loop works on a local copy, which stays in registers. */
struct text_hash {
    uint64_t lane[STRIPE_LANES];
    const uint8_t *next; /* the first byte that is not yet hashed */
};

static inline void text_hash_stripe(struct text_hash *hash) {
#pragma GCC unroll 4
    for (size_t i = 0; i < STRIPE_LANES; i++) {
        uint64_t input;
        memcpy(&input, hash->next + i * sizeof input, sizeof input);
        uint64_t lane = hash_round(hash->lane[i], le64toh(input));
        __asm__("" : "+r"(lane)); /* or the compiler may use vectors, whose multiplies are slow */
        hash->lane[i] = lane;
    }
    hash->next += STRIPE_BYTES;
}

struct text_hash text_hash_start(const uint8_t *text);

/* Takes all the whole stripes before `end`. */
void text_hash_until(struct text_hash *hash, const uint8_t *end);

/* The hash of a text of `size` bytes in all, which stops at `end`. */
uint64_t text_hash_finish(struct text_hash hash, const uint8_t *end, uint64_t size);

#endif
