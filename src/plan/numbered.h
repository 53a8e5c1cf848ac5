/* A job's lines as rows of numbers. That is the same job with other text: each spelling is written
 * as its number, and affixes, joins and the newline as nothing. Lengths stay as they were, and
 * units keep their names, so the rules leave the same lines. For 2 of "abc", with --join=-:
 *
 *     a-b\n a-c\n b-a\n ...      becomes the bytes      0 1  0 2  1 0 ...
 *
 * So numbers get the shapes, the tables and the kernels that text does. */
#ifndef PLAN_NUMBERED_H
#define PLAN_NUMBERED_H

#include "plan/catalog.h"

struct numbering {
    size_t bytes;           /* of each number */
    const uint32_t *values; /* by spelling; NULL for its rank */
};

/* A catalog of the rows, and all that it borrows. All zeros may be freed. */
struct numbered {
    struct catalog *catalog;
    struct line_rules rules;
    struct affix *affixes;
    struct pool pool;
    struct word word;
};

/* Borrows the catalog of the text. Whether or not this fails, `numbered` is to be freed. */
bool numbered_make(struct numbered *numbered, const struct catalog *text,
                   struct numbering numbering, const struct stop *stop, struct error *error);
void numbered_free(struct numbered *numbered);

#endif
