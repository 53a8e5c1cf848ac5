/* The order of a shuffle: a keyed one-to-one map from offsets to positions, which needs no memory.
 *
 * A Feistel network mixes numbers of just enough bits. A result that is past the last position goes
 * through it again, until one is not. A seed must give the same order in every release, so the draw
 * in doc/positions.md is final. */
#ifndef PLAN_SHUFFLE_H
#define PLAN_SHUFFLE_H

#include "core/big.h"

enum { SHUFFLE_ROUNDS = 8, POSITION_BATCH = 64 };

struct shuffle {
    struct big lines;
    size_t low_bits, high_bits; /* the two halves of a number */
    uint64_t key[SHUFFLE_ROUNDS];
};

void shuffle_init(struct shuffle *shuffle, const struct big *lines, uint64_t seed);

/* The offset must be below `lines`. */
void shuffle_position(const struct shuffle *shuffle, const struct big *offset,
                      struct big *position);

/* Whether both halves are under 64 bits. */
static inline bool shuffle_is_narrow(const struct shuffle *shuffle) {
    return shuffle->high_bits < 64;
}

/* For such a shuffle: the same for up to POSITION_BATCH consecutive offsets. */
void shuffle_positions(const struct shuffle *shuffle, __uint128_t first, size_t count,
                       __uint128_t *position);

#endif
