#include "plan/ranks.h"

#include "plan/proportional.h"
#include "plan/shares.h"
#include "tree/children.h"

/* ---- Ranks within a section */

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

/* Up to LANES lines. */
static uint8_t *write_in_proportion(struct proportion *proportion, const struct big *rank,
                                    size_t count, uint8_t *out) {
    const struct bytes start = {proportion->node->text, proportion->node->text_bytes};
    proportion_find(proportion, rank, count);
    for (size_t lane = 0; lane < count; lane++)
        out = proportion_spell(proportion, lane, put_bytes(out, start));
    return out;
}

/* A graph repays its making only over several jumps, which a word of a long list may never get. */
static bool graph_pays(struct sections *sections, size_t jumps) {
    enum { LEAST_JUMPS = 8 };
    sections->jumps_in_word = (unsigned)MIN(sections->jumps_in_word + jumps, LEAST_JUMPS);
    return sections->jumps_in_word == LEAST_JUMPS &&
           graph_has_room_for(&sections->jumper.graph, &sections->node);
}

/* A descent goes down until there is a quicker way to find the rest: by arithmetic where that will
 * do, and otherwise by the graph. For most trees that is at the root. */
uint8_t *section_write_line(struct sections *sections, const struct big *rank, uint8_t *out,
                            struct error *error) {
    struct descent *descent = start_at_root(sections);
    struct node *node = descent->node;
    const bool may_use_graph = graph_pays(sections, 1);
    struct big left;
    big_copy(&left, rank);
    while (!node_is_line(node) && !proportion_suits(node) &&
           !(may_use_graph && graph_suits(node, &descent->lines)))
        if (!descent_step(descent, descent_locate(descent, &left), error))
            return NULL;
    if (node_is_line(node))
        return put_bytes(put_bytes(out, (struct bytes){node->text, node->text_bytes}),
                         node_ending(node));
    if (proportion_suits(node)) {
        struct proportion proportion;
        proportion_start(&proportion, node, &descent->lines);
        return write_in_proportion(&proportion, &left, 1, out);
    }
    out = jump_to_line(&sections->jumper, node, &left, out);
    return node_check(node, error) ? out : NULL;
}

uint8_t *section_write_lines(struct sections *sections, const __uint128_t *ranks, size_t count,
                             uint8_t *out, struct error *error) {
    struct node *root = section_root(sections);
    struct big lines;
    section_lines(sections, &lines);
    if (proportion_suits(root)) {
        struct proportion proportion;
        proportion_start(&proportion, root, &lines);
        for (size_t done = 0; done < count; done += LANES) {
            struct big rank[LANES];
            for (size_t lane = 0; lane < MIN(count - done, (size_t)LANES); lane++)
                big_set_wide(&rank[lane], ranks[done + lane]);
            out = write_in_proportion(&proportion, rank, MIN(count - done, (size_t)LANES), out);
        }
        return out;
    }
    if (!node_is_line(root) && graph_suits(root, &lines) && graph_pays(sections, count - 1)) {
        out = jump_to_lines(&sections->jumper, root, ranks, count, out);
        return node_check(root, error) ? out : NULL;
    }
    for (size_t i = 0; out && i < count; i++) {
        struct big rank;
        big_set_wide(&rank, ranks[i]);
        out = section_write_line(sections, &rank, out, error);
    }
    return out;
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

bool section_text_bytes(struct sections *sections, struct big *bytes, struct error *error) {
    if (sections->lines == COUNT_HUGE)
        return section_bytes_before(sections, &sections->huge.lines, bytes, error);
    const uint64_t line_bytes = section_line_bytes(sections);
    big_set(bytes, line_bytes ? sections->lines * line_bytes
                              : node_text_bytes(section_root(sections), sections->lines));
    return node_check(&sections->node, error);
}

/* The way down ends where the lines have one size. */
bool section_rank_at_byte(struct sections *sections, struct big *offset, struct big *rank,
                          struct error *error) {
    uint64_t line_bytes = section_line_bytes(sections);
    big_set(rank, 0);
    for (struct descent *descent = line_bytes ? NULL : start_at_root(sections); !line_bytes;
         line_bytes = node_line_bytes(descent->node))
        if (!descent_step(descent, descent_locate_byte(descent, offset, rank), error) ||
            !stop_check(sections->stop, error))
            return false;
    const uint64_t column = big_divide(offset, line_bytes);
    big_add(rank, rank, offset);
    big_set(offset, column);
    return true;
}
