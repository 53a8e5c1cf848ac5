#include "tree/count.h"

#include "core/table.h"

#include <stdlib.h>

struct counts {
    uint64_t loads;                /* the node's, when they were last used */
    struct counter *counter[2][2]; /* by whether limits may cut, and whether it has bytes */
    struct table memo;             /* by node_key(): 1 more than the count */
    struct node_key key;
};

static void counts_forget(struct counts *counts) {
    for (size_t i = 0; i < 4; i++)
        if (counts->counter[i / 2][i % 2])
            counter_forget(counts->counter[i / 2][i % 2]);
    /* Clearing a large table for each of a million small words would take long. */
    if (counts->memo.index.slots > 64)
        table_free(&counts->memo);
    table_clear(&counts->memo);
}

void node_destroy(struct node *node) {
    struct counts *counts = node->counts;
    free(node->many_kinds);
    if (!counts)
        return;
    for (size_t i = 0; i < 4; i++)
        counter_free(counts->counter[i / 2][i % 2]);
    table_free(&counts->memo);
    free(counts);
}

static bool need_counts(struct node *node) {
    if (!node->counts && !(node->counts = calloc(1, sizeof *node->counts)))
        return node_run_out_of_memory(node);
    if (node->counts->loads != node->loads)
        counts_forget(node->counts);
    node->counts->loads = node->loads;
    return true;
}

/* ---- Counts of any size */

bool node_is_proportional(const struct node *node) {
    const struct tree *tree = node->tree;
    if (node->choices || !node_is_unfiltered(node))
        return false;
    if (tree->rules->repeat)
        return true;
    return tree_has_one_spelling_each(tree) &&
           (!tree->has_repeats ||
            (tree->kinds <= WORD_MAX_UNITS && stock_is_proportional(&node->stock)));
}

static void count_in_proportion(const struct node *node, struct big *lines) {
    const struct stock *stock = &node->stock;
    unsigned drawn = 0;
    big_set(lines, 1);
    for (; node->tree->rules->repeat && drawn < stock->take; drawn++)
        big_scale(lines, lines, node->tree->spellings, 1);
    for (unsigned k = 0; drawn < stock->take; k++)
        for (unsigned i = 1; i <= stock->kind[k].count && drawn < stock->take; i++)
            big_scale(lines, lines, stock->units - drawn++, i);
}

/* By symmetry, every free place holds each spelling in proportion to its weight. */
static void open_bytes_in_proportion(const struct node *node, const struct big *lines,
                                     struct big *bytes) {
    const struct tree *tree = node->tree;
    const uint64_t weighted = tree->rules->repeat ? tree->total_bytes : (uint64_t)node->stock_bytes;
    big_scale(bytes, lines, node->stock.take * weighted, MAX(node_weight(node), 1));
}

void node_proportional_bytes(const struct node *node, const struct big *lines, struct big *bytes) {
    open_bytes_in_proportion(node, lines, bytes);
    big_add_scaled(bytes, lines, (uint64_t)node->known_bytes);
}

static bool count_by_series(struct node *node, uint32_t first_link, bool with_bytes,
                            struct amount *amount) {
    if (!need_counts(node))
        return false;
    struct counter **counter = &node->counts->counter[node->limits_may_cut][with_bytes];
    if (!*counter)
        *counter = counter_new(node->limits_may_cut, with_bytes);
    if (!*counter)
        return node_run_out_of_memory(node);
    node->has_failed = !counter_count(*counter, node, first_link, amount, &node->failure);
    return !node->has_failed;
}

/* The bytes are those of the open places alone. */
static void count_open_places(struct node *node, uint32_t first_link, bool with_bytes,
                              struct amount *amount) {
    big_set(&amount->lines, 0);
    big_set(&amount->bytes, 0);
    if (node_is_dead_end(node))
        return;
    if (!node_open_places(node)) {
        big_set(&amount->lines, 1);
    } else if (!node_is_proportional(node)) {
        count_by_series(node, first_link, with_bytes, amount);
    } else {
        count_in_proportion(node, &amount->lines);
        if (with_bytes)
            open_bytes_in_proportion(node, &amount->lines, &amount->bytes);
    }
}

void node_count_from_link(struct node *node, uint32_t first_link, bool with_bytes,
                          struct amount *amount) {
    const uint64_t line_bytes = with_bytes ? node_line_bytes(node) : 0;
    count_open_places(node, first_link, with_bytes && !line_bytes, amount);
    if (with_bytes)
        big_add_scaled(&amount->bytes, &amount->lines,
                       line_bytes ? line_bytes : (uint64_t)node->known_bytes);
}

/* ---- Small counts */

/* Whether the functions of core/stock.h count the node, and are quick about it. */
static bool is_just_stock(const struct node *node) {
    return node->tree->spellings <= WORD_MAX_UNITS && tree_has_one_spelling_each(node->tree) &&
           node_is_unfiltered(node);
}

/* The lines up to COUNT_HUGE, or the bytes of the open places. */
static uint64_t count_or_recall(struct node *node, bool of_bytes) {
    if (node_is_dead_end(node) || !need_counts(node))
        return 0;
    struct table *memo = &node->counts->memo;
    if (table_bytes(memo) > COUNTS_MEMO_BYTES)
        table_clear(memo);
    uint64_t *count =
        table_at(memo, node_key(node, of_bytes ? SAME_BYTES : SAME_LINES, &node->counts->key));
    if (!count)
        return node_run_out_of_memory(node);
    if (!*count) {
        struct amount amount;
        count_open_places(node, NO_KIND, of_bytes, &amount);
        *count =
            1 + (of_bytes ? big_clamp(&amount.bytes) : MIN(big_clamp(&amount.lines), COUNT_HUGE));
    }
    return *count - 1;
}

uint64_t node_lines(struct node *node) {
    if (!node_open_places(node))
        return !node_is_dead_end(node);
    return is_just_stock(node) ? stock_lines(&node->stock) : count_or_recall(node, false);
}

void node_exact_lines(struct node *node, struct big *lines) {
    big_set(lines, node_lines(node));
    if (big_clamp(lines) < COUNT_HUGE)
        return;
    struct amount amount;
    node_count(node, false, &amount);
    big_copy(lines, &amount.lines);
}

bool node_has_lines(struct node *node) {
    return node_fit(node) == FIT_UNKNOWN ? node_lines(node) != 0 : !node_is_dead_end(node);
}

uint64_t node_line_bytes(const struct node *node) {
    const struct tree *tree = node->tree;
    if (tree->narrowest == tree->widest || !node_open_places(node))
        return (uint64_t)node->known_bytes + (uint64_t)node_open_places(node) * tree->widest;
    if (node->stock.take == node->stock.units && tree_has_one_spelling_each(tree) &&
        !tree->rules->repeat)
        return (uint64_t)(node->known_bytes + node->stock_bytes);
    const bool has_one_width = is_just_stock(node) && !stock_is_ragged(&node->stock);
    return has_one_width ? (uint64_t)node->known_bytes + stock_line_bytes(&node->stock) : 0;
}

uint64_t node_text_bytes(struct node *node, uint64_t lines) {
    const uint64_t line_bytes = node_line_bytes(node);
    if (line_bytes)
        return lines * line_bytes;
    return lines * (uint64_t)node->known_bytes + (is_just_stock(node)
                                                      ? stock_text_bytes(&node->stock, lines)
                                                      : count_or_recall(node, true));
}
