#include "tree/children.h"

#include "tree/count.h"
#include "tree/groups.h"

#include <assert.h>

/* Trying this many spellings in turn takes about as long as asking the sieve. */
enum { MISSES_BEFORE_SIEVE = 32 };

bool children_include(const struct children *children, uint32_t spelling) {
    if (!children_may_include(children, spelling))
        return false;
    if (!children->needs_counting)
        return true;
    node_enter(children->node, spelling);
    const bool has_lines = node_has_lines(children->node);
    node_leave(children->node);
    return has_lines;
}

uint32_t node_usual_member(const struct node *node, uint32_t group) {
    const struct groups *groups = node->tree->groups;
    const uint32_t *member = groups->member + groups->group[group].first_member;
    for (const uint32_t *last = member + groups->group[group].members - 1;
         member < last && node_has_exception(node, node->tree->spelling[*member].kind);)
        member++;
    return *member;
}

/* A member of a kind that the path has drawn from may lack lines that the others have, but never
 * the other way round. So the first member that is untouched speaks for the rest. In an ordered
 * tree none does, and only their length can rule them all out. */
static bool group_has_child(const struct children *children, struct group group) {
    const struct tree *tree = children->node->tree;
    if (children->node->is_ordered)
        return children_fit(children, tree->spelling[tree->groups->member[group.first_member]]);
    for (uint32_t i = 0; i < group.members; i++) {
        const uint32_t spelling = tree->groups->member[group.first_member + i];
        const uint32_t kind = tree->spelling[spelling].kind;
        if (children_include(children, spelling))
            return true;
        if (!node_has_exception(children->node, kind))
            break;
    }
    return false;
}

static uint32_t next_in_wanted_group(struct children *children, uint32_t from) {
    const struct groups *groups = children->node->tree->groups;
    if (!children->has_wanted_groups)
        children->wanted_groups = (struct group_set){0};
    for (uint32_t g = 0; !children->has_wanted_groups && g < groups->group_count; g++)
        if (!group_set_has(&children->wanted_groups, g) &&
            group_has_child(children, groups->group[g]))
            group_set_add(&children->wanted_groups, g);
    children->has_wanted_groups = true;
    return sieve_next(groups->sieve, &children->wanted_groups, from);
}

/* In a pool: passes up to 63 spellings that are too short or too long. */
static uint32_t skip_by_length(const struct children *children, uint32_t from) {
    const uint32_t offset = from % LENGTHS_AT_ONCE;
    const uint64_t fitting =
        length_bits_within(children->node->tree->groups->length_bits, from - offset,
                           children->least_length, children->most_length);
    const uint64_t last = (uint64_t)1 << (LENGTHS_AT_ONCE - 1);
    return from + (uint32_t)__builtin_ctzll((fitting | last) >> offset);
}

/* The kind's first child from `from` up to `end`, or else `end`. */
static uint32_t next_of_kind(const struct children *children, uint32_t kind, uint32_t from,
                             uint32_t end) {
    const struct tree *tree = children->node->tree;
    uint32_t spelling = first_spelling(tree, kind);
    /* A kind may have a million spellings, so it is looked for from both sides. */
    for (uint32_t ahead = from; spelling < from; ahead++)
        spelling = ahead >= end || tree->spelling[ahead].kind == kind
                       ? ahead
                       : next_spelling(tree, spelling);
    while (spelling < end && !children_include(children, spelling))
        spelling = next_spelling(tree, spelling);
    return MIN(spelling, end);
}

static uint32_t next_missing(const struct children *children, uint32_t from) {
    const struct tree *tree = children->node->tree;
    uint32_t next = children->end;
    for (unsigned i = 0; i < tree->demanded_kinds; i++)
        if (node_misses(children->node, tree->demanded_kind[i]) &&
            node_may_enter(children->node, first_spelling(tree, tree->demanded_kind[i])))
            next = next_of_kind(children, tree->demanded_kind[i], from, next);
    return next;
}

uint32_t children_search(struct children *children, uint32_t from) {
    const struct node *node = children->node;
    const struct groups *groups = node->tree->groups;
    /* An only child has all of its parent's lines, so it needs no count. */
    if (node_has_only_child(node, node->depth)) {
        const uint32_t only = first_spelling(node->tree, node->placed[node->depth] - 1);
        return from <= only ? only : children->end;
    }
    if (node->placed[node->depth])
        return next_of_kind(children, node->placed[node->depth] - 1, from, children->end);
    if (children->needs_missing_kind)
        return next_missing(children, from);
    for (uint32_t misses = 0; from < children->end; from++, misses++) {
        if (node->is_ordered &&
            (from = node_next_left(node, from, node_order(node)->end)) == children->end)
            break;
        if (groups && (children->has_wanted_groups ||
                       misses >= MAX(groups->group_count, (uint32_t)MISSES_BEFORE_SIEVE)))
            from = next_in_wanted_group(children, from);
        else if (groups && children->limits_length)
            from = skip_by_length(children, from);
        if (from < children->end && children_include(children, from))
            return from;
    }
    return children->end;
}

bool node_enter_first(struct node *node, struct error *error) {
    struct children children;
    children_start(&children, node);
    const uint32_t first = children_next(&children, 0);
    if (!node_check(node, error))
        return false;
    assert(first < children.end);
    node_enter(node, first);
    return true;
}

bool node_enter_text(struct node *node, struct bytes text, enum matching matching) {
    struct children children;
    children_start(&children, node);
    uint32_t child = tree_find(node->tree, text, matching, 0);
    while (child < children.end && !children_include(&children, child))
        child = tree_find(node->tree, text, matching, child + 1);
    if (child < children.end)
        node_enter(node, child);
    return child < children.end;
}
