/* The spellings for the free places are drawn first, in the quickest way that the stock allows. A
 * shuffle does this for every line, so the usual ways have no branch that depends on the rank. */
#include "plan/proportional.h"

#include "tree/groups.h"

#include <assert.h>
#include <gmp.h>

enum { FEW_UNITS = 15 };

/* The lines to be found: a rank for each lane. */
struct draws {
    const struct big *lines;
    __uint128_t reciprocal;
    const uint32_t *radix;
    const struct big *rank;
    size_t count;
};

/* ---- A rank as a fraction of its node's lines, which is all that matters here. It has a limb more
 * than they do, so neighbouring ranks are at least 2^64 steps apart. It starts 2^32 steps too high.
 * Rounding loses under a step in each place, and so never a rank. */

struct fraction {
    mp_size_t limbs;
    uint64_t limb[BIG_LIMBS + 2];
};

static void fraction_of(const struct draws *draws, size_t lane, struct fraction *fraction) {
    const struct big *lines = draws->lines, *rank = &draws->rank[lane];
    const size_t limbs = lines->size + 1;
    uint64_t shifted[2 * BIG_LIMBS + 1], remainder[BIG_LIMBS];
    memset(shifted, 0, (limbs + lines->size) * sizeof *shifted);
    limbs_copy(shifted + limbs, rank->limb, rank->size);
    fraction->limbs = (mp_size_t)limbs;
    mpn_tdiv_qr(fraction->limb, remainder, 0, shifted, (mp_size_t)(limbs + lines->size),
                lines->limb, (mp_size_t)lines->size);
    mpn_add_1(fraction->limb, fraction->limb, fraction->limbs, (uint64_t)1 << 32);
}

/* Returns which of so many equal parts holds the rank, and becomes a fraction of that part. */
static uint32_t enter_part(struct fraction *fraction, unsigned parts) {
    return (uint32_t)mpn_mul_1(fraction->limb, fraction->limb, fraction->limbs, parts);
}

/* For a part that is number `index` of `parts` which make one child: becomes a fraction of it. */
static void widen(struct fraction *fraction, unsigned index, unsigned parts) {
    fraction->limb[fraction->limbs] = index;
    mpn_divrem_1(fraction->limb, 0, fraction->limb, fraction->limbs + 1, parts);
}

/* ---- Units that never run out, that all differ, or that each have a place of their own */

/* The ranks' digits, one for each place. With a reciprocal, a fraction needs just one limb, and no
 * division. It is rounded down twice, so 2 is added: with under 2^63 lines, the next rank's is more
 * than 2 higher. */
static void draw_digits(const struct draws *draws, unsigned places, lanes *digit) {
    if (!draws->reciprocal) {
        memset(digit, 0, places * sizeof *digit);
        for (size_t lane = 0; lane < draws->count; lane++) {
            struct fraction fraction;
            fraction_of(draws, lane, &fraction);
            for (unsigned i = 0; i < places; i++)
                digit[i][lane] = (int32_t)enter_part(&fraction, draws->radix[i]);
        }
        return;
    }
    uint64_t fraction[LANES] = {0};
    for (size_t lane = 0; lane < draws->count; lane++)
        fraction[lane] = (uint64_t)(big_clamp(&draws->rank[lane]) * draws->reciprocal >> 64) + 2;
    for (unsigned i = 0; i < places; i++) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            const __uint128_t scaled = (__uint128_t)fraction[lane] * draws->radix[i];
            digit[i][lane] = (int32_t)(scaled >> 64);
            fraction[lane] = (uint64_t)scaled;
        }
    }
}

/* A digit counts among the units that earlier places have left. Putting those back, from the last
 * to the first, moves it on past each: the digits 1 0 1 of "abcd" become 1 0 2 and then 1 0 3,
 * which is "bad". A comparison gives -1 in each lane where it holds. */
static void count_among_all(lanes *digit, unsigned places) {
    for (unsigned place = places; place-- > 1;) {
        lanes after = digit[place] + 1;
#pragma GCC unroll 4
        for (size_t i = place; i--;)
            after -= after > digit[i];
        digit[place] = after - 1;
    }
}

/* Moves each index up past the kinds that the node's path has used, taken in rising order. */
static void pass_gone_kinds(const struct node *node, lanes *kind) {
    uint32_t gone[WORD_MAX_UNITS];
    for (unsigned i = 0; i < node->touched_kinds; i++) {
        unsigned at = i;
        for (; at && gone[at - 1] > node->touched_kind[i]; at--)
            gone[at] = gone[at - 1];
        gone[at] = node->touched_kind[i];
    }
    for (unsigned i = 0; i < node->touched_kinds; i++)
        for (unsigned place = 0; place < node->stock.take; place++)
            kind[place] -= kind[place] >= (int32_t)gone[i];
}

static void draw_different_units(const struct node *node, const struct draws *draws, lanes *kind) {
    draw_digits(draws, node->stock.take, kind);
    count_among_all(kind, node->stock.take);
    if (node->touched_kinds)
        pass_gone_kinds(node, kind);
}

static void draw_mask(const struct node *node, const struct draws *draws, lanes *spelling) {
    draw_digits(draws, node->stock.take, spelling);
    for (uint32_t place = 0; place < node->stock.take; place++)
        spelling[place] += (int32_t)first_spelling(node->tree, place);
}

/* ---- Units of which some are equal. Each unit has one part of the lines, so a kind may have
 * several parts. */

/* For a line of all the units. With equal ones told apart, there would be `copies` lines for each,
 * and a part would be a multiple of a factorial. Lists are kept in 4 bits an item, the first item
 * lowest. For "aabccc", whose kinds are 0 to 2:
 *
 *     kind_of_unit  0 0 1 2 2 2      first_unit_of_kind  0 2 3      count_of_kind  2 1 3
 *
 * Drawing an "a" takes one item out of the first list, and 1 off the later items of the second. */
static void draw_few_units(const struct stock *stock, uint64_t rank, lanes *kind, size_t lane) {
    static const uint64_t factorial[FEW_UNITS + 1] = {
        1,     1,      2,       6,        24,        120,        720,         5040,
        40320, 362880, 3628800, 39916800, 479001600, 6227020800, 87178291200, 1307674368000};
    const uint64_t ones = 0x1111111111111111;
    uint64_t kind_of_unit = 0, first_unit_of_kind = 0, count_of_kind = 0;
    for (unsigned k = 0, units = 0; k < stock->kinds; units += stock->kind[k++].count) {
        kind_of_unit += k ? ones << 4 * units : 0;
        first_unit_of_kind |= (uint64_t)units << 4 * k;
        count_of_kind |= (uint64_t)stock->kind[k].count << 4 * k;
        rank *= factorial[stock->kind[k].count];
    }
    uint64_t copies = 1;
    for (unsigned later_places = stock->take; later_places--; kind++) {
        const uint64_t part_lines = copies * factorial[later_places];
        const unsigned drawn = kind_of_unit >> 4 * (rank / part_lines) & 15;
        const uint64_t first = first_unit_of_kind >> 4 * drawn & 15;
        const uint64_t earlier_units = ((uint64_t)1 << 4 * first) - 1;
        (*kind)[lane] = (int32_t)drawn;
        rank -= first * part_lines;
        copies *= count_of_kind >> 4 * drawn & 15;
        count_of_kind -= (uint64_t)1 << 4 * drawn;
        first_unit_of_kind -= ones << 4 << 4 * drawn;
        kind_of_unit = (kind_of_unit & earlier_units) | (kind_of_unit >> 4 & ~earlier_units);
    }
}

static void draw_any_units(const struct stock *stock, const struct draws *draws, lanes *kind,
                           size_t lane) {
    struct fraction fraction;
    fraction_of(draws, lane, &fraction);
    uint32_t unit[WORD_MAX_UNITS]; /* each one's kind, in order */
    unsigned units = 0;
    for (uint32_t k = 0; k < stock->kinds; k++)
        for (unsigned i = 0; i < stock->kind[k].count; i++)
            unit[units++] = k;
    for (unsigned place = 0; place < stock->take; place++, units--) {
        const uint32_t part = enter_part(&fraction, units);
        assert(part < units);
        kind[place][lane] = (int32_t)unit[part];
        uint32_t first = part, end = part + 1;
        while (first && unit[first - 1] == unit[part])
            first--;
        while (end < units && unit[end] == unit[part])
            end++;
        if (end - first > 1)
            widen(&fraction, part - first, end - first);
        memmove(unit + end - 1, unit + end, (units - end) * sizeof *unit);
    }
}

static void draw_equal_units(const struct stock *stock, const struct draws *draws, lanes *kind) {
    const bool are_few =
        stock->take == stock->units && MAX(stock->units, stock->kinds) <= FEW_UNITS;
    memset(kind, 0, stock->take * sizeof *kind);
    for (size_t lane = 0; lane < draws->count; lane++) {
        if (are_few)
            draw_few_units(stock, big_clamp(&draws->rank[lane]), kind, lane);
        else
            draw_any_units(stock, draws, kind, lane);
    }
}

/* ---- The lines */

static void add_given_places(const struct node *node, lanes *spelling) {
    const lanes *drawn = spelling + node->stock.take;
    for (unsigned depth = node->section.take; depth-- > node->depth;)
        spelling[depth - node->depth] =
            node->placed[depth]
                ? (lanes){0} + (int32_t)first_spelling(node->tree, node->placed[depth] - 1)
                : *--drawn;
}

void proportion_start(struct proportion *proportion, const struct node *node,
                      const struct big *lines) {
    assert(big_clamp(lines));
    proportion->node = node;
    proportion->lines = lines;
    proportion->reciprocal = big_bits(lines) > 63 ? 0 : ~(__uint128_t)0 / big_clamp(lines);
    const struct tree *tree = node->tree;
    for (uint32_t place = 0; place < node->stock.take; place++)
        proportion->radix[place] =
            node->is_ordered ? spellings_before(tree, place + 1) - spellings_before(tree, place)
            : tree->rules->repeat ? tree->spellings
                                  : node->stock.units - place;
}

void proportion_find(struct proportion *proportion, const struct big *rank, size_t count) {
    const struct draws draws = {proportion->lines, proportion->reciprocal, proportion->radix, rank,
                                count};
    const struct node *node = proportion->node;
    lanes *spelling = proportion->spelling;
    const struct stock *stock = &node->stock;
    if (node->is_ordered)
        draw_mask(node, &draws, spelling);
    else if (node->tree->rules->repeat)
        draw_digits(&draws, stock->take, spelling);
    else if (node->tree->has_repeats)
        draw_equal_units(stock, &draws, spelling);
    else
        draw_different_units(node, &draws, spelling);
    if (node->section.take - node->depth != stock->take)
        add_given_places(node, spelling);
}

uint8_t *proportion_spell(const struct proportion *proportion, size_t lane, uint8_t *out) {
    const struct node *node = proportion->node;
    const lanes *spelling = proportion->spelling;
    const struct tree *tree = node->tree;
    const size_t places = node->section.take - node->depth;
    const struct bytes join = node->join;
    const uint8_t *text = tree->text;
    if (!join.size && tree->widest == 1) { /* letters, as most words have */
#pragma GCC unroll 4
        for (size_t i = 0; i < places; i++)
            *out++ = text[spelling[i][lane]];
    } else {
        for (size_t i = 0; i < places; i++)
            out = put_blocks(i ? put_bytes(out, join) : out,
                             tree_text(tree, (uint32_t)spelling[i][lane]));
    }
    return put_bytes(out, node_ending(node));
}
