/* How many units a word's lines may have, and whether such lines keep to the limits on a line. */
#ifndef PLAN_TAKES_H
#define PLAN_TAKES_H

#include "tree/node.h"

/* There are none if `first` is above `last`. */
struct takes {
    unsigned first, last;
};

/* What --take asks of a word with this many units. */
static inline struct takes takes_of(const struct line_rules *rules, unsigned units) {
    if (!rules->take_min)
        return (struct takes){units, units};
    if (rules->take_max == TAKE_ALL)
        return (struct takes){rules->take_min, units};
    return (struct takes){rules->take_min,
                          rules->repeat ? rules->take_max : MIN(rules->take_max, units)};
}

/* Leaves out the takes that --max-length rules out, and adds to `cuts` if that is
 * all of them. Refuses a word that could then make a line of over WORD_MAX_UNITS or WORD_MAX_BYTES,
 * as a pool or --repeat can. */
bool takes_narrow(struct takes *takes, const struct tree *tree, unsigned *cuts,
                  struct error *error);

#endif
