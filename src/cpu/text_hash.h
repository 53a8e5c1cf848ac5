/* XXH64, a stripe at a time. The hash waits for the multiplier, and text waits for the vector
 * units, so a loop that does both takes little longer than the hash alone. The library's calls
 * cannot go inside such a loop. */
#ifndef CPU_TEXT_HASH_H
#define CPU_TEXT_HASH_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { STRIPE_LANES = 4, STRIPE_BYTES = STRIPE_LANES * sizeof(uint64_t) };

/* A loop works on a local copy, which stays in registers. */
struct text_hash {
    uint64_t lane[STRIPE_LANES];
    const uint8_t *next; /* the first byte that is not yet hashed */
};

static const uint64_t HASH_PRIME_1 = 0x9E3779B185EBCA87, HASH_PRIME_2 = 0xC2B2AE3D27D4EB4F;

static inline uint64_t rotate_left(uint64_t value, unsigned bits) {
    return value << bits | value >> (64 - bits);
}

static inline uint64_t hash_round(uint64_t lane, uint64_t input) {
    return rotate_left(lane + input * HASH_PRIME_2, 31) * HASH_PRIME_1;
}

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
