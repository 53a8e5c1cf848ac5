/* The series (series.h) of the rest of a chain, from any link on. Term j has the lines of j links,
 * in their order: the sum, over every set of that many, of the product of their S, which
 * is the sum of a link's spellings.
 *
 * One link more or less is one step, of a product for each term. So only the series in hand is
 * kept, and some marks from which a far one is quicker to reach. */
#ifndef TREE_CHAIN_SUMS_H
#define TREE_CHAIN_SUMS_H

#include "core/bytes.h"
#include "tree/series.h"

enum { CHAIN_MARK_BYTES = 1 << 20 };

struct links {
    uint32_t count;
    bool may_repeat;
    /* Makes a link's S the one in hand. It may be 0. */
    void (*load)(void *self, uint32_t link);
    void *self;
};

/* All zeros may be started or freed. */
struct chain_sums {
    struct series_space *space;
    struct links links;
    struct series *rest; /* from the link `at` on */
    uint32_t at;
    uint32_t spacing;     /* of the marks */
    struct buffer memory; /* the marks' series, and then their terms */
};

/* Borrows the space and `rest`. The space must have the same size at each later call. It is halted
 * as soon as the chain is seen to need more work than it allows. False if memory ran out. */
bool chain_sums_start(struct chain_sums *sums, struct series_space *space, struct series *rest,
                      struct links links);

/* The link may be one past the last. */
const struct series *chain_sums_from(struct chain_sums *sums, uint32_t link);

#endif
