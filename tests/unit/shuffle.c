/* The order of a shuffle: one to one, even, and the same by either way of working it out.
 * tests/program/draws.py holds it to the draw in the manual. */
#include "plan/shuffle.h"
#include "core/bounds.h"
#include "support/tap.h"

#include <stdlib.h>
#include <string.h>

static struct shuffle shuffle;

static void start(const char *lines, uint64_t seed) {
    struct big total;
    REQUIRE(big_parse(&total, lines));
    shuffle_init(&shuffle, &total, seed);
}

static __uint128_t position_of(__uint128_t offset) {
    __uint128_t position;
    shuffle_positions(&shuffle, offset, 1, &position);
    return position;
}

static bool is_one_to_one(const char *total) {
    const size_t lines = strtoul(total, NULL, 10);
    bool *is_seen = calloc(lines, 1), passed = true;
    REQUIRE(is_seen);
    start(total, lines);
    for (size_t first = 0; first < lines; first += POSITION_BATCH) {
        __uint128_t position[POSITION_BATCH];
        const size_t count = MIN(lines - first, (size_t)POSITION_BATCH);
        shuffle_positions(&shuffle, first, count, position);
        for (size_t i = 0; passed && i < count; i++) {
            passed = position[i] < lines && !is_seen[position[i]];
            is_seen[position[i] % lines] = true;
        }
    }
    free(is_seen);
    return passed;
}

static bool both_ways_agree(void) {
    bool passed = true;
    for (unsigned round = 0; round < 2000; round++) {
        const __uint128_t random =
            (__uint128_t)random_below(UINT64_MAX) << 64 | random_below(UINT64_MAX);
        const __uint128_t power = (__uint128_t)1 << round % 126;
        const __uint128_t lines = power + (round % 3 ? round % 3 - 1 : random % power);
        struct big number, position;
        big_set_wide(&number, lines);
        shuffle_init(&shuffle, &number, round);
        big_set_wide(&number, random % lines);
        shuffle_position(&shuffle, &number, &position);
        passed &=
            shuffle_is_narrow(&shuffle) && big_to_wide(&position) == position_of(random % lines);
    }
    return passed;
}

/* Whether the counts are within five standard deviations of even, by chi-squared. Too even a result
 * fails too. */
static bool is_even(const unsigned *count, size_t cells, size_t draws) {
    const double expected = (double)draws / (double)cells, freedom = (double)cells - 1;
    double excess = -freedom;
    for (size_t i = 0; i < cells; i++)
        excess += (count[i] - expected) * (count[i] - expected) / expected;
    diagnose("chi-squared %.1f, with %.0f degrees of freedom", excess + freedom, freedom);
    return excess * excess < 25 * 2 * freedom;
}

static bool all_orders_are_even(unsigned lines, size_t seeds) {
    unsigned count[720] = {0};
    size_t orders = 1;
    for (unsigned i = 2; i <= lines; i++)
        orders *= i;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        __uint128_t position[6];
        start((char[]){(char)('0' + lines), 0}, seed);
        shuffle_positions(&shuffle, 0, lines, position);
        size_t order = 0;
        for (unsigned i = 0; i < lines; i++) {
            order *= lines - i;
            for (unsigned later = i + 1; later < lines; later++)
                order += position[later] < position[i];
        }
        count[order]++;
    }
    return is_even(count, orders, seeds);
}

/* Two neighbouring lines, each put into one of 26 classes: by its first letter, or by its low
 * bits. */
static bool pairs_are_even(bool over_seeds, bool by_low_bits) {
    enum { DRAWS = 50000, LETTERS = 26 };
    unsigned count[LETTERS * LETTERS] = {0};
    for (size_t draw = 0; draw < DRAWS; draw++) {
        __uint128_t pair[2];
        start("403291461126605635584000000", over_seeds ? draw : 1);
        shuffle_positions(&shuffle, over_seeds ? 0 : 2 * draw, 2, pair);
        const __uint128_t lines_a_letter = big_to_wide(&shuffle.lines) / LETTERS;
        REQUIRE(lines_a_letter);
        for (size_t i = 0; i < 2; i++)
            pair[i] = by_low_bits ? pair[i] % LETTERS : pair[i] / lines_a_letter;
        count[pair[0] * LETTERS + pair[1]]++;
    }
    return is_even(count, LENGTH_OF(count), DRAWS);
}

int main(void) {
    static const char *const totals[] = {"1", "2", "63", "4095", "4096", "4097", "8193", "362880"};
    seed_random(1);
    for (size_t i = 0; i < LENGTH_OF(totals); i++)
        ok(is_one_to_one(totals[i]), "each of %s positions comes once", totals[i]);
    ok(both_ways_agree(), "narrow numbers go where numbers of any size do");
    for (unsigned lines = 2; lines <= 6; lines++)
        ok(all_orders_are_even(lines, is_quick() ? 4000 : 12000),
           "every order of %u lines is as likely", lines);
    ok(pairs_are_even(true, false) && pairs_are_even(true, true),
       "the first two of 26! lines are independent, over seeds");
    ok(pairs_are_even(false, false) && pairs_are_even(false, true),
       "so are neighbours in one shuffle");
    return done_testing();
}
