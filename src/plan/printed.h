/* Finds a line from its text, just as it is written.
 *
 * With no join, or one that units hold too, a text may be read in several ways: "aab" is a+ab or
 * aa+b. The search goes down the tree in order and backs out of dead ends, so it finds the
 * first. */
#ifndef PLAN_PRINTED_H
#define PLAN_PRINTED_H

#include "plan/sections.h"

enum printed_search {
    PRINTED_FOUND, /* the node is then at that line */
    PRINTED_ABSENT,
    PRINTED_TOO_AMBIGUOUS, /* there were more ways to try than memory is allowed for */
    PRINTED_FAILED,
};

enum printed_search section_find_printed(struct sections *sections, struct bytes text,
                                         struct error *error);

#endif
