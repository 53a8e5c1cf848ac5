/* Finds whole nodes to copy, in a piece whose rows are too short to be worth a look each.
 *
 * Two nodes are twins if they have the same tails, and starts of as many bytes. Their lines then
 * lie a constant distance apart, and differ in a few units: two that are swapped, or another
 * spelling of equal width. Those columns come from the line above or, better, from a second twin
 * that differs further on. Both offsets then stay the same from line to line, and cost nothing.
 *
 *     the line          rex oak Blue 19 !
 *     its far twin      Rex oak Blue 19 !       gives all but "rex"
 *     its near twin     rex Blue oak 19 !       gives "rex" */
#ifndef ENCODE_TWINS_H
#define ENCODE_TWINS_H

#include "core/table.h"
#include "tree/tails.h"

struct twin {
    uint32_t offset;                 /* 0 if there is none */
    uint8_t first_level, last_level; /* at which the two paths differ */
};

/* The nodes of a piece so far. All zeros is ready for twins_forget(). */
struct twins {
    struct table latest; /* by node_key() and the start's bytes: its place in `nodes`, from 1 */
    struct buffer nodes;
    struct node_key key;
    bool out_of_memory;
};

void twins_forget(struct twins *twins);
void twins_free(struct twins *twins);

/* Adds the row's node, whose first line is at `position`, and returns its latest twin. Of them all,
 * that one's path stays the same the longest. */
struct twin twins_add(struct twins *twins, const struct row *row, uint32_t position);

#endif
