/* SplitMix64, which samples and shuffles are drawn with (doc/positions.md). */
#ifndef CORE_SPLITMIX_H
#define CORE_SPLITMIX_H

#include "core/both_compilers.h"

SHARED_INLINE uint64_t mix64(uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

SHARED_INLINE uint64_t splitmix64(uint64_t *state) {
    return mix64(*state += 0x9E3779B97F4A7C15);
}

#endif
