/* Makes a word's tree, and finds units in it. */
#ifndef TREE_OPEN_TREE_H
#define TREE_OPEN_TREE_H

#include "tree/groups.h"

enum tree_opening {
    TREE_OPENED,
    TREE_LACKS_UNIT, /* the word has no lines, since it lacks a unit that is demanded */
    TREE_FAILED,     /* as a pool does that has no such unit at all */
};

/* Borrows the word and the rules. A tree that holds a pool must be closed first. */
enum tree_opening tree_open(struct tree *tree, const struct word *word,
                            const struct line_rules *rules, const struct stop *stop,
                            struct error *error);
void tree_close(struct tree *tree);

/* A keyboard gives one form of an accented letter, and a list may have another. So a unit that is
 * named, and is not found by its bytes, is looked for by canonical equivalence. */
enum matching { BY_BYTES, BY_EQUIVALENCE };

/* The first spelling from `from` on that matches this unit, or `spellings` if there is none. */
uint32_t tree_find(const struct tree *tree, struct bytes unit, enum matching matching,
                   uint32_t from);

/* The most bytes that `take` of the units can have. */
uint64_t tree_widest_line(const struct tree *tree, unsigned take);

#endif
