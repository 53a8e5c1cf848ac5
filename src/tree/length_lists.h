/* The spellings whose lengths lie within some limits. From row to row the same few limits come
 * again and again, so their lists are kept, and a row looks only at the spellings that fit. */
#ifndef TREE_LENGTH_LISTS_H
#define TREE_LENGTH_LISTS_H

#include "tree/children.h"
#include "tree/row.h"

/* A list's slot follows from the sum of its limits. That moves in steps of 2, so this is odd. */
enum { LENGTH_LISTS = 31 };

struct length_list {
    unsigned least_length, most_length, units;
    uint32_t unit[ROW_MAX_LINES];
};

/* For a tree of at most ROW_MAX_LINES spellings. */
struct length_lists {
    uint32_t filled; /* a bit for each list */
    struct length_list list[LENGTH_LISTS];
};

/* Before the first use, and whenever the tree changes. */
static inline void length_lists_forget(struct length_lists *lists) {
    lists->filled = 0;
}

/* Lists the spellings that are in stock and of a fitting length, and returns how many. The place
 * must be free, and not be needed for a required kind. */
unsigned length_lists_row(struct length_lists *lists, const struct children *children,
                          uint32_t *unit);

#endif
