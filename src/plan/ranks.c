#include "plan/ranks.h"

#include "tree/children.h"

static struct descent *start_at_root(struct sections *sections) {
    struct big lines;
    section_root(sections);
    section_lines(sections, &lines);
    descent_start(&sections->descent, &lines);
    return &sections->descent;
}

/* With shares in proportion, a whole descent takes less than a millisecond. */
static bool may_step(const struct descent *descent, struct error *error) {
    return node_check(descent->node, error) &&
           (descent->is_proportional || stop_check(descent->node->stop, error));
}

/* Unless `before` is NULL, it gets what is passed on the way. */
static bool descend(struct sections *sections, const struct big *rank, struct amount *before,
                    struct error *error) {
    struct descent *descent = start_at_root(sections);
    struct big rest;
    for (big_copy(&rest, rank); !big_is_zero(&rest);) {
        const uint32_t child = descent_locate(descent, &rest);
        if (before)
            descent_add_children(descent, child, true, before);
        if (!may_step(descent, error))
            return false;
        descent_enter(descent, child);
    }
    return node_check(descent->node, error);
}

bool section_go_to(struct sections *sections, const struct big *rank, struct error *error) {
    return descend(sections, rank, NULL, error);
}

bool section_go_to_line(struct sections *sections, const struct big *rank, struct error *error) {
    if (!descend(sections, rank, NULL, error))
        return false;
    while (!node_is_line(&sections->node))
        if (!node_enter_first(&sections->node, error))
            return false;
    return true;
}

bool section_rank_here(struct sections *sections, struct big *rank, struct error *error) {
    struct node *node = section_node(sections);
    const unsigned depth = node->depth;
    uint32_t path[WORD_MAX_UNITS];
    memcpy(path, node->path, depth * sizeof *path);
    struct amount before;
    big_set(&before.lines, 0);
    for (struct descent *descent = start_at_root(sections); node->depth < depth;) {
        descent_add_children(descent, path[node->depth], false, &before);
        if (!may_step(descent, error))
            return false;
        descent_enter(descent, path[node->depth]);
    }
    big_copy(rank, &before.lines);
    return node_check(node, error);
}

bool section_bytes_before(struct sections *sections, const struct big *rank, struct big *bytes,
                          struct error *error) {
    const uint64_t line_bytes = section_line_bytes(sections);
    if (line_bytes) {
        big_scale(bytes, rank, line_bytes, 1);
        return true;
    }
    struct node *node = section_root(sections);
    struct amount before;
    section_lines(sections, &before.lines);
    big_set(&before.bytes, 0);
    if (big_compare(rank, &before.lines) == 0)
        node_count(node, true, &before);
    else if (!descend(sections, rank, &before, error))
        return false;
    big_copy(bytes, &before.bytes);
    return node_check(node, error);
}
