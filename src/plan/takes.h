/* How many units a word's lines may have, and whether such lines keep to the limits on a line. */
#ifndef PLAN_TAKES_H
#define PLAN_TAKES_H

#include "tree/node.h"

/* There are none if `first` is above `last`, and then one of the other two says why. */
struct takes {
    unsigned first, last;
    bool is_too_short; /* for --take */
    enum cut cut;
};

/* Refuses a word that could make a line of over WORD_MAX_UNITS or WORD_MAX_BYTES. Only a pool or
 * --repeat can do that. */
bool takes_of(const struct tree *tree, struct takes *takes, struct error *error);

#endif
