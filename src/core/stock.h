/* The units still to be placed in a line, and how many lines they make, in 64 bits.
 *
 * A word's lines are the leaves of a tree: each level draws one unit from the stock, with a child
 * for each kind that is left. */
#ifndef CORE_STOCK_H
#define CORE_STOCK_H

#include "core/word.h"

/* Counts stop here: this value means "this many or more". The limit is low enough for a count times
 * the width of a line to fit 64 bits. */
#define COUNT_HUGE ((uint64_t)1 << 44)

struct stock {
    struct kind *kind; /* a kind that is used up stays, with count 0 */
    unsigned kinds, units;
    unsigned take; /* how many of the units are still to be placed */
};

static inline void stock_draw(struct stock *stock, unsigned kind) {
    stock->kind[kind].count--;
    stock->units--;
    stock->take--;
}

static inline void stock_put_back(struct stock *stock, unsigned kind) {
    stock->kind[kind].count++;
    stock->units++;
    stock->take++;
}

/* The first kind from `from` on that is not used up, or `kinds` if there is none. */
static inline unsigned stock_next_kind(const struct stock *stock, unsigned from) {
    while (from < stock->kinds && !stock->kind[from].count)
        from++;
    return from;
}

bool stock_has_repeats(const struct stock *stock);

/* Whether the lines that start with a kind are in proportion to its count, at this node and all
 * below it. They are if every unit is used, or if none repeats. */
bool stock_is_proportional(const struct stock *stock);

/* Whether the lines differ in width. */
bool stock_is_ragged(const struct stock *stock);

/* The kinds that are left, if none of them can run out before the line ends; otherwise 0. */
unsigned stock_lasting_kinds(const struct stock *stock);

/* The bytes of all the units, placed or not. */
unsigned stock_bytes(const struct stock *stock);

/* The bytes of the units of one line, for a stock that is not ragged. */
unsigned stock_line_bytes(const struct stock *stock);

/* The number of lines, up to COUNT_HUGE. */
uint64_t stock_lines(const struct stock *stock);

/* The functions below need the stock's `lines`, which must be under COUNT_HUGE. They draw from the
 * stock, and put back what they drew. */

/* The sizes of one node's children. Kinds of equal count have equal shares, and so do all that
 * cannot run out, so each share is worked out once. */
struct shares {
    struct stock *stock;
    uint64_t lines;
    uint64_t by_count[8]; /* 0 until it is worked out */
};

static inline struct shares shares_of(struct stock *stock, uint64_t lines) {
    return (struct shares){.stock = stock, .lines = lines};
}

/* The lines that start with `kind`. */
uint64_t share(struct shares *shares, unsigned kind);

/* The bytes of the units of all lines. */
uint64_t stock_text_bytes(struct stock *stock, uint64_t lines);

/* The rank of the first line that starts with the `depth` kinds of `path`. */
uint64_t stock_rank(struct stock *stock, uint64_t lines, const uint16_t *path, unsigned depth);

/* Fills `order` with the kind of every unit: the line at `rank`, then the units left, sorted. */
void stock_unrank(struct stock *stock, uint64_t lines, uint64_t rank, uint16_t *order);

#endif
