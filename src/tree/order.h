/* Which kinds may come next, where the order given matters. Each unit is then a kind of its own,
 * and kinds and their spellings are numbered as they were given.
 *
 * With --in-order, the units are a *chain*, but for those that may stand anywhere. A line goes only
 * forward along it, passes no unit that is required, and leaves enough to fill its places.
 *
 * With --max-swaps, a line is made from the order given, from left to right. Each place keeps the
 * unit that is there, or swaps it for a later one. No arrangement can be had with fewer swaps:
 *
 *     a b c d    ->    c | b a d    ->    c b | a d    ->    c b d | a       two swaps */
#ifndef TREE_ORDER_H
#define TREE_ORDER_H

#include "tree/tree.h"

#define NO_KIND UINT32_MAX

/* At one node. */
struct order_state {
    uint32_t first, end; /* the kinds that may come next, beside those that may stand anywhere */
    uint32_t barred;     /* the unit that is in the place, if it has to be swapped; or NO_KIND */
    uint16_t loose;      /* units left that may stand anywhere */
    uint16_t swaps;      /* that the line has still to make */
    uint16_t taken_from; /* the place that the path's last unit had before its swap */
};

struct order {
    struct order_state at[WORD_MAX_UNITS + 1];                  /* by depth */
    uint16_t kind_at[WORD_MAX_UNITS], place_of[WORD_MAX_UNITS]; /* after the swaps so far */
};

static inline bool is_in_chain(const struct tree *tree, uint32_t kind) {
    return tree->rules->order == IN_ORDER && !(tree->role[kind] & ROLE_ANYWHERE);
}

static inline bool order_allows(const struct order_state *state, const struct tree *tree,
                                uint32_t kind) {
    return (kind >= state->first && kind < state->end && kind != state->barred) ||
           tree->role[kind] & ROLE_ANYWHERE;
}

void order_open(struct order *order, const struct tree *tree, const struct section *section);

/* Puts a kind that is allowed in the place at `depth`, or takes it out again. */
void order_enter(struct order *order, const struct tree *tree, const struct section *section,
                 unsigned depth, uint32_t kind);
void order_leave(struct order *order, const struct tree *tree, unsigned depth);

/* About how many different states the nodes of a section have. */
double order_states(const struct tree *tree, const struct section *section);

#endif
