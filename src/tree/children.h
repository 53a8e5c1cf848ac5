/* The children of a node that have lines, in order. The node itself must have some. */
#ifndef TREE_CHILDREN_H
#define TREE_CHILDREN_H

#include "tree/node.h"
#include "tree/sieve.h"

/* It holds while the node is where it was, though it may have been down and back. */
struct children {
    struct node *node;
    uint32_t end; /* one past the last spelling */

    /* What a child needs at the least. */
    unsigned least_length, most_length;
    bool needs_missing_kind; /* there is just enough room left for those that are required */
    bool needs_counting;     /* that is not enough: only a count can tell */

    bool has_wanted_groups;
    struct group_set wanted_groups; /* that have such children */
};

struct children children_of(struct node *node);

static inline bool children_may_include(const struct children *children, uint32_t spelling) {
    const struct node *node = children->node;
    const struct spelling child = node->tree->spelling[spelling];
    return node_may_enter(node, spelling) && child.length >= children->least_length &&
           child.length <= children->most_length &&
           (!children->needs_missing_kind || node_misses(node, child.kind));
}

bool children_include(const struct children *children, uint32_t spelling);

uint32_t children_search(struct children *children, uint32_t from);

/* The first from `from` on, or `end` if there is none. */
static inline uint32_t children_next(struct children *children, uint32_t from) {
    const bool is_next =
        from < children->end && !children->needs_counting && children_may_include(children, from);
    return is_next ? from : children_search(children, from);
}

bool node_enter_first(struct node *node, struct error *error);

/* Enters the first child with this text. Equal kinds have equal lines, so a later one is no use.
 * False if there is none. */
bool node_enter_text(struct node *node, struct bytes text);

#endif
