/* Finds a line from its text, just as it is written, or from the texts of its units.
 *
 * With no join, or one that units hold too, a text may be read in several ways: "aab" is a+ab or
 * aa+b. And one spelling may be several units'. The search goes down the tree in order and backs
 * out of dead ends, so it finds the first. */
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

/* The line that is looked for. */
struct printed_line {
    enum matching matching;
    struct bytes text; /* in NFD, if it is matched by equivalence */
    int32_t *room;     /* and then, NORMAL_ROOM(LINE_MAX_BYTES) for the search to normalise in */
};

enum printed_search section_find_printed(struct sections *sections, const struct printed_line *line,
                                         struct error *error);

/* Each unit is matched by its bytes and then, if that is allowed, by equivalence. */
enum printed_search section_find_units(struct sections *sections, const struct phrase *units,
                                       enum matching loosest, struct error *error);

/* For a node that is at a whole line with no suffix. */
bool node_prints_as(const struct node *node, const struct printed_line *line);

#endif
