#include "tree/couples.h"

#include <assert.h>

enum {
    LONG_ROW = 12,    /* rows of so many lines, on average, do better without couples */
    MOST_PLACES = 10, /* with more, the orders of one line would not fit a chunk */
    MOST_LENGTH = MOST_PLACES * BLOCK_COPY_BYTES,
};

/* ---- Choosing */

/* By how many units they have, and their total length: the sets that a stock can give. */
typedef uint64_t set_counts[MOST_PLACES + 1][MOST_LENGTH];

/* Returns the units' lengths, as bits. */
static uint32_t count_sets(const struct node *node, set_counts sets) {
    const struct tree *tree = node->tree;
    const unsigned places = node->stock.take;
    uint32_t lengths = 0;
    memset(sets, 0, (places + 1) * sizeof *sets);
    sets[0][0] = 1;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        if (!node->stock.kind[s].count)
            continue;
        const unsigned length = tree->spelling[s].length;
        lengths |= 1U << length;
        for (unsigned units = places; units--;)
            for (unsigned sum = units * tree->shortest; sum <= units * tree->longest; sum++)
                sets[units + 1][sum + length] += sets[units][sum];
    }
    return lengths;
}

/* A row's start is an order of a set that one more unit can bring within the limits. */
static bool has_short_rows(const struct node *node) {
    const struct length_limits limits = node_length_limits(node);
    const unsigned places = node->stock.take;
    set_counts sets;
    const uint32_t lengths = count_sets(node, sets);
    uint64_t line_sets = 0, start_sets = 0;
    for (int64_t sum = 0; sum <= MIN(limits.most, (int64_t)places * node->tree->longest); sum++) {
        const int64_t least = MIN(MAX(limits.least - sum, 0), BLOCK_COPY_BYTES);
        const uint32_t long_enough = lengths >> least << least;
        line_sets += sum >= limits.least ? sets[places][sum] : 0;
        if (long_enough && sum + __builtin_ctz(long_enough) <= limits.most)
            start_sets += sets[places - 1][sum];
    }
    /* A line has `places` times as many orders as its start. */
    return line_sets * places < start_sets * LONG_ROW;
}

bool couples_suit(const struct row *row) {
    const struct node *node = row->node;
    const struct tree *tree = node->tree;
    /* A couple cannot take the piece's first place, where a span may leave out some spellings. */
    return node->stock.take >= 3 && node->stock.take <= MOST_PLACES && !tree->has_repeats &&
           tree->widest + MAX(node->join.size, row->ending.size) <= BLOCK_COPY_BYTES &&
           tree->longest < BLOCK_COPY_BYTES && has_short_rows(node);
}

/* ---- Listing */

static void forget_lists(struct couples *couples) {
    couples->kept = 0;
    memset(couples->list, 0, sizeof couples->list);
}

void couples_start(struct couples *couples, const struct node *node, const uint64_t *shorter_than) {
    couples->tree = node->tree;
    couples->join_bytes = (unsigned)node->join.size;
    couples->shorter_than = shorter_than;
    forget_lists(couples);
}

static struct couple_list fill_list(struct couples *couples, struct length_limits limits) {
    if (couples->kept > KEPT_COUPLES - MOST_COUPLES)
        forget_lists(couples);
    const struct tree *tree = couples->tree;
    const struct spelling *spelling = tree->spelling;
    const uint16_t start = couples->kept;
    size_t end = start;
    for (unsigned first = 0; first < tree->spellings; first++) {
        const uint64_t itself = (uint64_t)1 << first;
        const uint64_t *shorter_than = couples->shorter_than - spelling[first].length;
        const unsigned first_bytes = spelling[first].width + couples->join_bytes;
        uint64_t next = shorter_than[limits.most + 1] & ~shorter_than[limits.least] & ~itself;
        for (; next; next &= next - 1) {
            const unsigned second = (unsigned)__builtin_ctzll(next);
            couples->unit[end] = couple_unit(first, second, first_bytes + spelling[second].width);
            couples->spellings[end++] = itself | (uint64_t)1 << second;
        }
    }
    couples->kept = (uint16_t)end;
    return (struct couple_list){true, start, couples->kept};
}

unsigned couples_fill_row(struct couples *couples, uint64_t in_stock, struct length_limits limits) {
    limits.least = MAX(limits.least, 2 * (int64_t)couples->tree->shortest);
    limits.most = MIN(limits.most, 2 * (int64_t)couples->tree->longest);
    if (limits.least > limits.most)
        return 0;
    assert(limits.least + limits.most < COUPLE_LISTS);
    struct couple_list *list = &couples->list[limits.least + limits.most];
    if (!list->is_filled)
        *list = fill_list(couples, limits);
    /* Which couples are left cannot be predicted, so there is no branch on it. */
    size_t lines = 0;
#pragma GCC unroll 4
    for (size_t i = list->first, end = list->end; i < end; i++) {
        couples->row[lines] = couples->unit[i];
        lines += !(couples->spellings[i] & ~in_stock);
    }
    return (unsigned)lines;
}
