#include "plan/shuffle.h"

#include "core/bounds.h"
#include "core/splitmix.h"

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

void shuffle_positions(const struct shuffle *shuffle, __uint128_t first, size_t count,
                       __uint128_t *position) {
    const size_t low_bits = shuffle->low_bits % 64;
    const uint64_t low_mask = ((uint64_t)1 << low_bits) - 1;
    const uint64_t high_mask = ((uint64_t)1 << shuffle->high_bits) - 1;
    const __uint128_t lines = big_to_wide(&shuffle->lines);
    struct number {
        uint64_t low, high;
        size_t index;
    } number[SHUFFLE_BATCH];
    for (size_t i = 0; i < count; i++)
        number[i] = (struct number){(uint64_t)(first + i) & low_mask,
                                    (uint64_t)((first + i) >> low_bits), i};
    while (count) {
        for (const uint64_t *key = shuffle->key; key < shuffle->key + SHUFFLE_ROUNDS; key += 2) {
            for (struct number *each = number; each < number + count; each++) {
                each->high = (each->high + mix64(key[0] + each->low)) & high_mask;
                each->low = (each->low + mix64(key[1] + each->high)) & low_mask;
            }
        }
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const __uint128_t whole = (__uint128_t)number[i].high << low_bits | number[i].low;
            position[number[i].index] = whole;
            number[left] = number[i];
            left += whole >= lines;
        }
        count = left;
    }
}
