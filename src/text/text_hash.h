/* XXH64, a stripe at a time, for loops that hash text while they make it.
 *
 * A round has two multiplies, and a core has one multiplier for 64 bits. But the first multiply
 * does not depend on the rounds before, so the vector units do it a little ahead. Their products
 * overwrite the text:
 *
 *     absorbed | products | text that waits | still to be written
 *                         ^ next */
#ifndef TEXT_TEXT_HASH_H
#define TEXT_TEXT_HASH_H

#include "core/bounds.h"
#include "core/portable_hash.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

/* Each step stays about this far behind the one before, so that it never waits for a store. */
enum { HASH_LAG_BYTES = 512, HASH_PRODUCTS_BYTES = 8 * STRIPE_BYTES };

/* A loop works on a local copy, which stays in registers. */
struct text_hash {
    uint64_t lane[STRIPE_LANES];
    uint8_t *next;
};

#if defined(__x86_64__)

/* A loop that hashes is compiled twice, once with this. */
#define FOR_AVX2 __attribute__((target("avx2")))

static ALWAYS_INLINE void multiply_stripe(uint8_t *stripe) {
    uint64_t __attribute__((vector_size(STRIPE_BYTES))) input;
    uint64_t prime = HASH_PRIME_2;
    __asm__("" : "+r"(prime)); /* or the compiler uses dozens of shifts and adds */
    memcpy(&input, stripe, sizeof input);
    input *= prime;
    memcpy(stripe, &input, sizeof input);
}

#else

#define FOR_AVX2

static ALWAYS_INLINE void multiply_stripe(uint8_t *stripe) {
#pragma GCC unroll 4
    for (size_t at = 0; at < STRIPE_BYTES; at += sizeof(uint64_t)) {
        uint64_t input;
        memcpy(&input, stripe + at, sizeof input);
        input = le64toh(input) * HASH_PRIME_2;
        memcpy(stripe + at, &input, sizeof input);
    }
}

#endif

static ALWAYS_INLINE void text_hash_absorb(struct text_hash *hash, const uint8_t *products) {
#pragma GCC unroll 4
    for (size_t i = 0; i < STRIPE_LANES; i++) {
        uint64_t product;
        memcpy(&product, products + i * sizeof product, sizeof product);
        uint64_t lane = hash_absorb(hash->lane[i], product);
        /* Or the compiler mixes the lanes' steps, or puts them in vectors. Both are slower. */
        __asm__ volatile("" : "+r"(lane));
        hash->lane[i] = lane;
    }
}

static ALWAYS_INLINE void text_hash_stripe(struct text_hash *hash) {
    text_hash_absorb(hash, hash->next - HASH_PRODUCTS_BYTES);
    multiply_stripe(hash->next);
    hash->next += STRIPE_BYTES;
}

/* There must be room for HASH_PRODUCTS_BYTES before the text. */
struct text_hash text_hash_start(uint8_t *text);

/* Takes all the whole stripes before `end`, and goes on at `start`, to which it moves the rest.
 * Returns the new end. */
uint8_t *text_hash_rewind(struct text_hash *hash, const uint8_t *end, uint8_t *start,
                          bool uses_avx2);

/* Just after a rewind: the hash of a text of `size` bytes in all. */
uint64_t text_hash_finish(struct text_hash hash, uint64_t size);

#endif
