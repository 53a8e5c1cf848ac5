#include "plan/ranks.h"

#include "plan/proportional.h"
#include "plan/shares.h"
#include "tree/children.h"

/* ---- The text of the line at a rank. */

/* A descent goes down with numbers of any size, and moves its node. Most trees soon come to a node
 * from which the rest of the line can be spelled in proportion. */

static bool may_spell_rest(const struct descent *descent) {
    return descent->is_proportional && may_spell_in_proportion(descent->node, &descent->lines);
}

static bool step_to_rank(struct descent *descent, struct big *rank, struct error *error) {
    if (!suits_group_shares(descent->node, &descent->lines))
        return descent_step(descent, descent_locate(descent, rank), error);
    uint64_t rest = big_clamp(rank), lines;
    if (!enter_by_group_shares(&descent->group_shares, descent->node, &rest, &lines, error))
        return false;
    struct big below;
    big_set(&below, lines);
    big_set(rank, rest);
    descent_start(descent, &below);
    return true;
}

/* `left` is the rank within the node, all the way. */
static bool go_down(struct descent *descent, struct big *left, struct error *error) {
    while (!big_is_zero(left) && !may_spell_rest(descent))
        if (!step_to_rank(descent, left, error))
            return false;
    while (big_is_zero(left) && !node_is_line(descent->node))
        if (!node_enter_first(descent->node, error))
            return false;
    return true;
}

static uint8_t *spell_rest(const struct descent *descent, __uint128_t rank, uint8_t *out) {
    struct proportion proportion;
    proportion_start(&proportion, descent->node, big_to_wide(&descent->lines));
    proportion_find(&proportion, &rank, 1);
    return proportion_spell(&proportion, 0, out);
}

/* For a descent that has just been started. `line` has no newline, and lasts until the node moves.
 * The node ends somewhere on the way to it. */
static bool unrank(struct descent *descent, const struct big *rank, struct bytes *line,
                   struct error *error) {
    struct node *node = descent->node;
    struct big left;
    big_copy(&left, rank);
    if (!go_down(descent, &left, error))
        return false;
    uint8_t *end = node->text + node->text_bytes; /* there is room after the node's own text */
    end = node_is_line(node) ? put_bytes(end, node_suffix(node))
                             : spell_rest(descent, big_to_wide(&left), end);
    *line = (struct bytes){node->text, (size_t)(end - node->text)};
    return true;
}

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

bool section_text_bytes(struct sections *sections, struct big *bytes, struct error *error) {
    if (sections->lines == COUNT_HUGE)
        return section_bytes_before(sections, &sections->huge.lines, bytes, error);
    const uint64_t line_bytes = section_line_bytes(sections);
    big_set(bytes, line_bytes ? sections->lines * line_bytes
                              : node_text_bytes(section_root(sections), sections->lines));
    return node_check(&sections->node, error);
}

/* `offset` must be within the section, and becomes relative to the line. The way down ends where
 * the lines have one size. */
static bool rank_at_byte(struct sections *sections, struct big *offset, struct big *rank,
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

bool sections_pass_bytes(struct sections *sections, struct big *position, struct big *bytes,
                         const struct big *end, struct error *error) {
    struct big rank, size;
    enum pull pulled = sections_seek(sections, position, &rank, error);
    if (pulled != PULL_ITEM)
        return pulled == PULL_END;
    if (!section_bytes_before(sections, &rank, &size, error))
        return false;
    for (big_add(bytes, bytes, &size); pulled == PULL_ITEM;
         pulled = sections_next(sections, error)) {
        if (!section_text_bytes(sections, &size, error))
            return false;
        if (big_compare(bytes, &size) < 0) {
            const bool found = rank_at_byte(sections, bytes, &rank, error);
            big_add(position, tally_total(&sections->start), &rank);
            return found;
        }
        big_subtract(bytes, bytes, &size);
        section_end(sections, position);
        if (big_is_zero(bytes) || (end && big_compare(position, end) >= 0))
            return true;
    }
    return pulled == PULL_END;
}
