#include "tree/couples.h"

#include <assert.h>

/* Rows of so many lines on average, with the empty ones counted, do better without couples. */
enum { LONG_ROW = 12 };

bool couples_suit(const struct row *row, struct span span, uint32_t lines) {
    const struct stock *stock = &row->node->stock;
    const struct tree *tree = row->node->tree;
    if (stock->take < 3 || tree->has_repeats ||
        tree->widest + MAX(tree->rules->join.size, row->ending.size) > BLOCK_COPY_BYTES)
        return false;
    uint32_t lines_a_row = lines / MIN(span.end - span.first, stock->units);
    for (unsigned place = 1; place < stock->take - 1; place++)
        lines_a_row /= stock->units - place;
    return lines_a_row < LONG_ROW;
}

static void forget_lists(struct couples *couples) {
    couples->kept = 0;
    memset(couples->list, 0, sizeof couples->list);
}

void couples_start(struct couples *couples, const struct tree *tree, const uint64_t *shorter_than) {
    couples->tree = tree;
    couples->shorter_than = shorter_than;
    forget_lists(couples);
}

static struct couple_list fill_list(struct couples *couples, struct window window) {
    if (couples->kept > KEPT_COUPLES - MOST_COUPLES)
        forget_lists(couples);
    const struct tree *tree = couples->tree;
    const struct spelling *spelling = tree->spelling;
    const uint16_t start = couples->kept;
    size_t end = start;
    for (unsigned first = 0; first < tree->spellings; first++) {
        const uint64_t itself = (uint64_t)1 << first;
        const uint64_t *shorter_than = couples->shorter_than - spelling[first].length;
        const unsigned first_bytes = spelling[first].width + (unsigned)tree->rules->join.size;
        uint64_t next = shorter_than[window.most + 1] & ~shorter_than[window.least] & ~itself;
        for (; next; next &= next - 1) {
            const unsigned second = (unsigned)__builtin_ctzll(next);
            couples->unit[end] = couple_unit(first, second, first_bytes + spelling[second].width);
            couples->spellings[end++] = itself | (uint64_t)1 << second;
        }
    }
    couples->kept = (uint16_t)end;
    return (struct couple_list){true, start, couples->kept};
}

unsigned couples_list(struct couples *couples, uint64_t in_stock, struct window window) {
    window.least = MAX(window.least, 2 * (int64_t)couples->tree->shortest);
    window.most = MIN(window.most, 2 * (int64_t)couples->tree->longest);
    if (window.least > window.most)
        return 0;
    assert(window.least + window.most < COUPLE_LISTS);
    struct couple_list *list = &couples->list[window.least + window.most];
    if (!list->is_filled)
        *list = fill_list(couples, window);
    /* Which couples are left cannot be predicted, so there is no branch on it. */
    size_t lines = 0;
#pragma GCC unroll 4
    for (size_t i = list->first, end = list->end; i < end; i++) {
        couples->row[lines] = couples->unit[i];
        lines += !(couples->spellings[i] & ~in_stock);
    }
    return (unsigned)lines;
}
