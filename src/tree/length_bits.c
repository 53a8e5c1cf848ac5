#include "tree/length_bits.h"

#include <stdlib.h>

struct length_bits {
    unsigned digits; /* in base 2: enough for a number above every length */
    /* For each 64 spellings, and each digit from the lowest: those that have a 1 there. */
    uint64_t ones[];
};

struct length_bits *length_bits_new(const struct tree *tree) {
    const unsigned digits = floor_log2(tree->longest + 1) + 1;
    const size_t sets = (size_t)(tree->spellings / LENGTHS_AT_ONCE + 1) * digits;
    struct length_bits *bits = calloc(1, sizeof *bits + sets * sizeof *bits->ones);
    if (!bits)
        return NULL;
    bits->digits = digits;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        uint64_t *ones = bits->ones + (size_t)(s / LENGTHS_AT_ONCE) * digits;
        for (unsigned digit = 0; digit < digits; digit++)
            ones[digit] |= (uint64_t)(tree->spelling[s].length >> digit & 1) << s % LENGTHS_AT_ONCE;
    }
    return bits;
}

/* One digit of subtracting a limit from 64 lengths. What borrows at the last one is shorter. */
static uint64_t borrows(uint64_t ones, unsigned limit_digit, uint64_t borrowed) {
    const uint64_t subtracted = -(uint64_t)limit_digit;
    return (~ones & subtracted) | (borrowed & (~ones | subtracted));
}

uint64_t length_bits_within(const struct length_bits *bits, uint32_t first, unsigned least,
                            unsigned most) {
    const uint64_t *ones = bits->ones + (size_t)(first / LENGTHS_AT_ONCE) * bits->digits;
    const unsigned beyond = (1U << bits->digits) - 1;
    const unsigned start = MIN(least, beyond), end = MIN(most + 1, beyond);
    uint64_t before_start = 0, before_end = 0;
    for (unsigned digit = 0; digit < bits->digits; digit++) {
        before_start = borrows(ones[digit], start >> digit & 1, before_start);
        before_end = borrows(ones[digit], end >> digit & 1, before_end);
    }
    return before_end & ~before_start;
}
