/* The tails of a node are its lines without their common start. Nodes with the same units left have
 * the same tails, so those are listed once, from the tails of the node's children:
 *
 *     "Rex" "oak" | 19!  2019!  !19  !2019
 *     "oak" "rex" | the same
 *
 * Spellings, required units and given places leave rows of a line or two. With tails, the work on a
 * node is shared by hundreds of lines. */
#ifndef TREE_TAILS_H
#define TREE_TAILS_H

#include "core/shelf.h"
#include "tree/row.h"

enum {
    TAILS_MAX_BYTES = 16 << 10, /* they stay in the first-level cache, beside the text */
    TAILS_MAX_PLACES = 32,
    KEPT_TAILS_BYTES = 3 << 19,
};

struct tails_draft {
    struct tails tails;
    uint32_t unit[ROW_MAX_LINES];
    uint8_t text[TAILS_MAX_BYTES + VECTOR_SLACK];
};

/* Large, and not zeroed. */
struct kept_tails {
    _Alignas(VECTOR_ALIGNMENT) uint8_t memory[KEPT_TAILS_BYTES + VECTOR_SLACK];
    struct shelf shelf; /* by node_key() */
    uint64_t loads;     /* the node's, when the shelf was started */
    uint64_t made;
    uint64_t lines_made, lines_used; /* since then; the caller adds to the second */
    struct node_key key;
    struct tails_draft draft[TAILS_MAX_PLACES]; /* by the places that are left, less 1 */
};

static inline void kept_tails_init(struct kept_tails *kept) {
    kept->shelf = (struct shelf){kept->memory, .capacity = KEPT_TAILS_BYTES};
    kept->loads = kept->made = 0;
}

/* Whether tails have been used enough to repay making them, as far as a full shelf can tell. A walk
 * that leaves many units over meets few of them again. */
static inline bool tails_pay(const struct kept_tails *kept, const struct node *node) {
    return kept->loads != node->loads || kept->lines_made < KEPT_TAILS_BYTES / 4 ||
           kept->lines_used >= 2 * kept->lines_made;
}

/* The tails of the row's node, which is no deeper than the rows. NULL if they are too many or too
 * long. They last until the next call. */
const struct tails *tails_of(struct kept_tails *kept, struct node *node, const struct row *row);

#endif
