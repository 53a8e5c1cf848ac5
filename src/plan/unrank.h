/* The text of the line at a rank. */
#ifndef PLAN_UNRANK_H
#define PLAN_UNRANK_H

#include "plan/shares.h"

/* For a descent that has just been started. `line` has no newline, and lasts until the node moves.
 * The node ends somewhere on the way to it. */
bool unrank(struct descent *descent, const struct big *rank, struct bytes *line,
            struct error *error);

#endif
