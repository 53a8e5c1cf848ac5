#include "plan/ranks.h"

#include "plan/unrank.h"

static struct descent *start_at_root(struct sections *sections) {
    struct big lines;
    section_root(sections);
    section_lines(sections, &lines);
    descent_start(&sections->descent, &lines);
    return &sections->descent;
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
        if (!descent_step(descent, child, error))
            return false;
    }
    return node_check(descent->node, error);
}

bool section_go_to(struct sections *sections, const struct big *rank, struct error *error) {
    return descend(sections, rank, NULL, error);
}

bool section_line_at(struct sections *sections, const struct big *rank, struct bytes *line,
                     struct error *error) {
    return unrank(start_at_root(sections), rank, line, error);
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
        if (!descent_step(descent, path[node->depth], error))
            return false;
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
