/* Finds a line from its text, just as it is written.
 *
 * With no join, or one that units hold too, a text may be read in several ways: "aab" is a+ab or
 * aa+b. The search goes down the tree in order and backs out of dead ends, so it finds the
 * first. */
#ifndef PLAN_PRINTED_H
#define PLAN_PRINTED_H

#include "core/unicode.h"
#include "plan/sections.h"

enum printed_search {
    PRINTED_FOUND, /* the node is then at that line */
    PRINTED_ABSENT,
    PRINTED_TOO_AMBIGUOUS, /* there were more ways to try than memory is allowed for */
    PRINTED_FAILED,
};

/* The most that the search normalises at once: a line's start, up to the whole of it. */
#define PRINTED_ROOM NORMAL_ROOM(LINE_MAX_BYTES)

/* With a `room` of that many elements, the text is in NFD, and is matched by canonical equivalence.
 * With NULL, it is matched by its bytes. */
enum printed_search section_find_printed(struct sections *sections, struct bytes text,
                                         int32_t *room, struct error *error);

#endif
