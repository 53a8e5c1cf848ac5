/* Counts the lines below any node, with series (series.h).
 *
 * The kinds that no option demands have one series for the whole word. Going down the tree draws
 * from it, and the counter keeps the result for the last node's parent, so that its other children,
 * and theirs, take one step each. The few kinds that are demanded have a series of their own, which
 * is made afresh when they change, because a kind that must be used cannot be taken out again.
 *
 * In an ordered tree, the rest of the chain (chain_sums.h) stands for the kinds that are not
 * demanded. The ways to make s swaps in m places are the Stirling number c(m, m - s), which is term
 * s of a chain too: one whose links have m - 1, m - 2, ... 1 spellings. */
#ifndef TREE_COUNTER_H
#define TREE_COUNTER_H

#include "core/big.h"
#include "tree/node.h"

/* A number of lines, and of some of their bytes. */
struct amount {
    struct big lines, bytes;
};

struct counter;

/* If limits on length may cut lines, it tells lengths apart. NULL if memory ran out. */
struct counter *counter_new(bool limits_may_cut, bool with_bytes);

/* Accepts NULL. */
void counter_free(struct counter *counter);

/* Before it is used with another tree. */
void counter_forget(struct counter *counter);

/* The bytes are those of the open places, if the counter was made `with_bytes`. Fails if it is
 * stopped, or if counting a whole section takes more work or memory than is allowed. Unless
 * `first_link` is NO_KIND, it counts only the lines that go on with that kind of the chain, which
 * may come next, or with a later one. */
bool counter_count(struct counter *counter, const struct node *node, uint32_t first_link,
                   struct amount *amount, struct error *error);

/* The most that a counter of lengths and no bytes takes for nodes of this many open places. */
size_t counter_memory(const struct tree *tree, unsigned places);

#endif
