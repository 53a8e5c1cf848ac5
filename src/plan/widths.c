#include "plan/widths.h"

#include "tree/children.h"

/* Whether each spelling has as many bytes for each of its characters as the first has. */
static bool has_even_characters(const struct tree *tree) {
    const struct spelling *first = tree->spelling;
    for (const struct spelling *other = first; other < first + tree->spellings; other++)
        if (other->width * first->length != first->width * other->length)
            return false;
    return true;
}

/* Whether each line has all the units, and a unit's spellings have one width. */
static bool has_all_units_alike(const struct node *node) {
    const struct tree *tree = node->tree;
    bool is_so = !tree->rules->repeat && node->section.take == tree->units;
    for (uint32_t s = 0; is_so && s < tree->spellings; s++)
        is_so = tree->spelling[s].width == tree->kind[tree->spelling[s].kind].width;
    return is_so;
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static bool all_lines_have(struct node *node, uint64_t width, uint64_t *steps) {
    const uint64_t line_bytes = node_line_bytes(node);
    if (line_bytes || !*steps)
        return line_bytes == width;
    --*steps;
    struct children children;
    children_start(&children, node);
    for (uint32_t child = children_next(&children, 0); child < children.end;
         child = children_next(&children, child + 1)) {
        node_enter(node, child);
        const bool all_have = all_lines_have(node, width, steps);
        node_leave(node);
        if (!all_have)
            return false;
    }
    return true;
}

size_t section_common_width(struct sections *sections, const struct big *text_bytes,
                            uint64_t *steps) {
    const struct line_rules *rules = sections->rules;
    const size_t line_bytes = section_line_bytes(sections);
    if (line_bytes)
        return line_bytes;
    struct big lines;
    section_lines(sections, &lines);
    const size_t mean = big_quotient(text_bytes, &lines);
    big_scale(&lines, &lines, mean, 1);
    if (big_compare(&lines, text_bytes) != 0)
        return 0;
    struct node *root = section_root(sections);
    const bool is_common =
        has_all_units_alike(root) ||
        (rules->min_length == rules->max_length && has_even_characters(root->tree)) ||
        (sections->lines < COUNT_HUGE && all_lines_have(root, mean, steps));
    return is_common ? mean : 0;
}
