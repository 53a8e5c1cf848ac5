#include "plan/shuffle.h"

#include "core/bounds.h"
#include "core/portable_hash.h"

/* A narrower network reaches too few orders, and reaches them unevenly. */
enum { LEAST_BITS = 12 };

void shuffle_init(struct shuffle *shuffle, const struct big *lines, uint64_t seed) {
    struct big last;
    big_set(&last, 1);
    big_subtract(&last, lines, &last);
    const size_t bits = MAX(big_bits(&last), (size_t)LEAST_BITS);
    big_copy(&shuffle->lines, lines);
    shuffle->low_bits = bits / 2;
    shuffle->high_bits = bits - bits / 2;
    for (size_t round = 0; round < SHUFFLE_ROUNDS; round++)
        shuffle->key[round] = splitmix64(&seed);
}

/* ---- Numbers of any size */

struct half {
    size_t bits;
    struct big value;
};

static size_t limbs_of(const struct half *half) {
    return (half->bits + 63) / 64;
}

static void add_hash(struct half *to, struct half *from, uint64_t key) {
    const uint64_t *limb = big_padded(&from->value, limbs_of(from));
    for (size_t i = 0; i < limbs_of(from); i++)
        key = mix64(key + limb[i]);
    struct big hash;
    hash.limb[0] = key;
    for (size_t i = 1; i < limbs_of(to); i++)
        hash.limb[i] = splitmix64(&key);
    big_from_limbs(&hash, hash.limb, limbs_of(to));
    big_add(&to->value, &to->value, &hash);
    big_keep_bits(&to->value, to->bits);
}

void shuffle_position(const struct shuffle *shuffle, const struct big *offset,
                      struct big *position) {
    struct half low, high;
    low.bits = shuffle->low_bits;
    high.bits = shuffle->high_bits;
    big_copy(&low.value, offset);
    big_keep_bits(&low.value, low.bits);
    big_shift_down(&high.value, offset, low.bits);
    do {
        for (size_t round = 0; round < SHUFFLE_ROUNDS; round += 2) {
            add_hash(&high, &low, shuffle->key[round]);
            add_hash(&low, &high, shuffle->key[round + 1]);
        }
        big_shift_up(position, &high.value, low.bits);
        big_add(position, position, &low.value);
    } while (big_compare(position, &shuffle->lines) >= 0);
}

/* ---- Narrow numbers. A round is a chain of multiplies, so many numbers take it together. */

/* The numbers that are still to be mixed. */
struct halves {
    uint64_t low[POSITION_BATCH], high[POSITION_BATCH];
};

/* Mixing goes in whole groups, so that the compiler can use vectors. */
static ALWAYS_INLINE void mix_groups(const struct shuffle *shuffle, struct halves *halves,
                                     size_t count) {
    enum { GROUP = 4 };
    _Static_assert(POSITION_BATCH % GROUP == 0, "a batch is whole groups");
    const uint64_t low_mask = ((uint64_t)1 << shuffle->low_bits) - 1;
    const uint64_t high_mask = ((uint64_t)1 << shuffle->high_bits) - 1;
    const size_t end = ROUND_UP(count, GROUP);
    for (size_t round = 0; round < SHUFFLE_ROUNDS; round += 2) {
        const uint64_t low_key = shuffle->key[round], high_key = shuffle->key[round + 1];
        for (size_t i = 0; i < end; i++)
            halves->high[i] = (halves->high[i] + mix64(low_key + halves->low[i])) & high_mask;
        for (size_t i = 0; i < end; i++)
            halves->low[i] = (halves->low[i] + mix64(high_key + halves->high[i])) & low_mask;
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static void mix_groups_avx2(const struct shuffle *shuffle,
                                                            struct halves *halves, size_t count) {
    mix_groups(shuffle, halves, count);
}
#endif

static void mix_halves(const struct shuffle *shuffle, struct halves *halves, size_t count) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        mix_groups_avx2(shuffle, halves, count);
        return;
    }
#endif
    mix_groups(shuffle, halves, count);
}

void shuffle_positions(const struct shuffle *shuffle, __uint128_t first, size_t count,
                       __uint128_t *position) {
    const size_t low_bits = shuffle->low_bits % 64;
    const uint64_t low_mask = ((uint64_t)1 << low_bits) - 1;
    const __uint128_t lines = big_to_wide(&shuffle->lines);
    struct halves halves;
    size_t index[POSITION_BATCH];
    for (size_t i = 0; i < POSITION_BATCH; i++) {
        halves.low[i] = (uint64_t)(first + i) & low_mask;
        halves.high[i] = (uint64_t)((first + i) >> low_bits);
        index[i] = i;
    }
    while (count) {
        mix_halves(shuffle, &halves, count);
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const __uint128_t whole = (__uint128_t)halves.high[i] << low_bits | halves.low[i];
            position[index[i]] = whole;
            halves.low[left] = halves.low[i];
            halves.high[left] = halves.high[i];
            index[left] = index[i];
            left += whole >= lines;
        }
        count = left;
    }
}
