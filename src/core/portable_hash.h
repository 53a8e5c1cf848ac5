/* The steps of SplitMix64 and XXH64, written so that the C compiler and nvcc both take them. */
#ifndef CORE_PORTABLE_HASH_H
#define CORE_PORTABLE_HASH_H

#include <stdint.h>

#ifdef __CUDACC__
#define SHARED_INLINE __device__ inline
#else
#define SHARED_INLINE static inline
#endif

/* ---- SplitMix64, which samples and shuffles are drawn with (doc/positions.md). */

SHARED_INLINE uint64_t mix64(uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

SHARED_INLINE uint64_t splitmix64(uint64_t *state) {
    return mix64(*state += 0x9E3779B97F4A7C15);
}

/* ---- The arithmetic of XXH64, for the CPU's loops and the GPU's kernel, which hash text while
 * they make it and so cannot call the library. */

enum { STRIPE_LANES = 4, STRIPE_BYTES = STRIPE_LANES * 8, HASH_ROTATION = 31 };

static const uint64_t HASH_PRIME_1 = 0x9E3779B185EBCA87, HASH_PRIME_2 = 0xC2B2AE3D27D4EB4F,
                      HASH_PRIME_3 = 0x165667B19E3779F9, HASH_PRIME_4 = 0x85EBCA77C2B2AE63,
                      HASH_PRIME_5 = 0x27D4EB2F165667C5;

SHARED_INLINE uint64_t rotate_left(uint64_t value, unsigned bits) {
    return value << bits | value >> (64 - bits);
}

SHARED_INLINE uint64_t hash_first_lane(unsigned lane) {
    return lane == 0   ? HASH_PRIME_1 + HASH_PRIME_2
           : lane == 1 ? HASH_PRIME_2
           : lane == 2 ? 0
                       : 0 - HASH_PRIME_1;
}

SHARED_INLINE uint64_t hash_absorb(uint64_t lane, uint64_t product) {
    return rotate_left(lane + product, HASH_ROTATION) * HASH_PRIME_1;
}

SHARED_INLINE uint64_t hash_round(uint64_t lane, uint64_t input) {
    return hash_absorb(lane, input * HASH_PRIME_2);
}

/* After the last whole stripe of a text of `size` bytes. */
SHARED_INLINE uint64_t hash_merge_lanes(const uint64_t *lane, uint64_t size) {
    uint64_t sum = rotate_left(lane[0], 1) + rotate_left(lane[1], 7) + rotate_left(lane[2], 12) +
                   rotate_left(lane[3], 18);
    for (unsigned i = 0; i < STRIPE_LANES; i++)
        sum = (sum ^ hash_round(0, lane[i])) * HASH_PRIME_1 + HASH_PRIME_4;
    return size + (size < STRIPE_BYTES ? HASH_PRIME_5 : sum);
}

/* The rest of the text goes in 8 bytes at a time, then 4, then 1. */
SHARED_INLINE unsigned hash_tail_step(uint64_t bytes_left) {
    return bytes_left >= 8 ? 8 : bytes_left >= 4 ? 4 : 1;
}

SHARED_INLINE uint64_t hash_tail(uint64_t sum, uint64_t input, unsigned step) {
    if (step == 8)
        return rotate_left(sum ^ hash_round(0, input), 27) * HASH_PRIME_1 + HASH_PRIME_4;
    if (step == 4)
        return rotate_left(sum ^ input * HASH_PRIME_1, 23) * HASH_PRIME_2 + HASH_PRIME_3;
    return rotate_left(sum ^ input * HASH_PRIME_5, 11) * HASH_PRIME_1;
}

SHARED_INLINE uint64_t hash_avalanche(uint64_t sum) {
    sum = (sum ^ sum >> 33) * HASH_PRIME_2;
    sum = (sum ^ sum >> 29) * HASH_PRIME_3;
    return sum ^ sum >> 32;
}

#endif
