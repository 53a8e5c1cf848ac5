/* Where a selection is cut into parts, each of which becomes a file. */
#ifndef PLAN_SPLIT_H
#define PLAN_SPLIT_H

#include "plan/catalog.h"
#include "plan/selection.h"

enum { SPLIT_MAX_PARTS = 1000000 };

/* The most in a part. At most one of them is not 0. */
struct split_rules {
    uint64_t lines, bytes;
};

/* All zeros is no split. */
struct split_parts {
    uint64_t parts;      /* a selection with no lines has one, which is empty */
    struct buffer lines; /* of uint64_t: in each part */
};

/* For a fitted range of the catalog's lines, with this much text. They may be in any order, if they
 * are split by lines or have one size. */
bool split_plan(struct split_parts *split, struct split_rules rules, const struct catalog *catalog,
                const struct range *range, const struct big *text_bytes, const struct stop *stop,
                struct error *error);

/* Parts count from 0 here. With no split there is one, which is never full. */
static inline uint64_t split_lines(const struct split_parts *split, size_t part) {
    return !split->parts ? UINT64_MAX : ((const uint64_t *)split->lines.data)[part];
}

#endif
