/* The children of a node that have lines, in order. The node itself must have some. */
#ifndef TREE_CHILDREN_H
#define TREE_CHILDREN_H

#include "tree/groups.h"
#include "tree/node.h"

/* Valid while the node is where it was at children_start(). It may go down and back meanwhile. */
struct children {
    struct node *node;
    uint32_t end; /* one past the last spelling */

    /* What a child needs at the least. */
    bool limits_length;
    unsigned least_length, most_length;
    bool needs_missing_kind; /* there is just enough room left for those that are required */
    bool needs_counting;     /* that is not enough: only a count can tell */

    bool has_wanted_groups;
    struct group_set wanted_groups; /* that have such children */
};

static inline unsigned within_unit_lengths(int64_t length) {
    return (unsigned)MIN(MAX(length, 0), WORD_MAX_BYTES + 1);
}

static inline void children_start(struct children *children, struct node *node) {
    const struct tree *tree = node->tree;
    children->node = node;
    children->end = tree->spellings;
    children->least_length = 0;
    children->most_length = WORD_MAX_BYTES;
    children->needs_missing_kind = !node->placed[node->depth] && node_is_tight(node);
    children->needs_counting = children->has_wanted_groups = false;
    children->limits_length = node_fit(node) != FIT_ALL && !node_has_only_child(node, node->depth);
    if (!children->limits_length)
        return;
    const struct length_limits limits = node_length_limits(node);
    const int64_t later_places = node_open_places(node) - 1;
    children->least_length = within_unit_lengths(limits.least - later_places * tree->longest);
    children->most_length = within_unit_lengths(limits.most - later_places * tree->shortest);
    children->needs_counting = later_places > 0;
}

/* For a walk that can pass a dead end. Near the leaves, finding one costs less than a count. */
static inline void children_allow_dead_ends(struct children *children) {
    enum { FEW_PLACES = 3 };
    children->needs_counting &= node_open_places(children->node) > FEW_PLACES;
}

static inline bool children_fit(const struct children *children, struct spelling child) {
    return child.length >= children->least_length && child.length <= children->most_length;
}

/* A quick test, which is exact unless `needs_counting` is set. */
static inline bool children_may_include(const struct children *children, uint32_t spelling) {
    const struct node *node = children->node;
    const struct spelling child = node->tree->spelling[spelling];
    return node_may_enter(node, spelling) && children_fit(children, child) &&
           (!children->needs_missing_kind || node_misses(node, child.kind));
}

/* Whether they are one given kind, or those that the line still lacks. */
static inline bool children_are_demanded(const struct children *children) {
    return children->node->placed[children->node->depth] || children->needs_missing_kind;
}

/* The exact test, which may count. */
bool children_include(const struct children *children, uint32_t spelling);

/* The slow part of children_next(). */
uint32_t children_search(struct children *children, uint32_t from);

/* The first from `from` on, or `end` if there is none. */
static inline uint32_t children_next(struct children *children, uint32_t from) {
    /* Most often it is one of the next few. */
    for (uint32_t end = children->needs_counting ? 0 : MIN(from + 4, children->end); from < end;
         from++)
        if (children_may_include(children, from))
            return from;
    return from < children->end ? children_search(children, from) : children->end;
}

/* In a pool: whether the kind's spellings may count otherwise than the rest of their groups. */
static inline bool node_has_exception(const struct node *node, uint32_t kind) {
    return node_has_touched(node, kind) && !is_class_by_itself(node->tree->groups, kind);
}

/* The group's first member that is no exception, or else its last. */
uint32_t node_usual_member(const struct node *node, uint32_t group);

bool node_enter_first(struct node *node, struct error *error);

/* Enters the first child with this text. Equal kinds have equal lines, so a later one is no use.
 * False if there is none. */
bool node_enter_text(struct node *node, struct bytes text, enum matching matching);

#endif
