/* The spellings for the free places are drawn first, in the quickest way that the stock allows. A
 * shuffle does this for every line, so the usual ways have no branch that depends on the rank. */
#include "plan/proportional.h"

#include "tree/groups.h"

#include <assert.h>

enum { LANES = 4, FEW_UNITS = 15 };

/* Only the ratio of `rank` to `lines` matters. */
struct ratio {
    __uint128_t rank, lines;
};

/* Which of `parts` equal parts of the lines holds the rank. The rank within that part is left
 * multiplied by `parts`, so that `lines` need not be divided. */
static uint32_t choose_part(struct ratio *ratio, unsigned parts) {
    assert(ratio->rank < ratio->lines);
    const __uint128_t scaled = ratio->rank * parts;
    const uint32_t part = (uint32_t)(scaled / ratio->lines);
    ratio->rank = scaled - ratio->lines * part;
    return part;
}

/* ---- Units that never run out, or that all differ */

/* The rank's digits, where each place has `fewer` choices than the last. For lines that fit 64
 * bits, the ratio is rounded up to a binary fraction, and each digit is one multiplication. */
static void draw_digits(struct ratio ratio, unsigned choices, unsigned fewer, unsigned places,
                        uint32_t *digit) {
    if (ratio.lines >> 64) {
        for (unsigned i = 0; i < places; i++, choices -= fewer)
            digit[i] = choose_part(&ratio, choices);
        return;
    }
    uint64_t fraction = (uint64_t)(((ratio.rank << 64) + ratio.lines - 1) / ratio.lines);
    for (unsigned i = 0; i < places; i++, choices -= fewer) {
        const __uint128_t scaled = (__uint128_t)fraction * choices;
        digit[i] = (uint32_t)(scaled >> 64);
        fraction = (uint64_t)scaled;
    }
}

/* A digit counts among the units that earlier places have left. Putting those back, from the last
 * to the first, moves it on past each: the digits 1 0 1 of "abcd" become 1 0 2 and then 1 0 3,
 * which is "bad". */
static void count_among_all(const uint32_t *digit, unsigned places, uint32_t *index) {
    typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));
    for (int first = 0; first < (int)places; first += LANES) {
        const lanes place = (lanes){0, 1, 2, 3} + first;
        lanes moved = {(int32_t)digit[first], (int32_t)digit[first + 1], (int32_t)digit[first + 2],
                       (int32_t)digit[first + 3]};
#pragma GCC unroll 3
        for (int i = first + LANES - 2; i >= first; i--)
            moved -= (moved >= (int32_t)digit[i]) & (place > i);
#pragma GCC unroll 4
        for (int i = first - 1; i >= 0; i--)
            moved -= moved >= (int32_t)digit[i];
        memcpy(index + first, &moved, sizeof moved);
    }
}

/* Moves each index up past the kinds that the node's path has used, taken in rising order. */
static void pass_gone_kinds(const struct node *node, uint32_t *kind) {
    uint32_t gone[WORD_MAX_UNITS];
    for (unsigned i = 0; i < node->touched_kinds; i++) {
        unsigned at = i;
        for (; at && gone[at - 1] > node->touched_kind[i]; at--)
            gone[at] = gone[at - 1];
        gone[at] = node->touched_kind[i];
    }
    for (unsigned i = 0; i < node->touched_kinds; i++)
        for (unsigned place = 0; place < node->stock.take; place++)
            kind[place] += gone[i] <= kind[place];
}

static void draw_different_units(const struct node *node, struct ratio ratio, uint32_t *kind) {
    const unsigned places = node->stock.take;
    uint32_t digit[WORD_MAX_UNITS + LANES];
    draw_digits(ratio, node->stock.units, 1, places, digit);
    memset(digit + places, 0, LANES * sizeof *digit);
    count_among_all(digit, places, kind);
    if (node->touched_kinds)
        pass_gone_kinds(node, kind);
}

/* ---- Units of which some are equal. Each has one part of the lines, so a kind may have several.
 */

/* For a line of all the units. With equal ones told apart, there would be `copies` lines for each,
 * and a part would be a multiple of a factorial. Lists are kept in 4 bits an item, the first item
 * lowest. For "aabccc", whose kinds are 0 to 2:
 *
 *     kind_of_unit  0 0 1 2 2 2      first_unit_of_kind  0 2 3      count_of_kind  2 1 3
 *
 * Drawing an "a" takes one item out of the first list, and 1 off the later items of the second. */
static void draw_few_units(const struct stock *stock, uint64_t rank, uint32_t *kind) {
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
        *kind = kind_of_unit >> 4 * (rank / part_lines) & 15;
        const uint64_t first = first_unit_of_kind >> 4 * *kind & 15;
        const uint64_t earlier_units = ((uint64_t)1 << 4 * first) - 1;
        rank -= first * part_lines;
        copies *= count_of_kind >> 4 * *kind & 15;
        count_of_kind -= (uint64_t)1 << 4 * *kind;
        first_unit_of_kind -= ones << 4 << 4 * *kind;
        kind_of_unit = (kind_of_unit & earlier_units) | (kind_of_unit >> 4 & ~earlier_units);
    }
}

static void draw_any_units(const struct stock *stock, struct ratio ratio, uint32_t *kind) {
    uint32_t unit[WORD_MAX_UNITS]; /* each one's kind, in order */
    unsigned units = 0;
    for (uint32_t k = 0; k < stock->kinds; k++)
        for (unsigned i = 0; i < stock->kind[k].count; i++)
            unit[units++] = k;
    for (unsigned place = 0; place < stock->take; place++, units--) {
        const uint32_t part = choose_part(&ratio, units);
        assert(part < units);
        kind[place] = unit[part];
        uint32_t first = part, end = part + 1;
        while (first && unit[first - 1] == kind[place])
            first--;
        while (end < units && unit[end] == kind[place])
            end++;
        if (end - first > 1) {
            ratio.rank = (ratio.rank + ratio.lines * (part - first)) / units;
            ratio.lines = ratio.lines * (end - first) / units;
        }
        memmove(unit + end - 1, unit + end, (units - end) * sizeof *unit);
    }
}

/* ---- The line */

static void draw_spellings(const struct node *node, struct ratio ratio, uint32_t *spelling) {
    const struct stock *stock = &node->stock;
    if (node->tree->rules->repeat)
        draw_digits(ratio, node->tree->spellings, 0, stock->take, spelling);
    else if (!node->tree->has_repeats)
        draw_different_units(node, ratio, spelling);
    else if (stock->take == stock->units && MAX(stock->units, stock->kinds) <= FEW_UNITS)
        draw_few_units(stock, (uint64_t)ratio.rank, spelling);
    else
        draw_any_units(stock, ratio, spelling);
}

static void add_given_places(const struct node *node, uint32_t *spelling) {
    const uint32_t *drawn = spelling + node->stock.take;
    for (unsigned depth = node->section.take; depth-- > node->depth;)
        spelling[depth - node->depth] =
            node->placed[depth] ? first_spelling(node->tree, node->placed[depth] - 1) : *--drawn;
}

uint8_t *spell_in_proportion(const struct node *node, __uint128_t lines, __uint128_t rank,
                             uint8_t *out) {
    const struct tree *tree = node->tree;
    const unsigned places = node->section.take - node->depth;
    const struct bytes join = tree->rules->join;
    const uint8_t *text = tree->text;
    uint32_t spelling[WORD_MAX_UNITS + LANES];
    draw_spellings(node, (struct ratio){rank, lines}, spelling);
    if (places != node->stock.take)
        add_given_places(node, spelling);
    /* Every place has been filled. NOLINTBEGIN(clang-analyzer-core.*) */
    if (!join.size && tree->widest == 1 && !tree->word->pool) { /* letters, as most words have */
        for (unsigned i = 0; i < places; i++)
            *out++ = text[spelling[i]];
    } else {
        for (unsigned i = 0; i < places; i++)
            out = put_blocks(i ? put_bytes(out, join) : out, tree_text(tree, spelling[i]));
    }
    /* NOLINTEND(clang-analyzer-core.*) */
    return put_bytes(out, node_suffix(node));
}
