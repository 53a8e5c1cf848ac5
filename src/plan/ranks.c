#include "plan/ranks.h"

#include "plan/series.h"

#include <stdlib.h>

/* A node of the word's tree. */
struct node {
    struct stock stock;
    struct big lines;
    bool proportional; /* if so, `series` is not kept */
    struct kind kind[WORD_MAX_UNITS];
    bool share_known[WORD_MAX_UNITS + 1];
    struct big share[WORD_MAX_UNITS + 1]; /* by the kind's count */
    struct series series;
};

/* Megabytes, of which a short word touches a few pages. */
struct ranks {
    const struct stop *stop;
    struct node root, walker, child; /* the word, the node on the way down, and scratch */
    bool root_has_series;
    struct series_scratch scratch;
};

struct ranks *ranks_new(const struct stop *stop) {
    struct ranks *ranks = malloc(sizeof *ranks);
    if (ranks)
        ranks->stop = stop;
    return ranks;
}

static void forget_shares(struct node *node) {
    memset(node->share_known, 0, node->stock.units + 1);
}

static void copy_stock(struct node *node, const struct stock *stock) {
    memcpy(node->kind, stock->kind, stock->kinds * sizeof *stock->kind);
    node->stock = *stock;
    node->stock.kind = node->kind;
    forget_shares(node);
}

void ranks_load(struct ranks *ranks, const struct stock *stock) {
    copy_stock(&ranks->root, stock);
    ranks->root_has_series = false;
}

static void count_proportional(const struct stock *stock, struct big *lines) {
    big_set(lines, 1);
    unsigned drawn = 0;
    for (unsigned k = 0; k < stock->kinds; k++)
        for (unsigned i = 1; i <= stock->kind[k].count && drawn < stock->take; i++)
            big_scale(lines, lines, stock->units - drawn++, i);
}

/* Puts the walker at the root. NULL if it was stopped. */
static struct node *start_walk(struct ranks *ranks, unsigned take) {
    struct node *node = &ranks->walker, *root = &ranks->root;
    copy_stock(node, &root->stock);
    node->stock.take = take;
    node->proportional = stock_is_proportional(&node->stock);
    if (node->proportional) {
        count_proportional(&node->stock, &node->lines);
        return node;
    }
    if (!ranks->root_has_series &&
        !series_count(&root->series, &root->stock, &ranks->scratch, ranks->stop))
        return NULL;
    ranks->root_has_series = true;
    series_copy(&node->series, &root->series, take);
    big_copy(&node->lines, &node->series.term[take]);
    return node;
}

static const struct big *node_share(struct ranks *ranks, struct node *node, unsigned kind) {
    const unsigned count = node->kind[kind].count;
    struct big *lines = &node->share[count];
    if (node->share_known[count])
        return lines;
    node->share_known[count] = true;
    if (node->proportional || !count)
        big_scale(lines, &node->lines, count, node->stock.units);
    else
        series_share(&node->series, node->stock.take, count, lines, &ranks->scratch);
    return lines;
}

static void node_enter(struct ranks *ranks, struct node *node, unsigned kind) {
    const unsigned count = node->kind[kind].count, take = node->stock.take;
    if (node->proportional) {
        big_scale(&node->lines, &node->lines, count, node->stock.units);
    } else {
        series_draw(&node->series, take, count, &ranks->scratch);
        big_copy(&node->lines, &node->series.term[take - 1]);
    }
    stock_draw(&node->stock, kind);
    forget_shares(node);
}

/* With shares in proportion, one division finds the unit, however many kinds there are. */
static unsigned locate_proportional(const struct node *node, struct big *rank) {
    struct big scaled;
    big_scale(&scaled, rank, node->stock.units, 1);
    const uint64_t unit = big_quotient(&scaled, &node->lines);
    unsigned kind = 0, units_before = 0;
    while (units_before + node->kind[kind].count <= unit)
        units_before += node->kind[kind++].count;
    big_scale(&scaled, &node->lines, units_before, node->stock.units);
    big_subtract(rank, rank, &scaled);
    return kind;
}

static unsigned locate_from_start(struct ranks *ranks, struct node *node, struct big *rank) {
    for (unsigned kind = 0;; kind++) {
        const struct big *lines = node_share(ranks, node, kind);
        if (big_compare(rank, lines) < 0)
            return kind;
        big_subtract(rank, rank, lines);
    }
}

static unsigned locate_from_end(struct ranks *ranks, struct node *node, struct big *rank) {
    struct big start;
    big_copy(&start, &node->lines);
    unsigned kind = node->stock.kinds;
    while (big_compare(&start, rank) > 0)
        big_subtract(&start, &start, node_share(ranks, node, --kind));
    big_subtract(rank, rank, &start);
    return kind;
}

/* Returns the child that holds `rank`, and makes the rank relative to it. */
static unsigned locate(struct ranks *ranks, struct node *node, struct big *rank) {
    if (node->proportional)
        return locate_proportional(node, rank);
    /* Each share takes a pass over the series, so go from the nearer end. */
    struct big half;
    big_scale(&half, &node->lines, 1, 2);
    return big_compare(rank, &half) < 0 ? locate_from_start(ranks, node, rank)
                                        : locate_from_end(ranks, node, rank);
}

/* With shares in proportion, a whole walk takes less than a millisecond. */
static bool may_step(const struct ranks *ranks, const struct node *node) {
    return node->proportional || stop_allows(ranks->stop);
}

bool ranks_lines(struct ranks *ranks, unsigned take, struct big *lines) {
    const struct node *node = start_walk(ranks, take);
    if (node)
        big_copy(lines, &node->lines);
    return node != NULL;
}

bool ranks_to_path(struct ranks *ranks, unsigned take, const struct big *rank, uint16_t *path) {
    struct node *node = start_walk(ranks, take);
    if (!node)
        return false;
    struct big rest;
    big_copy(&rest, rank);
    unsigned depth = 0;
    for (; depth < take && !big_is_zero(&rest); depth++) {
        if (!may_step(ranks, node))
            return false;
        path[depth] = (uint16_t)locate(ranks, node, &rest);
        node_enter(ranks, node, path[depth]);
    }
    for (unsigned kind = 0; depth < take; depth++) {
        kind = stock_next_kind(&node->stock, kind);
        path[depth] = (uint16_t)kind;
        stock_draw(&node->stock, kind);
    }
    return true;
}

bool ranks_of_path(struct ranks *ranks, unsigned take, const uint16_t *path, struct big *rank) {
    struct node *node = start_walk(ranks, take);
    if (!node)
        return false;
    big_set(rank, 0);
    for (unsigned depth = 0; depth < take; depth++) {
        if (!may_step(ranks, node))
            return false;
        for (unsigned kind = 0; kind < path[depth]; kind++)
            big_add(rank, rank, node_share(ranks, node, kind));
        node_enter(ranks, node, path[depth]);
    }
    return true;
}

/* Adds `times` the bytes of the units in all of a node's lines. By symmetry, every position holds
 * each kind as often as the first does. */
static void add_node_bytes(struct ranks *ranks, struct node *node, uint64_t times,
                           struct big *bytes) {
    if (!node->stock.take)
        return;
    uint64_t widths[WORD_MAX_UNITS + 1] = {0}; /* summed over the kinds of each count */
    for (unsigned k = 0; k < node->stock.kinds; k++)
        widths[node->kind[k].count] += node->kind[k].width;
    for (unsigned k = 0; k < node->stock.kinds; k++) {
        uint64_t *width = &widths[node->kind[k].count];
        if (*width)
            big_add_scaled(bytes, node_share(ranks, node, k), *width * node->stock.take * times);
        *width = 0;
    }
}

static struct node *child_of(struct ranks *ranks, const struct node *node, unsigned kind) {
    struct node *child = &ranks->child;
    copy_stock(child, &node->stock);
    big_copy(&child->lines, &node->lines);
    child->proportional = node->proportional;
    if (!node->proportional)
        series_copy(&child->series, &node->series, node->stock.take);
    node_enter(ranks, child, kind);
    return child;
}

/* Adds the bytes of the children before `end`, whose lines all start with `path_bytes`. Kinds of
 * equal count and width have equal children, so each such class is measured once. */
static bool add_children_bytes(struct ranks *ranks, struct node *node, unsigned end,
                               uint64_t path_bytes, struct big *bytes) {
    bool measured[WORD_MAX_UNITS] = {false};
    for (unsigned k = 0; k < end; k++) {
        const struct kind kind = node->kind[k];
        if (measured[k] || !kind.count)
            continue;
        if (!stop_allows(ranks->stop))
            return false;
        uint64_t alike = 0;
        for (unsigned other = k; other < end; other++) {
            if (node->kind[other].count == kind.count && node->kind[other].width == kind.width) {
                measured[other] = true;
                alike++;
            }
        }
        struct node *child = child_of(ranks, node, k);
        big_add_scaled(bytes, &child->lines, alike * (path_bytes + kind.width));
        add_node_bytes(ranks, child, alike, bytes);
    }
    return true;
}

bool ranks_bytes_before(struct ranks *ranks, unsigned take, const struct big *rank,
                        struct big *bytes) {
    struct stock stock = ranks->root.stock;
    stock.take = take;
    if (!stock_is_ragged(&stock)) {
        big_scale(bytes, rank, stock_line_bytes(&stock), 1);
        return true;
    }
    struct node *node = start_walk(ranks, take);
    if (!node)
        return false;
    big_set(bytes, 0);
    if (big_compare(rank, &node->lines) == 0) {
        add_node_bytes(ranks, node, 1, bytes);
        return true;
    }
    struct big rest;
    big_copy(&rest, rank);
    for (uint64_t path_bytes = 0; !big_is_zero(&rest);) {
        const unsigned kind = locate(ranks, node, &rest);
        if (!may_step(ranks, node) || !add_children_bytes(ranks, node, kind, path_bytes, bytes))
            return false;
        path_bytes += node->kind[kind].width;
        node_enter(ranks, node, kind);
    }
    return true;
}
